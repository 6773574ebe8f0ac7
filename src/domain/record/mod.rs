//! A record is an evaluation with its state. Every change is a command, which becomes one event.

mod approval;
mod audit_view;
mod command;
mod contract;
mod demands;
mod edit;
mod event;
mod marks;
mod money;
mod refusal;
mod review;
mod state;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

pub(super) use self::refusal::{invalid, wrong_state};
pub use self::{
    approval::{Approval, Signature},
    audit_view::AuditView,
    command::{Command, Executed},
    contract::{Contract, require_signed_by},
    edit::{FieldEdit, Labels, Patch, add_part},
    event::{Creation, Origin, Rejection, Remark, SendBack, Submission, Withdrawal, Writing},
    marks::{Mark, marks},
    refusal::{Clash, Refusal},
    review::{ReviewStep, note_at},
    state::{Decision, RecordState, ReviewState, Stamp},
};
use super::{
    access::Account,
    ask::NoElsewhere,
    budget::OthersTake,
    calendar::Zone,
    evaluation::Evaluation,
    gate::{self, Background, Verdict},
    organisation::Organisation,
    policy::Policy,
    rental::DutyKind,
};

#[derive(Debug, Clone, PartialEq)]
pub struct Record {
    pub id: Uuid,
    pub number: Number,
    /// The current version.
    pub content: Evaluation,
    /// The version in force. It differs from `content` during an amendment.
    pub approved: Option<Evaluation>,
    pub state: RecordState,
    /// Not stored. It is read for a record that is shown or decided, since a deal is judged by what it leaves.
    pub others_take: OthersTake,
    /// Not stored either. The noes on other records, to the data or the systems that this one copies from.
    pub noes_elsewhere: Vec<NoElsewhere>,
}

/// Who acts, when, and under which settings.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    pub account: &'a Account,
    pub organisation: &'a Organisation,
    pub now: OffsetDateTime,
}

impl Context<'_> {
    pub fn stamp(&self) -> Stamp {
        Stamp { by: self.account.person(), at: self.now }
    }
}

impl Record {
    pub fn new(
        id: Uuid,
        number: Number,
        content: Evaluation,
        approved: Option<Evaluation>,
        state: RecordState,
    ) -> Self {
        let mut record = Self {
            id,
            number,
            content,
            approved,
            state,
            others_take: OthersTake::default(),
            noes_elsewhere: Vec::new(),
        };
        record.pose_questions(&Policy::default());
        record
    }

    /// Stands in for content that is not saved, so that it is judged as it will be then. No record has its number.
    pub fn unsaved(content: Evaluation) -> Self {
        Self::new(Uuid::nil(), Number(0), content, None, RecordState::default())
    }

    pub fn zone(&self, organisation: &Organisation) -> Zone {
        self.own_zone().unwrap_or(organisation.time_zone)
    }

    /// A rental keeps the zone of its approved version, so that a draft cannot move its today.
    pub fn own_zone(&self) -> Option<Zone> {
        self.approved.as_ref().unwrap_or(&self.content).time_zone
    }

    pub fn today(&self, context: &Context<'_>) -> Date {
        self.zone(context.organisation).date_at(context.now)
    }

    /// Today while the content is open, and the day of the decision once it is decided.
    pub fn judged_on(&self, context: &Context<'_>) -> Date {
        self.state.decided().map_or_else(|| self.today(context), |(on, _)| on)
    }

    /// What the gate says of the current version today, or what it said on the day that decided it.
    pub fn verdict(&self, context: &Context<'_>) -> Verdict {
        match self.state.decided() {
            Some((on, findings)) => Verdict::recorded(on, findings),
            None => self.verdict_on(&self.content, context),
        }
    }

    /// What the gate would say today if this were the record's content.
    pub fn verdict_on(&self, content: &Evaluation, context: &Context<'_>) -> Verdict {
        gate::check_with(
            content,
            self.today(context),
            &self.as_signed(context).background(content, context.organisation, context.now),
        )
    }

    fn background<'a>(
        &'a self,
        content: &Evaluation,
        organisation: &'a Organisation,
        now: OffsetDateTime,
    ) -> Background<'a> {
        let mut of_policy = Background::default();
        if organisation.policy.adds_to_the_gate() {
            of_policy = self.demands_on(content, organisation, now).for_the_gate();
        }
        let rental = &self.state.rental;
        let rows = self.content.rows.iter();
        let stops = rows.filter_map(|row| Some((row.id.clone(), rental.done_on(&row.id, DutyKind::Stop)?)));
        Background {
            approved: self.approved.as_ref(),
            stops: stops.collect(),
            objections: self.consent_obstacles(organisation),
            doubts: self.consent_warnings(),
            home: organisation.policy.home.as_ref(),
            ..of_policy
        }
    }

    pub fn title(&self) -> &str {
        shown_title(&self.content.title)
    }
}

pub fn shown_title(written: &str) -> &str {
    if written.trim().is_empty() { "Untitled" } else { written }
}

/// A record's short name, to be said aloud: `RG-12`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Number(pub i64);

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "RG-{}", self.0)
    }
}

impl FromStr for Number {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_uppercase();
        text.strip_prefix("RG").map_or(text.as_str(), |rest| rest.trim_start_matches(['-', ' '])).parse().map(Self)
    }
}
