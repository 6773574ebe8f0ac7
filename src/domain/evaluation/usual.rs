//! The way out that most rows would give. Pages offer it, and a person takes it with a tick.

use time::Duration;

use super::Row;

/// Long enough to fetch what is kept and delete the rest, and well within what the gate warns of.
const UNTIL_THE_CHECK: Duration = Duration::WEEK;

impl Row {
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
}
