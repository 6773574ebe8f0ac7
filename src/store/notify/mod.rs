//! The tables behind mail, webhooks and reminders.

pub mod announcements;
pub mod deliveries;
pub mod mail_choices;
pub mod outbox;
pub mod reminders;
pub mod undelivered;
pub mod webhooks;
