//! The register's columns, and where each takes its value from. Writing and reading back both go by this one list.

use std::sync::LazyLock;

use crate::{
    domain::{
        evaluation::{Question, Topic},
        field::{self, ABOUT, Field, Section},
        rental::DutyKind,
    },
    spreadsheet::Column,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    About(&'static Field),
    Item(Section, &'static Field),
    Answer(Question, &'static Field),
    Note(Topic, &'static Field),
    QuotesJson,
    ClaimsJson,
    // What follows is derived, and is not read back.
    Number,
    RecordId,
    ReviewState,
    Decision,
    DecidedOn,
    DecidedBy,
    Reason,
    Marks,
    SelfApproved,
    Version,
    Amendment,
    Phase,
    Lead,
    Created,
    Ready,
    Rules,
    Policy,
    Row,
    RowId,
    ChangedAt(Section),
    ChangedBy(Section),
    ChosenTotal,
    ChosenCurrency,
    Quotes,
    Claims,
    Done(DutyKind),
    /// What the approver of the data copy has said.
    DataAnswer,
    DataAnsweredOn,
    DataAnsweredBy,
    DataAnswerChannel,
    Used,
    Amount,
    AmountCurrency,
    AmountInWords,
    AmountWorkedOutLater,
    /// What has happened since the period ended.
    Afterwards,
}

pub static LAYOUT: LazyLock<Vec<(Column, Source)>> = LazyLock::new(|| {
    let derived = |(key, heading, source)| (Column::new(key, heading), source);
    let mut layout = vec![derived(("record", "Record", Source::Number))];
    layout.extend(ABOUT.iter().map(|field| (Column::new(field.key, field.name), Source::About(field))));
    layout.extend(OF_THE_RECORD.map(derived));
    for &section in Section::ALL {
        let column = |key, name| Column::new(field::join(section.key(), key), format!("{section} · {name}"));
        layout
            .extend(section.fields().iter().map(|field| (column(field.key, field.name), Source::Item(section, field))));
        if Section::ITEMS.contains(&section) {
            layout.push((column("last_changed", "Last changed"), Source::ChangedAt(section)));
            layout.push((column("last_changed_by", "Last changed by"), Source::ChangedBy(section)));
        }
    }
    layout.extend(AFTER_THE_ITEMS.map(derived));
    for &question in Question::ALL {
        layout.extend(field::of_question(question).iter().map(|field| {
            let key = format!("checklist.{}.{}", question.key(), field.key);
            (Column::new(key, format!("Checklist · {question} · {}", field.name)), Source::Answer(question, field))
        }));
    }
    for &topic in Topic::ALL {
        layout.extend(field::of_topic(topic).iter().map(|field| {
            let key = format!("diligence.{}.{}", topic.key(), field.key);
            (Column::new(key, format!("Diligence · {topic} · {}", field.name)), Source::Note(topic, field))
        }));
    }
    layout.extend([
        derived(("quotes", "Quotes (JSON)", Source::QuotesJson)),
        derived(("claims", "Claims (JSON)", Source::ClaimsJson)),
        derived(("row_id", "Row ID", Source::RowId)),
        derived(("evaluation_id", "Record ID", Source::RecordId)),
        derived(("amount", "Amount", Source::Amount)),
        derived(("amount_currency", "Amount currency", Source::AmountCurrency)),
        derived(("amount_in_words", "Amount in words", Source::AmountInWords)),
        derived(("amount_worked_out_later", "Amount worked out later", Source::AmountWorkedOutLater)),
        derived(("data_answer", "Answer on the data copy", Source::DataAnswer)),
        derived(("data_answered_on", "Data copy answered on", Source::DataAnsweredOn)),
        derived(("data_answered_by", "Data copy answered by", Source::DataAnsweredBy)),
        derived(("data_answer_channel", "Data copy answered through", Source::DataAnswerChannel)),
        derived(("afterwards", "Afterwards", Source::Afterwards)),
    ]);
    layout.sort_by_key(|(column, _)| ADDED_LATER.iter().position(|&key| key == column.key));
    layout
});

/// Programs may count columns, so those that the first release did not have go last, in this order.
const ADDED_LATER: &[&str] = &[
    "team",
    "supply.notice_days",
    "supply.outage_cost",
    "supply.outage_currency",
    "amount",
    "amount_currency",
    "amount_in_words",
    "amount_worked_out_later",
    "data_answer",
    "data_answered_on",
    "data_answered_by",
    "data_answer_channel",
    "afterwards",
    "signed_on",
    "hours.around_the_clock",
    "supply.renews",
];

const OF_THE_RECORD: [(&str, &str, Source); 16] = [
    ("row", "Row", Source::Row),
    ("state", "State", Source::ReviewState),
    ("decision", "Decision", Source::Decision),
    ("decided_on", "Decided on", Source::DecidedOn),
    ("decided_by", "Decided by", Source::DecidedBy),
    ("reason_for_declining", "Reason for declining", Source::Reason),
    ("marks", "Marks", Source::Marks),
    ("self_approved", "Self-approved", Source::SelfApproved),
    ("version", "Version", Source::Version),
    ("amendment_open", "Amendment open", Source::Amendment),
    ("phase", "Phase", Source::Phase),
    ("lead", "Lead", Source::Lead),
    ("created", "Created", Source::Created),
    ("ready", "Ready", Source::Ready),
    ("rules_version", "Rules version", Source::Rules),
    ("approval_policy", "Approval policy", Source::Policy),
];

const AFTER_THE_ITEMS: [(&str, &str, Source); 8] = [
    ("chosen_total", "Chosen total", Source::ChosenTotal),
    ("chosen_currency", "Chosen currency", Source::ChosenCurrency),
    ("quotes_in_words", "Quotes in words", Source::Quotes),
    ("stopped_on", "Stopped on", Source::Done(DutyKind::Stop)),
    ("copy_deleted_on", "Copy deleted on", Source::Done(DutyKind::Delete)),
    ("deletion_checked_on", "Deletion checked on", Source::Done(DutyKind::Check)),
    ("really_used", "Really used", Source::Used),
    ("claims_in_words", "Claims in words", Source::Claims),
];
