//! The admin's page about asking: the request link, whether a yes is required, and noes whose holder has left.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use time::OffsetDateTime;
use uuid::Uuid;

use super::form::LinkPage;
use crate::{
    domain::{
        access::Permission::Administer,
        ask::{Addressee, NewAsk, Wanted},
        calendar::format_date,
        organisation::Organisation,
        record::Number,
    },
    paths,
    store::{
        asks::{self, requests},
        noes::{self, BlockingNo},
    },
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

const PATH: &str = "/admin/asking";
const SUCCESSOR: &str = "/admin/asking/{number}/{objection}";
const SHOWN: i64 = 200;

pub fn routes() -> Routes {
    Routes::default()
        .form(PATH, Administer, show, save)
        .post("/admin/asking/request-link", Administer, make_link)
        .post("/admin/asking/revoke", Administer, revoke_link)
        .form(SUCCESSOR, Administer, show_successor, pass)
}

#[derive(Template)]
#[template(path = "asking/admin.html")]
struct AskingPage<'a> {
    viewer: &'a Viewer,
    form: &'a Form,
    link_made_at: Option<OffsetDateTime>,
    /// Known only at the moment that it is made.
    link: Option<String>,
    noes: Vec<BlockingNo>,
}

fn stored_form(organisation: &Organisation) -> Form {
    Form::default().with_tick("requires_yes", organisation.requires_data_yes).opened()
}

async fn page(viewer: &Viewer, form: &Form, link: Option<String>) -> Result<Page> {
    let link_made_at = requests::link_made_at(viewer.store()).await?;
    let noes = noes::blocking(viewer.store(), SHOWN).await?;
    Ok(viewer.admin_page(PATH, "Asking", &AskingPage { viewer, form, link_made_at, link, noes }).with_form(form))
}

async fn show(viewer: Viewer) -> Result<Page> {
    page(&viewer, &stored_form(&viewer.organisation), None).await
}

async fn save(viewer: Viewer, mut form: Form) -> Result<Response> {
    let requires_yes = form.has("requires_yes");
    let apply = |settings: &mut Organisation| {
        settings.requires_data_yes = requires_yes;
        Ok(())
    };
    viewer.save_settings(&mut form, stored_form, apply).await?;
    Ok(if form.is_valid() {
        done(PATH, "Saved the policy.")
    } else {
        page(&viewer, &form, None).await?.into_response()
    })
}

async fn make_link(viewer: Viewer, form: Form) -> Result<Page> {
    let mut administration = viewer.administer().await?;
    let secret = administration.make_request_link(viewer.secret_request(&form)).await?;
    administration.commit().await?;
    // A reload shows the same link, unless it has been replaced since.
    let is_current = requests::is_link(viewer.store(), &secret).await?;
    let link = is_current.then(|| viewer.app.url(&paths::request_link(&secret)));
    page(&viewer, &stored_form(&viewer.organisation), link).await
}

async fn revoke_link(viewer: Viewer) -> Result<Response> {
    let mut administration = viewer.administer().await?;
    administration.revoke_request_link().await?;
    administration.commit().await?;
    Ok(done(PATH, "The request link is switched off."))
}

#[derive(Template)]
#[template(path = "asking/successor.html")]
struct Successor<'a> {
    number: Number,
    holder: &'a Addressee,
    form: &'a Form,
}

async fn successor_page(viewer: &Viewer, (number, objection): (Number, Uuid), form: &Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let holder = &record.require_objection(objection)?.holder;
    Ok(viewer.admin_page(PATH, "Pass the question on", &Successor { number, holder, form }).with_form(form))
}

async fn show_successor(viewer: Viewer, Path(no): Path<(Number, Uuid)>) -> Result<Page> {
    successor_page(&viewer, no, &Form::default()).await
}

async fn pass(viewer: Viewer, Path((number, objection)): Path<(Number, Uuid)>, mut form: Form) -> Result<Response> {
    let request = viewer.secret_request(&form);
    let to = form.addressee();
    let ask = NewAsk { wanted: Wanted::Succession { objection }, to, note: form.text("note").into(), due: None };
    let wants_link = !viewer.app.notifier.sends_mail();
    let outcome = asks::make(viewer.store(), viewer.account.id, number, ask, wants_link, request).await;
    let Some(made) = form.take_errors(outcome)? else {
        return Ok(successor_page(&viewer, (number, objection), &form).await?.into_response());
    };
    Ok(match LinkPage::of(&viewer, &made, PATH.into()) {
        Some(link) => viewer.admin_page(PATH, "Pass this link on", &link).into_response(),
        None => done(PATH, &format!("Passed the question to {}.", form.text("name").trim())),
    })
}
