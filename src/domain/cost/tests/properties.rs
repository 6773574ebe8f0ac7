use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{
    sizing::{Rates, Unsizable},
    *,
};
use crate::domain::field::{Kind, QUOTE};

fn hundredths(range: std::ops::Range<i64>) -> impl Strategy<Value = Decimal> {
    range.prop_map(|number| Decimal::new(number, 2))
}

prop_compose! {
    fn sound_quote()(
        model in select(&["on_demand", "spot", "reserved"][..]),
        (rate, share, extra) in (hundredths(0..900), hundredths(1..101), hundredths(0..900_000)),
        (first, second, overflow_rate) in (0..40, 1..40, proptest::option::of(hundredths(0..900))),
        (prepaid, chance) in (hundredths(0..900_000), hundredths(0..60)),
    ) -> Value {
        with(spot(json!({"interrupt_probability": chance})), json!({
            "model": model, "rate": rate, "useful_share": share, "extras": [{"amount": extra}],
            "ramp": [{"from": "2027-02-01", "gpus": first}, {"from": "2027-02-05", "gpus": second}],
            "until": "2027-02-20", "overflow_rate": overflow_rate,
            "prepayment": {"amount": prepaid, "annual_rate": "0.07", "months": 5},
        }))
    }
}

fn terms(quote: Value) -> Terms {
    let row = row(DEMAND, &[quote]);
    Terms::of(&row, &row.quotes[0]).unwrap()
}

const EXTREMES: &[&str] =
    &["0", "1e-28", "0.000001", "0.9999999999999999999999999999", "1", "7", "1e9", "1e15", "-1e15"];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn more_demand_never_lowers_a_total(quote in sound_quote(), demand in 100..30_000i32, more in 0..30_000i32, bursts in 0..100i32) {
        let terms = terms(quote);
        let total = |demand: i32| terms.meet(demand.into(), bursts.into()).unwrap().total;
        prop_assert!(total(demand) <= total(demand + more));
    }

    #[test]
    fn the_parts_add_up_to_the_total(quote in sound_quote(), demand in 100..30_000i32, bursts in 0..100i32) {
        let outcome = terms(quote).meet(demand.into(), bursts.into()).unwrap();
        let CostParts { useful, idle, lost, extras, financing, bursts } = outcome.spend;
        let parts = [useful, idle, lost, extras, financing, bursts];
        prop_assert!(parts.iter().all(|part| part.round_dp(12) >= Decimal::ZERO), "{parts:?}");
        prop_assert!((parts.iter().sum::<Decimal>() - outcome.total).round_dp(12).is_zero());
    }

    #[test]
    fn at_the_break_even_a_block_costs_what_on_demand_does(block in sound_quote(), rival in sound_quote()) {
        let quotes = [with(block, json!({"model": "reserved"})), with(rival, json!({"model": "on_demand", "prepayment": null}))];
        let comparison = compare(DEMAND, &quotes);
        let [block, rival] = [0, 1].map(|at| comparison.quotes[at].priced().unwrap());
        let commitment = block.terms.commitment().unwrap();
        if let Some(utilisation) = block.versus.as_ref().unwrap().break_even.filter(|share| !share.is_zero()) {
            let theirs = rival.terms.meet(utilisation * commitment.gpu_hours, Decimal::ZERO).unwrap().total;
            prop_assert!((theirs - block.terms.committed_cost().unwrap()).round_dp(9).is_zero());
        }
    }

    #[test]
    fn extreme_figures_give_a_price_or_a_message(
        quotes in vec((sound_quote(), vec((0..QUOTE.len(), select(EXTREMES)), 0..12)), 1..4),
        demand in select(EXTREMES),
    ) {
        let euros = json!({"currency": "EUR", "exchange": {"currency": "USD", "rate": 1, "as_of": "2027-01-08"}});
        let sound: Vec<_> = quotes.iter().map(|(quote, _)| quote.clone()).chain([on_demand(euros)]).collect();
        let changes = quotes.iter().enumerate().flat_map(|(at, (_, changes))| {
            let figures = changes.iter().filter(|&&(field, _)| matches!(QUOTE[field].kind, Kind::Number | Kind::Share));
            // The prepayment is given as an amount, and a share beside it would always be a bad value.
            let figures = figures.filter(|&&(field, _)| QUOTE[field].key != "prepayment.share");
            figures.map(move |&(field, figure)| (format!("rows[0].quotes[{at}].{}", QUOTE[field].key), json!(figure)))
        });
        let evaluation = evaluation(json!({"rows": [{"demand": {"base": demand}, "quotes": sound}]})).with(changes).unwrap();

        let text = json!(Snapshot::of(&evaluation, TODAY)).to_string();
        prop_assert!(!text.contains("NaN") && !text.contains("inf\""), "{text}");
        let comparison = Comparison::of(&evaluation.rows[0], TODAY);
        let all_priced = comparison.priced().filter(|(.., priced)| priced.cases.base.is_some()).count() == sound.len();
        prop_assert_eq!(all_priced, bad_values(&evaluation.rows[0]).is_empty());
    }

    #[test]
    fn the_best_base_is_the_one_that_trying_every_size_finds(
        curve in vec((0..60i64).prop_map(|quarters| Decimal::new(quarters * 25, 2)), 0..40),
        (reserved, burst) in (0..6i32, 0..9i32),
    ) {
        let rates = Rates { reserved: reserved.into(), burst: burst.into() };
        let cost = |base: u32| {
            let above: Decimal = curve.iter().map(|gpus| (gpus - Decimal::from(base)).max(Decimal::ZERO)).sum();
            rates.reserved * Decimal::from(base) * Decimal::from(curve.len()) + rates.burst * above
        };
        let best = sizing::best(&curve, rates).unwrap();
        prop_assert_eq!((best.cost, best.base_gpus), (0..20).map(|base| (cost(base), base)).min().unwrap());
        prop_assert_eq!(best.used_hours + best.burst_hours, curve.iter().sum());
        prop_assert_eq!(best.used_hours + best.idle_hours, Decimal::from(best.base_gpus as usize * curve.len()));
        prop_assert!(best.all_on_demand == cost(0) && best.cost <= best.all_reserved);
    }
}

#[test]
fn sizing_refuses_what_it_cannot_use() {
    let best =
        |gpus, reserved| sizing::best(&[number(gpus)], Rates { reserved: number(reserved), burst: Decimal::TEN });
    assert_eq!(best("1", "-1"), Err(Unsizable::NegativeRate));
    assert_eq!(best("-1", "1"), Err(Unsizable::NegativeDemand));
    assert_eq!(best("5000000000", "1"), Err(Unsizable::TooLarge));
}
