//! Mail: what it says, to whom, and how it is sent.

mod account;
mod ask;
mod ask_news;
mod awaited;
mod brief;
mod duty_news;
mod email;
mod news;
mod oauth;
mod recipients;
mod reminder;
mod review;
mod server;
mod smtp;

pub use self::account::Purpose;
pub(super) use self::{
    ask::AskMail,
    ask_news::{mail_about_a_no, mail_about_asks},
    awaited::{Awaited, AwaitedStep},
    email::{Email, Point},
    news::{EventMailer, Occasion},
    review::ReviewCall,
    smtp::Mailer,
};
use crate::domain::{record::Record, text::shortened};

/// `RG-12 Support model`.
fn name_of(record: &Record) -> String {
    format!("{} {}", record.number, shortened(record.title(), 80))
}
