//! An evaluation from the lines that the register gave it.

use serde_json::{Value, json};

use super::{
    LEFT_OUT,
    layout::{Source, WRITTEN},
};
use crate::{
    domain::{evaluation::Evaluation, field::Kind, validation::ValidationErrors},
    spreadsheet::unguard,
};

pub fn is_register(headings: &[String]) -> bool {
    let has = |wanted| headings.iter().any(|heading| source_of(heading) == Some(wanted));
    [Source::RecordId, Source::RowId, Source::QuotesJson].into_iter().all(has)
}

fn source_of(heading: &str) -> Option<Source> {
    WRITTEN.iter().find(|(column, _)| column.heading == heading).map(|&(_, source)| source)
}

/// Takes the lines of one record. Derived and unknown columns are passed over.
pub fn read_back(headings: &[String], lines: &[Vec<String>]) -> Result<Evaluation, ValidationErrors> {
    let sources: Vec<_> = headings.iter().map(|heading| source_of(heading)).collect();
    let mut whole = json!({});
    let mut rows = Vec::new();
    for line in lines {
        let mut row = Value::Null;
        for (source, cell) in sources.iter().zip(line).filter(|(_, cell)| !cell.is_empty()) {
            let text = || Value::from(unguard(cell));
            match source {
                Some(Source::About(field)) => whole[field.key] = text(),
                Some(Source::Answer(question, field)) => whole["checklist"][question.key()][field.key] = text(),
                Some(Source::Note(topic, field)) => whole["diligence"][topic.key()][field.key] = text(),
                Some(Source::ClaimsJson) => whole["claims"] = unmarked("claims", cell)?,
                Some(Source::OwnAnswersJson) => whole["questions"] = own_answers(cell)?,
                Some(Source::RowId) => row["id"] = text(),
                Some(Source::Item(section, field)) if matches!(field.kind, Kind::Choices(_)) => {
                    row[section.key()][field.key] = cell.split(';').collect();
                }
                Some(Source::Item(section, field)) => row[section.key()][field.key] = text(),
                Some(Source::QuotesJson) => row["quotes"] = unmarked(&format!("rows[{}].quotes", rows.len()), cell)?,
                _ => {}
            }
        }
        rows.extend(Some(row).filter(|row| !row.is_null()));
    }
    whole["rows"] = rows.into();
    Evaluation::from_json(&whole)
}

fn own_answers(cell: &str) -> Result<Value, ValidationErrors> {
    serde_json::from_str(cell)
        .map_err(|error| ValidationErrors::at("questions", format!("Not usable as JSON: {error}")))
}

fn unmarked(path: &str, cell: &str) -> Result<Value, ValidationErrors> {
    let mut items: Vec<Value> = serde_json::from_str(cell)
        .map_err(|error| ValidationErrors::at(path, format!("Not usable as a JSON list: {error}")))?;
    for item in items.iter_mut().filter_map(Value::as_object_mut) {
        item.remove(LEFT_OUT);
    }
    Ok(items.into())
}
