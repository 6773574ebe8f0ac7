//! Asking someone.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::offers::{self, SingleFields, suggested_person};
use crate::{
    domain::{
        access::Permission,
        ask::{self, NewAsk, Purpose, Status, USUAL_WAIT, Wanted},
        calendar::format_date,
        field::Kind,
        record::{Command, Number, Record},
        text::comparison_key,
    },
    paths::{self, Tab},
    store::{
        accounts,
        asks::{self, Made},
        duties, writer,
    },
    web::{Error, Form, Page, Result, Routes, Viewer, done, input::Control, once},
};

pub fn routes() -> Routes {
    Routes::default().form("/evaluations/{number}/ask", Permission::Write, show, send)
}

#[derive(Template)]
#[template(path = "asking/form.html")]
struct AskForm<'a> {
    form: &'a Form,
    wanted: &'a Wanted,
    back: String,
    /// What can be ticked.
    offered: Control,
    single_fields: Vec<SingleFields>,
    names: Control,
    sends_mail: bool,
    requires_yes: bool,
}

/// The one time that a link is shown.
#[derive(Template)]
#[template(path = "asking/link.html")]
pub(super) struct LinkPage<'a> {
    pub name: &'a str,
    pub link: String,
    pub expiry: String,
    pub is_mailed: bool,
    pub back: String,
}

impl<'a> LinkPage<'a> {
    pub(super) fn of(viewer: &Viewer, made: &'a Made, back: String) -> Option<Self> {
        let ask = made.record.state.asks.get(made.id)?;
        Some(Self {
            name: &ask.to.name,
            link: viewer.app.url(&paths::ask_link(made.secret.as_ref()?)),
            expiry: format_date(made.record.expiry(ask)),
            is_mailed: viewer.app.notifier.sends_mail(),
            back,
        })
    }
}

fn read_wanted(form: &Form) -> Result<Wanted> {
    let wanted = match (form.text("copy"), form.text("duty")) {
        ("", "") => form.all("paths").map(str::parse).collect::<Result<_, String>>().map(Wanted::Fields),
        ("", duty) => duty.parse().map(Wanted::Duty),
        (row, _) => row.parse().map(Wanted::Copy),
    };
    wanted.map_err(|_| Error::NotFound)
}

fn way_back(record: &Record, wanted: &Wanted) -> String {
    match wanted {
        Wanted::Duty(duty) => paths::duty_link(record.number, duty),
        _ => Tab::Overview.of(&record.number),
    }
}

/// The addresses behind each name: those of active accounts, and of whoever this record has asked.
async fn known_people(viewer: &Viewer, record: &Record) -> Result<BTreeMap<String, BTreeSet<String>>> {
    let accounts = accounts::all(viewer.store()).await?.into_iter().filter(|account| account.active);
    let asked = record.state.asks.all.iter().filter(|ask| !ask.is_withdrawn).map(|ask| &ask.to);
    let people = accounts.map(|it| (it.name, it.email)).chain(asked.map(|it| (it.name.clone(), it.email.clone())));
    let mut known = BTreeMap::<_, BTreeSet<_>>::new();
    for (name, email) in people {
        known.entry(name).or_default().insert(email);
    }
    Ok(known)
}

/// Fills in an address that was left empty, if the name leaves no doubt.
async fn complete_address(viewer: &Viewer, record: &Record, form: &mut Form) -> Result<()> {
    let name = form.text("name").trim().to_owned();
    let known = known_people(viewer, record).await?;
    let namesakes = known.iter().filter(|(other, _)| comparison_key(other) == comparison_key(&name));
    match &Vec::from_iter(namesakes.flat_map(|(_, addresses)| addresses))[..] {
        _ if form.optional("email").is_some() => {}
        [only] => form.set("email", only),
        _ if name.contains('@') => form.set("email", &name),
        _ => {}
    }
    Ok(())
}

async fn page(viewer: &Viewer, record: &Record, wanted: &Wanted, form: &Form) -> Result<Page> {
    let (title, chosen) = match wanted {
        Wanted::Fields(fields) => ("Ask someone".into(), &fields[..]),
        Wanted::Duty(_) => (format!("Ask {} to confirm it", form.text("name")), &[][..]),
        _ => (format!("Ask {} for a yes or no", form.text("name")), &[][..]),
    };
    let body = AskForm {
        form,
        wanted,
        back: way_back(record, wanted),
        offered: Control::Options("checkbox", offers::items(&record.content, chosen)),
        single_fields: offers::single_fields(&record.content, chosen),
        names: Control::Suggest(known_people(viewer, record).await?.into_keys().collect()),
        sends_mail: viewer.app.notifier.sends_mail(),
        requires_yes: viewer.organisation.requires_data_yes,
    };
    Ok(viewer.step_page(record, &title, &body).with_form(form))
}

/// The address says what to ask, or with `instead` which ask to make again.
async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let mut form = query.with("due", record.today(&viewer.context()).saturating_add(USUAL_WAIT));
    if let Some(earlier) = form.parse("instead").and_then(|id| record.state.asks.get(id)) {
        refill(&mut form, earlier);
    }
    let wanted = read_wanted(&form)?;
    match &wanted {
        Wanted::Fields(_) => record.require_askable()?,
        _ => {
            record.purpose_of(&wanted, &duties::directory(viewer.store(), &record).await?)?;
        }
    }
    match &wanted {
        Wanted::Copy(row) => form.set("name", record.whom_to_ask(row).unwrap_or_default()),
        Wanted::Duty(duty) => form.set("name", &record.require_duty(duty)?.assignee.name),
        _ if form.has("name") => {}
        _ => form.set("name", record.request().map_or("", |request| &request.to.name)),
    }
    if !matches!(wanted, Wanted::Fields(_)) {
        complete_address(&viewer, &record, &mut form).await?;
    }
    page(&viewer, &record, &wanted, &form).await
}

fn refill(form: &mut Form, earlier: &ask::Ask) {
    match &earlier.purpose {
        Purpose::Fields { fields } => fields.iter().for_each(|field| form.add("paths", field)),
        Purpose::Copy { row } => form.set("copy", row),
        Purpose::Duty { duty, .. } => form.set("duty", duty),
    }
    form.set("note", &earlier.note);
    match earlier.last_reply.as_ref().filter(|reply| reply.status == Status::Redirected) {
        Some(reply) => {
            let (name, email) = suggested_person(&reply.words);
            form.set("name", name);
            form.set("email", email);
        }
        None => {
            form.set("name", &earlier.to.name);
            form.set("email", &earlier.to.email);
        }
    }
}

async fn send(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let store = viewer.store();
    let record = viewer.record(number).await?;
    let request = viewer.secret_request(&form);
    let wanted = read_wanted(&form)?;
    complete_address(&viewer, &record, &mut form).await?;
    let to = form.addressee();
    let signs_in = asks::account_behind(store, &to.email).await?.is_some_and(|it| it.may(Permission::Answer));
    let is_mailed = viewer.app.notifier.sends_mail();
    let wants_link = form.has("link") || !(is_mailed || signs_in);
    let ask = NewAsk { wanted: wanted.clone(), to, note: form.text("note").into(), due: form.read("due", Kind::Date) };
    let made = match form.is_valid() {
        true => form.take_errors(asks::make(store, viewer.account.id, number, ask, wants_link, request).await)?,
        false => None,
    };
    let Some(made) = made else { return Ok(page(&viewer, &record, &wanted, &form).await?.into_response()) };

    let earlier = form.parse("instead").and_then(|id| made.record.state.asks.get(id));
    if let Some(earlier) = earlier.filter(|earlier| !earlier.is_withdrawn && earlier.id != made.id) {
        let withdraw = Command::Ask(ask::Command::Withdraw { ask: earlier.id });
        writer::change(store, viewer.account.id, number, withdraw, None).await?;
    }
    let back = way_back(&record, &wanted);
    let name = form.text("name").trim();
    Ok(match LinkPage::of(&viewer, &made, back.clone()) {
        Some(link) => viewer.step_page(&made.record, &format!("Pass this link to {name}"), &link).into_response(),
        None if is_mailed => done(&back, &format!("Asked {name}, by mail to {}.", form.text("email").trim())),
        None => done(&back, &format!("Asked {name}, who finds it on Home.")),
    })
}
