use rentgate::domain::{record::Number, rental::Phase};
use time::macros::date;

use super::{duty, lines, staffed};
use crate::support::{TestApp, reserved, training};

#[tokio::test]
async fn a_rental_is_extended_stopped_late_checked_twice_closed_and_renewed() {
    let app = TestApp::start().await;
    let (lead, reviewer, admin) = (app.lead(), app.reviewer(), app.admin());
    let number = app.approved(staffed().without("rows[0].quotes[0].valid_until")).await;
    let phase = async || app.record(number).await.state.rental.phase();

    app.set_date(date!(2027 - 02 - 10));
    let extension = lead.open(number, "/rental").await.follow("Extend").await.form("Save as an amendment");
    let extension = extension.fill("What is the new last day", "2027-02-21").fill("On which day", "2027-02-25");
    extension.fill("How many hours", "2,500").send().await.form("Send for review").send().await;
    admin.get("/").await.assert_shows("by 14 Feb 2027");
    reviewer.approve(number).await;
    admin.get("/").await.assert_shows("by 21 Feb 2027");

    app.set_date(date!(2027 - 02 - 23));
    let stop = admin.get("/").await.assert_shows("2 days overdue").follow("Support model RG-1: Stop").await;
    stop.form("Confirm the stop").send().await.assert_shows("Stopped row 1 on 23 Feb 2027, 2 days late");
    assert_eq!(phase().await, Some(Phase::Stopped));
    let restart = duty(lead, number, "stop").await.follow("extend the rental").await;
    restart.assert_shows("An approved extension starts it again");
    let rental = duty(lead, number, "delete").await.form("Confirm the deletion").send().await;
    let actuals =
        rental.follow("Record the hours").await.form("Record").fill("useful", "2,100").fill("booked", "2 800");
    let rental = actuals.fill("spent", "$8,400").send().await;
    rental.assert_shows("75% were useful").assert_shows("USD 3,317.00 over the quote").assert_shows("USD 4.00");

    app.set_date(date!(2027 - 02 - 25));
    let failed = duty(reviewer, number, "check").await.form("Record the check").tick("Something is still there");
    let refused = failed.fill("note", "A snapshot is left").send().await;
    assert_eq!(refused.errors(), ["Give the day of the next check"]);
    refused.form("Record the check").fill("next_check", "2027-03-02").send().await.assert_shows("1 failed check");
    lead.get("/portfolio").await.assert_shows("Found by a check");

    app.set_date(date!(2027 - 03 - 01));
    let deletion = duty(lead, number, "delete").await;
    deletion
        .assert_shows("The check of 25 Feb 2027 failed: A snapshot is left")
        .form("Confirm the deletion")
        .send()
        .await;
    assert_eq!(phase().await, Some(Phase::Stopped));
    duty(reviewer, number, "check").await.form("Record the check").tick("Nothing is left").send().await;
    assert_eq!(phase().await, Some(Phase::Closed));

    let renewal = lead.open(number, "/rental").await.form("Renew").send().await;
    renewal.assert_shows("Support model (renewal)").assert_shows("Not ready to rent");
    let hours = app.record(Number(number.0 + 1)).await.content.rows.remove(0).hours;
    assert_eq!(hours.source, "RG-1, row 1: 2,100 useful of 2,800 booked GPU-hours, USD 8,400.00 spent");
    assert_eq!(
        (hours.expected, hours.window_start, hours.dated),
        (Some(2100.into()), Some(date!(2027 - 02 - 24)), None)
    );

    app.set_date(date!(2028 - 01 - 01));
    let rental = app.auditor().open(number, "/rental").await;
    rental.assert_shows("Closed").assert_shows("2 late duties").assert_shows("Renewal: RG-2");
    let shown = lines(&rental);
    assert!(shown[0].ends_with("Done 2 days late") && shown[1].ends_with("Late: missed 25 Feb 2027"), "{shown:?}");
    let history = app.auditor().open(number, "/history").await;
    history.assert_shows("Recorded that Sam Okafor deleted the copy of row 1 on 1 Mar 2027 Rita Mensah (lead)");
    assert_eq!(
        app.actions(number).await[3..].join(" "),
        "edited submitted approved rental_stopped copy_deleted actuals_recorded check_failed copy_deleted check_passed"
    );
}

#[tokio::test]
async fn a_rental_can_be_cancelled_until_its_first_day_in_its_own_zone() {
    let app = TestApp::start().await;
    let (here, ahead) =
        (app.approved(staffed()).await, app.approved(staffed().with("time_zone", "Pacific/Kiritimati")).await);
    app.store.clock().set(time::macros::datetime!(2027-01-31 12:00 UTC));

    assert_eq!(
        app.lead().open(ahead, "/cancel").await.errors(),
        ["RG-2 has begun, so it is stopped and not cancelled."]
    );
    let form = app.lead().open(here, "/rental").await.follow("Cancel the rental").await.form("Cancel the rental");
    assert_eq!(form.send().await.errors(), ["Give the reason"]);
    form.fill("Why", "No budget").send().await.assert_shows("No budget").assert_shows("No longer needed");

    app.admin().get("/").await.assert_lacks("RG-1").assert_shows("RG-2");
    assert_eq!(app.lead().open(here, "/extend/r1-1").await.status, 409);
}

#[tokio::test]
async fn a_reservation_shows_its_renewal_in_time_and_until_it_is_decided() {
    let app = TestApp::start().await;
    let year = reserved().with("rows[0].hours.window_end", "2028-01-31").with("rows[0].exit.check_date", "2028-02-03");
    let number = app.approved(year.with("rows[0].supply.notice_by", "2027-11-30")).await;

    app.set_date(date!(2027 - 08 - 31));
    app.lead().get("/").await.assert_lacks("Decide on renewal");
    app.set_date(date!(2027 - 09 - 01));
    app.lead().open(number, "/rental").await.assert_shows("The renewal must be settled by 30 Nov 2027");
    app.lead().get("/portfolio/renewing").await.assert_shows("Decision due 30 Nov 2027");

    let decision =
        app.lead().get("/").await.follow("Support model RG-1: Decide on renewal").await.form("Record the decision");
    decision.clone().tick("Renew it at another size").send().await.assert_shows("This is the next term of RG-1");
    app.lead().open(number, "/rental").await.assert_shows("must be settled");
    decision.tick("Let it end").send().await.assert_lacks("must be settled");
}

#[tokio::test]
async fn the_overview_and_the_memo_of_a_cancelled_rental_say_so() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.lead().open(number, "/cancel").await.form("Cancel the rental").fill("Why", "Not needed").send().await;

    app.lead().open(number, "").await.assert_shows("Approved, and then cancelled").assert_lacks("Approved to rent");
    app.lead().open(number, "/memo").await.assert_shows("The rental was cancelled on 15 Jan 2027");
}

#[tokio::test]
async fn a_double_click_on_renew_starts_one_evaluation() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    let renew = app.lead().open(number, "/rental").await.form("Renew");
    let (first, second) = tokio::join!(renew.send(), renew.send());
    assert_eq!((first.url.path(), second.url.path()), ("/evaluations/2", "/evaluations/2"));
}

#[tokio::test]
async fn renewing_again_leads_to_the_open_draft_until_that_has_ended() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    let renew = async || app.lead().open(number, "/rental").await.form("Renew").send().await;

    let (first, second) = tokio::join!(renew(), renew());
    assert_eq!((first.url.path(), second.url.path()), ("/evaluations/2", "/evaluations/2"));
    let later = renew().await;
    later.assert_shows("RG-1 has this renewal already");
    assert_eq!(later.url.path(), "/evaluations/2");

    app.lead().open(Number(2), "/withdraw").await.form("Withdraw").send().await;
    assert_eq!(renew().await.url.path(), "/evaluations/3");
}

#[tokio::test]
async fn figures_that_cannot_be_used_come_back_as_typed() {
    let app = TestApp::start().await;
    let number = app.approved(training()).await;
    app.set_date(date!(2027 - 02 - 05));
    let form = app.lead().open(number, "/actuals/r1-1").await.form("Record");

    let page = form.clone().fill("useful", "1.700").fill("spent", "lots").send().await;
    assert_eq!((page.errors().len(), page.form("Record").value("spent")), (2, "lots"));
    let extreme =
        form.fill("useful", "0.0000000000000000000001").fill("booked", "0.1").fill("spent", "999999999999999");
    extreme.send().await.assert_shows("USD 999,999,999,999,999.00");
}
