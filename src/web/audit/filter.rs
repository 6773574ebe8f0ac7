//! The inputs that the auditor's forms and the API's downloads share.

use time::Date;

use super::period;
use crate::{
    domain::{
        field::Kind,
        record::{Decision, Number},
        text::quoted,
        validation::{FieldError, ValidationErrors},
    },
    store::audit::Selection,
    web::{Form, Result, Viewer},
};

const MAX_RECORDS: usize = 1_000;
const INPUTS: [&str; 5] = ["records", "from", "to", "decision", "as_of"];

pub async fn selection(viewer: &Viewer, form: &mut Form) -> Result<Selection> {
    let (from, to) = period::read(form);
    let decision = form.read("decision", Kind::Choice(Decision::OPTIONS));
    Ok(Selection { from, to, decision, ..records(viewer, form).await? })
}

pub fn period(form: &mut Form) -> Selection {
    let (from, to) = period::read(form);
    Selection { from, to, ..Selection::default() }
}

pub async fn records(viewer: &Viewer, form: &mut Form) -> Result<Selection> {
    let numbers = numbers(&form.all("records").collect::<Vec<_>>().join(",")).unwrap_or_else(|message| {
        form.add_error("records", message);
        Vec::new()
    });
    let selection = Selection::of_records(viewer.store(), &numbers).await?;
    if let Some(unknown) = numbers.iter().find(|number| !selection.records.contains_key(number)) {
        form.add_error("records", format!("There is no record {unknown}"));
    }
    Ok(selection)
}

pub fn as_of(viewer: &Viewer, form: &mut Form) -> Option<Date> {
    let day = form.read("as_of", Kind::Date)?;
    if day > viewer.today() {
        form.add_error("as_of", "That day has not come yet. Give today or an earlier day");
    }
    Some(day)
}

/// For programs, which get the faults of a query as a problem document and not on a form.
pub fn require_valid(form: &Form) -> Result<(), ValidationErrors> {
    let problem = |name: &str| Some(FieldError { path: name.into(), message: form.error_at(name)?.into() });
    if form.is_valid() { Ok(()) } else { Err(ValidationErrors(INPUTS.into_iter().filter_map(problem).collect())) }
}

/// The inputs with these names as a query, for a link that keeps them.
pub fn query(form: &Form, names: &[&str]) -> String {
    let given = form.kept().filter(|(name, value)| names.contains(name) && !value.is_empty());
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish()
}

/// `RG-3, rg 7 12`.
fn numbers(typed: &str) -> Result<Vec<Number>, String> {
    let words = typed.split(|c: char| c == ',' || c == ';' || c.is_whitespace());
    let words = words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("rg"));
    let read =
        |word: &str| word.parse().map_err(|_| format!("{} is not a record’s number, such as RG-12", quoted(word)));
    let numbers: Vec<_> = words.take(MAX_RECORDS + 1).map(read).collect::<Result<_, _>>()?;
    match numbers.len() {
        0 if !typed.trim().is_empty() => Err("Give numbers such as RG-12, or nothing for all records".into()),
        ..=MAX_RECORDS => Ok(numbers),
        _ => Err(format!("Choose at most {MAX_RECORDS} records, or none for all")),
    }
}
