//! Where one-time links lead. Opening one uses nothing up, since mail scanners open links too.

use askama::Template;
use axum::{
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};

use super::{people::PEOPLE, settings::Basics};
use crate::{
    domain::{
        access::{Account, Role},
        choice::choices,
        field::Kind,
    },
    secret::{PASSWORD_HINT, Secret, hash_password},
    store::{
        self,
        accounts::{self, Administration},
        links::{self, Link},
    },
    web::{Access, App, Error, Form, Page, Result, Routes, input::zones},
};

pub fn routes() -> Routes {
    Routes::default().form("/link/{secret}", Access::Anyone, show, follow)
}

choices! {
    Team {
        Several = "several", "A team", "Nobody approves an evaluation that they wrote";
        One = "one", "Just me", "You get every role, and your approvals are marked “self-approved”";
    }
}

#[derive(Template)]
#[template(path = "account/set_up.html")]
struct SetUp<'a> {
    form: &'a Form,
}

#[derive(Template)]
#[template(path = "account/set_password.html")]
struct SetPassword<'a> {
    form: &'a Form,
    account: &'a Account,
    takes_passwords: bool,
}

fn spent() -> Error {
    Error::Status(
        StatusCode::GONE,
        "This link has been used or has run out. Sign in, or ask an admin for a new link.".into(),
    )
}

/// Whose password the link sets, or `None` for the link that sets the app up.
async fn holder(app: &App, secret: &Secret) -> Result<Option<Account>> {
    match links::find(&app.store, secret).await? {
        Some(Link::SetPassword(id)) => Ok(Some(accounts::find(&app.store, id).await?)),
        Some(Link::SetUp) if !accounts::has_admin(&app.store).await? => Ok(None),
        _ => Err(spent()),
    }
}

fn page(app: &App, account: Option<&Account>, form: &Form) -> Page {
    match account {
        Some(account) => {
            Page::new(None, "Welcome", &SetPassword { form, account, takes_passwords: app.takes_passwords() })
        }
        None => Page::new(None, "Set-up", &SetUp { form }),
    }
    .with_form(form)
}

async fn show(State(app): State<App>, Path(secret): Path<String>) -> Result<Page> {
    let account = holder(&app, &secret.as_str().into()).await?;
    Ok(page(&app, account.as_ref(), &Form::default().with("time_zone", "UTC")))
}

async fn follow(State(app): State<App>, Path(secret): Path<String>, mut form: Form) -> Result<Response> {
    let secret = Secret::from(secret.as_str());
    let account = holder(&app, &secret).await?;
    let set_up = match account {
        None => Basics::read(&mut form).zip(form.require("team", Kind::Choice(Team::OPTIONS), "Say who will use it")),
        Some(_) => None,
    };
    // With passwords off, the link itself lets its holder in once: the way back in when single sign-on fails.
    let hash = match account {
        Some(_) if !app.takes_passwords() => None,
        _ => hash_password(form.text("password")).await.map_err(|message| form.add_error("password", message)).ok(),
    };
    if !form.is_valid() {
        return Ok(page(&app, account.as_ref(), &form).into_response());
    }

    let next = match set_up {
        _ if !app.takes_passwords() => "/account/single-sign-on",
        Some((_, Team::Several)) => PEOPLE,
        _ => "/",
    };
    let mut administration = Administration::begin(&app.store).await?;
    administration.use_link(&secret).await?.ok_or_else(spent)?;
    let account = match (account, set_up) {
        (Some(account), _) => {
            if let Some(hash) = hash {
                administration.set_password(&account, hash).await?;
            }
            account
        }
        (None, Some((basics, team))) if !accounts::has_admin(administration.tx()).await? => {
            let added = first_admin(&mut administration, &form, basics, team, hash).await;
            let Some(account) = form.take_errors(added)? else { return Ok(page(&app, None, &form).into_response()) };
            account
        }
        (None, _) => return Err(spent()),
    };
    administration.commit().await?;
    Ok((app.open_session(account.id).await?, Redirect::to(next)).into_response())
}

async fn first_admin(
    administration: &mut Administration,
    form: &Form,
    basics: Basics,
    team: Team,
    hash: Option<String>,
) -> store::Result<Account> {
    let roles = if team == Team::One { Role::ALL } else { &[Role::Lead, Role::Admin] };
    let account =
        administration.add(form.text("email"), form.text("name"), roles.iter().copied().collect(), hash).await?;
    administration.act_as(&account);
    administration
        .change_settings(|settings| {
            basics.apply(settings);
            settings.solo = team == Team::One;
        })
        .await?;
    Ok(account)
}
