use super::*;
use crate::domain::evaluation::SpotStep;

fn advise(picks: &[(&str, &str)], row: Value) -> Advice {
    let answer = |pick| if pick == "unclear" { json!({"unclear": true}) } else { json!({"choice": pick}) };
    let checklist: Value = picks.iter().map(|&(question, pick)| (question, answer(pick))).collect();
    let evaluation = evaluation(json!({"rows": [row], "checklist": checklist}));
    Advice::of(&evaluation, &evaluation.rows[0])
}

#[test]
fn the_answers_say_which_way_of_renting_fits() {
    let swinging = || json!({"demand": {"low": 1000, "high": 2000}});
    let year = json!({"hours": {"window_start": "2027-02-01", "window_end": "2028-01-31"}});
    let safe = json!({"workload": {"kind": "training"}, "supply": {"spot_safe": SpotStep::ALL}});
    let serving = |sla| json!({"workload": {"kind": "inference", "sla": sla}});
    for (picks, row, fit) in [
        (&[][..], json!({}), None),
        (&[("fabric", "one")], json!({}), Some(Fit::Reserved)),
        (&[("fabric", "one")], swinging(), Some(Fit::Reserved)),
        (&[("priority", "capacity")], json!({}), Some(Fit::Reserved)),
        (&[("priority", "capacity"), ("fabric", "distributed")], swinging(), Some(Fit::BasePlusBurst)),
        (&[("fabric", "one"), ("finite_run", "yes")], json!({}), Some(Fit::Scheduled)),
        (&[("finite_run", "yes")], year, Some(Fit::Reserved)),
        (&[("fabric", "one"), ("cost_to_move", "unclear")], json!({}), Some(Fit::Benchmark)),
        (&[("priority", "flexibility"), ("finite_run", "no")], json!({}), Some(Fit::OnDemand)),
        (&[("finite_run", "no")], json!({"hours": {"basis": "assumption"}}), Some(Fit::OnDemand)),
        (&[], safe, Some(Fit::Spot)),
        (&[("priority", "price")], json!({"workload": {"kind": "training"}}), Some(Fit::OnDemand)),
        (&[("priority", "price")], serving(false), Some(Fit::Spot)),
        (&[("priority", "price")], serving(true), Some(Fit::OnDemand)),
    ] {
        let advice = advise(picks, row.clone());
        assert_eq!(advice.fit(), fit, "{picks:?} {row}");
        assert!(advice.reasons.iter().all(|reason| reason.cites.field().is_some()));
    }
}

#[test]
fn a_promise_of_uptime_is_cited_against_spot() {
    let advice = advise(&[("fabric", "one")], json!({"workload": {"kind": "inference", "sla": true}}));
    let cited: Vec<_> = advice.reasons.iter().map(|reason| (reason.cites.to_string(), reason.favours)).collect();
    assert_eq!(
        cited,
        [("checklist.fabric:choice".into(), Some(Fit::Reserved)), ("row.r1-1.workload:sla".into(), None)]
    );
}
