//! What one quote would commit its row to.

use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};

use crate::domain::{
    cost::{
        self, Calculation, Charges, FieldProblem, Lack, Load, Terms, charges,
        words::{self, figure},
    },
    evaluation::{Case, Quote, Row, Unit},
    money::{Currency, Money},
};

/// The line of the working that says what the GPUs cost.
const GPUS: &str = "GPUs";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub total: Money,
    pub basis: PriceBasis,
    /// The GPUs alone, without bursts, other costs or financing.
    #[serde(rename = "gpus")]
    pub gpu_cost: Decimal,
    /// The hours that are bought above a commitment.
    pub bursts: Decimal,
    pub prepaid: Option<Decimal>,
    pub working: Vec<Calculation>,
}

/// What the cost of the GPUs rests on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PriceBasis {
    Rate,
    StatedTotal,
}

impl Price {
    /// For any quote of the row, chosen or not. Otherwise: the first thing to mend.
    pub fn of(row: &Row, quote: &Quote) -> Result<Self, FieldProblem> {
        let mut problems = cost::bad_values_in_demand(row).into_iter().chain(cost::bad_values_in_quote(row, quote));
        if let Some(problem) = problems.next().or_else(|| too_few_gpus(row, quote)) {
            return Err(problem);
        }
        Self::of_sound(row, quote).map_err(|lack| FieldProblem::in_quote(row, quote, lack.key, lack.message))
    }

    fn of_sound(row: &Row, quote: &Quote) -> Result<Self, Lack> {
        quote.rate.or(quote.amount).ok_or(Lack::PRICE)?;
        let terms = Terms::of(row, quote)?;
        quote.quoted_on.ok_or(Lack::at("quoted_on", "Give the date of the quote"))?;
        let needs_hours = terms.commitment().is_none() && !terms.rests_on_its_total();
        let running = match charges::hours_to_pay_for(row, quote) {
            None if needs_hours => return Err(Lack::HOURS),
            hours => hours.unwrap_or_default(),
        };
        let in_peaks = terms.bursts(Case::Base).checked_div(terms.useful_share);
        let load = Load { running, in_peaks: in_peaks.ok_or(Lack::TOO_LARGE)?, demand: None };
        let charges = terms.price(load).ok_or(Lack::TOO_LARGE)?;

        let currency = terms.currency;
        let working = Working { row, quote, terms: &terms, load, charges };
        Ok(Self {
            total: Money { amount: rounded(charges.total, currency), currency },
            basis: if terms.rests_on_its_total() { PriceBasis::StatedTotal } else { PriceBasis::Rate },
            gpu_cost: rounded(charges.gpus, currency),
            bursts: rounded(charges.bursts, currency),
            prepaid: terms.prepaid.map(|prepaid| rounded(prepaid.amount, currency)),
            working: working.lines().ok_or(Lack::TOO_LARGE)?,
        })
    }

    pub fn prepayment(&self) -> Option<Money> {
        Some(Money { amount: self.prepaid?, ..self.total })
    }

    /// How the cost of the GPUs was found: `2,688 GPU-hours × USD 2.10`.
    pub fn formula(&self) -> Option<&str> {
        self.working.iter().find(|line| line.what == GPUS).map(|line| line.how.as_str())
    }
}

/// What the row's one chosen quote would come to if every GPU ran all day.
pub fn cost_all_day(row: &Row) -> Option<Money> {
    let quote = row.only_chosen_quote()?;
    Price::of(row, quote).ok()?;
    let terms = Terms::of(row, quote).ok()?;
    let running = row.hours_all_day(Unit::GpuHours)?;
    let charges = terms.price(Load { running, demand: Some(running), ..Load::default() })?;
    Some(Money { amount: rounded(charges.total, terms.currency), currency: terms.currency })
}

/// A small commitment must not stand in for the price of a large row.
fn too_few_gpus(row: &Row, quote: &Quote) -> Option<FieldProblem> {
    let booked = quote.ramp.iter().filter_map(|step| step.gpus).max().or(quote.stated_gpus())?;
    let needed = row.supply.gpus?;
    (quote.is_commitment_in(row) && quote.overflow_rate.is_none() && booked < needed).then(|| {
        let advice = "Book the rest, or give a rate for bursts";
        let message = format!("The quote books {booked} of the row’s {needed} GPUs. {advice}");
        FieldProblem::in_quote(row, quote, "overflow_rate", message)
    })
}

/// To the hundredth, or to the coin where a currency has smaller ones.
fn rounded(amount: Decimal, currency: Currency) -> Decimal {
    amount.round_dp_with_strategy(currency.decimals().max(2), RoundingStrategy::MidpointAwayFromZero).normalize()
}

/// A price, put into words.
struct Working<'a> {
    row: &'a Row,
    quote: &'a Quote,
    terms: &'a Terms,
    load: Load,
    charges: Charges,
}

impl Working<'_> {
    fn lines(&self) -> Option<Vec<Calculation>> {
        let Self { row, quote, terms, charges, .. } = *self;
        let mut lines = self.gpus()?;
        lines.extend(self.bursts());
        lines.extend(charges::extras_line(quote, charges::months(row, quote), terms.currency));
        lines.extend(charges::financing_line(quote, charges.gpus, terms.currency));
        let mut so_far = charges.sum;
        for (what, floor) in [("Stated total", charges.stated), ("Prepayment", terms.prepaid.map(|it| it.amount))] {
            if let Some(floor) = floor.filter(|&floor| rounded(floor, terms.currency) > rounded(so_far, terms.currency))
            {
                let how = format!("It counts, since it is more than the {} above", self.money(so_far));
                lines.push(Calculation::new(what, how, self.money(floor)));
                so_far = floor;
            }
        }
        Some(lines)
    }

    fn gpus(&self) -> Option<Vec<Calculation>> {
        let Self { row, quote, terms, .. } = *self;
        let mut lines = Vec::new();
        let how = if terms.rests_on_its_total() {
            "The total that the quote states".into()
        } else if let Some(block) = terms.commitment() {
            let periods = quote.paid_periods(row)?;
            lines.push(charges::gpu_hours_line(&periods));
            if charges::is_monthly(quote) {
                charges::monthly_formula(quote, &periods, terms.currency)?
            } else {
                lines.extend(charges::conversion_line(quote, terms.currency));
                self.hours_at(block.gpu_hours, terms.rate)
            }
        } else {
            lines.push(self.hours_to_pay_for());
            lines.extend(charges::conversion_line(quote, terms.currency));
            let multiplier = terms.spot().map(|spot| spot.multiplier).filter(|&multiplier| multiplier != Decimal::ONE);
            let interruptions = multiplier.map(|it| format!(" × {} for interruptions", figure(it, 6)));
            self.hours_at(self.load.running, terms.rate) + &interruptions.unwrap_or_default()
        };
        lines.push(Calculation::new(GPUS, how, self.money(self.charges.gpus)));
        Some(lines)
    }

    fn hours_to_pay_for(&self) -> Calculation {
        let how = match self.quote.useful_share {
            _ if self.row.expected_gpu_hours() == Some(self.load.running) => "The row’s expected use".into(),
            Some(share) => format!("The base case ÷ {} useful", words::percent(share, 4)),
            None => "The base case".into(),
        };
        Calculation::new("GPU-hours to pay for", how, words::hours(self.load.running))
    }

    fn bursts(&self) -> Option<Calculation> {
        let block = self.terms.commitment()?;
        let rate = block.overflow_rate?;
        let hours = Some(self.charges.burst_hours).filter(|&hours| hours > Decimal::ZERO)?;
        let why = if hours == self.load.in_peaks {
            "The burst hours of the base case".into()
        } else {
            format!("{} needed − {} committed", words::hours(self.load.running), words::hours(block.gpu_hours))
        };
        Some(Calculation::new(
            "Bursts",
            format!("{why}: {}", self.hours_at(hours, rate)),
            self.money(self.charges.bursts),
        ))
    }

    fn hours_at(&self, hours: Decimal, rate: Decimal) -> String {
        format!("{} × {}", words::gpu_hours(hours), words::rate(rate, self.terms.currency))
    }

    fn money(&self, amount: Decimal) -> String {
        words::money(amount, self.terms.currency)
    }
}
