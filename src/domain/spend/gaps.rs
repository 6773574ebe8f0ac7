//! The providers and days that have no bill, which is never the same as no spend.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use time::{Date, Duration};
use uuid::Uuid;

use super::{Bill, Ledger, Span};
use crate::domain::{cost::words, record::Record, rental::Known, text::comparison_key};

/// An account whose nearest bill is further than this from a period is taken not to have been in use in it.
const IN_USE_WITHIN: Duration = Duration::days(92);

#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    pub provider: String,
    /// Empty if the gap is the provider's as a whole.
    pub account: String,
    pub days: Vec<Span>,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let provider = if self.provider.is_empty() { "Rentals that name no provider" } else { &self.provider };
        let account = if self.account.is_empty() { String::new() } else { format!(", account {}", self.account) };
        write!(out, "{provider}{account}: {}", words::list(self.days.iter().map(Span::to_string)))
    }
}

/// The days that bills speak for, by provider and billing account.
#[derive(Default)]
pub struct Gaps<'a>(BTreeMap<(String, &'a str), Vec<&'a Bill>>);

impl<'a> Gaps<'a> {
    pub fn among(bills: impl Iterator<Item = &'a Bill>) -> Self {
        let mut this = Self::default();
        for bill in bills {
            this.0.entry((comparison_key(&bill.provider), bill.account())).or_default().push(bill);
        }
        this
    }

    /// The accounts that these bills came from. An invoice for other work says nothing about this work's days.
    pub(super) fn behind(bills: &BTreeSet<Uuid>, ledger: &'a Ledger) -> Self {
        let speaking = ledger.bills_in_force().filter(|bill| !bill.is_invoice() || bills.contains(&bill.id));
        Self::among(speaking).only_with(|bill| bills.contains(&bill.id))
    }

    /// The days of a period on which a rental ran, by the accounts of its `bills` or else by the providers it names.
    pub fn of_rental(
        record: &Record,
        bills: &BTreeSet<Uuid>,
        ledger: &'a Ledger,
        period: Span,
        known: Known,
    ) -> Vec<Gap> {
        let ran = record.state.rental.runs_known(known).filter_map(|run| {
            let days = Span { first: run.first_day, last: run.stopped_on.unwrap_or(Date::MAX) };
            Some((run.provider.clone(), days.overlap(period)?))
        });
        let ran: Vec<_> = ran.collect();
        let Some(period) = ran.iter().map(|(_, days)| *days).reduce(Span::spanning) else { return Vec::new() };
        if !bills.is_empty() {
            return Self::behind(bills, ledger).of_accounts(period);
        }
        let named: Vec<_> = ran.iter().map(|(provider, _)| comparison_key(provider)).collect();
        let is_named = |bill: &&Bill| !bill.is_invoice() && named.contains(&comparison_key(&bill.provider));
        Self::among(ledger.bills_in_force().filter(is_named)).in_period(period, ran)
    }

    /// Keeps the accounts that have such a bill.
    fn only_with(mut self, wanted: impl Fn(&Bill) -> bool) -> Self {
        self.0.retain(|_, bills| bills.iter().any(|bill| wanted(bill)));
        self
    }

    pub fn billed_days(&self) -> Vec<Span> {
        self.0.values().flatten().map(|bill| bill.days).collect()
    }

    /// Of each account, whenever its bills were.
    fn of_accounts(&self, period: Span) -> Vec<Gap> {
        let gap = |bills: &Vec<&Bill>| gap(&bills[0].provider, bills[0].account(), period, bills.iter().copied());
        self.0.values().filter_map(gap).collect()
    }

    /// Of the accounts that were in use about then, and of each other provider for the days that it was `rented` from.
    pub fn in_period(self, period: Span, rented: Vec<(String, Span)>) -> Vec<Gap> {
        let around =
            Span { first: period.first.saturating_sub(IN_USE_WITHIN), last: period.last.saturating_add(IN_USE_WITHIN) };
        let in_use = self.only_with(|bill| bill.days.overlap(around).is_some());
        let mut others = BTreeMap::<String, (String, Span)>::new();
        for (provider, days) in rented {
            let (_, known) = others.entry(comparison_key(&provider)).or_insert((provider, days));
            *known = known.spanning(days);
        }
        others.retain(|name, _| in_use.0.keys().all(|(billed, _)| billed != name));
        let others = others.values().filter_map(|(provider, days)| gap(provider, "", days.overlap(period)?, []));
        in_use.of_accounts(period).into_iter().chain(others).collect()
    }
}

fn gap<'a>(provider: &str, account: &str, period: Span, bills: impl IntoIterator<Item = &'a Bill>) -> Option<Gap> {
    let mut billed: Vec<_> = bills.into_iter().filter_map(|bill| bill.days.overlap(period)).collect();
    billed.sort();
    let mut days = Vec::new();
    let mut next = Some(period.first);
    for run in billed {
        let Some(first) = next else { break };
        days.extend(run.first.previous_day().filter(|&last| first <= last).map(|last| Span { first, last }));
        next = run.last.next_day().map(|after| after.max(first));
    }
    days.extend(next.filter(|&first| first <= period.last).map(|first| Span { first, last: period.last }));
    (!days.is_empty()).then(|| Gap { provider: provider.into(), account: account.into(), days })
}
