//! Which signatures a version needs, which it has, and who can still give one.
//!
//! The approving transaction, Home, the queue, mail and the record's pages all read this, and it is never stored. So a
//! change of policy or of roles shows everywhere at once.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use time::OffsetDateTime;
use uuid::Uuid;

use super::{
    access::{Account, Permission, Person, email_key},
    budget::OthersTake,
    organisation::Organisation,
    policy::{Deal, format_reviewers},
    text::either,
};

/// More names than this are counted, not listed.
const NAMES_SHOWN: usize = 5;

/// A version on its way to approval, as a record or a line of a list knows it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Round {
    pub deal: Deal,
    #[serde(skip)]
    pub others_take: OthersTake,
    pub authors: BTreeSet<Uuid>,
    /// The mailboxes of whoever wrote in it through an ask. Their accounts are authors, whenever they were made.
    pub writers: BTreeSet<String>,
    /// Everyone who has signed this version, whether or not that still counts.
    pub signers: Vec<Uuid>,
    pub requested_reviewer: Option<Uuid>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ApprovalPlan {
    /// From different reviewers.
    pub signatures_needed: usize,
    /// Why that is more than one, if it is.
    reason_for_more: Option<String>,
    pub rules: Vec<AppliedRule>,
    /// Those whose signature counts: they are active reviewers, and no authors.
    pub signed: Vec<Person>,
    /// Everyone who may approve this record.
    eligible: Vec<Person>,
    /// Those whose signature would bring the approval nearer, or complete it.
    pub can_sign: Vec<Person>,
    /// The reviewer who was asked for, while they are among those who can sign.
    pub asked: Option<Person>,
}

/// A rule of the policy that applies to this deal. An approval stores these.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AppliedRule {
    pub name: String,
    pub reason: String,
    /// Those whom it names, as far as they may approve this record.
    pub reviewers: Vec<Person>,
    pub met_by: Option<Person>,
}

impl ApprovalPlan {
    /// `accounts` must hold every active reviewer.
    pub fn of(round: &Round, organisation: &Organisation, accounts: &[Account], now: OffsetDateTime) -> Self {
        let is_author = |it: &Account| round.authors.contains(&it.id) || round.writers.contains(&email_key(&it.email));
        let is_eligible = |it: &&Account| it.may(Permission::Decide) && (organisation.solo || !is_author(it));
        let eligible: Vec<_> = accounts.iter().filter(is_eligible).map(Account::person).collect();
        let find = |id: &Uuid| eligible.iter().find(|person| person.id == *id).cloned();
        let signed: Vec<_> = round.signers.iter().filter_map(find).collect();
        let demands = organisation.policy.demands(&round.deal, &round.others_take, organisation.today(now));
        let named = demands.rules.iter().filter(|(rule, _)| rule.signatures().is_none());
        let rules = named.map(|(rule, reason)| AppliedRule {
            name: rule.name.clone(),
            reason: reason.clone(),
            reviewers: eligible.iter().filter(|person| rule.names(person.id)).cloned().collect(),
            met_by: signed.iter().find(|person| rule.names(person.id)).cloned(),
        });
        let (signatures_needed, reason_for_more) = demands.signatures();
        let mut plan = Self {
            signatures_needed,
            reason_for_more: reason_for_more.map(str::to_owned),
            rules: rules.collect(),
            signed,
            eligible,
            can_sign: Vec::new(),
            asked: None,
        };
        plan.can_sign = plan.who_would_help();
        plan.asked = plan.can_sign.iter().find(|person| Some(person.id) == round.requested_reviewer).cloned();
        plan
    }

    pub fn signatures_missing(&self) -> usize {
        self.signatures_needed.saturating_sub(self.signed.len())
    }

    /// After a change of policy a record in review can be so. It is approved once a reviewer confirms it.
    pub fn is_met(&self) -> bool {
        self.signed.len() >= self.signatures_needed && self.unmet_rules().next().is_none()
    }

    pub fn unmet_rules(&self) -> impl Iterator<Item = &AppliedRule> {
        self.rules.iter().filter(|rule| rule.met_by.is_none())
    }

    /// The first signature may be any reviewer's, even if the approval then needs as many more as before.
    pub fn allows(&self, account_id: Uuid) -> bool {
        let allowed = if self.signed.is_empty() { &self.eligible } else { &self.can_sign };
        allowed.iter().any(|person| person.id == account_id)
    }

    pub fn counts(&self, account_id: Uuid) -> bool {
        self.signed.iter().any(|person| person.id == account_id)
    }

    fn who_would_help(&self) -> Vec<Person> {
        if self.is_met() {
            return self.eligible.clone();
        }
        // Whoever meets a rule also counts as a signature, so others help only if more are missing than that gives.
        let has_room_for_others = self.signatures_missing() > self.signatures_for_unmet_rules();
        let would_help = |person: &&Person| {
            let meets_a_rule = self.unmet_rules().any(|rule| rule.reviewers.contains(person));
            meets_a_rule || has_room_for_others && !self.counts(person.id)
        };
        self.eligible.iter().filter(would_help).cloned().collect()
    }

    /// How many signatures the unmet rules take, if whoever meets the most of them always signs next.
    fn signatures_for_unmet_rules(&self) -> usize {
        let mut unmet: Vec<_> = self.unmet_rules().collect();
        let mut signatures = 0;
        loop {
            let rules_met_by = |person: &&Person| unmet.iter().filter(|rule| rule.reviewers.contains(person)).count();
            let Some(next) = unmet.iter().flat_map(|&rule| &rule.reviewers).max_by_key(rules_met_by) else {
                return signatures + unmet.len();
            };
            unmet.retain(|rule| !rule.reviewers.contains(next));
            signatures += 1;
        }
    }

    /// Completes "Waiting for …": `a second reviewer`, `Finance (Ana Ruiz or Bo Chen)`.
    pub fn waits_for(&self) -> String {
        let missing = self.signatures_missing();
        let reviewers = format_missing(self.signed.len(), missing);
        let rules: Vec<_> = self.unmet_rules().map(AppliedRule::describe).collect();
        let rules = rules.join(" and ");
        match &self.asked {
            _ if self.is_met() => "a reviewer to confirm it, since it has every signature that it now needs".into(),
            _ if !rules.is_empty() && missing > 1 => format!("{reviewers}, including {rules}"),
            _ if !rules.is_empty() => rules,
            Some(asked) => format!("{}, or any other reviewer", asked.name),
            None => reviewers,
        }
    }

    /// `Ana Ruiz or Bo Chen`, or `any of 12 reviewers`. None if nobody can sign.
    pub fn who_can_sign(&self) -> Option<String> {
        match self.can_sign.len() {
            0 => None,
            1..=NAMES_SHOWN => Some(either(self.can_sign.iter().map(|person| &person.name))),
            many => Some(format!("any of {many} reviewers")),
        }
    }

    /// Why more than one ordinary signature is needed, in sentences.
    pub fn requirements(&self) -> Vec<String> {
        let reviewers = format_reviewers(self.signatures_needed);
        let more = self.reason_for_more.iter().map(|reason| format!("This needs {reviewers}, because {reason}."));
        let rules = self.rules.iter().map(|rule| format!("This needs {}, because {}.", rule.describe(), rule.reason));
        more.chain(rules).collect()
    }

    /// What only an admin can mend, in sentences.
    pub fn obstacles(&self) -> Vec<String> {
        let stuck = self.unmet_rules().filter(|rule| rule.reviewers.is_empty());
        let mut obstacles: Vec<_> = stuck
            .map(|rule| {
                let cause = "everyone whom it names wrote this record or is not an active reviewer";
                format!("Nobody can sign for {}: {cause}. An admin can name someone else.", rule.name)
            })
            .collect();
        if obstacles.is_empty() && self.eligible.len() < self.signatures_needed {
            obstacles
                .push("Too few reviewers can approve this. An admin can give a colleague the reviewer role.".into());
        }
        obstacles
    }
}

/// `a reviewer`, `a second reviewer`, `2 more reviewers`.
pub fn format_missing(signed: usize, missing: usize) -> String {
    match (signed, missing) {
        (0, 1) => "a reviewer".into(),
        (0, _) => format_reviewers(missing),
        (1, 1) => "a second reviewer".into(),
        (_, 1) => "one more reviewer".into(),
        _ => format!("{missing} more reviewers"),
    }
}

impl AppliedRule {
    /// `Finance (Ana Ruiz or Bo Chen)`.
    pub fn describe(&self) -> String {
        if self.reviewers.is_empty() {
            return self.name.clone();
        }
        format!("{} ({})", self.name, either(self.reviewers.iter().map(|person| &person.name)))
    }
}
