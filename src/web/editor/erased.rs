//! A form that was open during an erasure still shows what was erased, and must not write it back.

use super::{Editor, Layout};
use crate::domain::erasure::count_stand_ins;

/// The input that says how many stand-ins its version had when the form was made.
const STAND_INS: &str = "_stand_ins";

impl Editor {
    fn stand_ins(&self) -> usize {
        count_stand_ins(&serde_json::to_string(&self.original).unwrap_or_default())
    }

    pub(super) fn note_stand_ins(&mut self) {
        self.form.set(STAND_INS, self.stand_ins());
    }

    /// Shows each such field as it is saved now, and says so.
    pub(super) fn follow_erasure(&mut self, layout: &Layout) {
        if self.form.parse(STAND_INS).is_some_and(|known: usize| known < self.stand_ins()) {
            for values in layout.parts() {
                for prompt in layout.prompts_of(&values.part) {
                    let saved = values.value(&prompt.field);
                    if count_stand_ins(&saved.to_string()) > 0 {
                        self.form.fill_one(&prompt.name(), prompt.field.kind, saved);
                        let message = "An admin erased part of this while you were writing. Check it, and save again";
                        self.form.add_error(&prompt.name(), message);
                    }
                }
            }
        }
    }
}
