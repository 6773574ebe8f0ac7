-- What keeps a closed period whole. All of it is derived.

-- The days on which each row was held to run, with the time for which that was held.
CREATE TABLE runs (
    number bigint NOT NULL REFERENCES evaluations (number),
    position integer NOT NULL,
    provider text NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    stopped_on date,
    known_from timestamptz NOT NULL,
    -- Null until a later entry replaces it.
    known_until timestamptz,
    PRIMARY KEY (number, position)
);
CREATE INDEX ON runs (coalesce(stopped_on, 'infinity'), coalesce(known_until, 'infinity'), first_day);

ALTER TABLE duty_exceptions
    ADD earlier_holders jsonb NOT NULL DEFAULT '[]',
    ADD corrections jsonb NOT NULL DEFAULT '[]',
    -- When a correction showed that the duty was done in time after all.
    ADD cleared_at timestamptz;
