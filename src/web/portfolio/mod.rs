//! All approved rentals together. Every figure is a link to the records behind it.

mod budgets;
mod money;
mod report;
mod shares;
mod timeline;

use askama::{Template, filters::HtmlSafe};
use axum::extract::Path;
use time::Date;

use self::{budgets::Budgets, money::MonthTable, shares::Shares, timeline::Timeline};
use super::{
    Error, Form, Html, Page, Result, Routes, Viewer,
    pager::{PAGE, Pager},
    spend,
};
use crate::{
    domain::{
        access::Permission::Read,
        calendar::{format_date, read_date},
        number,
        record::Number,
        rental::CopyStatus,
    },
    paths::Tab,
    store::portfolio::{self, Booked, Group},
};

const ON_TIMELINE: usize = 25;
const IN_TABLES: usize = 10;

pub fn routes() -> Routes {
    Routes::default()
        .get("/portfolio", Read, overview)
        .get(report::PAGE, Read, report::show)
        .get(report::DOWNLOAD, Read, report::download)
        .get("/portfolio/{group}", Read, list)
        .get("/portfolio/money/{currency}", Read, money::records)
        .get("/portfolio/by/{axis}", Read, shares::records)
}

#[derive(Template)]
#[template(path = "portfolio/overview.html")]
struct Overview<'a> {
    counts: Vec<i64>,
    live: Timeline<'a>,
    ending: Dated<'a>,
    outside: Dated<'a>,
    budgets: Option<Budgets>,
    month_tables: Vec<MonthTable>,
    flags: Html,
    shares: Vec<Shares>,
}

impl Overview<'_> {
    const TILES: &'static [Group] = &[Group::Running, Group::Coming, Group::Ending, Group::Renewing, Group::Outside];

    fn count(&self, group: Group) -> i64 {
        self.counts.get(group as usize).copied().unwrap_or_default()
    }

    fn shown_count(&self, group: Group) -> String {
        number::format_number(self.count(group).into())
    }
}

/// Rows with the one date that their group is about.
#[derive(Template)]
#[template(path = "portfolio/dated.html")]
struct Dated<'a> {
    group: Group,
    rows: &'a [Booked],
    today: Date,
}

impl HtmlSafe for Dated<'_> {}

async fn overview(viewer: Viewer) -> Result<Page> {
    let (store, today) = (viewer.store(), viewer.today());
    let live = portfolio::list(store, Group::Live, today, None, ON_TIMELINE).await?;
    let ending = portfolio::list(store, Group::Ending, today, None, IN_TABLES).await?;
    let outside = portfolio::list(store, Group::Outside, today, None, IN_TABLES).await?;
    let body = Overview {
        counts: portfolio::counts(store, today).await?,
        live: Timeline::new(&live, today),
        ending: Dated { group: Group::Ending, rows: &ending, today },
        outside: Dated { group: Group::Outside, rows: &outside, today },
        budgets: Budgets::load(&viewer).await?,
        month_tables: MonthTable::all(&viewer).await?,
        flags: spend::flags_for_portfolio(&viewer).await?,
        shares: Shares::all(&viewer).await?,
    };
    Ok(viewer.page("Portfolio", &body).under("/portfolio"))
}

#[derive(Template)]
#[template(path = "portfolio/list.html")]
struct List<'a> {
    group: Group,
    rows: &'a [Booked],
    today: Date,
    pager: Pager,
}

async fn list(viewer: Viewer, Path(group): Path<String>, query: Form) -> Result<Page> {
    let (group, today): (Group, _) = (group.parse().map_err(|_| Error::NotFound)?, viewer.today());
    let mut rows = portfolio::list(viewer.store(), group, today, after(query.text("after")), PAGE + 1).await?;
    let pager = Pager::cut(&query, &mut rows, |last| format!("{}~{}~{}", last.day, last.number.0, last.row_number));
    Ok(viewer.page(group.label(), &List { group, rows: &rows, today, pager }).under("/portfolio"))
}

fn after(text: &str) -> Option<(Date, Number, i32)> {
    let mut parts = text.split('~');
    Some((read_date(parts.next()?).ok()?, parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}
