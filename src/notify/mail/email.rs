//! The one shape of all our mail, and its two renderings.

use askama::Template;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Awaited, name_of};
use crate::{
    domain::record::Record,
    notify::{RecordPage, Site},
    store::notify::outbox::{MAIL_SERVER, Message},
};

/// A mail that lists more than this points to the page instead.
const MAX_POINTS: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Email {
    pub subject: String,
    pub opening: String,
    /// A person's own words: a reason, a note or a comment.
    pub quotation: String,
    pub points: Vec<Point>,
    /// The one thing to do next, and where.
    pub action: String,
    pub url: String,
    pub closing: String,
    /// Where to choose one's mail. Empty for mail that cannot be switched off.
    pub choices_url: String,
    /// None for news, which stays true.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub awaits: Option<Awaited>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub label: String,
    pub text: String,
}

impl Point {
    pub fn list(all: impl ExactSizeIterator<Item = Self>) -> Vec<Self> {
        let more = all.len().saturating_sub(MAX_POINTS);
        let rest = (more > 0).then(|| Self { label: format!("And {more} more"), text: String::new() });
        all.take(MAX_POINTS).chain(rest).collect()
    }
}

#[derive(Template)]
#[template(path = "mail/email.txt")]
struct Text<'a> {
    email: &'a Email,
}

#[derive(Template)]
#[template(path = "mail/email.html")]
struct Html<'a> {
    email: &'a Email,
}

impl Email {
    /// A mail about a record, which leads to one of its pages.
    pub fn about(record: &Record, headline: &str, opening: String, page: RecordPage<'_>, site: &Site) -> Self {
        let subject = format!("{headline}: {}", name_of(record));
        let url = site.record(record.number, page);
        Self { subject, opening, action: page.action().into(), url, ..Self::default() }
    }

    pub fn to(&self, account_id: Uuid, label: &str) -> Message {
        let body = serde_json::json!(self).to_string();
        Message { peer_id: MAIL_SERVER, account_id: Some(account_id), number: None, label: label.into(), body }
    }

    pub fn text(&self) -> askama::Result<String> {
        Text { email: self }.render()
    }

    pub fn html(&self) -> askama::Result<String> {
        Html { email: self }.render()
    }
}
