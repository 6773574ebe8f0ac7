//! What a reviewer must know first, in words. The overview, the memo, the dossier and the reviewer's mail all show it.

mod answers;
mod items;
mod offer;
mod totals;

use rust_decimal::Decimal;
use time::Date;

pub use self::{answers::cases_in_words, items::Item};
use super::{
    amount::Amount,
    budget::BudgetImpact,
    calendar::{days_in, format_days, format_span},
    change::{self, Change},
    cost::{Comparison, UnreadableSnapshot, words},
    evaluation::{Evaluation, Id, Model, Row},
    gate::Finding,
    money::Money,
    number::format_number,
    policy::Answered,
    record::{Approval, Context, Record},
    spend::Scope,
    text::{count, one_line},
};

/// With more rows than this, a brief gives totals, so that it stays on one page.
const MAX_ROWS: usize = 3;
/// How much of a name or a one-line answer is repeated.
const NAME_LENGTH: usize = 60;

#[derive(Debug, Clone)]
pub struct Brief {
    pub amount: String,
    /// The approval stored no amount, so this one comes from the approved version.
    pub is_worked_out_later: bool,
    /// What stands beside the amount, such as the cash at signing.
    pub figures: Vec<Fact>,
    /// What a yes would cover, as one sentence. None until its days are known, and its price or its hours.
    pub scope: Option<String>,
    /// One for each row, or one for all of them.
    pub rentals: Vec<Summary>,
    /// The checklist in short, where the deal needs it.
    pub answers: Vec<Fact>,
    /// The organisation's own questions.
    pub questions: Vec<Answered>,
    /// What it leaves of each budget that it draws on.
    pub budgets: Vec<String>,
    /// What is left of the tightest of those, while a deal with a price awaits its decision.
    pub budget_left: Option<Fact>,
    /// Each names its row, if there are several.
    pub cautions: Vec<String>,
    /// What an amendment changes. None for anything else.
    pub amendment: Option<Vec<Change>>,
}

#[derive(Debug, Clone)]
pub struct Summary {
    /// None where it sums up several.
    pub row: Option<Id>,
    /// `256 × H100, reserved, Provider A`.
    pub what: String,
    /// `4 Feb 2027 to 3 Feb 2028 (365 days)`.
    pub when: String,
    /// Only where the brief has several.
    pub amount: Option<String>,
    /// Why this offer, what else was offered, and the low case.
    pub lines: Vec<Fact>,
    pub items: Vec<Item>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fact {
    pub label: &'static str,
    /// With a line break between the entries of a list.
    pub text: String,
}

impl Fact {
    fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self { label, text: text.into() }
    }
}

impl Brief {
    /// Of the current version. Once that is approved, it keeps the figures of its approval.
    pub fn of(record: &Record, findings: &[Finding], context: &Context<'_>) -> Result<Self, UnreadableSnapshot> {
        let content = &record.content;
        let day = record.judged_on(context);
        let amount = record.amount();
        let amended = if record.state.is_amendment() { record.approved.as_ref() } else { None };
        let at_home = record.amount_at_home(context).map(|words| Fact::new("In the home currency", words));
        let mut figures = Vec::from_iter(at_home.into_iter().chain(at_signing(content, &amount)));
        if amended.is_some() {
            figures.extend(record.approved_amount().map(|in_force| Fact::new("Approved so far", in_force.to_string())));
        }

        let impact = record.budget_impact(context);
        let scope = Scope::of(content, &amount);
        let has_hours = content.rows.iter().all(|row| row.expected_gpu_hours().is_some());
        let has_a_limit = !scope.rows.is_empty() && (amount.is_priced() || has_hours);
        let covers = if record.is_only_signed() { "would cover" } else { "covers" };
        let mut rentals = Vec::new();
        let mut cautions = Vec::new();
        let mut of_record = record.cautions(context).into_iter().peekable();
        for ((row, priced), number) in content.rows.iter().zip(&amount.rows).zip(1..) {
            let comparison = match record.approved_assessment(&row.id)? {
                Some(stored) => stored.comparison,
                None => Comparison::with_cautions(row, day),
            };
            if content.rows.len() <= MAX_ROWS {
                let mut lines = offer::lines(row, priced, &comparison, day);
                lines.extend(items::note_on_copy(record, row));
                rentals.push(Summary {
                    row: Some(row.id.clone()),
                    what: what(row),
                    when: when(row.hours.window_start, row.hours.window_end),
                    amount: (content.rows.len() > 1).then(|| priced.to_string()),
                    lines,
                    items: items::of(record, row, findings),
                });
            }
            let place = if content.rows.len() > 1 { format!("Row {number}: ") } else { String::new() };
            cautions.extend(comparison.cautions.iter().map(|caution| format!("{place}{caution}")));
            while let Some(caution) = of_record.next_if(|caution| caution.address.part.row() == Some(&row.id)) {
                cautions.push(format!("{place}{}", caution.message));
            }
        }
        cautions.extend(of_record.map(|caution| caution.message));
        if content.rows.len() > MAX_ROWS {
            rentals.push(totals::of(content, &amount, findings, day));
        }
        Ok(Self {
            amount: amount.to_string(),
            is_worked_out_later: record.current_approval().is_some_and(Approval::amount_is_worked_out_later),
            figures,
            scope: has_a_limit.then(|| format!("An approval {covers} {scope}.")),
            rentals,
            answers: answers::of(content),
            questions: record.policy(context.organisation).answers_of(content, findings),
            budgets: impact.sentences(),
            budget_left: budget_left(&impact).filter(|_| amount.is_priced() && record.state.review.is_open()),
            cautions,
            amendment: amended.map(|approved| change::between(approved, content)),
        })
    }
}

fn budget_left(impact: &BudgetImpact) -> Option<Fact> {
    let left = impact.lines.iter().map(|line| line.left()).min_by_key(|left| left.amount)?;
    let label = if left.amount < Decimal::ZERO { "Over the budget by" } else { "Left in the budget" };
    // A deal can count as over with money left, as one with no team does. A figure would then say otherwise.
    let is_plain = impact.over.is_none() || left.amount < Decimal::ZERO;
    is_plain.then(|| Fact::new(label, words::whole_money(Money { amount: left.amount.abs(), ..left })))
}

/// That nothing is paid in advance is worth saying only of a commitment.
fn at_signing(content: &Evaluation, amount: &Amount) -> Option<Fact> {
    let prepayments = amount.prepayments();
    if !prepayments.is_empty() {
        return Some(Fact::new("Cash at signing", words::list(prepayments.iter().map(Money::to_string))));
    }
    let is_committed = content.rows.iter().flat_map(Row::models).any(Model::is_committed);
    (is_committed && amount.is_priced()).then(|| Fact::new("Cash at signing", "None is quoted"))
}

/// `256 × H100, reserved, Provider A`.
pub fn what(row: &Row) -> String {
    let words = [
        Some(gpus(row).unwrap_or_else(|| "GPUs".into())),
        row.model().map(|model| model.label().to_lowercase()),
        provider(row),
    ];
    words.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `8 × H100`, or `8 GPUs`.
pub fn gpus(row: &Row) -> Option<String> {
    let hardware =
        row.chosen_quotes().next().and_then(|quote| name(&quote.hardware)).or_else(|| name(&row.supply.what));
    let Some(gpus) = row.supply.gpus else { return hardware };
    let counted = count(gpus, "GPU");
    let Some(hardware) = hardware else { return Some(counted) };
    // People also write a count into the hardware, of all its GPUs or of those in one node.
    Some(match hardware.split_once(['×', 'x']).and_then(|(before, _)| before.trim().parse::<u32>().ok()) {
        Some(stated) if stated == gpus => hardware,
        Some(_) => format!("{counted} ({hardware})"),
        None => format!("{} × {hardware}", format_number(gpus.into())),
    })
}

pub fn provider(row: &Row) -> Option<String> {
    name(row.provider())
}

fn when(first_day: Option<Date>, last_day: Option<Date>) -> String {
    match first_day.zip(last_day) {
        Some((first, last)) if first <= last => {
            format!("{} ({})", format_span(first, last), format_days(days_in(first, last)))
        }
        _ => "The days are not settled".into(),
    }
}

/// Someone's words, short enough to stand in a sentence. None if they are blank.
fn name(text: &str) -> Option<String> {
    Some(one_line(text, NAME_LENGTH)).filter(|name| !name.is_empty())
}
