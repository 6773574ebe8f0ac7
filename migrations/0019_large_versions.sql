-- Every request about a record first asks whether it is a large one. The size is LARGE_BYTES in store/records.rs.
CREATE INDEX large_versions ON versions (evaluation_id) WHERE octet_length(content) > 65536;
