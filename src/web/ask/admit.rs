//! The guard's part for links: whose link it is, whether it still works, and whether its kind may use the route.

use axum::{
    extract::FromRequestParts,
    http::{HeaderName, StatusCode, header, request::Parts},
};

use super::Visit;
use crate::{
    domain::{
        access::{LinkKind, Permission},
        record::Refusal,
    },
    secret::Secret,
    store::{
        accounts::{self, Member},
        asks::{links, requests},
        budgets, organisation, records,
        throttle::{self, Attempt},
    },
    web::{App, Error, Result, Viewer, operations::ClientAddress},
};

/// The address is the secret, so it goes into no referrer and no search engine. Under `no-referrer` a browser would
/// send its forms with no origin, and they would be refused as coming from another site.
pub const LINK_HEADERS: [(HeaderName, &str); 2] =
    [(header::REFERRER_POLICY, "strict-origin"), (HeaderName::from_static("x-robots-tag"), "noindex, nofollow")];

/// Lets the request through, or says why not. A session counts for nothing here.
pub async fn admit(app: &App, permission: Permission, parts: &mut Parts) -> Result<()> {
    let ClientAddress(from) = ClientAddress::from_request_parts(parts, app).await?;
    let attempt = Attempt::at_link(from);
    if !attempt.is_allowed(&app.store).await? {
        let minutes = throttle::WINDOW.whole_minutes();
        let sentence = format!("Too many unknown links were tried from your network. Try again in {minutes} minutes.");
        return Err(Error::Status(StatusCode::TOO_MANY_REQUESTS, sentence));
    }
    let secret = Secret::from(parts.uri.path().split('/').nth(2).unwrap_or_default());
    let link = links::find(&app.store, &secret).await?;
    if link.is_none() && !requests::is_link(&app.store, &secret).await? {
        let sentence = "This link is not known. Check that you have all of it, or ask for a new one.";
        return Err(Error::Status(StatusCode::NOT_FOUND, sentence.into()));
    }
    attempt.forgive(&app.store).await?;

    let visit = match link {
        Some(link) => Some(visit(app, link, &secret).await?),
        None => None,
    };
    let kind = visit.as_ref().map_or(LinkKind::Request, |visit| visit.ask.purpose.link_kind());
    if !permission.links().contains(&kind) {
        return Err(Refusal::Forbidden("This link is not for that.".into()).into());
    }
    if let Some(visit) = visit {
        parts.extensions.insert(visit);
    }
    Ok(())
}

async fn visit(app: &App, link: links::Link, secret: &Secret) -> Result<Visit> {
    let mut record = records::find(&app.store, link.number).await?;
    let ask = record.state.asks.get(link.ask_id).ok_or(Error::NotFound)?.clone();
    if let Some(id) = ask.to.account
        && !accounts::find(&app.store, id).await?.active
    {
        return Err(Error::Status(StatusCode::GONE, "It went to an account that has since been deactivated.".into()));
    }
    let organisation = organisation::read(&app.store).await?;
    let viewer = Viewer::new(app, Member { account: ask.to.link_holder(ask.id), organisation });
    budgets::inform(&app.store, &viewer.organisation.policy, &mut record).await?;
    Visit { viewer, record, ask, channel: link.channel, address: crate::paths::ask_link(secret) }.unless_ended()
}
