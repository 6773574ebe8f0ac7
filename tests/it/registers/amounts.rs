//! Which column holds a row's whole amount, and in which currency.

use serde_json::{Value, json};

use super::{dry_run, of_each_row};
use crate::usage::run_on;

fn amounts(register: &str, flags: &[&str]) -> Value {
    of_each_row(&dry_run(register, flags), "/quotes/0/amount")
}

fn question(register: &str) -> String {
    run_on("import", register, &["--dry-run"]).expect_err("a question")
}

#[test]
fn an_amount_never_takes_the_currency_of_another_column() {
    for (headings, cells, amount, currency) in [
        ("Local amount,Currency,Amount (USD)", "1500000,JPY,10000", "10000", json!("USD")),
        ("Amount,Currency,Amount (USD)", "1500000,JPY,10000", "1500000", json!("JPY")),
        ("Original amount,Currency,Amount (converted)", "1500000,JPY,10000", "1500000", json!("JPY")),
        ("Invoiced in,Currency,Amount ($)", "Tokyo,JPY,10000", "10000", json!(null)),
        ("Currency,Amount", "CAD,$900", "900", json!("CAD")),
    ] {
        let quotes = of_each_row(&dry_run(format!("Vendor,{headings}\nNimbus,{cells}\n"), &[]), "/quotes/0");

        assert_eq!([&quotes[0]["amount"], &quotes[0]["currency"]], [&json!(amount), &currency], "{headings}");
    }
}

#[test]
fn the_price_of_one_unit_is_no_total() {
    for headings in ["Quantity,Price,Line total", "Nodes,Cost,Net sum total", "Menge,Preis,Summe", "Amount,Each,Total"]
    {
        let register = format!("Vendor,{headings}\nNimbus,4,15000,60000\nCirrus,2000,1.40,2800\n");

        assert_eq!(amounts(&register, &[]), json!(["60000", "2800"]), "{headings}");
    }
    assert_eq!(amounts("Vendor,GPUs,Hours,Price,Total\nNimbus,8,100,2,1600\n", &[]), json!(["1600"]));
    assert_eq!(amounts("Vendor,Qty,Amount,Total incl. VAT\nNimbus,2,100,120\n", &[]), json!(["100"]));
}

#[test]
fn a_price_that_may_be_for_one_unit_or_one_period_is_asked_about() {
    for register in ["Vendor,Qty,Price\nNimbus,4,900\n", "Vendor,Price,Billed\nNimbus,900,per hour\n"] {
        assert!(question(register).contains("--match Price=quote.amount or --match Price="), "{register}");
        assert_eq!(amounts(register, &["--match", "Price=quote.amount"]), json!(["900"]));
        assert_eq!(amounts(register, &["--match", "Price="]), json!([null]));
    }
    assert_eq!(amounts("Vendor,Qty,Price\nNimbus,1,900\n", &[]), json!(["900"]));
    assert_eq!(amounts("Vendor,Contract value,Billed\nNimbus,900,monthly\n", &[]), json!(["900"]));
}

#[test]
fn an_orders_total_counts_once() {
    let order =
        |headings, [first, second]: [&str; 2]| format!("PO,Item,{headings}\nP1,H100,{first}\nP1,Disks,{second}\n");
    let alone = order("Order total", ["540", "540"]);

    assert_eq!(amounts(&order("Cost,Total amount", ["500,540", "40,540"]), &[]), json!(["500", "40"]));
    assert!(question(&alone).contains("--repeated-total once"));
    assert_eq!(amounts(&alone, &["--repeated-total", "once"]), json!(["540", null]));
    assert_eq!(amounts(&alone, &["--repeated-total", "each"]), json!(["540", "540"]));
    assert_eq!(amounts(&order("Amount", ["540", "540"]), &[]), json!(["540", "540"]), "two instalments");
}

#[test]
fn a_total_has_no_thousandths() {
    assert_eq!(amounts("Vendor,Amount\nNimbus,€48.000\nCirrus,€900\n", &[]), json!(["48000", "900"]));
    assert_eq!(amounts("Vendor,Amount (€m)\nNimbus,1.250\n", &[]), json!(["1250000"]));
    assert_eq!(amounts("Vendor,Amount\nNimbus,48.125\nCirrus,1500.5\n", &[]), json!(["48.125", "1500.5"]));
    assert!(question("Vendor,Amount\nNimbus,48.000\n").contains("--decimal-mark"));
}
