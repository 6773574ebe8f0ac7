//! Writes a bundle front to back, so that it can be sent while it is made.

use std::{
    collections::BTreeMap,
    io::{self, BufWriter, Write},
};

use anyhow::Result;
use uuid::Uuid;
use zip::{
    CompressionMethod, ZipWriter,
    write::{SimpleFileOptions, StreamWriter},
};

use super::{
    CHECKPOINT, Counts, EVENTS, FORMAT, FORMAT_WITH_ERASURES, MANIFEST, Manifest, SIGNATURE, Scope, VERSIONS,
    bill_path, evidence_opening, invoice_opening, version_opening,
};
use crate::{
    audit::{Attachments, Checkpoint, Entry, Key},
    domain::{event::Bill, evidence::File},
    hash::Hashing,
};

const READ_ME: &str = "\
This is an audit bundle from rentgate. Check it, with no server and no network:

    rentgate verify BUNDLE.zip --key KEY --checkpoint EARLIER.txt

KEY is the organisation's public key, which you got apart from this file.
EARLIER.txt is a checkpoint that you kept from before. Keep this bundle's checkpoint.txt for next time.

register.csv    The records, one line for each row, for a spreadsheet
events.jsonl    Every event, oldest first, in a chain of hashes
versions.jsonl  Every version that was sent for review, and so every one that was decided on
rentals.csv     Every rental that has run, with its approval, amount and spend
spend.csv       The billed GPU spend, covered or not, and the days that have no bill
evidence/       The attached files
bills/          The GPU lines of every bill, and the files of typed invoices
checkpoint.txt  The number of events, the last hash and the time, signed
manifest.json   The scope, the counts and the hash of each file; manifest.sig signs it

docs/audit-bundle.md in rentgate's source gives the format, and says what a bundle does not prove.
";

/// The content that the event `seq` sent for review.
#[derive(Debug, sqlx::FromRow)]
pub struct Version {
    pub seq: i64,
    pub evaluation_id: Uuid,
    pub version: i32,
    pub content: String,
}

/// The manifest comes last, so a bundle that breaks off never verifies.
pub struct Writer<W: Write> {
    zip: ZipWriter<StreamWriter<W>>,
    options: SimpleFileOptions,
    checkpoint: Checkpoint,
    manifest: Manifest,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W, organisation: String, scope: Scope, checkpoint: Checkpoint) -> Self {
        let made = time::PrimitiveDateTime::new(checkpoint.at.date(), checkpoint.at.time());
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(2))
            .last_modified_time(made.try_into().unwrap_or_default());
        let counts = Counts::default();
        let files = BTreeMap::new();
        let manifest = Manifest { format: FORMAT.into(), organisation, key: checkpoint.key, scope, counts, files };
        Self { zip: ZipWriter::new_stream(out), options, checkpoint, manifest }
    }

    /// Takes the whole log, and withholds what is out of scope. Returns the files and bills to add.
    pub fn events(&mut self, entries: impl Iterator<Item = Result<Entry>>) -> Result<Attachments> {
        let scope = self.manifest.scope.clone();
        let mut counts = Counts::default();
        let mut files = Attachments::default();
        let mut has_erasures = false;
        self.add_large(EVENTS, |mut out| {
            for entry in entries {
                let mut entry = entry?;
                if !scope.covers(&entry) {
                    entry.body = None;
                }
                counts.add(&entry);
                has_erasures |= entry.is_of_an_erasure();
                // A body that cannot be read still goes out, for the verifier to name.
                files.follow(&entry).ok();
                entry.write_line(&mut out)?;
            }
            Ok(())
        })?;
        self.manifest.counts = counts;
        if has_erasures {
            self.manifest.format = FORMAT_WITH_ERASURES.into();
        }
        Ok(files)
    }

    pub fn versions(&mut self, versions: impl Iterator<Item = Result<Version>>) -> Result<()> {
        self.add_large(VERSIONS, |out| {
            for version in versions {
                let Version { seq, evaluation_id, version, content } = version?;
                writeln!(out, "{}{content}}}", version_opening(seq, evaluation_id, version))?;
            }
            Ok(())
        })
    }

    pub fn evidence(&mut self, file: &File, mut chunks: impl Iterator<Item = Result<Vec<u8>>>) -> Result<()> {
        self.manifest.counts.evidence_files += 1;
        self.add(&evidence_path(file), self.options, |out| chunks.try_for_each(|chunk| Ok(out.write_all(&chunk?)?)))
    }

    pub fn invoice(&mut self, file: &File, mut chunks: impl Iterator<Item = Result<Vec<u8>>>) -> Result<()> {
        let path = invoice_opening(file) + &safe_name(file);
        self.add(&path, self.options, |out| chunks.try_for_each(|chunk| Ok(out.write_all(&chunk?)?)))
    }

    pub fn bill(&mut self, bill: &Bill, mut lines: impl Iterator<Item = Result<String>>) -> Result<()> {
        self.add(&bill_path(bill), self.options, |out| lines.try_for_each(|line| Ok(writeln!(out, "{}", line?)?)))
    }

    pub fn seal(mut self, key: &Key) -> Result<()> {
        self.add_small("README.txt", READ_ME.as_bytes())?;
        self.add_small(CHECKPOINT, self.checkpoint.to_string().as_bytes())?;
        let manifest = serde_json::to_string_pretty(&self.manifest)? + "\n";
        self.add_small(MANIFEST, manifest.as_bytes())?;
        self.add_small(SIGNATURE, format!("{}\n", hex::encode(key.sign(manifest.as_bytes()))).as_bytes())?;
        Ok(self.zip.finish()?.flush()?)
    }

    fn add_small(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.add(name, self.options, |out| Ok(out.write_all(bytes)?))
    }

    /// ZIP must be told beforehand that a file may pass 4 GB.
    pub fn add_large(&mut self, name: &str, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
        self.add(name, self.options.large_file(true), write)
    }

    fn add(
        &mut self,
        name: &str,
        options: SimpleFileOptions,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        self.zip.start_file(name, options)?;
        let mut out = BufWriter::with_capacity(1 << 16, Hashing::new(&mut self.zip));
        write(&mut out)?;
        let hash = out.into_inner().map_err(io::IntoInnerError::into_error)?.finish();
        self.manifest.files.insert(name.into(), hash);
        Ok(())
    }
}

fn evidence_path(file: &File) -> String {
    evidence_opening(file) + &safe_name(file)
}

/// The end of the file's own name, in characters that any system unpacks safely.
fn safe_name(file: &File) -> String {
    let safe = |c: char| if c.is_alphanumeric() || matches!(c, '.' | '-') { c } else { '_' };
    let surplus = file.name.chars().count().saturating_sub(50);
    let name: String = file.name.chars().skip(surplus).map(safe).collect();
    name.trim_end_matches('.').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_lead_out_of_the_evidence_folder() {
        let file =
            File { id: Uuid::nil(), size: 0, sha256: String::new(), name: r"../..\C:/Angebot für Mai.pdf".into() };

        assert_eq!(evidence_path(&file), format!("evidence/{}-.._.._C__Angebot_für_Mai.pdf", file.id));
    }
}
