//! The brief and the decision on one page of paper.

use askama::Template;
use axum::extract::Path;

use crate::{
    domain::{
        access::Permission,
        approval_plan::ApprovalPlan,
        brief::Brief,
        calendar::format_date,
        days::Days,
        gate::Verdict,
        record::{Number, Record, ReviewState},
        text::{at_most, count},
    },
    paths::Tab,
    web::{Page, Result, Routes, Viewer, brief::BriefView},
};

/// More would not fit on the page.
const MAX_WARNINGS: usize = 2;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/memo", Permission::Read, show)
}

#[derive(Template)]
#[template(path = "brief/memo.html")]
struct Memo<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    days: Days,
    verdict: &'a Verdict,
    plan: ApprovalPlan,
    brief: BriefView<'a>,
}

impl Memo<'_> {
    fn warnings(&self) -> String {
        let messages = self.verdict.warnings().map(|warning| warning.message.clone());
        at_most(MAX_WARNINGS, messages.collect(), "And ").join(". ")
    }
}

async fn show(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let plan = viewer.approval_plan(&record).await?;
    let days = viewer.days_for(&record).await?;
    let context = viewer.context();
    let verdict = record.verdict(&context);
    let brief = Brief::of(&record, verdict.findings(), &context)?;
    let memo = Memo {
        viewer: &viewer,
        record: &record,
        days,
        verdict: &verdict,
        plan,
        brief: BriefView::on_paper(&brief, &record),
    };
    Ok(viewer.page(&format!("{number} {} · Memo", record.title()), &memo).under("/evaluations"))
}
