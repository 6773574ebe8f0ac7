//! The rentals behind what is committed in one month.

use askama::Template;
use axum::extract::Path;

use crate::{
    domain::{
        calendar::{format_month, read_date},
        money::Currency,
        number::format_rounded,
        rental::month_of,
    },
    paths::Tab,
    store::portfolio::{self, Spender},
    web::{
        Error, Form, Page, Result, Viewer,
        pager::{PAGE, Pager},
    },
};

#[derive(Template)]
#[template(path = "portfolio/money.html")]
struct Records<'a> {
    title: &'a str,
    currency: Currency,
    records: Vec<Spender>,
    pager: Pager,
}

pub async fn records(viewer: Viewer, Path(currency): Path<Currency>, query: Form) -> Result<Page> {
    let month = month_of(read_date(query.text("month")).map_err(|_| Error::NotFound)?);
    let title = format!("{currency} in {}", format_month(month));
    let after = query.after();
    let mut records =
        portfolio::spenders(viewer.store(), viewer.conversion(), currency, month, after, PAGE + 1).await?;
    let pager = Pager::cut(&query, &mut records, |part| part.number);
    let body = Records { title: &title, currency, records, pager };
    Ok(viewer.page(&title, &body).under("/spend"))
}
