//! The register's columns, in the order in which they were released. Programs may count them, so a new one goes last.

use std::sync::LazyLock;

use super::{RegisterLine, chosen_total};
use crate::{
    domain::{amount::RowAmount, field::Section, rental::DutyKind},
    export::table::{Cell, Column},
    spreadsheet::register::{Source, WRITTEN},
};

type CellOf = for<'a> fn(&'a RegisterLine<'a>) -> Cell<'a>;

enum Entry {
    /// The field with this key.
    Field(&'static str),
    /// The fields whose keys start so, apart from those that have an entry of their own.
    Fields(&'static str),
    /// A key, a heading and a cell that is not read back.
    Derived(&'static str, &'static str, CellOf),
}
use Entry::{Derived, Field, Fields};

const ENTRIES: &[Entry] = &[
    Derived("record", "Record", |it| Cell::shown(it.record.number)),
    Field("title"),
    Field("reference"),
    Field("time_zone"),
    Derived("row", "Row", |it| Cell::maybe(it.row, |_| Cell::Count(it.position as i64 + 1))),
    Derived("state", "State", |it| Cell::text(it.record.state.review.key())),
    Derived("decision", "Decision", |it| Cell::text(it.record.state.decision().key())),
    Derived("decided_on", "Decided on", |it| Cell::maybe(it.view.decided_on, Cell::Date)),
    Derived("decided_by", "Decided by", |it| Cell::text(&it.view.decided_by)),
    Derived("reason_for_declining", "Reason for declining", |it| Cell::text(it.view.reason)),
    Derived("marks", "Marks", |it| it.marks()),
    Derived("self_approved", "Self-approved", |it| {
        Cell::maybe(it.record.state.approval.as_ref(), |approval| Cell::YesNo(approval.is_self_approved()))
    }),
    Derived("version", "Version", |it| Cell::Count(it.view.version.into())),
    Derived("amendment_open", "Amendment open", |it| Cell::YesNo(it.record.state.is_amendment())),
    Derived("phase", "Phase", |it| Cell::maybe(it.record.state.rental.phase(), |phase| Cell::text(phase.key()))),
    Derived("lead", "Lead", |it| Cell::text(&it.record.state.lead.name)),
    Derived("created", "Created", |it| Cell::maybe(it.record.state.created_at, Cell::Instant)),
    Derived("ready", "Ready", |it| Cell::YesNo(it.view.is_ready())),
    Derived("rules_version", "Rules version", |it| Cell::Count(it.view.rules_version.into())),
    Derived("approval_policy", "Approval policy", |it| Cell::maybe(it.view.policy, |it| Cell::text(it.describe()))),
    Fields("workload."),
    Derived("workload.last_changed", "Workload · Last changed", |it| it.changed_at(Section::Workload)),
    Derived("workload.last_changed_by", "Workload · Last changed by", |it| it.changed_by(Section::Workload)),
    Fields("hours."),
    Derived("hours.last_changed", "Hours · Last changed", |it| it.changed_at(Section::Hours)),
    Derived("hours.last_changed_by", "Hours · Last changed by", |it| it.changed_by(Section::Hours)),
    Fields("data."),
    Derived("data.last_changed", "Data location · Last changed", |it| it.changed_at(Section::Data)),
    Derived("data.last_changed_by", "Data location · Last changed by", |it| it.changed_by(Section::Data)),
    Fields("exit."),
    Derived("exit.last_changed", "Exit path · Last changed", |it| it.changed_at(Section::Exit)),
    Derived("exit.last_changed_by", "Exit path · Last changed by", |it| it.changed_by(Section::Exit)),
    Fields("supply."),
    Fields("demand."),
    Derived("chosen_total", "Chosen total", |it| {
        Cell::maybe(it.row.and_then(chosen_total), |total| Cell::Number(total.amount))
    }),
    Derived("chosen_currency", "Chosen currency", |it| {
        Cell::maybe(it.row.and_then(chosen_total), |total| Cell::shown(total.currency))
    }),
    Derived("quotes_in_words", "Quotes in words", |it| it.in_words(it.quotes())),
    Derived("stopped_on", "Stopped on", |it| it.done_on(DutyKind::Stop)),
    Derived("copy_deleted_on", "Copy deleted on", |it| it.done_on(DutyKind::Delete)),
    Derived("deletion_checked_on", "Deletion checked on", |it| it.done_on(DutyKind::Check)),
    Derived("really_used", "Really used", |it| {
        let actuals = it.row.and_then(|row| it.record.state.rental.actuals.get(&row.id));
        Cell::maybe(actuals, |actuals| Cell::shown(&actuals.figures))
    }),
    Derived("claims_in_words", "Claims in words", |it| it.once(|| it.in_words(it.claims()))),
    Fields("checklist."),
    Fields("diligence."),
    Field("quotes"),
    Field("claims"),
    Field("row_id"),
    Field("evaluation_id"),
    Field("team"),
    Field("supply.notice_days"),
    Field("supply.outage_cost"),
    Field("supply.outage_currency"),
    Derived("amount", "Amount", |it| {
        Cell::maybe(it.amount().and_then(RowAmount::single), |sum| Cell::Number(sum.amount))
    }),
    Derived("amount_currency", "Amount currency", |it| {
        Cell::maybe(it.amount().and_then(RowAmount::single), |sum| Cell::shown(sum.currency))
    }),
    Derived("amount_in_words", "Amount in words", |it| Cell::maybe(it.amount(), Cell::shown)),
    Derived("amount_worked_out_later", "Amount worked out later", |it| {
        Cell::maybe(it.record.state.approval.as_ref(), |approval| Cell::YesNo(approval.amount_is_worked_out_later()))
    }),
    Derived("data_answer", "Answer on the data copy", |it| {
        let consent = it.row.and_then(|row| it.record.consent(it.view.content, row));
        Cell::maybe(consent, |consent| Cell::text(consent.key()))
    }),
    Derived("data_answered_on", "Data copy answered on", |it| Cell::maybe(it.data_answer(), |it| Cell::Date(it.on))),
    Derived("data_answered_by", "Data copy answered by", |it| {
        Cell::maybe(it.data_answer(), |answer| Cell::text(format!("{} ({})", answer.by.name, answer.by.email)))
    }),
    Derived("data_answer_channel", "Data copy answered through", |it| {
        Cell::maybe(it.data_answer(), |answer| Cell::text(answer.channel.key()))
    }),
    Derived("afterwards", "Afterwards", |it| Cell::text(it.afterwards)),
    Field("signed_on"),
    Field("hours.around_the_clock"),
    Field("supply.renews"),
    Derived("home_currency", "Home currency", |it| Cell::maybe(it.home, |home| Cell::shown(home.currency))),
    Derived("home_amount", "Amount in the home currency", |it| it.amount_at_home()),
    Derived("exchange_rate", "Exchange rate", |it| it.exchange_rate()),
    Derived("questions_in_words", "Own questions", |it| it.once(|| it.own_questions())),
    Field("questions"),
];

pub(super) enum Content {
    Written(Source),
    Derived(CellOf),
}

pub(super) static COLUMNS: LazyLock<Vec<(Column, Content)>> = LazyLock::new(|| {
    let has_own_entry = |key: &str| ENTRIES.iter().any(|entry| matches!(entry, Field(own) if *own == key));
    let mut columns = Vec::new();
    for entry in ENTRIES {
        match *entry {
            Field(wanted) => columns.extend(written(|key| key == wanted)),
            Fields(start) => columns.extend(written(|key| key.starts_with(start) && !has_own_entry(key))),
            Derived(key, heading, cell) => columns.push((Column::new(key, heading), Content::Derived(cell))),
        }
    }
    columns
});

fn written(is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (Column, Content)> {
    let wanted = WRITTEN.iter().filter(move |(column, _)| is_wanted(&column.key));
    wanted.map(|(column, source)| (column.clone(), Content::Written(*source)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_has_one_column() {
        for (field, _) in WRITTEN.iter() {
            assert_eq!(COLUMNS.iter().filter(|(column, _)| column == field).count(), 1, "{}", field.key);
        }
    }
}
