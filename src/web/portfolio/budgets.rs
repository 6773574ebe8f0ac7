//! Each budget, with what is taken from it and what is left.

use askama::{Template, filters::HtmlSafe};
use rust_decimal::Decimal;

use crate::{
    domain::{
        budget::{Budget, Taken},
        money::Money,
        number::format_rounded,
    },
    store::budgets,
    web::{Result, Viewer},
};

#[derive(Template)]
#[template(path = "portfolio/budgets.html")]
pub struct Budgets {
    /// Those whose days are over come last.
    budgets: Vec<(Budget, Taken)>,
}

impl HtmlSafe for Budgets {}

impl Budgets {
    /// None if the organisation has none.
    pub async fn load(viewer: &Viewer) -> Result<Option<Self>> {
        if viewer.organisation.policy.budgets.is_empty() {
            return Ok(None);
        }
        let today = viewer.today();
        let mut budgets = budgets::taken(viewer.store()).await?;
        budgets.sort_by_key(|(budget, _)| budget.to < today);
        Ok(Some(Self { budgets }))
    }
}

fn figure(money: Money) -> String {
    format_rounded(money.amount, money.currency.decimals())
}

fn whole(budget: &Budget, taken: &Taken) -> Money {
    Money { amount: budget.amount, ..taken.total.sum }
}

/// How far the budget is overspent, if it is.
fn excess(budget: &Budget, taken: &Taken) -> Option<String> {
    let left = taken.left_of(budget);
    (left.amount < Decimal::ZERO).then(|| figure(Money { amount: -left.amount, ..left }))
}
