//! Confirming that two names are one provider, and undoing that.

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::frame::{self, OVERVIEW};
use crate::{
    domain::{
        access::Permission::{NameProviders, Read},
        provider::{ProviderNames, SameProvider},
    },
    store::providers,
    web::{Form, Page, Result, Routes, Viewer, done},
};

pub const PATH: &str = "/spend/providers";

pub fn routes() -> Routes {
    Routes::default().get(PATH, NameProviders, show).post(PATH, NameProviders, join).post(
        "/spend/providers/undo",
        NameProviders,
        part,
    )
}

#[derive(Template)]
#[template(path = "spend/providers.html")]
struct Names<'a> {
    names: ProviderNames,
    form: &'a Form,
    reads_spend: bool,
}

async fn page(viewer: &Viewer, form: &Form) -> Result<Page> {
    let body = Names { names: providers::read(viewer.store()).await?, form, reads_spend: viewer.may(Read) };
    let title = "Providers’ names";
    let page = if body.reads_spend {
        frame::step(viewer, OVERVIEW, title, &body)
    } else {
        viewer.admin_page(PATH, title, &body)
    };
    Ok(page.with_form(form))
}

/// A link from a bill's line fills in the name on the bill.
async fn show(viewer: Viewer, form: Form) -> Result<Page> {
    page(&viewer, &form).await
}

async fn join(viewer: Viewer, mut form: Form) -> Result<Response> {
    let outcome = async {
        let pair = SameProvider::new(form.text("provider"), form.text("other_provider"))?;
        providers::join(viewer.store(), viewer.account.id, pair.clone()).await.map(|()| pair)
    };
    let outcome = outcome.await;
    Ok(match form.take_errors(outcome)? {
        Some(pair) => done(PATH, &format!("{pair} now count as one provider.")),
        None => page(&viewer, &form).await?.into_response(),
    })
}

async fn part(viewer: Viewer, form: Form) -> Result<Response> {
    let pair = SameProvider::new(form.text("provider"), form.text("other_provider"))?;
    providers::part(viewer.store(), viewer.account.id, &pair).await?;
    Ok(done(PATH, &format!("Took back that {pair} are one provider.")))
}
