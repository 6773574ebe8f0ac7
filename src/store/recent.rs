//! The evaluations that the team has lately worked on, from which forms suggest providers, teams and prices.

use super::{Result, Store, records::LARGE};
use crate::domain::{evaluation::Evaluation, record::Number};

const MAX_RECORDS: i64 = 60;

/// The latest first. A large one is passed over, so that suggestions never make a form slow.
pub async fn evaluations(store: &Store) -> Result<Vec<(Number, Evaluation)>> {
    let query = sqlx::query_as::<_, (Number, String)>(
        "SELECT e.number, v.content
         FROM (SELECT id, number, version, updated_at FROM evaluations ORDER BY updated_at DESC, number DESC LIMIT $1) e
         JOIN versions v ON v.evaluation_id = e.id AND v.version = e.version
         WHERE octet_length(v.content) <= $2
         ORDER BY e.updated_at DESC, e.number DESC",
    );
    let mut evaluations = Vec::new();
    for (number, content) in query.bind(MAX_RECORDS).bind(LARGE).fetch_all(store).await? {
        evaluations.push((number, serde_json::from_str(&content)?));
    }
    Ok(evaluations)
}
