//! What pages about other things say of the spend.

use askama::{Template, filters::HtmlSafe};

use crate::{
    domain::{
        record::{Number, Record},
        spend::Usage,
    },
    paths::Tab,
    store::spend::{
        Books,
        flags::{self, Raised},
    },
    web::{Html, Result, Viewer},
};

const SHOWN: usize = 100;

/// A rental's flags, above whatever a person is about to decide on it. Empty while it keeps to its plan.
#[derive(Template)]
#[template(path = "rental/flags.html")]
pub struct FlagNotice {
    number: Number,
    flags: Vec<Raised>,
}

impl HtmlSafe for FlagNotice {}

impl FlagNotice {
    pub async fn of(viewer: &Viewer, record: &Record) -> Result<Self> {
        Ok(Self { number: record.number, flags: flags::of_record(viewer.store(), record).await? })
    }

    fn is_alarming(&self) -> bool {
        self.flags.iter().any(|flag| flag.kind.is_alarming())
    }
}

/// The rentals that are heading above their amount or standing idle.
#[derive(Template)]
#[template(path = "spend/flags.html")]
struct Flags {
    flags: Vec<Raised>,
    has_more: bool,
}

pub async fn flags_for_portfolio(viewer: &Viewer) -> Result<Html> {
    let mut flags = flags::raised(viewer.store(), None, SHOWN as i64 + 1).await?;
    if flags.is_empty() {
        return Ok(Html::default());
    }
    let has_more = flags.len() > SHOWN;
    flags.truncate(SHOWN);
    Ok(Html::of(&Flags { flags, has_more })?)
}

/// A warning above an amendment whose amount is spent before it is approved. The gate sees no bills, and cannot give it.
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
