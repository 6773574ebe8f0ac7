//! Approved money by month: in the home currency where it has a rate, and else in its own.

use askama::Template;
use axum::extract::Path;
use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        calendar::{format_month, read_date},
        cost::words,
        money::{Currency, Money},
        number::format_rounded,
        rental::{Spending, month_of, next_month},
    },
    paths::Tab,
    store::portfolio::{self, Part},
    web::{
        Error, Form, Page, Result, Viewer,
        pager::{PAGE, Pager},
    },
};

const MONTHS: usize = 12;

/// One currency, from this month on.
pub struct MonthTable {
    pub currency: Currency,
    /// What must be said beside the currency. Empty without a home currency.
    pub remark: String,
    /// Each month that has any money, then their total.
    pub sums: Vec<Sum>,
}

pub struct Sum {
    pub label: String,
    pub link: String,
    pub spending: Spending,
    /// Whether it is one month, and so can be drawn beside the others.
    is_month: bool,
}

impl Sum {
    pub fn amounts(&self) -> [Decimal; 2] {
        [self.spending.committed, self.spending.flexible]
    }
}

impl MonthTable {
    pub async fn all(viewer: &Viewer) -> Result<Vec<Self>> {
        let first = month_of(viewer.today());
        let later = std::iter::successors(Some(first), |&month| next_month(month)).nth(MONTHS).unwrap_or(Date::MAX);
        let sums = portfolio::spending(viewer.store(), viewer.conversion(), first, later).await?;
        let home = viewer.organisation.policy.currency();
        let mut originals = Vec::new();
        if home.is_some() {
            originals = portfolio::converted_from(viewer.store(), viewer.conversion(), first).await?;
        }
        let remark = |currency| match home {
            Some(home) if home != currency => format!("No exchange rate, so not in the {home} sums"),
            Some(_) if !originals.is_empty() => format!("With {}", words::list(originals.iter().map(Money::to_string))),
            _ => String::new(),
        };
        let table = |sums: &[(Currency, Date, Spending)]| {
            let currency = sums[0].0;
            let sum = |from: Date, is_month, spending| Sum {
                label: if is_month { format_month(from) } else { format!("From {}", format_month(from)) },
                link: format!("/portfolio/money/{currency}?{}={from}", if is_month { "month" } else { "from" }),
                spending,
                is_month,
            };
            let total = sums.iter().fold(Spending::default(), |total, &(.., spending)| total + spending);
            let months = sums.iter().map(|&(_, month, spending)| sum(month, month < later, spending));
            Self {
                currency,
                remark: remark(currency),
                sums: months.chain([Sum { label: "In all".into(), ..sum(first, false, total) }]).collect(),
            }
        };
        let mut tables: Vec<_> = sums.chunk_by(|one, next| one.0 == next.0).map(table).collect();
        tables.sort_by_key(|table| Some(table.currency) != home);
        Ok(tables)
    }

    pub fn show(&self, amount: &Decimal) -> String {
        format_rounded(*amount, self.currency.decimals())
    }

    /// The widths of a month's committed and flexible money, in per cent of the largest month.
    pub fn bar(&self, sum: &Sum) -> Option<(Decimal, Decimal)> {
        let months = self.sums.iter().filter(|sum| sum.is_month);
        let largest = months.map(|sum| sum.spending.total()).max().filter(|_| sum.is_month)?;
        let width = |amount: Decimal| Some((amount.checked_div(largest)? * Decimal::ONE_HUNDRED).round_dp(1));
        width(sum.spending.committed).zip(width(sum.spending.flexible))
    }
}

#[derive(Template)]
#[template(path = "portfolio/money.html")]
struct Records<'a> {
    title: &'a str,
    currency: Currency,
    records: Vec<Part<Spending>>,
    pager: Pager,
}

/// The records behind one sum.
pub async fn records(viewer: Viewer, Path(currency): Path<Currency>, query: Form) -> Result<Page> {
    let month = |name| read_date(query.text(name)).ok().map(month_of);
    let (title, months) = match (month("month"), month("from")) {
        (Some(month), _) => (format!("{currency} in {}", format_month(month)), (month, Some(month))),
        (_, Some(from)) => (format!("{currency} from {}", format_month(from)), (from, None)),
        _ => return Err(Error::NotFound),
    };
    let after = query.after();
    let mut records =
        portfolio::spenders(viewer.store(), viewer.conversion(), currency, months, after, PAGE + 1).await?;
    let pager = Pager::cut(&query, &mut records, |part| part.number);
    let body = Records { title: &title, currency, records, pager };
    Ok(viewer.page(&title, &body).under("/portfolio"))
}
