//! SHA-256, the one hash that everything here uses.

use std::io::{self, Write};

use sha2::{Digest, Sha256};

pub type Hash = [u8; 32];

pub fn sha256(bytes: &[u8]) -> Hash {
    Sha256::digest(bytes).into()
}

/// The SHA-256 of whatever passes through a writer.
pub struct Hashing<W> {
    out: W,
    digest: Sha256,
}

impl<W> Hashing<W> {
    pub fn new(out: W) -> Self {
        Self { out, digest: Sha256::new() }
    }

    /// In hexadecimal.
    pub fn finish(self) -> String {
        hex::encode(self.digest.finalize())
    }
}

impl<W: Write> Write for Hashing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.out.write(bytes)?;
        self.digest.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
