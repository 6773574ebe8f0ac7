//! The sections of Home about asks.

use askama::Template;

use super::waiting::{NOT_DELIVERED, waiting_tag};
use crate::{
    domain::{access::Permission, ask::Status, calendar::format_date},
    paths::{self, Tab},
    store::asks::{
        lists::{self, ListedAsk, Scope},
        requests::MAX_NEW_REQUESTS,
    },
    web::{Html, Result, Viewer, once},
};

/// Home is the only list of them, so it is long enough for every new request.
const SHOWN: usize = MAX_NEW_REQUESTS;

#[derive(Template)]
#[template(path = "asking/home.html")]
struct Sections<'a> {
    viewer: &'a Viewer,
    sections: Vec<(&'static str, Scope, Vec<ListedAsk>)>,
}

impl Sections<'_> {
    fn day(&self, ask: &ListedAsk) -> String {
        format_date(self.viewer.organisation.time_zone.date_at(ask.since))
    }

    fn tag(&self, ask: &ListedAsk) -> (&'static str, String) {
        match ask.status {
            Status::Waiting if ask.is_undelivered => ("bad", NOT_DELIVERED.into()),
            Status::Answered if ask.is_a_no => ("bad", "Said no".into()),
            Status::Waiting => {
                waiting_tag(self.viewer.organisation.time_zone.date_at(ask.since), ask.due, self.viewer.today())
            }
            Status::Answered => ("ok", ask.status.to_string()),
            Status::Redirected | Status::Ended => ("warn", ask.status.to_string()),
        }
    }

    fn link(&self, scope: &Scope, ask: &ListedAsk) -> String {
        match scope {
            Scope::AskedOfMe => paths::answer_link(ask.number, ask.id),
            Scope::NewRequests | Scope::Followed => Tab::Overview.of(&ask.number),
        }
    }
}

/// Empty if there is nothing to show.
pub async fn asks_for_home(viewer: &Viewer) -> Result<Html> {
    let wanted = [
        ("Asked of you", Scope::AskedOfMe, Permission::Answer),
        ("New requests", Scope::NewRequests, Permission::Write),
        ("People you asked", Scope::Followed, Permission::Write),
    ];
    let mut sections = Vec::new();
    for (heading, scope, _) in wanted.into_iter().filter(|&(.., permission)| viewer.may(permission)) {
        let asks = lists::list(viewer.store(), &viewer.account, scope, viewer.today(), SHOWN).await?;
        if !asks.is_empty() {
            sections.push((heading, scope, asks));
        }
    }
    Ok(Html::of(&Sections { viewer, sections })?)
}
