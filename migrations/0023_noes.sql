-- A no is about the data, so noes and the records that copy data are found by the system and the dataset or model.

ALTER TABLE objections
    ADD system_key text COLLATE "C" NOT NULL DEFAULT '',
    ADD data_key text COLLATE "C" NOT NULL DEFAULT '',
    ADD objection json;
CREATE INDEX ON objections (system_key);

-- Derived: what leaves for a running rental, or would once an open version is approved.
CREATE TABLE data_copies (
    number bigint NOT NULL REFERENCES evaluations (number),
    system_key text COLLATE "C" NOT NULL,
    data_key text COLLATE "C" NOT NULL,
    is_running boolean NOT NULL
);
CREATE INDEX ON data_copies (number);
CREATE INDEX ON data_copies (system_key, data_key, is_running);
