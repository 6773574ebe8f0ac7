//! A row is one workload on one kind of supply, with the four items that must be written about it.

use std::{borrow::Cow, collections::BTreeSet};

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::{Date, Duration};

use super::{Cases, Id, Quote};
use crate::domain::{
    calendar::{Moment, days_in},
    choice::choices,
    money::{Currency, Money},
    number::format_number,
    text::count,
};

/// Past this, a scheduled block is a reservation in all but name.
pub const LONGEST_BLOCK_DAYS: i64 = 90;
/// Long enough to fetch what is kept and delete the rest, and well within what the gate warns of.
const UNTIL_THE_CHECK: Duration = Duration::WEEK;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Row {
    pub id: Id,
    pub workload: Workload,
    pub hours: Hours,
    pub data: Data,
    pub exit: Exit,
    pub supply: Supply,
    pub demand: Cases,
    pub quotes: Vec<Quote>,
}

impl Row {
    pub fn chosen_quotes(&self) -> impl Iterator<Item = &Quote> {
        self.quotes.iter().filter(|quote| quote.chosen)
    }

    /// None also if several are chosen.
    pub fn only_chosen_quote(&self) -> Option<&Quote> {
        let mut chosen = self.chosen_quotes();
        chosen.next().filter(|_| chosen.next().is_none())
    }

    /// Who the GPUs are rented from: the chosen quote says, or else the supply. Empty if neither does.
    pub fn provider(&self) -> &str {
        let mut named = self.chosen_quotes().map(|quote| quote.provider.trim());
        named.find(|provider| !provider.is_empty()).unwrap_or(self.supply.provider.trim())
    }

    /// The way of renting: the chosen quote says, or else the supply.
    pub fn model(&self) -> Option<Model> {
        self.chosen_quotes().find_map(|quote| quote.model).or(self.supply.model)
    }

    /// The supply's model, and that of each chosen quote.
    pub fn models(&self) -> impl Iterator<Item = Model> {
        self.supply.model.into_iter().chain(self.chosen_quotes().filter_map(|quote| quote.model))
    }

    /// A reservation answers the checklist, and so does a scheduled block that is one in all but name.
    pub fn needs_checklist(&self) -> bool {
        let quoted_days =
            self.chosen_quotes().filter_map(|quote| Some(days_in(quote.first_day(self)?, quote.last_day(self)?)));
        let is_long = quoted_days.chain(self.days()).any(|days| days > LONGEST_BLOCK_DAYS);
        self.models().any(|model| model == Model::Reserved || (model == Model::Scheduled && is_long))
    }

    /// Whether the provider gets a copy of its data.
    pub fn data_leaves(&self) -> bool {
        self.data.copy == Some(DataCopy::Leaves)
    }

    pub fn has_begun(&self, today: Date) -> bool {
        self.hours.window_start.is_some_and(|start| start <= today)
    }

    /// The length of its window, once that has both ends in the right order.
    pub fn days(&self) -> Option<i64> {
        Some(days_in(self.hours.window_start?, self.hours.window_end?)).filter(|&days| days > 0)
    }

    /// What the window holds if every GPU runs all day.
    pub fn hours_all_day(&self, unit: Unit) -> Option<Decimal> {
        let at_once = if unit == Unit::Hours { 1 } else { self.supply.gpus? };
        Some(Decimal::from(self.days()? * 24) * Decimal::from(at_once))
    }

    /// The figure that was typed, or else that of every GPU all day, if that was chosen.
    pub fn expected_use(&self) -> Option<(Decimal, Unit)> {
        if self.hours.around_the_clock {
            return Some((self.hours_all_day(Unit::GpuHours)?, Unit::GpuHours));
        }
        self.hours.expected.zip(self.hours.unit)
    }

    /// The expected use in GPU-hours, if it is above zero and its unit can be converted.
    pub fn expected_gpu_hours(&self) -> Option<Decimal> {
        let (hours, unit) = self.expected_use()?;
        let gpus = if unit == Unit::GpuHours { 1 } else { self.supply.gpus? };
        hours.checked_mul(gpus.into()).filter(|&hours| hours > Decimal::ZERO)
    }

    /// The row with its expected hours as the base case, unless it has a demand of its own.
    pub fn with_expected_demand(&self) -> Cow<'_, Self> {
        match self.expected_gpu_hours() {
            Some(hours) if self.demand.is_empty() => {
                Cow::Owned(Self { demand: Cases { base: Some(hours), ..Cases::default() }, ..self.clone() })
            }
            _ => Cow::Borrowed(self),
        }
    }

    /// The last day to decline a renewal. Given both as a date and in days, it is the earlier of the two.
    pub fn notice_day(&self) -> Option<Date> {
        let in_days = self.hours.window_end.zip(self.supply.notice_days);
        let counted = in_days.and_then(|(last_day, days)| last_day.checked_sub(Duration::days(days.into())));
        self.supply.notice_by.into_iter().chain(counted).min()
    }

    pub fn outage_cost(&self) -> Option<Money> {
        Some(Money { amount: self.supply.outage_cost?, currency: self.supply.outage_currency? })
    }

    /// What the workload says that it leaves behind.
    pub fn what_is_kept(&self) -> Option<&str> {
        Some(match self.workload.kind? {
            WorkloadKind::Training => &self.workload.artifact,
            WorkloadKind::Inference => &self.workload.result_kept,
        })
    }

    /// `Training · On demand`, as far as that is written.
    pub fn description(&self) -> String {
        let words = [self.workload.kind.map(WorkloadKind::label), self.model().map(Model::label)];
        words.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    /// The way out that most rows would give. Pages offer it, and a person takes it with a tick.
    ///
    /// Fills only what is empty. Who checks stays open: it should be someone else.
    pub fn take_usual_exit(&mut self) {
        if self.exit.artifact.is_empty() {
            self.exit.artifact = self.what_is_kept().unwrap_or_default().into();
        }
        if self.exit.deleted_by.is_empty() {
            self.exit.deleted_by.clone_from(&self.hours.stopped_by);
        }
        let usual_check = self.hours.window_end.and_then(|last_day| last_day.checked_add(UNTIL_THE_CHECK));
        self.exit.check_date = self.exit.check_date.or(usual_check);
    }

    pub(super) fn clear_dates(&mut self) {
        for dated in [&mut self.workload.dated, &mut self.hours.dated, &mut self.data.dated, &mut self.exit.dated] {
            *dated = None;
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Workload {
    pub kind: Option<WorkloadKind>,
    pub dataset: String,
    pub run: String,
    pub artifact: String,
    pub model_location: String,
    pub request_kind: String,
    pub result_kept: String,
    pub sla: Option<bool>,
    pub dated: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hours {
    pub basis: Option<Basis>,
    pub source: String,
    pub past_start: Option<Moment>,
    pub past_end: Option<Moment>,
    pub window_start: Option<Date>,
    pub window_end: Option<Date>,
    pub expected: Option<Decimal>,
    pub unit: Option<Unit>,
    /// In place of `expected` and `unit`, so that the hours follow the GPUs and the days.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub around_the_clock: bool,
    pub stopped_by: String,
    pub dated: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Data {
    pub system: String,
    pub copy: Option<DataCopy>,
    pub approver: String,
    pub use_without_copy: String,
    pub dated: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exit {
    pub artifact: String,
    pub stored_at: String,
    pub deleted_by: String,
    pub checked_by: String,
    pub check_date: Option<Date>,
    pub dated: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Supply {
    pub model: Option<Model>,
    pub provider: String,
    pub what: String,
    pub gpus: Option<u32>,
    pub contract: String,
    /// Whether the contract renews by itself. A notice says so too.
    pub renews: Option<bool>,
    pub notice_by: Option<Date>,
    /// The notice as a number of days before the last day. See [`Row::notice_day`].
    pub notice_days: Option<u32>,
    /// What a day without these GPUs would cost the business.
    pub outage_cost: Option<Decimal>,
    pub outage_currency: Option<Currency>,
    pub spot_safe: BTreeSet<SpotStep>,
}

impl Supply {
    pub fn has_notice(&self) -> bool {
        self.notice_by.is_some() || self.notice_days.is_some()
    }
}

choices! {
    WorkloadKind {
        Training = "training", "Training", "Making or tuning a model";
        Inference = "inference", "Inference", "Running a model to answer requests";
    }
}

choices! {
    Basis {
        PastRun = "past_run", "A past run", "A job, a log or an earlier rental that you can point to";
        Assumption = "assumption", "An assumption", "Allowed, and shown as an assumption everywhere";
    }
}

choices! {
    Unit {
        Hours = "hours", "Hours", "On the clock, however many GPUs run";
        GpuHours = "gpu_hours", "GPU-hours", "8 GPUs for 10 hours are 80 GPU-hours";
    }
}

impl Unit {
    /// `1 hour`, `2,688 GPU-hours`.
    pub fn count(self, figure: Decimal) -> String {
        count(format_number(figure), self.name().trim_end_matches('s'))
    }

    /// As it stands in a sentence.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hours => "hours",
            Self::GpuHours => "GPU-hours",
        }
    }
}

choices! {
    DataCopy {
        Leaves = "leaves", "A copy leaves", "The provider will hold some of it";
        Stays = "stays", "It stays with us", "The provider stores none of it";
    }
}

choices! {
    /// The four ways to get capacity.
    Model {
        OnDemand = "on_demand", "On demand", "For experiments and demand that nobody can forecast yet. The same GPUs may not be there next time.";
        Spot = "spot", "Spot", "For work that survives interruption. The provider can take the GPUs back within seconds or minutes.";
        Scheduled = "scheduled", "Scheduled block", "For a finite run with known dates. The dates are then fixed.";
        Reserved = "reserved", "Reserved", "For months or years of sustained work. You pay for idle hours, and answer eight more questions.";
    }
}

impl Model {
    /// The keys of those that are [committed](Self::is_committed).
    pub const COMMITTED: &[&str] = &[Self::Reserved.key(), Self::Scheduled.key()];

    /// Whether the hours are paid for, used or not.
    pub fn is_committed(self) -> bool {
        matches!(self, Self::Reserved | Self::Scheduled)
    }
}

choices! {
    /// The five steps that make a job safe on spot.
    SpotStep {
        DurableCheckpoints = "durable_checkpoints", "Checkpoints outlive the machine", "They go to storage that stays when the GPUs are taken back";
        IntervalFitsNotice = "interval_fits_notice", "Saved on a timer", "The interval is sized for the shortest notice";
        ResumesOnBoot = "resumes_on_boot", "Resumes by itself", "A new machine picks up the latest checkpoint";
        TrapsReclaim = "traps_reclaim", "Saves on the provider’s signal", "One last save when the notice comes";
        FallsBack = "falls_back", "Has a fallback", "Another region, another provider, or on demand";
    }
}
