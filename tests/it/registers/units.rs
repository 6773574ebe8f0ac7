//! What headings, titles and cells say about a figure.

use serde_json::{Value, json};

use super::{dry_run, notes, of_each_row};

fn quote(register: &str) -> Value {
    dry_run(register, &[])["drafts"][0]["evaluation"]["rows"][0]["quotes"][0].clone()
}

#[test]
fn a_scale_in_a_heading_multiplies_the_amounts() {
    for (heading, amount, currency) in [
        ("Amount (£k)", "12000", json!("GBP")),
        ("Value $M", "12000000", json!(null)),
        ("Betrag in TEUR", "12000", json!("EUR")),
        ("Cost (USD thousands)", "12000", json!("USD")),
        ("Amount £'000", "12000", json!("GBP")),
        ("Amount (x1000)", "12000", json!(null)),
        ("Total value [Mio. €]", "12000000", json!("EUR")),
        ("cost_usd_k", "12000", json!("USD")),
        ("Amount (cents)", "0.12", json!(null)),
        ("Amount (excl. VAT)", "12", json!(null)),
        ("Amount (incl. 20% VAT)", "12", json!(null)),
        ("Amount (12 months)", "12", json!(null)),
        ("Amount (option B)", "12", json!(null)),
    ] {
        let quote = quote(&format!("Vendor,{heading}\nNimbus,12\n"));

        assert_eq!((&quote["amount"], &quote["currency"]), (&json!(amount), &currency), "{heading}");
    }
}

#[test]
fn a_scale_can_stand_in_a_title_a_row_of_units_or_a_cell() {
    for (register, amount) in [
        ("Rentals 2027 (all figures in £000)\nPO,Vendor,Amount\nP1,Nimbus,12\n", "12000"),
        ("Contracts over $1 million\nPO,Vendor,Amount\nP1,Nimbus,12\n", "12"),
        ("Contracts over £1000\nPO,Vendor,Amount\nP1,Nimbus,12\n", "12"),
        ("PO,Vendor,Amount\n,,(£k)\nP1,Nimbus,12\n", "12000"),
        ("PO,Vendor,Amount\n,,k€\nP1,Nimbus,12\n", "12000"),
        ("PO,Vendor,Amount\nP1,Nimbus,$1.2M\n", "1200000"),
        ("PO,Vendor,Amount (£k)\nP1,Nimbus,35k\n", "35000"),
    ] {
        assert_eq!(quote(register)["amount"], amount, "{register}");
    }
    assert!(notes(&dry_run("Vendor,Amount (£k)\nNimbus,12\n", &[])).contains("multiplied by 1,000"));
}

#[test]
fn a_price_for_a_gpu_or_a_node_is_a_rate() {
    for (heading, unit) in [
        ("Price (per GPU-hour)", json!(null)),
        ("Rate ($/GPU/hr)", json!(null)),
        ("Cost per node hour", json!("node_hour")),
        ("Monthly price per GPU", json!("gpu_month")),
    ] {
        let quote = quote(&format!("Vendor,{heading}\nNimbus,2.10\n"));

        assert_eq!(
            [&quote["rate"], &quote["rate_per"], &quote["amount"]],
            [&json!("2.1"), &unit, &json!(null)],
            "{heading}"
        );
    }
}

#[test]
fn a_figure_for_one_period_is_never_taken_for_the_whole() {
    for heading in
        ["Cost (monthly)", "Price (per hour)", "Amount (€/mo)", "Value (p.a.)", "Price (each)", "Hours (per week)"]
    {
        let answer = dry_run(format!("Vendor,{heading},Total cost\nNimbus,12,144\n"), &[]);

        assert_eq!(answer["unmatched"], json!([heading]));
        assert_eq!(answer["problems"][0]["column"], heading);
        assert_eq!(of_each_row(&answer, "/quotes/0/amount"), json!(["144"]));
    }
    let in_a_cell = dry_run("Vendor,Cost\nNimbus,€900/month\nCirrus,€50\n", &[]);
    assert_eq!(of_each_row(&in_a_cell, "/quotes/0/amount"), json!([null, "50"]));
}

#[test]
fn a_match_that_goes_against_its_heading_is_followed_and_pointed_out() {
    let answer = dry_run("Vendor,Cost (monthly)\nNimbus,12\n", &["--match", "Cost (monthly)=quote.amount"]);

    assert_eq!(of_each_row(&answer, "/quotes/0/amount"), json!(["12"]));
    assert!(notes(&answer).contains("no total"));
}

#[test]
fn a_numbering_is_not_what_is_rented() {
    for heading in ["Item #", "Item"] {
        let answer = dry_run(format!("{heading},PO,Description\n1,4501,8 × H100\n2,4502,4 × L4\n"), &[]);

        assert_eq!(answer["matched"], json!({"PO": "reference", "Description": "supply.what"}));
    }
    assert_eq!(dry_run("PO,GPU model\nP1,4090\n", &[])["matched"]["GPU model"], "supply.what");
}

#[test]
fn the_sums_of_groups_make_no_drafts() {
    let register = "PO,Vendor,Start,Amount\n1,Nimbus,2026-01-01,100\n2,Nimbus,2026-01-01,200\n,Nimbus Total,,300\n\
                    ,Total Cloud,2026-01-01,50\nSubtotal,Total Cloud,,50\n2026 Total,,,350\n";

    assert_eq!(of_each_row(&dry_run(register, &[]), "/quotes/0/amount"), json!(["100", "200", "50"]));
}
