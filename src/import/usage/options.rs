//! What a person can say about a usage file, and which part of it they want.

use std::collections::BTreeMap;

use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{choice::choices, number::read_typed, text::quoted},
    import::{
        Layout, Question, Skip, TimeUnit, Unusable,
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

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub layout: Layout,
    pub filter: Filter,
    pub start_column: Option<String>,
    pub end_column: Option<String>,
    pub duration_column: Option<String>,
    /// Several are added up. `all` is every column of a series but its time.
    pub gpus_columns: Vec<String>,
    /// The GPUs of every job, in a table that does not count them.
    pub gpus_each: Option<Decimal>,
    /// The count of GPUs is multiplied by these.
    pub times_columns: Vec<String>,
    /// The table is read as if it lacked these.
    pub ignored_columns: Vec<String>,
    pub shares_per_gpu: Option<Decimal>,
    pub last_day: Option<LastDay>,
    pub repeats: Option<Repeated>,
    pub gaps: Option<Gaps>,
    /// The one of several metrics or states that counts, or `all`.
    pub series: Option<String>,
    pub hidden_rows: Option<HiddenRows>,
    pub duration_unit: Option<TimeUnit>,
    /// The seconds that each row of a series covers.
    pub step: Option<i64>,
    pub series_values: Option<SeriesValues>,
    /// The GPUs in one instance of each type.
    pub instance_gpus: BTreeMap<String, Decimal>,
}

#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub job: Option<String>,
    /// Any part of the name, in any case.
    pub name: Option<String>,
    pub account: Option<String>,
    pub from: Option<Date>,
    /// The last day that counts.
    pub to: Option<Date>,
}

impl Filter {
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
