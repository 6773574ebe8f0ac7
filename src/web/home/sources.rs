//! Where the lines of Home come from. Within one urgency they keep the order in which they are gathered here.

use std::collections::HashSet;

use time::OffsetDateTime;

use super::{Entry, Urgency};
use crate::{
    domain::{
        access::Permission,
        ask::Status,
        calendar::{format_date, format_days},
        cost::words::{self, whole_money},
        listed::Listed,
        record::{Record, ReviewState},
        rental::{Holder, Timing},
    },
    paths::{self, Tab},
    store::{
        asks::{
            lists::{self, ListedAsk},
            requests::MAX_NEW_REQUESTS,
        },
        duties::{self, OpenDuty},
        listing::{self, Filter},
        noes,
        spend::{
            flags::{self, Raised},
            no_record::NoRecord,
        },
    },
    web::{
        Result, Viewer,
        asking::{NOT_DELIVERED, waiting_tag},
        list::waiting,
        status,
    },
};

/// Of each kind that has a page of its own for the rest.
const MOST: usize = 20;

pub async fn all(viewer: &Viewer) -> Result<Vec<Entry>> {
    let mut entries = noes(viewer).await?;
    entries.extend(duties(viewer).await?);
    if viewer.may(Permission::Write) {
        let mut flags = flags::raised(viewer.store(), Some(viewer.account.id), MOST as i64).await?;
        // One line for each rental is enough to lead there.
        flags.sort_by_key(|flag| (flag.number, !flag.kind.is_alarming(), flag.kind));
        flags.dedup_by_key(|flag| flag.number);
        entries.extend(flags.into_iter().map(of_flag));
        entries.extend(viewer.app.spend_with_no_record.latest().map(of_spend));
    }
    entries.extend(records(viewer).await?);
    entries.extend(asks(viewer).await?);
    Ok(entries)
}

/// Without a mail server, this is how a lead and the reviewers hear of a no.
async fn noes(viewer: &Viewer) -> Result<Vec<Entry>> {
    if !viewer.may(Permission::Discuss) {
        return Ok(Vec::new());
    }
    let me = viewer.account.id;
    let entry = |record: Record| {
        let no = record.noes_on_rental().into_iter().max_by_key(|no| no.is_own)?;
        let (urgency, what) =
            if no.is_own { (Urgency::Alarm, "A no to its data") } else { (Urgency::Stuck, "A no elsewhere") };
        (no.is_own || record.state.lead.id == me).then(|| Entry {
            urgency,
            what: what.into(),
            number: Some(record.number),
            title: record.title().into(),
            note: no.sentence,
            when: String::new(),
            link: Tab::Rental.of(&record.number),
        })
    };
    let rentals = noes::on_rentals(viewer.store(), me, viewer.may(Permission::Decide), MOST as i64).await?;
    Ok(rentals.into_iter().filter_map(entry).collect())
}

async fn duties(viewer: &Viewer) -> Result<Vec<Entry>> {
    let mine = if viewer.may(Permission::Write) { duties::Scope::Followed } else { duties::Scope::Own };
    let wanted = [(mine, Some(viewer.today())), (duties::Scope::Stranded, None)];
    let mut found = Vec::new();
    for (scope, near) in wanted.into_iter().filter(|(scope, _)| viewer.may(scope.permission())) {
        let filter = duties::Filter { scope, near, after: None, most: MOST };
        found.extend(duties::open(viewer.store(), &viewer.account, &filter).await?);
    }
    found.sort_by_key(|duty| (duty.due, duty.number, duty.row_number, duty.id.kind));
    found.dedup_by(|one, other| (one.number, &one.id) == (other.number, &other.id));
    Ok(found.into_iter().map(|duty| of_duty(viewer, duty)).collect())
}

fn of_duty(viewer: &Viewer, duty: OpenDuty) -> Entry {
    let timing = Timing::of_open(duty.due, viewer.today_in(duty.time_zone));
    let by = format_date(duty.due);
    let (urgency, note) = match duty.holder {
        Holder::Account(id) if id == viewer.account.id => (Urgency::Due, format!("You, by {by}")),
        Holder::Deactivated => (Urgency::Stuck, format!("{}’s account is deactivated. Hand it over", duty.assignee)),
        // Nothing happens unless the lead asks them, or confirms it for them.
        Holder::Nobody => (Urgency::Due, format!("{}, who has no account, by {by}", duty.assignee)),
        Holder::Account(_) => (Urgency::WithOthers, format!("{}, by {by}", duty.assignee)),
    };
    Entry {
        urgency: if timing.is_late() { Urgency::Alarm } else { urgency },
        what: duty.id.kind.to_string(),
        number: Some(duty.number),
        title: if duty.row_number > 1 { format!("{}, row {}", duty.title, duty.row_number) } else { duty.title },
        note,
        when: timing.to_string(),
        link: paths::duty_link(duty.number, &duty.id),
    }
}

fn of_flag(flag: Raised) -> Entry {
    let urgency = if flag.kind.is_alarming() { Urgency::Alarm } else { Urgency::Due };
    let Raised { number, title, summary: note, .. } = flag;
    Entry {
        urgency,
        what: flag.kind.to_string(),
        number: Some(number),
        title,
        note,
        when: String::new(),
        link: Tab::Rental.of(&number),
    }
}

fn of_spend(NoRecord { days, costs }: NoRecord) -> Entry {
    Entry {
        urgency: Urgency::Stuck,
        what: "Spend with no record".into(),
        number: None,
        title: words::list(costs.each().map(whole_money)),
        note: format!("Billed for {days}. Match it to its evaluation, start one, or stop it"),
        when: String::new(),
        link: format!("/spend?from={}&to={}#unapproved", days.first, days.last),
    }
}

async fn records(viewer: &Viewer) -> Result<Vec<Entry>> {
    let me = Some(viewer.account.id);
    let mine = |state| Filter { lead: me, ..waiting(state) };
    let orphaned = Filter { without_lead: true, ..waiting(ReviewState::SentBack) };
    // A signed contract stays a draft for good. Its duties speak for it.
    let drafts = Filter { without_signed: true, ..mine(ReviewState::Draft) };
    let asked_of_me = Filter { requested_reviewer: me, ..viewer.queue() };
    let all = [
        (Permission::Write, Urgency::Stuck, "Sent back to you", mine(ReviewState::SentBack)),
        (Permission::Write, Urgency::Stuck, "Its lead has left", orphaned),
        (Permission::Decide, Urgency::Stuck, "You were asked to review", asked_of_me),
        (Permission::Decide, Urgency::Due, "Review", viewer.queue()),
        (Permission::Write, Urgency::WithOthers, "Sent for review", mine(ReviewState::InReview)),
        (Permission::Write, Urgency::Draft, "Draft", drafts),
    ];
    let wanted = all.into_iter().filter(|(permission, ..)| viewer.may(*permission));
    let (kinds, filters): (Vec<_>, Vec<_>) = wanted.map(|(_, urgency, what, filter)| ((urgency, what), filter)).unzip();
    let lists = listing::first_of_each(viewer.store(), &filters, MOST).await?;

    let mut entries = Vec::new();
    let mut shown = HashSet::new();
    for ((urgency, what), items) in kinds.into_iter().zip(lists) {
        let unseen = items.into_iter().filter(|item| shown.insert(item.number));
        entries.extend(unseen.map(|item| of_record(viewer, item, urgency, what)));
    }
    Ok(entries)
}

fn of_record(viewer: &Viewer, item: Listed, urgency: Urgency, what: &str) -> Entry {
    let amount = item.amount.single().map(whole_money);
    let remarks = status::Status::listed(&item, viewer.today()).remarks().map(String::from);
    let facts = remarks.chain(amount).chain([item.team]).filter(|fact| !fact.is_empty());
    Entry {
        urgency,
        what: what.into(),
        number: Some(item.number),
        title: item.title,
        note: Vec::from_iter(facts).join(" · "),
        when: age(viewer, item.in_state_since),
        link: Tab::Overview.of(&item.number),
    }
}

async fn asks(viewer: &Viewer) -> Result<Vec<Entry>> {
    let scopes: &[_] = if viewer.may(Permission::Write) {
        &[lists::Scope::AskedOfMe, lists::Scope::NewRequests, lists::Scope::Followed]
    } else if viewer.may(Permission::Answer) {
        &[lists::Scope::AskedOfMe]
    } else {
        return Ok(Vec::new());
    };
    // Home is the only list of them, so it is long enough for every new request.
    let asks = lists::list(viewer.store(), &viewer.account, scopes, viewer.today(), MAX_NEW_REQUESTS).await?;
    Ok(asks.into_iter().map(|ask| of_ask(viewer, ask)).collect())
}

fn of_ask(viewer: &Viewer, ask: ListedAsk) -> Entry {
    let scope = ask.scope;
    let about = format!("{} about {}", ask.name, ask.label);
    let (urgency, what, note) = match (scope, ask.status) {
        (lists::Scope::AskedOfMe, _) => (
            Urgency::Stuck,
            "Answer",
            format!("{} asks about {}, by {}", ask.maker_name, ask.label, format_date(ask.due)),
        ),
        (lists::Scope::NewRequests, _) => (Urgency::Due, "New request", format!("From {}", ask.name)),
        (_, Status::Waiting) if ask.is_undelivered => (Urgency::Stuck, NOT_DELIVERED, about),
        (_, Status::Waiting) => (Urgency::WithOthers, "Asked", about),
        (_, Status::Answered) if ask.is_a_no => (Urgency::Stuck, "Said no", about),
        (_, Status::Answered) => (Urgency::Due, ask.status.label(), about),
        (_, Status::Redirected | Status::Ended) => (Urgency::Stuck, ask.status.label(), about),
    };
    let is_awaited = ask.status == Status::Waiting && !ask.is_undelivered && scope != lists::Scope::NewRequests;
    let asked_on = viewer.organisation.time_zone.date_at(ask.since);
    let when = if is_awaited { waiting_tag(asked_on, ask.due, viewer.today()).1 } else { age(viewer, ask.since) };
    let link = match scope {
        lists::Scope::AskedOfMe => paths::answer_link(ask.number, ask.id),
        lists::Scope::NewRequests | lists::Scope::Followed => Tab::Overview.of(&ask.number),
    };
    Entry { urgency, what: what.into(), number: Some(ask.number), title: ask.title, note, when, link }
}

fn age(viewer: &Viewer, since: OffsetDateTime) -> String {
    match (viewer.today() - viewer.organisation.time_zone.date_at(since)).whole_days() {
        ..=0 => "Today".into(),
        1 => "Yesterday".into(),
        days => format!("{} ago", format_days(days)),
    }
}
