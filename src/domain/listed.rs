//! One line of a list. It is stored whole, since reading a column for each member would be half of a list's work.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::{
    amount::AmountSummary,
    approval_plan::Round,
    brief,
    calendar::Zone,
    evaluation::Evaluation,
    home_currency::KeptRates,
    policy::Deal,
    record::{Approval, Decision, Number, Record, ReviewState},
    rental::{DutyKind, Phase},
    text::one_line,
};

const NAME_LENGTH: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listed {
    pub id: Uuid,
    pub number: Number,
    pub version: i32,
    pub title: String,
    pub reference: String,
    pub team: String,
    pub gpus: Option<u64>,
    pub provider: String,
    pub state: ReviewState,
    pub decision: Decision,
    pub phase: Option<Phase>,
    pub self_approved: bool,
    /// Of the current version, with its days.
    pub amount: AmountSummary,
    /// What that amount is converted at, once it is approved.
    pub rates: Option<KeptRates>,
    /// The lead, the reviewer who was asked for, or whoever has the next duty.
    pub waits_for: String,
    #[serde(with = "time::serde::rfc3339")]
    pub in_state_since: OffsetDateTime,
    /// The record's own, if it has one.
    pub time_zone: Option<Zone>,
    /// Of the approved rows that are not stopped.
    pub first_day: Option<Date>,
    pub next_duty: Option<(DutyKind, Date)>,
    /// While it is in review.
    pub round: Option<Box<Round>>,
    #[serde(with = "time::serde::rfc3339")]
    pub updated_at: OffsetDateTime,
}

impl Listed {
    /// `deal` is that of the record's current version.
    pub fn of(record: &Record, deal: &Deal) -> Self {
        let Record { content, state, .. } = record;
        let next_duty = state.rental.next_duty();
        let waits_for = match state.review {
            _ if state.rental.is_over() => "",
            ReviewState::Draft | ReviewState::SentBack => &state.lead.name,
            ReviewState::InReview => state.requested_reviewer.as_ref().map_or("A reviewer", |asked| &asked.name),
            _ => next_duty.map_or("", |duty| &duty.assignee.name),
        };
        Self {
            id: record.id,
            number: record.number,
            version: state.version,
            title: record.title().into(),
            reference: content.reference.clone(),
            team: one_line(&content.team, NAME_LENGTH),
            gpus: content.rows.iter().filter_map(|row| row.supply.gpus).map(u64::from).reduce(|sum, gpus| sum + gpus),
            provider: providers(content),
            state: state.review,
            decision: state.decision(),
            phase: state.rental.phase(),
            self_approved: state.approval.as_ref().is_some_and(Approval::is_self_approved),
            amount: deal.amount.clone(),
            rates: deal.kept_rates.clone(),
            waits_for: one_line(waits_for, NAME_LENGTH),
            in_state_since: state.in_state_since.unwrap_or(OffsetDateTime::UNIX_EPOCH),
            time_zone: record.own_zone(),
            first_day: record.first_open_day(),
            next_duty: next_duty.map(|duty| (duty.id.kind, duty.due)),
            round: (state.review == ReviewState::InReview).then(|| record.round().into()),
            updated_at: state.updated_at.unwrap_or(OffsetDateTime::UNIX_EPOCH),
        }
    }

    /// From the first day of any row to the last of any.
    pub fn window(&self) -> (Option<Date>, Option<Date>) {
        (self.amount.first_day, self.amount.last_day)
    }
}

/// That of the first row that names one, and how many others there are.
fn providers(content: &Evaluation) -> String {
    let mut names = content.rows.iter().filter_map(brief::provider);
    let Some(first) = names.next() else { return String::new() };
    match names.filter(|name| *name != first).collect::<BTreeSet<_>>().len() {
        0 => first,
        others => format!("{first} and {others} more"),
    }
}
