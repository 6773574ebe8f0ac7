//! The money of a period in one place: the budget, what is committed, what was billed, and what nobody approved.

use std::collections::BTreeSet;

use askama::Template;
use axum::{
    http::header,
    response::{IntoResponse, Response},
};
use rust_decimal::Decimal;
use time::Date;

use super::{
    frame::{self, OVERVIEW, in_period, period_of},
    months::Months,
    views::{Groups, NoBill, Totals},
};
use crate::{
    domain::{
        access::Permission,
        budget::allowance,
        calendar::format_date,
        cost::words::{self, whole_money},
        money::Money,
        month_report::Figures,
        spend::Span,
        text::count,
    },
    export,
    store::month_report::MonthReport,
    web::{
        Error, Form, Page, Result, Routes, Viewer,
        pager::{PAGE, Pager},
        period::Usual,
    },
};

const DOWNLOAD: &str = "/spend.csv";
const COVERED_SHOWN: usize = 20;
/// The download has the other teams and providers.
const SHARES_SHOWN: usize = 20;

pub fn routes() -> Routes {
    Routes::default().get(OVERVIEW, Permission::Read, show).get(DOWNLOAD, Permission::Read, download)
}

#[derive(Template)]
#[template(path = "spend/overview.html")]
struct Overview<'a> {
    viewer: &'a Viewer,
    form: &'a Form,
    usual: Usual,
    report: &'a MonthReport,
    charts: Vec<Months>,
    uncovered: Groups<'a>,
    signed: Groups<'a>,
    covered: Groups<'a>,
    pager: Pager,
}

/// Unless another is asked for: the months of the budget that runs today, or else all time.
fn read_period(viewer: &Viewer, form: &mut Form) -> Span {
    let today = viewer.today();
    let running = viewer.organisation.policy.budgets.iter().filter(|it| it.meets(today, today));
    let is_asked_for = ["period", "from", "to"].iter().any(|input| form.has(input));
    if let Some(budget) = running.max_by_key(|it| (it.is_for_all(), it.to - it.from)).filter(|_| !is_asked_for) {
        let months = Span { first: budget.from, last: budget.to }.in_whole_months();
        form.set("from", months.first);
        form.set("to", months.last);
    }
    period_of(form)
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let period = read_period(&viewer, &mut form);
    // With a fault in its days, the page shows only that.
    let period = if form.is_valid() { period } else { Span::one(viewer.today()) };
    let report = MonthReport::read(viewer.store(), viewer.conversion(), period).await?;
    let spend = &report.spend;
    let policy = &viewer.organisation.policy;
    let chart = |total: &Figures| {
        let budgets = if policy.currency() == Some(total.currency) { &policy.budgets[..] } else { &[] };
        Months::of(&report, total.currency, budgets, viewer.today())
    };

    let uncovered = spend.uncovered().into_iter().filter(|group| !group.is_signed());
    let query = if period == Span::ALL { form.clone().with("period", "/") } else { form.clone() };
    let (uncovered, pager) = Pager::page(&query, uncovered, PAGE);
    let body = Overview {
        viewer: &viewer,
        form: &form,
        usual: Usual::on(OVERVIEW, &viewer, &form),
        report: &report,
        charts: report.figures.totals.iter().filter_map(chart).collect(),
        uncovered: Groups::new(uncovered, viewer.may(Permission::Write).then_some(period))
            .naming_providers(viewer.may(Permission::NameProviders)),
        signed: Groups::largest(spend.groups().filter(|group| group.is_signed()), COVERED_SHOWN),
        covered: Groups::largest(spend.groups().filter(|group| group.reason.is_none()), COVERED_SHOWN),
        pager,
    };
    Ok(frame::tab(&viewer, OVERVIEW, &body).with_form(&form))
}

async fn download(viewer: Viewer, mut query: Form) -> Result<Response> {
    let period = period_of(&mut query);
    if !query.is_valid() {
        return Err(Error::NotFound);
    }
    as_csv(&MonthReport::read(viewer.store(), viewer.conversion(), period).await?, "rentgate-money.csv")
}

pub fn as_csv(report: &MonthReport, name: &str) -> Result<Response> {
    let disposition = format!("attachment; filename=\"{name}\"");
    let headers = [(header::CONTENT_TYPE, "text/csv; charset=utf-8"), (header::CONTENT_DISPOSITION, &disposition)];
    Ok((headers, export::month_report::to_csv(report)?).into_response())
}

impl Overview<'_> {
    /// For the same months as what is committed.
    fn budget(&self) -> Option<Money> {
        let policy = &self.viewer.organisation.policy;
        let Span { first, last } = self.report.month.in_whole_months();
        Some(Money { amount: allowance(&policy.budgets, first, last)?, currency: policy.currency()? })
    }

    /// What is committed and billed is everyone's, so budgets of single teams say whose they are.
    fn budget_holders(&self) -> Option<String> {
        let budgets = &self.report.budgets;
        let teams = BTreeSet::from_iter(budgets.iter().map(|(budget, _)| budget.holder()));
        match teams.len() {
            _ if budgets.iter().any(|(budget, _)| budget.is_for_all()) => None,
            ..=2 => Some(format!("Only of {}", words::list(teams))),
            several => Some(format!("Only of {several} teams")),
        }
    }

    /// The whole months that budgets and commitments count by, if the period is not made of such.
    fn other_days(&self) -> Option<String> {
        let months = self.report.month.in_whole_months();
        (months != self.report.month).then(|| match (months.first, months.last) {
            (Date::MIN, last) => format!("Up to {}", format_date(last)),
            (first, Date::MAX) => format!("From {}", format_date(first)),
            _ => months.to_string(),
        })
    }

    fn show(&self, money: Money) -> String {
        whole_money(money)
    }

    /// What the figures include and leave out, in sentences without their full stops.
    fn remarks(&self) -> Vec<String> {
        let MonthReport { month: period, budgets, converted, unpriced, spend, .. } = self.report;
        let mut remarks = Vec::new();
        if budgets.iter().any(|(budget, _)| budget.from < period.first || period.last < budget.to) {
            remarks.push("A budget that runs longer counts by its share of these months".into());
        }
        if !converted.is_empty() {
            remarks.push(format!("What is committed includes {}", words::list(converted.iter().map(Money::to_string))));
        }
        if *unpriced > 0 {
            remarks.push(format!("Not counted as committed: {} with no price", count(*unpriced as usize, "rental")));
        }
        let by_hours_only = spend.totals_at_home().into_iter().filter_map(|total| total.by_hours_only_money());
        remarks.extend(by_hours_only.map(|part| format!("Of what was billed, {part} is covered by hours only")));
        remarks.extend(Totals::of(spend).remarks);
        remarks
    }

    /// Whether bills lie before a period that the viewer may not have chosen.
    fn has_earlier_bills(&self) -> bool {
        self.report.billed_days.is_some_and(|days| days.first < self.report.month.first)
    }

    fn is_empty(&self) -> bool {
        self.report.figures.totals.is_empty() && self.budget().is_none()
    }
}
