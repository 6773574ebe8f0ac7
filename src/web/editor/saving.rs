//! Saving a form, for the first time or again.

use axum::response::Response;

use super::{EditPage, Editor, Layout, RESENT, Saved, merging::Merge, reading::Typed};
use crate::{
    domain::{erasure::count_stand_ins, record::Command},
    store::{
        forms::{self, SavedByForm},
        writer::Writer,
    },
    web::Result,
};

/// The input that says how many stand-ins its version had when the form was made.
const STAND_INS: &str = "_stand_ins";

impl Editor {
    /// `None` if something must be asked first, which is then an error of the form.
    pub(super) async fn save(
        &mut self,
        page: &impl EditPage,
        layout: &Layout,
        typed: Typed,
    ) -> Result<Option<Response>> {
        let key = self.form.key();
        let mut writer = Writer::begin(self.viewer.store(), self.viewer.account.id).await?;
        let earlier = forms::saved_by(&mut writer, key).await?;
        let is_repeat = earlier.is_some();
        let number =
            earlier.as_ref().map(|earlier| earlier.number).or(self.record.as_ref().map(|record| record.number));
        let mut written = earlier.map(|earlier| earlier.fields).unwrap_or_default();

        let mut merge = Merge::new(typed.patch.clone());
        let (before, after) = match number {
            None => (None, writer.create(typed.content, self.origin.clone(), None).await?),
            Some(number) => {
                let before = writer.lock(number).await?;
                before.require_editable()?;
                merge.leave_out_what_is_gone(&before.content, &typed);
                merge.give_way_to(&before.content, &typed);
                merge.follow_own_saves(
                    &before,
                    layout,
                    &typed,
                    &written,
                    self.viewer.account.id,
                    self.form.has(RESENT),
                );
                merge.find_clashes(&self.original, &before.content)?;
                if merge.must_ask() {
                    drop(writer);
                    self.ask_about(page, before, &merge)?;
                    return Ok(None);
                }
                if !self.settle_hours(&mut merge.patch, &before.content)? {
                    return Ok(None);
                }
                let command = Command::Edit { patch: merge.patch.clone(), origin: None };
                let after = writer.change(number, command, None).await?.record;
                (Some(before), after)
            }
        };
        written.extend(typed.patch.fields.iter().map(|edit| edit.address.clone()));
        forms::remember(&mut writer, key, &SavedByForm { number: after.number, fields: written }).await?;
        writer.commit().await?;
        Ok(Some(page.redirect(&Saved {
            viewer: &self.viewer,
            before: before.as_ref(),
            after: &after,
            layout,
            then: self.form.text("then"),
            is_repeat,
            left_out: merge.left_out,
        })))
    }

    fn stand_ins(&self) -> usize {
        count_stand_ins(&serde_json::to_string(&self.original).unwrap_or_default())
    }

    pub(super) fn note_stand_ins(&mut self) {
        self.form.set(STAND_INS, self.stand_ins());
    }

    /// A form that was open during an erasure still shows what was erased, and must not write it back. So this shows
    /// each such field as it is saved now, and says so.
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
