//! Who may do what: the one permission table.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{choice::choices, text, validation::ValidationErrors};

choices! {
    Role {
        Lead = "lead", "Lead", "Writes evaluations and follows rentals to their end";
        Reviewer = "reviewer", "Reviewer", "Approves, declines or sends back";
        Auditor = "auditor", "Auditor", "Reads and exports everything, and changes nothing";
        Admin = "admin", "Admin", "Manages accounts and settings";
    }
}

choices! {
    /// What someone can hold in place of an account. Each reaches only what its own ask names.
    LinkKind {
        Fields = "fields", "Link to fields";
        Copy = "copy", "Link to a yes or no";
        Duty = "duty", "Link to a duty";
        Request = "request", "Request link";
    }
}

choices! {
    Permission {
        Read = "read", "read evaluations";
        Write = "write", "write evaluations";
        Decide = "decide", "decide on evaluations";
        Discuss = "discuss", "comment on evaluations";
        ConfirmOwnDuty = "confirm_own_duty", "confirm a duty";
        Answer = "answer", "answer what you were asked";
        SendRequest = "send_request", "send a request";
        NameProviders = "name_providers", "confirm that two names are one provider";
        ExportOne = "export_one", "export an evaluation";
        Audit = "audit", "export or examine the whole history";
        Administer = "administer", "manage accounts and settings";
    }
}

impl Permission {
    pub const fn roles(self) -> &'static [Role] {
        use Role::{Admin, Auditor, Lead, Reviewer};
        match self {
            Self::Read | Self::ExportOne => &[Lead, Reviewer, Auditor],
            Self::Write => &[Lead],
            Self::Decide => &[Reviewer],
            Self::Discuss => &[Lead, Reviewer],
            Self::ConfirmOwnDuty | Self::Answer => &[Lead, Reviewer, Admin],
            Self::SendRequest => &[],
            Self::NameProviders => &[Reviewer, Admin],
            Self::Audit => &[Auditor],
            Self::Administer => &[Admin],
        }
    }

    pub const fn links(self) -> &'static [LinkKind] {
        match self {
            Self::Answer => &[LinkKind::Fields, LinkKind::Copy, LinkKind::Duty],
            Self::ConfirmOwnDuty => &[LinkKind::Duty],
            Self::SendRequest => &[LinkKind::Request],
            Self::Read
            | Self::Write
            | Self::Decide
            | Self::Discuss
            | Self::NameProviders
            | Self::ExportOne
            | Self::Audit
            | Self::Administer => &[],
        }
    }

    /// What to tell someone who lacks it.
    pub fn refusal(self) -> String {
        let roles: Vec<_> = self.roles().iter().map(|role| role.key()).collect();
        format!("You need the {} role to {self}. An admin can give it to you.", roles.join(" or "))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Account {
    pub id: Uuid,
    pub email: String,
    pub name: String,
    pub roles: BTreeSet<Role>,
    pub active: bool,
}

impl Account {
    pub fn may(&self, permission: Permission) -> bool {
        self.role_for(permission).is_some()
    }

    /// The role in which this account does something, as the history records it.
    pub fn role_for(&self, permission: Permission) -> Option<Role> {
        permission.roles().iter().copied().find(|role| self.active && self.roles.contains(role))
    }

    pub fn person(&self) -> Person {
        Person { id: self.id, name: self.name.clone() }
    }

    /// `Lead, Reviewer`.
    pub fn format_roles(&self) -> String {
        self.roles.iter().map(|role| role.label()).collect::<Vec<_>>().join(", ")
    }

    /// Trimmed, and fit to be stored and to stand in a mail header.
    pub fn checked(self) -> Result<Self, ValidationErrors> {
        let email = self.email.trim().to_owned();
        let name = self.name.trim().to_owned();
        let plain = |part: &str| {
            !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || c.is_control() || "@<>,;\"".contains(c))
        };
        let mut errors = ValidationErrors::default();
        if email.len() > 254 || !email.split_once('@').is_some_and(|(user, domain)| plain(user) && plain(domain)) {
            errors.add("email", "Give an e-mail address such as name@example.com");
        }
        if text::comparison_key(&name).is_empty() || name.chars().count() > 100 || name.contains(char::is_control) {
            errors.add("name", "Give a name on one line, of at most 100 characters");
        }
        if self.roles.is_empty() && self.active {
            errors.add("roles", "Choose at least one role");
        }
        errors.into_result()?;
        Ok(Self { email, name, ..self })
    }
}

/// Two addresses that differ only in letter case are one account.
pub fn email_key(email: &str) -> String {
    email.trim().to_lowercase()
}

/// An account under the name that it had at the time.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roles_and_permissions() {
        let line = |first: &str, cells: Vec<String>| {
            let cells: String = cells.iter().map(|cell| format!("{cell:14}")).collect();
            format!("{first:18}{}\n", cells.trim_end())
        };
        let roles = Role::ALL.iter().map(|role| role.key().to_owned());
        let mut table =
            line("", roles.chain(LinkKind::ALL.iter().map(|link| format!("{} link", link.key()))).collect());
        for permission in Permission::ALL {
            let roles = Role::ALL.iter().map(|role| permission.roles().contains(role));
            let all = roles.chain(LinkKind::ALL.iter().map(|link| permission.links().contains(link)));
            table += &line(permission.key(), all.map(|has| if has { "yes" } else { "-" }.into()).collect());
        }
        insta::assert_snapshot!(table);
    }
}
