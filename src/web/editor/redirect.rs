//! Where a save leads, and what it says there.

use std::collections::{BTreeSet, HashSet};

use axum::response::{IntoResponse, Redirect, Response};

use super::{Layout, USAGE};
use crate::{
    domain::{
        cost,
        evaluation::Row,
        field::{Part, is_unwritten},
        gate::Severity,
        record::{Record, ReviewState},
    },
    paths::{Tab, edit_link, usage_link},
    web::{Viewer, done},
};

pub struct Saved<'a> {
    pub viewer: &'a Viewer,
    /// `None` if this save created the record.
    pub before: Option<&'a Record>,
    pub after: &'a Record,
    pub layout: &'a Layout,
    /// The button that was pressed: `close`, `usage`, or nothing to continue.
    pub then: &'a str,
    /// Whether the same form had been saved before.
    pub is_repeat: bool,
    /// Sentences on what was not saved.
    pub left_out: BTreeSet<&'static str>,
}

/// What changing this record would do beyond the change itself.
pub fn warning(record: &Record) -> Option<&'static str> {
    match record.state.review {
        ReviewState::InReview => Some("This is waiting for a decision. Saving a change makes it a draft again."),
        ReviewState::Approved => Some(
            "This is approved. Saving a change opens an amendment, and the approval stays in force meanwhile. A new title or a first reference needs none.",
        ),
        _ => None,
    }
}

/// What a change did beyond the change itself, as a sentence to follow another. Empty if nothing.
pub fn consequence(viewer: &Viewer, before: &Record, after: &Record) -> &'static str {
    match before.state.review {
        state if state == after.state.review => "",
        ReviewState::InReview if viewer.is_team_of_one() => " It is a draft again.",
        ReviewState::InReview => " This took it out of review, so send it for review again when you are done.",
        ReviewState::Approved => " This opened an amendment. The approval stays in force until that is approved.",
        _ => "",
    }
}

impl Saved<'_> {
    pub fn is_changed(&self) -> bool {
        self.before.is_none_or(|before| before.state.version != self.after.state.version)
    }

    /// Goes there with a notice of what was saved, and then `more`. The way to a usage file comes before any other.
    pub fn go_to(&self, address: &str, more: &str) -> Response {
        let usage = self.layout.prompts().filter(|prompt| prompt.offers_usage && self.then == USAGE);
        let usage = usage.filter_map(|prompt| prompt.address.part.row()).next();
        let address = usage.map_or_else(|| address.into(), |row| usage_link(&self.after.number, row));
        let saved = match self.before {
            None => format!("Saved as {}.", self.after.number),
            Some(before) if self.is_changed() => format!("Saved.{}", consequence(self.viewer, before, self.after)),
            _ if usage.is_some() => return Redirect::to(&address).into_response(),
            _ if self.is_repeat => "Saved.".into(),
            _ => "Nothing was changed.".into(),
        };
        let unchosen = self
            .has_left_its_quote()
            .then_some("The quote was for another provider or way of renting, so it is no longer chosen.");
        let sentences = [saved.as_str()].into_iter().chain(self.left_out.iter().copied()).chain(unchosen).chain([more]);
        done(&address, Vec::from_iter(sentences).join(" ").trim_end())
    }

    fn has_left_its_quote(&self) -> bool {
        let mut rows = self.before.into_iter().flat_map(|before| &before.content.rows);
        rows.any(|before| {
            let has_left = |row: &Row| row.supply != before.supply && row.chosen_quotes().next().is_none();
            before.chosen_quotes().next().is_some() && self.after.content.row(&before.id).is_some_and(has_left)
        })
    }

    /// Goes back to a value on the page that was typed and will not do. What was merely left empty can wait.
    pub fn second_look(&self) -> Option<Response> {
        let content = &self.after.content;
        let is_typed = |address| !is_unwritten(&content.value_at(address));
        let verdict = self.after.verdict(&self.viewer.context());
        let blocked = verdict.blockers().filter(|found| self.layout.asks_about(&found.address.part));
        let blocked = blocked.filter(|found| found.severity == Severity::Invalid || is_typed(&found.address));
        let is_on_the_page = |id| self.layout.prompts().any(|prompt| prompt.address.part.row() == Some(id));
        let bad_values = content.rows.iter().filter(|row| is_on_the_page(&row.id)).flat_map(cost::bad_values);
        let mut addresses = blocked.map(|found| found.address.clone()).chain(bad_values.map(|problem| problem.address));
        let address = addresses.find(|address| self.is_changed() && self.layout.asks_about(&address.part))?;
        Some(self.go_to(&edit_link(&self.after.number, &address), "One of the answers needs another look."))
    }

    /// The next part after this page that still needs writing, or else the overview.
    pub fn onward(&self) -> String {
        let number = &self.after.number;
        let verdict = self.after.verdict(&self.viewer.context());
        let blocked: HashSet<_> = verdict.blockers().map(|found| &found.address.part).collect();
        let parts = self.after.content.located_parts().map(|located| located.part);
        let mut later = parts.skip_while(|part| !self.layout.asks_about(part));
        match later.find(|part| blocked.contains(part) && !self.layout.asks_about(part)) {
            Some(Part::Answer(_)) if self.then != "close" => edit_link(number, &Part::About.at("checklist")),
            Some(part) if self.then != "close" => edit_link(number, &part.at("")),
            _ => Tab::Overview.of(number),
        }
    }
}
