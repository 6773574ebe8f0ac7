//! The admin's list of people: inviting, changing roles, deactivating, resetting a password.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use crate::{
    domain::access::{Account, Permission::Administer, Role, email_key},
    notify::Purpose,
    secret::Secret,
    store::{
        accounts::{self, Administration},
        links::{self, Link},
    },
    web::{Form, Page, Result, Routes, Viewer, done, once},
};

pub const PEOPLE: &str = "/admin/people";

pub fn routes() -> Routes {
    Routes::default().form(PEOPLE, Administer, list, invite).form("/admin/people/{id}", Administer, show, update).post(
        "/admin/people/{id}/link",
        Administer,
        reset,
    )
}

#[derive(Template)]
#[template(path = "account/people.html")]
struct People<'a> {
    accounts: Vec<Account>,
    invited: BTreeMap<Uuid, bool>,
    shortage: Option<String>,
    issued: Option<Issued<'a>>,
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "account/person.html")]
struct PersonPage<'a> {
    account: &'a Account,
    sends_mail: bool,
    form: &'a Form,
}

struct Issued<'a> {
    account: &'a Account,
    /// None for a reset link that is mailed, with which the admin could otherwise sign in as its owner.
    link: Option<String>,
    mailed: bool,
}

async fn list_page(viewer: &Viewer, form: &Form, issued: Option<Issued<'_>>) -> Result<Page> {
    let accounts = accounts::all(viewer.store()).await?;
    let invited = links::invited(viewer.store()).await?;
    let shortage = shortage_of_reviewers(viewer).await?;
    Ok(viewer.admin_page(PEOPLE, "People", &People { accounts, invited, shortage, issued, form }).with_form(form))
}

/// Said where an admin can mend it, or a lead would be the first to find out.
pub async fn shortage_of_reviewers(viewer: &Viewer) -> Result<Option<String>> {
    Ok(viewer.organisation.policy.shortage_among(&accounts::reviewers(viewer.store()).await?))
}

async fn list(viewer: Viewer) -> Result<Page> {
    list_page(&viewer, &Form::default(), None).await
}

fn roles(form: &Form) -> BTreeSet<Role> {
    form.all("roles").filter_map(|role| role.parse().ok()).collect()
}

async fn invite(viewer: Viewer, mut form: Form) -> Result<Page> {
    let request = viewer.secret_request(&form);
    let mut administration = viewer.administer().await?;
    if administration.is_repeat(request.key).await? {
        drop(administration);
        return show_link(&viewer, &request.secret).await;
    }
    let added = administration.add(form.text("email"), form.text("name"), roles(&form), None).await;
    let Some(account) = form.take_errors(added)? else {
        drop(administration);
        return list_page(&viewer, &form, None).await;
    };
    issue_link(&viewer, &mut administration, &account, Purpose::Invitation, &request.secret).await?;
    administration.commit().await?;
    show_link(&viewer, &request.secret).await
}

async fn reset(viewer: Viewer, Path(id): Path<Uuid>, form: Form) -> Result<Page> {
    let request = viewer.secret_request(&form);
    let mut administration = viewer.administer().await?;
    let account = administration.account(id).await?;
    let purpose = if administration.is_entered(&account).await? { Purpose::Reset } else { Purpose::Invitation };
    let is_shown = purpose == Purpose::Invitation || !viewer.app.notifier.sends_mail();
    if !administration.is_repeat(request.key).await? {
        // The admin could work the request's secret out from their own session.
        let secret = if is_shown { request.secret.clone() } else { Secret::random() };
        issue_link(&viewer, &mut administration, &account, purpose, &secret).await?;
        if purpose == Purpose::Reset {
            administration.note_reset(&account, is_shown).await?;
        }
    }
    administration.commit().await?;
    if is_shown {
        return show_link(&viewer, &request.secret).await;
    }
    list_page(&viewer, &Form::default(), Some(Issued { account: &account, link: None, mailed: true })).await
}

async fn issue_link(
    viewer: &Viewer,
    administration: &mut Administration,
    account: &Account,
    purpose: Purpose,
    secret: &Secret,
) -> Result<()> {
    administration.issue_link_with(Some(account), secret).await?;
    if purpose == Purpose::Invitation {
        administration.note_invitation(account).await?;
    }
    Ok(viewer.app.notifier.send_link(administration.tx(), account, purpose, viewer.now).await?)
}

/// A double click or a reload comes here too, and sees the same link for as long as it works.
async fn show_link(viewer: &Viewer, secret: &Secret) -> Result<Page> {
    let Some(Link::SetPassword(id)) = links::find(viewer.store(), secret).await? else {
        let mut form = Form::default();
        form.add_error(
            "people",
            "The link that this form made has been used or replaced. Open the person to make a new one",
        );
        return list_page(viewer, &form, None).await;
    };
    let account = accounts::find(viewer.store(), id).await?;
    let issued =
        Issued { account: &account, link: Some(viewer.app.link_to(secret)), mailed: viewer.app.notifier.sends_mail() };
    list_page(viewer, &Form::default(), Some(issued)).await
}

fn person_page(viewer: &Viewer, account: &Account, form: &Form) -> Page {
    let sends_mail = viewer.app.notifier.sends_mail();
    viewer.admin_page(PEOPLE, &account.name, &PersonPage { account, sends_mail, form }).with_form(form)
}

fn form_of(account: &Account) -> Form {
    let form = Form::default().with("name", &account.name).with("email", &account.email);
    let form = form.with_each("roles", account.roles.iter().map(|role| role.key()));
    form.with_tick("deactivated", !account.active).opened()
}

async fn show(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Page> {
    let account = accounts::find(viewer.store(), id).await?;
    Ok(person_page(&viewer, &account, &form_of(&account)))
}

async fn update(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response> {
    let is_invited = links::invited(viewer.store()).await?.contains_key(&id);
    let mut administration = viewer.administer().await?;
    let before = administration.account(id).await?;
    let wanted = Account {
        id,
        email: form.text("email").trim().into(),
        name: form.text("name").trim().into(),
        roles: roles(&form),
        active: !form.has("deactivated"),
    };
    if wanted != before && form.merge_if_outdated(&form_of(&before)) {
        return Ok(person_page(&viewer, &before, &form).into_response());
    }
    let updated = administration.update(wanted).await;
    let Some(account) = form.take_errors(updated)? else {
        return Ok(person_page(&viewer, &before, &form).into_response());
    };
    // The link for the wrong address has ended, and they are still invited.
    let has_moved = account.active && email_key(&account.email) != email_key(&before.email);
    if has_moved && is_invited {
        let secret = Secret::random();
        issue_link(&viewer, &mut administration, &account, Purpose::Invitation, &secret).await?;
        administration.commit().await?;
        return Ok(show_link(&viewer, &secret).await?.into_response());
    }
    administration.commit().await?;
    let still_admin = id != viewer.account.id || account.may(Administer);
    Ok(done(if still_admin { PEOPLE } else { "/" }, &format!("Saved the account of {}.", account.name)))
}
