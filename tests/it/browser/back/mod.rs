//! Every form that writes, sent again after Back in Chromium. A save changes only what the person changed, and a step
//! is taken once. Each tour goes with the back/forward cache or without, and with the script or without.

mod accounts;
mod asks;
mod files;
mod policy;
mod rental;
mod review;
mod settings;
mod tour;

use std::{collections::BTreeSet, panic::AssertUnwindSafe};

use futures_util::{FutureExt, future::LocalBoxFuture};
use rentgate::web;

use self::tour::{Came, Tour};
use crate::support::{BackCache, JavaScript};

const NOT_ON_THE_TOUR: [&str; 5] = [
    // The editor's, which `writing::browser_history` tries in the same ways.
    "/compare",
    "/evaluations/new",
    "/evaluations/{number}/edit/{page}",
    // These two only lead to a sign-in.
    "/account/single-sign-on",
    "/sign-in/demo",
];

type Part = fn(&Tour) -> LocalBoxFuture<'_, ()>;

/// Goes on after a part that fails, so that one run names them all.
async fn tour(came: Came, javascript: JavaScript, cache: BackCache) {
    let mut sent = BTreeSet::from(NOT_ON_THE_TOUR);
    let mut failed = Vec::new();
    let parts: [(&str, Part); 7] = [
        ("accounts", |tour| accounts::forms(tour).boxed_local()),
        ("asks", |tour| asks::forms(tour).boxed_local()),
        ("files", |tour| files::forms(tour).boxed_local()),
        ("policy", |tour| policy::forms(tour).boxed_local()),
        ("rental", |tour| rental::forms(tour).boxed_local()),
        ("review", |tour| review::forms(tour).boxed_local()),
        ("settings", |tour| settings::forms(tour).boxed_local()),
    ];
    // For a quicker run while mending one: `RENTGATE_BACK_PARTS=files,policy`.
    let only = std::env::var("RENTGATE_BACK_PARTS").ok();
    for wanted in only.iter().flat_map(|only| only.split(',')) {
        assert!(parts.iter().any(|(name, _)| *name == wanted), "no part is called {wanted:?}");
    }
    for (name, part) in parts.into_iter().filter(|(name, _)| only.as_ref().is_none_or(|only| only.contains(name))) {
        // With a mail server, the other parts' links would be sent and not shown.
        let tour = Tour::start(came, javascript, cache, name == "settings").await;
        if AssertUnwindSafe(part(&tour)).catch_unwind().await.is_err() {
            failed.push(name);
        }
        sent.extend(tour.routes_sent());
    }

    assert!(failed.is_empty(), "these parts failed, as described above: {failed:?}");
    let forms = web::rules().into_iter().filter(|rule| rule.method == "POST" && !rule.path.starts_with("/api/"));
    let left_out: Vec<_> = forms.map(|rule| rule.path).filter(|route| !sent.contains(route)).collect();
    assert!(only.is_some() || left_out.is_empty(), "these forms need a place on the tour: {left_out:?}");
}

macro_rules! tests {
    ($($name:ident: $came:ident, $javascript:ident, $cache:ident;)+) => {$(
        #[tokio::test]
        #[ignore = "needs Chromium"]
        async fn $name() {
            tour(Came::$came, JavaScript::$javascript, BackCache::$cache).await;
        }
    )+};
}

tests! {
    after_a_get_with_javascript_with_the_cache: ByGet, On, On;
    after_a_get_with_javascript_without_the_cache: ByGet, On, Off;
    after_a_get_without_javascript_with_the_cache: ByGet, Off, On;
    after_a_get_without_javascript_without_the_cache: ByGet, Off, Off;
    after_a_post_with_javascript_with_the_cache: ByPost, On, On;
    after_a_post_with_javascript_without_the_cache: ByPost, On, Off;
    after_a_post_without_javascript_with_the_cache: ByPost, Off, On;
    after_a_post_without_javascript_without_the_cache: ByPost, Off, Off;
}
