//! The brief as it stands at the top of the review, on the memo and on the dossier's first page.

use askama::{Template, filters::HtmlSafe};

use super::changes::Changes;
use crate::domain::{
    brief::{Brief, Item},
    calendar::format_date,
    change::Change,
    field::Kind,
    gate::Severity,
    record::Record,
};

/// More of either would not fit on the memo's one page.
pub const MAX_CAUTIONS: usize = 3;
const MAX_CHANGES: usize = 5;

#[derive(Template)]
#[template(path = "brief/brief.html")]
pub struct BriefView<'a> {
    brief: &'a Brief,
    record: &'a Record,
    differences: Vec<Difference<'a>>,
    /// Paper has no links.
    has_links: bool,
}

impl HtmlSafe for BriefView<'_> {}

/// What has changed since an earlier version.
#[derive(Clone, Copy)]
pub struct Difference<'a> {
    pub heading: &'static str,
    pub since: i32,
    pub changes: &'a [Change],
}

impl<'a> BriefView<'a> {
    pub fn on_paper(brief: &'a Brief, record: &'a Record) -> Self {
        let since = record.state.approval.as_ref().map_or(0, |approval| approval.version);
        let amendment = brief.amendment.as_deref();
        let amendment = amendment.map(|changes| Difference { heading: "What this amendment changes", since, changes });
        Self { brief, record, differences: Vec::from_iter(amendment), has_links: false }
    }

    /// `recent` is what this reader has not seen yet.
    pub fn on_review(brief: &'a Brief, record: &'a Record, recent: Option<Difference<'a>>) -> Self {
        let amendment = Self::on_paper(brief, record).differences;
        Self { brief, record, differences: recent.into_iter().chain(amendment).collect(), has_links: true }
    }

    pub fn cautions(&self) -> &[String] {
        &self.brief.cautions
    }

    /// The amount up to its cents, and those.
    fn amount(&self) -> (&str, &str) {
        let amount = self.brief.amount.as_str();
        let cents = if amount.contains(" and ") { None } else { amount.rfind('.') };
        amount.split_at(cents.unwrap_or(amount.len()))
    }

    /// The first few. An item takes a new date with every change, so dates are left out unless there is nothing else.
    fn shown(&self, difference: &Difference<'a>) -> Changes {
        let is_a_date = |change: &Change| {
            change.address.as_ref().and_then(|address| address.field()).is_some_and(|field| field.kind == Kind::Dated)
        };
        let has_only_dates = difference.changes.iter().all(is_a_date);
        let telling = difference.changes.iter().filter(|change| has_only_dates || !is_a_date(change));
        Changes::in_brief(telling.take(MAX_CHANGES), &self.record.content)
    }
}

/// Its class, its sign and its words, so that colour is never alone.
fn sign(item: &Item) -> (&'static str, &'static str, &'static str) {
    match item.severity {
        Some(Severity::Blank | Severity::Invalid) => ("unfinished", "", "Not finished"),
        Some(Severity::Warning) => ("warned", "!", "Written, with a warning"),
        Some(Severity::LeftOut) | None => ("done", "✓", "Written"),
    }
}
