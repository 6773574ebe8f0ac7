use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, bail};
use rust_decimal::Decimal;
use serde_json::{Value, json};
use time::PrimitiveDateTime;

use super::{Exit, table_file};
use crate::{
    domain::{
        calendar::Moment,
        cost::{
            sizing::{self, Rates, Sizing},
            words::hours,
        },
        number::{format_number, format_rounded, read_typed},
        text::count,
    },
    import::usage::{self, Options, Usage},
};

/// Read a usage history: a Slurm export, a job table, a time series or a FOCUS bill
#[derive(clap::Args)]
#[command(after_help = format!(
    "Examples:\n  {} > jobs.txt\n  rentgate usage jobs.txt --reserved-rate 1.90 --burst-rate 3.20",
    usage::SACCT_COMMAND
))]
pub struct Args {
    /// Text or a workbook, also in gzip or zip, or - for standard input. Several files are read as one export
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What a reserved GPU-hour costs. With the burst rate, it gives the best number of GPUs to reserve
    #[arg(long, value_name = "RATE", requires = "burst_rate", value_parser = read_typed)]
    reserved_rate: Option<Decimal>,
    /// What a GPU-hour above the reserved GPUs costs
    #[arg(long, value_name = "RATE", requires = "reserved_rate", value_parser = read_typed)]
    burst_rate: Option<Decimal>,
    /// Print JSON for programs, with the hourly curve
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let usage = table_file::read(&args.files, |files| usage::read_all(files, &args.options))?;
    let rates = args.reserved_rate.zip(args.burst_rate).map(|(reserved, burst)| Rates { reserved, burst });
    let rates = if is_undated(&usage) { None } else { rates };
    if let (Some(question), Some(_)) = (&usage.open_period, rates) {
        bail!("{question}");
    }
    let sizing =
        rates.map(|rates| sizing::best(&usage.load.curve, rates)).transpose().context("cannot size the reservation")?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        writeln!(out, "{:#}", as_json(&usage, sizing))?;
    } else {
        describe(&usage, sizing, &mut out)?;
    }
    out.flush()?;
    Ok(Exit::Yes)
}

/// It has hours, but no curve.
fn is_undated(usage: &Usage) -> bool {
    usage.load.span.is_none() && !usage.gpu_hours().is_zero()
}

/// All that the reader assumed or doubts, with the flags that settle it.
fn notes(usage: &Usage) -> Vec<String> {
    let unknown = usage.bill.unknown_types.iter().map(|(name, unknown)| {
        let hours = hours(*unknown);
        format!("Not counted: {hours} hours of {name}. Give its GPUs with --instance-gpus \"{name}=N\"")
    });
    usage.notes.iter().cloned().chain(usage.open_period.iter().map(ToString::to_string)).chain(unknown).collect()
}

fn moment(time: PrimitiveDateTime) -> Moment {
    Moment { date: time.date(), time: Some(time.time()) }
}

fn as_json(usage: &Usage, sizing: Option<Sizing>) -> Value {
    let Usage { load, bill, .. } = usage;
    let figure = |figure: Decimal| figure.round_dp(4).normalize();
    let mut answer = json!({
        "format": usage.format,
        "gpu_hours": figure(usage.gpu_hours()),
        "peak_gpus": (!is_undated(usage)).then(|| figure(load.peak_gpus)),
        "start": load.span.map(|(start, _)| moment(start)),
        "end": load.span.map(|(_, end)| moment(end)),
        "failed_gpu_hours": usage.knows_failures.then(|| figure(usage.failed_gpu_hours())),
    });
    if let Some(sizing) = sizing {
        answer["base_gpus"] = json!(sizing.base_gpus);
        answer["base"] = json!({
            "used_hours": figure(sizing.used_hours),
            "idle_hours": figure(sizing.idle_hours),
            "burst_hours": figure(sizing.burst_hours),
            "cost": figure(sizing.cost),
            "all_on_demand": figure(sizing.all_on_demand),
            "all_reserved": figure(sizing.all_reserved),
        });
    }
    if !bill.commitments.is_empty() {
        answer["commitment_utilization"] = json!(bill.utilization);
        answer["commitments"] = json!(bill.commitments);
    }
    if let Some(booked) = usage.booked_gpu_hours() {
        answer["booked_gpu_hours"] = json!(figure(booked));
        answer["unknown_types"] = json!(bill.unknown_types);
        answer["cost"] = json!(bill.cost);
    }
    answer["notes"] = json!(notes(usage));
    table_file::add_report(&mut answer, &usage.report);
    answer["largest_jobs"] = json!(usage.largest_jobs);
    answer["hourly_gpus"] = json!(load.curve);
    answer
}

fn describe(usage: &Usage, sizing: Option<Sizing>, out: &mut impl Write) -> io::Result<()> {
    let Usage { load, bill, .. } = usage;
    let percent = |share: Decimal| format!("{}%", format_rounded(share.saturating_mul(Decimal::ONE_HUNDRED), 1));
    let mut line = |label: &str, text: String| writeln!(out, "{label:<16}{}", table_file::printable(&text));
    line("Read as", usage.format.to_string())?;
    line("GPU-hours", hours(usage.gpu_hours()))?;
    if let Some(booked) = usage.booked_gpu_hours() {
        line("Booked", format!("{} GPU-hours", hours(booked)))?;
    }
    if !is_undated(usage) {
        line("Peak GPUs", format_number(load.peak_gpus.round_dp(2).normalize()))?;
    }
    if let Some((start, end)) = load.span {
        line("Span", format!("{} to {}", moment(start).show(), moment(end).show()))?;
    }
    if usage.knows_failures {
        line("Failed jobs", format!("{} GPU-hours", hours(usage.failed_gpu_hours())))?;
    }
    if let Some(cost) = bill.cost {
        line("Cost", cost.to_string())?;
    }
    for commitment in &bill.commitments {
        line("Commitment", format!("{} used of {}", percent(commitment.utilization), commitment.id))?;
    }
    if let Some(base) = sizing {
        let [used, idle, burst] = [base.used_hours, base.idle_hours, base.burst_hours].map(hours);
        line(
            "Best to reserve",
            format!("{}: {used} GPU-hours used, {idle} idle, {burst} in bursts", count(base.base_gpus as usize, "GPU")),
        )?;
        let [cost, on_demand, reserved] =
            [base.cost, base.all_on_demand, base.all_reserved].map(|money| format_rounded(money, 2));
        line("At that size", format!("{cost}, against {on_demand} all on demand and {reserved} all reserved"))?;
    }
    for note in notes(usage) {
        line("Note", note)?;
    }
    table_file::describe_report(&usage.report, out)
}
