//! Exports as they arrive: compressed, in several parts, and in any encoding.

use std::io::Cursor;

use rentgate::import::usage::{Options, Sender, read_export};
use rust_xlsxwriter::Workbook;
use serde_json::Value;

use super::{assert_notes, hours_and_peak, refusal, run_on, usage};
use crate::support::{gzipped, rentgate, zipped};

const FIRST: &str = "start,end,gpus\n2026-03-02 08:00,2026-03-02 10:00,4\n";
const SECOND: &str = "GPUs;Start;End\n0,5;2026-03-02 08:00;2026-03-02 10:00\n";

fn read_files(files: &[(&str, &[u8])]) -> Result<Value, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let names = files.iter().map(|(name, _)| name);
    let done = rentgate().current_dir(&folder).args(["usage", "--json"]).args(names).output().unwrap();
    serde_json::from_slice(&done.stdout).map_err(|_| String::from_utf8_lossy(&done.stderr).into())
}

#[test]
fn a_compressed_table_reads_as_the_plain_one() {
    let joined = [gzipped(&FIRST[..20]), gzipped(&FIRST[20..])].concat();
    let from_a_mac = zipped(&[("export/jobs.csv", FIRST), ("__MACOSX/export/._jobs.csv", "\0\x05\x16\x07")]);

    for file in [gzipped(FIRST), joined, from_a_mac] {
        assert_eq!(usage(file, &[]), usage(FIRST, &[]));
    }
}

#[test]
fn the_parts_of_an_export_are_added_up_however_they_are_packed() {
    let first = gzipped(FIRST);
    let second = zipped(&[("second.csv", SECOND)]);
    let parts: [(&str, &[u8]); 4] =
        [("1.csv.gz", &first), ("2.csv.zip", &second), ("3.csv", b"start,end,gpus\n"), ("export-Manifest.json", b"{}")];

    for answer in [read_files(&parts).unwrap(), usage(zipped(&parts), &[])] {
        assert_eq!(hours_and_peak(&answer), ["9", "4.5"]);
        assert_notes(&answer, "no tables: export-Manifest.json");
    }
}

#[test]
fn what_two_files_share_counts_once() {
    let longer = format!("{FIRST}2026-03-02 12:00,2026-03-02 13:00,1\n");

    let answer = read_files(&[("a.csv", FIRST.as_bytes()), ("b.csv", longer.as_bytes())]).unwrap();

    assert_eq!(answer["gpu_hours"], "9");
    assert_notes(&answer, "The files overlap");
}

#[test]
fn a_job_that_two_exports_list_counts_once_at_its_longest() {
    let export = |duration| format!("job,start,duration,gpus\n7,2026-03-02,{duration},2\n");

    let answer = read_files(&[("a.csv", export("1h").as_bytes()), ("b.csv", export("3h").as_bytes())]).unwrap();

    assert_eq!(answer["gpu_hours"], "6");
}

#[test]
fn a_fault_names_its_file() {
    let faulty = format!("{SECOND}many;2026-03-02 08:00;2026-03-02 10:00\n");
    let beside_first = |name, content: &[u8]| read_files(&[("a.csv", FIRST.as_bytes()), (name, content)]);

    let problem = &beside_first("b.csv", faulty.as_bytes()).unwrap()["problems"][0];
    assert_eq!(problem["line"], 3);
    assert!(problem["reason"].as_str().unwrap().ends_with("(in b.csv)"));
    assert!(beside_first("b.gz", &gzipped(SECOND)[..30]).unwrap_err().contains("b.gz: This gzip or zip file cannot"));
    assert!(beside_first("b.csv", b"time,gpus\n2026-03-02,1\n2026-03-03,1\n").unwrap_err().contains("different kinds"));
}

#[test]
fn an_encoding_comes_from_a_mark_else_from_a_person_else_from_a_guess_and_is_named() {
    let table = "name,start,duration,gpus\nGrößere Übersetzungsläufe für Köln,2026-03-02,1h,2\n";
    let name = |answer: Value| answer["largest_jobs"][0]["name"].as_str().unwrap().to_owned();
    let western = encoding_rs::WINDOWS_1252.encode(table).0;
    let unmarked: Vec<u8> = table.encode_utf16().flat_map(u16::to_le_bytes).collect();

    assert_eq!(usage(table, &[])["notes"], serde_json::json!([]));
    assert_notes(&usage(&western, &[]), "read as windows-1252");
    assert!(name(usage(&western, &[])).starts_with("Größere"));
    assert!(name(usage(&western, &["--encoding", "windows-1251"])).starts_with("GrцЯere"));
    assert_notes(&usage(&western, &["--encoding", "utf-8"]), "other bytes in 1 line");
    assert!(name(usage(format!("\u{FEFF}{table}"), &["--encoding", "windows-1251"])).starts_with("Größere"));
    assert!(refusal(&unmarked).contains("--encoding utf-16le"));
    assert_eq!(run_on("usage", &unmarked, &["--encoding", "utf-16le"]).unwrap()["gpu_hours"], "2");
}

#[test]
fn a_kept_bill_has_the_rows_that_its_workbook_hides() {
    let rows = [
        "ProviderName,ChargePeriodStart,ChargePeriodEnd,ChargeDescription,ConsumedQuantity,ConsumedUnit,EffectiveCost,BillingCurrency",
        "AWS,2027-02-01,2027-02-02,p5.48xlarge,10,Hours,500,USD",
        "AWS,2027-02-02,2027-02-03,p5.48xlarge,10,Hours,400,USD",
    ];
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (at, row) in (0..).zip(rows) {
        sheet.write_row(at, 0, row.split(',')).unwrap();
    }
    sheet.set_row_hidden(2).unwrap();
    let mut file = Cursor::new(workbook.save_to_buffer().unwrap());

    let export = read_export("bill.xlsx", &mut file, &Sender::default(), &Options::default()).unwrap();

    assert_eq!(export.drafts[0].bill.totals[0].to_string(), "USD 900.00");
}
