//! What a person can say about a usage file, and which part of it they want.

use std::sync::LazyLock;

use clap::{Args, Command};
use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        calendar::{format_date, read_date},
        choice::choices,
        number::read_typed,
        text::quoted,
    },
    import::{
        Answer, Layout, Question, Skip, TimeUnit, Unusable,
        value::{Length, read_duration},
    },
};

choices! {
    SeriesValues {
        Gpus = "gpus", "GPUs in use";
        GpuHours = "gpu_hours", "GPU-hours in each step";
        RunningTotal = "running_total", "A running total of GPU-hours";
        Percent = "percent", "Percentages of a GPU, so that 100 is one";
    }
}

choices! {
    LastDay {
        Included = "included", "Yes, it runs to the end of that day";
        Excluded = "excluded", "No, it ends as that day begins";
    }
}

choices! {
    Repeated {
        Add = "add", "They are different GPUs, so add them up";
        Once = "once", "They are the same GPUs, so count them once";
    }
}

choices! {
    Gaps {
        Idle = "idle", "No GPUs were in use";
        Held = "held", "The last value held until the next row";
    }
}

choices! {
    HiddenRows {
        Excluded = "excluded", "No, only the rows that are shown";
        Included = "included", "Yes, all rows count";
    }
}

/// In place of a heading.
pub const NONE: &str = "none";
pub const ALL: &str = "all";

pub fn add_up_all(flag: &'static str) -> Answer {
    Answer::new(flag, ALL, "All of them, added up")
}

impl SeriesValues {
    pub(super) fn ask_if_percent(sign: String) -> Question {
        Question::among(
            "values",
            format!("{sign} What are its values?"),
            &[Self::Gpus, Self::Percent].map(Self::choice),
        )
    }
}

impl Repeated {
    pub(super) fn ask(sign: String) -> Question {
        Question::among("repeats", format!("{sign} Do they repeat the same GPUs?"), Self::OPTIONS)
    }
}

// Each is a flag on the command line, and an input of the same name on a page.
#[derive(Debug, Clone, Default, Args)]
pub struct Options {
    #[command(flatten)]
    pub filter: Filter,
    #[command(flatten)]
    pub layout: Layout,
    /// The column with each job's start, or each row's time
    #[arg(long, value_name = "HEADING")]
    pub start_column: Option<String>,
    /// The column with each job's end
    #[arg(long, value_name = "HEADING")]
    pub end_column: Option<String>,
    /// The column with each job's duration
    #[arg(long, value_name = "HEADING")]
    pub duration_column: Option<String>,
    /// The column with the number of GPUs. Repeat it to add columns up, or say all
    #[arg(long = "gpus-column", value_name = "HEADING")]
    pub gpus_columns: Vec<String>,
    /// The GPUs of every job, in a table that does not count them
    #[arg(long, value_name = "GPUS", value_parser = read_gpu_count, conflicts_with = "gpus_columns")]
    pub gpus_each: Option<Decimal>,
    /// A column to multiply the GPUs by: nodes, tasks, workers or a share. May be repeated
    #[arg(long = "times-column", value_name = "HEADING")]
    pub times_columns: Vec<String>,
    /// Read the file as if it lacked this column. May be repeated
    #[arg(long = "ignore-column", value_name = "HEADING")]
    pub ignored_columns: Vec<String>,
    /// How many shards, MPS shares or MIG slices of no size make one GPU, or 0 to leave their jobs out
    #[arg(long, value_name = "SHARES", value_parser = read_gpu_count)]
    pub shares_per_gpu: Option<Decimal>,
    /// Whether the last day of a job in whole days is included or excluded
    #[arg(long, value_name = "CHOICE")]
    pub last_day: Option<LastDay>,
    /// How to count rows that may repeat others: add or once
    #[arg(long, value_name = "CHOICE")]
    pub repeats: Option<Repeated>,
    /// What a gap in a series is: idle, or held at the last value
    #[arg(long, value_name = "CHOICE")]
    pub gaps: Option<Gaps>,
    /// Which of several metrics or states counts, or all
    #[arg(long, value_name = "NAME")]
    pub series: Option<String>,
    /// Whether the hidden rows of a workbook are included or excluded
    #[arg(long, value_name = "CHOICE")]
    pub hidden_rows: Option<HiddenRows>,
    /// What bare durations are in: seconds, minutes, hours, days or milliseconds
    #[arg(long, value_name = "UNIT")]
    pub duration_unit: Option<TimeUnit>,
    /// How long each row of a series covers, such as 5m
    #[arg(long, value_name = "LENGTH", value_parser = read_step)]
    pub step: Option<i64>,
    /// What the values of a series are: gpus, gpu-hours, running-total or percent
    #[arg(long = "values", value_name = "KIND")]
    pub series_values: Option<SeriesValues>,
    /// The GPUs of an instance type, such as p9.48xlarge=8. May be repeated
    #[arg(long, value_name = "TYPE=GPUS", value_parser = read_instance)]
    pub instance_gpus: Vec<(String, Decimal)>,
}

#[derive(Debug, Clone, Default, Args)]
#[command(next_help_heading = "Narrowing")]
pub struct Filter {
    /// Only this job, with its array tasks
    #[arg(long, value_name = "ID")]
    pub job: Option<String>,
    /// Only names that hold this text
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// Only this account or project
    #[arg(long, value_name = "NAME")]
    pub account: Option<String>,
    /// The first day that counts (YYYY-MM-DD)
    #[arg(long, value_name = "DATE", value_parser = read_date)]
    pub from: Option<Date>,
    /// The last day that counts
    #[arg(long, value_name = "DATE", value_parser = read_date)]
    pub to: Option<Date>,
}

impl Options {
    pub fn has_flag(name: &str) -> bool {
        static FLAGS: LazyLock<Command> = LazyLock::new(|| Options::augment_args(Command::default()));
        FLAGS.get_arguments().any(|flag| flag.get_long() == Some(name))
    }
}

impl Filter {
    /// Days in the wrong order would match nothing, and look like no usage.
    pub fn require_days_in_order(&self) -> Result<(), String> {
        let Some((from, to)) = self.from.zip(self.to).filter(|(from, to)| to < from) else { return Ok(()) };
        Err(format!("The last day that counts, {}, is before the first, {}", format_date(to), format_date(from)))
    }

    /// A filter on a column that the file lacks would match nothing, and look like no usage.
    pub(super) fn require(&self, has_jobs: bool, has_names: bool, has_accounts: bool) -> Result<(), Unusable> {
        let asked =
            [(&self.job, has_jobs, "job"), (&self.name, has_names, "name"), (&self.account, has_accounts, "account")];
        match asked.into_iter().find(|(wanted, has, _)| wanted.is_some() && !has) {
            Some((.., what)) => Err(Unusable::because(format!("The file has no {what} column to narrow by"))),
            None => Ok(()),
        }
    }

    pub(super) fn admits<'a>(
        &self,
        job: &str,
        names: impl IntoIterator<Item = &'a str>,
        accounts: impl IntoIterator<Item = &'a str>,
    ) -> Result<(), Skip> {
        // An array's tasks and a heterogeneous job's parts belong to it.
        let is_job = |wanted: &String| {
            job.strip_prefix(wanted.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with(['_', '+']))
        };
        let is_named =
            |wanted: &String| names.into_iter().any(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
        let is_account = |wanted: &String| accounts.into_iter().any(|account| account.eq_ignore_ascii_case(wanted));
        let admitted = self.job.as_ref().is_none_or(is_job)
            && self.name.as_ref().is_none_or(is_named)
            && self.account.as_ref().is_none_or(is_account);
        if admitted { Ok(()) } else { Err(Skip::NotAskedFor) }
    }

    /// `job 12, account vision`, or nothing. Dates are left out: the span shows them.
    pub fn describe(&self) -> String {
        let parts = [("job", &self.job), ("names with", &self.name), ("account", &self.account)];
        let given = parts.into_iter().filter_map(|(what, wanted)| Some(format!("{what} {}", wanted.as_ref()?)));
        given.collect::<Vec<_>>().join(", ")
    }
}

pub fn read_step(text: &str) -> Result<i64, String> {
    match read_duration(text.trim()) {
        Some(Length::Seconds(seconds @ 1..=31_622_400)) => Ok(seconds),
        _ => Err(format!("{} is not a step from a second to a year. Write it like 5m, 1h or 1d", quoted(text))),
    }
}

pub fn read_gpu_count(text: &str) -> Result<Decimal, String> {
    let count = read_typed(text)?;
    let possible = (Decimal::ZERO..=Decimal::from(100_000)).contains(&count);
    if possible { Ok(count) } else { Err(format!("{} is not a number of GPUs from 0 to 100,000", quoted(text))) }
}

fn read_instance(text: &str) -> Result<(String, Decimal), String> {
    let (name, gpus) = text.rsplit_once('=').filter(|(name, _)| !name.is_empty()).ok_or("Write it as TYPE=GPUS")?;
    Ok((name.trim().into(), read_gpu_count(gpus)?))
}
