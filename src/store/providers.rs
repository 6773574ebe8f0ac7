//! The names that a reviewer or an admin has confirmed to be one provider. They are read from the log.

use sqlx::PgExecutor;

use super::{Result, Store, log::Logged};
use crate::domain::{
    event::{Action, EventKind, GeneralEvent},
    provider::ProviderNames,
};

const ACTIONS: [Action; 2] = [Action::ProvidersJoined, Action::ProvidersParted];

pub async fn read(store: &Store) -> Result<ProviderNames> {
    names(&store.pool).await
}

pub(super) async fn names(executor: impl PgExecutor<'_>) -> Result<ProviderNames> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM events
         WHERE evaluation_id IS NULL AND action = ANY ($1) ORDER BY seq",
    );
    let events: Vec<Logged> = events.bind(ACTIONS.map(Action::name)).fetch_all(executor).await?;
    let mut names = ProviderNames::default();
    for Logged { event, .. } in events {
        if let EventKind::General(details) = event.kind {
            follow(&mut names, *details);
        }
    }
    Ok(names)
}

pub(super) fn follow(names: &mut ProviderNames, event: GeneralEvent) {
    match event {
        GeneralEvent::ProvidersJoined(pair) => names.join(pair),
        GeneralEvent::ProvidersParted(pair) => names.part(&pair),
        _ => {}
    }
}
