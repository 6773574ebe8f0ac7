//! The hash chain. Each envelope covers the one before it, and its own body only through a salted hash.

use std::fmt;

use time::{OffsetDateTime, UtcOffset};
use uuid::Uuid;

use crate::hash::{Hash, sha256};

/// What the first event has in place of a previous hash.
pub const GENESIS: Hash = [0; 32];

#[derive(Debug, Clone, PartialEq, Eq, sqlx::FromRow)]
pub struct Envelope {
    pub seq: i64,
    pub at: OffsetDateTime,
    pub action: String,
    pub evaluation_id: Option<Uuid>,
    pub body_sha256: Hash,
}

impl Envelope {
    pub fn hash(&self, previous: &Hash) -> Hash {
        let Self { seq, action, .. } = self;
        let evaluation = self.evaluation_id.map(|id| id.to_string()).unwrap_or_default();
        let at = timestamp(self.at);
        let body = Hex(&self.body_sha256);
        let previous = Hex(previous);
        sha256(format!("rentgate event 1\n{seq}\n{at}\n{action}\n{evaluation}\n{body}\n{previous}\n").as_bytes())
    }
}

/// UTC with exactly six decimals, which is all that Postgres keeps: `2027-01-15T09:30:00.000000Z`.
pub fn timestamp(at: OffsetDateTime) -> String {
    let at = at.to_offset(UtcOffset::UTC);
    let (hour, minute, second, micro) = at.to_hms_micro();
    format!("{}T{hour:02}:{minute:02}:{second:02}.{micro:06}Z", at.date())
}

/// A hash as text. Written without allocating, since an export writes millions.
pub struct Hex<'a>(pub &'a Hash);

impl Hex<'_> {
    pub fn read(text: &str) -> Option<Hash> {
        hex::FromHex::from_hex(text).ok()
    }
}

impl fmt::Display for Hex<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut digits = [0; 64];
        hex::encode_to_slice(self.0, &mut digits).map_err(|_| fmt::Error)?;
        out.write_str(str::from_utf8(&digits).map_err(|_| fmt::Error)?)
    }
}
