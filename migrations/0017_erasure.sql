-- An erasure may change the words of the history. Every other change is refused as before.

-- The last event, if this very transaction wrote it as part of an erasure.
CREATE FUNCTION erasure_under_way() RETURNS SETOF events LANGUAGE sql STABLE AS $$
    SELECT * FROM events
    WHERE seq = (SELECT seq FROM log_head) AND action IN ('erased', 'rewritten') AND xmin = pg_current_xact_id()::xid;
$$;

CREATE FUNCTION refuse_unless_erasing() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM erasure_under_way()) THEN
        RAISE EXCEPTION '% is insert-only', TG_TABLE_NAME;
    END IF;
    RETURN NULL;
END $$;

CREATE FUNCTION refuse_unnamed_bodies() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    named jsonb := (SELECT body::jsonb #> '{details,events}' FROM erasure_under_way());
BEGIN
    IF EXISTS (
        SELECT FROM changed WHERE named ->> seq::text IS DISTINCT FROM encode(sha256(convert_to(body, 'UTF8')), 'hex')
    ) THEN
        RAISE EXCEPTION 'events is insert-only, but for the bodies that an erasure names';
    END IF;
    RETURN NULL;
END $$;

DROP TRIGGER insert_only ON events;
CREATE TRIGGER insert_only BEFORE UPDATE OF seq, at, action, evaluation_id, body_sha256, hash OR DELETE OR TRUNCATE
    ON events EXECUTE FUNCTION refuse_change();
CREATE TRIGGER erasure_only AFTER UPDATE ON events REFERENCING NEW TABLE AS changed
    EXECUTE FUNCTION refuse_unnamed_bodies();

DROP TRIGGER insert_only ON versions;
CREATE TRIGGER insert_only BEFORE UPDATE OF evaluation_id, version OR DELETE OR TRUNCATE
    ON versions EXECUTE FUNCTION refuse_change();
CREATE TRIGGER erasure_only BEFORE UPDATE ON versions EXECUTE FUNCTION refuse_unless_erasing();

DROP TRIGGER insert_only ON bill_lines;
CREATE TRIGGER insert_only BEFORE UPDATE OF bill_id, position OR DELETE OR TRUNCATE
    ON bill_lines EXECUTE FUNCTION refuse_change();
CREATE TRIGGER erasure_only BEFORE UPDATE ON bill_lines EXECUTE FUNCTION refuse_unless_erasing();
