use super::*;
use crate::domain::{
    evaluation::{Basis, Unit},
    money::Money,
};

fn record_actuals(story: &mut Story, useful: i32, booked: i32) -> Result<String, Refusal> {
    let spent = Some(Money { amount: 3300.into(), currency: "EUR".parse().unwrap() });
    let (useful, booked) = (Some(useful.into()), Some(booked.into()));
    let figures = Figures { useful, booked, unit: Unit::GpuHours, spent, source: String::new() };
    story.rental(LEAD, Command::RecordActuals { row: story.row(), figures, through: None })
}

#[test]
fn actuals_are_set_against_the_booking_and_the_quote() {
    let mut story = Story::approved();
    assert_refused(record_actuals(&mut story, 1, 2), "does not begin until");
    assert_refused(record_actuals(story.on(feb(5)), 3, 2), "more than the 2 that were booked");
    assert_refused(record_actuals(&mut story, -1, 2), "zero or more");
    record_actuals(&mut story, 1200, 1600).unwrap();

    let figures = &story.record.state.rental.actuals[&story.row()].figures;
    let amount = story.record.amount();
    let row = &amount.rows[0];
    assert_eq!(figures.useful_percent(), Some(75.into()));
    assert_eq!(figures.quoted(row).unwrap().to_string(), "EUR 3,000.00");
    assert_eq!(figures.cost_per_useful_hour().unwrap().to_string(), "EUR 2.75");
    let in_dollars = figures.spent.map(|spent| Money { currency: "USD".parse().unwrap(), ..spent });
    assert_eq!(Figures { spent: in_dollars, ..figures.clone() }.quoted(row), None);
}

#[test]
fn a_renewal_follows_on_and_rests_on_the_useful_hours() {
    let mut story = Story::approved();
    story.on(feb(11)).confirm(ADMIN, DutyKind::Stop).unwrap();
    record_actuals(story.on(feb(13)), 1200, 1600).unwrap();

    let (renewal, origin) = story.record.copy_for(CopyKind::Renewal).unwrap();
    let row = &renewal.rows[0];
    let hours = &renewal.rows[0].hours;
    assert_eq!((renewal.title.as_str(), origin.words.as_str()), ("Ranker (renewal)", "RG-7, as its renewal"));
    assert_eq!(hours.source, "RG-7, row 1: 1,200 useful of 1,600 booked GPU-hours, EUR 3,300.00 spent");
    assert_eq!((hours.basis, hours.expected), (Some(Basis::PastRun), Some(1200.into())));
    assert_eq!([hours.past_start, hours.past_end].map(|moment| moment.unwrap().date), [feb(1), feb(11)]);
    assert_eq!([hours.window_start, hours.window_end, row.exit.check_date], [12, 21, 23].map(|day| Some(feb(day))));
    assert_eq!((hours.dated, row.chosen_quotes().count()), (None, 0));
}

#[test]
fn similar_work_gets_dates_of_its_own_and_part_of_a_term_is_not_taken_for_the_whole() {
    let mut story = Story::approved();
    record_actuals(story.on(feb(5)), 400, 800).unwrap();
    let (similar, _) = story.record.copy_for(CopyKind::Similar).unwrap();
    let hours = &similar.rows[0].hours;
    assert!(hours.source.starts_with("RG-7, row 1, so far: 400 useful"));
    assert_eq!((hours.expected, hours.window_start, similar.reference.as_str()), (Some(800.into()), None, ""));
    assert!(hours.source.ends_with("Scaled to a whole term") && hours.dated.is_none());
}

#[test]
fn an_id_removed_from_a_copy_never_comes_back() {
    let mut story = Story::drafted();
    story.edit(&[("quotes[0].id", "q3-1")]);
    let (mut copy, _) = story.record.copy_for(CopyKind::Similar).unwrap();
    copy.identify(1);

    let removed = std::mem::take(&mut copy.rows[0].quotes[0]);
    copy.identify(3);

    assert_ne!(copy.rows[0].quotes[0].id, removed.id);
}

#[test]
fn a_renewal_shows_ninety_days_ahead_until_it_is_decided() {
    let mut story = Story::approved();
    story.amend(&[("supply.notice_by", "2027-05-03")]);
    let ahead = |story: &Story, day| story.record.renewal_ahead(feb(day));
    assert_eq!([ahead(&story, 1), ahead(&story, 2)], [None, Some(date!(2027 - 05 - 03))]);

    let end =
        DutyAction::Confirm { on: feb(2), outcome: DutyOutcome::Decided(RenewalChoice::End), note: String::new() };
    let summary = story.on(feb(2)).take(LEAD, DutyKind::Renewal, end).unwrap();
    assert_eq!(summary, "Decided on the renewal of row 1 on 2 Feb 2027; let it end");
    assert_eq!(ahead(&story, 2), None);
}

#[test]
fn later_hours_without_money_leave_what_was_spent_counting() {
    let mut story = Story::approved();
    record_actuals(story.on(feb(3)), 100, 100).unwrap();
    let mut is_spent_after_hours_through = |day| {
        let figures = Figures {
            useful: Some(200.into()),
            booked: None,
            unit: Unit::GpuHours,
            spent: None,
            source: String::new(),
        };
        let command = Command::RecordActuals { row: story.row(), figures, through: Some(feb(day)) };
        story.on(feb(9)).rental(LEAD, command).unwrap();
        story.record.usage(&Default::default(), &Default::default()).unwrap().is_spent()
    };

    assert!(is_spent_after_hours_through(5) && is_spent_after_hours_through(7));
    assert!(!is_spent_after_hours_through(3), "figures for the same days correct the money");
}
