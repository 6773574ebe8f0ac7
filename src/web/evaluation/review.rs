//! The brief beside the decision, with all else folded below.

use askama::Template;
use axum::extract::Path;

use super::Answers;
use crate::{
    domain::{
        access::Permission,
        approval_plan::ApprovalPlan,
        brief::Brief,
        calendar::format_date,
        change::{self, Change},
        days::Days,
        evidence::{Attachment, Subject},
        field::{Label, Part},
        gate::{Finding, Verdict},
        record::{Number, Record, ReviewState},
    },
    paths::Tab,
    store::records,
    web::{
        Form, Html, Page, Result, Routes, Viewer,
        amount::AmountView,
        brief::{BriefView, Difference, MAX_CAUTIONS},
        comparison, once,
        pager::PAGE,
    },
};

/// More blockers than this in the side panel would bury its buttons.
const BLOCKERS_SHOWN: usize = 8;
/// Any warnings after these are acknowledged together.
pub const WARNINGS_SHOWN: usize = PAGE;
/// With more rows and quotes than this together, the page links to each row's costs and does not hold them.
const MAX_COMPARED: usize = 30;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/review", Permission::Read, show)
}

#[derive(Template)]
#[template(path = "evaluation/review.html")]
struct Review<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    days: Days,
    /// The decision, as far as it is filled in.
    form: &'a Form,
    query: &'a Form,
    verdict: &'a Verdict,
    plan: ApprovalPlan,
    brief: BriefView<'a>,
    further_cautions: &'a [String],
    checklist: Answers<'a>,
    answers: Answers<'a>,
    /// None for a record that is too large to compare on this page.
    costs: Option<(AmountView<'a>, Html)>,
    /// Whether the viewer is a reviewer with a decision to make.
    is_deciding: bool,
    /// Why they cannot approve, apart from the gate.
    bar: Option<String>,
}

/// What has changed since this reviewer's last look, or else since it was sent back.
struct Recent {
    heading: &'static str,
    since: i32,
    changes: Vec<Change>,
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    page(&viewer, &viewer.record(number).await?, &Form::default(), &query).await
}

pub async fn page(viewer: &Viewer, record: &Record, form: &Form, query: &Form) -> Result<Page> {
    let context = viewer.context();
    let is_deciding = viewer.may(Permission::Decide) && record.state.review == ReviewState::InReview;
    let recent = recent(viewer, record, is_deciding).await?;
    let plan = viewer.approval_plan(record).await?;
    let days = viewer.days_for(record).await?;
    let verdict = record.verdict(&context);
    let brief = Brief::of(record, verdict.findings(), &context)?;

    let recent = recent.as_ref().map(|it| Difference { heading: it.heading, since: it.since, changes: &it.changes });
    let changed = recent.map(|recent| recent.changes).or(brief.amendment.as_deref()).unwrap_or_default();
    let answers = |query: &Form, is_wanted: fn(&Part) -> bool| {
        Answers::page_of(&record.content, verdict.findings(), query, is_wanted)
            .written_by(&record.state.written, record.zone(&viewer.organisation))
            .marking(changed)
            .discussing(viewer.may(Permission::Discuss).then_some(record.number))
    };
    let mut costs = None;
    if record.content.rows.iter().map(|row| 1 + row.quotes.len()).sum::<usize>() <= MAX_COMPARED {
        costs = Some((AmountView::of(record, &context), comparison::for_review(viewer, record)?));
    }
    let body = Review {
        viewer,
        record,
        days,
        form,
        query,
        verdict: &verdict,
        brief: BriefView::on_review(&brief, record, recent),
        further_cautions: brief.cautions.get(MAX_CAUTIONS..).unwrap_or_default(),
        checklist: answers(&Form::default(), |part| matches!(part, Part::Answer(_))),
        answers: answers(query, |part| !matches!(part, Part::Answer(_))),
        costs,
        is_deciding,
        bar: record.require_approver(&plan, &context).err().map(|refusal| refusal.to_string()),
        plan,
    };
    Ok(viewer.record_page(record, Tab::Review, &body).with_form(form))
}

async fn recent(viewer: &Viewer, record: &Record, is_deciding: bool) -> Result<Option<Recent>> {
    let state = &record.state;
    let looked_at =
        if is_deciding { records::mark_viewed(viewer.store(), record, viewer.account.id).await? } else { None };
    let approved_at = state.approval.as_ref().map_or(0, |approval| approval.version);
    let (heading, since) = match (looked_at, &state.sent_back) {
        (Some(version), _) if version > approved_at => ("Changed since your last look", version),
        (_, Some(sent)) => ("Changed since it was sent back", sent.version),
        _ => return Ok(None),
    };
    let changes = change::between(&*records::version(viewer.store(), record, since).await?, &record.content);
    Ok(Some(Recent { heading, since, changes }))
}

impl Review<'_> {
    fn label(&self, label: &Label, part: &Part) -> String {
        self.record.content.shortened(label, part)
    }

    fn subject(&self, attached: &Attachment) -> String {
        let now = match &attached.subject {
            Subject::Part(part) => self.record.content.short_label_of(&part.at("")),
            Subject::Duty(_) => None,
        };
        now.unwrap_or_else(|| attached.label.clone())
    }

    fn place(&self, finding: &Finding) -> String {
        self.record.content.short_label_of(&finding.address.part.at("")).unwrap_or_default()
    }

    /// Where its answer is: on this page, or at the top of a later one.
    fn link(&self, finding: &Finding) -> String {
        let part = &finding.address.part;
        if self.answers.shows(part) || self.checklist.shows(part) {
            return format!("#{part}");
        }
        let position = self.record.content.located_parts().position(|located| located.part == *part).unwrap_or(0);
        format!("{}?after={position}#{part}", Tab::Review.of(&self.record.number))
    }

    fn asks_whether_begun(&self) -> bool {
        self.verdict.warnings().any(Finding::is_passed_start)
    }
}
