//! An approved or signed row as the portfolio sees it.

use std::collections::BTreeSet;

use time::Date;

use super::DutyKind;
use crate::domain::{
    amount::RowAmount,
    choice::choices,
    evaluation::{Row, WorkloadKind},
    record::Record,
};

choices! {
    /// Where a copy of the data stands until a check has passed.
    CopyStatus {
        InUse = "in_use", "In use";
        ToDelete = "to_delete", "To be deleted";
        Unchecked = "unchecked", "Deleted, not checked";
        Found = "found", "Found by a check";
    }
}

#[derive(Debug, Clone)]
pub struct Booking<'a> {
    pub row: &'a Row,
    pub row_number: usize,
    /// As it was approved.
    pub amount: RowAmount,
    pub first_day: Date,
    pub last_day: Date,
    pub stopped_on: Option<Date>,
    /// A copy that the provider holds or will hold, until its deletion is checked.
    pub copy: Option<CopyStatus>,
    /// The day of the check, until it has passed.
    pub check_due: Option<Date>,
    earlier_providers: Option<&'a BTreeSet<String>>,
}

impl Booking<'_> {
    /// `Provider B, earlier Provider A`, since a copy stays with a provider that the work has left.
    pub fn provider(&self) -> String {
        let earlier = self.earlier_providers.into_iter().flatten().map(|name| format!("earlier {name}"));
        let now = Some(self.row.provider().to_owned()).filter(|name| !name.is_empty());
        now.into_iter().chain(earlier).collect::<Vec<_>>().join(", ")
    }

    /// What a copy would be of, and where the original is.
    pub fn data(&self) -> String {
        let Row { workload, data, .. } = self.row;
        match workload.kind {
            Some(WorkloadKind::Training) => format!("{}, from {}", workload.dataset, data.system),
            _ => data.system.clone(),
        }
    }
}

impl Record {
    /// The earliest first day of the approved rows that are not stopped.
    pub fn first_open_day(&self) -> Option<Date> {
        let stops = self.state.rental.open_duties().filter(|duty| duty.id.kind == DutyKind::Stop);
        stops.filter_map(|stop| self.in_force()?.row(&stop.id.row)?.hours.window_start).min()
    }

    /// The rows of the approval or the signed contract in force. A cancelled rental has none.
    pub fn bookings(&self) -> impl Iterator<Item = Booking<'_>> {
        let rental = &self.state.rental;
        let rows =
            self.in_force().into_iter().filter(|_| rental.cancellation.is_none()).flat_map(|approved| &approved.rows);
        let amounts = self.amount_in_force().map(|amount| amount.into_owned().rows).unwrap_or_default();
        rows.zip(amounts).zip(1..).filter_map(move |((row, amount), row_number)| {
            let open = |kind: DutyKind| rental.duty(&kind.of(&row.id)).filter(|duty| duty.is_open());
            let copy = open(DutyKind::Check).and_then(|check| match (check.failed_checks(), check.plan.copy_from) {
                (0, None) => None,
                _ if open(DutyKind::Delete).is_none() => Some(CopyStatus::Unchecked),
                (1.., _) => Some(CopyStatus::Found),
                _ if open(DutyKind::Stop).is_none() => Some(CopyStatus::ToDelete),
                _ => Some(CopyStatus::InUse),
            });
            Some(Booking {
                row,
                row_number,
                amount,
                first_day: row.hours.window_start.or(self.state.signed_on)?,
                last_day: row.hours.window_end?,
                stopped_on: rental.done_on(&row.id, DutyKind::Stop),
                copy,
                earlier_providers: rental.duty(&DutyKind::Check.of(&row.id)).map(|check| &check.earlier_providers),
                check_due: open(DutyKind::Check).map(|duty| duty.due),
            })
        })
    }
}
