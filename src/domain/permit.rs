//! Whether GPUs may run today. Only the approval in force counts, never what an open amendment says.

use time::{Date, OffsetDateTime};

use super::{
    ask::Consent,
    calendar::Zone,
    choice::choices,
    evaluation::{Evaluation, Row},
    organisation::Organisation,
    provider::ProviderNames,
    record::{Record, ReviewState},
    rental::DutyKind,
    spend::{RowScope, Usage},
};

choices! {
    /// Ordered from yes to no. A record with several rows gets the first answer that any of its rows gets.
    Permit {
        Approved = "approved", "is approved to rent today";
        TooManyGpus = "too_many_gpus", "is not approved for that many GPUs";
        AmountSpent = "amount_spent", "has spent what was approved";
        DataRefused = "data_refused", "has a no from the approver of its data";
        OtherProvider = "other_provider", "is approved for another provider";
        NotBegun = "not_begun", "is approved for a window that has not begun";
        NotApproved = "not_approved", "has not been approved";
        Ended = "ended", "is past its approved window";
        Stopped = "stopped", "has been stopped";
        Cancelled = "cancelled", "was cancelled";
        Declined = "declined", "was declined";
        Withdrawn = "withdrawn", "was withdrawn";
        NotFound = "not_found", "matches no evaluation";
    }
}

/// What one record allows on one day.
#[derive(Debug, Clone)]
pub struct Allowance<'a> {
    pub permit: Permit,
    pub zone: Zone,
    pub today: Date,
    /// The approved version, or the current one before any approval.
    pub content: &'a Evaluation,
    /// The approved rows.
    pub rows: Vec<RowAllowance<'a>>,
}

#[derive(Debug, Clone)]
pub struct RowAllowance<'a> {
    pub row: &'a Row,
    pub scope: RowScope,
    pub permit: Permit,
}

/// What a program asks.
#[derive(Debug, Clone, Copy, Default)]
pub struct Question<'a> {
    /// If it asks by a reference, the approval counts only if it was given under that reference.
    pub reference: Option<&'a str>,
    pub wish: Wish<'a>,
}

/// What the caller does not say is not tested.
#[derive(Debug, Clone, Copy, Default)]
pub struct Wish<'a> {
    /// How many are to run at once, with those that run already.
    pub gpus: Option<u32>,
    pub provider: Option<&'a str>,
}

impl Wish<'_> {
    fn is_at_provider_of(self, row: &RowScope, names: &ProviderNames) -> bool {
        self.provider.is_none_or(|name| row.allows_provider(name, names))
    }

    /// The answer for each of these running rows. Rows that run together add up their GPUs, as they do for a bill.
    pub fn permits(self, rows: &[RowScope], is_spent: bool, names: &ProviderNames) -> Vec<Permit> {
        let refusal = |row: &RowScope| {
            if !self.is_at_provider_of(row, names) {
                Some(Permit::OtherProvider)
            } else {
                // A commitment is paid for either way, so stopping its work would save nothing.
                (is_spent && !row.is_committed).then_some(Permit::AmountSpent)
            }
        };
        let open = || rows.iter().filter(|row| refusal(row).is_none());
        // A row that gave no number was approved for some GPUs, and so for one.
        let approved = open().map(|row| row.gpus.unwrap_or(1)).fold(0, u32::saturating_add);
        let may_burst = !is_spent && open().any(|row| row.has_bursts);
        let is_too_many = !may_burst && self.gpus.is_some_and(|gpus| gpus > approved);
        let for_open_rows = if is_too_many { Permit::TooManyGpus } else { Permit::Approved };
        rows.iter().map(|row| refusal(row).unwrap_or(for_open_rows)).collect()
    }
}

/// What an answer rests on, besides the record itself.
#[derive(Debug, Default)]
pub struct Circumstances {
    /// None unless the record has an approval and a row that is not stopped.
    pub usage: Option<Usage>,
    pub providers: ProviderNames,
}

impl Record {
    pub fn allowance(
        &self,
        question: Question<'_>,
        circumstances: &Circumstances,
        organisation: &Organisation,
        now: OffsetDateTime,
    ) -> Allowance<'_> {
        let approved = self.approved.as_ref().filter(|it| question.reference.is_none_or(|asked| it.reference == asked));
        let content = approved.unwrap_or(&self.content);
        let zone = content.time_zone.unwrap_or(organisation.time_zone);
        let today = zone.date_at(now);
        let Some(scope) = approved.and_then(|_| self.scope()) else {
            let permit = match self.state.review {
                ReviewState::Declined => Permit::Declined,
                ReviewState::Withdrawn => Permit::Withdrawn,
                _ => Permit::NotApproved,
            };
            return Allowance { permit, zone, today, content, rows: Vec::new() };
        };
        let allow = |scope: RowScope| {
            let row = content.row(&scope.id)?;
            Some(RowAllowance { permit: self.permit_of(content, row, &scope, today), row, scope })
        };
        let mut rows: Vec<_> = scope.rows.into_iter().filter_map(allow).collect();

        let may_run = |row: &RowAllowance<'_>| row.permit == Permit::Approved;
        let running: Vec<_> = rows.iter().filter(|row| may_run(row)).map(|row| row.scope.on(today)).collect();
        let is_spent = circumstances.usage.as_ref().is_none_or(Usage::is_spent);
        let permits = question.wish.permits(&running, is_spent, &circumstances.providers);
        for (row, permit) in rows.iter_mut().filter(|row| may_run(row)).zip(permits) {
            row.permit = permit;
        }
        // A provider's own rows answer for it, also when they are stopped while others run.
        let is_elsewhere =
            |row: &RowAllowance<'_>| !question.wish.is_at_provider_of(&row.scope, &circumstances.providers);
        let nearest = rows.iter().min_by_key(|row| (is_elsewhere(row), row.permit));
        let permit = nearest.map_or(Permit::NotApproved, |row| row.permit);
        Allowance { permit, zone, today, content, rows }
    }

    /// Whether the row may run today, whatever is asked of it.
    fn permit_of(&self, approved: &Evaluation, row: &Row, scope: &RowScope, today: Date) -> Permit {
        let rental = &self.state.rental;
        if rental.cancellation.is_some() {
            Permit::Cancelled
        } else if rental.done_on(&row.id, DutyKind::Stop).is_some() {
            Permit::Stopped
        } else if today < scope.days.first {
            Permit::NotBegun
        } else if today > scope.days.last {
            Permit::Ended
        } else if matches!(self.consent(approved, row), Some(Consent::No(_))) {
            Permit::DataRefused
        } else {
            Permit::Approved
        }
    }
}
