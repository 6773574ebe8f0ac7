//! The inputs that say when a rule or a question applies.

use rust_decimal::Decimal;

use crate::{
    domain::{choice::choices, field::Kind, money::Money, number::format_for_typing, policy::Condition},
    web::Form,
};

choices! {
    ConditionKind {
        Always = "always", "Every deal";
        Above = "above", "Above an amount", "Also a deal with no price, a price of zero, or a currency that cannot be held against it";
        Commitment = "commitment", "When it is reserved or scheduled";
        DataLeaves = "data_leaves", "When a copy of the data leaves";
        OverBudget = "over_budget", "When it is over budget", "Also a deal that a budget covers and that has no price";
    }
}

pub fn fill(form: &mut Form, condition: Condition) {
    let kind = match condition {
        Condition::Always => ConditionKind::Always,
        Condition::Above(limit) => {
            form.add("above", format_for_typing(limit.amount));
            form.add("currency", limit.currency);
            ConditionKind::Above
        }
        Condition::Commitment => ConditionKind::Commitment,
        Condition::DataLeaves => ConditionKind::DataLeaves,
        Condition::OverBudget => ConditionKind::OverBudget,
    };
    form.add("when", kind.key());
}

pub fn read(form: &mut Form) -> Option<Condition> {
    let condition = match form.require("when", Kind::Choice(ConditionKind::OPTIONS), "Say which deals it is for")? {
        ConditionKind::Above => return read_limit(form).map(Condition::Above),
        ConditionKind::Always => Condition::Always,
        ConditionKind::Commitment => Condition::Commitment,
        ConditionKind::DataLeaves => Condition::DataLeaves,
        ConditionKind::OverBudget => Condition::OverBudget,
    };
    if form.optional("above").is_some() {
        form.add_error("above", "An amount counts only with “Above an amount”. Choose that, or empty the amount");
    }
    Some(condition)
}

fn read_limit(form: &mut Form) -> Option<Money> {
    form.follow_currency_sign("above", "currency");
    let amount: Option<Decimal> = form.require("above", Kind::Number, "Give the amount");
    let currency = form.require("currency", Kind::Currency, "Choose the currency of the amount");
    Some(Money { amount: amount?, currency: currency? })
}
