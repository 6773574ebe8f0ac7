//! The audit bundle: a ZIP file that can be checked without the server. `docs/audit-bundle.md` gives its format.

mod archive;
mod verify;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub use self::{
    verify::{Trust, Verified, verify},
    write::{Version, Writer},
};
use super::{Entry, PublicKey};
use crate::domain::{
    event::{Action, Bill},
    evidence::File,
};

/// A history with no erasure keeps the first format, which the verifiers that auditors already have can check.
const FORMAT: &str = "rentgate bundle 1";
const FORMAT_WITH_ERASURES: &str = "rentgate bundle 2";

const MANIFEST: &str = "manifest.json";
const SIGNATURE: &str = "manifest.sig";
const CHECKPOINT: &str = "checkpoint.txt";
const EVENTS: &str = "events.jsonl";
const VERSIONS: &str = "versions.jsonl";
pub const REGISTER: &str = "register.csv";
const EVIDENCE: &str = "evidence/";
const BILLS: &str = "bills/";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: String,
    pub organisation: String,
    pub key: PublicKey,
    pub scope: Scope,
    pub counts: Counts,
    /// The SHA-256 of every other file but the signature.
    files: BTreeMap<String, String>,
}

impl Manifest {
    /// Of the files whose names start so.
    fn hashes_under(&self, opening: &str) -> impl Iterator<Item = &String> {
        let from_there = self.files.range(opening.to_owned()..);
        from_there.take_while(move |(name, _)| name.starts_with(opening)).map(|(_, hash)| hash)
    }
}

/// Whose bodies a bundle holds. It always holds every envelope, and every erasure.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Everything,
    Records(BTreeSet<Uuid>),
}

impl Scope {
    fn covers(&self, entry: &Entry) -> bool {
        match self {
            Self::Everything => true,
            Self::Records(_) if entry.is_of_an_erasure() => true,
            Self::Records(chosen) => entry.envelope.evaluation_id.is_some_and(|id| chosen.contains(&id)),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    pub events: usize,
    pub bodies: usize,
    pub records: usize,
    pub versions: usize,
    pub evidence_files: usize,
}

impl Counts {
    fn add(&mut self, entry: &Entry) {
        self.events += 1;
        if entry.body.is_some() {
            self.bodies += 1;
            self.records += usize::from(entry.is(Action::Created));
            self.versions += usize::from(entry.is(Action::Submitted));
        }
    }
}

/// What a file's name in the bundle starts with.
fn evidence_opening(file: &File) -> String {
    format!("{EVIDENCE}{}-", file.id)
}

fn bill_path(bill: &Bill) -> String {
    format!("{BILLS}{}.jsonl", bill.id)
}

/// What the name of an invoice's file starts with.
fn invoice_opening(file: &File) -> String {
    format!("{BILLS}{}-", file.id)
}

/// What comes before the content in a line of `versions.jsonl`.
fn version_opening(seq: i64, evaluation_id: Uuid, version: i32) -> String {
    format!(r#"{{"seq":{seq},"evaluation_id":"{evaluation_id}","version":{version},"content":"#)
}
