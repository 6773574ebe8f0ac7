//! The backup file: a ZIP with a manifest and each table as the text that Postgres's `COPY` writes, which every
//! major version reads.

use std::{
    fs::{self, File},
    io::{self, BufReader, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use time::OffsetDateTime;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::draft;
use crate::store::backup::{Migration, Sequence, Table};

pub const FORMAT: u64 = 1;
const MANIFEST: &str = "rentgate-backup.json";
const SIGNING_KEY: &str = "signing.key";
const LARGEST_SMALL_ENTRY: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: u64,
    pub written_by: String,
    #[serde(with = "time::serde::rfc3339")]
    pub taken_at: OffsetDateTime,
    pub migrations: Vec<Migration>,
    pub tables: Vec<SavedTable>,
    pub sequences: Vec<Sequence>,
    pub has_signing_key: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SavedTable {
    #[serde(flatten)]
    pub table: Table,
    pub rows: u64,
}

fn entry_of(table: &Table) -> String {
    format!("tables/{}.tsv", table.name)
}

/// Writes beside the file, for its owner's eyes only, and gives it its name once it is whole and on the disk.
pub struct Writer {
    zip: ZipWriter<BufWriter<NamedTempFile>>,
    path: PathBuf,
}

impl Writer {
    pub fn create(path: &Path) -> Result<Self> {
        let path = std::path::absolute(path)?;
        // An empty file, as `mktemp` leaves, is nobody's data.
        let taken = fs::symlink_metadata(&path).is_ok_and(|found| !found.is_file() || found.len() > 0);
        ensure!(!taken, "{} exists already, and a backup never overwrites: choose another name", path.display());
        let draft = draft::create(folder_of(&path));
        let draft = draft.with_context(|| format!("cannot write to {}", folder_of(&path).display()))?;
        Ok(Self { zip: ZipWriter::new(BufWriter::new(draft)), path })
    }

    pub fn table(&mut self, table: &Table) -> Result<impl Write> {
        let options = SimpleFileOptions::default().large_file(true).compression_level(Some(3));
        self.zip.start_file(entry_of(table), options.unix_permissions(0o600))?;
        // The compressor is slow on writes as small as a row.
        Ok(BufWriter::with_capacity(64 << 10, &mut self.zip))
    }

    pub fn finish(mut self, manifest: &Manifest, signing_key: Option<&[u8]>) -> Result<()> {
        let options = SimpleFileOptions::default().unix_permissions(0o600);
        if let Some(key) = signing_key {
            self.zip.start_file(SIGNING_KEY, options)?;
            self.zip.write_all(key)?;
        }
        self.zip.start_file(MANIFEST, options)?;
        self.zip.write_all(&serde_json::to_vec_pretty(manifest)?)?;

        let draft = self.zip.finish()?.into_inner().map_err(io::IntoInnerError::into_error)?;
        draft.as_file().sync_all()?;
        if fs::metadata(&self.path).is_ok_and(|found| found.len() == 0) {
            draft.persist(&self.path)?;
        } else {
            draft.persist_noclobber(&self.path)?;
        }
        Ok(File::open(folder_of(&self.path))?.sync_all()?)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub struct Tables(ZipArchive<BufReader<File>>);

impl Tables {
    /// Reading to the end checks the entry's checksum.
    pub fn rows(&mut self, table: &Table) -> Result<impl Read> {
        Ok(self.0.by_name(&entry_of(table))?)
    }
}

/// A file that has been read through once and found whole.
pub struct Backup {
    pub manifest: Manifest,
    pub signing_key: Option<Vec<u8>>,
    /// The bytes of all tables, unpacked.
    pub size: u64,
    pub(super) tables: Tables,
}

impl Backup {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        let Ok(mut zip) = ZipArchive::new(BufReader::new(file)) else {
            bail!("{name} is not a rentgate backup, or its end is missing");
        };
        ensure!(zip.index_for_name(MANIFEST).is_some(), "{name} is not a rentgate backup: it has no {MANIFEST}");
        let damaged = |part: &str| format!("{name} is damaged in {part}");

        let manifest = read_small(&mut zip, MANIFEST).with_context(|| damaged(MANIFEST))?;
        let manifest: serde_json::Value = serde_json::from_slice(&manifest).with_context(|| damaged(MANIFEST))?;
        // Before the rest is read, which a later format may spell differently.
        let format = manifest["format"].as_u64().with_context(|| damaged(MANIFEST))?;
        ensure!(
            format <= FORMAT,
            "{name} was made by a newer rentgate ({}): restore it with that version or a later one",
            manifest["written_by"].as_str().unwrap_or_default().escape_debug()
        );
        let manifest: Manifest = serde_json::from_value(manifest).with_context(|| damaged(MANIFEST))?;

        let signing_key = manifest.has_signing_key.then(|| read_small(&mut zip, SIGNING_KEY));
        let signing_key = signing_key.transpose().with_context(|| damaged(SIGNING_KEY))?;
        let mut tables = Tables(zip);
        let mut size = 0;
        for SavedTable { table, .. } in &manifest.tables {
            let read = tables.rows(table).and_then(|mut rows| Ok(io::copy(&mut rows, &mut io::sink())?));
            size += read.with_context(|| damaged(&entry_of(table)))?;
        }
        Ok(Self { manifest, signing_key, size, tables })
    }
}

fn read_small(zip: &mut ZipArchive<BufReader<File>>, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    zip.by_name(name)?.take(LARGEST_SMALL_ENTRY + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST_SMALL_ENTRY, "it is larger than {LARGEST_SMALL_ENTRY} bytes");
    Ok(bytes)
}
