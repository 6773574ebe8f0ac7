//! The parts of an evaluation as lines of a task list.

use time::Date;

use super::next_steps::is_undated;
use crate::{
    domain::{
        brief,
        cost::{self, Comparison},
        evaluation::{Basis, Question, Row},
        evidence::Subject,
        field::{Kind, Part, Section},
        gate::{Finding, Severity, Verdict},
        record::Record,
        text::count,
    },
    web::summary,
};

/// The others are a link away, on the row's page of quotes.
const QUOTES_LISTED: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done,
    Warned,
    Unfinished,
    NotStarted,
    LeftOut,
}

impl Status {
    /// Its class, its sign and its words, so that colour is never alone.
    pub fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Done => ("done", "✓", "Written"),
            Self::Warned => ("warned", "!", "Written, with a warning"),
            Self::Unfinished => ("unfinished", "", "Not finished"),
            Self::NotStarted => ("not-started", "", "Not started"),
            Self::LeftOut => ("left-out", "–", "Left out"),
        }
    }

    pub fn is_written(self) -> bool {
        matches!(self, Self::Done | Self::Warned)
    }
}

pub struct RowTasks<'a> {
    pub position: usize,
    pub row: &'a Row,
    pub tasks: Vec<Task>,
    pub unlisted_quotes: usize,
    /// Which quote is cheapest, once there is something to compare.
    pub headline: Option<String>,
}

impl<'a> RowTasks<'a> {
    pub fn of(record: &'a Record, position: usize, verdict: &Verdict, day: Date) -> Self {
        let row = &record.content.rows[position];
        let sections = [Section::Supply].into_iter().chain(Section::ITEMS);
        let sections = sections.map(|section| Part::Section(row.id.clone(), section));
        let mut tasks: Vec<_> = sections.filter_map(|part| Task::of(record, &part, verdict)).collect();

        let compared_row = row.with_expected_demand();
        let has_comparison = row.quotes.len() > 1 || !row.demand.is_empty();
        let mut quotes = Comparison::figures(&compared_row, day).quotes;
        quotes.sort_by_key(|quote| !quote.chosen);
        for quote in quotes.into_iter().take(QUOTES_LISTED) {
            let Some(mut task) = Task::of(record, &Part::Quote(row.id.clone(), quote.id), verdict) else { continue };
            if row.quotes.len() == 1 {
                task.name = "Quote".into();
            }
            if has_comparison && matches!(quote.status, cost::Status::Faulty(_) | cost::Status::Incomplete(_)) {
                task.tags.push(("warn", "Not compared".into()));
            }
            tasks.push(task);
        }
        let headline = has_comparison.then(|| cost::headline(&compared_row, day)).flatten();
        Self { position, row, tasks, unlisted_quotes: row.quotes.len().saturating_sub(QUOTES_LISTED), headline }
    }
}

pub struct Task {
    pub part: Part,
    pub name: String,
    pub status: Status,
    pub summary: String,
    /// `2 blanks`, `Assumption`, `Chosen`, each with its tone.
    pub tags: Vec<(&'static str, String)>,
    pub dated: String,
}

impl Task {
    /// A written one can be asked about from its own page.
    pub fn is_worth_asking(&self) -> bool {
        !self.status.is_written() && matches!(self.part, Part::Section(..) | Part::Answer(_) | Part::OwnAnswer(_))
    }

    pub fn of(record: &Record, part: &Part, verdict: &Verdict) -> Option<Self> {
        let values = record.content.part(part)?;
        let is_second_question = *part == Part::Answer(Question::PredictableHours);
        let is_about_it = |finding: &&Finding| match &finding.address.part {
            Part::Section(_, Section::Demand) if is_second_question => finding.severity == Severity::Blank,
            other => part.shows(other),
        };
        let findings: Vec<_> = verdict.findings().iter().filter(is_about_it).collect();
        let gravest = findings.iter().filter(|it| it.severity != Severity::LeftOut || it.leaves_out_its_part());
        let status = match gravest.map(|finding| finding.severity).min() {
            _ if values.is_empty() => Status::NotStarted,
            Some(Severity::Blank | Severity::Invalid) => Status::Unfinished,
            Some(Severity::Warning) => Status::Warned,
            Some(Severity::LeftOut) => Status::LeftOut,
            None => Status::Done,
        };
        let of_severity = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
        let blanks = of_severity(Severity::Blank);
        let invalid = of_severity(Severity::Invalid);
        let lacks_only_a_date = blanks == 1 && findings.iter().any(|finding| is_undated(finding));
        let lacks = if lacks_only_a_date { "Not dated".into() } else { count(blanks, "blank") };

        let row = part.row().and_then(|id| record.content.row(id));
        let (summary, mark) = match (part, row) {
            (Part::Section(_, section), Some(row)) => {
                let is_assumed = *section == Section::Hours && row.hours.basis == Some(Basis::Assumption);
                (brief::describe(record, row, *section), is_assumed.then_some(("", "Assumption")))
            }
            (Part::Quote(_, id), Some(row)) => {
                let quote = row.quotes.iter().find(|quote| quote.id == *id)?;
                (summary::of_offer(row, quote), quote.chosen.then_some(("info", "Chosen")))
            }
            _ if is_second_question => (brief::cases_in_words(&record.content).unwrap_or_default(), None),
            _ => (summary::of(&values), None),
        };
        let files = record.state.evidence.about(&Subject::Part(part.clone())).count();
        let tags = [
            (blanks > 0 && status != Status::NotStarted).then_some(("warn", lacks)),
            (invalid > 0).then(|| ("bad", format!("{invalid} to fix"))),
            mark.map(|(tone, words)| (tone, words.into())),
            (status == Status::LeftOut).then(|| ("", "Left out".into())),
            (files > 0).then(|| ("", count(files, "file"))),
        ];
        let dated = values.fields().iter().find(|field| field.kind == Kind::Dated || field.key == "quoted_on");
        Some(Self {
            part: part.clone(),
            name: values.name().into(),
            status,
            summary,
            tags: tags.into_iter().flatten().collect(),
            dated: dated.map(|field| values.show(field)).unwrap_or_default(),
        })
    }
}
