//! What one line of a bill can be for.

use rust_decimal::Decimal;

use crate::domain::money::Money;

pub enum ClassifiedLine {
    Gpu(GpuLine),
    /// Of a family that has GPUs, but nobody knows how many.
    UnknownType {
        name: String,
        hours: Decimal,
    },
    Other,
}

pub struct GpuLine {
    pub kind: LineKind,
    /// None for a line that is money alone.
    pub gpu_hours: Option<Decimal>,
    pub cost: Option<Money>,
    /// The cost is the BilledCost, since the provider left EffectiveCost at zero.
    pub is_billed_cost: bool,
    /// On Google Cloud, equal for a commitment and for the use that it covers.
    pub pool: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LineKind {
    Used,
    /// Paid for and not used.
    Idle,
    /// All the hours of a commitment, used or not. Those that were used are on other lines too.
    Commitment,
    /// A capacity reservation's own line, which repeats its used and its idle hours.
    Reservation,
    Fee,
    /// The cores or the memory of a GPU machine, where they are billed apart.
    Piece,
    /// What a purchase or an adjustment costs beyond what is spread over hours of use.
    Purchase,
    CreditOrTax,
}
