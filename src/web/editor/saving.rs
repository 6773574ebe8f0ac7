//! Saving a form, for the first time or again.

use axum::response::Response;

use super::{EditPage, Editor, Layout, RESENT, Saved, merging::Merge, reading::Typed};
use crate::{
    domain::record::{Command, Edit},
    store::{
        forms::{self, SavedByForm},
        writer::Writer,
    },
    web::Result,
};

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
                let command = Command::Edit { edit: Edit::Patch(merge.patch.clone()), origin: None };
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
}
