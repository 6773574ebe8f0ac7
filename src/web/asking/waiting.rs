//! What a record's pages show of its asks: who is being waited for, who has said no, and where someone can be asked.

use std::collections::HashSet;

use askama::{Template, filters::HtmlSafe};
use time::Date;
use uuid::Uuid;

use crate::{
    domain::{
        access::Permission,
        ask::{Ask, Consent, Ending, NoOnRental, Purpose, Status},
        calendar::{format_date, format_days},
        evaluation::Row,
        field::{FieldRef, Kind, Part, Section},
        record::Record,
        rental::DutyId,
    },
    paths::{self, Tab},
    web::{Viewer, once},
};

pub const NOT_DELIVERED: &str = "Mail not delivered";

/// The link beside a blank, an item or a question. It is empty where nobody can be asked.
#[derive(Template)]
#[template(
    ext = "html",
    source = r#"{% if let Some(address) = address %}<a class="ask-someone" href="{{ address }}">Ask someone<span class="unseen"> about {{ label }}</span></a>{% endif %}"#
)]
pub struct AskSomeone {
    address: Option<String>,
    label: String,
}

impl HtmlSafe for AskSomeone {}

impl AskSomeone {
    pub fn about(viewer: &Viewer, record: &Record, field: &FieldRef) -> Self {
        // A date is renewed by confirming its whole item.
        let is_date = field.field().is_some_and(|field| field.kind == Kind::Dated);
        let field = if is_date { field.part.at("") } else { field.clone() };
        let is_list = field.field().is_none() && !["", "checklist"].contains(&field.key.as_str());
        let is_askable = viewer.may(Permission::Write) && record.require_askable().is_ok() && !is_list;
        let label = if is_askable { record.content.label_of(&field) } else { None };
        let address = label.as_ref().map(|_| paths::asking_link(record.number, "paths", &field));
        Self { address, label: label.unwrap_or_default() }
    }
}

#[derive(Template)]
#[template(path = "asking/waiting.html")]
pub struct Waiting<'a> {
    record: &'a Record,
    is_lead: bool,
    /// The sender's ask, until the record is approved.
    request: Option<&'a Ask>,
    lines: Vec<AskLine<'a>>,
    approvers: Vec<Approver>,
}

impl HtmlSafe for Waiting<'_> {}

struct AskLine<'a> {
    ask: &'a Ask,
    /// Its tone and its words.
    tag: (&'static str, String),
    when: String,
    /// What they wrote with their reply.
    words: &'a str,
    /// What a lead does next, and where.
    next: Option<(String, String)>,
}

/// A row whose data leaves, while its approver is not being waited for.
struct Approver {
    tone: &'static str,
    sentence: String,
    next: Option<(String, String)>,
}

impl<'a> Waiting<'a> {
    /// `undelivered` are the asks whose mail was given up on.
    pub fn of(viewer: &Viewer, record: &'a Record, undelivered: &HashSet<Uuid>) -> Self {
        let lines = lines(viewer, record, undelivered, |_| true);
        let is_asked = |row: &&Row| lines.iter().any(|line| line.ask.purpose == Purpose::Copy { row: row.id.clone() });
        let rows = record.content.rows.iter().zip(1..).filter(|(row, _)| !is_asked(row));
        let approvers = rows.filter_map(|(row, number)| approver(viewer, record, row, number)).collect();
        let request = if record.approved.is_none() { record.request() } else { None };
        Self { record, is_lead: viewer.can_edit(record), request, lines, approvers }
    }

    pub fn of_duty(viewer: &Viewer, record: &'a Record, undelivered: &HashSet<Uuid>, id: &DutyId) -> Self {
        let lines =
            lines(viewer, record, undelivered, |ask| matches!(&ask.purpose, Purpose::Duty { duty, .. } if duty == id));
        Self { record, is_lead: viewer.can_edit(record), request: None, lines, approvers: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.approvers.is_empty()
    }
}

fn lines<'a>(
    viewer: &Viewer,
    record: &'a Record,
    undelivered: &HashSet<Uuid>,
    is_wanted: impl Fn(&Ask) -> bool,
) -> Vec<AskLine<'a>> {
    let today = record.today(&viewer.context());
    let asks = record.state.asks.all.iter().filter(|ask| is_wanted(ask));
    asks.filter_map(|ask| line(viewer, record, ask, undelivered.contains(&ask.id), today)).collect()
}

fn line<'a>(viewer: &Viewer, record: &Record, ask: &'a Ask, is_undelivered: bool, today: Date) -> Option<AskLine<'a>> {
    let due = record.due_date(ask);
    let again = |words: String| Some((words, paths::asking_link(record.number, "instead", &ask.id)));
    let reply = ask.last_reply.as_ref();
    let words = reply.map_or("", |reply| reply.words.trim());
    let has_run_out = record.ending(ask, today) == Some(Ending::Expired);
    let (tag, next) = match (record.status(ask, today), &ask.purpose) {
        (Status::Waiting, _) if is_undelivered => {
            (("bad", NOT_DELIVERED.into()), again("Ask at another address".into()))
        }
        (Status::Waiting, _) => (waiting_tag(ask.made_on, due, today), None),
        (Status::Answered, Purpose::Fields { .. }) => (("ok", "Answered".into()), None),
        (Status::Redirected, purpose) => {
            let next = match purpose {
                Purpose::Fields { .. } => again("Ask someone else".into()),
                Purpose::Copy { row } => {
                    let approver = Part::Section(row.clone(), Section::Data).at("approver");
                    Some(("Name another approver".into(), paths::edit_link(&record.number, &approver)))
                }
                Purpose::Duty { duty, .. } => {
                    Some(("Hand it over".into(), format!("{}/hand-over", paths::duty_link(record.number, duty))))
                }
            };
            (("warn", Status::Redirected.to_string()), next)
        }
        (Status::Ended, _) if has_run_out && record.status(ask, ask.made_on) == Status::Waiting => {
            (("bad", "Link ran out".into()), again("Ask again".into()))
        }
        (Status::Answered | Status::Ended, _) => return None,
    };
    let replied_on = reply.map(|reply| record.zone(&viewer.organisation).date_at(reply.at));
    let replied =
        replied_on.map_or_else(|| format!("due {}", format_date(due)), |on| format!("replied {}", format_date(on)));
    Some(AskLine { ask, tag, when: format!("Asked {}, {replied}", format_date(ask.made_on)), words, next })
}

pub fn waiting_tag(since: Date, due: Date, today: Date) -> (&'static str, String) {
    match (today - since).whole_days() {
        _ if today > due => ("bad", format!("{} overdue", format_days((today - due).whole_days()))),
        ..=0 => ("info", "Asked today".into()),
        days => ("info", format!("Waiting {}", format_days(days))),
    }
}

fn approver(viewer: &Viewer, record: &Record, row: &Row, number: usize) -> Option<Approver> {
    let consent = record.consent(&record.content, row)?;
    let name = record.whom_to_ask(&row.id)?;
    let ask = |words: String| Some((words, paths::asking_link(record.number, "copy", &row.id)));
    let is_required = viewer.organisation.requires_data_yes;
    let (tone, next) = match consent {
        Consent::No(_) => ("bad", ask(format!("Ask {name} again"))),
        Consent::Yes(yes) if is_required && !record.is_independent(yes) => ("warn", ask(format!("Ask {name} again"))),
        // The data item already says so.
        Consent::Yes(yes) if yes.note.trim().is_empty() => return None,
        Consent::Yes(_) => ("ok", None),
        // It would be noise on every rental that was approved without one.
        Consent::Missing if !record.state.review.is_open() => return None,
        Consent::Lapsed(_) | Consent::Missing => ("warn", ask(format!("Ask {name}"))),
    };
    let place = if record.content.rows.len() > 1 { format!("Row {number}: ") } else { String::new() };
    Some(Approver { tone, sentence: format!("{place}{}", consent.describe(row)), next })
}

/// A no to the data of a running rental.
#[derive(Template)]
#[template(path = "asking/noes.html")]
pub struct NoesOnRental(Vec<NoOnRental>);

impl HtmlSafe for NoesOnRental {}

impl NoesOnRental {
    pub fn of(record: &Record) -> Self {
        Self(record.noes_on_rental())
    }
}
