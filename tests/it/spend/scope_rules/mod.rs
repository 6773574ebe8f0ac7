//! The scope of an approval at its edges, with no database: what it covers, what it leaves, and what it lets start.

mod excesses;
mod shares;

use rentgate::domain::{
    access::{Account, Role},
    amount::Amount,
    calendar::Zone,
    home_currency::{ExchangeRate, HomeCurrency},
    organisation::Organisation,
    permit::{Circumstances, Permit, Question, Wish},
    record::{Command, Context, Number, Record},
    rental::{Actuals, Directory, Figures},
    spend::{Billed, DayKey, Equivalents, History, Judged, Reason, Scope, SpendKind, Spending, Sums, Usage},
};
use serde_json::{Value, json};
use time::OffsetDateTime;
use uuid::Uuid;

use super::feb;
use crate::support::{Draft, TODAY, reserved, training};

fn moment(seq: i64) -> (i64, OffsetDateTime) {
    (seq, TODAY.midnight().assume_utc() + time::Duration::minutes(seq))
}

/// Eight GPUs on demand at provider A, from 1 to 14 February, for USD 1,000.
fn priced() -> Draft {
    let draft = training().with("time_zone", "UTC").with("rows[0].supply.provider", "A");
    draft.with("rows[0].quotes[0].provider", "A").with("rows[0].quotes[0].amount", "1000")
}

/// The same for 1,700 GPU-hours at any price.
fn unpriced() -> Draft {
    priced().without("rows[0].quotes")
}

/// With a second row like its first, but for these values.
fn with_row(draft: Draft, values: &[(&str, Value)]) -> Draft {
    let row = draft.0["rows"][0].clone();
    let draft = draft.with("rows", [row.clone(), row]);
    values.iter().fold(draft, |draft, (path, value)| draft.with(&format!("rows[1].{path}"), value))
}

fn scope(draft: &Draft) -> Scope {
    let content = draft.identified();
    Scope::of(&content, &Amount::of(&content))
}

/// A team of one creates it, submits it and approves it, in events 1 to 3.
fn approved(draft: &Draft) -> (Record, History) {
    let roles = [Role::Lead, Role::Reviewer].into();
    let account = Account { id: Uuid::nil(), email: "a@example.com".into(), name: "Ada".into(), roles, active: true };
    let organisation = Organisation { solo: true, ..Organisation::default() };
    let context = Context { account: &account, organisation: &organisation, now: moment(0).1 };
    let directory = Directory { reviewers: vec![account.clone()], ..Directory::default() };
    let (mut record, created) =
        Record::create_from(None, Uuid::nil(), Number(1), draft.evaluation(), None, &context).unwrap();
    let acknowledged = record.verdict(&context).warnings().map(|warning| warning.path.clone()).collect();
    let mut events = vec![created.event];
    for command in [
        Command::Submit { version: 1, reviewer: None },
        Command::Approve { version: 1, acknowledged, begun: None, note: String::new() },
    ] {
        events.push(record.execute(command, &context, &directory).unwrap().unwrap().event);
    }
    let events = (1..).zip(&events).map(|(seq, event)| (seq, moment(seq).1, event));
    let history = History::replay(events, &[(1, record.content.clone())].into(), Zone::UTC).unwrap();
    (record, history)
}

/// Each line has a day of February, a kind, a provider, a currency, a cost, used hours and idle hours.
fn spending(lines: &[&str]) -> Spending {
    let read = |line: &&str| {
        let [day, kind, provider, currency, cost, used, idle] = Vec::from_iter(line.split(' '))[..] else { panic!() };
        let [cost, used_hours, idle_hours] = [cost, used, idle].map(|figure| figure.parse().unwrap());
        let (day, kind) = (feb(day.parse().unwrap()), kind.parse::<SpendKind>().unwrap());
        let key = DayKey { day, kind, provider: provider.into(), currency: currency.parse().unwrap() };
        (key, Sums { cost, used_hours, idle_hours })
    };
    lines.iter().map(read).collect()
}

/// A euro is worth two dollars, and a pound four.
fn with_rates() -> Equivalents {
    let rate =
        |(code, rate): (&str, u8)| ExchangeRate { currency: code.parse().unwrap(), rate: rate.into(), from: TODAY };
    let home = HomeCurrency::new("USD".parse().unwrap(), [("EUR", 2), ("GBP", 4)].map(rate).into());
    Equivalents { home: Some(home), ..Equivalents::default() }
}

fn judged(draft: &Draft, lines: &[&str]) -> Judged {
    approved(draft).1.judge(i64::MAX, &spending(lines), &with_rates())
}

/// Each share as its reason and its cost.
fn verdicts(draft: &Draft, lines: &[&str]) -> String {
    let judged = judged(draft, lines);
    let words = judged.parts().map(|(_, share)| {
        let covered = if share.is_by_hours_only { "by_hours" } else { "covered" };
        format!("{} {}", share.reason.map_or(covered, Reason::key), share.sums.cost.normalize())
    });
    Vec::from_iter(words).join(", ")
}

#[test]
fn nothing_is_left_once_the_limit_is_reached_or_spend_cannot_be_measured() {
    for (draft, line, is_spent, words) in [
        (priced(), "1 gpus A USD 999.99 1 0", false, "USD 999.99 of the approved USD 1,000.00 is spent"),
        (priced(), "1 gpus A EUR 500 1 0", true, "USD 1,000.00 of the approved USD 1,000.00 is spent"),
        (priced(), "1 extras A JPY 1 0 0", true, "JPY 1 has no exchange rate"),
        (priced(), "1 gpus A JPY 0 1 0", false, "USD 0.00 of"),
        (priced().with("rows[0].quotes[0].amount", "0"), "1 gpus A USD 0 1 0", false, "USD 0.00 of"),
        (priced().with("rows[0].quotes[0].amount", "0"), "1 gpus A USD 1 1 0", true, "USD 1.00 of"),
        (unpriced(), "1 gpus A USD 5 1600 100", true, "1,700 of the approved 1,700 GPU-hours are used"),
        (unpriced(), "1 unknown_hours A USD 5 0 0", true, "USD 5.00 was billed with no hours"),
        (unpriced(), "1 extras A USD 5 0 0", false, "0 of the approved"),
        (with_row(priced(), &[("quotes[0].currency", json!("EUR"))]), "1 gpus A USD 1000 1 0", true, "USD 1,000.00 of"),
    ] {
        let usage = Usage::of(&scope(&draft), &spending(&[line]), &with_rates());

        assert!(usage.is_spent() == is_spent && usage.to_string().starts_with(words), "{line}: {usage}");
    }
}

#[test]
fn what_a_lead_recorded_counts_if_it_is_more_than_the_bills() {
    let figures = |unit: &str| json!({"booked": "100", "unit": unit, "spent": {"amount": "500", "currency": "USD"}, "source": "Log"});
    for (draft, unit, billed, words) in [
        (priced(), "hours", "1 gpus A USD 400 1 0", "USD 500.00 of"),
        (priced(), "hours", "1 gpus A USD 600 1 0", "USD 600.00 of"),
        (priced(), "hours", "2 gpus A USD 400 1 0", "USD 500.00 of"),
        (priced(), "hours", "3 gpus A USD 400 1 0", "USD 900.00 of"),
        (booked(8, None), "hours", "3 gpus A USD 400 1 0", "USD 500.00 of"),
        (unpriced(), "hours", "3 gpus A USD 1 50 0", "850 of"),
        (unpriced(), "hours", "1 gpus A USD 1 1 0", "800 of"),
        (unpriced(), "gpu_hours", "1 gpus A USD 1 1 0", "100 of"),
    ] {
        let (mut record, _) = approved(&draft);
        let figures: Figures = serde_json::from_value(figures(unit)).unwrap();
        record.state.rental.actuals.insert(record.content.rows[0].id.clone(), Actuals { figures, through: feb(2) });

        let mut bills = Billed::default();
        bills.spending = spending(&[billed]);
        let usage = record.usage(&bills, &with_rates()).unwrap();

        assert!(usage.to_string().starts_with(words), "{usage}");
    }
}

#[test]
fn hours_whose_cost_nobody_knows_are_held_against_the_expected_ones() {
    for (draft, spent, billed, is_spent, words) in [
        (priced(), None, "1 gpus A USD 1 1 0", true, "3,000 of the approved 1,700 GPU-hours"),
        (priced(), None, "2 gpus A USD 900 3000 0", false, "USD 900.00 of"),
        (priced(), Some(json!({"amount": "900", "currency": "USD"})), "1 gpus A USD 1 1 0", false, "USD 900.00 of"),
        (booked(8, None), None, "1 gpus A USD 1 1 0", false, "USD 1.00 of"),
    ] {
        let (mut record, _) = approved(&draft);
        let figures = json!({"booked": "3000", "unit": "gpu_hours", "spent": spent, "source": "Log"});
        let actuals = Actuals { figures: serde_json::from_value(figures).unwrap(), through: feb(2) };
        record.state.rental.actuals.insert(record.content.rows[0].id.clone(), actuals);

        let mut bills = Billed::default();
        bills.spending = spending(&[billed]);
        let usage = record.usage(&bills, &with_rates()).unwrap();

        assert!(usage.is_spent() == is_spent && usage.to_string().starts_with(words), "{billed}: {usage}");
    }
}

/// A commitment that books so many GPUs, with this rate for bursts.
fn booked(gpus: u32, overflow_rate: Option<&str>) -> Draft {
    let quote = json!({"provider": "A", "rate": "1", "gpus": gpus, "overflow_rate": overflow_rate, "chosen": true,
        "currency": "USD", "quoted_on": "2027-01-08"});
    reserved().with("time_zone", "UTC").with("rows[0].quotes", [quote])
}

#[test]
fn the_scope_says_its_gpus_providers_days_and_limit() {
    let quotes = |draft: Draft, second: &str| {
        let quote = draft.0["rows"][0]["quotes"][0].clone();
        draft.with("rows[0].quotes", [quote.clone(), quote]).with("rows[0].quotes[1].provider", second)
    };
    let rows = |many: usize| priced().with("rows", vec![priced().0["rows"][0].clone(); many]);
    let ramp = json!([{"from": "2027-02-01", "gpus": 8}, {"from": "2027-02-08", "gpus": 12}]);
    for (draft, words) in [
        (priced(), "up to 8 GPUs at A (1 Feb to 14 Feb 2027), for at most USD 1,000.00"),
        (with_row(unpriced(), &[]), "2027), for at most 3,400 GPU-hours at any price"),
        (
            unpriced().without("rows[0].supply.provider").without("rows[0].supply.gpus"),
            "number of GPUs at any provider",
        ),
        (
            priced().with("rows[0].quotes[0].gpus", 16).with("rows[0].quotes[0].overflow_rate", "3"),
            "up to 8 GPUs at A (",
        ),
        (booked(16, None), "up to 16 GPUs"),
        (booked(4, Some("3")), "8 GPUs and bursts above that"),
        (booked(8, None).with("rows[0].quotes[0].ramp", ramp), "up to 12 GPUs"),
        (quotes(booked(8, None), "A"), "up to 16 GPUs at A ("),
        (quotes(quotes(priced(), "B"), "B"), "at A or B ("),
        (quotes(booked(8, None), "B").with("rows[0].quotes[1].overflow_rate", "3"), "16 GPUs and bursts"),
        (rows(3), "2027), and up to 8 GPUs"),
        (rows(4), "the GPUs, providers and days of its 4 rows, for at most USD 4,000.00"),
    ] {
        let scope = scope(&draft).to_string();

        assert!(scope.contains(words) && scope.ends_with("at any price") == scope.contains("GPU-hours"), "{scope}");
    }
    assert_eq!(verdicts(&booked(4, Some("3")), &["1 gpus A USD 10 9000 0"]), "covered 10");
}

#[test]
fn a_wish_is_held_against_the_rows_that_are_open_to_it() {
    use Permit::{AmountSpent, Approved, OtherProvider, TooManyGpus};
    let at_b = with_row(priced(), &[("supply.provider", json!("B")), ("quotes[0].provider", json!("B"))]);
    let quote = &priced().0["rows"][0]["quotes"][0];
    let at_either = priced().with("rows[0].quotes", [quote, quote]).with("rows[0].quotes[1].provider", "B");
    let half_bursting = with_row(booked(8, Some("3")), &[("quotes[0].overflow_rate", Value::Null)]);
    for (draft, gpus, provider, is_spent, expected) in [
        (&priced(), Some(8), Some("a"), false, &[Approved][..]),
        (&priced(), Some(9), None, false, &[TooManyGpus]),
        (&priced(), None, None, false, &[Approved]),
        (&priced().without("rows[0].supply.model"), None, None, true, &[AmountSpent]),
        (&at_either, None, Some("B"), false, &[Approved]),
        (&priced(), None, None, true, &[AmountSpent]),
        (&priced().without("rows[0].supply.gpus"), Some(1), None, false, &[Approved]),
        (&at_b, Some(16), None, false, &[Approved, Approved]),
        (&at_b, Some(9), Some("B"), false, &[OtherProvider, TooManyGpus]),
        (&half_bursting, Some(99), None, false, &[Approved, Approved]),
        (&booked(8, Some("3")), Some(8), None, true, &[Approved]),
        (&booked(8, Some("3")), Some(9), None, true, &[TooManyGpus]),
    ] {
        let scope = scope(draft);

        let permits = Wish { gpus, provider }.permits(&scope.rows, is_spent, &Default::default());

        assert_eq!(permits, expected, "{gpus:?} at {provider:?}");
    }
}

#[test]
fn a_ramp_allows_on_each_day_what_it_has_booked() {
    let ramp = json!([{"from": "2027-02-01", "gpus": 1}, {"from": "2027-02-08", "gpus": 8}]);
    let growing = booked(8, None).without("rows[0].quotes[0].gpus").with("rows[0].quotes[0].ramp", ramp);
    let (record, _) = approved(&growing);
    let permit = |gpus, day| {
        let question = Question { wish: Wish { gpus: Some(gpus), provider: None }, ..Question::default() };
        let now = feb(day).midnight().assume_utc();
        record.allowance(question, &Circumstances::default(), &Organisation::default(), now).permit
    };
    let lines = ["6 gpus A USD 48 48 0", "7 gpus A USD 48 48 0", "8 gpus A USD 48 48 0"];

    assert_eq!([permit(1, 7), permit(2, 7), permit(8, 8)], [Permit::Approved, Permit::TooManyGpus, Permit::Approved]);
    assert_eq!(verdicts(&growing, &lines[1..]), "covered 24, above_gpus 24, covered 48");
    assert!(scope(&growing).to_string().starts_with("up to 8 GPUs, as its ramp books them, at A"));
    // There the eighth begins while it is still the seventh in UTC.
    let in_tokyo = growing.with("time_zone", "Asia/Tokyo");
    assert_eq!(verdicts(&in_tokyo, &lines), "covered 24, above_gpus 24, covered 48, covered 48");
}

#[test]
fn a_provider_whose_row_is_over_hears_that_and_not_that_it_is_another() {
    let at_b = [
        ("supply.provider", json!("B")),
        ("quotes[0].provider", json!("B")),
        ("hours.window_end", json!("2027-02-13")),
    ];
    let (record, _) = approved(&with_row(priced(), &at_b));
    let permit = |provider| {
        let question = Question { wish: Wish { gpus: None, provider: Some(provider) }, ..Question::default() };
        let now = feb(14).midnight().assume_utc();
        record.allowance(question, &Circumstances::default(), &Organisation::default(), now).permit
    };

    // With no bills to go by, the row that runs counts as spent.
    assert_eq!(["A", "B", "C"].map(permit), [Permit::AmountSpent, Permit::Ended, Permit::OtherProvider]);
}
