//! The organisation's settings.

use sqlx::{PgExecutor, types::Json};

use super::{Result, Store, accounts::Administration};
use crate::domain::{days::Days, event::Action, organisation::Organisation, policy::Policy};

pub async fn read(executor: impl PgExecutor<'_>) -> Result<Organisation> {
    let Json(settings) = sqlx::query_scalar("SELECT settings FROM organisation").fetch_one(executor).await?;
    Ok(settings)
}

/// The version counts from 1, and rises with each change.
pub async fn policy_with_version(executor: impl PgExecutor<'_>) -> Result<(Policy, i32)> {
    let read = sqlx::query_as(
        "SELECT settings, 1 + (SELECT count(*)::integer FROM events WHERE evaluation_id IS NULL AND action = $1)
         FROM organisation",
    );
    let (Json(settings), version): (Json<Organisation>, i32) =
        read.bind(Action::PolicyChanged.name()).fetch_one(executor).await?;
    Ok((settings.policy, version))
}

/// Every time zone that the organisation has had.
pub async fn days(store: &Store) -> Result<Days> {
    let changes = sqlx::query_as(
        "SELECT at, body::json #>> '{details,time_zone}' AS zone FROM events
         WHERE evaluation_id IS NULL AND action = $1 ORDER BY seq",
    );
    let mut zones: Vec<(_, _)> = changes.bind(Action::SettingsChanged.name()).fetch_all(store).await?;
    zones.dedup_by_key(|(_, zone)| *zone);
    Ok(Days(zones))
}

impl Administration {
    pub async fn policy_with_version(&mut self) -> Result<(Policy, i32)> {
        policy_with_version(&mut *self.tx).await
    }

    pub async fn settings(&mut self) -> Result<Organisation> {
        read(&mut *self.tx).await
    }

    pub async fn change_settings(&mut self, change: impl FnOnce(&mut Organisation)) -> Result<()> {
        let before = read(&mut *self.tx).await?;
        let mut settings = before.clone();
        change(&mut settings);
        let events = settings.events_since(&before, self.actor.as_ref())?;
        sqlx::query("UPDATE organisation SET settings = $1").bind(Json(&settings)).execute(&mut *self.tx).await?;
        self.events.extend(events);
        Ok(())
    }
}
