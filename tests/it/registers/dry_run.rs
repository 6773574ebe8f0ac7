use serde_json::json;

use super::{dry_run, of_each_row};
use crate::usage::problem_lines;

#[test]
fn columns_go_to_fields_and_nothing_is_invented() {
    let register = "GPU rentals 2027\r\rPO number;Vendor;Hardware;Start;Expiry;Who ends it;Amount;Checked by;Cost centre\r\
                    PO-7;Nimbus;8 × H100;1.2.2027;14.2.2027;R. Mensah;5.083,50;李;4410\r\rTotal;;;;;;5.083,50;;";

    let answer = dry_run(register, &[]);

    assert_eq!(answer["rows"], 1);
    assert_eq!(answer["unmatched"], json!(["Cost centre"]));
    assert_eq!(answer["items"]["workload"], json!({"blank": 1, "begun": 0, "written": 0}));
    let row = json!({
        "id": "register",
        "hours": {"window_start": "2027-02-01", "window_end": "2027-02-14", "stopped_by": "R. Mensah"},
        "exit": {"checked_by": "李"},
        "supply": {"provider": "Nimbus", "what": "8 × H100"},
        "quotes": [{"id": "register", "provider": "Nimbus", "amount": "5083.5", "chosen": false}],
    });
    let draft = json!({"reference": "PO-7", "rows": [row]});
    assert_eq!(answer["drafts"], json!([{"line": 4, "evaluation": draft}]));
    assert_eq!(dry_run(register, &["--make-titles"])["drafts"][0]["evaluation"]["title"], "8 × H100, Nimbus");
}

#[test]
fn the_last_day_of_9999_is_no_end_and_an_unreadable_cell_stays_blank() {
    let answer = dry_run("Title,End\nA,3/11/2027\nB,12/31/9999\n\"C\nand D\",soon\nE,2/30/2027\n", &[]);

    assert_eq!(of_each_row(&answer, "/hours/window_end"), json!(["2027-03-11", null, null, null]));
    assert_eq!(problem_lines(&answer), [4, 6]);
    assert_eq!(answer["problems"][0]["column"], "End");
}

#[test]
fn each_column_of_dates_has_its_own_order_and_an_open_one_stays_unmatched() {
    let register = "Title,Start,End\nA,13/1/2027,3/11/2027\n";

    let (open, told) = (dry_run(register, &[]), dry_run(register, &["--date-order", "month-first"]));

    assert!(open["problems"][0]["reason"].as_str().unwrap().contains("--date-order"));
    assert_eq!(of_each_row(&open, "/hours"), json!([{"window_start": "2027-01-13"}]));
    assert_eq!(of_each_row(&told, "/hours"), json!([{"window_start": "2027-01-13", "window_end": "2027-03-11"}]));
}

#[test]
fn of_two_columns_for_one_field_neither_is_taken_until_one_is_named() {
    let register = "Title,Vendor,Supplier\nA,Nimbus,Cirrus\n";

    assert_eq!(dry_run(register, &[])["matched"], json!({"Title": "title"}));
    let told = dry_run(register, &["--match", "supplier=supply.provider"]);
    assert_eq!(of_each_row(&told, "/supply/provider"), json!(["Cirrus"]));
}

#[test]
fn a_currency_is_taken_only_where_the_file_names_one() {
    let currencies = |register| of_each_row(&dry_run(register, &[]), "/quotes/0/currency");

    assert_eq!(currencies("Title,Amount\nA,€900\nB,$900\nC,900 CHF\n"), json!(["EUR", null, "CHF"]));
    assert_eq!(currencies("Title,Amount (USD)\nA,$900\n"), json!(["USD"]));
    assert_eq!(currencies("Title,Amount,Currency\nA,900,sek\nB,,SEK\n"), json!(["SEK", null]));
}

#[test]
fn a_supplier_called_total_is_no_totals_row() {
    assert_eq!(dry_run("Vendor,End,Amount\nTotal,2027-03-01,900\nTotal,,900\n,,900\n", &[])["rows"], 1);
}

#[test]
fn older_encodings_are_recognised() {
    for (encoding, title) in [
        (encoding_rs::WINDOWS_1252, "Größere Miete für März"),
        (encoding_rs::WINDOWS_1251, "Аренда ускорителей для обучения"),
        (encoding_rs::SHIFT_JIS, "学習用のアクセラレータをポータルで借りる"),
    ] {
        let register = format!("Title|Vendor\n{title}|Nimbus\n");

        assert_eq!(dry_run(encoding.encode(&register).0, &[])["drafts"][0]["evaluation"]["title"], title);
    }
}

#[test]
fn a_total_makes_no_draft_although_it_names_its_currency_or_fills_its_gaps() {
    let rentals = "Title,Vendor,Start,Amount,Currency\nA,Nimbus,2027-01-01,100,EUR\nTotal,Cirrus,,200,EUR\n";

    for total in ["Total,,,300,EUR", "Total (EUR),,,300,€", ",,,300,EUR", "Total,-,n/a,300,-", "Nimbus total,,,100,EUR"]
    {
        let answer = dry_run(format!("{rentals}{total}\n"), &[]);

        assert_eq!(of_each_row(&answer, "/quotes/0/amount"), json!(["100", "200"]), "{total}");
    }
}
