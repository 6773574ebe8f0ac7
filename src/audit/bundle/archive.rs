//! Reads the files of a bundle that nobody vouches for yet: a piece at a time, and hashed on the way.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader, Read, Write},
    path::Path,
};

use anyhow::{Context, anyhow};
use zip::{ZipArchive, result::ZipError};

use super::{EVENTS, MANIFEST};
use crate::{
    audit::{Failure, require},
    domain::text::quoted,
    hash::Hashing,
};

/// The most that is held at once: one line, or the manifest. The largest possible event is far smaller.
const MAX_BYTES: u64 = 256 << 20;

pub struct Archive(ZipArchive<BufReader<File>>);

impl Archive {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = path.display();
        let file = File::open(path).with_context(|| format!("cannot read {name}"))?;
        if path.is_dir() {
            return Err(anyhow!("{name} is a folder. Give the bundle as the ZIP file that was downloaded").into());
        }
        let zip = ZipArchive::new(BufReader::new(file))
            .with_context(|| format!("{name} is not a ZIP file, or its download broke off"))?;
        if zip.index_for_name(MANIFEST).or(zip.index_for_name(EVENTS)).is_none() {
            return Err(anyhow!("{name} is not an audit bundle: it has neither {MANIFEST} nor {EVENTS}").into());
        }
        // Programs differ in which of two files with one name they unpack.
        require!(!zip.has_duplicate_names(), "the ZIP file holds two files with the same name");
        Ok(Self(zip))
    }

    /// A file that `expected` does not know. Entries for folders, which some tools add, hold nothing.
    pub fn stranger(&self, expected: impl Fn(&str) -> bool) -> Option<String> {
        let names = self.0.file_names_raw().map(String::from_utf8_lossy);
        names.filter(|name| !name.ends_with('/')).find(|name| !expected(name)).map(|name| quoted(&name))
    }

    pub fn file<'a>(&'a mut self, name: &'a str) -> Result<Member<'a>, Failure> {
        let file = self.0.by_name(name).map_err(|error| match error {
            ZipError::FileNotFound => Failure::Wrong(format!("{name} is missing")),
            error => damaged(name, error),
        })?;
        let reader = BufReader::with_capacity(1 << 17, Box::new(file) as Box<dyn Read>);
        Ok(Member { name, reader, hashing: Hashing::new(io::sink()), line: Vec::new() })
    }

    pub fn text(&mut self, name: &str) -> Result<String, Failure> {
        let mut text = String::new();
        self.file(name)?.reader.take(MAX_BYTES).read_to_string(&mut text).map_err(|error| damaged(name, error))?;
        require!((text.len() as u64) < MAX_BYTES, "{name} has more than {} MB", MAX_BYTES >> 20);
        Ok(text)
    }
}

pub struct Member<'a> {
    name: &'a str,
    reader: BufReader<Box<dyn Read + 'a>>,
    hashing: Hashing<io::Sink>,
    line: Vec<u8>,
}

impl Member<'_> {
    /// With its line feed.
    pub fn next_line(&mut self) -> Result<Option<&[u8]>, Failure> {
        self.line.clear();
        let read = self.reader.by_ref().take(MAX_BYTES).read_until(b'\n', &mut self.line);
        let length = read.map_err(|error| damaged(self.name, error))?;
        require!((length as u64) < MAX_BYTES, "{} has a line of more than {} MB", self.name, MAX_BYTES >> 20);
        self.hashing.write_all(&self.line).map_err(anyhow::Error::from)?;
        Ok((length > 0).then_some(&self.line))
    }

    /// Reads whatever is left, and compares the whole with the hash that the manifest lists.
    pub fn finish(mut self, listed: Option<&String>) -> Result<(), Failure> {
        let name = self.name;
        io::copy(&mut self.reader, &mut self.hashing).map_err(|error| damaged(name, error))?;
        require!(
            listed == Some(&self.hashing.finish()),
            "{name} was swapped or edited: it does not match its hash in the manifest"
        );
        Ok(())
    }
}

fn damaged(name: &str, cause: impl fmt::Display) -> Failure {
    Failure::Wrong(format!("{name} is damaged: {cause}"))
}
