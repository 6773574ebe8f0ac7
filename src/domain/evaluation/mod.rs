//! The evaluation: what a lead writes. Any field may be unwritten; the gate says which must not be.

mod checklist;
mod identity;
mod in_step;
mod limits;
mod own_questions;
mod quote;
mod row;
mod term;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use time::Date;

pub use self::{
    checklist::*, identity::Id, in_step::scaled, limits::*, own_questions::*, quote::*, row::*, term::BookedPeriod,
};
use super::{calendar::Zone, choice::choices};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Evaluation {
    pub title: String,
    pub reference: String,
    pub time_zone: Option<Zone>,
    pub team: String,
    /// The day of a contract that was signed before it came here.
    pub signed_on: Option<Date>,
    pub rows: Vec<Row>,
    pub claims: Vec<Claim>,
    pub checklist: BTreeMap<Question, Answer>,
    pub diligence: BTreeMap<Topic, Note>,
    /// The answers to the organisation's own questions.
    pub questions: BTreeMap<QuestionKey, OwnAnswer>,
    #[serde(skip)]
    pub posed: Posed,
}

impl Evaluation {
    pub fn row(&self, id: &Id) -> Option<&Row> {
        self.rows.iter().find(|row| row.id == *id)
    }

    pub fn needs_checklist(&self) -> bool {
        self.rows.iter().any(Row::needs_checklist)
    }

    /// Whether it needs the checklist, and each row that brings it has a low, a base and a high case.
    pub fn has_all_cases(&self) -> bool {
        self.needs_checklist() && self.rows.iter().all(|row| row.demand.is_complete() || !row.needs_checklist())
    }

    /// From the first day of any row to the last day of any row.
    pub fn window(&self) -> (Option<Date>, Option<Date>) {
        let hours = || self.rows.iter().map(|row| &row.hours);
        (hours().filter_map(|hours| hours.window_start).min(), hours().filter_map(|hours| hours.window_end).max())
    }

    /// The start of a new attempt: the same words, with every `dated` cleared so that someone confirms them.
    pub fn undated_copy(&self) -> Self {
        let mut copy = Self { signed_on: None, ..self.clone() };
        copy.rows.iter_mut().for_each(Row::clear_dates);
        copy.claims.iter_mut().for_each(|claim| claim.dated = None);
        copy.checklist.values_mut().for_each(|answer| answer.dated = None);
        copy.questions.values_mut().for_each(|answer| answer.dated = None);
        copy.diligence.values_mut().for_each(|note| note.dated = None);
        copy
    }
}

/// Something that someone read or measured.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Claim {
    pub id: Id,
    pub kind: Option<ClaimKind>,
    pub text: String,
    pub source: String,
    pub dated: Option<Date>,
}

choices! {
    ClaimKind {
        Region = "region", "Region", "Where the machines or the data will be";
        Stock = "stock", "Stock", "What is available, and when";
        TimeLimit = "time_limit", "Time limit", "How long a job or a session may run";
        Speed = "speed", "Speed", "How fast the work runs";
    }
}
