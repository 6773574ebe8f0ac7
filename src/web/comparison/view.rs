//! Everything that is said about the cost of one row.

use askama::{Template, filters::HtmlSafe};
use rust_decimal::Decimal;

use super::{demand_chart, spend_chart, spot_chart};
use crate::{
    domain::{
        calendar::format_date,
        cost::{
            Advice, Assessment, CaseCost, ComparedQuote, Comparison, Fit, Priced, QuoteStatus, REMEDIES,
            UnreadableSnapshot, words,
        },
        evaluation::{Case, Evaluation, Id, Question, Row},
        field::{FieldRef, Part, Section},
        money::Money,
        record::{Context, Number, Record},
    },
    paths::edit_link,
    web::once,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// A lead's page, with links to the fields.
    Lead,
    Reader,
    Dossier,
}

#[derive(Template)]
#[template(path = "comparison/view.html")]
pub struct ComparisonView<'a> {
    number: Number,
    content: &'a Evaluation,
    position: usize,
    row: &'a Row,
    comparison: Comparison,
    advice: Advice,
    /// Which day's figures these are, unless they are today's.
    vintage: Option<String>,
    audience: Audience,
}

impl HtmlSafe for ComparisonView<'_> {}

impl<'a> ComparisonView<'a> {
    /// Of the current version: as it stood, if that version is the approved one. `None` if it has no such row.
    pub fn current(
        record: &'a Record,
        row: &Id,
        context: &Context<'_>,
        audience: Audience,
    ) -> Result<Option<Self>, UnreadableSnapshot> {
        if record.current_approval().is_some() {
            return Self::approved(record, row, audience);
        }
        let content = &record.content;
        Ok(content.row(row).map(|row| {
            let assessment = Assessment::with_expected_demand(content, row, record.judged_on(context));
            Self::new(record.number, content, row, assessment, audience)
        }))
    }

    pub fn approved(record: &'a Record, row: &Id, audience: Audience) -> Result<Option<Self>, UnreadableSnapshot> {
        let Some((content, approval)) = record.approved.as_ref().zip(record.state.approval.as_ref()) else {
            return Ok(None);
        };
        let Some(row) = content.row(row) else { return Ok(None) };
        let assessment = Assessment::read(&approval.comparison, &row.id)?;
        let day = format_date(approval.on);
        let vintage = Some(format!("As it stood when version {} was approved, on {day}", approval.version));
        Ok(Some(Self { vintage, ..Self::new(record.number, content, row, assessment, audience) }))
    }

    fn new(number: Number, content: &'a Evaluation, row: &'a Row, assessment: Assessment, audience: Audience) -> Self {
        let position = content.rows.iter().take_while(|other| other.id != row.id).count();
        let Assessment { comparison, advice } = assessment;
        Self { number, content, position, row, comparison, advice, vintage: None, audience }
    }

    pub fn has_something_to_say(&self) -> bool {
        // One quote at the expected hours would only repeat the amount.
        let repeats_the_amount = self.comparison.demand_is_expected && self.comparison.priced().count() < 2;
        (!self.comparison.answer.is_empty() && !repeats_the_amount) || !self.comparison.cautions.is_empty()
    }

    /// The expected hours, while they stand in for a demand.
    fn expected_base(&self) -> Option<Decimal> {
        if self.comparison.demand_is_expected { self.comparison.demand.base } else { None }
    }

    fn can_edit(&self) -> bool {
        self.audience == Audience::Lead
    }

    fn is_unfolded(&self, compared: &ComparedQuote) -> bool {
        self.audience == Audience::Dossier || compared.chosen || self.comparison.quotes.len() == 1
    }

    fn link(&self, address: &FieldRef) -> String {
        edit_link(&self.number, address)
    }

    fn demand_link(&self) -> String {
        self.link(&Part::Section(self.row.id.clone(), Section::Demand).at(""))
    }

    fn quote_link(&self, quote: &Id) -> String {
        self.link(&Part::Quote(self.row.id.clone(), quote.clone()).at(""))
    }

    fn question_link(&self, question: &Question) -> String {
        self.link(&Part::Answer(*question).at(Part::Answer(*question).fields()[0].key))
    }

    fn answer(&self, question: Question) -> Option<&str> {
        self.content.checklist.get(&question).map(|answer| answer.answer.trim()).filter(|answer| !answer.is_empty())
    }

    /// The name of a field, or of the checklist's question that it answers.
    fn source(&self, address: &FieldRef) -> &'static str {
        match address.part {
            Part::Answer(question) => question.label(),
            _ => address.field().map_or("", |field| field.name),
        }
    }

    /// What to call a quote that is the lowest in a case.
    fn praise(&self, position: &usize, case: &Case) -> Option<&'static str> {
        let is_lowest = self.comparison.priced().count() > 1 && self.comparison.cheapest.get(*case) == Some(*position);
        is_lowest.then(|| if self.comparison.unranked().next().is_some() { "Lowest of these" } else { "Cheapest" })
    }

    /// The price of a useful hour in the currency that it is ranked in, if that is not its own.
    fn converted(&self, priced: &Priced, outcome: &CaseCost) -> Option<String> {
        let ranking = self.comparison.ranking.as_ref().filter(|ranking| ranking.currency != priced.terms.currency)?;
        Some(words::round_rate(ranking.convert(outcome.per_useful_hour?, priced.terms.currency)?, ranking.currency))
    }

    /// The working gives it exactly.
    fn total(&self, priced: &Priced, outcome: &CaseCost) -> String {
        words::round_money(Money { amount: outcome.total, currency: priced.terms.currency })
    }

    /// A commitment or spot quote is judged against on demand, so the page asks for such a quote.
    fn lacks_on_demand(&self) -> bool {
        self.comparison.priced().next().is_some() && self.comparison.on_demand().next().is_none()
    }

    fn can_fall_short(&self) -> bool {
        let mut blocks = self.comparison.priced().filter_map(|(.., priced)| priced.terms.commitment());
        blocks.any(|block| block.overflow_rate.is_none())
    }

    /// On a quote that has none, and is in another currency than the first.
    fn missing_exchange_rate(&self) -> Option<FieldRef> {
        let mut quotes = self.comparison.priced().filter_map(|(position, ..)| self.row.quotes.get(position));
        let first = quotes.next()?;
        let others = quotes.filter(|quote| quote.currency != first.currency);
        let quote = others.min_by_key(|quote| quote.exchange.as_of)?;
        Some(Part::Quote(self.row.id.clone(), quote.id.clone()).at("exchange.rate"))
    }
}
