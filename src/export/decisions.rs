//! Every decision, those on amendments too, as the log has it; and a sample of them that anyone can draw again.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{
    Source,
    table::{Cell, ColumnOf, Exported, Table},
};
use crate::{
    audit::{LoggedDecision, chain::Hex},
    domain::{
        amount::AmountSummary,
        budget::BudgetLine,
        home_currency::{HomeCurrency, KeptRates},
    },
    hash::sha256,
};

pub struct DecisionLine<'a> {
    logged: &'a LoggedDecision,
    amount: &'a AmountSummary,
    home: Option<&'a HomeCurrency>,
}

pub fn write(table: &mut dyn Table, logged: &LoggedDecision, source: &Source) -> Result<()> {
    let home = source.snapshot.organisation.policy.home.as_ref();
    DecisionLine { logged, amount: &source.amount_of(logged)?, home }.write(table)
}

impl<'a> Exported<'a> for DecisionLine<'a> {
    const COLUMNS: &'a [ColumnOf<Self>] = &[
        ("event", "Event", |it| Cell::Count(it.logged.seq)),
        ("record", "Record", |it| Cell::shown(it.logged.record.number)),
        ("title", "Title", |it| Cell::text(&it.logged.record.title)),
        ("version", "Version", |it| Cell::Count(it.logged.version().into())),
        ("decision", "Decision", |it| Cell::text(it.logged.decision().key())),
        ("decided_on", "Decided on", |it| Cell::Date(it.logged.on)),
        ("recorded_at", "Recorded at", |it| Cell::Instant(it.logged.at)),
        ("decided_by", "Decided by", |it| Cell::text(it.logged.by())),
        ("self_approved", "Self-approved", |it| {
            Cell::maybe(it.logged.approval(), |approval| Cell::YesNo(approval.is_self_approved()))
        }),
        ("marks", "Marks", |it| marks(it.logged)),
        ("warnings_acknowledged", "Warnings acknowledged", |it| warnings(it.logged)),
        ("reason_for_declining", "Reason for declining", |it| {
            Cell::maybe(it.logged.rejection(), |rejection| Cell::text(&rejection.reason))
        }),
        ("rules_version", "Rules version", |it| Cell::Count(it.logged.rules_version().into())),
        ("approval_policy", "Approval policy", |it| {
            Cell::maybe(it.logged.approval(), |approval| Cell::text(approval.policy.describe()))
        }),
        ("event_hash", "Event hash", |it| Cell::shown(Hex(&it.logged.hash))),
        ("amount", "Amount", |it| Cell::maybe(it.amount.single(), |sum| Cell::Number(sum.amount))),
        ("amount_currency", "Amount currency", |it| Cell::maybe(it.amount.single(), |sum| Cell::shown(sum.currency))),
        ("amount_in_words", "Amount in words", |it| Cell::shown(it.amount)),
        ("amount_worked_out_later", "Amount worked out later", |it| {
            Cell::maybe(it.logged.approval(), |approval| Cell::YesNo(approval.amount_is_worked_out_later()))
        }),
        ("first_day", "First day", |it| Cell::maybe(it.amount.first_day, Cell::Date)),
        ("last_day", "Last day", |it| Cell::maybe(it.amount.last_day, Cell::Date)),
        ("home_currency", "Home currency", |it| Cell::maybe(it.home, |home| Cell::shown(home.currency))),
        ("home_amount", "Amount in the home currency", |it| it.amount_at_home()),
        ("exchange_rate", "Exchange rate", |it| it.exchange_rate()),
        ("budgets", "Budgets", |it| budgets(it.logged)),
    ];
}

impl DecisionLine<'_> {
    fn rates(&self) -> KeptRates {
        self.logged.approval().map_or(KeptRates { day: self.logged.on, home: None }, |approval| approval.kept_rates())
    }

    fn amount_at_home(&self) -> Cell<'_> {
        let home = self.home.filter(|_| self.amount.is_priced());
        Cell::maybe(home.and_then(|home| home.convert_kept(&self.rates(), &self.amount.sums)), |it| {
            Cell::Number(it.amount)
        })
    }

    fn exchange_rate(&self) -> Cell<'_> {
        let rate =
            self.home.zip(self.amount.single()).and_then(|(home, sum)| home.kept_worth(&self.rates(), sum.currency));
        Cell::maybe(rate, Cell::Number)
    }
}

/// What an approval left of each, one a line.
fn budgets(logged: &LoggedDecision) -> Cell<'_> {
    let lines = logged.approval().into_iter().flat_map(|approval| &approval.budgets);
    Cell::text(lines.map(BudgetLine::sentence).collect::<Vec<_>>().join("\n"))
}

fn marks(logged: &LoggedDecision) -> Cell<'_> {
    if logged.is_declined_amendment() {
        return Cell::text("Amendment declined; the earlier approval stays in force");
    }
    Cell::text(logged.record.marks.join("; "))
}

fn warnings(logged: &LoggedDecision) -> Cell<'_> {
    let warnings = logged.approval().into_iter().flat_map(|approval| approval.warnings());
    Cell::text(warnings.map(|warning| warning.message.as_str()).collect::<Vec<_>>().join("\n"))
}

#[derive(Debug)]
pub struct Sample {
    pub population: usize,
    /// In the order of the draw, so a larger sample starts with the smaller one.
    pub drawn: Vec<LoggedDecision>,
}

/// All that it takes to draw a sample again.
#[derive(Debug, Clone)]
pub struct Draw {
    pub seed: String,
    pub size: usize,
    /// The last event of the population.
    pub up_to: i64,
}

impl Draw {
    /// Takes the decisions with the lowest SHA-256 of `SEED:EVENT`, which `sha256sum` can confirm.
    pub fn among(&self, decisions: impl Iterator<Item = Result<LoggedDecision>>) -> Result<Sample> {
        let mut lowest = BTreeMap::new();
        let mut population = 0;
        for logged in decisions {
            let logged = logged?;
            population += 1;
            lowest.insert(sha256(format!("{}:{}", self.seed, logged.seq).as_bytes()), logged);
            if lowest.len() > self.size {
                lowest.pop_last();
            }
        }
        Ok(Sample { population, drawn: lowest.into_values().collect() })
    }
}
