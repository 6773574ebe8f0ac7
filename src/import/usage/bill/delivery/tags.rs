//! A cell of tags, in the shapes that providers write them.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::sources::SourceColumns;
use crate::{
    domain::{field::plain_text, spend::RECORD_TAG},
    import::{report::Unused, value::is_null},
};

const MAX_TAGS: usize = 100;
/// Azure allows the most: 50 tags of 768 characters.
const MAX_CELL_BYTES: usize = 100_000;

/// Far quicker than reading them, and never wrong about a cell that lacks it.
pub fn may_name_a_record(cell: &str) -> bool {
    let rest = |at: usize| cell.as_bytes().get(at..at + RECORD_TAG.len());
    memchr::memchr2_iter(b'r', b'R', cell.as_bytes())
        .filter_map(rest)
        .any(|it| it.eq_ignore_ascii_case(RECORD_TAG.as_bytes()))
}

/// Of several cells, the first wins. The tag that names a record has the key [`RECORD_TAG`], however it was spelt.
pub fn read<'a>(cells: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, String>, Unused> {
    let mut tags = BTreeMap::new();
    for cell in cells.filter(|cell| !is_null(cell)) {
        if cell.len() > MAX_CELL_BYTES {
            return Err(Unused::unreadable("Its tags take more than 100 kB, which is the most"));
        }
        for (key, value) in pairs(cell) {
            // AWS writes `user:rentgate` or `resourceTags/user:rentgate`, and Oracle `Namespace.rentgate`.
            let last = key.rsplit([':', '/', '.']).next().unwrap_or_default().trim();
            let key =
                if last.eq_ignore_ascii_case(RECORD_TAG) { RECORD_TAG.into() } else { SourceColumns::clean(&key) };
            let value = SourceColumns::clean(&plain_text(&value));
            let is_kept = if key == RECORD_TAG { !value.is_empty() } else { !key.is_empty() && tags.len() < MAX_TAGS };
            if is_kept {
                tags.entry(key).or_insert(value);
            }
        }
    }
    Ok(tags)
}

/// FOCUS writes an object. Google gives a list of keys and values, and Azure may leave out the braces.
fn pairs(cell: &str) -> Map<String, Value> {
    let member = |tag: &Value, name: &str| {
        let found = tag.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.clone())
    };
    let pair = |tag: &Value| Some((plain_text(&member(tag, "key")?), member(tag, "value")?));
    match serde_json::from_str(cell).or_else(|_| serde_json::from_str(&format!("{{{cell}}}"))) {
        Ok(Value::Object(pairs)) => pairs,
        Ok(Value::Array(list)) => list.iter().filter_map(pair).collect(),
        _ => Map::new(),
    }
}
