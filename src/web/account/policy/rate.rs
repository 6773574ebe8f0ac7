//! The form of an exchange rate.

use askama::Template;
use rust_decimal::Decimal;

use super::entry::{Editing, Entry};
use crate::{
    domain::{
        field::Kind,
        home_currency::{ExchangeRate, HomeCurrency},
        number::format_for_typing,
        policy::Policy,
        validation::ValidationErrors,
    },
    web::{Form, Html, Result, input::currencies},
};

/// The tick that confirms a rate which is far from the one before it.
const IS_MEANT: &str = "_rate_is_meant";

#[derive(Template)]
#[template(path = "policy/rate.html")]
struct RateInputs<'a> {
    form: &'a Form,
    editing: &'a Editing,
}

impl Entry for ExchangeRate {
    const NOUN: &'static str = "rate";
    const ROUTE: &'static str = "/admin/policy/rates/{id}";
    const REMOVAL_ROUTE: &'static str = "/admin/policy/rates/{id}/remove";

    fn id(&self) -> String {
        format!("{}_{}", self.currency, self.from)
    }

    fn all_in(policy: &Policy) -> Vec<Self> {
        policy.home.iter().flat_map(HomeCurrency::rates).copied().collect()
    }

    fn replace_all_in(policy: &mut Policy, rates: Vec<Self>) -> Result<(), ValidationErrors> {
        if policy.home.is_none() && !rates.is_empty() {
            return Err(ValidationErrors::at("rate", "Choose the home currency first, on the Policy page"));
        }
        policy.home = policy.currency().map(|currency| HomeCurrency::new(currency, rates));
        Ok(())
    }

    fn fill(&self, form: &mut Form) {
        form.add("currency", self.currency);
        form.add("rate", format_for_typing(self.rate));
        form.add("from", self.from);
    }

    fn read(form: &mut Form, editing: &Editing) -> Option<Self> {
        let currency = form.require("currency", Kind::Currency, "Choose the currency");
        let rate = form.require("rate", Kind::Number, "Give the rate");
        let from = form.require("from", Kind::Date, "Give the day from which it holds");
        let new = Self { currency: currency?, rate: rate?, from: from? };
        if let Some(doubt) =
            editing.home.as_ref().and_then(|home| doubt_about(&new, home)).filter(|_| !form.has(IS_MEANT))
        {
            form.add_error(IS_MEANT, doubt);
        }
        Some(new)
    }

    fn inputs(form: &Form, editing: &Editing) -> Result<Html> {
        Ok(Html::of(&RateInputs { form, editing })?)
    }
}

/// A slip of the decimal point would change every total, and an approval made meanwhile would keep it.
fn doubt_about(new: &ExchangeRate, home: &HomeCurrency) -> Option<String> {
    let so_far = home.rate_on(new.currency, new.from).filter(|_| new.rate > Decimal::ZERO)?;
    let is_far = new.rate.max(so_far.rate) / Decimal::TWO > new.rate.min(so_far.rate);
    is_far.then(|| format!("So far, {}. Correct the new rate, or confirm it", home.sentence(&so_far)))
}
