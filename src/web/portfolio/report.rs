//! A month's report: one page to print, and the same in full as a file.

use askama::Template;
use axum::response::Response;
use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        calendar::{format_date, format_month, read_date},
        money::{Currency, Money},
        number::format_rounded,
        rental::{month_of, next_month},
        spend::Span,
        text::count,
    },
    paths::Tab,
    store::month_report::MonthReport,
    web::{Error, Form, Page, Result, Viewer, spend::as_csv},
};

pub const PAGE: &str = "/portfolio/report";
pub const DOWNLOAD: &str = "/portfolio/report.csv";

// So many lines of each list fit on one sheet of paper together.
const TEAMS: usize = 8;
const PROVIDERS: usize = 6;
const BUDGETS: usize = 6;
const NOTICES: usize = 5;
const GAPS: usize = 3;

#[derive(Template)]
#[template(path = "portfolio/report.html")]
struct Sheet<'a> {
    viewer: &'a Viewer,
    report: &'a MonthReport,
    /// Set if all the sums are in one currency. Otherwise each names its own.
    currency: Option<Currency>,
}

impl Sheet<'_> {
    fn show(&self, money: Money) -> String {
        match self.currency {
            Some(currency) if currency == money.currency => format_rounded(money.amount, currency.decimals()),
            _ => money.to_string(),
        }
    }

    fn previous(&self) -> Option<Date> {
        self.report.month.first.previous_day().map(month_of).filter(|day| day.year() >= 1)
    }

    fn next(&self) -> Option<Date> {
        next_month(self.report.month.first)
    }

    /// What the figures leave out, in sentences without their full stops.
    fn remarks(&self) -> Vec<String> {
        let MonthReport { figures, spend, budgets, unpriced, .. } = self.report;
        let gaps = &spend.gaps;
        let mut remarks = Vec::new();
        if let Some(home) = &self.viewer.organisation.policy.home {
            let foreign = figures.totals.iter().filter(|total| total.currency != home.currency);
            let foreign: Vec<_> = foreign.map(|total| total.currency.code()).collect();
            if !foreign.is_empty() {
                remarks.push(format!("With no exchange rate, and so shown apart: {}", foreign.join(", ")));
            }
        }
        if *unpriced > 0 {
            remarks.push(format!(
                "Not in what is committed: {} with no price",
                count(unpriced.unsigned_abs() as usize, "rental")
            ));
        }
        remarks.extend(gaps.iter().take(GAPS).map(|gap| format!("No bill yet: {gap}")));
        let left_out = [(gaps.len(), GAPS), (budgets.len(), BUDGETS), (self.report.notices.len(), NOTICES)];
        let left_out: usize = left_out.iter().map(|(all, shown)| all.saturating_sub(*shown)).sum();
        if left_out > 0 {
            remarks.push(format!(
                "The download has {} of budgets, notices and missing bills",
                count(left_out, "more line")
            ));
        }
        remarks
    }
}

/// `2027-01`, as an address has it.
fn spelling(month: Date) -> String {
    format!("{:04}-{:02}", month.year(), u8::from(month.month()))
}

async fn read(viewer: &Viewer, query: &Form) -> Result<MonthReport> {
    let day = match query.text("month") {
        "" => viewer.today(),
        month => read_date(&format!("{month}-01")).map_err(|_| Error::NotFound)?,
    };
    Ok(MonthReport::read(viewer.store(), viewer.conversion(), Span::month_of(day)).await?)
}

pub async fn show(viewer: Viewer, query: Form) -> Result<Page> {
    let report = read(&viewer, &query).await?;
    let currency = if let [only] = &report.figures.totals[..] { Some(only.currency) } else { None };
    let title = format!("GPU report for {}", format_month(report.month.first));
    Ok(viewer.page(&title, &Sheet { viewer: &viewer, report: &report, currency }).under("/spend"))
}

pub async fn download(viewer: Viewer, query: Form) -> Result<Response> {
    let report = read(&viewer, &query).await?;
    as_csv(&report, &format!("rentgate-report-{}.csv", spelling(report.month.first)))
}
