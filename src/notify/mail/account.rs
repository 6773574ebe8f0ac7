//! The mail that cannot be switched off.

use super::Email;
use crate::{
    domain::access::Account,
    notify::Site,
    store::{links, notify::outbox::Message},
};

/// Why someone is sent a one-time link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Invitation,
    Reset,
}

impl Purpose {
    /// Without its link, which is made as it is sent.
    pub(in crate::notify) fn mail(self, account: &Account) -> Message {
        let name = &account.name;
        let (label, subject, opening, action) = match self {
            Self::Invitation => (
                "Invitation",
                "You are invited to rentgate",
                format!(
                    "Hello {name}, an admin has made you an account in rentgate, where your organisation decides \
                     whether to rent GPUs. You join as: {}.",
                    account.format_roles()
                ),
                "Accept the invitation",
            ),
            Self::Reset => (
                "Reset",
                "Your link to get back into rentgate",
                format!("Hello {name}, an admin has made you a link to get back into your account."),
                "Get back in",
            ),
        };
        let days = links::LIFETIME.whole_days();
        let email = Email {
            subject: subject.into(),
            opening,
            action: action.into(),
            closing: format!(
                "The link works once, for {days} days. Whoever has it can sign in as you, so do not pass it on."
            ),
            ..Email::default()
        };
        email.to(account.id, label)
    }
}

impl Email {
    pub fn test(site: &Site) -> Self {
        Self {
            subject: "A test from rentgate".into(),
            opening: "Mail works. Follow the link to check that links in mail lead to the right place too.".into(),
            action: "Open the mail page".into(),
            url: site.page("/admin/mail"),
            ..Self::default()
        }
    }
}
