//! The amount, the comparison and the pages price a quote alike.

use proptest::{collection::vec, option, prelude::*, sample::select};
use rentgate::domain::{
    amount::{Price, cheaper_quote},
    cost::Comparison,
    evaluation::Case,
};
use serde_json::{Value, json};

use super::quote;
use crate::support::{Draft, TODAY, TestApp, reserved, seeded, training};

fn offer(provider: &str, terms: Value) -> Value {
    let mut offer = quote(terms);
    (offer["provider"], offer["chosen"]) = (json!(provider), json!(false));
    offer
}

fn half_a_year(draft: Draft, hours: u32) -> Draft {
    let draft = draft.with("rows[0].hours.window_end", "2027-07-31").with("rows[0].exit.check_date", "2027-07-31");
    draft.with("rows[0].supply.gpus", 64).with("rows[0].hours.expected", hours)
}

prop_compose! {
    fn any_offer()(
        model in select(&["on_demand", "spot", "reserved", "scheduled"][..]),
        (rate, total) in (option::weighted(0.7, 100..400u32), option::of(100_000..900_000u32)),
        (share, extra, months) in (option::of(50..100u32), option::of(0..90_000u32), option::of(1..9u32)),
        (bursts, prepaid, overhead) in (option::of(2..5u32), option::of(0..700_000u32), option::of(0..40u32)),
    ) -> Value {
        let hundredths = |number: Option<u32>| number.map(|number| f64::from(number) / 100.0);
        offer("", json!({
            "model": model, "rate": hundredths(rate), "amount": total, "useful_share": hundredths(share),
            "extras": [{"monthly": extra}], "term_months": months, "overflow_rate": bursts,
            "prepayment": {"amount": prepaid, "annual_rate": "0.06", "months": 4}, "spot": {"recompute_overhead": hundredths(overhead)},
        }))
    }
}

proptest! {
    #![proptest_config(seeded(23))]

    #[test]
    fn the_ranking_never_contradicts_the_figures_shown(offers in vec(any_offer(), 2..6), low in 0..60_000u32, base in 60_000..300_000u32) {
        let draft = half_a_year(training(), base).with("rows[0].demand", json!({"low": low, "base": base, "high": base * 2}));
        let row = &draft.with("rows[0].quotes", offers).identified().rows[0];

        let comparison = Comparison::of(row, TODAY);

        for (position, _, priced) in comparison.priced() {
            let amount = Price::of(row, &row.quotes[position]).unwrap().total;
            prop_assert_eq!(amount.to_string(), comparison.total(position, Case::Base).unwrap().to_string());
            for (case, outcome) in priced.cases.given().filter(|(_, outcome)| !outcome.falls_short()) {
                let cheapest = comparison.total(comparison.cheapest.get(case).unwrap(), case).unwrap();
                prop_assert!(cheapest.amount.round_dp(6) <= outcome.total.round_dp(6));
            }
            if let Some(saving) = cheaper_quote(row, position, TODAY) {
                prop_assert!(Price::of(row, &row.quotes[saving.position]).unwrap().total.amount < amount.amount);
            }
        }
        let headline = comparison.answer.concat();
        prop_assert_eq!(headline.contains("cannot be ranked"), comparison.unranked().count() > 0 && !headline.is_empty());
    }
}

#[test]
fn a_total_on_demand_is_for_the_base_case_and_scales_with_the_others() {
    let draft = training().with("rows[0].demand", json!({"low": 0, "base": 1700, "high": 3400}));

    let comparison = Comparison::of(&draft.identified().rows[0], TODAY);

    let totals = Case::ALL.iter().map(|&case| comparison.total(0, case).unwrap().to_string());
    assert_eq!(Vec::from_iter(totals), ["USD 0.00", "USD 5,083.00", "USD 10,166.00"]);
}

#[tokio::test]
async fn the_page_calls_no_quote_cheapest_beside_a_lower_figure_or_one_that_it_cannot_rank() {
    let app = TestApp::start().await;
    let stated = offer("Alder", json!({"model": "reserved", "rate": 2, "amount": 700_000}));
    let by_rate = offer("Birch", json!({"model": "reserved", "rate": "2.20"}));
    let short = offer("Cedar", json!({"model": "scheduled", "amount": 300_000, "term_months": 3}));
    let grid = async |quotes: Vec<&Value>| {
        let number = app.lead().create(half_a_year(training(), 250_000).with("rows[0].quotes", quotes)).await;
        app.lead().open(number, "/quotes/r1-1").await
    };

    let page = grid(vec![&stated, &by_rate]).await;
    assert_eq!(page.texts(".quotes .price"), ["USD 700,000", "USD 611,635"]);
    assert_eq!(page.texts(".quotes .totals .tag"), ["USD 88,365 more", "Cheapest"]);

    let page = grid(vec![&stated, &by_rate, &short]).await;
    page.assert_shows("Cedar (scheduled block) cannot be ranked yet").assert_lacks("Cheapest");
}

#[tokio::test]
async fn the_brief_shows_the_price_of_an_hour_the_low_case_and_the_eight_answers() {
    let app = TestApp::start().await;
    let chosen = quote(json!({"model": "reserved", "rate": 2, "extras": [{"name": "Storage", "amount": 1344}]}));
    let draft = reserved().with("rows[0].quotes", [chosen, offer("Birch", json!({"model": "on_demand", "rate": 3}))]);
    let number = app.lead().submit(draft.with("rows[0].demand.low", 0)).await;

    let page = app.reviewer().open(number, "").await;

    let brief = page.texts(".brief").concat();
    for words in [
        "USD 6,720.00",
        "USD 2.00, or USD 2.50 with all its costs",
        "At 0 GPU-hours, 80% of the money pays for idle",
        "USD 1,620 less",
    ] {
        assert!(brief.contains(words), "{words}: {brief}");
    }
    let answers = page.texts(".brief-answers dd");
    assert_eq!(
        answers[..3],
        [
            "A week without them moves the spring release",
            "0 low, 1,700 base, 2,400 high",
            "One tightly connected cluster"
        ]
    );
    assert_eq!(answers.len(), 8);
}
