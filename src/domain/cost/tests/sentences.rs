use super::*;

fn answer(demand: [u32; 3], block: Value) -> Vec<String> {
    compare(demand, &[reserved(block), on_demand(json!({}))]).answer
}

#[test]
fn a_commitment_that_wins_only_in_the_high_case_says_so() {
    let comparison = compare(DEMAND, &[reserved(json!({})), on_demand(json!({}))]);
    assert_eq!(
        comparison.answer,
        [
            "Alder (reserved) is cheaper than on demand only above 67% utilisation; your base case is 58%.",
            "Birch (on demand) is cheapest in the low and base cases; Alder (reserved) in the high case.",
        ]
    );
    assert!(comparison.wins_only_when_high(comparison.quotes[0].priced().unwrap()));
}

#[test]
fn the_break_even_sentence_never_contradicts_the_totals() {
    for (demand, block, ending) in [
        ([1000, 2000, 2400], json!({}), "cheaper than on demand above 67% utilisation; your base case is 83%."),
        ([1000, 1598, 2400], json!({}), "only above 66.7% utilisation; your base case is 66.6%."),
        ([1000, 3000, 4000], json!({}), "your base case is 100%, and it falls 600 GPU-hours short."),
        ([1000, 3000, 4000], json!({"overflow_rate": 9}), "is 100%, but its bursts cost more than that saves."),
        (DEMAND, json!({"rate": "3.30"}), "can never beat on demand: it would need 110% utilisation."),
    ] {
        let answer = answer(demand, block);
        assert!(answer[0].ends_with(ending), "{answer:?}");
    }
}

#[test]
fn blocks_that_are_all_too_small_have_no_winner() {
    let comparison = compare([1000, 3000, 4000], &[reserved(json!({})), reserved(json!({"rate": 1}))]);
    let answer =
        "Alder, quote 2 (reserved) is cheapest in the low case; no quote is enough in the base and high cases.";
    assert_eq!(comparison.answer, [answer]);
}

#[test]
fn a_reviewer_is_told_when_the_chosen_commitment_loses() {
    let chosen = || reserved(json!({"chosen": true}));
    let told = |demand, quotes: &[Value]| Comparison::with_cautions(&row(demand, quotes), TODAY).cautions.concat();
    let about = |caution| format!("The chosen quote, Alder (reserved), {caution}.");

    let loses = about("loses to on demand in the base case: it costs USD 600.00 more than Birch (on demand)");
    assert_eq!(told(DEMAND, &[chosen(), on_demand(json!({}))]), loses);
    assert_eq!(
        told([1, 2500, 2600], &[chosen(), on_demand(json!({}))]),
        about("falls 100 GPU-hours short of the base case")
    );
    assert_eq!(told(DEMAND, &[chosen()]), about("has not been compared with on demand for a base case"));
    assert_eq!(told([1, 2000, 2400], &[chosen(), on_demand(json!({}))]), "");
    assert_eq!(told(DEMAND, &[reserved(json!({})), on_demand(json!({}))]), "");
}

#[test]
fn a_stated_total_must_agree_with_its_own_terms() {
    let told = |amount| {
        let quote = reserved(json!({"amount": amount, "extras": [{"name": "Storage", "amount": 200}]}));
        Comparison::with_cautions(&evaluation(json!({"rows": [{"quotes": [quote]}]})).rows[0], TODAY).cautions.concat()
    };
    assert_eq!([told("4800"), told("5000"), told("4802")], ["", "", ""]);
    assert_eq!(
        told("4320"),
        "Alder (reserved) states a total of USD 4,320.00, but its own terms give USD 4,800.00 \
         (2,400 GPU-hours at USD 2.00), or USD 5,000.00 with the other costs."
    );
}

#[test]
fn a_chosen_chance_of_a_reclaim_needs_a_source_and_a_date() {
    let told = |claim| {
        Comparison::with_cautions(&row(DEMAND, &[with(spot(claim), json!({"chosen": true}))]), TODAY).cautions.len()
    };
    assert_eq!(told(json!({"source": "TBD", "as_of": "2027-01-05"})), 1);
    assert_eq!(told(json!({"source": "Our own test"})), 1);
    assert_eq!(told(json!({"source": "Our own test", "as_of": "2027-01-05"})), 0);
}

#[test]
fn spot_says_what_a_reclaim_destroys_given_the_notice() {
    let facts = |notice: u32| {
        let comparison = compare(DEMAND, &[spot(json!({"saves_on_notice": true, "notice_seconds": notice}))]);
        let facts = &comparison.quotes[0].priced().unwrap().facts;
        let fact = |what| facts.iter().find(|fact| fact.what.starts_with(what)).unwrap().result.clone();
        ["Work that one reclaim", "Does a save fit", "Effective rate"].map(fact)
    };
    assert_eq!(facts(20), ["None", "Yes", "USD 0.6228"]);
    assert_eq!(facts(19), ["Up to 10.3 minutes", "No", "USD 0.6254"]);
}

#[test]
fn an_estimate_is_used_until_it_is_cleared() {
    let comparison = compare(DEMAND, &[spot(json!({"recompute_overhead": "0.1"}))]);
    let priced = comparison.quotes[0].priced().unwrap();
    assert_eq!(priced.terms.spot().unwrap().multiplier, number("1.1"));
    assert_eq!(priced.notes, ["Your estimate is used. Clear it to use the details that you gave, which come to 4.2%."]);
}

#[test]
fn one_of_anything_is_singular() {
    let terms = json!({
        "ramp": [{"from": "2027-02-01", "gpus": 1}], "until": "2027-02-01",
        "prepayment": {"amount": 10, "annual_rate": "0.08", "months": 1},
    });
    let said =
        json!(compare([1, 23, 25], &[reserved(terms), on_demand(json!({})), spot(json!({"recompute_overhead": 0}))]));
    let said = said.to_string();

    for singular in
        ["1 GPU × 1 day from", "× 1 month ÷", "1 GPU-hour ×", "1 useful GPU-hour\"", "1 hour unused", "1 paid hour,"]
    {
        assert!(said.contains(singular), "{singular} in {said}");
    }
}
