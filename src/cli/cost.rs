use std::io::{self, Write};

use anyhow::Context;

use super::{Exit, evaluation_file::EvaluationFile};
use crate::{
    domain::{
        cost::{self, Assessment, Calculation, Priced, REMEDIES, words},
        evaluation::{Cases, Evaluation},
        validation::ValidationErrors,
    },
    export::comparison::Comparison,
};

/// Compare each row's quotes by cost per useful GPU-hour
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate cost evaluation.json --explain")]
pub struct Args {
    #[command(flatten)]
    input: EvaluationFile,
    /// Show how each figure was worked out
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (evaluation, today) = args.input.read()?;
    refuse_bad_values(&evaluation).with_context(|| args.input.file.display().to_string())?;
    let rows = evaluation.rows.iter().map(|row| (row, Assessment::of(&evaluation, row, today)));
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{:#}", serde_json::json!(Comparison::of(&evaluation, today)))?;
    } else if evaluation.rows.is_empty() {
        writeln!(out, "There are no rows to compare.")?;
    } else {
        for (number, (row, assessment)) in (1..).zip(rows) {
            let heading = format!("Row {number} · {}", row.description());
            writeln!(out, "{}{}", if number > 1 { "\n" } else { "" }, heading.trim_end_matches([' ', '·']))?;
            write_row(&mut out, &assessment, args.explain)?;
        }
    }
    Ok(Exit::Yes)
}

fn refuse_bad_values(evaluation: &Evaluation) -> Result<(), ValidationErrors> {
    let mut errors = ValidationErrors::default();
    for problem in evaluation.rows.iter().flat_map(cost::bad_values) {
        errors.add(evaluation.path_of(&problem.address).unwrap_or_default(), problem.message);
    }
    errors.into_result()
}

fn write_row(out: &mut impl Write, Assessment { comparison, advice }: &Assessment, explain: bool) -> io::Result<()> {
    if comparison.demand.is_empty() {
        writeln!(out, "Give this row a demand (low, base and high useful GPU-hours) to compare its quotes.")?;
    } else if comparison.quotes.is_empty() {
        writeln!(out, "This row has no quotes.")?;
    }
    for sentence in &comparison.answer {
        writeln!(out, "{sentence}")?;
    }
    for caution in &comparison.cautions {
        writeln!(out, "Caution: {caution}")?;
    }
    for (position, compared) in comparison.quotes.iter().enumerate() {
        writeln!(out, "\n  {}{}", compared.name, if compared.chosen { ", chosen" } else { "" })?;
        let Some(priced) = compared.priced() else {
            writeln!(out, "    Not compared. {}.", compared.why_not_compared().join(". "))?;
            continue;
        };
        write_cases(out, priced, Cases::from_fn(|case| comparison.cheapest.get(case).filter(|&at| at == position)))?;
        for Calculation { what, how, result } in if explain { &priced.working } else { &priced.facts } {
            let how = if explain { format!("{how} = ") } else { String::new() };
            writeln!(out, "    {what}{} {how}{result}", if what.ends_with('?') { "" } else { ":" })?;
        }
        for note in &priced.notes {
            writeln!(out, "    {note}")?;
        }
        if comparison.wins_only_when_high(priced) {
            writeln!(out, "    It beats on demand only in the high case. Ask to:")?;
            REMEDIES.iter().try_for_each(|remedy| writeln!(out, "      - {remedy}"))?;
        }
    }
    if let Some(fit) = advice.fit() {
        writeln!(out, "\n  What fits: {fit}")?;
        advice.reasons.iter().try_for_each(|reason| writeln!(out, "    - {}", reason.text))?;
    }
    Ok(())
}

fn write_cases(out: &mut impl Write, priced: &Priced, wins: Cases<usize>) -> io::Result<()> {
    for (case, outcome) in priced.cases.given() {
        let total = words::money(outcome.total, priced.terms.currency);
        let each =
            outcome.per_useful_hour.map_or("nothing".into(), |rate| words::round_rate(rate, priced.terms.currency));
        let remark = match wins.get(case) {
            Some(_) => "  cheapest".into(),
            None if outcome.falls_short() => format!("  {} short", words::gpu_hours(outcome.shortfall)),
            None => String::new(),
        };
        writeln!(out, "    {:<9} {total:>20} {each:>12} per useful GPU-hour{remark}", case.label())?;
    }
    Ok(())
}
