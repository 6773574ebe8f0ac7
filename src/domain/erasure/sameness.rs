//! The last check of an erasure: all that follows from a record's history must follow as before, but for words.

use serde_json::{Value, json};

use super::stand_in::MARK;
use crate::domain::record::Record;

/// Derived texts are cut to no less than this, and the cut can take the stand-in with it.
const MIN_CUT_TEXT: usize = 40;

/// What a record means beyond its derived rows, and what words decide: who has said yes to which copy.
pub fn outcomes(record: &Record) -> Value {
    let versions = [&record.content].into_iter().chain(&record.approved);
    let consents = versions.flat_map(|content| content.rows.iter().map(|row| record.consent(content, row)));
    json!({"consents": Vec::from_iter(consents.map(|consent| consent.map(|consent| consent.key())))})
}

/// Whether the two have the same shape, numbers and ticks, and each text that differs has a stand-in to show for it.
pub fn only_words_differ(before: &Value, after: &Value) -> bool {
    match (before, after) {
        _ if before == after => true,
        (Value::String(_), Value::String(after)) => is_reworded(after),
        // A set of names is sorted afresh, and two spellings of one name become one.
        (Value::Array(before), Value::Array(after)) if after.iter().all(Value::is_string) => {
            let has_stand_in = |text: &Value| text.as_str().is_some_and(is_reworded);
            after.len() <= before.len()
                && after.iter().any(has_stand_in)
                && after.iter().all(|text| has_stand_in(text) || before.contains(text))
        }
        (Value::Array(before), Value::Array(after)) => {
            before.len() == after.len() && before.iter().zip(after).all(|(old, new)| only_words_differ(old, new))
        }
        (Value::Object(before), Value::Object(after)) => {
            let is_kept = |(key, old): (&String, &Value)| after.get(key).is_some_and(|new| only_words_differ(old, new));
            before.len() == after.len() && before.iter().all(is_kept)
        }
        _ => false,
    }
}

/// A hash is that long too, and no figure, date, choice or id is.
fn is_reworded(text: &str) -> bool {
    text.to_lowercase().contains(MARK) || text.chars().count() >= MIN_CUT_TEXT
}
