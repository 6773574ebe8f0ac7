//! A record as a task list, beside the gate's verdict.

use std::collections::HashSet;

use askama::Template;
use axum::extract::Path;
use uuid::Uuid;

use super::{
    next_steps::{MAX_STEPS, NextStep, next_steps, placed, warnings},
    tasks::{RowTasks, Status, Task},
};
use crate::{
    domain::{
        access::{Account, Permission},
        approval_plan::ApprovalPlan,
        calendar::{Zone, format_date},
        days::Days,
        evaluation::{Question, Topic},
        field::{FieldRef, Part},
        gate::Verdict,
        record::{Number, Record, Remark, ReviewState, SendBack},
    },
    paths::{Tab, comparison_link, edit_link, quotes_link},
    store::{accounts, notify::undelivered},
    web::{
        Form, Html, Page, Result, Routes, Viewer,
        amount::AmountView,
        asking::{AskSomeone, Waiting},
        once,
        pager::Pager,
        rental, spend,
    },
};

const ROWS_ON_PAGE: usize = 10;
/// Each field that was sent back also has its note on its own form.
const MAX_REMARKS: usize = 50;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}", Permission::Read, show)
}

#[derive(Template)]
#[template(path = "evaluation/overview.html")]
struct Overview<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    form: &'a Form,
    zone: Zone,
    days: Days,
    verdict: Verdict,
    rows: Vec<RowTasks<'a>>,
    pager: Pager,
    /// What the reviewer said, while the record is back with its lead.
    sent_back: Option<&'a SendBack>,
    /// What was sent back, and has not been mended since.
    open_remarks: Vec<&'a Remark>,
    duties: Html,
    undelivered: HashSet<Uuid>,
    spend: Html,
    amount: AmountView<'a>,
    plan: ApprovalPlan,
    can_edit: bool,
    /// Those who could approve it, if the viewer can send it to them.
    reviewers: Option<Vec<Account>>,
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    page(&viewer, &viewer.record(number).await?, &query).await
}

pub async fn page(viewer: &Viewer, record: &Record, form: &Form) -> Result<Page> {
    let state = &record.state;
    let context = viewer.context();
    let verdict = record.verdict(&context);
    let can_edit = viewer.can_edit(record);
    let mut accounts = if state.review.is_open() { accounts::reviewers(viewer.store()).await? } else { Vec::new() };
    let plan = record.approval_plan(&viewer.organisation, &accounts, viewer.now);
    let mut reviewers = None;
    if can_edit && matches!(state.review, ReviewState::Draft | ReviewState::SentBack) {
        accounts.retain(|account| record.can_ask(account, &context));
        reviewers = Some(accounts);
    }
    let sent_back = if state.review == ReviewState::SentBack { state.sent_back.as_ref() } else { None };
    let is_mended = |remark: &Remark| {
        state.edited_since.contains(&remark.address)
            && !verdict.blockers().any(|finding| finding.address == remark.address)
    };
    let open_remarks = sent_back.iter().flat_map(|sent| &sent.fields).filter(|remark| !is_mended(remark)).collect();

    let query = form.query();
    let count = record.content.rows.len();
    let first = query.position().min(count);
    let end = count.min(first + ROWS_ON_PAGE);
    let body = Overview {
        viewer,
        record,
        form,
        zone: record.zone(&viewer.organisation),
        days: viewer.days_for(record).await?,
        rows: (first..end).map(|at| RowTasks::of(record, at, &verdict, record.judged_on(&context))).collect(),
        verdict,
        amount: AmountView::of(record, &context),
        spend: spend::for_overview(viewer, record).await?,
        plan,
        pager: Pager::new(&query, (end < count).then_some(end)),
        sent_back,
        open_remarks,
        undelivered: undelivered::of_record(viewer.store(), record).await?,
        duties: rental::duties_for_record(viewer, record).await?,
        can_edit,
        reviewers,
    };
    Ok(viewer.record_page(record, Tab::Overview, &body).with_form(form))
}

impl Overview<'_> {
    fn base(&self) -> String {
        Tab::Overview.of(&self.record.number)
    }

    /// Where to mend a field, or for those who cannot, to read it.
    fn link(&self, address: &FieldRef) -> String {
        if self.can_edit {
            edit_link(&self.record.number, address)
        } else {
            format!("{}#{}", Tab::Review.of(&self.record.number), address.part)
        }
    }

    fn tasks(&self, parts: impl Iterator<Item = Part>) -> Vec<Task> {
        parts.filter_map(|part| Task::of(self.record, &part, &self.verdict)).collect()
    }

    fn claims(&self) -> Vec<Task> {
        self.tasks(self.record.content.claims.iter().map(|claim| Part::Claim(claim.id.clone())))
    }

    fn answers(&self) -> Vec<Task> {
        self.tasks(Question::ALL.iter().copied().map(Part::Answer))
    }

    fn own_answers(&self) -> Vec<Task> {
        let policy = self.record.policy(&self.viewer.organisation);
        self.tasks(policy.questions_of(&self.record.content, self.verdict.findings()).map(|question| question.part()))
    }

    fn notes(&self) -> Vec<Task> {
        let written = Topic::ALL.iter().filter(|topic| self.record.content.diligence.contains_key(topic));
        self.tasks(written.copied().map(Part::Note))
    }

    fn has_several_rows(&self) -> bool {
        self.record.content.rows.len() > 1
    }

    fn steps(&self) -> Vec<NextStep> {
        next_steps(&self.record.content, &self.verdict)
    }

    fn warnings(&self) -> Vec<NextStep> {
        warnings(&self.record.content, &self.verdict)
    }

    fn is_open(&self, remark: &Remark) -> bool {
        self.open_remarks.iter().any(|open| open.address == remark.address)
    }

    fn is_sent_back(&self, part: &Part) -> bool {
        self.open_remarks.iter().any(|remark| remark.address.part == *part)
    }

    /// Where to go on: with what blocks, and then with what the reviewer asked for.
    fn next_link(&self) -> Option<String> {
        let steps = self.steps();
        let Some(first) = steps.first() else { return Some(self.link(&self.open_remarks.first()?.address)) };
        // Several things about one row are quickest on the page that has them all.
        let is_beside = |step: &NextStep| {
            step.address.part != first.address.part && step.address.part.row() == first.address.part.row()
        };
        Some(match &first.address.part {
            Part::Section(row, _) if steps.iter().any(is_beside) => self.link(&Part::Row(row.clone()).at("")),
            _ => self.link(&first.address),
        })
    }
}
