//! Checks a bundle in one pass, holding one event at a time.

use std::path::Path;

use anyhow::anyhow;
use hex::FromHex;
use serde::Deserialize;

use super::{
    BILLS, CHECKPOINT, Counts, EVENTS, EVIDENCE, FORMAT, FORMAT_WITH_ERASURES, MANIFEST, Manifest, REGISTER, SIGNATURE,
    Scope, VERSIONS,
    archive::{Archive, Member},
    bill_path, evidence_opening, invoice_opening, version_opening,
};
use crate::{
    audit::{Attachments, Checkpoint, Entry, Failure, LoggedErasure, PublicKey, Walk, require},
    domain::{
        event::{Action, RecordSummary},
        text::quoted,
    },
    hash::sha256,
};

/// What the auditor brings from outside the bundle.
#[derive(Debug, Default)]
pub struct Trust {
    /// With none, any key is accepted.
    pub keys: Vec<PublicKey>,
    pub earlier: Vec<Checkpoint>,
}

#[derive(Debug)]
pub struct Verified {
    pub manifest: Manifest,
    pub checkpoint: Checkpoint,
    pub erasures: Vec<LoggedErasure>,
}

pub fn verify(path: &Path, trust: &Trust) -> Result<Verified, Failure> {
    // Opened twice, because the events and the versions are read side by side.
    let mut archive = Archive::open(path)?;
    let mut again = Archive::open(path)?;
    let manifest = read_manifest(&mut archive, trust)?;
    let checkpoint: Checkpoint =
        archive.text(CHECKPOINT)?.parse().map_err(|cause| Failure::Wrong(format!("{CHECKPOINT} is bad: {cause}")))?;
    require!(checkpoint.key == manifest.key, "{CHECKPOINT} was swapped: another key signed it than the manifest's");

    let mut events = archive.file(EVENTS)?;
    let mut versions = again.file(VERSIONS)?;
    let mut walk = Walk::new(&trust.earlier, manifest.format == FORMAT_WITH_ERASURES);
    let (counts, attachments) = check_events(&mut events, &mut versions, &mut walk, &manifest)?;
    let last_at = walk.time();
    let erasures = walk.finish("the bundle's checkpoint", checkpoint.events, &checkpoint.hash)?;
    require!(last_at == Some(checkpoint.at), "{CHECKPOINT} is misdated: its time is not that of the last event");
    require!(versions.next_line()?.is_none(), "{VERSIONS} holds a version that no event sent for review");
    events.finish(manifest.files.get(EVENTS))?;
    versions.finish(manifest.files.get(VERSIONS))?;

    for name in [CHECKPOINT, REGISTER] {
        require!(manifest.files.contains_key(name), "the manifest does not list {name}");
    }
    for (name, hash) in manifest.files.iter().filter(|(name, _)| ![EVENTS, VERSIONS].contains(&name.as_str())) {
        require!(!name.contains(char::is_control), "the manifest lists a file named {}", quoted(name));
        archive.file(name)?.finish(Some(hash))?;
    }
    if let Some(name) =
        archive.stranger(|name| [MANIFEST, SIGNATURE].contains(&name) || manifest.files.contains_key(name))
    {
        return Err(Failure::Wrong(format!("the file {name} was added: the manifest does not list it")));
    }
    check_bills(&attachments, &manifest)?;
    check_counts(Counts { evidence_files: check_evidence(&attachments, &manifest)?, ..counts }, &manifest)?;
    Ok(Verified { manifest, checkpoint, erasures })
}

fn read_manifest(archive: &mut Archive, trust: &Trust) -> Result<Manifest, Failure> {
    /// What every format, present and future, has in common.
    #[derive(Deserialize)]
    struct Opening {
        format: String,
        key: PublicKey,
    }
    let unreadable = |error: serde_json::Error| {
        Failure::Wrong(format!("{MANIFEST} cannot be read at line {}, column {}", error.line(), error.column()))
    };
    let text = archive.text(MANIFEST)?;
    let Opening { format, key } = serde_json::from_str(&text).map_err(unreadable)?;
    let signature = FromHex::from_hex(archive.text(SIGNATURE)?.trim());
    require!(
        signature.is_ok_and(|signature| key.signed(text.as_bytes(), &signature)),
        "{MANIFEST} was edited: {SIGNATURE} is not its signature"
    );
    require!(
        trust.keys.is_empty() || trust.keys.contains(&key),
        "the bundle is signed by the key {key}, which is not one that you gave"
    );
    if ![FORMAT, FORMAT_WITH_ERASURES].contains(&format.as_str()) {
        return Err(anyhow!("the bundle's format is {}. Check it with a newer rentgate", quoted(&format)).into());
    }
    serde_json::from_str(&text).map_err(unreadable)
}

fn check_events(
    events: &mut Member<'_>,
    versions: &mut Member<'_>,
    walk: &mut Walk<'_>,
    manifest: &Manifest,
) -> Result<(Counts, Attachments), Failure> {
    let mut counts = Counts::default();
    let mut attachments = Attachments::default();
    let mut rewritten = Vec::new();
    while let Some(line) = events.next_line()? {
        let next = walk.next_seq();
        let entry = read(line).ok_or_else(|| Failure::Wrong(format!("line {next} of {EVENTS} is not an event")))?;
        let seq = entry.seq();
        if seq > next {
            let moved = comes_later(events, next);
            require!(!moved, "events were reordered: event {seq} stands before event {next}");
            return Err(walk.gap_before(seq));
        }
        walk.step(&entry)?;
        rewritten.clear();
        entry.write_line(&mut rewritten).map_err(anyhow::Error::from)?;
        require!(rewritten == line, "event {seq} was edited: its line is not the one that its envelope and body give");
        let is_in_scope = manifest.scope.covers(&entry);
        require!(entry.body.is_some() || !is_in_scope, "the body of event {seq} was withheld, but is in scope");
        require!(entry.body.is_none() || is_in_scope, "event {seq} has a body, but is out of scope");
        if is_in_scope && entry.is(Action::Submitted) {
            check_version(&entry, versions)?;
        }
        attachments.follow(&entry)?;
        counts.add(&entry);
    }
    Ok((counts, attachments))
}

/// Returns how many files are attached.
fn check_evidence(attachments: &Attachments, manifest: &Manifest) -> Result<usize, Failure> {
    for (seq, file) in attachments.evidence() {
        require!(
            manifest.hashes_under(&evidence_opening(file)).next() == Some(&file.sha256),
            "the file {} that event {seq} attached was swapped or dropped",
            quoted(&file.name)
        );
    }
    let attached = attachments.evidence().count();
    require!(manifest.hashes_under(EVIDENCE).count() == attached, "the bundle holds evidence that no event attached");
    Ok(attached)
}

fn check_bills(attachments: &Attachments, manifest: &Manifest) -> Result<(), Failure> {
    let lines = attachments.bills().map(|(seq, bill)| (seq, bill_path(bill), &bill.lines_sha256));
    let invoices = attachments.invoices().map(|(seq, file)| (seq, invoice_opening(file), &file.sha256));
    let mut added = 0;
    for (seq, opening, sha256) in lines.chain(invoices) {
        let listed = manifest.hashes_under(&opening).next();
        require!(listed == Some(sha256), "the bill that event {seq} added was swapped or dropped");
        added += 1;
    }
    require!(manifest.hashes_under(BILLS).count() == added, "the bundle holds a bill that no event added");
    Ok(())
}

fn read(line: &[u8]) -> Option<Entry> {
    Entry::read_line(str::from_utf8(line).ok()?)
}

/// Tells a moved event from a dropped one.
fn comes_later(events: &mut Member<'_>, seq: i64) -> bool {
    let opening = format!(r#"{{"seq":{seq},"#);
    while let Ok(Some(line)) = events.next_line() {
        if line.starts_with(opening.as_bytes()) {
            return true;
        }
    }
    false
}

fn check_version(entry: &Entry, versions: &mut Member<'_>) -> Result<(), Failure> {
    #[derive(Deserialize)]
    struct Body {
        record: RecordSummary,
    }
    let RecordSummary { number, version, content_sha256, .. } = entry.read_body::<Body>()?.record;
    let opening = version_opening(entry.seq(), entry.envelope.evaluation_id.unwrap_or_default(), version);
    let content = versions.next_line()?.and_then(|line| line.strip_prefix(opening.as_bytes())?.strip_suffix(b"}\n"));
    require!(
        content.is_some_and(|content| hex::encode(sha256(content)) == content_sha256),
        "version {version} of {number} was edited or dropped: {VERSIONS} does not hold what event {} sent for review",
        entry.seq()
    );
    Ok(())
}

fn check_counts(found: Counts, manifest: &Manifest) -> Result<(), Failure> {
    let stated = manifest.counts;
    for (what, found, stated) in [
        ("events", found.events, stated.events),
        ("bodies", found.bodies, stated.bodies),
        ("records", found.records, stated.records),
        ("versions", found.versions, stated.versions),
        ("evidence files", found.evidence_files, stated.evidence_files),
    ] {
        require!(found == stated, "the manifest counts {stated} {what}, but the bundle holds {found}");
    }
    if let Scope::Records(chosen) = &manifest.scope {
        require!(chosen.len() == found.records, "the manifest's scope names a record that no event created");
    }
    Ok(())
}
