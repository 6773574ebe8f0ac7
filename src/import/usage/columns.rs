//! The columns of a usage table, found by their headings.

use rust_decimal::Decimal;

use super::holders::holder_of;
use crate::{
    domain::text::quoted,
    import::{
        Question, TimeUnit,
        heading::{Names, bare_name, holds, listed, name_of},
        table::Row,
    },
};

// Headings as `bare_name` gives them, the likeliest first.

pub const START: Names = "start starttime startedat started startdatetime starttimestamp startts startat begin \
    begintime startedon jobstart jobstarttime runstart timestart launchtime launchedat startdate datestart from \
    firstday trainingstarttime beginn startzeit debut inicio";
pub const END: Names = "end endtime endedat ended enddatetime endtimestamp endts endat finish finishtime finishedat \
    finished completedat completiontime stop stoptime stoppedat jobend jobendtime runend timeend terminatedat \
    deletiontime enddate dateend until to lastday trainingendtime ende endzeit fin";
pub const DURATION: Names = "elapsed elapsedtime duration runtime walltime wallclock runduration jobduration dauer \
    laufzeit duree duracion";
pub const TIME: Names = "time timestamp datetime date ts hour day week month quarter period periodstart intervalstart windowstart \
    bucket t epoch unixtime ds zeit zeitpunkt zeitstempel datum monat fecha horodatage";
pub const ID: Names = "jobid job id runid taskid jobnumber jobno pod podname uid";
pub const NAME: Names = "jobname name runname experiment workload title";
pub const ACCOUNT: Names = "account project team group namespace vc queue user username owner";
pub const STATE: Names = "state status jobstate jobstatus result outcome phase podphase";
const GPUS: Names = "gpus gpu gpucount numgpus numgpu gpunum ngpus ngpu numberofgpus noofgpus gpuqty anzahlgpus \
    accelerators acceleratorcount nvidiacomgpu amdcomgpu";
const OTHERS: Names = "value year utilizationgpu memoryused alloctres allocgres chargeperiodstart chargeperiodend consumedquantity billedcost \
    lineitemusagestartdate lineitemusageamount metercategory metername skudescription servicedescription";

/// Beside `gpu`, these say that a column counts GPUs, and those below that it does not.
const COUNTING: Names = "num count alloc used inuse running active busy request sum";
const MEASURING: Names = "util mem temp power percent pct milli type model name hour hrs sec min day time cost price rate id \
    index spec energy clock free avail capacity allocatable idle unused pending queued quota frac share";
const GPU_WORDS: Names = "gpu accelerator cards";

pub fn knows(heading: &str) -> bool {
    let name = stem(heading);
    let lists = [START, END, DURATION, TIME, ID, NAME, ACCOUNT, STATE, GPUS, OTHERS];
    lists.into_iter().any(|list| listed(list, &name))
        || unit_of_gpu_time(heading).is_some()
        || listed(OTHERS, &name_in_brackets(heading))
}

/// Azure translates a heading and keeps the English after it: `Maßeinheit (UnitOfMeasure)`.
fn name_in_brackets(heading: &str) -> String {
    heading.rsplit_once(['(', '（']).map(|(_, name)| name_of(name)).unwrap_or_default()
}

/// A heading without the unit or the zone that it ends in.
fn stem(heading: &str) -> String {
    let name = bare_name(heading);
    // In `GPU (hours)` or `GPUs [per node]`, the brackets change what is counted.
    if listed(GPUS, &name) {
        let whole = name_of(heading).replace("nvidia", "");
        let remark = whole.strip_prefix(&name).unwrap_or_default();
        if listed("h mb gb mib gib", remark) || holds(remark, MEASURING) {
            return whole;
        }
    }
    let measured = DURATION.split(' ').find(|stem| name.strip_prefix(stem).and_then(unit_called).is_some());
    let unzoned =
        || ["utc", "local", "gmt"].iter().find_map(|zone| name.strip_suffix(zone)).filter(|rest| !rest.is_empty());
    measured.or_else(unzoned).unwrap_or(&name).to_owned()
}

/// The unit in `GPU-hours`, `total_gpu_seconds` or `GPU time (min)`.
fn unit_of_gpu_time(heading: &str) -> Option<TimeUnit> {
    let name = name_of(heading);
    let (before, after) = name.rsplit_once("gpu")?;
    if before.ends_with("per") || holds(&name, "cost price rate idle unused") {
        return None;
    }
    if holds(&name, "stunden heures horas") || listed("hours hoursof", before) {
        return Some(TimeUnit::Hours);
    }
    let after = after.trim_start_matches("time").trim_start_matches("usage").trim_start_matches("used");
    let units = ["hour", "hrs", "second", "secs", "minute", "mins", "days"];
    let after_plural = after.strip_prefix('s').unwrap_or(after);
    let spelt_out = units.into_iter().find(|unit| after.starts_with(unit) || after_plural.starts_with(unit));
    let is_plural = after == "s" && !name.contains("time");
    let short = unit_called(after).filter(|_| !is_plural && after != "m");
    spelt_out.and_then(TimeUnit::from_word).or(short)
}

fn unit_called(words: &str) -> Option<TimeUnit> {
    TimeUnit::from_word(words.strip_prefix("in").unwrap_or(words))
}

pub struct Columns<'a> {
    pub header: &'a Row,
    stems: Vec<String>,
}

impl<'a> Columns<'a> {
    pub fn of(header: &'a Row) -> Self {
        Self { header, stems: header.iter().map(stem).collect() }
    }

    /// As if the table lacked the columns with these headings.
    pub fn without(mut self, headings: &[String]) -> Self {
        for (column, heading) in self.header.iter().enumerate() {
            if headings.iter().any(|ignored| name_of(ignored) == name_of(heading)) {
                self.stems[column].clear();
            }
        }
        self
    }

    /// Each column that has a heading and is not ignored.
    pub fn headings(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.header.iter().enumerate().filter(|&(column, _)| !self.stems[column].is_empty())
    }

    /// The columns whose headings mean nothing to any reader.
    pub fn unknown(&self) -> impl Iterator<Item = usize> {
        self.headings().filter(|(_, heading)| !knows(heading)).map(|(column, _)| column)
    }

    /// The column with the likeliest of these names. Of a repeated heading, the first.
    pub fn find(&self, names: Names) -> Option<usize> {
        self.all(names).next()
    }

    pub fn all(&self, names: Names) -> impl Iterator<Item = usize> {
        names.split(' ').filter_map(|name| self.stems.iter().position(|stem| stem == name))
    }

    /// Whether some column has one of these names, also as the English beside a translation.
    pub fn has_in_any_language(&self, names: Names) -> bool {
        self.find(names).is_some() || self.header.iter().any(|heading| listed(names, &name_in_brackets(heading)))
    }

    /// By its whole heading, for formats that fix their headings.
    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|heading| name_of(heading) == name)
    }

    /// The column that a person named, if they did.
    pub fn told(&self, heading: Option<&String>, flag: &'static str) -> Result<Option<usize>, Question> {
        let Some(heading) = heading else { return Ok(None) };
        let found = self.header.iter().position(|ours| ours == heading).or_else(|| self.exactly(&name_of(heading)));
        found.map(Some).ok_or_else(|| self.ask(flag, format!("No column is called {}. Which is it?", quoted(heading))))
    }

    pub fn ask(&self, flag: &'static str, text: impl Into<String>) -> Question {
        Question::naming(flag, text.into(), self.header.iter().filter(|heading| !heading.is_empty()))
    }

    /// The unit in a heading such as `Runtime (min)` or `duration_s`.
    pub fn unit(&self, column: usize) -> Option<TimeUnit> {
        let name = name_of(self.header.get(column));
        name.strip_prefix(&self.stems[column]).and_then(unit_called).or_else(|| unit_called(&name))
    }

    /// The columns that may hold a number of GPUs: those that plainly do, else those that sound like it.
    pub fn gpu_counts(&self) -> Vec<usize> {
        let columns = || self.headings().filter(|(_, heading)| !heading.contains('%'));
        let plain: Vec<_> = columns().filter(|&(at, _)| listed(GPUS, &self.stems[at])).map(|(at, _)| at).collect();
        if !plain.is_empty() {
            return plain;
        }
        let counts = |heading: &str| {
            let name = name_of(heading).replace("nvidia", "");
            let is_counting = holds(&name, COUNTING) || heading.to_lowercase().contains("gpus");
            // `count(DCGM_FI_DEV_GPU_UTIL > 0)` counts GPUs, whatever it looks at.
            name.contains("gpu") && (heading.starts_with("count") || (is_counting && !holds(&name, MEASURING)))
        };
        columns().filter(|(_, heading)| counts(heading)).map(|(at, _)| at).collect()
    }

    /// The columns such as `GPUs/node` and `worker_gpus`.
    pub fn gpus_for_each(&self) -> Vec<usize> {
        let counts_for_each = |heading: &str| {
            let name = name_of(heading).replace("nvidia", "");
            let counts_gpus = holds(&name, GPU_WORDS) || listed("gres trespernode", &name);
            counts_gpus && !holds(&name, MEASURING) && !heading.contains(['{', '%']) && holder_of(heading).is_some()
        };
        self.headings().filter(|(_, heading)| counts_for_each(heading)).map(|(column, _)| column).collect()
    }

    /// The first column of GPU-hours, or of GPU time in another unit.
    pub fn gpu_time(&self) -> Option<usize> {
        self.headings().find(|(_, heading)| unit_of_gpu_time(heading).is_some()).map(|(column, _)| column)
    }

    /// How many hours one is, in a column of GPU time.
    pub fn hours_in_gpu_time(&self, column: usize) -> Option<Decimal> {
        Some(unit_of_gpu_time(self.header.get(column))?.in_seconds() / TimeUnit::Hours.in_seconds())
    }

    pub fn all_told(&self, headings: &[String], flag: &'static str) -> Result<Vec<usize>, Question> {
        let told = headings.iter().filter_map(|heading| self.told(Some(heading), flag).transpose());
        let mut columns: Vec<_> = told.collect::<Result<_, _>>()?;
        columns.sort_unstable();
        columns.dedup();
        Ok(columns)
    }

    /// Where a time stands: in one column, or as a date with the time of day in a second.
    pub fn when(&self, names: Names, date_and_clock: [Names; 2]) -> Option<When> {
        match date_and_clock.map(|names| self.find(names)) {
            [Some(date), Some(clock)] => Some(When { date, clock: Some(clock) }),
            _ => self.find(names).map(When::from),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct When {
    pub date: usize,
    pub clock: Option<usize>,
}

impl From<usize> for When {
    fn from(date: usize) -> Self {
        Self { date, clock: None }
    }
}

impl When {
    pub fn has(self, column: usize) -> bool {
        self.date == column || self.clock == Some(column)
    }
}
