use std::io::Write;

use rust_xlsxwriter::Workbook;
use tempfile::NamedTempFile;

use super::capped;
use crate::{
    registers::workbooks::{ods, record, xls},
    support::{gzipped, rentgate, zipped},
};

const USAGE: &[&str] = &["usage"];
const IMPORT: &[&str] = &["import", "--dry-run"];
const JOB: &str = "2026-03-02T08:00:00,2026-03-02T09:00:00,1";

fn saved(content: impl AsRef<[u8]>) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(content.as_ref()).unwrap();
    file
}

/// Filled up with zeros, which take no room on disk.
fn of_size(start: &str, bytes: u64) -> NamedTempFile {
    let file = saved(start);
    file.as_file().set_len(bytes).unwrap();
    file
}

/// The exit status, which it lacks if it ran into its cap, and what it said on standard error.
fn run(command: &[&str], file: &NamedTempFile) -> (Option<i32>, String) {
    let output = capped(rentgate().args(command).arg(file.path()), 256).output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into())
}

#[track_caller]
fn assert_refused(command: &[&str], file: &NamedTempFile, words: &str) {
    let (status, said) = run(command, file);
    assert!(status == Some(2) && said.contains(words), "{status:?}, not “{words}”: {said:.2000}");
}

/// `file` makes one with so many of what is limited.
#[track_caller]
fn assert_limit(command: &[&str], [most, far_above]: [usize; 2], words: &str, file: impl Fn(usize) -> Vec<u8>) {
    assert_eq!(run(command, &saved(file(most))), (Some(0), String::new()), "{words}");
    for above in [most + 1, far_above] {
        assert_refused(command, &saved(file(above)), words);
    }
}

#[test]
fn a_table_has_so_many_columns_and_lines_of_such_a_length() {
    let wide = |columns: usize| format!("start,end,gpus{}\n{JOB}\n", ",note".repeat(columns - 3)).into();
    let long = |bytes: usize| format!("start,end,gpus,note\n{JOB},{}\n", "x".repeat(bytes - JOB.len() - 1)).into();

    assert_limit(USAGE, [2_000, 100_000], "The most is 2000", wide);
    assert_limit(IMPORT, [400, 1_999], "at most 400 columns", wide);
    assert_limit(USAGE, [8 << 20, 64 << 20], "Line 2 is longer than 8 MB", long);
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let table = format!("start,end,gpus\n{}", format!("{JOB}\n").repeat(200));
    for (command, start, megabytes, words) in [
        (USAGE, table.as_str(), 2_048, "may be at most 2048 MB"),
        (USAGE, "PK\x03\x04", 50, "may be at most 50 MB"),
        (USAGE, r#"{"resultType""#, 50, "may be at most 50 MB"),
        (IMPORT, &table, 50, "may have at most 50 MB"),
    ] {
        let (status, said) = run(command, &of_size(start, megabytes << 20));
        assert!(status == Some(2) && !said.contains(words), "only its zeros are at fault: {said}");
        for bytes in [(megabytes << 20) + 1, 1 << 40] {
            assert_refused(command, &of_size(start, bytes), words);
        }
    }
}

#[test]
fn a_compressed_file_that_says_it_unpacks_past_the_limit_is_refused_unread() {
    let past_the_limit = ((2_u32 << 30) + 1).to_le_bytes();
    let mut gzip = [gzipped(JOB), vec![0; 3 << 20]].concat();
    gzip.extend(past_the_limit);
    let mut zip = zipped(&[("jobs.csv", JOB)]);
    let directory = zip.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    zip[directory + 24..directory + 28].copy_from_slice(&past_the_limit);

    for file in [gzip, zip] {
        assert_refused(USAGE, &saved(file), "unpacks to more than 2048 MB");
    }
}

#[test]
#[ignore = "unpacks 2 GB"]
fn a_compressed_file_that_hides_its_size_is_refused_before_its_rows_take_memory() {
    let megabyte = gzipped(format!("{JOB}\n").repeat(25_000));
    let file = [gzipped("start,end,gpus\n"), megabyte.repeat(10_000)].concat();

    assert_refused(USAGE, &saved(file), "unpacks to more than 2048 MB");
}

#[test]
fn an_archive_has_so_many_files() {
    let archive = |files: usize| {
        let names: Vec<_> = (0..files).map(|file| format!("{file}.csv")).collect();
        zipped(&names.iter().map(|name| (name.as_str(), format!("start,end,gpus\n{JOB}\n"))).collect::<Vec<_>>())
    };

    assert_limit(USAGE, [200, 2_000], "at most 200 files", archive);
}

#[test]
fn a_register_has_so_many_rows_and_cells() {
    // With nothing in a matched column no draft is made, which keeps this quick.
    let rows = |rows| format!("Title,Vendor,Note,Remark\n{}", ",,1,a\n".repeat(rows)).into();
    let cells = |cells: usize| {
        let row = |cells| format!(",{}\n", ",1".repeat(cells));
        format!("Title,Vendor{}\n{}{}", ",Note".repeat(250), row(250).repeat(cells / 250), row(cells % 250)).into()
    };

    assert_limit(IMPORT, [10_000, 300_000], "at most 10,000 rows", rows);
    assert_limit(IMPORT, [1_000_000, 2_000_000], "at most 1,000,000 filled cells", cells);
}

#[test]
fn problems_are_listed_up_to_a_number_however_long_their_heading() {
    let problems = |lines| {
        let (heading, good, bad) = ("x".repeat(10_000), format!("{JOB}\n"), "2026-03-02T08:00:00,,x\n");
        format!("start,end,gpus ({heading})\n{}{}", good.repeat(100_000), bad.repeat(lines)).into()
    };

    assert_limit(USAGE, [100_000, 1_000_000], "More than 100,000 lines cannot be read", problems);
}

#[test]
fn a_bill_has_so_many_commitments() {
    let bill = |commitments| {
        let row = |id| format!("2026-03-02T08:00:00,,{id},Unused\n");
        let headings = "ChargePeriodStart,ChargePeriodEnd,CommitmentDiscountId,CommitmentDiscountStatus\n".to_owned();
        [headings].into_iter().chain((0..commitments).map(row)).collect::<String>().into()
    };

    assert_limit(USAGE, [100_000, 200_000], "more than 100,000 commitments", bill);
}

#[test]
fn a_workbook_has_so_many_sheets_and_cells() {
    let with_a_job = || {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet().write_row(0, 0, ["start", "end", "gpus"]).unwrap();
        sheet.write_row(1, 0, JOB.split(',')).unwrap();
        workbook
    };
    let sheets = |sheets| {
        let mut workbook = with_a_job();
        (1..sheets).for_each(|_| _ = workbook.add_worksheet());
        workbook.save_to_buffer().unwrap()
    };
    // The empty cells before a filled one count too.
    let cells = |cells: usize| {
        let (mut workbook, left) = (with_a_job(), cells - 6);
        let sheet = workbook.add_worksheet();
        for (row, before) in (0..).zip((0..left).step_by(10_000)) {
            sheet.write(row, (left - before).min(10_000) as u16 - 1, 1).unwrap();
        }
        workbook.save_to_buffer().unwrap()
    };

    assert_limit(USAGE, [250, 1_000], "at most 250 sheets", sheets);
    assert_limit(USAGE, [5_000_000, 100_000_000], "5,000,000 cells", cells);
}

#[test]
fn a_small_ods_or_xls_that_stands_for_gigabytes_is_refused() {
    let repeated = |rows: u32, columns: u32, text: &str| {
        ods(&format!(
            "<table:table-row table:number-rows-repeated = '{rows}'>
               <table:table-cell table:number-columns-repeated = '{columns}'><text:p>{text}</text:p></table:table-cell>
             </table:table-row>"
        ))
    };
    // One text of 16,000 characters, which runs on through a second record, in each of 60,000 cells.
    let half = [&[0][..], &[b'x'; 8_000]].concat();
    let shared = [record(0x00FC, &[0, 0, 1, 0, 16_000], &half), record(0x003C, &[], &half)].concat();
    let uses = |rows: u16| (0..rows).flat_map(|row| record(0x00FD, &[row, 0, 0, 0, 0], &[])).collect::<Vec<_>>();

    for file in [
        repeated(1_000_000, 1_000, "x"),
        repeated(100_000, 1, &"x".repeat(30_000)),
        repeated(1, 1, "<text:s text:c='4000000000'/>"),
        xls(&shared, 1, &uses(60_000)),
        xls(&shared, 25, &uses(5_000)),
    ] {
        assert_refused(IMPORT, &saved(file), "unpacks to more than 256 MB");
    }
}

#[test]
fn rows_that_are_cut_short_cannot_make_a_file_be_read_a_thousand_times() {
    let headings = format!("JobID|Start|End|AllocTRES{}\n", "|Note".repeat(1_996));
    let short_rows = format!("1|2|3\n{}", "\n".repeat(15)).repeat(50_000);

    assert_refused(USAGE, &saved(headings + &short_rows), "are cut short");
}
