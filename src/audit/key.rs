//! The key that signs checkpoints and bundles. It is kept in a file, so access to the database is not enough to sign.

use std::{
    fmt, fs,
    io::{self, ErrorKind, Read, Write},
    path::Path,
    str::FromStr,
};

use anyhow::{Context, anyhow};
use ed25519_dalek::{Signer, SigningKey, VerifyingKey};
use hex::FromHex;

use crate::domain::{choice::stored_as_text, text::quoted};

/// Its name in the data folder.
pub const KEY_FILE: &str = "signing.key";

pub type Signature = [u8; 64];

#[derive(Clone)]
pub struct Key(SigningKey);

impl Key {
    pub fn generate() -> anyhow::Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).context("the system gave no random bytes for a signing key")?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    /// A file that cannot be read as a key is an error, and is never replaced.
    pub fn load_or_create(path: &Path) -> anyhow::Result<Self> {
        if !path.exists() {
            Self::create(path).with_context(|| format!("cannot create the signing key {}", path.display()))?;
        }
        Self::load(path).with_context(|| format!("cannot use the signing key {}", path.display()))
    }

    fn create(path: &Path) -> anyhow::Result<()> {
        let text = format!("{}\n", hex::encode(Self::generate()?.0.to_bytes()));
        Ok(Self::write_unless_there(path, text.as_bytes())?)
    }

    /// The file appears whole or not at all, so instances that start together end up with the same key.
    pub fn write_unless_there(path: &Path, text: &[u8]) -> io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(text)?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
            _ => Ok(()),
        }
    }

    fn load(path: &Path) -> anyhow::Result<Self> {
        let mut text = Vec::new();
        fs::File::open(path)?.take(1024).read_to_end(&mut text)?;
        let seed = FromHex::from_hex(text.trim_ascii()).map_err(|_| {
            anyhow!("it must hold 64 hexadecimal digits. Put the right file back, or remove it to get a new key")
        })?;
        Ok(Self(SigningKey::from_bytes(&seed)))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key().to_bytes())
    }

    pub fn sign(&self, message: &[u8]) -> Signature {
        self.0.sign(message).to_bytes()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Key({})", self.public())
    }
}

/// An Ed25519 public key, written as 64 hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PublicKey([u8; 32]);

impl PublicKey {
    pub fn signed(&self, message: &[u8], signature: &Signature) -> bool {
        VerifyingKey::from_bytes(&self.0).and_then(|key| key.verify_strict(message, &signature.into())).is_ok()
    }
}

impl FromStr for PublicKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = FromHex::from_hex(text.trim());
        bytes.map(Self).map_err(|_| format!("{} is not a public key of 64 hexadecimal digits", quoted(text)))
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&hex::encode(self.0))
    }
}
stored_as_text!(PublicKey);

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn instances_that_start_together_share_one_private_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("keys/signing.key");

        let keys = std::thread::scope(|scope| {
            [(); 8]
                .map(|()| scope.spawn(|| Key::load_or_create(&path).unwrap().public()))
                .map(|key| key.join().unwrap())
        });

        assert_eq!(keys, [keys[0]; 8]);
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_damaged_file_is_reported_and_kept() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "half a secret").unwrap();

        let message = format!("{:#}", Key::load_or_create(file.path()).unwrap_err());

        assert!(message.contains("64 hexadecimal digits") && !message.contains("half a secret"), "{message}");
        assert_eq!(fs::read_to_string(&file).unwrap(), "half a secret");
    }
}
