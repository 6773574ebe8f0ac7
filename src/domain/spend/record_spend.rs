//! All that the bills and the typed figures say about one record.

use time::Date;

use super::{Basis, Billed, Costs, Equivalents, Flag, Gap, Judged, Ledger, Progress, Span, Usage};
use crate::domain::{
    evaluation::Unit,
    record::Record,
    rental::{Actuals, Figures},
};

pub struct RecordSpend {
    /// From the bills, and then from what was typed, as far as there is either.
    pub progress: Vec<Progress>,
    pub uncovered: Costs,
    /// Against the approval in force, if there is one.
    pub usage: Option<Usage>,
    pub gaps: Vec<Gap>,
    /// With those whose day is still to come.
    pub flags: Vec<Flag>,
}

impl RecordSpend {
    /// `yesterday` is the last day for which a bill could have come.
    pub fn of(
        record: &Record,
        billed: &Billed,
        judged: &Judged,
        equivalents: &Equivalents,
        ledger: &Ledger,
        yesterday: Date,
    ) -> Self {
        let progress = [Progress::from_bills(record, billed, ledger), Progress::from_actuals(record)];
        let progress: Vec<_> = progress.into_iter().flatten().collect();
        let usage = record.scope().map(|scope| record.usage(&scope, &billed.spending, equivalents));
        Self {
            flags: Flag::all(record, &progress, judged, usage.as_ref(), equivalents),
            progress,
            uncovered: judged.cost_by(|_| true),
            usage,
            gaps: billed.gaps(record, ledger, yesterday),
        }
    }

    /// What the bills say was used, for a renewal to rest on. With a day missing, the hours would be too few.
    pub fn billed_actuals(&self) -> Option<Actuals> {
        let progress = self.progress.iter().find(|progress| progress.basis == Basis::Bills)?;
        let days = Span { first: progress.window.first, last: progress.through };
        let mut missing = self.gaps.iter().flat_map(|gap| &gap.days);
        if days.count() < 1 || missing.any(|missing| missing.overlap(days).is_some()) {
            return None;
        }
        let figures = Figures {
            useful: progress.useful_hours.map(|hours| hours.round_dp(2).normalize()),
            booked: progress.booked_hours.map(|hours| hours.round_dp(2).normalize()),
            unit: Unit::GpuHours,
            spent: if let [pace] = &progress.paces[..] { Some(pace.spent) } else { None },
            source: "the bills".into(),
        };
        Some(Actuals { figures, through: progress.through })
    }
}
