//! The four items of a row, each in a sentence or two.

use time::Date;

use super::{Fact, name};
use crate::domain::{
    ask::Consent,
    calendar::format_date,
    evaluation::{Basis, DataCopy, Row, WorkloadKind},
    field::{Part, Section},
    gate::{Finding, Severity},
    record::Record,
    text::one_line,
};

const NOTE_LENGTH: usize = 300;

#[derive(Debug, Clone)]
pub struct Item {
    pub section: Section,
    pub text: String,
    pub dated: Option<Date>,
    /// The gravest thing that the gate says about it.
    pub severity: Option<Severity>,
    pub lacks_only_its_date: bool,
}

pub(super) fn of(record: &Record, row: &Row, findings: &[Finding]) -> Vec<Item> {
    let consent = record.consent(&record.content, row);
    let lacks_a_yes = record.state.review.is_open() && matches!(consent, Some(Consent::Missing | Consent::Lapsed(_)));
    let item = |section, sentences: Vec<Option<String>>, dated| {
        let part = Part::Section(row.id.clone(), section);
        let about_it = findings.iter().filter(|finding| part.shows(&finding.address.part));
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(". ");
        let text = if text.is_empty() { "Not written".into() } else { text };
        let mut blockers = about_it.clone().filter(|finding| finding.severity.blocks());
        let lacks_only_its_date = blockers.all(|finding| finding.address == part.at("dated"));
        let doubt = (section == Section::Data && lacks_a_yes).then_some(Severity::Warning);
        let severity = about_it.map(|finding| finding.severity).chain(doubt).min();
        Item { section, text, dated, severity, lacks_only_its_date }
    };
    vec![
        item(Section::Workload, workload(row), row.workload.dated),
        item(Section::Hours, hours(row), row.hours.dated),
        item(Section::Data, data(row, consent), row.data.dated),
        item(Section::Exit, exit(row), row.exit.dated),
    ]
}

/// A yes often comes with a condition, which the reviewer must not miss.
pub(super) fn note_on_copy(record: &Record, row: &Row) -> Option<Fact> {
    let Consent::Yes(yes) = record.consent(&record.content, row)? else { return None };
    let note = one_line(&yes.note, NOTE_LENGTH);
    (!note.is_empty()).then(|| Fact::new("On the data copy", format!("{} adds: “{note}”", yes.by.name)))
}

fn workload(Row { workload, .. }: &Row) -> Vec<Option<String>> {
    let (subject, detail) = match workload.kind {
        Some(WorkloadKind::Training) => (clause(" on ", &workload.dataset), &workload.run),
        Some(WorkloadKind::Inference) => (clause(" with ", &workload.model_location), &workload.request_kind),
        None => return Vec::new(),
    };
    vec![workload.kind.map(|kind| format!("{kind}{subject}{}", clause(": ", detail)))]
}

fn hours(row: &Row) -> Vec<Option<String>> {
    let hours = &row.hours;
    let all_day = if hours.around_the_clock { " (every GPU, all day)" } else { "" };
    let basis = match hours.basis {
        Some(Basis::Assumption) => ", an assumption".into(),
        Some(Basis::PastRun) => clause(", from ", &hours.source),
        None => String::new(),
    };
    vec![
        row.expected_use().map(|(expected, unit)| format!("{}{all_day}{basis}", unit.count(expected))),
        name(&hours.stopped_by).map(|person| format!("{person} stops it")),
    ]
}

fn data(Row { data, .. }: &Row, consent: Option<Consent<'_>>) -> Vec<Option<String>> {
    let system = name(&data.system);
    match data.copy {
        Some(DataCopy::Leaves) => vec![
            Some(format!("A copy leaves{}", clause(" ", &data.system))),
            match consent {
                Some(Consent::Yes(answer)) => Some(answer.sentence("yes")),
                Some(Consent::No(objection)) => Some(objection.answer.sentence("no")),
                _ => name(&data.approver).map(|person| format!("Its approver is {person}")),
            },
        ],
        Some(DataCopy::Stays) => vec![Some(format!("It stays in {}", system.as_deref().unwrap_or("our own systems")))],
        None => vec![system],
    }
}

fn exit(Row { exit, .. }: &Row) -> Vec<Option<String>> {
    let on = exit.check_date.map(|day| format!(" on {}", format_date(day))).unwrap_or_default();
    vec![
        name(&exit.deleted_by).map(|person| format!("{person} deletes")),
        name(&exit.checked_by).map(|person| format!("{person} checks{on}")),
        name(&exit.artifact).map(|kept| format!("Kept: {kept}{}", clause(", in ", &exit.stored_at))),
    ]
}

/// Nothing, if the text is blank.
fn clause(opening: &str, text: &str) -> String {
    name(text).map(|text| format!("{opening}{text}")).unwrap_or_default()
}
