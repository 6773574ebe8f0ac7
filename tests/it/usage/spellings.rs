//! A table of jobs, written in a random spelling, is read back as the same jobs.

use std::io::Cursor;

use proptest::{collection::vec, prelude::*, sample::select, test_runner::Config};
use rentgate::import::usage::{self, Options, Usage};
use rust_decimal::Decimal;
use rust_xlsxwriter::{Format, Workbook};
use time::{Duration, PrimitiveDateTime, format_description, macros::datetime};

use crate::support::seeded;

/// The 13th, so that each file proves its own order of day and month.
const FIRST: PrimitiveDateTime = datetime!(2026-03-13 00:00);

#[derive(Debug, Clone)]
struct Job {
    name: String,
    start: i64,
    minutes: i64,
    gpus: Decimal,
}

#[derive(Debug, Clone)]
struct Spelling {
    separator: &'static str,
    line_end: &'static str,
    encoding: &'static str,
    above: &'static str,
    headings: [&'static str; 4],
    date: &'static str,
    marks: (&'static str, &'static str),
    quote_all: bool,
    reversed: bool,
    has_total: bool,
}

fn jobs() -> impl Strategy<Value = Vec<Job>> {
    let job = ("[a-zé ,;|\"\n]{0,12}", 0..60_000_i64, 1..3_000_i64, 1..400_000_i64)
        .prop_map(|(name, start, minutes, gpus)| Job { name, start, minutes, gpus: Decimal::new(gpus, 2) });
    let first = Job { name: "first".into(), start: 0, minutes: 60, gpus: Decimal::new(150, 2) };
    vec(job, 0..12).prop_map(move |jobs| [jobs, vec![first.clone()]].concat())
}

fn spelling() -> impl Strategy<Value = Spelling> {
    let headings = vec![["name", "start", "end", "gpus"], ["Job Name", "START_TIME", "End time (UTC)", "Num GPUs "]];
    let dates = vec![
        "[year]-[month]-[day]T[hour]:[minute]:[second]Z",
        "[day]/[month]/[year] [hour]:[minute]",
        "[month padding:none]/[day padding:none]/[year repr:last_two] [hour repr:12]:[minute] [period]",
        "[day].[month].[year] [hour]:[minute]:[second]",
        "[month repr:short] [day], [year] [hour]:[minute]",
    ];
    (
        (select(vec![",", ";", "\t", "|", ", "]), select(vec!["\n", "\r\n", "\r"])),
        select(vec!["utf-8", "utf-8 with a mark", "utf-16", "windows-1252"]),
        select(vec!["", "Made-up jobs\n\n", "# Exported: 2026-05-01\n# By: someone\n"]),
        (select(headings), select(dates)),
        select(vec![(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u{A0}"), (".", "'")]),
        any::<[bool; 3]>(),
    )
        .prop_map(
            |((separator, line_end), encoding, above, (headings, date), marks, [quote_all, reversed, has_total])| {
                Spelling { separator, line_end, encoding, above, headings, date, marks, quote_all, reversed, has_total }
            },
        )
}

impl Spelling {
    fn write(&self, jobs: &[Job]) -> Vec<u8> {
        let date = format_description::parse_borrowed::<2>(self.date).unwrap();
        let time = |minutes| (FIRST + Duration::minutes(minutes)).format(&date).unwrap();
        let number = |gpus| {
            rentgate::domain::number::format_number(gpus)
                .replace(',', "_")
                .replace('.', self.marks.0)
                .replace('_', self.marks.1)
        };
        let mut text = self.above.replace('\n', self.line_end) + &self.line(self.headings.map(String::from));
        for job in jobs {
            text += &self.line([job.name.clone(), time(job.start), time(job.start + job.minutes), number(job.gpus)]);
        }
        if self.has_total && !self.reversed {
            text += self.line_end;
            text += &self.line(["Total", "", "", "12"].map(String::from));
        }
        match self.encoding {
            "utf-8" => text.into(),
            "utf-8 with a mark" => format!("\u{FEFF}{text}").into(),
            "utf-16" => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        }
    }

    fn line(&self, cells: [String; 4]) -> String {
        let needs_quotes =
            |cell: &str| self.quote_all || cell.contains(['"', '\n']) || cell.contains(&self.separator[..1]);
        let mut cells =
            cells.map(|cell| if needs_quotes(&cell) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell });
        if self.reversed {
            cells.reverse();
        }
        cells.join(self.separator) + self.line_end
    }
}

fn workbook(jobs: &[Job], top: u32, left: u16) -> Vec<u8> {
    let (mut workbook, as_date) = (Workbook::new(), Format::new().set_num_format("dd/mm/yyyy hh:mm"));
    let serial = |minutes| ((FIRST - datetime!(1899-12-30 00:00)).whole_minutes() + minutes) as f64 / 1_440.0;
    let sheet = workbook.add_worksheet().write_row(top, left, ["Name", "Start", "End", "GPUs"]).unwrap();
    for (row, job) in (top + 1..).zip(jobs) {
        sheet.write(row, left, &job.name).unwrap().write(row, left + 3, f64::try_from(job.gpus).unwrap()).unwrap();
        sheet.write_row_with_format(row, left + 1, [job.start, job.start + job.minutes].map(serial), &as_date).unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

fn read(file: Vec<u8>) -> Result<Usage, rentgate::import::Unusable> {
    usage::read(&mut Cursor::new(file), &Options::default())
}

fn assert_same(usage: &Usage, jobs: &[Job]) {
    let hours = jobs.iter().map(|job| job.gpus * Decimal::from(job.minutes)).sum::<Decimal>() / Decimal::from(60);
    let at = |minute| jobs.iter().filter(move |job| (job.start..job.start + job.minutes).contains(&minute));
    let peak = jobs.iter().map(|job| at(job.start).map(|job| job.gpus).sum::<Decimal>()).max();
    assert_eq!(usage.report.problems, []);
    assert_eq!((usage.report.used, usage.report.rows()), (jobs.len(), jobs.len()));
    assert_eq!((usage.load.gpu_hours, Some(usage.load.peak_gpus)), (hours.round_dp(6), peak));
    assert_eq!(usage.load.span.map(|(start, _)| start), Some(FIRST));
    assert!((usage.load.curve.iter().sum::<Decimal>() - hours).abs() < Decimal::new(1, 3));
}

proptest! {
    #![proptest_config(Config { cases: 200, ..seeded(5) })]

    #[test]
    fn text_in_any_spelling(jobs in jobs(), spelling in spelling()) {
        assert_same(&read(spelling.write(&jobs))?, &jobs);
    }

    #[test]
    fn a_damaged_text_is_read_or_refused_and_its_rows_still_add_up(
        jobs in jobs(), spelling in spelling(), damage in vec((any::<prop::sample::Index>(), any::<u8>()), 1..8),
    ) {
        let mut file = spelling.write(&jobs);
        for (at, byte) in damage {
            *at.get_mut(&mut file) = byte;
        }
        if let Ok(usage) = read(file) {
            prop_assert_eq!(usage.report.not_understood, usage.report.problems.len());
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 20, ..seeded(5) })]

    #[test]
    fn a_workbook_with_its_table_anywhere(jobs in jobs(), top in 0..200_u32, left in 0..5_u16) {
        assert_same(&read(workbook(&jobs, top, left))?, &jobs);
    }
}
