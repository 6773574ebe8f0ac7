-- Derived: the lines of bills, added up wherever they differ only in resources and tags that no match has named.

CREATE TABLE spend_sources (
    -- The start of the hash of its content.
    id bigint PRIMARY KEY,
    content text NOT NULL,
    -- The same of its record's tag, and of all that it can be matched by.
    keys bigint[] NOT NULL
);
CREATE INDEX ON spend_sources USING gin (keys) WITH (fastupdate = off);

-- A nightly bill changes no indexed column, and the free room lets its rows stay in their pages.
CREATE TABLE spend_sums (
    statement uuid NOT NULL,
    source_id bigint NOT NULL,
    currency text COLLATE "C" NOT NULL,
    first_day date NOT NULL,
    last_day date NOT NULL,
    -- The event about bills or matches, counted from 0, at which the last of its days was replaced or removed.
    ended integer,
    days bytea NOT NULL,
    PRIMARY KEY (statement, source_id, currency)
) WITH (fillfactor = 80);
CREATE INDEX ON spend_sums (source_id);

-- The rows that hold only figures have no source, and are not worth parsing for the index.
DROP INDEX bill_lines_expr_idx;
CREATE INDEX ON bill_lines USING gin ((content::jsonb -> 'source') jsonb_path_ops) WITH (gin_pending_list_limit = 256)
    WHERE content LIKE '{"source"%';
