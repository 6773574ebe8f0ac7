//! The brief as the points of a reviewer's mail.

use super::email::Point;
use crate::domain::{brief::Brief, change::Change, text::one_line};

/// The review has the rest.
const MAX_LISTED: usize = 5;
const ANSWER_LENGTH: usize = 300;
const VALUE_LENGTH: usize = 80;

pub(super) fn points(brief: Brief) -> Vec<Point> {
    let point = |label: &str, text| Point { label: label.into(), text };
    let mut points = vec![point("Amount", brief.amount)];
    points.extend(brief.figures.into_iter().map(|figure| point(figure.label, figure.text)));
    points.extend(brief.scope.map(|scope| point("Scope", scope)));
    points.extend(brief.budgets.into_iter().map(|budget| point("Budget", budget)));
    for rental in brief.rentals {
        let amount = rental.amount.map(|amount| format!("\n{amount}")).unwrap_or_default();
        points.push(point(&rental.what, format!("{}{amount}", rental.when)));
        points.extend(rental.lines.into_iter().map(|line| point(line.label, line.text)));
        points.extend(rental.items.into_iter().map(|item| point(item.section.label(), item.text)));
    }
    points.extend(brief.answers.into_iter().map(|answer| point(answer.label, answer.text)));
    points.extend(brief.questions.iter().map(|it| point(&it.question, one_line(&it.answer, ANSWER_LENGTH))));
    if !brief.cautions.is_empty() {
        points.push(point("Cautions", first_few(brief.cautions.into_iter())));
    }
    let amendment = brief.amendment.map(|changes| first_few(changes.iter().map(describe)));
    points.extend(amendment.map(|text| point("What this amendment changes", text)));
    points
}

fn first_few(lines: impl ExactSizeIterator<Item = String>) -> String {
    let more = lines.len().saturating_sub(MAX_LISTED);
    let rest = (more > 0).then(|| format!("And {more} more"));
    lines.take(MAX_LISTED).chain(rest).collect::<Vec<_>>().join("\n")
}

fn describe(change: &Change) -> String {
    let value = |text: String| if text.is_empty() { "nothing".into() } else { one_line(&text, VALUE_LENGTH) };
    match change.as_a_whole() {
        Some(what) => format!("{}: {}", change.label, what.to_lowercase()),
        None => format!("{}: {}, was {}", change.label, value(change.format_new()), value(change.format_old())),
    }
}
