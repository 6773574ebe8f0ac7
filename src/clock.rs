//! The time by which everything is judged and recorded.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use time::{Duration, OffsetDateTime, macros::datetime};

/// A machine that sleeps through a long weekend wakes to a jump of this size, which is true.
const MAX_TRUSTED_JUMP: Duration = Duration::days(3);
/// A larger jump is believed once it has lasted its own length divided by this: one day for a jump of a hundred.
const PROBATION_DIVISOR: i32 = 100;
/// Nothing is written this long after the last event, and no such jump is followed, until an operator accepts it.
pub const MAX_UNACCEPTED_JUMP: Duration = Duration::days(180);
/// A clock that reads less than this has never been set, so its jump is the correction.
const NEVER_SET_BEFORE: OffsetDateTime = datetime!(2026-01-01 0:00 UTC);

/// The system's clock, without its wild jumps forward. The history's time never runs backwards, so one event dated in
/// the future would date all later ones there too.
///
/// Tests and the demo shift it, and all its clones with it; it keeps running.
#[derive(Debug, Clone)]
pub struct Clock(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    /// The furthest that the system's clock has been believed, and when that was by the timer that never jumps.
    believed: OffsetDateTime,
    believed_at: Instant,
    doubted_since: Option<Instant>,
    shift: Duration,
}

impl Default for Clock {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(State::new(OffsetDateTime::now_utc(), Instant::now()))))
    }
}

impl Clock {
    /// In whole microseconds, so that Postgres gives back exactly what it was given.
    pub fn now(&self) -> OffsetDateTime {
        let mut state = self.state();
        (state.read(OffsetDateTime::now_utc(), Instant::now()) + state.shift).truncate_to_microsecond()
    }

    pub fn set(&self, instant: OffsetDateTime) {
        let mut state = self.state();
        let unshifted = state.read(OffsetDateTime::now_utc(), Instant::now());
        state.shift = Duration::seconds(instant.unix_timestamp() - unshifted.unix_timestamp());
    }

    pub fn reset(&self) {
        self.state().shift = Duration::ZERO;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn new(system: OffsetDateTime, timer: Instant) -> Self {
        Self { believed: system, believed_at: timer, doubted_since: None, shift: Duration::ZERO }
    }

    fn read(&mut self, system: OffsetDateTime, timer: Instant) -> OffsetDateTime {
        let expected = self.believed + (timer - self.believed_at);
        let jump = system - expected;
        if jump > MAX_TRUSTED_JUMP && expected >= NEVER_SET_BEFORE {
            let since = *self.doubted_since.get_or_insert_with(|| {
                tracing::error!(
                    %system,
                    %expected,
                    "the system's clock has jumped forward, and rentgate keeps its own time: \
                     correct the clock, or restart rentgate if it is right, with --accept-clock if the jump is over 180 days"
                );
                timer
            });
            if jump > MAX_UNACCEPTED_JUMP || timer - since < jump / PROBATION_DIVISOR {
                return expected;
            }
        }
        if self.doubted_since.take().is_some() {
            tracing::warn!(%system, "rentgate follows the system's clock again");
        }
        // A step back is followed but not remembered, or the return from it would look like a jump.
        if jump.is_positive() {
            self.believed = system;
            self.believed_at = timer;
        }
        system
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: OffsetDateTime = datetime!(2027-01-15 9:00 UTC);

    /// Each reading is the hours that have really passed and the days by which the system's clock is then off.
    /// Gives the days by which ours is off.
    fn days_off(start: OffsetDateTime, readings: &[(i64, i64)]) -> Vec<i64> {
        let timer = Instant::now();
        let mut state = State::new(start, timer);
        let read = |&(hours, days): &(i64, i64)| {
            let passed = Duration::hours(hours);
            let ours = state.read(start + passed + Duration::days(days), timer + passed.unsigned_abs());
            (ours - start - passed).whole_days()
        };
        readings.iter().map(read).collect()
    }

    #[test]
    fn a_jump_forward_is_believed_only_once_it_has_lasted() {
        assert_eq!(days_off(START, &[(1, 365), (80, 365), (81, 0), (200, 365)]), [0, 0, 0, 0]);
        assert_eq!(days_off(START, &[(1, 100), (26, 100), (27, 100)]), [0, 100, 100]);
    }

    #[test]
    fn a_jump_of_over_180_days_is_not_believed_however_long_it_lasts() {
        assert_eq!(days_off(START, &[(1, 181), (90, 181), (9_000, 181)]), [0, 0, 0]);
    }

    #[test]
    fn sleep_a_step_back_and_a_first_setting_are_believed_at_once() {
        assert_eq!(days_off(START, &[(1, 3), (2, 6)]), [3, 6]);
        assert_eq!(days_off(START, &[(1, -9000), (2, 0)]), [-9000, 0]);
        assert_eq!(days_off(OffsetDateTime::UNIX_EPOCH, &[(1, 21_000)]), [21_000]);
    }
}
