//! Everything in the database as one file, and back. It needs no program of Postgres's, so the two ends may be any
//! Postgres at all. Files are read and written in place, blocking: a command has nothing else to do meanwhile.

mod draft;
mod file;

use std::{io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use indicatif::ProgressBar;
use sqlx::PgConnection;
use time::OffsetDateTime;

pub use self::file::{Backup, Manifest, Writer};
use self::file::{FORMAT, SavedTable};
use crate::{
    audit::Key,
    store::backup::{Dump, Restoration},
};

impl Manifest {
    pub fn rows_of(&self, table: &str) -> usize {
        self.tables.iter().find(|saved| saved.table.name == table).map_or(0, |saved| saved.rows as usize)
    }
}

pub async fn save(
    connection: &mut PgConnection,
    mut file: Writer,
    signing_key: Option<&[u8]>,
    progress: ProgressBar,
) -> Result<Manifest> {
    let taken_at = OffsetDateTime::now_utc().truncate_to_second();
    let mut dump = Dump::take(connection).await?;
    ensure!(!dump.migrations.is_empty(), "rentgate has never run on this database");

    let mut tables = Vec::new();
    for table in std::mem::take(&mut dump.tables) {
        let mut rows = 0;
        {
            let mut entry = file.table(&table)?;
            let mut lines = std::pin::pin!(dump.rows(&table).await?);
            while let Some(line) = lines.try_next().await? {
                entry.write_all(line.as_ref())?;
                progress.inc(line.as_ref().len() as u64);
                rows += 1;
            }
            entry.flush()?;
        }
        tables.push(SavedTable { table, rows });
    }
    let manifest = Manifest {
        format: FORMAT,
        written_by: env!("CARGO_PKG_VERSION").into(),
        taken_at,
        migrations: dump.migrations,
        tables,
        sequences: dump.sequences,
        has_signing_key: signing_key.is_some(),
    };
    file.finish(&manifest, signing_key)?;
    Ok(manifest)
}

impl Backup {
    /// Everything but the commit. Also names the tables that were left out because they are not rentgate's.
    pub async fn load<'c>(
        &mut self,
        connection: &'c mut PgConnection,
        progress: ProgressBar,
    ) -> Result<(Restoration<'c>, Vec<String>)> {
        let mut restoration = Restoration::begin(connection, &self.manifest.migrations).await?;
        let mut left_out = Vec::new();
        for SavedTable { table, rows } in &self.manifest.tables {
            if !restoration.has(table) {
                left_out.push(table.name.clone());
                continue;
            }
            let loaded = restoration.load(table, progress.wrap_read(self.tables.rows(table)?)).await;
            let loaded = loaded.with_context(|| format!("cannot load the table {}", table.name))?;
            ensure!(loaded == *rows, "the table {} has {loaded} rows where the backup lists {rows}", table.name);
        }
        restoration.complete(&self.manifest.sequences).await?;
        Ok((restoration, left_out))
    }

    /// Writes the backup's key unless there is one at `path`, and tells whether the backup's key is the one there now.
    pub fn place_signing_key(&self, path: &Path) -> std::io::Result<bool> {
        let Some(key) = &self.signing_key else { return Ok(false) };
        if !path.exists() {
            Key::write_unless_there(path, key)?;
        }
        Ok(std::fs::read(path)?.trim_ascii() == key.trim_ascii())
    }
}
