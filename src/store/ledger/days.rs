//! A line's sums by day as bytes.
//!
//! They name an event by its place in the ledger, since its number in the log is given out only as it is committed.

use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::spend::{DaySum, Ledger, Sums},
    store::Result,
};

/// The day; the events since and until which it counted, and its holder; and each figure's digits and decimal places.
type Stored = (i32, u32, Option<u32>, u32, [(i128, u8); 3]);

pub fn place_of(seq: i64, ledger: &Ledger) -> u32 {
    ledger.moments.partition_point(|&(earlier, _)| earlier < seq) as u32
}

pub fn encode(days: &[DaySum], ledger: &Ledger) -> Vec<u8> {
    let place = |seq| place_of(seq, ledger);
    let stored = |&DaySum { day, since, until, holder, sums }: &DaySum| {
        let figures = [sums.cost, sums.used_hours, sums.idle_hours].map(|it| it.normalize());
        (
            day.to_julian_day(),
            place(since),
            until.map(place),
            place(holder),
            figures.map(|it| (it.mantissa(), it.scale() as u8)),
        )
    };
    postcard::to_allocvec(&days.iter().map(stored).collect::<Vec<Stored>>()).expect("numbers can always be written")
}

/// As this ledger knows them: what a later event brought is left out, and what one ended still counts.
pub fn decode(bytes: &[u8], ledger: &Ledger) -> Result<Vec<DaySum>> {
    let damaged = |cause: String| sqlx::Error::Decode(format!("the sums of a bill: {cause}").into());
    let seq = |place: u32| ledger.moments.get(place as usize).map(|&(seq, _)| seq);
    let stored: Vec<Stored> = postcard::from_bytes(bytes).map_err(|cause| damaged(cause.to_string()))?;
    let mut days = Vec::with_capacity(stored.len());
    for (day, since, until, holder, [cost, used_hours, idle_hours]) in stored {
        let Some(since) = seq(since) else { continue };
        let figure = |(digits, places): (i128, u8)| {
            Decimal::try_from_i128_with_scale(digits, places.into()).map_err(|cause| damaged(cause.to_string()))
        };
        days.push(DaySum {
            day: Date::from_julian_day(day).map_err(|cause| damaged(cause.to_string()))?,
            since,
            until: until.and_then(seq),
            holder: seq(holder).unwrap_or(i64::MAX),
            sums: Sums { cost: figure(cost)?, used_hours: figure(used_hours)?, idle_hours: figure(idle_hours)? },
        });
    }
    Ok(days)
}
