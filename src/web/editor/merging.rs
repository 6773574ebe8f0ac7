//! A form's changes against a record that has moved on since the form was made. What cannot be told is asked.

use std::collections::BTreeSet;

use uuid::Uuid;

use super::{CHOSEN, EditPage, Editor, Layout, reading::Typed};
use crate::{
    domain::{
        cost::quote_name,
        evaluation::{Evaluation, Row},
        field::{FieldRef, Kind, Part},
        record::{Clash, Patch, Record, Refusal},
        text::quoted,
    },
    web::Result,
};

#[derive(Default)]
pub(super) struct Merge {
    pub patch: Patch,
    /// Sentences on what was not saved, for the notice.
    pub left_out: BTreeSet<&'static str>,
    /// Fields that both this form and another save have changed.
    clashes: Vec<Clash>,
    /// Fields, or whole parts, that this form has saved before and now shows as it did at first. Either the person took the change
    /// back, or the browser gave them an older page.
    missing: BTreeSet<FieldRef>,
    /// A quote that someone else has chosen meanwhile.
    other_choice: Option<Part>,
}

impl Merge {
    pub fn new(patch: Patch) -> Self {
        Self { patch, ..Self::default() }
    }

    /// A quote that a colleague removed must not hold up the others. A form about nothing else is refused whole, and
    /// so gets its words back.
    pub fn leave_out_what_is_gone(&mut self, now: &Evaluation, typed: &Typed) {
        let is_gone =
            |part: &Part| matches!(part, Part::Quote(..)) && now.find_part(part).is_none() && !typed.patch.adds(part);
        if self.patch.fields.iter().all(|edit| is_gone(&edit.address.part)) {
            return;
        }
        if typed.by_hand.iter().any(|address| is_gone(&address.part)) {
            self.left_out.insert("Someone removed a quote meanwhile, so your changes to that one were not saved.");
        }
        self.patch.fields.retain(|edit| !is_gone(&edit.address.part));
    }

    /// What the page offered gives way to what has been written meanwhile.
    pub fn give_way_to(&mut self, now: &Evaluation, typed: &Typed) {
        let count = self.patch.fields.len();
        self.patch.fields.retain(|edit| {
            let theirs = now.value_at(&edit.address);
            !typed.offered.contains(&edit.address) || theirs == edit.seen || theirs == edit.value
        });
        if self.patch.fields.len() < count {
            self.left_out.insert("Answers written meanwhile were kept in place of suggested ones.");
        }
    }

    /// A page as it first came holds nothing but the person's own typing, so there a new value corrects their earlier save.
    pub fn follow_own_saves(
        &mut self,
        now: &Record,
        layout: &Layout,
        typed: &Typed,
        written: &BTreeSet<FieldRef>,
        me: Uuid,
        is_resent: bool,
    ) {
        let on_the_page = layout.prompts().filter(|prompt| prompt.field.kind != Kind::Dated);
        for address in on_the_page.map(|prompt| &prompt.address).filter(|address| written.contains(address)) {
            let saved = now.content.value_at(address);
            if saved == typed.content.value_at(address) || now.content.find_part(&address.part).is_none() {
                continue;
            }
            let is_lacking = typed.content.find_part(&address.part).is_none();
            let is_mine = now.state.written.get(&address.part).is_some_and(|stamp| stamp.by.id == me);
            match self.patch.fields.iter_mut().find(|edit| edit.address == *address) {
                Some(edit) if is_mine && !is_resent => edit.seen = saved,
                Some(_) => {}
                None if typed.offered.contains(address) => {}
                None if is_lacking => _ = self.missing.insert(address.part.at("")),
                None => _ = self.missing.insert(address.clone()),
            }
        }
    }

    pub fn find_clashes(&mut self, original: &Evaluation, now: &Evaluation) -> Result<()> {
        match self.patch.applied_to(now) {
            Err(Refusal::Clash(clashes)) => self.clashes = clashes,
            outcome => _ = outcome?,
        }
        let choices = self.patch.fields.iter().filter(|edit| edit.address.key == "chosen" && edit.value == true);
        for mine in choices.map(|edit| &edit.address.part) {
            let theirs = chosen_beside(mine, now).filter(|theirs| theirs != mine);
            if theirs.is_some() && theirs != chosen_beside(mine, original) {
                self.other_choice = theirs;
            }
        }
        Ok(())
    }

    pub fn must_ask(&self) -> bool {
        !self.clashes.is_empty() || !self.missing.is_empty() || self.other_choice.is_some()
    }
}

/// The chosen quote of the row that this quote belongs to.
fn chosen_beside(quote: &Part, content: &Evaluation) -> Option<Part> {
    let row = content.row(quote.row()?)?;
    Some(Part::Quote(row.id.clone(), row.chosen_quotes().next()?.id.clone()))
}

impl Editor {
    /// Makes the form anew from the record as it is, with this person's changes on top and both values of each difference.
    pub(super) fn ask_about(&mut self, page: &impl EditPage, record: Record, merge: &Merge) -> Result<()> {
        let first_shown = std::mem::replace(&mut self.original, record.content.clone());
        self.form.set("version", record.state.version);
        if let Some(address) = page.address_in(&record).filter(|own| !self.form.address().starts_with(own)) {
            self.form.move_to(address);
        }
        self.record = Some(record);
        let mine = &merge.patch.fields;
        if !mine.iter().any(|edit| edit.address.key == "chosen") {
            self.form.clear(CHOSEN);
        }
        let layout = self.layout(page)?;
        for values in layout.parts().iter().filter(|values| !layout.is_blank(&values.part)) {
            for prompt in layout.prompts_of(&values.part).filter(|prompt| prompt.field.kind != Kind::Dated) {
                if !mine.iter().any(|edit| edit.address == prompt.address) {
                    self.form.fill_one(&prompt.name(), prompt.field.kind, values.value(&prompt.field));
                }
            }
        }

        const KEEP_YOURS: &str = "Your version is in the form: save again to keep yours";
        for Clash { address, theirs } in &merge.clashes {
            let Some(field) = address.field() else { continue };
            let did = match field.kind.show(theirs) {
                theirs if theirs.is_empty() => format!("emptied {}", quoted(field.name)),
                theirs => format!("saved “{theirs}”"),
            };
            let message = format!("{} {did} while you were writing. {KEEP_YOURS}", self.last_writer(&address.part));
            self.form.add_error(&address.to_string(), message);
        }
        if let Some(quote) = &merge.other_choice {
            let name =
                quote.row().and_then(|id| self.original.row(id)).and_then(name_of_the_chosen).unwrap_or_default();
            let message =
                format!("{} chose {name} while you were choosing. Choose again to keep yours", self.last_writer(quote));
            self.form.add_error(CHOSEN, message);
        }
        for address in &merge.missing {
            let Some(prompt) =
                layout.prompts_of(&address.part).find(|it| address.key.is_empty() || it.address == *address)
            else {
                continue;
            };
            let what = difference(address, &self.original, &first_shown);
            self.form.add_error(
                &prompt.name(),
                format!("{what}. What you saved is back in the form. Check it, and save again"),
            );
        }
        Ok(())
    }

    fn last_writer(&self, part: &Part) -> String {
        match self.record.as_ref().and_then(|record| record.state.written.get(part)) {
            Some(stamp) if stamp.by.id == self.viewer.account.id => "On another page, you".into(),
            Some(stamp) => stamp.by.name.clone(),
            None => "Someone".into(),
        }
    }
}

fn name_of_the_chosen(row: &Row) -> Option<String> {
    Some(quote_name(row, row.quotes.iter().position(|quote| quote.chosen)?))
}

fn difference(address: &FieldRef, saved: &Evaluation, shown: &Evaluation) -> String {
    let Some(field) = address.field() else {
        return format!("{}: you saved it, but this page did not have it", saved.label_of(address).unwrap_or_default());
    };
    let show = |content: &Evaluation| match field.kind.show(&content.value_at(address)) {
        text if text.is_empty() => "nothing".into(),
        text => quoted(&text),
    };
    format!("{}: you saved {}, but this page had {}", field.name, show(saved), show(shown))
}
