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
    /// A mail for each of these people who may have it and wants it, however often they are listed.
    pub fn mail(
        &self,
        to: impl IntoIterator<Item = Uuid>,
        topic: Topic,
        about: Option<Number>,
        email: Email,
    ) -> Vec<Message> {
        let email = Email { choices_url: self.site.page("/account/notifications"), ..email };
        let label = about.map_or_else(|| topic.to_string(), |number| format!("{topic} · {number}"));
        let to: HashSet<_> = to.into_iter().filter(|&id| self.wants(id, topic)).collect();
        to.into_iter().map(|id| Message { number: about, ..email.to(id, &label) }).collect()
    }
}
