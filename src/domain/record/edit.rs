//! Edits to parts of an evaluation. Edits to different fields merge; a real clash is refused.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Clash, Context, Record, Refusal, ReviewState, wrong_state};
use crate::domain::{
    change,
    evaluation::{Claim, Evaluation, Id, Quote, Row},
    field::{FieldRef, Kind, Part},
    wording::is_written,
};

/// A field that someone changed, with the value that they saw there.
#[derive(Debug, Clone)]
pub struct FieldEdit {
    pub address: FieldRef,
    pub seen: Value,
    pub value: Value,
}

/// What turns one evaluation into another, in a form that can also be merged into a later version.
#[derive(Debug, Clone, Default)]
pub struct Patch {
    /// Rows, quotes and claims, each under the id that it is to have.
    added: Vec<Part>,
    pub fields: Vec<FieldEdit>,
    removed: Vec<Part>,
}

impl Patch {
    /// Changes fields of parts that exist.
    pub fn writing(fields: Vec<FieldEdit>) -> Self {
        Self { fields, ..Self::default() }
    }

    /// A row, a quote or a claim.
    pub fn removing(part: Part) -> Self {
        Self { removed: vec![part], ..Self::default() }
    }

    pub fn between(before: &Evaluation, after: &Evaluation) -> Self {
        let mut patch = Self::default();
        for change in change::between(before, after) {
            let is_whole = change.as_a_whole().is_some();
            let Some(address) = change.address else { continue };
            if is_whole && change.new.is_null() {
                patch.removed.push(address.part);
            } else if is_whole {
                patch.added.push(address.part);
            } else if after.find_part(&address.part).is_some() {
                patch.fields.push(FieldEdit { address, seen: change.old, value: change.new });
            }
        }
        patch
    }

    /// Sets a field, in place of any edit that this has for it. `seen` is the content in which the person saw it.
    pub fn set(&mut self, address: FieldRef, value: Value, seen: &Evaluation) {
        self.fields.retain(|edit| edit.address != address);
        self.fields.push(FieldEdit { seen: seen.value_at(&address), address, value });
    }

    pub fn adds(&self, part: &Part) -> bool {
        self.added.contains(part)
    }

    pub fn applied_to(&self, before: &Evaluation) -> Result<Evaluation, Refusal> {
        let mut content = before.clone();
        for part in &self.added {
            add_part(&mut content, part)?;
        }
        write(&mut content, &self.fields)?;
        unchoose_others(&mut content, &self.fields);
        for part in &self.removed {
            remove_part(&mut content, part)?;
        }
        content.keep_in_step(before);
        content.require_counts()?;
        Ok(content)
    }
}

/// What an approved record can change without a new review: its title, and its first reference.
///
/// They are laid over the approved version, which stays as it was signed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Labels {
    pub title: String,
    pub reference: String,
}

impl Labels {
    pub fn put_on(&self, content: &mut Evaluation) {
        content.title.clone_from(&self.title);
        content.reference.clone_from(&self.reference);
    }
}

impl Record {
    /// Its content with the patch.
    pub(in crate::domain) fn patched(&self, patch: &Patch, context: &Context<'_>) -> Result<Evaluation, Refusal> {
        if patch.removed.iter().any(|part| matches!(part, Part::Row(id) if self.row_has_begun(id, context))) {
            return wrong_state("This row has begun, so it is stopped and never removed.");
        }
        patch.applied_to(&self.content)
    }

    /// Clears the date of whatever an edit has put in doubt, so that a lead must confirm it.
    pub(super) fn undate_what_is_in_doubt(&self, edited: &mut Evaluation) {
        edited.undate_answers_about_another_provider(&self.content);
        // Once something is in force, the amount itself knows what a total was given for.
        if self.state.renews.is_some() && self.in_force().is_none() {
            edited.undate_outgrown_totals(&self.content);
        }
    }

    /// Whether the row is approved and its first day has come.
    pub fn row_has_begun(&self, id: &Id, context: &Context<'_>) -> bool {
        self.approved
            .as_ref()
            .and_then(|approved| approved.row(id))
            .is_some_and(|row| row.has_begun(self.today(context)))
    }

    /// Whether it is approved with no reference, or with one that only says that it is still to come.
    pub fn awaits_a_reference(&self) -> bool {
        self.state.review == ReviewState::Approved && !is_written(&self.content.reference)
    }

    /// None if `content` needs a review. A reference decides whose bills and pipelines are whose, so one that replaces
    /// another needs it, and so does one that is not `free`.
    pub(super) fn labels_of(&self, content: &Evaluation, free: Option<&str>, context: &Context<'_>) -> Option<Labels> {
        let approved = self.approved.as_ref().filter(|_| self.state.review == ReviewState::Approved)?;
        let labels = Labels { title: content.title.clone(), reference: content.reference.clone() };
        let mut relabelled = approved.clone();
        labels.put_on(&mut relabelled);
        let is_first_reference = self.awaits_a_reference() && free == Some(&labels.reference);
        let has_a_title = || self.verdict_on(content, context).blockers().all(|finding| finding.path != "title");
        let needs_no_review = relabelled == *content
            && (labels.reference == approved.reference || is_first_reference)
            && (labels.title == approved.title || has_a_title());
        needs_no_review.then_some(labels)
    }
}

/// Adds an empty row, quote or claim, unless it is there already.
pub fn add_part(content: &mut Evaluation, part: &Part) -> Result<(), Refusal> {
    match part {
        _ if content.find_part(part).is_some() => {}
        Part::Row(id) => content.rows.push(Row { id: id.clone(), ..Row::default() }),
        Part::Quote(row, id) => row_mut(content, row)?.quotes.push(Quote { id: id.clone(), ..Quote::default() }),
        Part::Claim(id) => content.claims.push(Claim { id: id.clone(), ..Claim::default() }),
        _ => return Err(removed()),
    }
    Ok(())
}

fn remove_part(content: &mut Evaluation, part: &Part) -> Result<(), Refusal> {
    match part {
        Part::Row(id) => content.rows.retain(|row| row.id != *id),
        Part::Quote(row, id) => row_mut(content, row)?.quotes.retain(|quote| quote.id != *id),
        Part::Claim(id) => content.claims.retain(|claim| claim.id != *id),
        _ => return wrong_state("Only a row, a quote or a claim can be removed."),
    }
    Ok(())
}

fn write(content: &mut Evaluation, field_edits: &[FieldEdit]) -> Result<(), Refusal> {
    let mut by_part = BTreeMap::<_, Vec<_>>::new();
    for field_edit in field_edits {
        by_part.entry(&field_edit.address.part).or_default().push(field_edit);
    }
    let mut clashes = Vec::new();
    let mut written = Vec::new();
    for (part, field_edits) in by_part {
        let theirs = content.part(part).ok_or_else(removed)?;
        let mut values = theirs.clone();
        for FieldEdit { address, seen, value } in field_edits {
            let field = address.field().ok_or_else(removed)?;
            let theirs = theirs.value(field);
            if theirs != seen && theirs != value && field.kind != Kind::Dated {
                clashes.push(Clash { address: address.clone(), theirs: theirs.clone() });
            }
            values.set(field, value.clone());
        }
        written.push(values);
    }
    if !clashes.is_empty() {
        return Err(Refusal::Clash(clashes));
    }
    Ok(written.iter().try_for_each(|values| content.write_part(values))?)
}

/// Done while merging, so that two people who choose at once do not leave a row with two chosen quotes.
fn unchoose_others(content: &mut Evaluation, field_edits: &[FieldEdit]) {
    let choices = field_edits.iter().filter(|edit| edit.address.key == "chosen" && edit.value == true);
    let chosen: HashSet<_> = choices.map(|edit| &edit.address.part).collect();
    for Row { id, quotes, .. } in &mut content.rows {
        if chosen.iter().any(|part| part.row() == Some(id)) {
            for quote in quotes {
                quote.chosen = chosen.contains(&Part::Quote(id.clone(), quote.id.clone()));
            }
        }
    }
}

fn row_mut<'a>(content: &'a mut Evaluation, id: &Id) -> Result<&'a mut Row, Refusal> {
    content.rows.iter_mut().find(|row| row.id == *id).ok_or_else(removed)
}

fn removed() -> Refusal {
    Refusal::WrongState("Someone has removed this part of the evaluation in the meantime.".into())
}
