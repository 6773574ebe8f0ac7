use rust_xlsxwriter::Workbook;

use super::{problem_lines, refusal, usage, zipped};

fn open_document(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<office:document-content><office:body><office:spreadsheet><table:table table:name="Jobs">{rows}
        </table:table></office:spreadsheet></office:body></office:document-content>"#
    );
    let manifest = "<manifest:manifest></manifest:manifest>";
    let kind = "application/vnd.oasis.opendocument.spreadsheet";
    zipped(&[("mimetype", kind), ("META-INF/manifest.xml", manifest), ("content.xml", &content)])
}

#[test]
fn a_job_that_runs_until_9999_is_a_problem_of_its_line() {
    let good = "2026-03-02 00:00,2026-03-03 00:00,1\n".repeat(4);
    let bad = "2026-03-02,9999-12-31,1\n2026-03-02,2090-01-01,1\n2026-03-02,2026-03-01,1\n2026-03-02,2026-03-03,1e30\n";

    let answer = usage(format!("start,end,gpus\n{good}{bad}"), &[]);

    assert_eq!(answer["gpu_hours"], "96");
    assert_eq!(problem_lines(&answer), [6, 7, 8, 9]);
}

#[test]
fn an_elapsed_time_that_overflows_the_clock_is_a_problem_of_its_line() {
    let job = |id, elapsed| format!("{id}|2026-03-02T08:00:00|{elapsed}|gres/gpu=1\n");
    let jobs = [job(1, 3_600), job(2, 3_600), job(3, i64::MAX), job(4, i64::MIN)].concat();

    assert_eq!(problem_lines(&usage(format!("JobID|Start|ElapsedRaw|AllocTRES\n{jobs}"), &[])), [4, 5]);
}

#[test]
fn a_workbook_that_would_unpack_to_gigabytes_is_refused() {
    let mut workbook = zipped(&[("[Content_Types].xml", "<Types/>")]);
    let directory = workbook.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    workbook[directory + 24..directory + 28].copy_from_slice(&4_000_000_000_u32.to_le_bytes());
    let repeated = open_document(
        r#"<table:table-row table:number-rows-repeated="90000"><table:table-cell table:number-columns-repeated="1000"
        office:value-type="float" office:value="1"/></table:table-row>"#,
    );
    let spaces = open_document(
        r#"<table:table-row table:number-rows-repeated="90000"><table:table-cell office:value-type="string">
        <text:p><text:s text:c="32000"/></text:p></table:table-cell></table:table-row>"#,
    );

    for file in [workbook, repeated, spaces] {
        assert!(refusal(file).contains("unpacks to more than 256 MB"));
    }
}

#[test]
fn an_open_document_may_end_in_a_million_empty_rows() {
    let text =
        |text| format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#);
    let job = r#"<table:table-cell office:value-type="date" office:date-value="2026-03-02T08:00:00"/>
        <table:table-cell office:value-type="time" office:time-value="PT01H30M00S"/>
        <table:table-cell office:value-type="float" office:value="2.125"/>"#;
    let rows = format!(
        r#"<table:table-row>{}</table:table-row><table:table-row>{}</table:table-row><table:table-row
        table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="1024"/></table:table-row>"#,
        ["Start", "Duration", "GPUs"].map(text).concat(),
        job.replace("\n        ", ""),
    );

    assert_eq!(usage(open_document(&rows), &[])["gpu_hours"], "3.1875");
}

#[test]
fn between_two_sheets_with_tables_a_person_decides() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Made-up usage").unwrap();
    for (name, gpus) in [("March", 1), ("April", 2)] {
        let sheet = workbook.add_worksheet().set_name(name).unwrap();
        sheet.write_row(0, 0, ["start", "duration", "gpus"]).unwrap().write_row(1, 0, ["2026-03-02", "1h"]).unwrap();
        sheet.write(1, 2, gpus).unwrap();
    }
    let file = workbook.save_to_buffer().unwrap();

    assert!(refusal(&file).ends_with("--sheet March or --sheet April\n"));
    assert_eq!(usage(&file, &["--sheet", "april"])["gpu_hours"], "2");
}

#[test]
fn what_is_no_table_is_called_by_its_name() {
    for (file, cause) in [
        (&b""[..], "empty"),
        (b"time,gpus\n", "no rows under the headings"),
        (b"\x1F\x8B\x08", "gzip"),
        (b"<html><table>", "web page"),
        (b"PK\x03\x04 cut short", "cannot be opened"),
        (b"\xD0\xCF\x11\xE0 cut short", "cannot be opened"),
        (&zipped(&[("jobs.csv", "start,end,gpus")]), "no rows under the headings"),
        (b"\xFD7zXZ\0", "compressed with xz"),
        (b"Rar!\x1A\x07\x01\0", "RAR archive"),
        (b"\xFF\xD8\xFF\xE0\0\x10JFIF", "a picture"),
    ] {
        let said = refusal(file);
        assert!(said.contains(cause), "{said}");
    }
}
