//! The quotes of one row, side by side. An approval stores this whole, so pages show nothing that is not in it.

use serde::{Deserialize, Serialize};
use time::Date;

use super::{
    Calculation, Capacity, CaseCost, FieldProblem, Lack, Ranking, Terms, answer,
    bad_values::{self, sound_demand},
    caution, facts, missing, notes,
    versus::{self, Versus},
    working,
};
use crate::domain::{
    calendar::format_date,
    evaluation::{Case, Cases, Id, Quote, Row},
    money::{Currency, Money},
    text::shortened,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Comparison {
    /// Empty while it has bad values.
    pub demand: Cases,
    pub demand_faults: Vec<FieldProblem>,
    /// One for each quote of the row, in order.
    pub quotes: Vec<ComparedQuote>,
    /// `None` while the quotes have no currency in common.
    pub ranking: Option<Ranking>,
    /// Positions in `quotes`.
    pub cheapest: Cases<usize>,
    pub answer: Vec<String>,
    pub cautions: Vec<String>,
    /// The row gives no demand, and its expected hours stand in as the base case.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub demand_is_expected: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ComparedQuote {
    pub id: Id,
    /// `Provider A (reserved)`, unique in its row.
    pub name: String,
    pub chosen: bool,
    pub status: QuoteStatus,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum QuoteStatus {
    Priced(Box<Priced>),
    /// Not chosen, and valid only until this day.
    Expired(Date),
    Faulty(Vec<FieldProblem>),
    Incomplete(Vec<FieldProblem>),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Priced {
    pub terms: Terms,
    pub cases: Cases<CaseCost>,
    pub versus: Option<Versus>,
    pub facts: Vec<Calculation>,
    pub notes: Vec<String>,
    pub working: Vec<Calculation>,
}

impl Comparison {
    pub fn of(row: &Row, today: Date) -> Self {
        let mut this = Self::figures(row, today);
        for (position, quote) in row.quotes.iter().enumerate() {
            let Some(priced) = this.quotes[position].priced() else { continue };
            let in_words = Priced {
                facts: facts::of(row, quote, priced, this.demand),
                notes: notes::of(row, quote, priced, today),
                working: working::of(&this, row, quote, priced),
                ..priced.clone()
            };
            this.quotes[position].status = QuoteStatus::Priced(Box::new(in_words));
        }
        this.answer = answer::of(&this);
        this.answer.extend(answer::against_an_outage(&this, row));
        this.cautions = caution::of(&this, row);
        this
    }

    /// The figures at the row's expected demand, and of the words only what a reviewer should know before approving.
    pub fn with_cautions(row: &Row, today: Date) -> Self {
        let figures = Self::figures(&row.with_expected_demand(), today);
        Self { cautions: caution::of(&figures, row), ..figures }
    }

    /// With nothing put into words yet.
    pub fn figures(row: &Row, today: Date) -> Self {
        let mut quotes = Vec::new();
        let mut priced = Vec::new();
        for (position, quote) in row.quotes.iter().enumerate() {
            let status = match quote.expired_on(today) {
                Some(last_day) if !quote.chosen => QuoteStatus::Expired(last_day),
                _ => status_of(row, quote),
            };
            if matches!(status, QuoteStatus::Priced(_)) {
                priced.push(quote);
            }
            let name = quote_name(row, position);
            quotes.push(ComparedQuote { id: quote.id.clone(), name, chosen: quote.chosen, status });
        }
        let mut this = Self {
            demand: sound_demand(row),
            demand_faults: bad_values::in_demand(row),
            quotes,
            ranking: Ranking::of(&priced, today),
            cheapest: Cases::default(),
            answer: Vec::new(),
            cautions: Vec::new(),
            demand_is_expected: false,
        };
        this.cheapest = Cases::from_fn(|case| this.cheapest_in(case));
        for position in 0..this.quotes.len() {
            let versus = this.quotes[position].priced().and_then(|priced| versus::on_demand(&this, priced));
            if let QuoteStatus::Priced(priced) = &mut this.quotes[position].status {
                priced.versus = versus;
            }
        }
        this
    }

    /// The valid quotes that lack something or have a bad value. Nothing is claimed about them.
    pub fn unranked(&self) -> impl Iterator<Item = &ComparedQuote> {
        self.quotes
            .iter()
            .filter(|compared| matches!(compared.status, QuoteStatus::Faulty(_) | QuoteStatus::Incomplete(_)))
    }

    /// The quotes that are compared, with their positions.
    pub fn priced(&self) -> impl Iterator<Item = (usize, &ComparedQuote, &Priced)> {
        self.quotes.iter().enumerate().filter_map(|(position, compared)| Some((position, compared, compared.priced()?)))
    }

    pub fn on_demand(&self) -> impl Iterator<Item = (usize, &ComparedQuote, &Priced)> {
        self.priced().filter(|(.., priced)| priced.terms.capacity == Capacity::OnDemand)
    }

    /// With no currency for the whole row, a quote is still set against those in its own.
    pub fn ranking_for(&self, currency: Currency) -> Ranking {
        self.ranking.clone().unwrap_or(Ranking { currency, exchanges: Vec::new() })
    }

    /// A quote's total in one case, in the currency of the ranking if there is one.
    pub fn total(&self, position: usize, case: Case) -> Option<Money> {
        let priced = self.quotes.get(position)?.priced()?;
        let ranking = self.ranking_for(priced.terms.currency);
        let amount = ranking.convert(priced.cases.get(case)?.total, priced.terms.currency)?;
        Some(Money { amount, currency: ranking.currency })
    }

    /// What the quote at this position comes to in one case.
    pub fn outcome(&self, position: usize, case: Case) -> Option<CaseCost> {
        self.quotes.get(position)?.priced()?.cases.get(case)
    }

    pub fn falls_short(&self, position: usize, case: Case) -> bool {
        self.outcome(position, case).is_some_and(|outcome| outcome.falls_short())
    }

    /// What one quote costs more than another, to the coin. `None` if they are not ranked against each other.
    pub fn gap(&self, position: usize, other: usize, case: Case) -> Option<Money> {
        let (ours, theirs) = (self.total(position, case)?, self.total(other, case)?);
        let amount = ours.amount.checked_sub(theirs.amount)?.round_dp(ours.currency.decimals());
        (ours.currency == theirs.currency).then_some(Money { amount, ..ours })
    }

    /// The base case, or failing that the first one given.
    pub fn main_case(&self) -> Option<Case> {
        self.demand.base.map(|_| Case::Base).or(self.demand.given().next().map(|(case, _)| case))
    }

    /// A commitment that beats on demand only if the work grows is one to renegotiate.
    pub fn wins_only_when_high(&self, priced: &Priced) -> bool {
        let only_high = priced.versus.as_ref().is_some_and(|versus| versus.beats == [Case::High]);
        only_high && priced.terms.commitment().is_some() && self.main_case() != Some(Case::High)
    }

    /// Of those that serve all of the case. The earlier quote wins a tie.
    fn cheapest_in(&self, case: Case) -> Option<usize> {
        self.ranking.as_ref()?;
        let serving = (0..self.quotes.len()).filter(|&position| !self.falls_short(position, case));
        // Rounded, so that the last digit of a division breaks no tie.
        let totals = serving.filter_map(|position| Some((position, self.total(position, case)?.amount.round_dp(9))));
        totals.min_by_key(|&(_, total)| total).map(|(position, _)| position)
    }
}

impl ComparedQuote {
    pub fn why_not_compared(&self) -> Vec<String> {
        match &self.status {
            QuoteStatus::Priced(_) => Vec::new(),
            QuoteStatus::Expired(day) => vec![format!("It expired on {}", format_date(*day))],
            QuoteStatus::Faulty(problems) | QuoteStatus::Incomplete(problems) => {
                problems.iter().map(|it| it.message.clone()).collect()
            }
        }
    }

    pub fn priced(&self) -> Option<&Priced> {
        if let QuoteStatus::Priced(priced) = &self.status { Some(priced) } else { None }
    }
}

/// One quote alone, on any day.
pub(super) fn status_of(row: &Row, quote: &Quote) -> QuoteStatus {
    let problems = bad_values::in_quote(row, quote);
    if !problems.is_empty() {
        return QuoteStatus::Faulty(problems);
    }
    let missing = missing::in_quote(row, quote);
    if !missing.is_empty() {
        return QuoteStatus::Incomplete(missing);
    }
    match priced(row, quote) {
        Ok(priced) => QuoteStatus::Priced(Box::new(priced)),
        Err(lack) => QuoteStatus::Faulty(vec![FieldProblem::in_quote(row, quote, lack.key, lack.message)]),
    }
}

fn priced(row: &Row, quote: &Quote) -> Result<Priced, Lack> {
    let terms = Terms::of(row, quote)?;
    let demand = sound_demand(row);
    let cases = Cases::from_fn(|case| terms.meet(demand.get(case)?, terms.bursts(case)));
    if cases.given().count() < demand.given().count() {
        return Err(Lack::TOO_LARGE);
    }
    Ok(Priced { terms, cases, versus: None, facts: Vec::new(), notes: Vec::new(), working: Vec::new() })
}

/// `Provider A (reserved)`, unique in its row.
pub fn quote_name(row: &Row, position: usize) -> String {
    let provider_of = |quote: &Quote| shortened(quote.provider.trim(), 40).replace(char::is_control, " ");
    let quote = &row.quotes[position];
    let provider = provider_of(quote);
    let is_namesake = |other: &&Quote| other.model == quote.model && provider_of(other) == provider;
    let name = if provider.is_empty() {
        format!("Quote {}", position + 1)
    } else if row.quotes.iter().filter(is_namesake).count() > 1 {
        format!("{provider}, quote {}", position + 1)
    } else {
        provider
    };
    match quote.model {
        Some(model) => format!("{name} ({})", model.label().to_lowercase()),
        None => name,
    }
}
