//! Which fields an ask names, and what may be said about them without showing any other.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use time::Date;

use super::{Ask, Purpose};
use crate::domain::{
    evaluation::{Evaluation, Expected, PosedQuestion, Question},
    field::{Field, FieldRef, Kind, Part, PartValues, Section},
    gate::{self, Finding, Severity},
    record::FieldEdit,
    text::quoted,
    validation::ValidationErrors,
    wording::{Asked, is_answer},
};

pub const MAX_FIELDS: usize = 200;
/// Choosing one quote bears on the others, so it stays with the lead.
const CHOSEN: &str = "chosen";
const NAMED_IN_LABEL: usize = 4;

/// Spells out a row as its four items and the checklist as its questions, and drops what is named twice.
pub(super) fn resolve(content: &Evaluation, named: &[FieldRef]) -> Result<Vec<FieldRef>, ValidationErrors> {
    if !(1..=MAX_FIELDS).contains(&named.len()) {
        let message = format!("Choose what to ask: at least one thing, and at most {MAX_FIELDS}");
        return Err(ValidationErrors::at("paths", message));
    }
    let mut fields = BTreeSet::new();
    for field in named {
        let Some(label) = content.label_of(field) else {
            return Err(ValidationErrors::at("paths", "One of these has been removed from the evaluation"));
        };
        match (&field.part, field.key.as_str()) {
            (Part::About, "checklist") => fields.extend(Question::ALL.iter().map(|&it| Part::Answer(it).at(""))),
            (Part::Row(row), "") => fields.extend(Section::ITEMS.map(|item| Part::Section(row.clone(), item).at(""))),
            (_, CHOSEN) => return Err(ValidationErrors::at("paths", "Only a lead chooses a quote")),
            (_, key) if key.is_empty() || field.field().is_some() => fields.extend([field.clone()]),
            _ => {
                let message = format!("{} is a list. Ask about a field or an item in it", quoted(&label));
                return Err(ValidationErrors::at("paths", message));
            }
        }
    }
    if fields.contains(&Part::Answer(Question::PredictableHours).at("")) {
        let rows = content.rows.iter().filter(|row| row.needs_checklist());
        fields.extend(
            rows.flat_map(|row| ["low", "high"].map(|key| Part::Section(row.id.clone(), Section::Demand).at(key))),
        );
    }
    let is_within_another = |field: &FieldRef| !field.key.is_empty() && fields.contains(&field.part.at(""));
    Ok(fields.iter().filter(|field| !is_within_another(field)).cloned().collect())
}

/// `Workload, Exit path · Checked by`.
pub(super) fn label(content: &Evaluation, fields: &[FieldRef]) -> String {
    let labels = fields.iter().take(NAMED_IN_LABEL).filter_map(|field| content.short_label_of(field));
    let named = labels.collect::<Vec<_>>().join(", ");
    match fields.len().saturating_sub(NAMED_IN_LABEL) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// The date that an answer sets by itself. A quote or a claim is dated by its source, so there it is a question.
fn own_date(part: &Part) -> Option<&'static Field> {
    match part {
        Part::Quote(..) | Part::Claim(_) => None,
        _ => part.fields().iter().find(|field| field.kind == Kind::Dated),
    }
}

impl Ask {
    pub fn fields(&self) -> &[FieldRef] {
        match &self.purpose {
            Purpose::Fields { fields } => fields,
            Purpose::Copy { .. } | Purpose::Duty { .. } => &[],
        }
    }

    /// Whether its holder sees and writes this field.
    pub fn names(&self, field: &FieldRef) -> bool {
        let is_own_date = own_date(&field.part).is_some_and(|date| date.key == field.key);
        let covers = |named: &FieldRef| named == field || (named.key.is_empty() && !is_own_date);
        field.field().is_some()
            && field.key != CHOSEN
            && self.fields().iter().any(|named| named.part == field.part && covers(named))
    }

    /// The parts in which it names anything, as far as they still exist, in reading order.
    pub fn parts_in(&self, content: &Evaluation) -> Vec<PartValues> {
        let named = content.located_parts().filter(|it| self.fields().iter().any(|field| field.part == it.part));
        named.map(|located| located.values()).collect()
    }

    /// An own question counts whether or not the content is read with the policy, so that every reader agrees.
    pub(super) fn has_subject_in(&self, content: &Evaluation) -> bool {
        self.fields().iter().any(|it| matches!(it.part, Part::OwnAnswer(_)) || content.find_part(&it.part).is_some())
    }

    /// What the gate says of the asked fields.
    ///
    /// Its other messages quote neighbouring fields, so only blanks are found in the whole evaluation. The rest is
    /// found in a copy that holds nothing but what was asked.
    pub fn findings(&self, content: &Evaluation, today: Date) -> Vec<Finding> {
        let found_in = |content: &Evaluation, blanks: bool| {
            let background =
                gate::Background { questions: content.posed.iter().map(open_minded).collect(), ..Default::default() };
            let verdict = gate::check_with(content, today, &background);
            let is_wanted = |it: &&Finding| (it.severity == Severity::Blank) == blanks && self.names(&it.address);
            verdict.findings().iter().filter(is_wanted).cloned().collect::<Vec<_>>()
        };
        let mut findings = found_in(content, true);
        findings.extend(self.masked(content).iter().flat_map(|masked| found_in(masked, false)));
        findings
    }

    fn masked(&self, content: &Evaluation) -> Option<Evaluation> {
        let mut masked = content.clone();
        masked.rows.retain(|row| self.fields().iter().any(|field| field.part.row() == Some(&row.id)));
        for mut values in masked.parts().into_iter().filter(|values| !values.is_empty()) {
            let asked = Vec::from_iter(values.fields().iter().filter(|it| self.names(&values.part.at(it.key))));
            let is_needed = |key| asked.iter().any(|it| it.key == key || it.when.is_some_and(|when| when.key == key));
            for field in values.fields().iter().filter(|field| !is_needed(field.key)) {
                values.set(field, Value::Null);
            }
            masked.write_part(&values).ok()?;
        }
        Some(masked)
    }

    /// Dates what an answer changed. Sending a whole item as it stands confirms it, and so dates it too.
    pub(super) fn date(
        &self,
        after: &mut Evaluation,
        edits: &[FieldEdit],
        today: Date,
    ) -> Result<(), ValidationErrors> {
        for mut values in self.parts_in(after) {
            let Some(date) = own_date(&values.part).filter(|date| !self.names(&values.part.at(date.key))) else {
                continue;
            };
            let is_changed = edits.iter().any(|edit| edit.address.part == values.part);
            let is_confirmed = self.fields().contains(&values.part.at("")) && !values.is_empty();
            if is_changed || is_confirmed {
                values.set(date, json!(today));
                after.write_part(&values)?;
            }
        }
        Ok(())
    }
}

/// Whoever is asked gives the true answer, and is not pressed for the one that the policy wants.
fn open_minded(question: &PosedQuestion) -> PosedQuestion {
    let expects = if question.expects == Expected::Text { Expected::Text } else { Expected::YesOrNo };
    PosedQuestion { expects, ..question.clone() }
}

/// Refuses texts such as "TBD" while their writer is still there to do better. Each error is at its field's input.
pub(super) fn require_answers(edits: &[FieldEdit], findings: &[Finding]) -> Result<(), ValidationErrors> {
    let mut errors = ValidationErrors::default();
    for FieldEdit { address, value, .. } in edits {
        let is_text = address.field().is_some_and(|it| matches!(it.kind, Kind::Line | Kind::Paragraph | Kind::Person));
        let Some(text) = value.as_str().filter(|text| is_text && !text.trim().is_empty()) else { continue };
        let is_blank = findings.iter().any(|it| it.address == *address && it.severity == Severity::Blank);
        if is_blank || !is_answer(text, Asked::Forecast) {
            let message = format!("{} is not an answer. If you do not know yet, leave it empty", quoted(text));
            errors.add(address.to_string(), message);
        }
    }
    errors.into_result()
}
