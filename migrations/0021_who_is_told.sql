-- Messages keep their order through an outage, and a lead sees which asks never arrived.

ALTER TABLE outbox
    -- The record that it is about.
    ADD number bigint,
    -- Its peer was down at the last attempt, so later messages about that record wait for it.
    ADD holds_up_later boolean NOT NULL DEFAULT false;
CREATE INDEX ON outbox (peer_id, number, id) WHERE status = 'waiting' AND holds_up_later;

-- The asks whose latest mail was given up on.
CREATE TABLE undelivered_asks (
    ask_id uuid PRIMARY KEY,
    number bigint NOT NULL REFERENCES evaluations (number)
);
CREATE INDEX ON undelivered_asks (number);

-- Derived: its answer is a no to the data copy.
ALTER TABLE asks ADD is_a_no boolean NOT NULL DEFAULT false;

-- Reviews that are already waiting get their reminders too.
UPDATE reminders SET next_at = 'epoch' WHERE number IN (SELECT number FROM evaluations WHERE state = 'in_review');

-- The last event up to which the leads have been told of spend that no approval covers.
ALTER TABLE spend_watch ADD told_seq bigint NOT NULL DEFAULT 0;
UPDATE spend_watch SET told_seq = (SELECT seq FROM log_head);
