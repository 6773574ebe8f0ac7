//! The next evaluation: a copy that rests on what this rental really used.

use rust_decimal::Decimal;

use super::{
    Actuals, DutyKind,
    next_term::{self, Shift},
};
use crate::domain::{
    calendar::{Moment, days_in},
    choice::choices,
    evaluation::{Basis, Cases, Evaluation, Model, Row, Unit, scaled},
    record::{Origin, Record, Refusal, wrong_state},
    text::{count, shortened},
    wording::is_written,
};

const RENEWAL_MARK: &str = " (renewal)";

choices! {
    CopyKind {
        Renewal = "renewal", "Renew", "The same work for the next term";
        Similar = "similar", "Start from this one", "Similar work, on dates of its own";
    }
}

impl Record {
    /// The content of a new evaluation that starts from this one, and where it came from.
    pub fn copy_for(&self, kind: CopyKind) -> Result<(Evaluation, Origin), Refusal> {
        self.copy_with(kind, None)
    }

    /// As [`Self::copy_for`]. What was `billed` stands in where nobody has recorded the useful hours.
    pub fn copy_with(&self, kind: CopyKind, billed: Option<&Actuals>) -> Result<(Evaluation, Origin), Refusal> {
        if kind == CopyKind::Renewal && self.in_force().is_none() {
            return wrong_state(format!("{} has not been approved, so there is no rental to renew.", self.number));
        }
        let mut copy = self.in_force().unwrap_or(&self.content).undated_copy();
        let uses: Vec<_> = self.uses(billed).collect();
        let shift = if kind == CopyKind::Renewal { self.next_term() } else { None };
        for (row, number) in copy.rows.iter_mut().zip(1..) {
            let used = uses.iter().find(|used| used.row_number == number);
            if kind == CopyKind::Renewal || used.is_some() {
                forget_guesses(row);
            }
            if let Some(used) = used {
                rest_on(row, used, &format!("{}, row {number}", self.number));
            }
            if self.in_force().is_some() {
                match shift {
                    Some(shift) => shift.apply(row),
                    None => next_term::clear_days(row),
                }
                // The price of one term is no quote for the next.
                for quote in &mut row.quotes {
                    quote.chosen = false;
                    quote.why_chosen.clear();
                }
            }
        }
        copy.forget_ids();
        let origin = match kind {
            CopyKind::Renewal => {
                // The mark alone must not pass the gate as a title.
                if is_written(&self.content.title) {
                    copy.title = shortened(self.content.title.trim_end_matches(RENEWAL_MARK), 150) + RENEWAL_MARK;
                }
                Origin::renewal_of(self.number, self.id)
            }
            CopyKind::Similar => {
                copy.reference.clear();
                Origin { words: self.number.to_string(), evaluation_id: Some(self.id) }
            }
        };
        Ok((copy, origin))
    }

    /// The next term begins the day after this one, or after a late stop.
    fn next_term(&self) -> Option<Shift> {
        let approved = self.in_force()?;
        let (start, end) = approved.window();
        let stops = approved.rows.iter().map(|row| self.state.rental.done_on(&row.id, DutyKind::Stop));
        Some(Shift::new(start?, end?, stops.chain([end]).max()??.next_day()?))
    }

    /// What each approved row used, as far as it is known. See [`Self::copy_with`] for `billed`.
    pub fn uses<'a>(&'a self, billed: Option<&'a Actuals>) -> impl Iterator<Item = RowUse<'a>> {
        let rental = &self.state.rental;
        let rows = self.in_force().map_or(&[][..], |approved| &approved.rows);
        rows.iter().zip(1..).filter_map(move |(row, row_number)| {
            let typed = rental.actuals.get(&row.id);
            // A bill does not say which row a line belongs to.
            let billed = if rows.len() == 1 { billed } else { None };
            let actuals = typed.filter(|typed| typed.figures.useful.is_some()).or(billed).or(typed)?;
            let last_day = rental.done_on(&row.id, DutyKind::Stop).or(row.hours.window_end);
            let is_whole = last_day.is_some_and(|last_day| last_day <= actuals.through);
            let size = size_to_reserve(row, actuals);
            Some(RowUse { row, row_number, actuals, is_billed: Some(actuals) != typed, is_whole, size })
        })
    }
}

/// What one row of a rental used.
pub struct RowUse<'a> {
    pub row: &'a Row,
    pub row_number: usize,
    pub actuals: &'a Actuals,
    /// A bill counts every hour that a machine ran, and not only the useful ones.
    pub is_billed: bool,
    /// Whether the figures reach to the row's stop, or to its last day while the stop is not confirmed.
    pub is_whole: bool,
    /// For a reserved row, the GPUs that its hours would have kept busy: `88 GPUs (11 nodes)`.
    pub size: Option<String>,
}

/// The demand and its bursts were guesses for the earlier term.
fn forget_guesses(row: &mut Row) {
    row.demand = Cases::default();
    row.quotes.iter_mut().for_each(|quote| quote.burst_hours = Cases::default());
}

fn rest_on(row: &mut Row, used: &RowUse<'_>, name: &str) {
    let RowUse { actuals: Actuals { figures, through }, is_whole, is_billed, .. } = *used;
    let size = used.size.as_ref().map(|size| format!(", enough to keep {size} busy")).unwrap_or_default();
    let billed = if is_billed { ", as billed" } else { "" };
    let so_far = if is_whole { "" } else { ", so far" };
    let days_so_far = row.hours.window_start.map(|start| Decimal::from(days_in(start, *through)));
    let to_the_term = row.days().zip(days_so_far).and_then(|(days, so_far)| Decimal::from(days).checked_div(so_far));
    let to_the_term = to_the_term.filter(|_| !is_whole && figures.useful.is_some());
    let scaling = if to_the_term.is_some() { ". Scaled to a whole term" } else { "" };

    let day = |date| Moment { date, time: None };
    let hours = &mut row.hours;
    hours.basis = Some(Basis::PastRun);
    hours.source = format!("{name}{billed}{so_far}: {figures}{size}{scaling}");
    hours.past_start = hours.window_start.map(day);
    hours.past_end = Some(day(*through));
    if let Some(useful) = figures.useful {
        hours.expected = Some(to_the_term.map_or(useful, |factor| scaled(useful, factor)));
        hours.unit = Some(figures.unit);
        hours.around_the_clock = false;
        row.demand.base = row.expected_gpu_hours();
    }
}

/// What the useful hours fill around the clock, rounded down to whole nodes of a known size.
fn size_to_reserve(row: &Row, Actuals { figures, through }: &Actuals) -> Option<String> {
    row.models().find(|&model| model == Model::Reserved)?;
    let at_once = if figures.unit == Unit::GpuHours { 1 } else { row.supply.gpus? };
    let hours_so_far = days_in(row.hours.window_start?, *through) * 24;
    let busy = figures.useful?.checked_mul(at_once.into())?.checked_div(Decimal::from(hours_so_far))?;
    let gpus = usize::try_from(busy.floor()).ok()?;
    let node_size = row.chosen_quotes().chain(&row.quotes).find_map(|quote| quote.gpus_per_node);
    Some(match node_size.and_then(|size| Some((gpus.checked_div(size as usize)?, size as usize))) {
        Some((nodes, size)) => format!("{} ({})", count(nodes * size, "GPU"), count(nodes, "node")),
        None => count(gpus, "GPU"),
    })
}
