//! The spend of a period, with what nobody approved first.

use askama::Template;

use super::{
    frame::{self, OVERVIEW},
    views::{BilledShares, Groups, NoBill, Totals},
};
use crate::{
    domain::{
        access::Permission,
        spend::{Reason, Report, Span},
    },
    store::spend::Books,
    web::{
        Form, Page, Result, Routes, Viewer,
        pager::{PAGE, Pager},
        period::{self, Usual},
    },
};

const COVERED_SHOWN: usize = 20;

pub fn routes() -> Routes {
    Routes::default().get(OVERVIEW, Permission::Read, show)
}

#[derive(Template)]
#[template(path = "spend/overview.html")]
struct Overview<'a> {
    form: &'a Form,
    usual: Usual,
    has_any_bill: bool,
    report: &'a Report,
    totals: Totals,
    uncovered: Groups<'a>,
    signed: Groups<'a>,
    covered: Groups<'a>,
    pager: Pager,
    names_providers: bool,
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let (from, to) = period::read(&mut form);
    let period = Span::between(from, to);
    let mut books = Books::now(viewer.store()).await?;
    let report = if form.is_valid() { books.report(period).await? } else { Report::new(period, None) };

    let after = form.position();
    let mut uncovered: Vec<_> =
        report.uncovered().into_iter().filter(|group| !group.is_signed()).skip(after).take(PAGE + 1).collect();
    let pager = Pager::cut(&form, &mut uncovered, |_| after + PAGE);
    let body = Overview {
        form: &form,
        usual: Usual::on(OVERVIEW, &viewer, &form),
        has_any_bill: books.ledger.bills_in_force().next().is_some(),
        report: &report,
        totals: Totals::of(&report),
        uncovered: Groups::new(uncovered, viewer.may(Permission::Write).then_some(period))
            .naming_providers(viewer.may(Permission::NameProviders)),
        signed: Groups::largest(report.groups().filter(|group| group.is_signed()), COVERED_SHOWN),
        covered: Groups::largest(report.groups().filter(|group| group.reason.is_none()), COVERED_SHOWN),
        pager,
        names_providers: viewer.may(Permission::NameProviders),
    };
    Ok(frame::tab(&viewer, OVERVIEW, &body).with_form(&form))
}
