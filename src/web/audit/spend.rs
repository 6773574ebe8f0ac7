//! An auditor's period: every rental that was active in it, the spend without an approval, and what has no bill.

use askama::Template;

use super::{filter, period::Usual};
use crate::{
    domain::{
        access::Permission,
        calendar::format_date,
        record::Number,
        spend::{Report, Span},
    },
    store::{
        audit::Snapshot,
        spend::{
            Books,
            rentals::{self, ActiveRental},
        },
    },
    web::{
        Form, Page, Result, Routes, Viewer,
        pager::{self, Pager},
        spend::views::{Groups, NoBill, Totals},
    },
};

pub const PAGE: &str = "/audit/spend";

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, show)
}

#[derive(Template)]
#[template(path = "audit/spend.html")]
struct Period<'a> {
    form: &'a Form,
    usual: Usual,
    report: &'a Report,
    totals: Totals,
    rentals: Vec<ActiveRental>,
    pager: Pager,
    uncovered: Groups<'a>,
    signed: Groups<'a>,
}

impl Period<'_> {
    fn began_unapproved(&self, rental: &ActiveRental) -> bool {
        rental.window.is_some_and(|window| Some(window.first) < rental.first_approved)
    }

    /// What stands in place of a sum, or under it.
    fn note_on_bills(&self, rental: &ActiveRental) -> &'static str {
        match (rental.spend.is_empty(), rental.gaps.is_empty()) {
            (true, true) => "No line is tagged or matched",
            (true, false) => "No bill",
            (false, false) => "Some days have no bill",
            (false, true) => "",
        }
    }
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let selection = filter::period(&mut form);
    let as_of = filter::as_of(&viewer, &mut form);
    let mut report = Report::new(Span::between(selection.from, selection.to), None);
    let mut rentals = Vec::new();
    if form.is_valid() {
        let mut snapshot = Snapshot::now(viewer.store()).await?;
        if let Some(day) = as_of {
            snapshot = snapshot.as_of(day).await?;
        }
        let mut books = Books::at(&snapshot).await?;
        report = books.report(report.period).await?;
        let mut next = Some(form.after().unwrap_or(Number(0)));
        while let Some(after) = next.filter(|_| rentals.len() <= pager::PAGE) {
            let (found, further) = rentals::active(&books, &selection, &report, after).await?;
            rentals.extend(found);
            next = further;
        }
    }
    let pager = Pager::cut(&form, &mut rentals, |last| last.number);
    let body = Period {
        form: &form,
        usual: Usual::on(PAGE, &viewer, &form),
        report: &report,
        totals: Totals::of(&report),
        rentals,
        pager,
        uncovered: Groups::largest(report.uncovered().into_iter().filter(|group| !group.is_signed()), pager::PAGE),
        signed: Groups::largest(report.groups().filter(|group| group.is_signed()), pager::PAGE),
    };
    Ok(super::page(&viewer, PAGE, &form, &body))
}
