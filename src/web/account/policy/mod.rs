//! The Policy page: rules, questions, budgets and rates, each in a sentence, and each changed on a form of its own.

mod budget;
mod condition;
mod entry;
mod question;
mod rate;
mod rule;
mod trial;

use askama::Template;
use axum::response::{IntoResponse, Response};
use uuid::Uuid;

use self::{entry::Entry, trial::Trial};
use super::people::shortage_of_reviewers;
use crate::{
    domain::{
        access::Permission::Administer,
        budget::Budget,
        field::Kind,
        home_currency::{ExchangeRate, HomeCurrency},
        money::Currency,
        organisation::Organisation,
        policy::{Condition, OwnQuestion, Policy, Rule},
    },
    store::accounts,
    web::{Form, Page, Result, Routes, Viewer, done, input::currencies},
};

const POLICY: &str = "/admin/policy";

pub fn routes() -> Routes {
    Routes::default()
        .form(POLICY, Administer, show, save_settings)
        .merge(entry::routes::<Rule>())
        .merge(entry::routes::<OwnQuestion>())
        .merge(entry::routes::<Budget>())
        .merge(entry::routes::<ExchangeRate>())
}

#[derive(Template)]
#[template(path = "policy/page.html")]
struct PolicyPage<'a> {
    form: &'a Form,
    policy: &'a Policy,
    is_solo: bool,
    shortage: Option<String>,
    /// The address of a new entry holds its id from the start, so that sending its form twice adds it once.
    new_id: Uuid,
    trial: Trial,
}

impl PolicyPage<'_> {
    fn has_rule_for_every_deal(&self) -> bool {
        self.policy.rules.iter().any(|rule| rule.when == Condition::Always)
    }

    /// Each currency's rates, the latest first.
    fn rates(&self, home: &HomeCurrency) -> Vec<Vec<ExchangeRate>> {
        let by_currency = home.rates().chunk_by(|one, next| one.currency == next.currency);
        by_currency.map(|rates| rates.iter().rev().copied().collect()).collect()
    }
}

async fn page(viewer: &Viewer, form: &Form, query: Form) -> Result<Page> {
    let policy = viewer.organisation.policy.with_names_from(&accounts::all(viewer.store()).await?);
    let body = PolicyPage {
        form,
        policy: &policy,
        is_solo: viewer.organisation.solo,
        shortage: shortage_of_reviewers(viewer).await?,
        new_id: Uuid::new_v4(),
        trial: Trial::of(viewer, &policy, query).await?,
    };
    Ok(viewer.admin_page(POLICY, "Policy", &body).with_form(form))
}

fn settings_form(organisation: &Organisation) -> Form {
    Form::default().with_tick("solo", organisation.solo).with_some("home", organisation.policy.currency()).opened()
}

async fn show(viewer: Viewer, query: Form) -> Result<Page> {
    page(&viewer, &settings_form(&viewer.organisation), query).await
}

async fn save_settings(viewer: Viewer, mut form: Form) -> Result<Response> {
    let solo = form.has("solo");
    let currency: Option<Currency> = form.read("home", Kind::Currency);
    if form.is_valid() {
        let apply = |settings: &mut Organisation| {
            settings.solo = solo;
            settings.policy.set_currency(currency)
        };
        viewer.save_settings(&mut form, settings_form, apply).await?;
    }
    if form.is_valid() {
        return Ok(done(POLICY, "Saved the policy."));
    }
    Ok(page(&viewer, &form, Form::default()).await?.into_response())
}
