//! The exchange rates and the names of providers that spend is judged by, as the log has them.

use futures_util::TryStreamExt;
use sqlx::PgExecutor;

use super::{
    Result,
    log::{self, Logged},
};
use crate::domain::{
    event::{Action, EventKind, GeneralEvent},
    provider::ProviderNames,
    spend::EquivalentsHistory,
};

/// The events that can change them.
pub const ACTIONS: [Action; 4] =
    [Action::SettingsChanged, Action::PolicyChanged, Action::ProvidersJoined, Action::ProvidersParted];

/// Up to the event `seq`.
pub async fn history<'e>(executor: impl PgExecutor<'e> + 'e, seq: i64) -> Result<EquivalentsHistory> {
    let mut events = log::general(executor, &ACTIONS, 0, seq);
    let mut history = EquivalentsHistory::default();
    while let Some(Logged { seq, at, event }) = events.try_next().await? {
        let EventKind::General(details) = event.kind else { continue };
        history.change(seq, at, |equivalents| match *details {
            GeneralEvent::SettingsChanged(organisation) | GeneralEvent::PolicyChanged(organisation) => {
                equivalents.home = organisation.policy.home;
            }
            GeneralEvent::ProvidersJoined(pair) => equivalents.providers.join(pair),
            GeneralEvent::ProvidersParted(pair) => equivalents.providers.part(&pair),
            _ => {}
        });
    }
    Ok(history)
}

pub async fn provider_names<'e>(executor: impl PgExecutor<'e> + 'e) -> Result<ProviderNames> {
    Ok(history(executor, i64::MAX).await?.latest().providers.clone())
}
