//! Which way of renting fits what the lead has written. It cites their answers, and knows no price or provider.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::words;
use crate::domain::{
    choice::choices,
    evaluation::{
        Basis, Evaluation, Exit, Hours, LONGEST_BLOCK_DAYS, Model, Pick, Question, Row, SpotStep, Supply, WorkloadKind,
    },
    field::{FieldRef, Part, Section},
    text::shortened,
};

/// Demand swings when the high case is at least this many times the low one.
const SWING: Decimal = Decimal::from_parts(15, 0, 0, false, 1);

choices! {
    Fit {
        Benchmark = "benchmark", "An on-demand benchmark first", "Measure the work, then shape any commitment from what you find.";
        Scheduled = "scheduled", "A scheduled block", "Book only the weeks of the run. The dates are then fixed.";
        Reserved = "reserved", "A reservation", "The risks are idle hours, late delivery and a provider that does not last.";
        BasePlusBurst = "base_plus_burst", "A reservation with bursts", "Reserve only what stays useful in the low case, and buy the peaks as they come.";
        OnDemand = "on_demand", "On demand", "Nothing is committed, but the same GPUs may not be there next time.";
        Spot = "spot", "Spot", "The provider can take the GPUs back within seconds or minutes.";
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advice {
    /// Weightiest first.
    pub reasons: Vec<Reason>,
    /// The choices of the checklist that would sharpen it.
    pub unanswered: Vec<Question>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    pub cites: FieldRef,
    pub text: String,
    /// `None` for a reason that only speaks against something.
    pub favours: Option<Fit>,
}

impl Advice {
    pub fn of(evaluation: &Evaluation, row: &Row) -> Self {
        let pick = |question| evaluation.checklist.get(&question).filter(|answer| !answer.unclear)?.choice;
        let mut advice = Self::default();
        for (&question, _) in evaluation.checklist.iter().filter(|(_, answer)| answer.unclear) {
            let text = format!("“{question}” is marked unclear, and a commitment should not rest on a guess.");
            advice.add(Part::Answer(question).at("unclear"), Some(Fit::Benchmark), text);
        }
        advice.weigh_commitment(row, pick);
        advice.weigh_freedom(row, pick(Question::Priority));
        advice.weigh_steadiness(row, pick);
        let asked = [Question::Fabric, Question::FiniteRun, Question::Priority];
        let is_open = |question: &Question| {
            evaluation.checklist.get(question).is_none_or(|it| it.choice.is_none() && !it.unclear)
        };
        advice.unanswered = asked.into_iter().filter(is_open).collect();
        advice
    }

    pub fn fit(&self) -> Option<Fit> {
        self.reasons.iter().find_map(|reason| reason.favours)
    }

    fn weigh_commitment(&mut self, row: &Row, pick: impl Fn(Question) -> Option<Pick>) {
        let too_long = row.days().filter(|&days| days > LONGEST_BLOCK_DAYS);
        let finite = pick(Question::FiniteRun) == Some(Pick::Yes);
        let one_cluster = pick(Question::Fabric) == Some(Pick::One);
        // Bursts land outside the cluster, so work that needs one cluster cannot use them.
        let commitment = match () {
            () if finite && too_long.is_none() => Fit::Scheduled,
            () if swings(row) && !one_cluster => Fit::BasePlusBurst,
            () => Fit::Reserved,
        };
        if finite {
            let text = match too_long {
                Some(days) => format!(
                    "The work ends on a known date, but a block of {days} days is a reservation in all but name."
                ),
                None => "The work ends on a known date, so booking just those weeks would do.".into(),
            };
            self.add(choice(Question::FiniteRun), Some(commitment), text);
        }
        if one_cluster {
            let text = "The work must run on one tightly connected cluster, which only a commitment assures.";
            self.add(choice(Question::Fabric), Some(commitment), text);
        }
        if pick(Question::Priority) == Some(Pick::Capacity) {
            let text = "You would give up assured capacity last, and only a commitment gives it.";
            self.add(choice(Question::Priority), Some(commitment), text);
        }
    }

    fn weigh_freedom(&mut self, row: &Row, priority: Option<Pick>) {
        if priority == Some(Pick::Flexibility) {
            let text = "You would give up the freedom to change the deal last, and a commitment takes it away.";
            self.add(choice(Question::Priority), Some(Fit::OnDemand), text);
        }
        let (sla, steps) = (field(row, Section::Workload, "sla"), field(row, Section::Supply, "spot_safe"));
        let wants_price = priority == Some(Pick::Price);
        match (row.workload.kind, row.workload.sla) {
            (Some(WorkloadKind::Inference), Some(true)) => {
                self.add(sla, None, "You have promised a latency or an uptime, which speaks against spot.");
            }
            (Some(WorkloadKind::Inference), Some(false)) if wants_price => {
                let text =
                    "A low price matters most and no latency or uptime is promised, so a reclaim breaks no promise.";
                self.add(sla, Some(Fit::Spot), text);
            }
            (Some(WorkloadKind::Training), _) if row.supply.spot_safe.len() == SpotStep::ALL.len() => {
                self.add(steps, Some(Fit::Spot), "All five steps that let training survive a reclaim are in place.");
            }
            (Some(WorkloadKind::Training), _) if wants_price => {
                let text =
                    "A low price matters most, but spot suits training only with all five steps for it in place.";
                self.add(choice(Question::Priority), None, text);
            }
            _ => {}
        }
    }

    fn weigh_steadiness(&mut self, row: &Row, pick: impl Fn(Question) -> Option<Pick>) {
        if row.hours.basis == Some(Basis::Assumption) {
            let text = "The hours are an assumption, and on demand costs nothing for hours that never come.";
            self.add(field(row, Section::Hours, "basis"), Some(Fit::OnDemand), text);
        }
        let can_burst = swings(row) && pick(Question::Fabric) != Some(Pick::One);
        if pick(Question::FiniteRun) == Some(Pick::No) {
            let text = "The work goes on with no known end, and sustained work can keep a commitment busy.";
            self.add(
                choice(Question::FiniteRun),
                Some(if can_burst { Fit::BasePlusBurst } else { Fit::Reserved }),
                text,
            );
        }
        if let (Some(Fit::BasePlusBurst), Some(low), Some(high)) = (self.fit(), row.demand.low, row.demand.high) {
            let (low, high) = (words::hours(low), words::hours(high));
            let text = format!("Demand runs from {low} to {high} GPU-hours, so only part of it is certain.");
            self.add(field(row, Section::Demand, "low"), Some(Fit::BasePlusBurst), text);
        }
        if self.fit().is_none() && row.workload.kind.is_some() {
            let text = "Nothing written so far calls for a commitment, or shows that the work is safe on spot.";
            self.add(field(row, Section::Workload, "kind"), Some(Fit::OnDemand), text);
        }
    }

    fn add(&mut self, cites: FieldRef, favours: Option<Fit>, text: impl Into<String>) {
        self.reasons.push(Reason { cites, text: text.into(), favours });
    }
}

fn swings(row: &Row) -> bool {
    row.demand
        .low
        .zip(row.demand.high)
        .is_some_and(|(low, high)| low > Decimal::ZERO && high >= low.saturating_mul(SWING))
}

fn choice(question: Question) -> FieldRef {
    Part::Answer(question).at("choice")
}

fn field(row: &Row, section: Section, key: &str) -> FieldRef {
    Part::Section(row.id.clone(), section).at(key)
}

/// The way forward from unclear answers: measure the work on demand first.
///
/// A new evaluation of the same work, data and people, with no dates, hours or prices of its own yet.
pub fn benchmark(evaluation: &Evaluation, row: &Row) -> Evaluation {
    let row = Row {
        workload: row.workload.clone(),
        hours: Hours { stopped_by: row.hours.stopped_by.clone(), ..Hours::default() },
        data: row.data.clone(),
        exit: Exit {
            deleted_by: row.exit.deleted_by.clone(),
            checked_by: row.exit.checked_by.clone(),
            ..Exit::default()
        },
        supply: Supply { model: Some(Model::OnDemand), ..Supply::default() },
        ..Row::default()
    };
    let title = match evaluation.title.trim() {
        "" => "Benchmark".into(),
        title => format!("Benchmark for {}", shortened(title, 200)),
    };
    Evaluation { title, time_zone: evaluation.time_zone, rows: vec![row], ..Evaluation::default() }.undated_copy()
}
