//! Approved money by team and by provider, and the records behind each sum.

use askama::{Template, filters::HtmlSafe};
use axum::extract::Path;
use url::form_urlencoded;

use crate::{
    domain::money::{Currency, Money},
    paths::Tab,
    store::{
        portfolio::Part,
        spend::shares::{self, Axis, Share},
    },
    web::{
        Error, Form, Page, Result, Viewer,
        pager::{PAGE, Pager},
    },
};

#[derive(Template)]
#[template(path = "portfolio/shares.html")]
pub struct Shares {
    axis: Axis,
    shares: Vec<Share>,
}

impl HtmlSafe for Shares {}

impl Shares {
    /// Empty if nothing with a price is running or coming.
    pub async fn all(viewer: &Viewer) -> Result<Vec<Self>> {
        let mut tables = Vec::new();
        for &axis in Axis::ALL {
            tables.push(Self { axis, shares: shares::by(viewer.store(), viewer.conversion(), axis).await? });
        }
        tables.retain(|table| !table.shares.is_empty());
        Ok(tables)
    }

    fn name(&self, share: &Share) -> String {
        shown_name(self.axis, &share.name)
    }

    fn link(&self, share: &Share) -> String {
        let pairs = [("name", share.name.as_str()), ("currency", share.amount.currency.code())];
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        format!("/portfolio/by/{}?{query}", self.axis.key())
    }
}

fn shown_name(axis: Axis, name: &str) -> String {
    if name.is_empty() { format!("No {} given", axis.key()) } else { name.into() }
}

#[derive(Template)]
#[template(path = "portfolio/share.html")]
struct Records<'a> {
    title: &'a str,
    records: Vec<Part<Money>>,
    pager: Pager,
}

pub async fn records(viewer: Viewer, Path(axis): Path<String>, query: Form) -> Result<Page> {
    let axis: Axis = axis.parse().map_err(|_| Error::NotFound)?;
    let currency: Currency = query.text("currency").parse().map_err(|_| Error::NotFound)?;
    let name = query.text("name");
    let after = query.after();
    let mut records =
        shares::records(viewer.store(), viewer.conversion(), axis, name, currency.code(), after, PAGE + 1).await?;
    let pager = Pager::cut(&query, &mut records, |part| part.number);
    let title = format!("{}, in {currency}", shown_name(axis, name));
    Ok(viewer.page(&title, &Records { title: &title, records, pager }).under("/portfolio"))
}
