-- Contracts that were signed without an approval. Both columns are derived.

ALTER TABLE bookings ADD is_signed boolean NOT NULL DEFAULT false;

-- Set for the event that marked a contract as signed. That is an exception only from the day of set-up on.
ALTER TABLE event_exceptions ADD signed_on date;
