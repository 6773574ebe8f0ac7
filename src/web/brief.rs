//! The brief as it stands on a record's overview, on the memo and on the dossier's first page.

use std::borrow::Cow;

use askama::{Template, filters::HtmlSafe};

use super::{Result, Viewer, asking::AskSomeone, changes::Changes, pager::PAGE};
use crate::{
    domain::{
        brief::{Brief, Item, Summary},
        calendar::format_date,
        change::{self, Change},
        evaluation::Row,
        field::{FieldRef, Part},
        gate::Severity,
        record::{Record, ReviewState},
    },
    paths::{self, Tab},
    store::records,
};

/// More of either would not fit on the memo's one page. Cautions take the room of changes where there are none.
const MAX_CAUTIONS: usize = 3;
const MAX_CHANGES: usize = 5;

#[derive(Template)]
#[template(path = "brief/brief.html")]
pub struct BriefView<'a> {
    brief: &'a Brief,
    record: &'a Record,
    differences: Vec<Difference<'a>>,
    /// None on paper, which has no links.
    viewer: Option<&'a Viewer>,
}

impl HtmlSafe for BriefView<'_> {}

/// What has changed since an earlier version.
pub struct Difference<'a> {
    heading: &'static str,
    since: i32,
    pub changes: Cow<'a, [Change]>,
}

impl Difference<'_> {
    /// Since a reviewer last looked at the record, or else since it was sent back. `looked_at` is the version that they saw.
    pub async fn recent(viewer: &Viewer, record: &Record, looked_at: Option<i32>) -> Result<Option<Self>> {
        let state = &record.state;
        let approved_at = state.approval.as_ref().map_or(0, |approval| approval.version);
        let (heading, since) = match (looked_at, &state.sent_back) {
            (Some(version), _) if version > approved_at => ("Changed since your last look", version),
            (_, Some(sent)) if sent.version < state.version || state.review != ReviewState::SentBack => {
                ("Changed since it was sent back", sent.version)
            }
            _ => return Ok(None),
        };
        let changes = change::between(&*records::version(viewer.store(), record, since).await?, &record.content);
        Ok(Some(Self { heading, since, changes: changes.into() }))
    }
}

impl<'a> BriefView<'a> {
    pub fn on_paper(brief: &'a Brief, record: &'a Record) -> Self {
        let since = record.state.approval.as_ref().map_or(0, |approval| approval.version);
        let amendment = brief.amendment.as_deref().map(Cow::Borrowed);
        let amendment = amendment.map(|changes| Difference { heading: "What this amendment changes", since, changes });
        Self { brief, record, differences: Vec::from_iter(amendment), viewer: None }
    }

    /// `recent` is what this reader has not seen yet.
    pub fn on_screen(brief: &'a Brief, record: &'a Record, viewer: &'a Viewer, recent: Option<Difference<'a>>) -> Self {
        let amendment = Self::on_paper(brief, record).differences;
        Self { brief, record, differences: recent.into_iter().chain(amendment).collect(), viewer: Some(viewer) }
    }

    pub fn cautions(&self) -> &[String] {
        &self.brief.cautions
    }

    /// The viewer, if they may change the record.
    fn editor(&self) -> Option<&'a Viewer> {
        self.viewer.filter(|viewer| viewer.can_edit(self.record))
    }

    /// The row that a part of the brief is about, where there is a screen to link to it.
    fn linked_row(&self, rental: &Summary) -> Option<&'a Row> {
        self.record.content.row(rental.row.as_ref().filter(|_| self.viewer.is_some())?)
    }

    /// An approval keeps what its budgets had left, which on a screen could pass for today's figure.
    fn budget_label(&self) -> &'static str {
        if self.viewer.is_some() && self.record.state.review == ReviewState::Approved {
            "Budget at approval"
        } else {
            "Budget"
        }
    }

    pub fn cautions_shown(&self) -> usize {
        match self.viewer {
            Some(_) => PAGE,
            None if self.differences.is_empty() => MAX_CAUTIONS + MAX_CHANGES + 1,
            None => MAX_CAUTIONS,
        }
    }

    /// The first few. An item takes a new date with every change, so dates are left out unless there is nothing else.
    fn shown(&self, difference: &Difference<'a>) -> Changes {
        let is_a_date = |change: &Change| change.address.as_ref().is_some_and(FieldRef::is_dated);
        let has_only_dates = difference.changes.iter().all(is_a_date);
        let telling = difference.changes.iter().filter(|change| has_only_dates || !is_a_date(change));
        Changes::in_brief(telling.take(MAX_CHANGES), &self.record.content)
    }
}

fn address(row: &Row, item: &Item) -> FieldRef {
    Part::Section(row.id.clone(), item.section).at("")
}

fn is_unfinished(item: &Item) -> bool {
    item.severity.is_some_and(Severity::blocks) && !item.lacks_only_its_date
}

/// Its class, its sign and its words, so that colour is never alone.
fn sign(item: &Item) -> (&'static str, &'static str, &'static str) {
    match item.severity {
        Some(Severity::Blank | Severity::Invalid) => ("unfinished", "", "Not finished"),
        Some(Severity::Warning) => ("warned", "!", "Written, with a warning"),
        Some(Severity::LeftOut) | None => ("done", "✓", "Written"),
    }
}
