//! One month's lines give the same sums, however they are cut into deliveries and in whatever order those come.

use std::collections::BTreeMap;

use proptest::prelude::*;
use time::{Duration, OffsetDateTime, format_description::well_known::Rfc3339, macros::datetime};

use super::{bill, in_march};
use crate::support::{Dice, zipped};

const SLOTS: i64 = 28 * 4;

/// One machine's charge for six hours.
#[derive(Debug, Clone, Copy)]
struct Use {
    slot: i64,
    machine: u8,
    cost: i64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    MonthSoFar,
    BySubAccount,
    ByDay,
    ByWeek,
    /// In days that begin at six in UTC.
    ByLocalDay,
    BySubAccountAndWeek,
    Increments,
    LateLines,
}

const WAYS: [Way; 8] = [
    Way::MonthSoFar,
    Way::BySubAccount,
    Way::ByDay,
    Way::ByWeek,
    Way::ByLocalDay,
    Way::BySubAccountAndWeek,
    Way::Increments,
    Way::LateLines,
];

impl Use {
    fn start(self) -> OffsetDateTime {
        datetime!(2027-02-01 0:00 UTC) + Duration::hours(6 * self.slot)
    }

    fn row(self, provider: &str) -> String {
        let [start, end] = [self.start(), self.start() + Duration::hours(6)].map(|time| time.format(&Rfc3339).unwrap());
        let (period, Self { machine, cost, .. }) = (self.start().date().replace_day(1).unwrap(), self);
        format!(
            "{provider},1,{period}T00:00:00Z,{start},{end},Usage,p5.48xlarge,6,Hours,{cost},USD,sub-{},m{machine},\n",
            machine % 2
        )
    }
}

fn cut(month: &[Use], way: Way) -> Vec<Vec<Use>> {
    let by = |key: fn(&Use) -> i64| {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        month.iter().for_each(|it| files.entry(key(it)).or_default().push(*it));
        files.into_values().collect::<Vec<_>>()
    };
    match way {
        Way::MonthSoFar => (1..=4).map(|part| month[..month.len() * part / 4].to_vec()).collect(),
        Way::BySubAccount => by(|it| (it.machine % 2).into()),
        Way::ByDay => by(|it| it.slot / 4),
        Way::ByWeek => by(|it| it.slot / 28),
        Way::ByLocalDay => by(|it| (it.slot + 3) / 4),
        Way::BySubAccountAndWeek => by(|it| it.slot / 28 * 2 + i64::from(it.machine % 2)),
        // Two of Oracle's files can have rows of the same hours, and a zip of several repeats them.
        Way::Increments => [by(|it| it.cost % 5), by(|it| it.slot / 56)].concat(),
        Way::LateLines => {
            let (late, in_time): (Vec<_>, Vec<_>) = month.iter().enumerate().partition(|(at, _)| at % 9 == 4);
            let rows = |numbered: Vec<(usize, &Use)>| numbered.into_iter().map(|(_, it)| *it).collect::<Vec<_>>();
            let of_march = Use { slot: SLOTS, machine: 0, cost: 0 };
            vec![rows(in_time), [rows(late), vec![of_march]].concat()]
        }
    }
}

#[tokio::test]
async fn every_way_of_delivering_a_month_gives_its_sums() {
    let team = in_march().await;
    let mut dice = Dice::new(26);
    // Slots lie close together, so that files meet within a day.
    let slots = prop_oneof![0..12_i64, 24..32_i64, 100..SLOTS];
    let months = prop::collection::btree_map((slots, 0..4_u8), 1..1_000_i64, 20..40);

    for serial in 0..24 {
        let way = WAYS[serial % WAYS.len()];
        let month = dice.roll(&months);
        let month: Vec<_> = month.into_iter().map(|((slot, machine), cost)| Use { slot, machine, cost }).collect();
        let provider = format!("{} {serial}", if way == Way::Increments { "Oracle" } else { "Provider" });
        let mut files = cut(&month, way);
        files.extend(files.clone().into_iter().step_by(2));
        if serial >= 2 * WAYS.len() {
            files.push(month.clone());
        }

        for file in dice.roll(Just(files).prop_shuffle()) {
            let text = bill(&file.iter().map(|it| it.row(&provider)).collect::<String>());
            let body = if serial % 2 == 0 { text.into_bytes() } else { zipped(&[("bill.csv", text)]) };
            let answer = team.post_bill("", body.clone()).await;
            if answer.status == 409 {
                team.post_bill("&add=true", body).await.is(201);
            } else {
                answer.is(201);
            }
        }

        for (from, to) in [(1, 28), (1, 1), (2, 7), (8, 26)] {
            let within = month.iter().filter(|it| (from..=to).contains(&it.start().day()));
            let expected = within.fold((0, 0), |(cost, hours), it| (cost + it.cost, hours + 48));
            let spend = team.spend(&format!("from=2027-02-{from:02}&to=2027-02-{to:02}")).await;
            let lines = spend["lines"].as_array().unwrap().iter().filter(|line| line["provider"] == provider);
            let figure = |text: &serde_json::Value| text.as_str().unwrap().parse::<i64>().unwrap();
            let found = lines.fold((0, 0), |(cost, hours), it| {
                (cost + figure(&it["cost"]["amount"]), hours + figure(&it["used_gpu_hours"]))
            });
            assert_eq!(found, expected, "{provider}, {way:?}, days {from} to {to}: {month:?}");
        }
    }
    team.app.assert_verified();
}
