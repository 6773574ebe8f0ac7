use proptest::{prelude::*, test_runner::RngSeed};
use rust_decimal::Decimal;

use super::*;
use crate::domain::evaluation::{Model, RampStep, Row};

fn months(story: &Story) -> Vec<String> {
    let line = |((currency, month), it): (_, Spending)| format!("{month} {currency} {} {}", it.committed, it.flexible);
    story.record.spending().into_iter().map(line).collect()
}

/// The approved row, whose amount is then worked out from whatever a test makes of it.
fn approved_row(record: &mut Record) -> &mut Row {
    record.state.approval.as_mut().unwrap().amount = None;
    &mut record.approved.as_mut().unwrap().rows[0]
}

fn copy(story: &Story) -> Option<CopyStatus> {
    story.record.bookings().next().unwrap().copy
}

#[test]
fn flexible_money_is_spread_by_the_day_and_ends_with_an_early_stop() {
    let mut story = Story::approved();
    story.amend(&[
        ("hours.window_end", "2027-03-02"),
        ("exit.check_date", "2027-03-05"),
        ("quotes[0].quoted_on", "2027-01-15"),
    ]);
    assert_eq!(months(&story), ["2027-02-01 EUR 0 2800.00", "2027-03-01 EUR 0 200.00"]);
    story.on(feb(3)).confirm(ADMIN, DutyKind::Stop).unwrap();
    assert_eq!(story.record.spending().into_values().map(|it| it.flexible).collect::<Vec<_>>(), [300.into()]);
}

#[test]
fn a_block_without_a_total_is_priced_from_its_terms_and_follows_its_ramp() {
    let mut story = Story::approved();
    story.on(feb(3)).confirm(ADMIN, DutyKind::Stop).unwrap();
    let quote = &mut approved_row(&mut story.record).quotes[0];
    let entry = |from, gpus| RampStep { from: Some(from), gpus: Some(gpus) };
    (quote.amount, quote.rate, quote.model) = (None, Some(2.into()), Some(Model::Scheduled));
    (quote.ramp, quote.until) = (vec![entry(feb(1), 1), entry(date!(2027 - 03 - 01), 10)], Some(date!(2027 - 03 - 10)));
    let committed: Vec<_> = story.record.spending().into_values().map(|it| it.committed).collect();
    assert_eq!(committed, [(28 * 24 * 2).into(), (10 * 10 * 24 * 2).into()]);
}

#[test]
fn a_ramp_left_on_a_quote_that_is_no_block_moves_no_money() {
    let mut story = Story::approved();
    let quote = &mut approved_row(&mut story.record).quotes[0];
    (quote.ramp, quote.until) = (vec![RampStep { from: Some(feb(1)), gpus: Some(8) }], Some(date!(2028 - 01 - 31)));
    quote.model = Some(Model::OnDemand);
    assert_eq!(months(&story), ["2027-02-01 EUR 0 3000"]);
}

#[test]
fn a_copy_is_outside_until_a_check_passes_whatever_an_amendment_says() {
    let mut story = Story::approved();
    story.on(feb(5)).amend(&[("data.copy", "stays"), ("data.use_without_copy", "Streamed")]);
    assert_eq!(copy(&story), Some(CopyStatus::InUse));
    story.confirm(ADMIN, DutyKind::Stop).unwrap();
    assert_eq!(copy(&story), Some(CopyStatus::ToDelete));
    story.confirm(LEAD, DutyKind::Delete).unwrap();
    assert_eq!(copy(&story), Some(CopyStatus::Unchecked));
    story.confirm(REVIEWER, DutyKind::Check).unwrap();
    assert_eq!(copy(&story), None);
}

#[test]
fn a_provider_that_was_given_a_copy_is_still_named_after_a_change_of_provider() {
    let mut story = Story::approved();
    for (day, provider) in [(story.today, "Never used"), (story.today, "A"), (feb(5), "B"), (feb(6), "b")] {
        story.on(day).amend(&[("supply.provider", provider)]);
    }
    assert_eq!(story.record.bookings().next().unwrap().provider(), "b, earlier A");
}

#[test]
fn a_booking_is_with_the_provider_of_its_chosen_quote() {
    let mut story = Story::approved();
    story.amend(&[("supply.provider", "First thought"), ("quotes[0].provider", "Chosen")]);
    assert_eq!(story.record.bookings().next().unwrap().provider(), "Chosen");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

    #[test]
    fn the_months_add_up_to_the_quote(cents in 0..10_i64.pow(17), days in prop_oneof![0..900_i64, 0..4_000_000_i64]) {
        let mut record = Story::approved().record;
        let row = approved_row(&mut record);
        row.quotes[0].amount = Some(Decimal::new(cents, 2));
        row.hours.window_end = Some(feb(1).saturating_add(time::Duration::days(days)));
        prop_assert_eq!(record.spending().values().map(|it| it.flexible).sum::<Decimal>(), Decimal::new(cents, 2));
    }
}
