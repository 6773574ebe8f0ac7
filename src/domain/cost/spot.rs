//! How much longer work takes on machines that can be taken back.
//!
//! The exponentials are floating point. The multiplier becomes a decimal before it touches money.

use rust_decimal::{
    Decimal,
    prelude::{FromPrimitive, ToPrimitive},
};
use serde::{Deserialize, Serialize};

use crate::domain::evaluation::{Period, SpotTerms};

/// Past this the job never finishes, and the figure means nothing.
pub(super) const MAX_MULTIPLIER: u32 = 1_000_000;
/// The intervals searched, in minutes: from a second to a year.
const INTERVALS: (f64, f64) = (1.0 / 60.0, 365.0 * 24.0 * 60.0);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spot {
    /// Paid hours for each hour of work.
    pub multiplier: Decimal,
    /// What the multiplier was worked out from, unless it is an estimate.
    pub job: Option<Job>,
}

impl Spot {
    pub(crate) fn of(terms: &SpotTerms) -> Option<Self> {
        if let Some(overhead) = terms.recompute_overhead {
            return Some(Self { multiplier: overhead.checked_add(Decimal::ONE)?, job: None });
        }
        let job = Job::of(terms)?;
        Some(Self { multiplier: job.multiplier()?, job: Some(job) })
    }
}

/// A job that stops whenever any of its nodes is reclaimed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub probability: Decimal,
    pub per: Period,
    pub nodes: u32,
    pub checkpoints: bool,
    /// The work between two checkpoints, or the whole run without any.
    pub interval_minutes: Decimal,
    pub save_seconds: Decimal,
    pub restart_minutes: Decimal,
    pub saves_on_notice: bool,
    pub notice_seconds: Option<Decimal>,
}

impl Job {
    pub(super) fn of(terms: &SpotTerms) -> Option<Self> {
        let checkpoints = terms.checkpoint_minutes.is_some();
        Some(Self {
            probability: terms.interrupt_probability?,
            per: terms.per?,
            nodes: terms.nodes.unwrap_or(1),
            checkpoints,
            interval_minutes: terms.checkpoint_minutes.or_else(|| terms.run_hours?.checked_mul(60.into()))?,
            save_seconds: terms.save_seconds.filter(|_| checkpoints).unwrap_or_default(),
            restart_minutes: terms.restart_minutes.unwrap_or_default(),
            saves_on_notice: terms.saves_on_notice == Some(true),
            notice_seconds: terms.notice_seconds,
        })
    }

    pub fn reclaims_an_hour(&self) -> f64 {
        -(-float(self.probability)).ln_1p() / f64::from(self.per.hours()) * f64::from(self.nodes)
    }

    pub fn save_fits_notice(&self) -> bool {
        self.notice_seconds.is_some_and(|notice| notice >= self.save_seconds)
    }

    pub fn loses_no_work(&self) -> bool {
        self.checkpoints && self.saves_on_notice && self.save_fits_notice()
    }

    /// The most that one reclaim can destroy: an interval, and the save that was about to secure it.
    pub fn minutes_at_risk(&self) -> Decimal {
        let unsaved = self.interval_minutes.saturating_add(self.save_seconds / Decimal::from(60));
        if self.loses_no_work() { Decimal::ZERO } else { unsaved }
    }

    /// The same job on the day that the last save does not happen.
    pub fn without_last_save(&self) -> Self {
        Self { saves_on_notice: false, ..*self }
    }

    pub fn multiplier(&self) -> Option<Decimal> {
        let multiplier = self.multiplier_at(float(self.interval_minutes));
        (multiplier <= f64::from(MAX_MULTIPLIER)).then(|| decimal(multiplier))?
    }

    /// The multiplier with another interval. Hopeless ones give infinity.
    pub fn multiplier_at(&self, interval_minutes: f64) -> f64 {
        let reclaims = self.reclaims_an_hour();
        let work = interval_minutes / 60.0;
        let save = float(self.save_seconds) / 3600.0;
        let saving = 1.0 + save / work;
        let restarting = (reclaims * float(self.restart_minutes) / 60.0).exp();
        if self.loses_no_work() {
            return saving * (restarting + reclaims * save);
        }
        // Written around (eˣ − 1) / x, which keeps its precision as reclaims become rare and is 1 without any.
        let exposure = reclaims * (work + save);
        let repeating = if exposure > 0.0 { exposure.exp_m1() / exposure } else { 1.0 };
        saving * restarting * repeating
    }

    /// The interval with the lowest multiplier. There is none when saves are free or reclaims destroy nothing.
    pub fn best_interval(&self) -> Option<Decimal> {
        if self.loses_no_work() || self.save_seconds.is_zero() {
            return None;
        }
        // The derivative of the multiplier is zero where λτ = 1 − e^(−λ(τ + δ)).
        let a_minute = self.reclaims_an_hour() / 60.0;
        let save = float(self.save_seconds) / 60.0;
        first_where(INTERVALS, |minutes| a_minute * minutes > -(-a_minute * (minutes + save)).exp_m1())
    }

    /// The interval past which so much work is lost that the multiplier exceeds `limit`.
    pub fn longest_interval_within(&self, limit: Decimal) -> Option<Decimal> {
        let shortest = self.best_interval().map_or(INTERVALS.0, float);
        first_where((shortest, INTERVALS.1), |minutes| self.multiplier_at(minutes) > float(limit))
    }
}

/// Bisects for the point where `holds` turns true, if it does so inside the range.
fn first_where((mut before, mut after): (f64, f64), holds: impl Fn(f64) -> bool) -> Option<Decimal> {
    if holds(before) || !holds(after) {
        return None;
    }
    for _ in 0..60 {
        let middle = (before * after).sqrt();
        if holds(middle) {
            after = middle;
        } else {
            before = middle;
        }
    }
    decimal(after)
}

pub fn float(number: Decimal) -> f64 {
    number.to_f64().unwrap_or_default()
}

/// Twelve decimals are more than any input has, and drop the last bits, which differ between platforms.
pub(super) fn decimal(number: f64) -> Option<Decimal> {
    Some(Decimal::from_f64(number)?.round_dp(12).normalize())
}
