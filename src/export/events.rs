//! The history as a table: one line for each event, with the old and the new text of every changed field.

use std::borrow::Cow;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use time::Date;

use super::table::{Cell, ColumnOf, Exported, Table};
use crate::{
    audit::{Entry, chain::Hex},
    domain::{days::Days, record::Number},
};

pub struct EventLine<'a> {
    entry: &'a Entry,
    /// The organisation's day, which a period goes by too.
    date: Date,
    actor: Actor<'a>,
    record: RecordSummary<'a>,
    summary: Cow<'a, str>,
    changes: &'a str,
    details: Option<&'a RawValue>,
}

impl<'a> Exported<'a> for EventLine<'a> {
    const COLUMNS: &'a [ColumnOf<Self>] = &[
        ("seq", "Seq", |it| Cell::Count(it.entry.envelope.seq)),
        ("at", "At", |it| Cell::Instant(it.entry.envelope.at)),
        ("date", "Date", |it| Cell::Date(it.date)),
        ("actor", "Actor", |it| Cell::text(&*it.actor.name)),
        ("actor_email", "Actor email", |it| Cell::text(&*it.actor.email)),
        ("role", "Role", |it| Cell::maybe(it.actor.role, Cell::text)),
        ("action", "Action", |it| Cell::text(&it.entry.envelope.action)),
        ("record", "Record", |it| Cell::maybe(it.record.number, Cell::shown)),
        ("title", "Title", |it| Cell::text(&*it.record.title)),
        ("summary", "Summary", |it| Cell::text(&*it.summary)),
        ("version", "Version", |it| Cell::maybe(it.record.version, Cell::Count)),
        ("state", "State", |it| Cell::text(it.record.state)),
        ("decision", "Decision", |it| Cell::text(it.record.decision)),
        ("marks", "Marks", |it| Cell::text(it.record.marks.join("; "))),
        ("changes", "Changes", |it| Cell::text(it.changes)),
        ("details", "Details", |it| Cell::maybe(it.details, |details| Cell::text(details.get()))),
        ("evaluation_id", "Evaluation ID", |it| Cell::maybe(it.entry.envelope.evaluation_id, Cell::shown)),
        ("hash", "Hash", |it| Cell::shown(Hex(&it.entry.hash))),
    ];
}

// These borrow from the stored text, and skip what no column shows: a history has millions of bodies.

#[derive(Deserialize)]
struct Body<'a> {
    #[serde(borrow)]
    actor: Option<Actor<'a>>,
    #[serde(borrow)]
    summary: Cow<'a, str>,
    #[serde(borrow)]
    record: Option<RecordSummary<'a>>,
    #[serde(borrow)]
    changes: Vec<Change<'a>>,
    #[serde(borrow)]
    details: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Actor<'a> {
    #[serde(borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    email: Cow<'a, str>,
    role: Option<&'a str>,
}

#[derive(Default, Deserialize)]
struct RecordSummary<'a> {
    number: Option<Number>,
    #[serde(borrow)]
    title: Cow<'a, str>,
    version: Option<i64>,
    state: &'a str,
    decision: &'a str,
    #[serde(default)]
    marks: Vec<String>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    label: Cow<'a, str>,
    #[serde(borrow)]
    old: Option<&'a RawValue>,
    #[serde(borrow)]
    new: Option<&'a RawValue>,
}

pub fn write(table: &mut dyn Table, entries: impl Iterator<Item = Result<Entry>>, days: &Days) -> Result<()> {
    let mut changes = String::new();
    for entry in entries {
        let entry = entry?;
        let text = entry.body.as_deref().unwrap_or_default();
        let body: Body<'_> = serde_json::from_str(text).map_err(|cause| entry.unreadable(cause))?;
        changes.clear();
        body.changes.iter().try_for_each(|change| describe(change, &mut changes))?;
        let line = EventLine {
            entry: &entry,
            date: days.date_at(entry.envelope.at),
            actor: body.actor.unwrap_or_default(),
            record: body.record.unwrap_or_default(),
            summary: body.summary,
            changes: &changes,
            details: body.details,
        };
        line.write(table)?;
    }
    Ok(())
}

/// `Row 1 · Exit path · Checked by: R. Mensah → Y. Tanaka`, on a line of its own.
fn describe(change: &Change<'_>, out: &mut String) -> Result<()> {
    out.extend([if out.is_empty() { "" } else { "\n" }, &change.label, ": "]);
    if let Some(old) = change.old {
        out.extend([&plain(old)?, " → "]);
    }
    out.push_str(&change.new.map_or(Ok("(blank)".into()), plain)?);
    Ok(())
}

/// A string without its quotes and escapes; any other value as JSON.
fn plain(value: &RawValue) -> Result<Cow<'_, str>> {
    let json = value.get();
    Ok(match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(text) if text.contains('\\') => serde_json::from_str::<String>(json)?.into(),
        text => text.unwrap_or(json).into(),
    })
}
