//! The derived tables. To add one, describe it here, create it in a migration and raise the projection's version.

mod asks;
mod decisions;
mod evaluations;
mod exceptions;
mod outlays;
mod rentals;
mod spend;

use super::table::Table;

/// A table comes after those that it refers to.
pub const TABLES: &[Table] = &[
    evaluations::EVALUATIONS,
    decisions::DECISIONS,
    rentals::DUTIES,
    rentals::BOOKINGS,
    rentals::SPENDING,
    rentals::RENEWALS,
    rentals::RUNS,
    outlays::OUTLAYS,
    outlays::KEPT_RATES,
    spend::REFERENCE_TAGS,
    spend::APPROVED_ROWS,
    exceptions::EVENT_EXCEPTIONS,
    exceptions::DUTY_EXCEPTIONS,
    asks::ASKS,
    asks::OBJECTIONS,
    asks::DATA_COPIES,
];
