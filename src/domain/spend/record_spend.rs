//! All that the bills and the typed figures say about one record.

use rust_decimal::Decimal;

use super::{Basis, Billed, Equivalents, Flag, Gap, Gaps, Judged, Progress, Span, Usage};
use crate::domain::{
    evaluation::Unit,
    money::Costs,
    record::Record,
    rental::{Actuals, Figures, Known},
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
    pub fn of(record: &Record, billed: &Billed, judged: &Judged, equivalents: &Equivalents, gaps: &Gaps<'_>) -> Self {
        let progress = [Progress::from_bills(record, billed, gaps), Progress::from_actuals(record)];
        let progress: Vec<_> = progress.into_iter().flatten().collect();
        let usage = record.usage(billed, equivalents);
        Self {
            flags: Flag::all(record, &progress, &billed.spending, judged, usage.as_ref(), equivalents),
            progress,
            uncovered: judged.cost_by(|_| true),
            usage,
            gaps: gaps.of_rental(record, &billed.origins, Span::ALL, Known::LATEST),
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
        let whole =
            |hours: Option<Decimal>| hours.filter(|_| !progress.lacks_hours).map(|it| it.round_dp(2).normalize());
        let figures = Figures {
            useful: whole(progress.useful_hours),
            booked: whole(progress.booked_hours),
            unit: Unit::GpuHours,
            spent: if let [pace] = &progress.paces[..] { Some(pace.spent) } else { None },
            source: "the bills".into(),
        };
        Some(Actuals { figures, through: progress.through })
    }
}
