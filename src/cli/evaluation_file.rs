//! An evaluation in a file, as `check` and `cost` take it.

use std::{io, path::PathBuf};

use anyhow::Context;
use time::{Date, OffsetDateTime};

use super::{read_file, read_up_to};
use crate::domain::{
    calendar::{Zone, read_date},
    evaluation::{Evaluation, MAX_BYTES},
};

#[derive(clap::Args)]
pub struct EvaluationFile {
    /// The evaluation as JSON, or - for standard input
    pub file: PathBuf,
    /// Judge it as of this day (YYYY-MM-DD) [default: today in its time zone]
    #[arg(long, value_name = "DATE", value_parser = read_date)]
    today: Option<Date>,
}

impl EvaluationFile {
    pub fn read(&self) -> anyhow::Result<(Evaluation, Date)> {
        let bytes = match self.file.as_os_str() == "-" {
            true => read_up_to(io::stdin(), MAX_BYTES).context("cannot read standard input")?,
            false => read_file(&self.file, MAX_BYTES)?,
        };
        let mut evaluation = Evaluation::read(&bytes).with_context(|| self.file.display().to_string())?;
        evaluation.identify(1);
        let zone = evaluation.time_zone.unwrap_or(Zone::UTC);
        Ok((evaluation, self.today.unwrap_or_else(|| zone.date_at(OffsetDateTime::now_utc()))))
    }
}
