use rentgate::domain::access::Role;
use time::macros::{date, datetime};

use super::{duty, lines, staffed};
use crate::support::{Persona, TestApp, training};

#[tokio::test]
async fn home_puts_overdue_duties_first_and_leaves_out_far_ones() {
    let app = TestApp::start().await;
    for (title, end) in [("Far", "2027-06-01"), ("Soon", "2027-02-20"), ("Past", "2027-02-10")] {
        let window = staffed().with("rows[0].hours.window_end", end).with("rows[0].exit.check_date", end);
        app.approved(window.with("title", title)).await;
    }
    app.set_date(date!(2027 - 02 - 13));

    let home = app.admin().get("/").await;
    assert_eq!(
        lines(&home),
        [
            "Stop or extend Past RG-3: Stop or extendYou, by 10 Feb 2027 3 days overdue",
            "Stop or extend Soon RG-2: Stop or extendYou, by 20 Feb 2027 Due in 7 days"
        ]
    );
    assert_eq!(lines(&home.follow("See all").await).len(), 3);
    assert_eq!(lines(&app.lead().get("/").await).len(), 6);
    assert!(lines(&app.auditor().get("/").await).is_empty());
}

#[tokio::test]
async fn after_an_early_stop_each_duty_shows_as_soon_as_it_can_be_done() {
    let app = TestApp::start().await;
    let far = staffed().with("rows[0].hours.window_end", "2028-02-01").with("rows[0].exit.check_date", "2028-02-04");
    let number = app.approved(far).await;
    app.set_date(date!(2027 - 02 - 13));
    let on_home = async |person: &Persona| lines(&person.get("/").await).concat();
    assert_eq!(on_home(app.lead()).await, "");

    duty(app.admin(), number, "stop").await.form("Confirm the stop").send().await;
    assert!(on_home(app.lead()).await.starts_with("Delete the copy"));
    assert_eq!(on_home(app.reviewer()).await, "");

    duty(app.lead(), number, "delete").await.form("Confirm the deletion").send().await;
    assert!(on_home(app.reviewer()).await.starts_with("Check the deletion"));
}

#[tokio::test]
async fn a_duty_falls_overdue_by_the_day_of_its_record() {
    let app = TestApp::start().await;
    app.approved(staffed().with("time_zone", "Pacific/Pago_Pago")).await;
    app.approved(staffed().with("time_zone", "Pacific/Kiritimati")).await;
    app.store.clock().set(datetime!(2027-02-14 12:00 UTC));
    assert_eq!(app.admin().get("/").await.texts("#needs li > small"), ["1 day overdue", "Due today"]);
}

#[tokio::test]
async fn an_admin_sees_their_own_duty_and_nothing_else_of_the_record() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;

    let own = duty(app.admin(), number, "stop").await;
    own.assert_shows("Provider A").assert_lacks("5,083").assert_lacks("Lindqvist");
    assert_eq!(duty(app.admin(), number, "check").await.status, 403);
    for page in ["/rental", "/evidence"] {
        assert_eq!(app.admin().open(number, page).await.status, 403);
    }
    assert_eq!(app.admin().get("/duties?show=all").await.status, 403);

    let home = own.follow("Hand it over").await.form("Hand over").fill("Who takes it over", "yuki tanaka").send().await;
    home.assert_shows("Nothing needs you");
    assert_eq!(duty(app.admin(), number, "stop").await.status, 403);
    duty(app.reviewer(), number, "stop").await.assert_shows("over from INÊS duarte to Yuki Tanaka");
}

#[tokio::test]
async fn nobody_confirms_for_a_colleague_who_can_and_an_auditor_confirms_nothing() {
    let app = TestApp::start().await;
    let number = app.approved(staffed().with("rows[0].exit.deleted_by", "Omar Haddad")).await;
    app.set_date(date!(2027 - 02 - 14));
    let on = [("on", "2027-02-14")];

    for (person, kind) in [(app.lead(), "stop"), (app.reviewer(), "stop"), (app.auditor(), "delete")] {
        assert!(duty(person, number, kind).await.texts("button.primary").is_empty());
        assert_eq!(person.post(&format!("/evaluations/1/duties/r1-1.{kind}"), &on).await.status, 403);
    }
    duty(app.lead(), number, "delete").await.form("Confirm the deletion").send().await;
    duty(app.auditor(), number, "delete").await.assert_shows("Recorded that Omar Haddad deleted the copy");
}

#[tokio::test]
async fn a_name_is_linked_while_exactly_one_active_account_has_it() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    app.set_date(date!(2027 - 02 - 14));

    let sam = app.person("Sam Okafor", &[Role::Admin]).await;
    sam.get("/").await.assert_shows("Delete the copy");
    let namesake = app.person("SamOkafor", &[Role::Admin]).await;
    sam.get("/").await.assert_lacks("Delete the copy");
    assert_eq!(duty(&namesake, number, "delete").await.status, 403);
    app.deactivate(&namesake).await;
    sam.get("/").await.assert_shows("Delete the copy");
    app.lead().get("/").await.assert_lacks("account is deactivated");
}

#[tokio::test]
async fn a_deactivated_persons_duties_surface_for_every_lead_until_handed_over() {
    let app = TestApp::start().await;
    let (leaver, colleague) =
        (app.person("Jonas Berg", &[Role::Reviewer]).await, app.person("Wei Li", &[Role::Lead]).await);
    app.approved(staffed().with("rows[0].exit.checked_by", "Jonas Berg").with("rows[0].exit.check_date", "2027-09-01"))
        .await;
    colleague.get("/").await.assert_lacks("Check the deletion");

    app.deactivate(&leaver).await;
    let home = colleague.get("/").await;
    home.assert_shows("Check the deletion").assert_shows("account is deactivated. Hand it over");
    let form = home.follow("Support model").await.follow("Hand it over").await.form("Hand over");
    assert_eq!(form.clone().fill("to", "TBD").send().await.errors(), ["Name the person who takes it over"]);
    form.fill("to", "yuki@example.com").send().await;

    colleague.get("/").await.assert_lacks("Check the deletion");
    app.reviewer().get("/duties").await.assert_shows("Check the deletion RG-1");
}

#[tokio::test]
async fn the_rentals_of_a_deactivated_lead_are_followed_by_the_others() {
    let app = TestApp::start().await;
    let colleague = app.person("Wei Li", &[Role::Lead]).await;
    let number = app.approved(training().with("rows[0].supply.notice_by", "2027-02-07")).await;
    app.set_date(date!(2027 - 02 - 05));
    assert!(lines(&colleague.get("/").await).is_empty());

    app.deactivate(app.lead()).await;
    assert_eq!(lines(&colleague.get("/").await).len(), 4);
    duty(&colleague, number, "renewal").await.form("Record").tick("Let it end").send().await.assert_shows("Wei Li");
}

#[tokio::test]
async fn a_new_check_date_is_no_amendment_and_hides_no_lateness() {
    let app = TestApp::start().await;
    let number = app.approved(staffed()).await;
    app.set_date(date!(2027 - 02 - 18));

    let form = duty(app.reviewer(), number, "check").await.follow("Set a new date").await.form("Set the new date");
    form.fill("to", "9999-12-31").fill("Why", "The provider’s portal is down").send().await;

    app.reviewer().get("/duties").await.assert_shows("due 31 Dec 9999").assert_shows("Late: missed 16 Feb 2027");
    assert_eq!(app.record(number).await.state.version, 1);
}

#[tokio::test]
async fn of_two_people_confirming_at_once_one_is_told_that_it_is_done() {
    let app = TestApp::start().await;
    let (number, colleague) = (app.approved(training()).await, app.person("Wei Li", &[Role::Lead]).await);
    app.set_date(date!(2027 - 02 - 14));
    let ours = duty(app.lead(), number, "stop").await.form("Confirm the stop");
    let theirs = duty(&colleague, number, "stop").await.form("Confirm the stop");

    let (ours, theirs) = tokio::join!(ours.send(), theirs.send());

    assert_eq!([ours.errors(), theirs.errors()].concat(), ["This duty was already done on 14 Feb 2027."]);
    assert_eq!(app.actions(number).await[3..], ["rental_stopped"]);
}

#[tokio::test]
async fn long_lists_go_on_over_pages_without_losing_a_line() {
    let app = TestApp::start().await;
    app.approved(staffed().with("rows", vec![staffed().0["rows"][0].clone(); 60])).await;

    for (address, expected) in [("/duties?show=followed", 180), ("/portfolio/coming", 60)] {
        let (mut page, mut seen) = (app.lead().get(address).await, std::collections::BTreeSet::new());
        loop {
            seen.extend(page.texts("a.main"));
            if page.texts("a[rel=next]").is_empty() {
                break;
            }
            page = page.follow("Next page").await;
        }
        assert_eq!(seen.len(), expected, "{address}");
    }
}
