//! A provider's whole export as bills to keep: one for each provider, billing account and billing period.
//!
//! The `manifest` says which files count. Their `rows` go to the `headings` of the bills, and those that are for GPUs or
//! carry a record's tag to the `lines`.

mod headings;
mod lines;
mod manifest;
mod overlap;
mod rows;
mod sources;
mod tags;

use std::io;

use uuid::Uuid;

use self::{manifest::Listed, rows::Kept};
use crate::{
    domain::{
        evidence::{File, file_name},
        number::format_number,
        spend::Draft,
        text::{count, quoted},
    },
    hash::Hashing,
    import::{
        ImportReport, ReadSeek, Unusable,
        report::Unused,
        usage::{options::Options, tally::Tally},
    },
};

pub struct Export {
    /// What the history keeps of the file itself.
    pub file: File,
    pub drafts: Vec<Draft>,
    pub notes: Vec<String>,
    pub rows: usize,
    /// Whether some row named no provider, and none was given.
    pub lacks_provider: bool,
}

/// What the sender says about an export.
#[derive(Debug, Clone, Default)]
pub struct Sender {
    /// For rows that name none.
    pub provider: String,
    /// It is an increment, and replaces nothing.
    pub adds: bool,
}

/// A row that cannot be read refuses the whole, since its money would be lost.
pub fn read_export(
    name: &str,
    source: &mut dyn ReadSeek,
    sender: &Sender,
    options: &Options,
) -> Result<Export, Unusable> {
    let mut hashing = Hashing::new(io::sink());
    let size = io::copy(source, &mut hashing)?;
    source.rewind()?;
    let file = File { id: Uuid::now_v7(), name: file_name(name), size, sha256: hashing.finish() };
    let (mut parts, mut left_out) = manifest::parts_that_count(&file.name, source)?;
    let (kept, report) = loop {
        let (kept, report) = read_parts(&parts, source, sender, options)?;
        let stale = kept.overlap.stale_folders(&parts)?;
        if stale.is_empty() {
            break (kept, report);
        }
        let stale = parts.extract_if(.., |it| it.manifest.is_none() && stale.contains(it.folder()));
        left_out.extend(stale.map(|it| it.part.name));
    };
    let lacks_provider = kept.headings.lacks_provider;
    let (drafts, mut notes) = kept.finish()?;
    notes.extend(report.note_on_overlap());
    if let Some(first) = left_out.first() {
        let files = count(left_out.len(), "file");
        notes.push(format!(
            "Left out, since the latest manifest does not list them: {files}, such as {}.",
            quoted(first)
        ));
    }
    Ok(Export { file, drafts, notes, rows: report.rows(), lacks_provider })
}

fn read_parts(
    parts: &[Listed],
    source: &mut dyn ReadSeek,
    sender: &Sender,
    options: &Options,
) -> Result<(Kept, ImportReport), Unusable> {
    let mut tally = Tally::new(options, parts.len());
    let mut kept = Kept::default();
    let (mut done, mut whole) = (0, ImportReport::default());
    while let Some(listed) = parts.get(done) {
        let named = |cause: Unusable| if parts.len() > 1 { cause.in_file(&listed.part.name) } else { cause };
        tally.runs.part = done as u16;
        let report = kept.read(source, &listed.part, sender, &mut tally).map_err(named)?;
        if kept.sums.must_start_again(&mut tally)? {
            kept = kept.emptied();
            (done, whole) = (0, ImportReport::default());
            continue;
        }
        if let Some(problem) = report.problems.first() {
            let rows = count(report.not_understood, "row");
            let cause = format!("{rows} cannot be read, so the sums would be wrong. {problem}");
            return Err(named(Unusable::because(cause)));
        }
        whole.append(&listed.part.name, report);
        done += 1;
    }
    Ok((kept, whole))
}

fn too_many(most: usize, what: &str) -> Unused {
    let most = format_number(most.into());
    Unused::unreadable(format!(
        "One delivery holds at most {most} {what}. Send each month or billing account on its own"
    ))
}
