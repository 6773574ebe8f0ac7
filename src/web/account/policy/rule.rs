//! The form of a rule.

use askama::Template;
use uuid::Uuid;

use super::{
    condition::{self, ConditionKind},
    entry::{Editing, Entry},
};
use crate::{
    domain::{
        access::Account,
        field::Kind,
        policy::{Needs, Policy, Rule},
        validation::ValidationErrors,
    },
    web::{
        Form, Html, Result,
        input::{Control, Opt, currencies},
    },
};

#[derive(Template)]
#[template(path = "policy/rule.html")]
struct RuleInputs<'a> {
    form: &'a Form,
    reviewers: &'a [Account],
}

impl RuleInputs<'_> {
    fn reviewer_ticks(&self) -> Control {
        let option = |account: &Account| Opt::new(account.id, format!("{} ({})", account.name, account.email));
        Control::Options("checkbox", self.reviewers.iter().map(option).collect())
    }
}

impl Entry for Rule {
    const NOUN: &'static str = "rule";
    const ROUTE: &'static str = "/admin/policy/rules/{id}";
    const REMOVAL_ROUTE: &'static str = "/admin/policy/rules/{id}/remove";
    const HAS_CONDITION: bool = true;

    fn id(&self) -> String {
        self.id.to_string()
    }

    fn all_in(policy: &Policy) -> Vec<Self> {
        policy.rules.clone()
    }

    fn replace_all_in(policy: &mut Policy, rules: Vec<Self>) -> Result<(), ValidationErrors> {
        policy.rules = rules;
        Ok(())
    }

    fn fill(&self, form: &mut Form) {
        form.add("name", &self.name);
        condition::fill(form, self.when);
        match &self.needs {
            Needs::Signatures(signatures) => form.add("signatures", signatures),
            Needs::Reviewers(reviewers) => reviewers.iter().for_each(|reviewer| form.add("reviewers", reviewer.id)),
        }
    }

    fn read(form: &mut Form, editing: &Editing) -> Option<Self> {
        let name: Option<String> = form.require("name", Kind::Line, "Give the rule a name");
        let when = condition::read(form);
        let needs = read_needs(form, &editing.reviewers);
        let id = editing.id.parse().unwrap_or_else(|_| Uuid::new_v4());
        Some(Self { id, name: name?.trim().into(), when: when?, needs: needs? })
    }

    fn inputs(form: &Form, editing: &Editing) -> Result<Html> {
        Ok(Html::of(&RuleInputs { form, reviewers: &editing.reviewers })?)
    }
}

fn read_needs(form: &mut Form, accounts: &[Account]) -> Option<Needs> {
    let ticked = accounts.iter().filter(|account| form.includes("reviewers", &account.id.to_string()));
    let reviewers: Vec<_> = ticked.map(Account::person).collect();
    if form.optional("signatures").is_none() {
        if reviewers.is_empty() {
            form.add_error("reviewers", "Choose at least one reviewer, or give a number of signatures");
        }
        return Some(Needs::Reviewers(reviewers));
    }
    if !reviewers.is_empty() {
        form.add_error("signatures", "A rule counts signatures or names people. To have both, add two rules");
    }
    form.read("signatures", Kind::Count).map(Needs::Signatures)
}
