//! A record's first page: its brief, beside the next step.

use std::collections::HashSet;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Redirect, Response},
};
use uuid::Uuid;

use super::{
    answers,
    next_steps::{MAX_STEPS, NextStep, next_steps, warnings},
};
use crate::{
    domain::{
        access::{Account, Permission},
        approval_plan::ApprovalPlan,
        brief::{self, Brief},
        calendar::format_date,
        days::Days,
        evaluation::Row,
        field::{FieldRef, Part},
        gate::{Finding, Verdict},
        record::{Number, Record, Remark, ReviewState},
        rental::Phase,
        spend::{RECORD_TAG, record_tag},
        text::count,
    },
    paths::{Tab, answers_link, edit_link, quotes_link},
    store::{accounts, notify::undelivered, records},
    web::{
        Form, Html, Page, Result, Routes, Viewer,
        asking::{AskSomeone, NoesOnRental, Waiting},
        brief::{BriefView, Difference},
        once,
        pager::{PAGE, Pager},
        rental::{self, SignedNotice},
        spend::{self, FlagNotice},
    },
};

/// More blockers than this in the side panel would bury its buttons.
const BLOCKERS_SHOWN: usize = 8;
/// Any warnings after these are acknowledged together.
pub const WARNINGS_SHOWN: usize = PAGE;
const ROWS_ON_PAGE: usize = 25;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}", Permission::Read, show).get(
        "/evaluations/{number}/review",
        Permission::Read,
        from_mail,
    )
}

#[derive(Template)]
#[template(path = "evaluation/overview.html")]
struct Overview<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    /// The next step, as far as it is filled in.
    form: &'a Form,
    days: Days,
    verdict: &'a Verdict,
    brief: BriefView<'a>,
    /// Each with its number. Empty while the brief has room for every row.
    rows: Vec<(&'a Row, usize)>,
    pager: Pager,
    duties: Html,
    flags: FlagNotice,
    undelivered: HashSet<Uuid>,
    already_spent: Html,
    last_term: Html,
    plan: ApprovalPlan,
    can_edit: bool,
    /// Those who could approve it, if the viewer can send it to them.
    reviewers: Option<Vec<Account>>,
    /// Whether the viewer is a reviewer with a decision to make.
    is_deciding: bool,
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    page(&viewer, &viewer.record(number).await?, &query.emptied()).await
}

/// Mail that reviewers have been sent links to this address.
async fn from_mail(Path(number): Path<Number>) -> Redirect {
    Redirect::to(&Tab::Overview.of(&number))
}

/// After a step from this page was refused: the record as it is now, with the form's errors.
pub async fn again(viewer: &Viewer, number: Number, mut form: Form) -> Result<Response> {
    form.move_to(Tab::Overview.of(&number));
    Ok(page(viewer, &viewer.record(number).await?, &form).await?.into_response())
}

async fn page(viewer: &Viewer, record: &Record, form: &Form) -> Result<Page> {
    let (state, store, context) = (&record.state, viewer.store(), viewer.context());
    let can_edit = viewer.can_edit(record);
    let is_deciding = viewer.may(Permission::Decide) && state.review == ReviewState::InReview;
    let mut accounts = if state.review.is_open() { accounts::reviewers(store).await? } else { Vec::new() };
    let plan = record.approval_plan(&viewer.organisation, &accounts, viewer.now);
    let mut reviewers = None;
    if can_edit && matches!(state.review, ReviewState::Draft | ReviewState::SentBack) {
        accounts.retain(|account| record.can_ask(account, &context));
        reviewers = Some(accounts);
    }
    let looked_at = if is_deciding { records::mark_viewed(store, record, viewer.account.id).await? } else { None };
    let recent = Difference::recent(viewer, record, looked_at).await?;
    let verdict = record.verdict(&context);
    let brief = Brief::of(record, verdict.findings(), &context)?;

    let unlisted = if brief.rentals.len() < record.content.rows.len() { &record.content.rows[..] } else { &[] };
    let (rows, pager) = Pager::page(&form.query(), unlisted.iter().zip(1..), ROWS_ON_PAGE);
    let body = Overview {
        viewer,
        record,
        form,
        days: viewer.days_for(record).await?,
        verdict: &verdict,
        brief: BriefView::on_screen(&brief, record, viewer, recent),
        rows,
        pager,
        duties: rental::duties_for_record(viewer, record).await?,
        flags: FlagNotice::of(viewer, record).await?,
        undelivered: undelivered::of_record(store, record).await?,
        already_spent: spend::already_spent(viewer, record).await?,
        last_term: spend::last_term(viewer, record).await?,
        plan,
        can_edit,
        reviewers,
        is_deciding,
    };
    Ok(viewer.record_page(record, Tab::Overview, &body).with_form(form))
}

impl Overview<'_> {
    /// Where to mend a field, or for those who cannot or have a decision to make, to read it.
    fn link(&self, address: &FieldRef) -> String {
        if self.can_edit && !self.is_deciding {
            edit_link(&self.record.number, address)
        } else {
            answers::link(self.record, &address.part)
        }
    }

    fn place(&self, finding: &Finding) -> String {
        self.record.content.short_label_of(&finding.address.part.at("")).unwrap_or_default()
    }

    fn is_unfinished(&self, row: &Row) -> bool {
        self.verdict.blockers().any(|finding| finding.address.part.row() == Some(&row.id))
    }

    /// Whether what was sent back has been changed since, and passes the gate.
    fn is_mended(&self, remark: &Remark) -> bool {
        self.record.state.edited_since.contains(&remark.address)
            && !self.verdict.blockers().any(|finding| finding.address == remark.address)
    }

    /// Where to go on: with what blocks, and then with what the reviewer asked for.
    fn next_link(&self, steps: &[NextStep]) -> Option<String> {
        let Some(first) = steps.first() else {
            let sent = self.record.state.sent_back.as_ref().filter(|_| self.is_sent_back())?;
            return Some(self.link(&sent.fields.iter().find(|remark| !self.is_mended(remark))?.address));
        };
        // Several things about one row are quickest on the page that has them all.
        let is_beside = |step: &NextStep| {
            step.address.part != first.address.part && step.address.part.row() == first.address.part.row()
        };
        Some(match &first.address.part {
            Part::Section(row, _) if steps.iter().any(is_beside) => self.link(&Part::Row(row.clone()).at("")),
            _ => self.link(&first.address),
        })
    }

    fn is_sent_back(&self) -> bool {
        self.record.state.review == ReviewState::SentBack
    }

    /// Why the viewer cannot approve, apart from the gate.
    fn bar(&self) -> Option<String> {
        self.record.require_approver(&self.plan, &self.viewer.context()).err().map(|refusal| refusal.to_string())
    }

    fn asks_whether_begun(&self) -> bool {
        self.verdict.warnings().any(Finding::is_passed_start)
    }
}

fn has_confirmations(steps: &[NextStep]) -> bool {
    steps.iter().any(|step| step.is_confirmation)
}
