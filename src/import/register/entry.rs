//! One row of a register, and the draft that it makes.

use serde_json::{Value, json};

use super::{
    Content, Target,
    cells::Reading,
    content::{self, Fields},
};
use crate::{
    domain::{
        evaluation::Evaluation,
        field::Kind,
        money::Currency,
        record::Number,
        text::{comparison_key, shortened},
    },
    hash::sha256,
    import::{Skip, report::Unused},
};

#[derive(Debug, Clone)]
pub struct RegisterRow {
    pub line: u32,
    /// Its reference, else what is rented and from whom. Several rows can have one key.
    pub key: String,
    /// The team's own cells, as they wrote them.
    pub cells: Vec<String>,
    pub content: Content,
    /// The draft that it makes.
    pub draft: Evaluation,
    /// The record that it names, if it has come back from our own download.
    pub record: Option<Number>,
}

impl RegisterRow {
    pub(super) fn new(
        line: u32,
        cells: Vec<String>,
        readings: &[(Target, &Reading)],
        makes_title: bool,
    ) -> Result<Self, Unused> {
        let filled = || readings.iter().filter(|(_, reading)| !reading.value.is_null());
        let only = |kinds: &[Kind]| filled().all(|(target, _)| kinds.contains(&target.field.kind));
        let is_all_read = filled().count() == cells.iter().filter(|cell| !cell.trim().is_empty()).count();
        if is_all_read && only(&[Kind::Number, Kind::Currency]) {
            return Err(Skip::Total.into());
        }
        if only(&[Kind::Number]) {
            return Err(Skip::Unmatched.into());
        }
        let mut fields: Fields = readings.iter().map(|(target, read)| (target.key(), read.value.clone())).collect();
        for (key, implied) in filled().flat_map(|(_, reading)| &reading.implied) {
            let own = fields.entry((*key).into()).or_default();
            // A column of currencies may belong to another amount, but a sign or a heading belongs to this one.
            let is_overruled = *key == "quote.currency" && !implied.is_null();
            if own.is_null() || is_overruled {
                own.clone_from(implied);
            }
        }
        let is_in_dollars = filled().any(|(_, reading)| reading.has_dollar_sign);
        if let Some(currency) = fields.get_mut("quote.currency").filter(|it| is_in_dollars && !may_be_dollars(it)) {
            *currency = Value::Null;
        }
        let said = |key: &str| comparison_key(fields.get(key).and_then(Value::as_str).unwrap_or_default());
        let key = match said("reference") {
            reference if reference.is_empty() => ["title", "supply.what", "supply.provider"].map(said).join(" "),
            reference => reference,
        };
        if makes_title && fields.get("title").is_none_or(Value::is_null) {
            fields.insert("title".into(), content::made_up_title(&fields));
        }
        let draft = content::new_draft(&fields).map_err(|errors| Unused::unreadable(errors.to_string()))?;
        Ok(Self { line, key: shortened(&key, 200), cells, content: Content::Fields(fields), draft, record: None })
    }

    /// Equal for the same cells in any order of columns, however they are matched.
    pub fn fingerprint(&self) -> String {
        match self.content {
            Content::Fields(_) => fingerprint_of(&self.cells),
            Content::Whole(_) => hash(&json!([self.key, self.content])),
        }
    }
}

fn may_be_dollars(currency: &Value) -> bool {
    currency.as_str().and_then(|code| code.parse::<Currency>().ok()).is_none_or(|currency| currency.fits("$1"))
}

pub(super) fn fingerprint_of(cells: &[String]) -> String {
    let mut cells: Vec<_> = cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty()).collect();
    cells.sort_unstable();
    hash(&json!(cells))
}

fn hash(said: &Value) -> String {
    hex::encode(sha256(said.to_string().as_bytes()))
}
