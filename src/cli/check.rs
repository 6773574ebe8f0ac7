use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use serde_json::json;

use super::{Exit, evaluation_file::EvaluationFile, read_file};
use crate::{
    domain::{
        amount::{self, Amount},
        budget::OthersTake,
        cost::{Calculation, FieldProblem},
        evaluation::MAX_BYTES,
        gate::{self, Verdict},
        policy::{Deal, Policy},
        text::count,
    },
    export,
    web::PolicyDocument,
};

/// Say whether an evaluation is ready to rent, what must still be written, and what it commits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate check evaluation.json --today 2027-01-15")]
pub struct Args {
    #[command(flatten)]
    input: EvaluationFile,
    /// Also ask the organisation's own questions and hold it against the budgets, from a policy as the API gives it
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// Show how the amount was worked out
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let (evaluation, today) = args.input.read()?;
    let policy = args.policy.as_deref().map(read_policy).transpose()?.unwrap_or_default();
    // A file says nothing of other deals, so this one is held against the whole of each budget.
    let others = policy.currency().map(|currency| OthersTake::nothing(&policy.budgets, currency)).unwrap_or_default();
    let amount = Amount::of(&evaluation);
    let demands = policy.demands(&Deal::of(&evaluation, &amount), &others, today);
    let verdict = gate::check_with(&evaluation, today, &demands.for_the_gate());
    let cautions = amount::cautions(&evaluation, today);
    let mut out = io::stdout().lock();
    if args.json {
        writeln!(out, "{:#}", json!(export::verdict::Verdict::of(&evaluation, &verdict, &amount, &cautions)))?;
    } else if args.explain {
        write_verdict(&mut out, &verdict)?;
        write_amount(&mut out, &amount, &cautions)?;
        write_working(&mut out, &amount)?;
    } else {
        write_verdict(&mut out, &verdict)?;
        // Scripts take the last line of standard output for the verdict, so the amount goes beside it.
        write_amount(&mut io::stderr(), &amount, &cautions)?;
    }
    Ok(if verdict.is_ready() { Exit::Yes } else { Exit::No })
}

fn read_policy(path: &Path) -> anyhow::Result<Policy> {
    let name = path.display();
    let bytes = read_file(path, MAX_BYTES)?;
    anyhow::ensure!(bytes.len() <= MAX_BYTES, "{name}: a policy holds at most {} MB", MAX_BYTES >> 20);
    PolicyDocument::read_without_rules(&bytes).with_context(|| name.to_string())
}

fn write_verdict(out: &mut impl Write, verdict: &Verdict) -> io::Result<()> {
    for finding in verdict.findings() {
        writeln!(out, "{:<8} {}: {}", finding.severity.key(), finding.path, finding.message)?;
    }
    match (verdict.blockers().count(), verdict.warnings().count()) {
        (0, 0) => writeln!(out, "Ready to rent."),
        (0, warnings) => writeln!(out, "Ready to rent, once a reviewer acknowledges {}.", count(warnings, "warning")),
        (blockers, _) => writeln!(out, "Not ready to rent: {} to write or fix.", count(blockers, "field")),
    }
}

fn write_amount(out: &mut impl Write, amount: &Amount, cautions: &[FieldProblem]) -> io::Result<()> {
    if !amount.rows.is_empty() {
        writeln!(out, "Amount: {amount}")?;
    }
    for (number, row) in (1..).zip(&amount.rows) {
        if let Some(problem) = row.problem() {
            writeln!(out, "Row {number} is unpriced. {}.", problem.message)?;
        }
    }
    cautions.iter().try_for_each(|caution| writeln!(out, "Caution: {}", caution.message))
}

fn write_working(out: &mut impl Write, amount: &Amount) -> io::Result<()> {
    for (number, row) in (1..).zip(&amount.rows) {
        for quote in &row.quotes {
            let Some(price) = quote.price() else { continue };
            writeln!(out, "\nRow {number}, {}: {}", quote.name, price.total)?;
            for Calculation { what, how, result } in &price.working {
                writeln!(out, "  {what}: {result} ({how})")?;
            }
        }
    }
    Ok(())
}
