//! Throw-away databases for the demo and the tests. One cluster for each user holds them all, as creating a
//! database takes a twentieth of the time that creating a cluster does.

use std::{
    env, fs,
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, Result};
use sqlx::{AssertSqlSafe, Connection, PgConnection, postgres::PgConnectOptions};
use uuid::Uuid;

use super::{binaries::ProgramSource, cluster::Purpose, folder, lock::Lock, server::Server};

/// A new, empty database, which is gone once this is dropped.
pub struct Scratch {
    claim: Claim,
    server: Server,
}

impl Scratch {
    pub async fn create() -> Result<Self> {
        Self::create_with(&ProgramSource::default()).await
    }

    pub async fn create_with(source: &ProgramSource) -> Result<Self> {
        let name = format!("rentgate-scratch-{}", rustix::process::geteuid().as_raw());
        let home = env::temp_dir().canonicalize().context("the temporary folder is missing")?.join(name);
        folder::create_private(&home, None)?;
        let server = match Server::share(&home, source, Purpose::ThrowAway).await {
            Ok(server) => server,
            // A power cut, a cleaner of old files or an upgrade of Postgres may have spoilt it, and it holds nothing.
            Err(_) => {
                Server::discard(&home)?;
                Server::share(&home, source, Purpose::ThrowAway).await?
            }
        };

        let (claim, abandoned) = Claim::stake(&home)?;
        let scratch = Self { claim, server };
        for claim in &abandoned {
            claim.clear(&scratch.server.options()).await?;
        }
        scratch
            .claim
            .execute(&scratch.server.options(), format!("CREATE DATABASE {}", scratch.claim.database()))
            .await?;
        Ok(scratch)
    }

    pub fn options(&self) -> PgConnectOptions {
        self.server.options().database(&self.claim.database())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let clear = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(self.claim.clear(&self.server.options()))
        };
        // On a thread, as this one may be inside a runtime. If it fails, the claim stays for the next one to clear.
        let _ = thread::scope(|scope| scope.spawn(clear).join());
    }
}

/// A locked file for each database. One that is not locked was left by a process that was killed.
struct Claim {
    id: Uuid,
    path: PathBuf,
    _lock: Lock,
}

impl Claim {
    /// A new claim, and those that were abandoned.
    fn stake(home: &Path) -> Result<(Self, Vec<Self>)> {
        // Or a claim that is created and not yet locked would look abandoned.
        let _lock = Lock::exclusive(&home.join("claims.lock"))?;
        let folder = home.join("claims");
        fs::create_dir_all(&folder)?;

        let mut abandoned = Vec::new();
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            if let Some(id) = path.file_name().and_then(|name| name.to_str()?.parse().ok())
                && let Some(lock) = Lock::if_free(&path)?
            {
                abandoned.push(Self { id, path, _lock: lock });
            }
        }
        let id = Uuid::new_v4();
        let path = folder.join(id.to_string());
        Ok((Self { id, _lock: Lock::exclusive(&path)?, path }, abandoned))
    }

    fn database(&self) -> String {
        format!("scratch_{}", self.id.simple())
    }

    async fn clear(&self, cluster: &PgConnectOptions) -> Result<()> {
        self.execute(cluster, format!("DROP DATABASE IF EXISTS {} WITH (FORCE)", self.database())).await?;
        let _ = fs::remove_file(&self.path);
        Ok(())
    }

    async fn execute(&self, cluster: &PgConnectOptions, statement: String) -> Result<()> {
        let mut connection = PgConnection::connect_with(cluster).await?;
        // Postgres goes on creating the database of a killed process, and a drop that came first would miss it.
        sqlx::query("SELECT pg_advisory_lock(hashtext($1))").bind(self.database()).execute(&mut connection).await?;
        sqlx::query(AssertSqlSafe(statement)).execute(&mut connection).await?;
        Ok(connection.close().await?)
    }
}
