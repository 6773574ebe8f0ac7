//! Many rows, summed up as one.

use std::collections::{BTreeSet, HashMap};

use rust_decimal::Decimal;
use time::Date;

use super::{Fact, Item, Summary, provider, when};
use crate::domain::{
    amount::{Amount, cheaper_quote},
    evaluation::{Basis, Evaluation, Id, Model, Row, WorkloadKind},
    field::{Part, Section},
    gate::{Finding, Severity},
    number::format_number,
    text::{at_most, count, list},
};

/// How many providers or rows are named.
const MAX_NAMED: usize = 5;

pub(super) fn of(content: &Evaluation, amount: &Amount, findings: &[Finding], day: Date) -> Summary {
    let rows = &content.rows;
    let gpus: Decimal = rows.iter().filter_map(|row| row.supply.gpus).map(Decimal::from).sum();
    let (first_day, last_day) = content.window();
    let providers: BTreeSet<_> = rows.iter().filter_map(provider).collect();
    let models = Model::ALL.iter().filter_map(|&model| {
        let taken = rows.iter().filter(|row| row.model() == Some(model)).count();
        (taken > 0).then(|| format!("{model}: {}", count(taken, "row")))
    });
    let has_cheaper = |row: &Row| {
        let chosen = row.quotes.iter().position(|quote| quote.chosen);
        chosen.is_some_and(|chosen| cheaper_quote(row, chosen, day).is_some())
    };
    let dearer = rows.iter().enumerate().filter(|(_, row)| has_cheaper(row)).map(|(position, _)| position).collect();
    let lines = [
        Fact::new("Providers", some_of(providers.into_iter().collect())),
        Fact::new("Ways of renting", models.collect::<Vec<_>>().join(";\n")),
        Fact::new("Unpriced", name_rows(amount.unpriced_rows())),
        Fact::new("Not the cheapest", name_rows(dearer)),
    ];
    let gpus = if gpus.is_zero() { String::new() } else { format!(", {} in all", count(format_number(gpus), "GPU")) };
    Summary {
        row: None,
        what: format!("{}{gpus}", count(rows.len(), "row")),
        when: when(first_day, last_day),
        amount: None,
        lines: lines.into_iter().filter(|line| !line.text.is_empty()).collect(),
        items: Section::ITEMS.into_iter().map(|section| item(rows, section, findings)).collect(),
    }
}

fn item(rows: &[Row], section: Section, findings: &[Finding]) -> Item {
    let mut gravest = HashMap::<&Id, Severity>::new();
    for finding in findings {
        let Part::Section(row, _) = &finding.address.part else { continue };
        if !Part::Section(row.clone(), section).shows(&finding.address.part) {
            continue;
        }
        let severity = gravest.entry(row).or_insert(finding.severity);
        *severity = finding.severity.min(*severity);
    }
    let written = match gravest.values().filter(|severity| severity.blocks()).count() {
        0 => "Written for every row".into(),
        unfinished => format!("Not finished for {}", count(unfinished, "row")),
    };
    let rows_where = |is_so: fn(&Row) -> bool| count(rows.iter().filter(|row| is_so(row)).count(), "row");
    let detail = match section {
        Section::Workload => format!(
            "Training: {}. Inference: {}",
            rows_where(|row| row.workload.kind == Some(WorkloadKind::Training)),
            rows_where(|row| row.workload.kind == Some(WorkloadKind::Inference)),
        ),
        Section::Hours => format!("Assumed in {}", rows_where(|row| row.hours.basis == Some(Basis::Assumption))),
        Section::Data => format!("A copy leaves in {}", rows_where(Row::data_leaves)),
        _ => format!("A check is dated for {}", rows_where(|row| row.exit.check_date.is_some())),
    };
    Item {
        section,
        text: format!("{written}. {detail}"),
        dated: None,
        lacks_only_its_date: false,
        severity: gravest.into_values().min(),
    }
}

/// `Rows 1, 4 and 7`, from positions.
fn name_rows(positions: Vec<usize>) -> String {
    let noun = match positions.len() {
        0 => return String::new(),
        1 => "Row",
        _ => "Rows",
    };
    format!("{noun} {}", some_of(positions.iter().map(|position| (position + 1).to_string()).collect()))
}

fn some_of(names: Vec<String>) -> String {
    list(at_most(MAX_NAMED, names, ""))
}
