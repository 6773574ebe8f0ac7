//! The form of a budget.

use askama::Template;

use super::entry::{Editing, Entry};
use crate::{
    domain::{
        budget::{Budget, team_key},
        field::Kind,
        number::format_for_typing,
        policy::Policy,
        text::quoted,
        validation::ValidationErrors,
    },
    web::{Form, Html, Result, input::Control},
};

#[derive(Template)]
#[template(path = "policy/budget.html")]
struct BudgetInputs<'a> {
    form: &'a Form,
    editing: &'a Editing,
}

impl Entry for Budget {
    const NOUN: &'static str = "budget";
    const ROUTE: &'static str = "/admin/policy/budgets/{id}";
    const REMOVAL_ROUTE: &'static str = "/admin/policy/budgets/{id}/remove";

    fn id(&self) -> String {
        format!("{}_{}_{}", self.from, self.to, hex::encode(team_key(&self.team)))
    }

    fn all_in(policy: &Policy) -> Vec<Self> {
        policy.budgets.clone()
    }

    fn replace_all_in(policy: &mut Policy, budgets: Vec<Self>) -> Result<(), ValidationErrors> {
        policy.budgets = budgets;
        Ok(())
    }

    fn fill(&self, form: &mut Form) {
        form.add("team", &self.team);
        form.add("from", self.from);
        form.add("to", self.to);
        form.add("amount", format_for_typing(self.amount));
    }

    fn read(form: &mut Form, editing: &Editing) -> Option<Self> {
        let team = form.read::<String>("team", Kind::Line).unwrap_or_default();
        let from = form.require("from", Kind::Date, "Give the first day");
        let to = form.require("to", Kind::Date, "Give the last day");
        let amount = form.require("amount", Kind::Number, "Give the amount");
        if let Some(home) =
            editing.home.as_ref().map(|home| home.currency).filter(|home| !home.fits(form.text("amount")))
        {
            form.add_error("amount", format!("{} is not in {home}, the home currency", quoted(form.text("amount"))));
        }
        Some(Self { team: team.trim().into(), from: from?, to: to?, amount: amount? })
    }

    fn inputs(form: &Form, editing: &Editing) -> Result<Html> {
        Ok(Html::of(&BudgetInputs { form, editing })?)
    }
}
