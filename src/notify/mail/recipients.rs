//! Addressing one mail to several people.

use std::collections::HashSet;

use uuid::Uuid;

use super::Email;
use crate::{
    domain::record::Number,
    notify::audience::Audience,
    store::notify::{mail_choices::Topic, outbox::Message},
};

impl Audience {
    /// A mail for each of these people who may have it and wants it.
    pub fn mail(&self, to: &HashSet<Uuid>, topic: Topic, number: Number, email: Email) -> Vec<Message> {
        let about_it = |message| Message { number: Some(number), label: format!("{topic} · {number}"), ..message };
        self.mail_about_no_record(to, topic, email).into_iter().map(about_it).collect()
    }

    pub fn mail_about_no_record(&self, to: &HashSet<Uuid>, topic: Topic, email: Email) -> Vec<Message> {
        let email = Email { choices_url: self.site.page("/account/notifications"), ..email };
        to.iter().filter(|&&id| self.wants(id, topic)).map(|&id| email.to(id, topic.label())).collect()
    }
}
