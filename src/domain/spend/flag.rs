//! When a running rental needs its lead: it is leaving its scope or is about to, or its commitment stands idle.

use rust_decimal::Decimal;
use time::{Date, Duration, macros::date};

use super::{
    Basis, Ceiling, DayKey, Equivalents, Judged, Pace, Progress, Reason, Scope, SpendKind, Spending, Sums, Usage,
};
use crate::domain::{
    calendar::format_date,
    choice::choices,
    cost::{Assessment, words},
    evaluation::Row,
    money::Money,
    record::Record,
    rental::DutyKind,
};

/// The pace may end this many times the amount before it is flagged.
const TOLERANCE: Decimal = Decimal::from_parts(11, 0, 0, false, 1);
/// The share of its amount at which a lead hears that a rental will soon be refused.
const NEARLY: Decimal = Decimal::from_parts(8, 0, 0, false, 1);
/// The used share below which a commitment is flagged if no quote says what on demand would cost.
const MOSTLY_IDLE: Decimal = Decimal::from_parts(25, 0, 0, false, 2);
/// For what has happened already, and so is no forecast that must wait.
const AT_ONCE: Date = date!(2000 - 01 - 01);

choices! {
    FlagKind {
        Overrun = "overrun", "Heading above its amount";
        Idle = "idle", "Reserved GPUs standing idle";
        BeyondScope = "beyond_scope", "Billed beyond its approval";
        NearlySpent = "nearly_spent", "80% spent";
        Spent = "spent", "100% spent";
    }
}

impl FlagKind {
    /// Whether money is being spent that no approval covers, or soon will be.
    pub fn is_alarming(self) -> bool {
        matches!(self, Self::Overrun | Self::BeyondScope | Self::Spent)
    }

    /// A rental that keeps to its plan also comes to the end of its amount.
    pub fn is_off_plan(self) -> bool {
        !matches!(self, Self::NearlySpent | Self::Spent)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Flag {
    pub kind: FlagKind,
    /// The first days of a rental say too little, so a forecast waits until a fifth of its window has passed.
    pub from: Date,
    pub summary: String,
}

impl Flag {
    /// At most one of each kind, from the first of these sets of figures that raises it.
    pub fn all(
        record: &Record,
        figures: &[Progress],
        billed: &Spending,
        judged: &Judged,
        usage: Option<&Usage>,
        equivalents: &Equivalents,
    ) -> Vec<Self> {
        let mut flags: Vec<Self> = Vec::new();
        let Some(scope) = record.scope().filter(|_| record.runs_under_an_approval()) else { return flags };
        flags.extend(overrun_of_priced_rows(record, &scope, billed, equivalents));
        let has_bills = figures.iter().any(|progress| progress.basis == Basis::Bills);
        for progress in figures {
            let mut overrun = overrun(&scope, progress, equivalents);
            // Pages show the pace of the bills, which then seems to contradict the flag.
            if let Some(flag) = overrun.as_mut().filter(|_| has_bills && progress.basis == Basis::Typed) {
                flag.summary += " The bills so far show less, so one of the two is wrong or incomplete.";
            }
            for flag in overrun.into_iter().chain(idle(record, progress)) {
                if flags.iter().all(|earlier| earlier.kind != flag.kind) {
                    flags.push(flag);
                }
            }
        }
        let has_overrun = flags.iter().any(|flag| flag.kind == FlagKind::Overrun && flag.from == AT_ONCE);
        flags.extend(beyond_scope(judged, has_overrun));
        flags.extend(usage.and_then(|usage| end_in_sight(record, &scope, usage)));
        flags
    }

    /// The useful share at which the approved commitments cost the same as on demand. Of several, the lowest.
    pub fn break_even(record: &Record) -> Option<Decimal> {
        let approval = record.state.approval.as_ref()?;
        let of_row = |row: &Row| {
            let quotes = Assessment::read(&approval.comparison, &row.id).ok()?.comparison.quotes;
            let chosen = quotes.iter().filter(|quote| quote.chosen).filter_map(|quote| quote.priced());
            let commitments = chosen.filter(|priced| priced.terms.commitment().is_some());
            commitments.filter_map(|priced| priced.versus.as_ref()?.break_even).min()
        };
        record.approved.as_ref()?.rows.iter().filter_map(of_row).min()
    }
}

fn overrun(scope: &Scope, progress: &Progress, equivalents: &Equivalents) -> Option<Flag> {
    let usage_by = |figure: fn(&Pace) -> Money| {
        let sum = |Money { amount, currency }| {
            let key =
                DayKey { day: progress.through, kind: SpendKind::UnknownHours, provider: String::new(), currency };
            (key, Sums { cost: amount, ..Sums::default() })
        };
        Usage::of(scope, &progress.paces.iter().map(figure).map(sum).collect::<Spending>(), equivalents)
    };
    let so_far = usage_by(|pace| pace.spent);
    let at_the_end = usage_by(|pace| pace.end.unwrap_or(pace.spent));
    let (end, amount) = at_the_end.money().filter(|_| at_the_end.share() > TOLERANCE)?;
    let excess = (end.amount - amount.amount).checked_div(amount.amount);
    let excess = excess.map(|share| format!("{} ", words::percent(share, 0))).unwrap_or_default();
    let spent = words::list(progress.paces.iter().map(|pace| pace.spent.to_string()));
    let how = if progress.basis == Basis::Bills { "billed" } else { "recorded as spent" };
    // No day of its own is billed yet, as when an invoice is for days to come.
    let outlook = if progress.paces.iter().all(|pace| pace.end.is_none()) {
        format!("{spent} was {how}")
    } else {
        format!("{spent} was {how} up to {}. At this pace it ends at {end}", format_date(progress.through))
    };
    let summary = format!("{outlook}, {excess}above the {amount} that was approved.");
    let from = if so_far.share() > TOLERANCE { AT_ONCE } else { after_a_fifth(progress) };
    Some(Flag { kind: FlagKind::Overrun, from, summary })
}

/// With a row unpriced the amount limits nothing. But at a provider that only priced rows name, their price is known.
fn overrun_of_priced_rows(
    record: &Record,
    scope: &Scope,
    billed: &Spending,
    equivalents: &Equivalents,
) -> Option<Flag> {
    let (approved, amount) = (record.approved.as_ref()?, record.approved_amount().filter(|it| !it.is_priced())?);
    let unpriced: Vec<_> = amount.unpriced_rows().into_iter().filter_map(|at| approved.rows.get(at)).collect();
    let is_of_a_priced_row = |key: &DayKey| {
        let at_provider = || scope.rows.iter().filter(|row| row.allows_provider(&key.provider, &equivalents.providers));
        at_provider().next().is_some() && at_provider().all(|row| unpriced.iter().all(|it| it.id != row.id))
    };
    let mut spending = billed.clone();
    spending.retain(|key, _| is_of_a_priced_row(key));
    let priced = Scope { rows: scope.rows.clone(), ceiling: Ceiling::Amount(amount.sums()) };
    let usage = Usage::of(&priced, &spending, equivalents);
    let (spent, price) = usage.money().filter(|_| usage.share() > TOLERANCE)?;
    let summary = format!("{spent} was billed for the rows that have a price, which came to {price}.");
    Some(Flag { kind: FlagKind::Overrun, from: AT_ONCE, summary })
}

/// What is above the amount is left out where the overrun says it already.
fn beyond_scope(judged: &Judged, has_overrun: bool) -> Option<Flag> {
    let is_news = |reason: &Reason| !(reason.is_about_the_day() || (has_overrun && *reason == Reason::AboveAmount));
    let in_words = |reason: Reason| {
        let costs = judged.cost_by(|other| other == reason);
        let is_a_coin = costs.each().any(|cost| cost.amount.round_dp(cost.currency.decimals()) > Decimal::ZERO);
        is_a_coin.then(|| format!("{costs} ({})", reason.in_a_sentence()))
    };
    let parts: Vec<_> = Reason::ALL.iter().copied().filter(is_news).filter_map(in_words).collect();
    let summary = format!("The approval does not cover {}.", words::list(parts.iter().cloned()));
    (!parts.is_empty()).then_some(Flag { kind: FlagKind::BeyondScope, from: AT_ONCE, summary })
}

/// Only for a rental that can be refused for it: one with hours that are paid as they are used.
fn end_in_sight(record: &Record, scope: &Scope, usage: &Usage) -> Option<Flag> {
    let mut running = scope.rows.iter().filter(|row| record.state.rental.done_on(&row.id, DutyKind::Stop).is_none());
    running.find(|row| !row.is_committed || row.has_bursts)?;
    let (kind, outlook) = match usage.share() {
        _ if usage.is_spent() => {
            (FlagKind::Spent, "Programs that ask to start GPUs on demand or on spot are now told no")
        }
        share if share >= NEARLY => {
            (FlagKind::NearlySpent, "At 100%, programs that ask to start GPUs on demand or on spot are told no")
        }
        _ => return None,
    };
    Some(Flag { kind, from: AT_ONCE, summary: format!("{usage}. {outlook}.") })
}

fn idle(record: &Record, progress: &Progress) -> Option<Flag> {
    let share = progress.useful_share()?;
    let outlook = match Flag::break_even(record) {
        Some(mark) if share < mark => {
            format!("Below {}, renting on demand would have cost less", words::percent(mark, 0))
        }
        None if share < MOSTLY_IDLE && record.scope()?.rows.iter().any(|row| row.is_committed) => {
            "The rest is paid for all the same".into()
        }
        _ => return None,
    };
    let summary = format!(
        "{} of the booked hours were {} up to {}. {outlook}.",
        words::percent(share, 0),
        if progress.basis == Basis::Bills { "used" } else { "useful" },
        format_date(progress.through),
    );
    Some(Flag { kind: FlagKind::Idle, from: after_a_fifth(progress), summary })
}

fn after_a_fifth(progress: &Progress) -> Date {
    progress.window.first.saturating_add(Duration::days((progress.window.count() + 4) / 5))
}
