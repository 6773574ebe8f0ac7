//! When another reading of a file is worth a question.

use rust_decimal::{Decimal, prelude::ToPrimitive};

use crate::{
    domain::{number::format_number, text::quoted},
    import::{Answer, Question},
};

/// Less than this share of a figure is rounding, and nobody is asked about it.
const TOLERANCE: f64 = 0.03;

/// The figures are only compared and quoted, so floats will do.
pub fn differ(one: f64, other: f64) -> bool {
    (one - other).abs() > TOLERANCE * one.abs().max(other.abs())
}

pub fn roughly(figure: Decimal) -> f64 {
    figure.to_f64().unwrap_or_default()
}

pub fn format_roughly(figure: f64) -> String {
    let figure = Decimal::try_from(figure).unwrap_or(Decimal::MAX);
    format_number(figure.round_dp(if figure < Decimal::ONE { 3 } else { 1 }).normalize())
}

/// A column gives other GPU-hours than ours. `flag` has the file read by that column.
pub fn ask_between(heading: &str, ours: f64, theirs: f64, flag: &'static str) -> Question {
    let [ours, theirs] = [ours, theirs].map(format_roughly);
    let column = quoted(heading);
    let text = format!("GPUs × time gives {ours} GPU-hours, but {column} gives {theirs}. Which is right?");
    let answers = vec![
        Answer::new(flag, heading, format!("{theirs}, as {column} has it")),
        Answer::new("ignore-column", heading, format!("{ours}, without {column}")),
    ];
    Question::new(text, answers)
}
