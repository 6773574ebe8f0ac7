//! A record's Rental tab, and the part of it that the overview repeats.

use std::cmp::Ordering;

use askama::Template;
use axum::extract::Path;
use time::Date;

use super::list::{DutyLine, DutyLines};
use crate::{
    domain::{
        access::Permission,
        amount::RowAmount,
        brief,
        calendar::format_date,
        evaluation::{Row, Unit},
        listed::Listed,
        money::Money,
        number,
        record::{Decision, Number, Record},
        rental::{Actuals, Directory, Duty, DutyKind, Phase},
    },
    paths::Tab,
    store::{duties, renewals},
    web::{Html, Page, Result, Routes, Viewer, once, spend, status::Status, summary},
};

const ON_OVERVIEW: usize = 3;
const MISSED_RENEWAL: &str = "If the contract renews by itself, a further term may now be owed. Ask the provider.";

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/rental", Permission::Read, show)
}

#[derive(Template)]
#[template(path = "rental/tab.html")]
struct RentalTab<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    rows: &'a [Row],
    today: Date,
    directory: Directory,
    renewals: Vec<Listed>,
    spend: spend::RentalSections,
}

async fn show(viewer: Viewer, Path(number): Path<Number>) -> Result<Page> {
    let record = viewer.record(number).await?;
    let body = RentalTab {
        viewer: &viewer,
        record: &record,
        rows: record.in_force().map_or(&[], |approved| &approved.rows),
        today: record.today(&viewer.context()),
        directory: duties::directory(viewer.store(), &record).await?,
        renewals: renewals::of(viewer.store(), &record).await?,
        spend: spend::RentalSections::of(&viewer, &record).await?,
    };
    Ok(viewer.record_page(&record, Tab::Rental, &body))
}

impl RentalTab<'_> {
    fn lines(&self, row: &Row) -> DutyLines {
        let mut duties: Vec<_> = self.record.state.rental.duties.iter().filter(|duty| duty.id.row == row.id).collect();
        duties.sort_by_key(|duty| (!(duty.is_open() && duty.due < self.today), duty.id.kind));
        self.list(duties)
    }

    fn list<'d>(&self, duties: impl IntoIterator<Item = &'d Duty>) -> DutyLines {
        DutyLines(
            duties.into_iter().map(|duty| DutyLine::of(self.viewer, self.record, duty, &self.directory)).collect(),
        )
    }

    /// What was done or missed for rows that an amendment has since taken away.
    fn of_removed_rows(&self) -> DutyLines {
        let is_worth_keeping = |duty: &&Duty| duty.missed.is_some() || !duty.entries.is_empty();
        let removed =
            self.record.state.rental.duties.iter().filter(|duty| !self.rows.iter().any(|row| row.id == duty.id.row));
        self.list(removed.filter(is_worth_keeping))
    }

    fn facts(&self, row: &Row) -> Vec<String> {
        let facts =
            summary::dates(row).into_iter().chain([row.provider().into(), brief::gpus(row).unwrap_or_default()]);
        facts.filter(|fact| !fact.trim().is_empty()).collect()
    }

    fn actuals(&self, row: &Row) -> Option<&Actuals> {
        self.record.state.rental.actuals.get(&row.id)
    }

    /// Each is a name, a figure and what it is set against.
    fn figures(&self, row: &Row, actuals: &Actuals) -> Vec<(String, String, String)> {
        let figures = &actuals.figures;
        let expected = row.expected_use().filter(|&(_, unit)| unit == figures.unit).map(|(hours, _)| hours);
        let is_final = self.record.state.rental.has_final_actuals(&row.id);
        let expected = expected.map(number::format_number).map(|hours| match is_final {
            true => format!("{hours} were expected"),
            false => format!("of {hours} expected in all"),
        });
        let share = figures.useful_percent().map(|share| format!("{}% were useful", number::format_rounded(share, 0)));
        // A total that an extension has outgrown is no price for the row, but it is still what was quoted.
        let quoted = figures.quoted(&RowAmount::of(row));
        let against_quote = figures.spent.zip(quoted).map(|(spent, quoted)| {
            let gap = Money { amount: (spent.amount - quoted.amount).abs(), ..quoted };
            match spent.amount.cmp(&quoted.amount) {
                Ordering::Greater => format!("{gap} over the quote"),
                _ if !is_final => format!("of {quoted} quoted"),
                Ordering::Less => format!("{gap} under the quote"),
                Ordering::Equal => "As quoted".into(),
            }
        });
        let unit = figures.unit.name();
        let hour = if figures.unit == Unit::GpuHours { "GPU-hour" } else { "hour" };
        let tiles = [
            (format!("Useful {unit}"), figures.useful.map(number::format_number), expected),
            (format!("Booked {unit}"), figures.booked.map(number::format_number), share),
            ("Spent".into(), figures.spent.map(|spent| spent.to_string()), against_quote),
            (format!("Per useful {hour}"), figures.cost_per_useful_hour().map(|cost| cost.to_string()), None),
        ];
        tiles
            .into_iter()
            .filter_map(|(name, figure, beside)| Some((name, figure?, beside.unwrap_or_default())))
            .collect()
    }

    fn is_past(&self, day: &Date) -> bool {
        *day < self.today
    }

    /// The button then leads to that one.
    fn has_open_renewal(&self) -> bool {
        self.renewals.iter().any(|next| next.decision == Decision::Undecided)
    }

    fn can_renew(&self, phase: &Phase) -> bool {
        let is_approved = |next: &Listed| next.decision == Decision::Rent && next.phase != Some(Phase::Cancelled);
        let is_renewed = self.renewals.iter().any(is_approved) && !self.record.has_open_renewal_duty();
        *phase != Phase::Cancelled && !is_renewed
    }

    fn status(&self, renewal: &Listed) -> Status {
        Status::listed(renewal, self.viewer.today_in(renewal.time_zone))
    }

    fn is_running(&self, row: &Row) -> bool {
        self.record.state.rental.duty(&DutyKind::Stop.of(&row.id)).is_some_and(Duty::is_open)
    }

    fn late(&self) -> usize {
        self.record.state.rental.duties.iter().filter(|duty| duty.is_late(self.today)).count()
    }

    /// A heading and a sentence.
    fn state(&self, phase: &Phase) -> (&'static str, &'static str) {
        match phase {
            Phase::Active if self.record.is_only_signed() => {
                ("Already signed", "It counts as running until the stop of every row is confirmed.")
            }
            Phase::Closed if self.record.is_only_signed() => ("Closed", "The GPUs are off. It was never approved."),
            Phase::Active if !self.rows.iter().any(|row| row.has_begun(self.today)) => {
                ("Coming", "Until its first day it can be cancelled.")
            }
            Phase::Active => ("Running", "It counts as running until the stop of every row is confirmed."),
            Phase::Stopped => ("Stopped", "The GPUs are off. It closes when every deletion check has passed."),
            Phase::Closed => ("Closed", "The GPUs are off, and every deletion check has passed."),
            Phase::Cancelled => ("Cancelled", "It was called off before it began."),
        }
    }
}

#[derive(Template)]
#[template(path = "rental/next.html")]
struct Next {
    number: Number,
    lines: DutyLines,
    renewal_ahead: Option<Date>,
    is_missed: bool,
}

/// The open duties that come first, for the record's overview.
pub async fn duties_for_record(viewer: &Viewer, record: &Record) -> Result<Html> {
    let mut open: Vec<_> = record.state.rental.duties_to_do().collect();
    let Some(approved) = record.in_force().filter(|_| !open.is_empty()) else { return Ok(Html::default()) };
    open.sort_by_key(|duty| (duty.due, duty.id.kind));
    let directory = duties::directory(viewer.store(), record).await?;
    let today = record.today(&viewer.context());
    let line = |duty: &Duty| {
        let mut line = DutyLine::of(viewer, record, duty, &directory);
        if approved.rows.len() > 1 {
            line.place = format!("Row {}", duty.row_number());
        }
        line
    };
    let renewal_ahead = record.renewal_ahead(today);
    let lines = DutyLines(open.into_iter().take(ON_OVERVIEW).map(line).collect());
    let is_missed = renewal_ahead.is_some_and(|day| day < today);
    Ok(Html::of(&Next { number: record.number, lines, renewal_ahead, is_missed })?)
}
