//! Confirming that two names are one provider, and taking that back.

use uuid::Uuid;

use super::{Result, Store, equivalents, locks::Lock, writer::Writer};
use crate::domain::{
    access::Permission,
    event::{Actor, Event, GeneralEvent},
    provider::{ProviderNames, SameProvider},
};

pub async fn read(store: &Store) -> Result<ProviderNames> {
    equivalents::provider_names(store).await
}

/// The same pair again records nothing more.
pub async fn join(store: &Store, account_id: Uuid, pair: SameProvider) -> Result<()> {
    let (mut writer, actor, names) = begin(store, account_id).await?;
    if names.find(&pair).is_none() {
        names.require_joinable(&pair)?;
        let summary = format!("Confirmed that {pair} are one provider");
        writer.note(Event::general(GeneralEvent::ProvidersJoined(pair), Some(actor), summary));
    }
    writer.commit().await
}

pub async fn part(store: &Store, account_id: Uuid, pair: &SameProvider) -> Result<()> {
    let (mut writer, actor, names) = begin(store, account_id).await?;
    if let Some(pair) = names.find(pair) {
        let summary = format!("Took back that {pair} are one provider");
        writer.note(Event::general(GeneralEvent::ProvidersParted(pair.clone()), Some(actor), summary));
    }
    writer.commit().await
}

/// With the names, which nobody else can change until the writer ends.
async fn begin(store: &Store, account_id: Uuid) -> Result<(Writer, Actor, ProviderNames)> {
    let mut writer = Writer::begin(store, account_id).await?;
    let actor = writer.context().require(Permission::NameProviders)?;
    Lock::ProviderNames.take(writer.tx()).await?;
    let names = equivalents::provider_names(writer.tx()).await?;
    Ok((writer, actor, names))
}
