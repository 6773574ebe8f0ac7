//! Every writing form but the editor's, sent again after Back. A save changes only what the person changed.

use rentgate::{
    domain::record::Number,
    store::{accounts, organisation},
};
use serde_json::json;
use time::macros::date;

use crate::{
    accounts::forms::app_with_local_webhooks,
    api::program::Program,
    support::{BackCache, Browser, JavaScript, Persona, TestApp, reserved, training},
};

/// A label with what is typed there. Without a text, it is ticked.
type Entry<'a> = (&'a str, &'a str);

/// How the page that Back returns to came about.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Came {
    ByGet,
    /// As the answer to a form with a mistake in it.
    ByPost,
}

struct Tour {
    app: TestApp,
    browser: Browser,
    came: Came,
}

impl Tour {
    async fn enter(&self, entries: &[Entry<'_>]) {
        for (label, text) in entries {
            if text.is_empty() { self.browser.tick(label).await } else { self.browser.fill(label, text).await }
        }
    }

    /// Sends the form with these entries, and goes back to it. After a mistake, the entries must mend it.
    async fn send_and_go_back(
        &self,
        who: &Persona,
        address: &str,
        button: &str,
        mistake: Entry<'_>,
        entries: &[Entry<'_>],
    ) {
        self.browser.be(who).await;
        self.browser.goto(address).await;
        if self.came == Came::ByPost && !mistake.0.is_empty() {
            self.enter(&[mistake]).await;
            self.browser.click(button).await;
            self.browser.assert_shows("There is a problem").await;
        }
        self.enter(entries).await;
        self.browser.click(button).await;
        assert!(!self.browser.text().await.contains("There is a problem"), "{}", self.browser.text().await);
        // The answer to a POST may not have been kept, and then the form before it is the one to use.
        for _ in 0..2 {
            self.browser.client.back().await.unwrap();
            if !self.browser.text().await.contains("ERR_CACHE_MISS") {
                break;
            }
        }
    }

    /// For a form that shows what is stored: two saves of different things, with Back between them.
    async fn save_twice(
        &self,
        who: &Persona,
        address: &str,
        button: &str,
        mistake: Entry<'_>,
        first: &[Entry<'_>],
        second: Entry<'_>,
    ) {
        self.send_and_go_back(who, address, button, mistake, first).await;
        self.enter(&[second]).await;
        self.browser.click(button).await;
        let is_asked = async || self.browser.text().await.contains("after you opened the form");
        if !is_asked().await && self.browser.text().await.contains("There is a problem") {
            assert_eq!(self.came, Came::ByPost, "only that page comes back with the mistake in it");
            self.enter(first).await;
            self.browser.click(button).await;
        }
        if is_asked().await {
            self.browser.click(button).await;
        }
    }

    /// For a step that is taken once: sending it again after Back records nothing more, whatever the page then says.
    async fn take_once(&self, who: &Persona, address: &str, button: &str, mistake: Entry<'_>, entries: &[Entry<'_>]) {
        let before = self.events().await;
        self.send_and_go_back(who, address, button, mistake, entries).await;
        let recorded = self.events().await;
        assert!(recorded > before, "{address} recorded nothing");
        if self.browser.offers(button).await {
            self.browser.click(button).await;
        }
        assert_eq!(self.events().await, recorded, "{address}: {}", self.browser.text().await);
        assert!(!self.browser.text().await.contains("Something went wrong"), "{address}");
    }

    async fn events(&self) -> i64 {
        sqlx::query_scalar("SELECT count(*) FROM events").fetch_one(&mut self.app.sql().await).await.unwrap()
    }

    async fn ask(&self, number: Number, about: (&str, serde_json::Value), name: &str) -> String {
        let body = json!({"name": name, "email": "sam@example.com", about.0: about.1});
        let lead = Program::of(&self.app, self.app.lead()).await;
        lead.post(&format!("/evaluations/{number}/asks"), &body).await.is(201)["link"].as_str().unwrap().into()
    }
}

const NO_MISTAKE: Entry<'static> = ("", "");

fn page(number: Number, rest: &str) -> String {
    format!("/evaluations/{}/{rest}", number.0)
}

async fn settings(tour: &Tour) {
    let (app, admin) = (&tour.app, tour.app.admin());
    let (blank, name) = (("What is your org", " "), [("What is your org", "Made-up Labs")]);
    tour.save_twice(admin, "/admin/organisation", "Save", blank, &name, ("Which time zone", "Asia/Tokyo")).await;
    let saved = organisation::read(&app.store).await.unwrap();
    assert_eq!((saved.name.as_str(), saved.time_zone.name()), ("Made-up Labs", "Asia/Tokyo"));

    let omar = app.auditor().account().id;
    let address = format!("/admin/people/{omar}");
    tour.save_twice(admin, &address, "Save", ("Name", " "), &[("Name", "Omar H.")], ("Reviewer", "")).await;
    let saved = accounts::find(&app.store, omar).await.unwrap();
    assert_eq!((saved.name.as_str(), saved.roles.len()), ("Omar H.", 2));

    let hook = [("Name", "Chat"), ("Address", "http://127.0.0.1:9/"), ("Data", "")];
    tour.take_once(admin, "/admin/webhooks/new", "Save the webhook", ("Name", " "), &hook).await;
    let address = format!("{}/edit", admin.get("/admin/webhooks").await.follow("Chat").await.url.path());
    tour.save_twice(admin, &address, "Save the webhook", ("Name", " "), &[("Name", "Pipeline")], ("Switched off", ""))
        .await;
    let saved = admin.get(&address).await.form("Save the webhook");
    assert_eq!((saved.value("Name"), saved.is_ticked("Switched off")), ("Pipeline", true));

    let address = "/account/notifications";
    let topics = app.lead().get(address).await.texts("main .option");
    let [first, second] = [0, 1].map(|at| &topics[at][..topics[at].len().min(12)]);
    tour.save_twice(app.lead(), address, "Save", NO_MISTAKE, &[(first, "")], (second, "")).await;
    assert!(!app.lead().get(address).await.form("Save").is_ticked(first));

    let invitee = [("Name", "Noor Aziz"), ("E-mail", "noor@example.com"), ("Lead", "")];
    tour.take_once(admin, "/admin/people", "Invite", ("Name", " "), &invitee).await;
    tour.take_once(admin, "/account/tokens", "Make the token", NO_MISTAKE, &[("What is it for", "Pipeline")]).await;
    tour.take_once(admin, "/admin/asking", "Save", NO_MISTAKE, &[("Require a yes", "")]).await;
    app.configure(|settings| settings.requires_data_yes = false).await;
}

async fn review(tour: &Tour) {
    let (app, lead, reviewer) = (&tour.app, tour.app.lead(), tour.app.reviewer());
    let number = lead.create(training().without("reference")).await;
    let comment = [("Your comment", "Why so long?")];
    tour.take_once(lead, &page(number, "discussion"), "Comment", ("Your comment", " "), &comment).await;
    let ask = [("Who knows", "Sam Okafor"), ("Their e-mail", "sam@example.com"), ("Exit path", "")];
    tour.take_once(lead, &page(number, "ask"), "Ask", ("Who knows", " "), &ask).await;

    let link = tour.ask(number, ("paths", json!(["rows[0].exit"])), "Sam Okafor").await + "?change";
    let label = |name: &str| format!("label[for='{name}']");
    let survey = lead.get(&link).await;
    let [place, kept] =
        ["row.r1-1.exit:stored_at", "row.r1-1.exit:artifact"].map(|name| survey.texts(&label(name)).concat());
    let first = [(place.as_str(), "s3://models/support")];
    tour.save_twice(lead, &link, "Send the answers", (&place, "TBD"), &first, (&kept, "The adapter weights")).await;
    let exit = app.record(number).await.content.rows.remove(0).exit;
    assert_eq!([exit.stored_at, exit.artifact], ["s3://models/support", "The adapter weights"]);

    tour.take_once(lead, &format!("/evaluations/{}", number.0), "Send for review", NO_MISTAKE, &[]).await;
    tour.take_once(reviewer, &page(number, "review"), "Approve", NO_MISTAKE, &[("Note with", "Fine")]).await;
    tour.take_once(lead, &page(number, "cancel"), "Cancel the rental", ("Why", " "), &[("Why", "Not needed")]).await;

    let number = lead.submit(training().without("rows[0].exit.stored_at")).await;
    let note = [("Anything else", "Nearly")];
    tour.take_once(reviewer, &page(number, "send-back"), "Send back", NO_MISTAKE, &note).await;
    tour.take_once(lead, &page(number, "withdraw"), "Withdraw", NO_MISTAKE, &[("Why", "Done in house")]).await;
    let number = lead.submit(training()).await;
    tour.take_once(reviewer, &page(number, "decline"), "Decline", ("Why", " "), &[("Why", "Too dear")]).await;

    let link = app.admin().post("/admin/asking/request-link", &[]).await.texts(".secret code").concat();
    let request = [("What do you need", "Speech model"), ("Your name", "Kai Berg"), ("Your e-mail", "kai@example.com")];
    tour.take_once(lead, &link, "Send the request", ("Your name", " "), &request).await;
    let request = Number(number.0 + 1);
    tour.take_once(lead, &page(request, "dismiss"), "Dismiss", NO_MISTAKE, &[]).await;
}

async fn rental(tour: &Tour) {
    let (app, lead) = (&tour.app, tour.app.lead());
    let number = app.approved(reserved().with("rows[0].exit.deleted_by", "Sam Okafor")).await;
    let link = tour.ask(number, ("duty", json!("r1-1.delete")), "Sam Okafor").await;
    app.set_date(date!(2027 - 02 - 15));
    let duty = |rest: &str| page(number, &format!("duties/r1-1.{rest}"));
    let proof = [("On which day", "2027-02-14"), ("File", concat!(env!("CARGO_MANIFEST_DIR"), "/LICENSE-MIT"))];
    let too_late = ("On which day", "2027-03-01");

    let to = [("Who takes it", "Lena Roth")];
    tour.take_once(lead, &duty("stop/hand-over"), "Hand over", ("Who takes it", " "), &to).await;
    tour.take_once(lead, &duty("stop"), "Confirm the stop", too_late, &proof).await;
    tour.take_once(lead, &link, "Confirm the deletion", too_late, &proof).await;
    let attached = app.record(number).await.state.evidence.attachments;
    assert_eq!(Vec::from_iter(attached.iter().map(|it| &it.file.name)), ["LICENSE-MIT"; 2], "Confirm takes the proof");
    let correction = [("On which day", "2027-02-13"), ("Why", "Typo")];
    tour.take_once(lead, &duty("stop/correct"), "Correct the day", too_late, &correction).await;
    let later = [("On which day", "2027-03-09"), ("Why", "Holiday")];
    tour.take_once(lead, &duty("check/new-date"), "Set the new date", ("Why", " "), &later).await;

    let useful = "How many hours were useful";
    let (address, button) = (page(number, "actuals/r1-1"), "Record what was used");
    tour.save_twice(lead, &address, button, (useful, "many"), &[(useful, "900")], ("How much money", "4000")).await;
    let used = app.record(number).await.state.rental.actuals.into_values().next().unwrap().figures;
    assert_eq!((used.useful, used.spent.map(|spent| spent.amount)), (Some(900.into()), Some(4000.into())));

    let invoice = [
        ("Which provider", "Provider A"),
        ("What is the invoice", "2027-0311"),
        ("First day", "2027-02-01"),
        ("Last day", "2027-02-14"),
        ("Amount for GPUs", "4000"),
        ("Currency", "USD"),
    ];
    tour.browser.goto("/spend/invoice").await;
    tour.browser.fill("The invoice", proof[1].1).await;
    tour.browser.click("Continue").await;
    let address = tour.browser.client.current_url().await.unwrap();
    tour.take_once(lead, address.path(), "Add the invoice", ("Amount for GPUs", "much"), &invoice).await;
}

async fn tour(forms: impl AsyncFn(&Tour), javascript: JavaScript, cache: BackCache) {
    for came in [Came::ByPost, Came::ByGet] {
        println!("{came:?}");
        let app = app_with_local_webhooks().await;
        let browser = Browser::open_with(&app.app.public_url, javascript, cache).await;
        forms(&Tour { app, browser, came }).await;
    }
}

macro_rules! tests {
    ($($name:ident: $forms:ident, $javascript:ident, $cache:ident;)+) => {$(
        #[tokio::test]
        #[ignore = "needs Chromium"]
        async fn $name() {
            tour($forms, JavaScript::$javascript, BackCache::$cache).await;
        }
    )+};
}

tests! {
    review_with_javascript_with_the_cache: review, On, On;
    review_with_javascript_without_the_cache: review, On, Off;
    review_without_javascript_with_the_cache: review, Off, On;
    review_without_javascript_without_the_cache: review, Off, Off;
    rental_with_javascript_with_the_cache: rental, On, On;
    rental_with_javascript_without_the_cache: rental, On, Off;
    rental_without_javascript_with_the_cache: rental, Off, On;
    rental_without_javascript_without_the_cache: rental, Off, Off;
    settings_with_javascript_with_the_cache: settings, On, On;
    settings_with_javascript_without_the_cache: settings, On, Off;
    settings_without_javascript_with_the_cache: settings, Off, On;
    settings_without_javascript_without_the_cache: settings, Off, Off;
}
