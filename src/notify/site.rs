//! Where the links in messages lead.

use std::sync::Arc;

use crate::{
    domain::{record::Number, rental::DutyId},
    paths::{self, Tab},
};

/// The app's public address.
#[derive(Clone)]
pub struct Site(pub Arc<str>);

impl Site {
    pub fn page(&self, path: &str) -> String {
        format!("{}{path}", self.0)
    }

    pub fn record(&self, number: Number, page: RecordPage<'_>) -> String {
        self.page(&match page {
            RecordPage::Overview => Tab::Overview.of(&number),
            RecordPage::Rental => Tab::Rental.of(&number),
            RecordPage::Discussion => Tab::Comments.of(&number),
            RecordPage::Duty(duty) => paths::duty_link(number, duty),
        })
    }
}

#[derive(Clone, Copy)]
pub enum RecordPage<'a> {
    Overview,
    Rental,
    Discussion,
    Duty(&'a DutyId),
}

impl RecordPage<'_> {
    /// The words on the button of a mail that leads there.
    pub fn action(self) -> &'static str {
        match self {
            Self::Overview => "Open the evaluation",
            Self::Rental => "Open the rental",
            Self::Discussion => "Open the discussion",
            Self::Duty(_) => "Open the duty",
        }
    }
}
