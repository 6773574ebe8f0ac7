//! The rules for a row's days and hours.

use rust_decimal::Decimal;
use time::Date;

use super::FindingCollector;
use crate::domain::{
    amount,
    calendar::format_date,
    cost,
    evaluation::{Basis, Model, Row},
    number::format_number,
    text::count,
    wording::Asked,
};

/// Below this share of what the window holds, hours on the clock were likely typed as GPU-hours.
const LEAST_USE: Decimal = Decimal::from_parts(15, 0, 0, false, 2);
/// How far the base case may be from the expected hours, as a share of those.
const MOST_APART: Decimal = Decimal::from_parts(25, 0, 0, false, 2);

pub fn check(collector: &mut FindingCollector, row: &Row, before: Option<&Row>, stopped_on: Option<Date>) {
    window(collector, row, before);
    restart(collector, row, before, stopped_on);
    expected(collector, row);
    basis(collector, row);
    collector.text("stopped_by", &row.hours.stopped_by, Asked::Person, "Name who stops the GPUs");
}

fn window(collector: &mut FindingCollector, row: &Row, before: Option<&Row>) {
    let start = row.hours.window_start;
    let end = row.hours.window_end;
    collector.require("window_start", start, "Give the first day of the rental");
    collector.require("window_end", end, "Give the last day of the rental");
    let Some(start) = start else { return };
    let begun = before.filter(|before| before.has_begun(collector.today)).and_then(|before| before.hours.window_start);
    if let Some(begun) = begun.filter(|&begun| begun != start) {
        let moved =
            format!("This row began on {}, and its first day is moved to {}", format_date(begun), format_date(start));
        collector.warn("window_start", moved);
    }
    if end.is_some_and(|end| end < start) {
        collector.invalid("window_end", format!("Give a last day on or after the first day, {}", format_date(start)));
    }
    if start < collector.today && before.is_none_or(|before| before.hours.window_start != Some(start)) {
        collector.warn("window_start", format!("The planned start, {}, has passed", format_date(start)));
    }
}

/// Approving a later last day would reopen the row's duties, and let programs use the GPUs again.
fn restart(collector: &mut FindingCollector, row: &Row, before: Option<&Row>, stopped_on: Option<Date>) {
    let (Some(before), Some(stopped_on), Some(end)) = (before, stopped_on, row.hours.window_end) else { return };
    if Some(end) > before.hours.window_end && end > stopped_on {
        let stop = format!("This row was stopped on {}", format_date(stopped_on));
        collector.warn("window_end", format!("{stop}. Approving would start it again, until {}", format_date(end)));
    }
}

fn expected(collector: &mut FindingCollector, row: &Row) {
    if row.hours.around_the_clock {
        if row.hours.expected.is_some() {
            collector.invalid("expected", "Give a figure for the hours or say that every GPU runs all day, not both");
        }
        return;
    }
    collector.require("expected", row.hours.expected, "Give the hours that you expect to use");
    collector.require("unit", row.hours.unit, "Say whether those are hours or GPU-hours");
    if row.hours.expected.is_some_and(|expected| expected <= Decimal::ZERO) {
        collector.invalid("expected", "Give expected hours above zero");
    }
    let Some((expected, unit)) = row.expected_use() else { return };
    let Some(room) = row.hours_all_day(unit) else { return };
    let verb = if expected == Decimal::ONE { "is" } else { "are" };
    let are_expected = || format!("{} {verb} expected", unit.count(expected));
    if expected > room {
        collector.warn("expected", format!("{}, but the window holds only {}", are_expected(), format_number(room)));
    } else if expected < room * LEAST_USE {
        let cost = amount::cost_all_day(row).map(|cost| format!(" Running all day would cost {cost}."));
        let little = format!("Only {} of the {} that the window holds.", are_expected(), format_number(room));
        collector.warn("expected", format!("{little}{} Check the figure and its unit", cost.unwrap_or_default()));
    }
}

/// `is_required` where the three cases answer the checklist's second question.
pub fn demand(collector: &mut FindingCollector, row: &Row, is_required: bool) {
    if is_required {
        collector.require("low", row.demand.low, "Give the low case: the GPU-hours if plans shrink");
        collector.require("base", row.demand.base, "Give the base case: the GPU-hours that are most likely");
        collector.require("high", row.demand.high, "Give the high case: the GPU-hours if the work grows");
    }
    if is_required || row.chosen_quotes().next().is_some() {
        for problem in cost::bad_values_in_demand(row) {
            collector.invalid(&problem.address.key, problem.message);
        }
    }
    let Some((base, expected)) = row.demand.base.zip(row.expected_gpu_hours()) else { return };
    if base.saturating_sub(expected).abs() > expected * MOST_APART {
        let (base, expected) = (count(format_number(base), "GPU-hour"), format_number(expected));
        collector.warn("base", format!("The base case is {base}, but {expected} are expected. Give one figure"));
    }
}

fn basis(collector: &mut FindingCollector, row: &Row) {
    let hours = &row.hours;
    match hours.basis {
        None => collector.blank("basis", "Say whether the hours rest on a past run or on an assumption"),
        Some(Basis::Assumption) if row.supply.model == Some(Model::Reserved) => {
            collector.warn("basis", "This reservation rests on assumed hours. A measured run would be safer");
        }
        Some(Basis::Assumption) => {}
        Some(Basis::PastRun) => {
            collector.text("source", &hours.source, Asked::Work, "Name the job, log or earlier rental");
            collector.require("past_start", hours.past_start, "Give the start of the past run");
            collector.require("past_end", hours.past_end, "Give the end of the past run");
            collector.not_after_today("past_end", hours.past_end.map(|end| end.date));
            if let Some((start, _)) = hours.past_start.zip(hours.past_end).filter(|(start, end)| end.is_before(*start))
            {
                collector.invalid("past_end", format!("Give an end after the start of the past run, {}", start.show()));
            }
        }
    }
}
