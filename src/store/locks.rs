//! The advisory locks that a transaction holds until it ends.

use sqlx::PgConnection;

use super::Result;

/// The numbers stay, since instances of two versions may share a database. 0 is the lock of the settings, and 1 that
/// of an upgrade.
#[derive(Clone, Copy)]
pub(super) enum Lock {
    Ledger = 12,
    Budgets = 20,
    /// Approvals share it and a no takes it alone, so no approval follows a no that it did not see.
    /// Both do so before they take any record's lock.
    Noes = 25,
    ProviderNames = 26,
    Erasure = 28,
}

impl Lock {
    pub async fn take(self, tx: &mut PgConnection) -> Result<()> {
        sqlx::query("SELECT pg_advisory_xact_lock(0, $1)").bind(self as i32).execute(tx).await?;
        Ok(())
    }

    pub async fn share(self, tx: &mut PgConnection) -> Result<()> {
        sqlx::query("SELECT pg_advisory_xact_lock_shared(0, $1)").bind(self as i32).execute(tx).await?;
        Ok(())
    }

    /// False while someone has taken it.
    pub async fn try_to_share(self, tx: &mut PgConnection) -> Result<bool> {
        let is_shared = sqlx::query_scalar("SELECT pg_try_advisory_xact_lock_shared(0, $1)");
        Ok(is_shared.bind(self as i32).fetch_one(tx).await?)
    }
}
