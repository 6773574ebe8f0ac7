//! A register is imported, worked on as people do, and imported again. Nothing may be doubled or lost.

use proptest::{collection::vec, prelude::*};
use rentgate::domain::record::Number;
use time::{Date, Duration, macros::date};

use super::import;
use crate::support::{Dice, TestApp};

const VENDORS: [&str; 2] = ["Nimbus", "Cirrus"];
const HARDWARE: [&str; 2] = ["8 × H100", "4 × L4"];

#[derive(Debug, Clone)]
struct Rental {
    order: String,
    vendor: usize,
    hardware: usize,
    start: Date,
    end: Date,
    amount: u32,
    /// Known once it has been imported.
    record: Option<Number>,
}

#[derive(Debug, Clone, Copy)]
enum Edit {
    Nothing,
    GiveOrderNumber,
    CorrectHardware,
    ChangeVendorAndPrice,
    ChangePrice,
    Extend,
    Drop,
    /// The row goes, and one like it comes for a later month.
    Replace,
}

/// One stretch of work on the register, and how it is then saved.
#[derive(Debug)]
struct Round {
    edits: Vec<Edit>,
    /// For each new row, choices of its order number, vendor, hardware and amount.
    added: Vec<[usize; 4]>,
    is_reversed: bool,
    is_german: bool,
    has_notes: bool,
}

fn rounds() -> impl Strategy<Value = Vec<Round>> {
    use Edit::*;
    let edits = vec![
        Nothing,
        Nothing,
        GiveOrderNumber,
        CorrectHardware,
        ChangeVendorAndPrice,
        ChangePrice,
        Extend,
        Drop,
        Replace,
    ];
    let round = (vec(prop::sample::select(edits), 30), vec([0..4_usize, 0..2, 0..2, 1..3], 2..6), any::<[bool; 3]>());
    let round = round.prop_map(|(edits, added, [is_reversed, is_german, has_notes])| Round {
        edits,
        added,
        is_reversed,
        is_german,
        has_notes,
    });
    vec(round, 5)
}

#[derive(Default)]
struct Team {
    rows: Vec<Rental>,
    dropped: Vec<Rental>,
    /// Gives each rental its own month, and each order its own number.
    serial: i64,
}

impl Team {
    fn add(&mut self, [order, vendor, hardware, amount]: [usize; 4]) {
        self.serial += 1;
        let order = ["", "pending", "BLANKET-1", &format!("PO-{}", self.serial)][order].to_owned();
        let start = date!(2027 - 01 - 01) + Duration::days(40 * self.serial);
        let end = start + Duration::days(20);
        self.rows.push(Rental { order, vendor, hardware, start, end, amount: 900 * amount as u32, record: None });
    }

    fn work(&mut self, round: &Round) {
        for (mut row, edit) in std::mem::take(&mut self.rows).into_iter().zip(round.edits.iter().cycle()) {
            match edit {
                Edit::Nothing | Edit::Drop => {}
                Edit::GiveOrderNumber => {
                    self.serial += 1;
                    row.order = format!("PO-{}", self.serial);
                }
                Edit::CorrectHardware => row.hardware ^= 1,
                Edit::ChangeVendorAndPrice => (row.vendor, row.amount) = (row.vendor ^ 1, row.amount + 50),
                Edit::ChangePrice => row.amount += 10,
                Edit::Extend => row.end += Duration::days(3),
                Edit::Replace => self.add([if row.order == "BLANKET-1" { 2 } else { 0 }, row.vendor, row.hardware, 1]),
            }
            if matches!(edit, Edit::Drop | Edit::Replace) { &mut self.dropped } else { &mut self.rows }.push(row);
        }
        round.added.iter().for_each(|&choices| self.add(choices));
        if round.is_reversed {
            self.rows.reverse();
        }
    }

    fn save(&self, round: &Round) -> String {
        let day = |date: Date| match round.is_german {
            true => format!("{}.{}.{}", date.day(), u8::from(date.month()), date.year()),
            false => date.to_string(),
        };
        let [heading, note] = if round.has_notes { [",Notes", ",seen"] } else { ["", ""] };
        let mut file = format!("PO,Vendor,Hardware,Start,End,Amount{heading}\n");
        for Rental { order, vendor, hardware, start, end, amount, .. } in &self.rows {
            let cells = [order, VENDORS[*vendor], HARDWARE[*hardware], &day(*start), &day(*end)].join(",");
            file += &format!("{cells},€{amount}{note}\n");
        }
        if round.is_german { file.replace(',', ";") } else { file }
    }
}

#[tokio::test]
async fn no_rental_is_doubled_or_lost() {
    let mut dice = Dice::new(17);
    let mut questions = 0;
    for _ in 0..6 {
        let app = TestApp::start().await;
        let mut team = Team::default();
        let mut records = 0;
        for round in dice.roll(rounds()) {
            team.work(&round);
            let file = team.save(&round);

            // The lead accepts every change, and answers truthfully where asked.
            let mut flags = vec!["--apply-changes".to_owned()];
            for doubt in import(&app, &file, &["--dry-run"])["doubtful"].as_array().unwrap() {
                let line = doubt["line"].as_u64().unwrap();
                questions += 1;
                flags.push(match team.rows[line as usize - 2].record {
                    Some(record) => format!("--link={line}={record}"),
                    None => format!("--keep-apart={line}"),
                });
            }
            import(&app, &file, &flags.iter().map(String::as_str).collect::<Vec<_>>());

            for row in team.rows.iter_mut().filter(|row| row.record.is_none()) {
                records += 1;
                row.record = Some(Number(records));
            }
            assert_eq!(app.lead().open(Number(records + 1), "").await.status, 404, "doubled: {file}");
            for rental in team.rows.iter().chain(&team.dropped) {
                let content = app.record(rental.record.unwrap()).await.content;
                let row = &content.rows[0];
                let vendor = VENDORS[rental.vendor];
                assert_eq!(
                    [&content.reference, &row.supply.provider, &row.quotes[0].provider, &row.supply.what],
                    [&rental.order, vendor, vendor, HARDWARE[rental.hardware]],
                    "{rental:?} in {file}"
                );
                assert_eq!(content.window(), (Some(rental.start), Some(rental.end)), "{rental:?} in {file}");
                assert_eq!(row.quotes[0].amount, Some(rental.amount.into()), "{rental:?} in {file}");
            }
        }
    }
    assert!(questions > 0, "the cases should include doubtful rows");
}
