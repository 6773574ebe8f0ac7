//! A workbook is read as its owner sees it, in each of the three formats.

use std::io::{Cursor, Write};

use rust_xlsxwriter::{Format, Workbook, Worksheet};
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{dry_run, notes, of_each_row};
use crate::usage::run_on;

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

pub fn ods(table: &str) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("content.xml", SimpleFileOptions::DEFAULT).unwrap();
    write!(
        zip,
        r#"<office:document-content><table:table table:name="A">{table}</table:table></office:document-content>"#
    )
    .unwrap();
    zip.finish().unwrap().into_inner()
}

/// A record of an xls file, from its 16-bit words and whatever follows them.
pub fn record(kind: u16, words: &[u16], rest: &[u8]) -> Vec<u8> {
    let start = [kind, (words.len() * 2 + rest.len()) as u16];
    start.iter().chain(words).flat_map(|word| word.to_le_bytes()).chain(rest.iter().copied()).collect()
}

/// An xls file whose sheets all have the same records.
pub fn xls(globals: &[u8], sheets: u8, cells: &[u8]) -> Vec<u8> {
    let begin = record(0x0809, &[0x0600, 5, 0, 0, 0, 0, 0, 0], &[]);
    let end = record(0x000A, &[], &[]);
    let start = begin.len() + globals.len() + usize::from(sheets) * 13 + end.len();
    let sheet = |at: u8| record(0x0085, &[start as u16, (start >> 16) as u16, 0], &[1, 0, b'A' + at]);
    let sheets: Vec<_> = (0..sheets).flat_map(sheet).collect();
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let mut stream = file.create_stream("Workbook").unwrap();
    stream.write_all(&[&begin[..], globals, &sheets, &end, &begin, cells, &end].concat()).unwrap();
    drop(stream);
    file.into_inner().into_inner()
}

/// The same register in each format. Line 3 shares its order, vendor and amount with line 2. Line 4 is hidden, and so
/// is the last column.
fn in_each_format() -> [Vec<u8>; 3] {
    let headings = ["PO", "Vendor", "Hardware", "Amount", "Cost"];
    let as_xlsx = xlsx(|sheet| {
        let [padded, euros] = ["000000", "[$€-407]#,##0.00"].map(|code| Format::new().set_num_format(code));
        sheet.write_row(0, 0, headings).unwrap().set_row_hidden(3).unwrap().set_column_hidden(4).unwrap();
        for column in [0, 1, 3] {
            sheet.merge_range(1, column, 2, column, "", &Format::new()).unwrap();
        }
        sheet.write_with_format(1, 0, 123, &padded).unwrap().write_with_format(1, 3, 1200.5, &euros).unwrap();
        sheet.write(1, 1, "Nimbus").unwrap().write(1, 4, 7).unwrap();
        sheet.write_column(1, 2, ["H100", "L4", "T4"]).unwrap();
    });

    let text = |words: &str| {
        format!(r#"<table:table-cell office:value-type="string"><text:p>{words}</text:p></table:table-cell>"#)
    };
    let tall = |attributes: &str, shown: &str| {
        format!(
            r#"<table:table-cell table:number-rows-spanned="2" {attributes}><text:p>{shown}</text:p></table:table-cell>"#
        )
    };
    let as_ods = ods(&[
        r#"<table:table-column table:number-columns-repeated="4"/><table:table-column table:visibility="collapse"/>"#,
        &format!("<table:table-row>{}</table:table-row><table:table-row>", headings.map(text).concat()),
        &tall(r#"office:value-type="float" office:value="123""#, "000123"),
        &tall(r#"office:value-type="string""#, "Nimbus"),
        &text("H100</text:p><office:annotation><text:p>A comment</text:p></office:annotation><text:p>"),
        &tall(r#"office:value-type="currency" office:currency="EUR" office:value="1200.5""#, "1.200,50 €"),
        &text("7"),
        r#"</table:table-row><table:table-row><table:covered-table-cell table:number-columns-repeated="2"/>"#,
        &text("L4"),
        r#"</table:table-row><table:table-row table:visibility="filter">"#,
        &[text(""), text(""), text("T4")].concat(),
        r#"</table:table-row><table:table-row table:number-rows-repeated="1048000">"#,
        r#"<table:table-cell table:number-columns-repeated="1024"/></table:table-row>"#,
    ]
    .concat());

    let narrow = |text: &str| [&[0], text.as_bytes()].concat();
    let label = |row, column, text: &str| record(0x0204, &[row, column, 0, text.len() as u16], &narrow(text));
    let number = |row, column, style, number: f64| record(0x0203, &[row, column, style], &number.to_le_bytes());
    let euros: Vec<_> = [1].into_iter().chain("0\\€".encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let mut globals = [record(0x041E, &[164, 6], &narrow("000000")), record(0x041E, &[165, 3], &euros)].concat();
    globals.extend([0, 164, 165].into_iter().flat_map(|format| record(0x00E0, &[0, format], &[])));
    let mut cells: Vec<_> = (0..).zip(headings).map(|(column, heading)| label(0, column, heading)).collect();
    cells.extend([number(1, 0, 1, 123.0), label(1, 1, "Nimbus"), label(1, 2, "H100"), number(1, 3, 2, 1200.5)]);
    cells.extend([number(1, 4, 0, 7.0), label(2, 2, "L4"), label(3, 2, "T4")]);
    cells.extend([record(0x0208, &[3, 0, 0, 0, 0, 0, 0x20, 0], &[]), record(0x007D, &[4, 4, 0, 0, 1, 0], &[])]);
    cells.push(record(0x00E5, &[3, 1, 2, 0, 0, 1, 2, 1, 1, 1, 2, 3, 3], &[]));
    [as_xlsx, as_ods, xls(&globals, 1, &cells.concat())]
}

fn references(answer: &Value) -> Value {
    answer["drafts"].as_array().unwrap().iter().map(|draft| draft["evaluation"]["reference"].clone()).collect()
}

#[test]
fn formats_merged_cells_and_what_is_hidden_read_the_same_in_xlsx_ods_and_xls() {
    for file in in_each_format() {
        let answer = dry_run(file, &[]);

        assert_eq!(references(&answer), json!(["000123", "000123"]), "{answer:#}");
        assert_eq!(of_each_row(&answer, "/supply/provider"), json!(["Nimbus", "Nimbus"]));
        assert_eq!(of_each_row(&answer, "/supply/what"), json!(["H100", "L4"]));
        assert_eq!(of_each_row(&answer, "/quotes/0/amount"), json!(["1200.5", null]));
        assert_eq!(of_each_row(&answer, "/quotes/0/currency"), json!(["EUR", null]));
        assert!(answer["problems"][0]["reason"].as_str().unwrap().contains("hidden"));
        assert!(notes(&answer).contains("1 hidden row (line 4)") && notes(&answer).contains("counts once"));
    }
}

#[test]
fn a_number_format_gives_its_words_and_never_its_rounding() {
    for (code, reference, amount, currency) in [
        ("General", "1250", json!("1250"), json!(null)),
        (r#""PO-"00000"#, "PO-01250", json!("1250"), json!(null)),
        (r#"00\-000"#, "01-250", json!("1250"), json!(null)),
        (r#"_-[$£-809]* #,##0.00_-;\-[$£-809]* #,##0.00_-"#, "£1250", json!("1250"), json!("GBP")),
        (r#"#,##0.00\ "CHF""#, "1250 CHF", json!("1250"), json!("CHF")),
        (r#"#,##0,"k""#, "1.25k", json!("1250"), json!(null)),
        (r#"0" k€""#, "1250 k€", json!("1250000"), json!("EUR")),
        (r#"0" €/month""#, "1250 €/month", json!(null), json!(null)),
        ("0%", "125000%", json!(null), json!(null)),
    ] {
        let file = xlsx(|sheet| {
            sheet.write_row(0, 0, ["PO", "Amount"]).unwrap();
            sheet.write_row_with_format(1, 0, [1250, 1250], &Format::new().set_num_format(code)).unwrap();
        });

        let answer = dry_run(file, &[]);

        let read = ["/quotes/0/amount", "/quotes/0/currency"].map(|field| of_each_row(&answer, field)[0].clone());
        assert_eq!((references(&answer), read), (json!([reference]), [amount, currency]), "{code}");
    }
}

#[test]
fn jobs_that_a_filter_hides_are_asked_about() {
    let file = xlsx(|sheet| {
        let job = |gpus| ["2026-03-02 00:00", "2026-03-03 00:00", gpus];
        sheet
            .write_row_matrix(0, 0, [["Start", "End", "GPUs"], job("4"), job("2")])
            .unwrap()
            .set_row_hidden(2)
            .unwrap();
    });

    let answer = run_on("usage", &file, &["--hidden-rows", "excluded"]).unwrap();

    assert!(run_on("usage", &file, &[]).unwrap_err().contains("--hidden-rows excluded"));
    assert_eq!(run_on("usage", &file, &["--hidden-rows", "included"]).unwrap()["gpu_hours"], "144");
    assert_eq!(answer["gpu_hours"], "96");
    assert!(notes(&answer).contains("1 hidden row (line 3)"));
}
