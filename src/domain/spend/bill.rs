//! A bill before it is stored, what storing it would do, and the words for one.

use std::collections::BTreeMap;

use time::{Date, OffsetDateTime};
use uuid::Uuid;

use super::{Bill, BillOrigin, DaySum, Entered, Piece, Source, Span, Stretch, Summed};
use crate::domain::{
    calendar::Zone,
    choice::{Choice, choices},
    cost::words,
    money::{Costs, Currency, Money},
    record::Refusal,
    text::comparison_key,
};

/// What a provider's export has for one billing account and billing period.
#[derive(Debug, Clone)]
pub struct Draft {
    pub bill: Bill,
    pub lines: Vec<DraftLine>,
    /// For each sub-account, the time whose lines it replaces. Empty if it only adds.
    pub stretches: BTreeMap<String, Vec<Stretch>>,
}

#[derive(Debug, Clone)]
pub struct DraftLine {
    pub source: Source,
    pub currency: Currency,
    /// In the order of their days.
    pub pieces: Vec<Piece>,
}

/// What a new bill means beside those in force.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It replaces nothing.
    New,
    Unchanged,
    /// The same file was stored once, and later ones have replaced some of it.
    SentBefore,
    Replaces(Costs),
    /// It would replace more than it brings, as a delivery with a part missing would.
    Shrinks(Costs),
}

choices! {
    /// What to do with a bill that meets an earlier one.
    Handling {
        Replace = "replace", "Replace the earlier lines", "This is complete. The history keeps both";
        Add = "add", "Add to the earlier lines", "These are other charges. What both have counts once";
        Usual = "usual", "Replace them, but ask if that would lose money";
    }
}

impl Handling {
    /// Those that a person is offered.
    pub const ANSWERS: &[Choice] = &[Self::Replace.choice(), Self::Add.choice()];
}

impl Outcome {
    pub fn is_stored(&self) -> bool {
        !matches!(self, Self::Unchanged | Self::SentBefore)
    }

    /// Refuses a bill that nobody has said may replace a larger one.
    pub fn require_answer(&self, bill: &Bill, handling: Handling) -> Result<(), Refusal> {
        match self {
            Self::Shrinks(earlier) if handling != Handling::Replace => Err(Refusal::WrongState(format!(
                "The bill of {} is smaller than what it would replace, which has {earlier}. If no part is missing, \
                 send it with smaller=true to replace that. If it has other charges, send it with add=true.",
                bill.describe()
            ))),
            _ => Ok(()),
        }
    }
}

impl Draft {
    /// `bill` gets its sums here.
    pub fn new(bill: Bill, lines: Vec<DraftLine>, stretches: BTreeMap<String, Vec<Stretch>>) -> Self {
        let mut draft = Self { bill, lines, stretches };
        let days = draft.lines.iter().flat_map(|line| &line.pieces).map(|piece| Span::one(piece.day));
        draft.bill.charged = days.reduce(Span::spanning);
        draft.bill.totals = draft.costs(|_| true).to_vec();
        draft
    }

    pub(super) fn costs(&self, wanted: impl Fn(&Piece) -> bool) -> Costs {
        let mut costs = Costs::default();
        for line in &self.lines {
            for piece in line.pieces.iter().filter(|piece| wanted(piece)) {
                costs.add(line.currency, piece.sums.cost);
            }
        }
        costs
    }

    /// Whether it replaces what other bills of its statement charge this sub-account on this day.
    pub fn spans(&self, account: &str, day: Date) -> bool {
        self.stretches.get(account).into_iter().flatten().any(|stretch| stretch.on(day).is_some())
    }
}

impl DraftLine {
    /// As if it had always counted.
    pub fn to_summed(&self) -> Summed {
        let days = self.pieces.iter().map(|it| DaySum { day: it.day, since: 0, until: None, holder: 0, sums: it.sums });
        Summed { source: self.source.clone(), currency: self.currency, days: days.collect() }
    }
}

impl Bill {
    /// One that begins a statement, and has no lines yet.
    pub fn new(id: Uuid, provider: String, origin: BillOrigin, days: Span) -> Self {
        Self {
            id,
            provider,
            origin,
            days,
            charged: None,
            totals: Vec::new(),
            lines: 0,
            lines_sha256: String::new(),
            replaces: None,
            also_replaces: Vec::new(),
            statement: Some(id),
            sub_account: None,
            holes: Vec::new(),
            records: Vec::new(),
        }
    }

    /// The id of the first bill of its statement.
    pub fn statement(&self) -> Uuid {
        self.statement.unwrap_or(self.id)
    }

    /// The bills of which it leaves nothing.
    pub fn replaced(&self) -> impl Iterator<Item = Uuid> {
        self.replaces.into_iter().chain(self.also_replaces.iter().copied())
    }

    pub(super) fn replace(&mut self, mut ids: impl Iterator<Item = Uuid>) {
        self.replaces = ids.next();
        self.also_replaces = ids.collect();
    }

    /// Whether both are for one billing account and period, or are one invoice.
    pub fn is_delivery_of(&self, other: &Self) -> bool {
        let is_same = if self.is_invoice() { self.has_number_of(other) } else { self.origin == other.origin };
        is_same && comparison_key(&self.provider) == comparison_key(&other.provider)
    }

    /// Whether both are invoices with one number and some of the same days, whoever sent them.
    pub(super) fn has_number_of(&self, other: &Self) -> bool {
        match (&self.origin, &other.origin) {
            (BillOrigin::Invoice { number }, BillOrigin::Invoice { number: theirs }) => {
                self.days.overlap(other.days).is_some() && comparison_key(number) == comparison_key(theirs)
            }
            _ => false,
        }
    }

    pub fn is_invoice(&self) -> bool {
        matches!(self.origin, BillOrigin::Invoice { .. })
    }

    /// Whether it has a line of use for every sub-account and day for which the other has one.
    pub(super) fn reaches_all_of(&self, other: &Self) -> bool {
        self.speaks_for_sub_account_of(other)
            && Span::without_all(other.days_reached(), &self.days_reached()).is_empty()
    }

    pub fn speaks_for_sub_account_of(&self, other: &Self) -> bool {
        self.sub_account.is_none() || self.sub_account == other.sub_account
    }

    pub(super) fn days_reached(&self) -> Vec<Span> {
        self.days.without(&self.holes)
    }

    /// Empty for an invoice, and for an export that names none.
    pub fn account(&self) -> &str {
        match &self.origin {
            BillOrigin::Export { account, .. } => account,
            BillOrigin::Invoice { .. } => "",
        }
    }

    /// `AWS, account 1234` or `Provider C, invoice 77`.
    pub fn name(&self) -> String {
        match &self.origin {
            BillOrigin::Export { account, .. } if account.is_empty() => self.provider.clone(),
            BillOrigin::Export { account, .. } => format!("{}, account {account}", self.provider),
            BillOrigin::Invoice { number } => format!("{}, invoice {number}", self.provider),
        }
    }

    pub fn format_totals(&self) -> String {
        if self.totals.is_empty() {
            "no GPU lines".into()
        } else {
            words::list(self.totals.iter().map(Money::to_string))
        }
    }

    pub fn describe(&self) -> String {
        format!("{}, {} ({})", self.name(), self.days, self.format_totals())
    }
}

impl Entered<Bill> {
    /// A day is billed once it is over. An export must have come after it, while an invoice may be paid in advance.
    pub fn billed_days(&self, yesterday: Date) -> Vec<Span> {
        let last = if self.item.is_invoice() { yesterday } else { day_before(self.at) };
        self.item.days_reached().into_iter().filter_map(|days| days.overlap(Span { last, ..Span::ALL })).collect()
    }
}

/// The last day in UTC that is over.
pub(super) fn day_before(instant: OffsetDateTime) -> Date {
    Zone::UTC.date_at(instant).previous_day().unwrap_or(Date::MIN)
}
