//! The frame around every page of one record.

use askama::{Template, filters::HtmlSafe};
use time::Date;

use super::{Page, Viewer};
use crate::{
    domain::{
        access::Permission,
        record::{Decision, Record, ReviewState},
        rental::{Stage, Timing},
    },
    paths::Tab,
    store::listing::Listed,
};

/// Where a record stands, in the same words wherever it appears.
#[derive(Template)]
#[template(path = "evaluation/tags.html")]
pub struct Tags {
    state: ReviewState,
    decision: Decision,
    stage: Option<Stage>,
    /// That of the duty which is due first, once it is overdue.
    lateness: Option<Timing>,
    self_approved: bool,
    is_only_signed: bool,
}

impl HtmlSafe for Tags {}

impl Tags {
    /// `day` is the record's own today.
    pub fn of(record: &Record, day: &Date) -> Self {
        let state = &record.state;
        Self {
            state: state.review,
            decision: state.decision(),
            stage: state.rental.phase().map(|phase| phase.stage_on(*day, record.first_open_day())),
            lateness: lateness(state.rental.next_duty().map(|duty| duty.due), *day),
            self_approved: state.approval.as_ref().is_some_and(|approval| approval.is_self_approved()),
            is_only_signed: record.is_only_signed(),
        }
    }

    pub fn listed(item: &Listed, day: Date) -> Self {
        Self {
            state: item.state,
            decision: item.decision,
            stage: item.phase.map(|phase| phase.stage_on(day, item.first_day)),
            lateness: lateness(item.next_duty.map(|(_, due)| due), day),
            self_approved: item.self_approved,
            is_only_signed: item.phase.is_some() && item.decision != Decision::Rent,
        }
    }

    fn tone(&self) -> &'static str {
        match self.state {
            ReviewState::Draft | ReviewState::Withdrawn => "",
            ReviewState::InReview => "info",
            ReviewState::SentBack => "warn",
            ReviewState::Approved => "ok",
            ReviewState::Declined => "bad",
        }
    }
}

fn lateness(due: Option<Date>, today: Date) -> Option<Timing> {
    Some(Timing::of_open(due?, today)).filter(|timing| timing.is_late())
}

#[derive(Template)]
#[template(path = "evaluation/frame.html")]
struct Frame<'a, T: Template> {
    record: &'a Record,
    today: Date,
    current: Tab,
    body: &'a T,
}

#[derive(Template)]
#[template(path = "evaluation/step.html")]
struct StepFrame<'a, T: Template> {
    record: &'a Record,
    title: &'a str,
    body: &'a T,
}

impl Viewer {
    pub fn can_edit(&self, record: &Record) -> bool {
        self.may(Permission::Write) && record.require_editable().is_ok()
    }

    /// A tab of a record, under its title and state. The body starts at `h2`.
    pub fn record_page(&self, record: &Record, current: Tab, body: &impl Template) -> Page {
        let title = format!("{} {} · {current}", record.number, record.title());
        let today = record.today(&self.context());
        self.page(&title, &Frame { record, today, current, body }).under("/evaluations")
    }

    /// A page for one thing about a record, with the way back and `title` as its heading.
    pub fn step_page(&self, record: &Record, title: &str, body: &impl Template) -> Page {
        self.page(&format!("{title} · {}", record.number), &StepFrame { record, title, body }).under("/evaluations")
    }
}
