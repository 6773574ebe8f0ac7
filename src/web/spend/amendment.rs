//! A warning above an amendment whose amount is spent before it is approved. The gate sees no bills, and cannot give it.

use askama::Template;

use crate::{
    domain::{record::Record, spend::Usage},
    store::spend::Books,
    web::{Html, Result, Viewer},
};

#[derive(Template)]
#[template(path = "spend/already_spent.html")]
struct AlreadySpent {
    usage: Usage,
}

pub async fn already_spent(viewer: &Viewer, record: &Record) -> Result<Html> {
    if !record.state.is_amendment() || !record.runs_under_an_approval() {
        return Ok(Html::default());
    }
    match Books::now(viewer.store()).await?.amendment_spent(record).await? {
        Some(usage) => Ok(Html::of(&AlreadySpent { usage })?),
        None => Ok(Html::default()),
    }
}
