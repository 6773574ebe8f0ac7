//! A period's money for whoever holds the purse: committed, billed and not approved, in all, by team and by provider.

use std::{cmp::Reverse, collections::BTreeMap};

use rust_decimal::Decimal;
use time::Date;

use super::{
    budget::team_key,
    money::{Currency, Money},
    provider::ProviderNames,
    spend::{Group, Report, Total},
};

/// What the rentals of one team at one provider commit in one month.
#[derive(Debug, Clone)]
pub struct Commitment {
    pub team: String,
    pub provider: String,
    /// Its first day.
    pub month: Date,
    pub sum: Money,
}

/// One line of the report, in one currency.
#[derive(Debug, Clone, PartialEq)]
pub struct Figures {
    pub name: String,
    pub currency: Currency,
    pub committed: Decimal,
    /// None if no bill has a line for it, which is not the same as no spend.
    pub billed: Option<Decimal>,
    pub not_approved: Decimal,
    /// The part of `not_approved` that is for contracts which were already signed.
    pub signed: Decimal,
}

/// In each list the home currency comes first, and then the largest.
#[derive(Debug, Clone)]
pub struct MonthFigures {
    pub totals: Vec<Figures>,
    pub teams: Vec<Figures>,
    pub providers: Vec<Figures>,
}

impl MonthFigures {
    pub fn of(commitments: &[Commitment], spend: &Report, names: &ProviderNames) -> Self {
        let team = |name: &str| if name.is_empty() { "No team given".into() } else { name.to_owned() };
        let provider = |name: &str| if name.is_empty() { "No provider given".into() } else { name.to_owned() };
        let team_billed = |group: &Group| if group.record.is_some() { team(&group.team) } else { "No record".into() };
        let provider_billed = |group: &Group| provider(&group.thing.provider);
        Self {
            totals: add_up(commitments, spend, |_| "In all".into(), |_| "In all".into(), str::to_owned),
            teams: add_up(commitments, spend, |it| team(&it.team), team_billed, team_key),
            providers: add_up(
                commitments,
                spend,
                |it| provider(&it.provider),
                provider_billed,
                |it| names.shared_key(it),
            ),
        }
    }

    /// The teams and the providers, each under its heading and shortened to so many lines.
    pub fn shares(&self, teams: usize, providers: usize) -> [(&'static str, Vec<Figures>); 2] {
        [("Team", Figures::shortened(&self.teams, teams)), ("Provider", Figures::shortened(&self.providers, providers))]
    }
}

/// Names with the same `key` share a line, under the first of them.
fn add_up(
    commitments: &[Commitment],
    spend: &Report,
    name_of_commitment: impl Fn(&Commitment) -> String,
    name_of_group: impl Fn(&Group) -> String,
    key: impl Fn(&str) -> String,
) -> Vec<Figures> {
    let mut names = BTreeMap::new();
    for name in commitments.iter().map(&name_of_commitment).chain(spend.groups().map(&name_of_group)) {
        names.entry(key(&name)).or_insert(name);
    }
    let mut lines = BTreeMap::<(String, Currency), Figures>::new();
    let empty = |(key, currency): &(String, Currency)| Figures::empty(names[key].clone(), *currency);
    for commitment in commitments {
        let line =
            lines.entry((key(&name_of_commitment(commitment)), commitment.sum.currency)).or_insert_with_key(empty);
        line.committed = line.committed.saturating_add(commitment.sum.amount);
    }
    for (key, total) in spend.totals_at_home_by(|group| Some(key(&name_of_group(group)))) {
        lines.entry((key, total.currency)).or_insert_with_key(empty).take_bills(&total);
    }
    let home = spend.home_currency();
    let mut lines: Vec<_> = lines.into_values().collect();
    lines.sort_by_key(|line| {
        (Some(line.currency) != home, line.currency, Reverse(line.billed.max(Some(line.committed))))
    });
    lines
}

impl Figures {
    fn empty(name: String, currency: Currency) -> Self {
        let zero = Decimal::ZERO;
        Self { name, currency, committed: zero, billed: None, not_approved: zero, signed: zero }
    }

    fn take_bills(&mut self, total: &Total) {
        self.billed = Some(total.billed().amount);
        self.not_approved = total.uncovered_money().amount;
        self.signed = total.signed_money().map_or(Decimal::ZERO, |sum| sum.amount);
    }

    pub fn money(&self, amount: Decimal) -> Money {
        Money { amount, currency: self.currency }
    }

    /// The first few lines, and the rest added up for each currency, so that the sums stay whole.
    fn shortened(lines: &[Self], most: usize) -> Vec<Self> {
        if lines.len() <= most {
            return lines.to_vec();
        }
        let (shown, rest) = lines.split_at(most - 1);
        let add_up = |rest: &[Self]| {
            let sum = |part: fn(&Self) -> Decimal| rest.iter().map(part).fold(Decimal::ZERO, Decimal::saturating_add);
            Self {
                name: format!("{} more", rest.len()),
                currency: rest[0].currency,
                committed: sum(|line| line.committed),
                billed: rest.iter().filter_map(|line| line.billed).reduce(Decimal::saturating_add),
                not_approved: sum(|line| line.not_approved),
                signed: sum(|line| line.signed),
            }
        };
        shown.iter().cloned().chain(rest.chunk_by(|one, next| one.currency == next.currency).map(add_up)).collect()
    }
}
