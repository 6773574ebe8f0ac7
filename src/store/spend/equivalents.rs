//! The exchange rates and the names of providers that spend is judged by, as the log has them.

use crate::{
    domain::{
        event::{Action, EventKind, GeneralEvent},
        spend::EquivalentsHistory,
    },
    store::{Result, Store, log::Logged, providers},
};

/// The events that can change them.
pub const ACTIONS: [Action; 4] =
    [Action::SettingsChanged, Action::PolicyChanged, Action::ProvidersJoined, Action::ProvidersParted];

/// Up to the event `seq`.
pub async fn history(store: &Store, seq: i64) -> Result<EquivalentsHistory> {
    let events = sqlx::query_as(
        "SELECT seq, at, action, evaluation_id, body FROM events
         WHERE evaluation_id IS NULL AND action = ANY ($1) AND seq <= $2 ORDER BY seq",
    );
    let events: Vec<Logged> = events.bind(ACTIONS.map(Action::name)).bind(seq).fetch_all(&store.pool).await?;
    let mut history = EquivalentsHistory::default();
    for Logged { seq, at, event } in events {
        let EventKind::General(details) = event.kind else { continue };
        history.change(seq, at, |equivalents| match *details {
            GeneralEvent::SettingsChanged(organisation) | GeneralEvent::PolicyChanged(organisation) => {
                equivalents.home = organisation.policy.home;
            }
            other => providers::follow(&mut equivalents.providers, other),
        });
    }
    Ok(history)
}
