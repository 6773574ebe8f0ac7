//! Duties as a list, in the same words on a record and on the page of all open duties.

use askama::{Template, filters::HtmlSafe};
use time::Date;

use crate::{
    domain::{
        access::Permission,
        calendar::format_date,
        record::Record,
        rental::{Directory, Duty, DutyKind, Holder, Timing},
        text::count,
    },
    paths::duty_link,
    store::duties::{self, Filter, OpenDuty, Scope},
    web::{
        Access, Error, Form, Page, Result, Routes, Viewer,
        pager::{PAGE, Pager},
    },
};

const SOON_DAYS: i64 = 7;

pub fn routes() -> Routes {
    Routes::default().get("/duties", Access::SignedIn, all)
}

#[derive(Template)]
#[template(path = "rental/all.html")]
struct All<'a> {
    viewer: &'a Viewer,
    scopes: Vec<Scope>,
    current: Scope,
    lines: DutyLines,
    pager: Pager,
}

async fn all(viewer: Viewer, query: Form) -> Result<Page> {
    let scopes: Vec<_> = Scope::ALL.iter().copied().filter(|scope| viewer.may(scope.permission())).collect();
    let scope = match query.text("show") {
        "" => scopes.first().copied().unwrap_or(Scope::Own),
        key => key.parse().map_err(|_| Error::NotFound)?,
    };
    viewer.context().require(scope.permission())?;
    let filter = Filter { scope, near: None, after: query.after(), most: PAGE + 1 };
    let mut found = duties::open(viewer.store(), &viewer.account, &filter).await?;
    let pager = Pager::cut(&query, &mut found, OpenDuty::cursor);
    found.sort_by_key(|duty| (duty.due, duty.number, duty.row_number, duty.id.kind));
    let lines = DutyLines(found.iter().map(|duty| DutyLine::listed(&viewer, duty)).collect());
    Ok(viewer.page("Duties", &All { viewer: &viewer, scopes, current: scope, lines, pager }).under("/"))
}

#[derive(Template)]
#[template(path = "rental/lines.html")]
pub struct DutyLines(pub Vec<DutyLine>);

impl HtmlSafe for DutyLines {}

pub struct DutyLine {
    link: String,
    kind: DutyKind,
    /// The record and the row, as far as the page does not say them.
    pub place: String,
    who: String,
    when: String,
    /// Each with its tone.
    pub tags: Vec<(&'static str, String)>,
}

impl DutyLine {
    pub fn of(viewer: &Viewer, record: &Record, duty: &Duty, directory: &Directory) -> Self {
        let timing = duty.timing(record.today(&viewer.context()));
        // Once it is done, what matters is the name, not who answers to it today.
        let holder = if duty.is_open() { directory.holder(&duty.assignee) } else { Holder::Nobody };
        let mut tags = tags(timing, duty.missed, holder);
        if duty.failed_checks() > 0 {
            tags.push(("warn", count(duty.failed_checks(), "failed check")));
        }
        let mut who = who(viewer, &duty.assignee.name, holder);
        let mut when = format!("due {}", format_date(duty.due));
        if let Some((stamp, report)) = duty.confirmation() {
            who.clone_from(report.on_behalf_of.as_ref().unwrap_or(&stamp.by.name));
            when = format!("{when}, done {}", format_date(duty.done_on.unwrap_or(report.on)));
            if report.entered_on > report.due && !timing.is_late() {
                tags.push(("", format!("Entered {}", format_date(report.entered_on))));
            }
        }
        Self { link: duty_link(record.number, &duty.id), kind: duty.id.kind, place: String::new(), who, when, tags }
    }

    fn listed(viewer: &Viewer, duty: &OpenDuty) -> Self {
        Self {
            link: duty_link(duty.number, &duty.id),
            kind: duty.id.kind,
            place: duty.place(),
            who: who(viewer, &duty.assignee, duty.holder),
            when: format!("due {}", format_date(duty.due)),
            tags: tags(Timing::of_open(duty.due, viewer.today_in(duty.time_zone)), duty.missed, duty.holder),
        }
    }
}

fn who(viewer: &Viewer, name: &str, holder: Holder) -> String {
    if holder == Holder::Account(viewer.account.id) { "You".into() } else { name.into() }
}

fn tags(timing: Timing, missed: Option<Date>, holder: Holder) -> Vec<(&'static str, String)> {
    let tone = match timing {
        Timing::OverdueBy(_) => "bad",
        Timing::DueIn(..=SOON_DAYS) => "info",
        Timing::DoneLateBy(_) => "warn",
        Timing::DoneOnTime => "ok",
        Timing::DueIn(_) | Timing::Dropped => "",
    };
    let missed = missed.map(|due| ("warn", format!("Late: missed {}", format_date(due))));
    let gone = (holder == Holder::Deactivated).then(|| ("bad", "Account deactivated".into()));
    [(tone, timing.to_string())].into_iter().chain(missed).chain(gone).collect()
}
