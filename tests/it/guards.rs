//! What holds for every route: who may use it, what it refuses, and that users' text stays text.

use rentgate::{
    domain::{access::Role, field::Kind},
    web::{self, Access, Rule},
};
use reqwest::Method;
use serde_json::json;

use crate::support::{Persona, TestApp, reserved, training};

pub const MARKUP: &str = "\"'></textarea><script>alert(1)</script><img src=x onerror=alert(1)>\u{202E}";

/// A route's path with a plausible value in each of its places.
pub fn address(rule: &Rule) -> String {
    let fill = |step: &str| match step {
        "{number}" | "{version}" => "1".to_owned(),
        "{row}" => "r1-1".into(),
        "{page}" | "{part}" => "row.r1-1.quote.q1-1".into(),
        "{duty}" => "r1-1.stop".into(),
        _ if step.starts_with('{') => uuid::Uuid::nil().to_string(),
        _ => step.into(),
    };
    rule.path.split('/').map(fill).collect::<Vec<_>>().join("/")
}

pub fn pages() -> impl Iterator<Item = Rule> {
    web::rules().into_iter().filter(|rule| !rule.path.starts_with("/api/") && rule.path != "/sign-out")
}

#[test]
fn every_route_has_a_rule() {
    let mut lines: Vec<_> = web::rules()
        .iter()
        .map(|rule| format!("{:64} {:5} {:?}", rule.path, rule.method.as_str(), rule.access))
        .collect();
    lines.sort();
    insta::assert_snapshot!(lines.join("\n"));
}

#[tokio::test]
async fn every_rule_is_enforced() {
    let app = TestApp::start().await;
    app.approved(training()).await;

    for rule in web::rules().iter().filter(|rule| !matches!(rule.access, Access::Anyone | Access::Link(_))) {
        let ask = async |person: &Persona| person.request(rule.method.clone(), &address(rule)).send().await.unwrap();
        let reply = ask(&app.stranger()).await;
        let sent_to_sign_in = reply.headers().get("location").is_some_and(|to| to.as_bytes().starts_with(b"/sign-in"));
        assert!(reply.status() == 401 || sent_to_sign_in, "{rule:?} answers a stranger {}", reply.status());

        let Access::With(permission) = rule.access else { continue };
        for person in [app.lead(), app.reviewer(), app.auditor(), app.admin()] {
            // A session is no token, so the API does not know them at all.
            let refusal = if rule.path.starts_with("/api/") { 401 } else { 403 };
            if !person.account().may(permission) {
                assert_eq!(ask(person).await.status(), refusal, "{rule:?} for {}", person.account().name);
            }
        }
    }
}

#[tokio::test]
async fn a_form_from_another_site_is_refused_and_not_offered_again() {
    let app = TestApp::start().await;

    for (header, value) in
        [("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site"), ("origin", "https://other.example")]
    {
        let request = app
            .lead()
            .request(Method::POST, "/evaluations/new")
            .header(header, value)
            .form(&[("about:title", "Planted")]);
        let reply = app.lead().send(request).await;
        assert_eq!((reply.status, reply.body().contains("Planted")), (403, false));
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
    }
    let at_the_api = app.lead().request(Method::POST, "/api/v1/evaluations").header("sec-fetch-site", "cross-site");
    assert_eq!(app.lead().send(at_the_api.body("{}")).await.status, 401);
    app.lead().get("/evaluations").await.assert_shows("No evaluations yet");
}

#[test]
fn a_route_that_reads_an_uploaded_file_has_the_time_for_it() {
    let reading: Vec<_> = web::rules().into_iter().filter(|rule| rule.path.contains("{upload}")).collect();

    assert!(!reading.is_empty() && reading.iter().all(|rule| rule.is_slow), "{reading:#?}");
}

#[tokio::test]
async fn markup_in_any_field_stays_text_on_every_page() {
    let app = TestApp::start().await;
    let everyone = app.person(&format!("Eve {MARKUP}"), Role::ALL).await;
    let mut draft = reserved().with("claims", json!([{}]));
    for sheet in draft.evaluation().parts() {
        for field in
            sheet.fields().iter().filter(|field| matches!(field.kind, Kind::Line | Kind::Paragraph | Kind::Person))
        {
            draft = draft.with(&sheet.path_of(field.key), MARKUP);
        }
    }
    app.approved(draft).await;

    for rule in pages().filter(|rule| rule.method == Method::GET) {
        let page = everyone.get(&address(&rule)).await;
        assert!(page.status < 500, "{rule:?}");
        if page.header("content-type").starts_with("text/html") {
            assert!(page.header("content-security-policy").contains("default-src 'none'"), "{rule:?}");
            assert_eq!(page.texts("script:not([src]), [onerror], [style]"), [""; 0], "{rule:?}");
        }
    }
}

#[tokio::test]
async fn limits_hold_just_above_and_not_just_below() {
    let app = TestApp::start().await;
    let number = app.lead().create(training().with("rows", vec![training().0["rows"][0].clone(); 199])).await;
    let title = app.lead().open(number, "/edit/about").await.form("Save and close");

    assert_eq!(title.clone().fill("What do you call", &"李".repeat(2_000)).send().await.status, 200);
    let too_long = title.clone().fill("What do you call", &"李".repeat(2_001)).send().await;
    assert_eq!(too_long.errors(), ["This is 2001 characters long. Shorten it to 2000 or fewer"]);
    let too_large = title.fill("What do you call", &"x".repeat(4 << 20)).send().await;
    assert_eq!(too_large.errors(), ["A form holds at most 4 MB. Go back and shorten it."]);

    let add_a_row = async || app.lead().open(number, "").await.follow("Add a row").await;
    assert_eq!(add_a_row().await.form("Save").send().await.status, 200);
    assert_eq!(add_a_row().await.errors(), ["201 entries are too many. The most is 200"]);
}
