//! A rule says when, and who must then sign.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Condition;
use crate::domain::{access::Person, money::Currency, text::either};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub id: Uuid,
    /// What people call it, such as `Finance`.
    pub name: String,
    pub when: Condition,
    #[serde(flatten)]
    pub needs: Needs,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Needs {
    /// From so many different reviewers.
    Signatures(usize),
    /// One of these.
    Reviewers(Vec<Person>),
}

impl Rule {
    pub fn signatures(&self) -> Option<usize> {
        match self.needs {
            Needs::Signatures(signatures) => Some(signatures),
            Needs::Reviewers(_) => None,
        }
    }

    /// Nobody, for a rule that counts signatures.
    pub fn reviewers(&self) -> &[Person] {
        match &self.needs {
            Needs::Signatures(_) => &[],
            Needs::Reviewers(reviewers) => reviewers,
        }
    }

    pub fn names(&self, account_id: Uuid) -> bool {
        self.reviewers().iter().any(|reviewer| reviewer.id == account_id)
    }

    /// `two reviewers`, or `Finance (Ana Ruiz or Bo Chen)`.
    pub fn who(&self) -> String {
        match &self.needs {
            Needs::Signatures(signatures) => format_reviewers(*signatures),
            Needs::Reviewers(reviewers) => format!("{} ({})", self.name, either(reviewers.iter().map(|it| &it.name))),
        }
    }

    /// `A deal above USD 5,000.00 needs two reviewers`.
    pub fn sentence(&self) -> String {
        format!("{} needs {}", self.when.subject(), self.who())
    }

    /// Whether this is the limit that sums in a currency are held against, in place of `rule`'s. It must ask for as
    /// many signatures, or both must name people.
    pub(super) fn stands_in_for(&self, rule: &Self, currency: Currency) -> bool {
        self.when.currency() == Some(currency) && self.signatures() == rule.signatures()
    }
}

/// `two reviewers`.
pub fn format_reviewers(number: usize) -> String {
    match number {
        1 => "one reviewer".into(),
        2 => "two reviewers".into(),
        3 => "three reviewers".into(),
        more => format!("{more} reviewers"),
    }
}
