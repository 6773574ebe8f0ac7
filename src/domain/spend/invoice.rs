//! What a lead types for a provider that has no FOCUS export.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use sha2::{Digest, Sha256};
use time::Date;
use uuid::Uuid;

use super::{Bill, BillLine, BillOrigin, Handling, Ledger, Outcome, Source, Span, SpendKind, Sums, record_tag, spread};
use crate::domain::{
    calendar::format_date,
    money::{Costs, Money},
    provider::ProviderNames,
    record::Number,
    text::{comparison_key, one_line},
    validation::{FieldError, ValidationErrors},
};

const NAME_LENGTH: usize = 200;
const MAX_DAYS: i64 = 5 * 366;

#[derive(Debug, Clone)]
pub struct Invoice {
    pub provider: String,
    pub number: String,
    pub from: Date,
    pub to: Date,
    /// Below zero for a credit note.
    pub amount: Money,
    pub used_hours: Option<Decimal>,
    /// Whose it is, but for the shares.
    pub record: Option<Number>,
    /// Parts of the amount that are for other records. Each gets the same part of the hours.
    pub shares: Vec<(Number, Decimal)>,
}

/// An invoice as it would be stored.
#[derive(Debug, Clone)]
pub struct InvoiceDraft {
    pub bill: Bill,
    pub lines: Vec<BillLine>,
    pub outcome: Outcome,
}

impl Invoice {
    pub const MAX_SHARES: usize = 20;

    pub fn validate(&self) -> Result<(), ValidationErrors> {
        let days = self.days().count();
        let records: BTreeSet<_> = self.shares.iter().map(|&(number, _)| number).collect();
        let whole = self.amount.amount;
        let is_a_part =
            |part: Decimal| part.abs() <= whole.abs() && part.is_sign_negative() == whole.is_sign_negative();
        let are_parts = self.shares.iter().all(|&(_, part)| !part.is_zero() && is_a_part(part));
        let checks = [
            (comparison_key(&self.provider).is_empty(), "provider", "Give the provider’s name"),
            (comparison_key(&self.number).is_empty(), "number", "Give the invoice’s number"),
            (days < 1, "to", "The last day is before the first. Swap them"),
            (days > MAX_DAYS, "to", "An invoice is for at most five years. Check the dates"),
            (self.used_hours.is_some_and(|hours| hours < Decimal::ZERO), "hours", "Give hours of zero or more"),
            (self.shares.len() > Self::MAX_SHARES, "shares", "An invoice has at most 20 shares"),
            (records.len() < self.shares.len(), "shares", "Give each evaluation one share"),
            (!are_parts, "shares", "Give each share as a part of the amount, with the same sign"),
            (are_parts && self.shared().abs() > whole.abs(), "shares", "The shares add up to more than the amount"),
        ];
        let failed = checks.into_iter().filter(|(fails, ..)| *fails);
        let errors: Vec<_> =
            failed.map(|(_, path, message)| FieldError { path: path.into(), message: message.into() }).collect();
        if errors.is_empty() { Ok(()) } else { Err(ValidationErrors(errors)) }
    }

    fn days(&self) -> Span {
        Span { first: self.from, last: self.to }
    }

    fn shared(&self) -> Decimal {
        self.shares.iter().fold(Decimal::ZERO, |sum, &(_, part)| sum.saturating_add(part))
    }

    pub fn draft(
        &self,
        id: Uuid,
        ledger: &Ledger,
        names: &ProviderNames,
        handling: Handling,
        today: Date,
    ) -> Result<InvoiceDraft, ValidationErrors> {
        self.validate()?;
        let origin = BillOrigin::Invoice { number: one_line(&self.number, NAME_LENGTH) };
        let mut bill = Bill::new(id, one_line(&self.provider, NAME_LENGTH), origin, self.days());
        let mut earlier: Vec<_> = ledger.bills_in_force().filter(|it| bill.is_delivery_of(it)).collect();
        if earlier.is_empty() {
            earlier = self.erased_deliveries(&bill, ledger, handling)?;
        }
        if earlier.is_empty() {
            earlier = self.deliveries_by_another_name(&bill, ledger, names, handling)?;
        }
        // Its first spelling stays, since a match may name it.
        if let Some(first) = earlier.first() {
            (bill.provider, bill.origin) = (first.provider.clone(), first.origin.clone());
        }
        let parts = self.parts();
        let source = source_of(&bill, ledger);
        let lines: Vec<_> = parts.iter().flat_map(|&(record, sums)| self.lines(&source, record, sums, today)).collect();
        bill.records = parts.iter().filter_map(|&(record, _)| record).collect();
        bill.charged = Some(bill.days);
        bill.totals = vec![Money { amount: self.amount.amount.normalize(), ..self.amount }];
        bill.lines = lines.len();
        let digest = lines.iter().fold(Sha256::new(), |digest, line| digest.chain_update(line.to_stored() + "\n"));
        bill.lines_sha256 = hex::encode(digest.finalize());
        let outcome = meet(&mut bill, earlier, handling);
        Ok(InvoiceDraft { bill, lines, outcome })
    }

    /// The earlier deliveries of this invoice, if words were erased from their provider or number.
    fn erased_deliveries<'a>(
        &self,
        bill: &Bill,
        ledger: &'a Ledger,
        handling: Handling,
    ) -> Result<Vec<&'a Bill>, ValidationErrors> {
        let likenesses: Vec<_> = ledger.bills_in_force().filter(|it| it.could_be(bill)).collect();
        let has_its_figures = |it: &&&Bill| it.days == bill.days && it.totals == [self.amount];
        let same = match (likenesses.iter().find(has_its_figures).or(likenesses.first()), handling) {
            (None, _) | (_, Handling::Add) => return Ok(Vec::new()),
            (Some(same), Handling::Replace) => same,
            (Some(same), Handling::Usual) if has_its_figures(&same) => same,
            (Some(likeness), Handling::Usual) => return Err(ask_about(likeness, "from which words were erased")),
        };
        Ok(likenesses.iter().copied().filter(|it| same.is_delivery_of(it)).collect())
    }

    /// The earlier deliveries of this invoice, if its provider was called otherwise then.
    fn deliveries_by_another_name<'a>(
        &self,
        bill: &Bill,
        ledger: &'a Ledger,
        names: &ProviderNames,
        handling: Handling,
    ) -> Result<Vec<&'a Bill>, ValidationErrors> {
        let is_alike = |it: &&Bill| {
            it.has_number_of(bill) && (it.totals == [self.amount] || names.are_same(&it.provider, &bill.provider))
        };
        match (ledger.bills_in_force().find(is_alike), handling) {
            (None, _) | (_, Handling::Add) => Ok(Vec::new()),
            (Some(same), Handling::Replace) => {
                Ok(ledger.bills_in_force().filter(|it| same.is_delivery_of(it)).collect())
            }
            (Some(likeness), Handling::Usual) => Err(ask_about(likeness, "under another name of its provider")),
        }
    }

    /// The shares, and then what they leave.
    fn parts(&self) -> Vec<(Option<Number>, Sums)> {
        let whole =
            Sums { cost: self.amount.amount, used_hours: self.used_hours.unwrap_or_default(), ..Sums::default() };
        let mut parts: Vec<_> = self.shares.iter().map(|&(number, cost)| (Some(number), cost)).collect();
        if parts.is_empty() || self.shared() != whole.cost {
            parts.push((self.record, whole.cost - self.shared()));
        }
        // The running total is what gets rounded, so the hours add up exactly.
        let (mut cost_so_far, mut given) = (Decimal::ZERO, Decimal::ZERO);
        let with_hours = |(record, cost)| {
            cost_so_far += cost;
            let share = cost_so_far.checked_div(whole.cost).unwrap_or(Decimal::ONE);
            let by_now = whole.used_hours.saturating_mul(share).round_dp(whole.used_hours.scale().max(2));
            (record, Sums { cost, used_hours: by_now - std::mem::replace(&mut given, by_now), ..Sums::default() })
        };
        parts.into_iter().map(with_hours).collect()
    }

    /// The money is spread evenly over all days, and the hours over those that have been. Later hours are unknown.
    fn lines(&self, source: &Source, record: Option<Number>, whole: Sums, today: Date) -> Vec<BillLine> {
        let line = |kind| {
            let source = Source { kind, record_tag: record.map(record_tag).unwrap_or_default(), ..source.clone() };
            BillLine { source, currency: self.amount.currency, charges: Vec::new() }
        };
        let (mut known, mut unknown) = (line(SpendKind::Gpus), line(SpendKind::UnknownHours));
        let last_used = today.previous_day().filter(|&day| self.from <= day && today < self.to).unwrap_or(self.to);
        let has_hours = |day: Date| self.used_hours.is_some() && day <= last_used;
        let mut days: Vec<_> = self.days().each().map(|day| (day, 1)).collect();
        for (day, sums) in spread(Sums { used_hours: Decimal::ZERO, ..whole }, &days) {
            if has_hours(day) { &mut known } else { &mut unknown }.add(day, sums);
        }
        days.retain(|&(day, _)| has_hours(day));
        spread(Sums { cost: Decimal::ZERO, ..whole }, &days).for_each(|(day, sums)| known.add(day, sums));
        [known, unknown].into_iter().filter(|line| !line.charges.is_empty()).collect()
    }
}

fn ask_about(likeness: &Bill, difference: &str) -> ValidationErrors {
    let message = format!(
        "This may be {}, {difference}. Say whether it replaces that or is added to it. \
         A program says so with smaller=true or add=true",
        likeness.describe()
    );
    ValidationErrors::at("handling", message)
}

/// A number that the provider has used before gets its day, so that a match of that invoice does not take this one.
fn source_of(bill: &Bill, ledger: &Ledger) -> Source {
    let BillOrigin::Invoice { number } = &bill.origin else { return Source::default() };
    let of_any_day = Bill { days: Span::ALL, ..bill.clone() };
    let first = ledger.bills.iter().map(|it| &it.item).find(|it| of_any_day.is_delivery_of(it));
    let number = match first.filter(|first| !first.is_delivery_of(bill)) {
        Some(_) => format!("{number} of {}", format_date(bill.days.first)),
        None => number.clone(),
    };
    Source {
        provider: bill.provider.clone(),
        description: format!("Invoice {number}"),
        resource: format!("{}, invoice {number}", bill.provider),
        ..Source::default()
    }
}

/// Says in `bill` which of the earlier invoices with its number it replaces.
fn meet(bill: &mut Bill, mut earlier: Vec<&Bill>, handling: Handling) -> Outcome {
    if earlier.iter().any(|it| it.lines_sha256 == bill.lines_sha256) {
        return Outcome::Unchanged;
    }
    if earlier.is_empty() || handling == Handling::Add {
        return Outcome::New;
    }
    // Of an invoice that was typed in parts, only the part of the same records is meant.
    let has_the_same = |it: &&Bill| it.records.iter().all(|number| bill.records.contains(number));
    if earlier.iter().any(has_the_same) {
        earlier.retain(has_the_same);
    }
    let replaced: Costs = earlier.iter().flat_map(|it| &it.totals).copied().collect();
    let has_less =
        |then: Money| bill.totals.iter().all(|now| now.currency != then.currency || now.amount < then.amount);
    let is_smaller =
        replaced.each().any(has_less) || earlier.iter().any(|it| !has_the_same(it) || !bill.reaches_all_of(it));
    bill.replace(earlier.iter().map(|it| it.id));
    if is_smaller { Outcome::Shrinks(replaced) } else { Outcome::Replaces(replaced) }
}
