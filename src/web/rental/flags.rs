//! The flags of a running rental, above whatever a person is about to decide on it.

use askama::{Template, filters::HtmlSafe};

use crate::{
    domain::record::{Number, Record},
    paths::Tab,
    store::spend::flags::{self, Raised},
    web::{Result, Viewer},
};

/// Empty while the rental keeps to its plan.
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
