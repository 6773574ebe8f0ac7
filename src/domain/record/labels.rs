//! What an approved record can change without a new review: its title, and its first reference.

use serde::{Deserialize, Serialize};

use super::{Context, Record, ReviewState};
use crate::domain::{evaluation::Evaluation, wording::is_written};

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
