//! A bundle taken apart, in the hands of someone who wants to change it.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{Read, Write},
};

use rentgate::{
    audit::{Checkpoint, Entry, Key, chain::GENESIS},
    hash::sha256,
};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

pub const EVENTS: &str = "events.jsonl";

#[derive(Clone, PartialEq)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    pub fn of(bundle: &NamedTempFile) -> Self {
        let mut zip = ZipArchive::new(File::open(bundle).unwrap()).unwrap();
        let count = zip.len();
        let read = |index| {
            let (mut file, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            (file.name().unwrap().into_owned(), bytes)
        };
        Self((0..count).map(read).collect())
    }

    pub fn zipped(&self) -> NamedTempFile {
        let mut zip = ZipWriter::new(NamedTempFile::new().unwrap());
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.add_directory("evidence", options).unwrap();
        for (name, bytes) in &self.0 {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap()
    }

    pub fn text(&self, name: &str) -> &str {
        str::from_utf8(&self.0[name]).unwrap()
    }

    pub fn set(&mut self, name: &str, bytes: impl Into<Vec<u8>>) {
        self.0.insert(name.into(), bytes.into());
    }

    pub fn lines(&self, name: &str) -> Vec<String> {
        self.text(name).split_inclusive('\n').map(String::from).collect()
    }

    pub fn change_lines(&mut self, name: &str, change: impl FnOnce(&mut Vec<String>)) {
        let mut lines = self.lines(name);
        change(&mut lines);
        self.set(name, lines.concat());
    }

    pub fn evidence(&self) -> Vec<String> {
        self.0.keys().filter(|name| name.starts_with("evidence/")).cloned().collect()
    }

    pub fn manifest(&self) -> Value {
        serde_json::from_str(self.text("manifest.json")).unwrap()
    }

    /// Lists the files as they are now, and signs that.
    pub fn sign_again(&mut self, key: &Key) {
        let listed = self.0.iter().filter(|(name, _)| !name.starts_with("manifest."));
        let mut manifest = self.manifest();
        manifest["files"] = listed.map(|(name, bytes)| (name.clone(), json!(hex::encode(sha256(bytes))))).collect();
        manifest["key"] = json!(key.public());
        self.set("manifest.json", manifest.to_string());
        self.set("manifest.sig", hex::encode(key.sign(manifest.to_string().as_bytes())) + "\n");
    }

    /// Changes the events, and makes a chain, a checkpoint and a manifest that all fit them.
    pub fn rewrite(&mut self, key: &Key, change: impl FnOnce(&mut Vec<Entry>)) {
        let mut entries: Vec<_> = self.lines(EVENTS).iter().map(|line| Entry::read_line(line).unwrap()).collect();
        change(&mut entries);
        chain_again(&mut entries);
        let (mut lines, last) = (Vec::new(), entries.last().unwrap());
        entries.iter().for_each(|entry| entry.write_line(&mut lines).unwrap());
        self.set(EVENTS, lines);
        self.set("checkpoint.txt", Checkpoint::sign(last.seq(), last.hash, last.envelope.at, key).to_string());
        let mut manifest = self.manifest();
        (manifest["counts"]["events"], manifest["counts"]["bodies"]) = (json!(entries.len()), json!(entries.len()));
        self.set("manifest.json", manifest.to_string());
        self.sign_again(key);
    }
}

pub fn chain_again(entries: &mut [Entry]) {
    let mut previous = GENESIS;
    for (seq, entry) in (1..).zip(entries) {
        (entry.envelope.seq, entry.envelope.body_sha256) = (seq, sha256(entry.body.as_ref().unwrap().as_bytes()));
        entry.hash = entry.envelope.hash(&previous);
        previous = entry.hash;
    }
}
