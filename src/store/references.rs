//! Finding records by their contract or PO number, which several may share.

use sqlx::PgConnection;

use super::{Result, Store};
use crate::domain::{record::Number, spend::tag_spelling};

/// Those that carry this reference now, or did in the version in force. Rentals that may be running come first.
pub async fn records_with(store: &Store, reference: &str, most: usize) -> Result<Vec<Number>> {
    let numbers = sqlx::query_scalar(
        "SELECT number FROM (
             SELECT number, phase, window_start, window_end FROM evaluations WHERE reference = $1
             UNION
             -- The list's columns follow an open amendment, so its approved version is looked into.
             SELECT number, phase, window_start, window_end FROM evaluations
             WHERE state IN ('draft', 'in_review', 'sent_back') AND approved_version IS NOT NULL AND $1 = (
                 SELECT coalesce(standing #>> '{labels,reference}', content::json ->> 'reference') FROM versions
                 WHERE evaluation_id = evaluations.id AND versions.version = approved_version
             )
         ) found
         ORDER BY (phase = 'active') IS NOT TRUE, ($2 BETWEEN window_start - 1 AND window_end + 1) IS NOT TRUE,
                  number DESC
         LIMIT $3",
    );
    Ok(numbers.bind(reference).bind(store.now().date()).bind(most as i64).fetch_all(store).await?)
}

/// Whether no other record has this reference in any spelling, or had it as a rental. Until the transaction ends, no
/// other record gets a yes to the same.
pub(super) async fn is_free(connection: &mut PgConnection, reference: &str, asking: Number) -> Result<bool> {
    let tag = tag_spelling(reference);
    sqlx::query("SELECT pg_advisory_xact_lock(2, hashtext($1))").bind(&tag).execute(&mut *connection).await?;
    let is_taken = sqlx::query_scalar(
        "SELECT EXISTS (
             SELECT FROM reference_tags t JOIN evaluations e USING (number)
             WHERE tag = $1 AND number <> $2 AND (approved_version IS NOT NULL OR reference <> '' AND t.version = (
                 SELECT max(version) FROM reference_tags WHERE number = e.number
             ))
         )",
    );
    let is_taken: bool = is_taken.bind(&tag).bind(asking).fetch_one(connection).await?;
    Ok(!is_taken)
}
