-- A no is also found by its data, since people call one system by several names.
CREATE INDEX ON objections (data_key);
