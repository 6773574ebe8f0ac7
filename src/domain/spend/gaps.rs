//! The providers and days that have no bill, which is never the same as no spend.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use time::{Date, Duration, OffsetDateTime};

use super::{Bill, Entered, Ledger, Origins, Span, bill::day_before};
use crate::domain::{
    cost::words,
    provider::ProviderNames,
    record::{Number, Record},
    rental::Known,
};

/// An account whose nearest bill is further than this from a period is taken not to have been in use in it.
const IN_USE_WITHIN: Duration = Duration::days(92);

#[derive(Debug, Clone, PartialEq)]
pub struct Gap {
    pub provider: String,
    /// Empty if the gap is the provider's as a whole.
    pub account: String,
    /// At a provider that sends invoices, each rental has its own.
    pub rental: Option<Number>,
    pub days: Vec<Span>,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let provider = if self.provider.is_empty() { "Rentals that name no provider" } else { &self.provider };
        let account = if self.account.is_empty() { String::new() } else { format!(", account {}", self.account) };
        let rental = self.rental.map(|number| format!(", {number}")).unwrap_or_default();
        write!(out, "{provider}{account}{rental}: {}", words::list(self.days.iter().map(Span::to_string)))
    }
}

impl Gap {
    fn of(provider: &str, account: &str, days: Vec<Span>) -> Option<Self> {
        (!days.is_empty()).then(|| Self { provider: provider.into(), account: account.into(), rental: None, days })
    }
}

/// The bills that have come, by provider and billing account. A provider's invoices are one more account.
pub struct Gaps<'a> {
    ledger: &'a Ledger,
    pub names: &'a ProviderNames,
    /// With those that no longer count.
    accounts: BTreeMap<Account<'a>, Vec<&'a Entered<Bill>>>,
    /// The last day for which a bill could have come.
    pub yesterday: Date,
}

/// The provider as [`ProviderNames::shared_key`] gives it, and the account. None stands for the invoices.
type Account<'a> = (String, Option<&'a str>);

fn account_of(bill: &Bill, provider_key: String) -> Account<'_> {
    (provider_key, (!bill.is_invoice()).then(|| bill.account()))
}

impl<'a> Gaps<'a> {
    pub fn new(ledger: &'a Ledger, names: &'a ProviderNames, now: OffsetDateTime) -> Self {
        let mut keys = BTreeMap::new();
        let mut accounts = BTreeMap::<_, Vec<_>>::new();
        for bill in &ledger.bills {
            // Thousands of bills have a few providers.
            let key = keys.entry(&bill.item.provider).or_insert_with_key(|provider| names.shared_key(provider));
            accounts.entry(account_of(&bill.item, key.clone())).or_default().push(bill);
        }
        Self { ledger, names, accounts, yesterday: day_before(now) }
    }

    /// For each account that a record's lines came from, the bills that speak for them. An invoice for other work
    /// says nothing about this work's days, and nor does a file for another sub-account.
    fn behind(&self, origins: &Origins) -> Vec<Vec<&'a Entered<Bill>>> {
        let firsts = origins.statements.iter().filter_map(|&id| self.ledger.bill(id));
        let accounts: BTreeSet<_> =
            firsts.map(|first| account_of(&first.item, self.names.shared_key(&first.item.provider))).collect();
        let speaks = |bill: &&Entered<Bill>| match &bill.item.sub_account {
            _ if bill.item.is_invoice() => origins.statements.contains(&bill.item.id),
            Some(sub_account) => origins.sub_accounts.contains(sub_account),
            None => true,
        };
        accounts.iter().map(|account| self.accounts[account].iter().copied().filter(speaks).collect()).collect()
    }

    /// The days for which a record has a bill of these providers, and then those for which it has also paid in advance.
    pub(super) fn billed_days(&self, origins: &Origins, is_wanted: impl Fn(&str) -> bool) -> [Vec<Span>; 2] {
        let bills: Vec<_> =
            self.behind(origins).into_iter().flatten().filter(|it| is_wanted(&it.item.provider)).collect();
        [self.yesterday, Date::MAX].map(|until| billed_days(&bills, until))
    }

    fn missing(&self, period: Span, bills: &[&Entered<Bill>]) -> Option<Gap> {
        let bill = &bills.first()?.item;
        let mut billed = billed_days(bills, self.yesterday);
        // A credit note beside a provider's exports does not mean that an invoice is due for every other day.
        if bill.is_invoice() {
            let key = self.names.shared_key(&bill.provider);
            let exports = self.accounts.iter().filter(|((provider, account), _)| *provider == key && account.is_some());
            billed.extend(exports.flat_map(|(_, bills)| billed_days(bills, self.yesterday)));
        }
        Gap::of(&bill.provider, bill.account(), period.without(&billed))
    }

    /// The days of a period on which a rental ran, by the accounts of its lines and the providers that it names.
    pub fn of_rental(&self, record: &Record, origins: &Origins, period: Span, known: Known) -> Vec<Gap> {
        let past = Span { last: period.last.min(self.yesterday), ..period };
        let ran = record.state.rental.runs_known(known).filter_map(|run| {
            let days = Span { first: run.first_day, last: run.stopped_on.unwrap_or(Date::MAX) };
            Some((run.provider.clone(), days.overlap(past)?))
        });
        let mut ran: Vec<_> = ran.collect();
        let Some(period) = ran.iter().map(|(_, days)| *days).reduce(Span::spanning) else { return Vec::new() };
        let behind = self.behind(origins);
        let mut gaps: Vec<_> = behind.iter().filter_map(|bills| self.missing(period, bills)).collect();
        if !behind.is_empty() {
            // Whoever sent them, its lines speak for a rental that has had one provider. Of several, each needs its own.
            let mut ever = record.state.rental.runs.iter().map(|run| &run.provider).filter(|name| !name.is_empty());
            if ever.next().is_none_or(|first| ever.all(|name| self.names.are_same(name, first))) {
                return gaps;
            }
            let senders = || behind.iter().filter_map(|bills| bills.first()).map(|bill| &bill.item.provider);
            ran.retain(|(name, _)| !name.is_empty() && !senders().any(|sender| self.names.are_same(sender, name)));
        }
        let named: Vec<_> = ran.iter().map(|(provider, _)| self.names.shared_key(provider)).collect();
        let mut exports = self.in_use(period, known.from);
        exports.retain(|(provider, account), _| account.is_some() && named.contains(provider));
        gaps.extend(exports.values().filter_map(|bills| self.missing(period, bills)));
        gaps.extend(self.unbilled(&exports, period, ran));
        gaps
    }

    /// The accounts that were in use about then. One whose bills were removed only after `ended` stays so.
    fn in_use(&self, period: Span, ended: OffsetDateTime) -> BTreeMap<&Account<'a>, &[&'a Entered<Bill>]> {
        let around =
            Span { first: period.first.saturating_sub(IN_USE_WITHIN), last: period.last.saturating_add(IN_USE_WITHIN) };
        let stood = |bill: &Entered<Bill>| bill.ended.is_none_or(|(_, at)| bill.at <= ended && ended < at);
        let is_near = |bill: &&Entered<Bill>| stood(bill) && bill.item.days.overlap(around).is_some();
        self.accounts
            .iter()
            .filter(|(_, bills)| bills.iter().any(is_near))
            .map(|(key, bills)| (key, &bills[..]))
            .collect()
    }

    /// The providers, as [`ProviderNames::shared_key`] gives them, that sent invoices about then and no export.
    pub fn invoicing(&self, period: Span, known: Known) -> BTreeSet<String> {
        let in_use = self.in_use(period, known.from);
        let has_exports =
            |name: &String| in_use.keys().any(|(provider, account)| provider == name && account.is_some());
        in_use.keys().map(|(provider, _)| provider.clone()).filter(|name| !has_exports(name)).collect()
    }

    /// Of the accounts that were in use about then, of each rental at an `invoicing` provider, and of each other
    /// provider for the days that it was `rented` from.
    pub fn in_period(
        &self,
        period: Span,
        known: Known,
        rented: Vec<(String, Span)>,
        invoicing: Vec<(Number, String, Span, Origins)>,
    ) -> Vec<Gap> {
        let in_use = self.in_use(period, known.from);
        let by_rental: BTreeSet<_> =
            invoicing.iter().map(|(_, provider, ..)| (self.names.shared_key(provider), None)).collect();
        let mut gaps = Vec::new();
        for (_, bills) in in_use.iter().filter(|(account, _)| !by_rental.contains(**account)) {
            gaps.extend(self.missing(period, bills));
            gaps.extend(self.of_sub_accounts(period, bills));
        }
        for (number, provider, days, origins) in invoicing {
            let [billed, _] = self.billed_days(&origins, |_| true);
            let missing = days.overlap(period).map(|days| days.without(&billed)).unwrap_or_default();
            gaps.extend(Gap::of(&provider, "", missing).map(|gap| Gap { rental: Some(number), ..gap }));
        }
        gaps.extend(self.unbilled(&in_use, period, rented));
        gaps
    }

    /// Of the providers that have no account in use.
    fn unbilled<T>(&self, in_use: &BTreeMap<&Account<'_>, T>, period: Span, rented: Vec<(String, Span)>) -> Vec<Gap> {
        let mut providers = BTreeMap::<String, (String, Span)>::new();
        for (provider, days) in rented {
            let (_, known) = providers.entry(self.names.shared_key(&provider)).or_insert((provider, days));
            *known = known.spanning(days);
        }
        providers.retain(|name, _| in_use.keys().all(|(billed, _)| billed != name));
        providers.values().filter_map(|(provider, days)| Gap::of(provider, "", vec![days.overlap(period)?])).collect()
    }

    /// Where each sub-account has files of its own: the days for which only others have come.
    fn of_sub_accounts(&self, period: Span, bills: &[&Entered<Bill>]) -> Vec<Gap> {
        let mut by_sub_account = BTreeMap::<_, Vec<_>>::new();
        for &bill in bills.iter().filter(|bill| bill.is_in_force()) {
            by_sub_account.entry(bill.item.sub_account.as_deref()).or_default().push(bill);
        }
        let of_all = by_sub_account.remove(&None).unwrap_or_default();
        let missing_for_all = period.without(&billed_days(bills, self.yesterday));
        let missing = |(sub_account, own): (Option<&str>, Vec<&Entered<Bill>>)| {
            let since = own.iter().map(|bill| bill.item.days).reduce(Span::spanning)?;
            let in_use = period.overlap(Span { last: since.last.saturating_add(IN_USE_WITHIN), ..since })?;
            let named =
                [billed_days(&own, self.yesterday), billed_days(&of_all, self.yesterday), missing_for_all.clone()];
            Gap::of(&own[0].item.provider, sub_account?, in_use.without(&named.concat()))
        };
        by_sub_account.into_iter().filter_map(missing).collect()
    }
}

fn billed_days(bills: &[&Entered<Bill>], yesterday: Date) -> Vec<Span> {
    Span::joined(bills.iter().filter(|bill| bill.is_in_force()).flat_map(|bill| bill.billed_days(yesterday)).collect())
}
