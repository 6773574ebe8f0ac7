//! The bills that count, and one bill with what it holds and what it replaced.

use std::cmp::Reverse;

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use super::{
    frame::{self, BILLS, OVERVIEW, in_period},
    views::{Groups, Totals},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        calendar::Zone,
        evidence::File,
        money::Costs,
        spend::{Bill, Entered, Group, Ledger},
    },
    store::{bills, ledger, spend::Books},
    web::{
        Error, Form, Page, Result, Routes, Viewer, done, evidence,
        pager::{PAGE, Pager},
    },
};

const SHOWN: usize = 50;

pub fn routes() -> Routes {
    Routes::default()
        .get(BILLS, Read, list)
        .get("/spend/bills/{bill}", Read, show)
        .get("/spend/bills/{bill}/file", Read, download)
        .post("/spend/bills/{bill}/remove", Write, remove)
}

#[derive(Template)]
#[template(path = "spend/bills.html")]
struct List<'a> {
    bills: Vec<&'a Entered<Bill>>,
    zone: Zone,
    pager: Pager,
}

/// One that later bills have left nothing of is only on their pages.
async fn list(viewer: Viewer, query: Form) -> Result<Page> {
    let ledger = ledger::now(viewer.store()).await?;
    let mut bills = ledger.latest_deliveries();
    bills.sort_by_key(|bill| Reverse((bill.is_in_force(), bill.item.days.first, bill.seq)));
    let (bills, pager) = Pager::page(&query, bills.into_iter(), PAGE);
    Ok(frame::tab(&viewer, BILLS, &List { bills, zone: viewer.organisation.time_zone, pager }))
}

#[derive(Template)]
#[template(path = "spend/bill.html")]
struct One<'a> {
    form: &'a Form,
    ledger: &'a Ledger,
    bill: &'a Entered<Bill>,
    file: Option<&'a File>,
    zone: Zone,
    is_lead: bool,
    is_partly_replaced: bool,
    totals: Totals,
    covered: Groups<'a>,
    uncovered: Groups<'a>,
}

impl One<'_> {
    /// The newest first.
    fn other_deliveries(&self) -> Vec<&Entered<Bill>> {
        let this = &self.bill.item;
        let others = self.ledger.bills.iter().rev().filter(|it| it.item.id != this.id && it.item.is_delivery_of(this));
        others.take(SHOWN).collect()
    }

    fn spend_link(&self) -> String {
        in_period(OVERVIEW, self.bill.item.charged.unwrap_or(self.bill.item.days))
    }
}

async fn page(viewer: &Viewer, id: Uuid, form: &Form) -> Result<Page> {
    let mut books = Books::now(viewer.store()).await?;
    let report = books.report_on(id).await?;
    let bill = books.ledger.bill(id).ok_or(Error::NotFound)?;
    let held: Costs = report.groups().map(Group::cost).collect();
    let body = One {
        form,
        ledger: &books.ledger,
        bill,
        file: books.ledger.file_of(bill),
        zone: viewer.organisation.time_zone,
        is_lead: viewer.may(Write),
        is_partly_replaced: bill.item.totals.iter().any(|money| held.of(money.currency) != money.amount),
        totals: Totals::of(&report),
        covered: Groups::largest(report.groups().filter(|group| group.reason.is_none()), SHOWN),
        uncovered: Groups::largest(report.uncovered().into_iter(), SHOWN),
    };
    Ok(frame::step(viewer, BILLS, &bill.item.name(), &body).with_form(form))
}

async fn show(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Page> {
    page(&viewer, id, &Form::default()).await
}

async fn download(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Response> {
    let ledger = ledger::now(viewer.store()).await?;
    let invoice = ledger.bill(id).filter(|bill| bill.item.is_invoice());
    evidence::download(viewer.store(), invoice.and_then(|bill| ledger.file_of(bill)).ok_or(Error::NotFound)?).await
}

async fn remove(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response> {
    let outcome = bills::remove(viewer.store(), viewer.account.id, id, form.text("reason")).await;
    Ok(match form.take_errors(outcome)? {
        Some(()) => done(BILLS, "Removed the bill. The history keeps it."),
        None => page(&viewer, id, &form).await?.into_response(),
    })
}
