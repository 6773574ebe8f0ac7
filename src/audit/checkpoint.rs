//! A signed statement of where the log stood: six lines that an auditor keeps.

use std::{fmt, str::FromStr};

use hex::FromHex;
use time::{OffsetDateTime, format_description::well_known::Rfc3339};

use super::{
    chain::timestamp,
    key::{Key, PublicKey, Signature},
};
use crate::hash::Hash;

const FIRST_LINE: &str = "rentgate checkpoint 1";

/// One that exists has a good signature by the key that it names. Whether to trust that key is the reader's choice.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    pub events: i64,
    pub hash: Hash,
    pub at: OffsetDateTime,
    pub key: PublicKey,
    signature: Signature,
}

impl Checkpoint {
    pub fn sign(events: i64, hash: Hash, at: OffsetDateTime, key: &Key) -> Self {
        let unsigned = Self { events, hash, at, key: key.public(), signature: [0; 64] };
        Self { signature: key.sign(unsigned.statement().as_bytes()), ..unsigned }
    }

    fn statement(&self) -> String {
        let hash = hex::encode(self.hash);
        let at = timestamp(self.at);
        format!("{FIRST_LINE}\nevents {}\nhash {hash}\ntime {at}\nkey {}\n", self.events, self.key)
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}signature {}", self.statement(), hex::encode(self.signature))
    }
}

/// Checkpoints are kept in mail and working papers, so indentation, line breaks and text around them do not matter.
impl FromStr for Checkpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (_, rest) = text.split_once(FIRST_LINE).ok_or(format!("it has no line “{FIRST_LINE}”"))?;
        if rest.contains(FIRST_LINE) {
            return Err("it holds several checkpoints. Give each in a file of its own".into());
        }
        let words = &mut rest.split_whitespace().filter(|word| !word.bytes().all(|byte| byte == b'>'));
        let is_utc = |at: &OffsetDateTime| at.offset().is_utc();
        let checkpoint = Self {
            events: value(words, "events", |text| text.parse().ok().filter(|&events| events >= 0))?,
            hash: value(words, "hash", |text| FromHex::from_hex(text).ok())?,
            at: value(words, "time", |text| OffsetDateTime::parse(text, &Rfc3339).ok().filter(is_utc))?,
            key: value(words, "key", |text| text.parse().ok())?,
            signature: value(words, "signature", |text| FromHex::from_hex(text).ok())?,
        };
        if !checkpoint.key.signed(checkpoint.statement().as_bytes(), &checkpoint.signature) {
            return Err("its signature does not match its lines".into());
        }
        Ok(checkpoint)
    }
}

fn value<'a, T>(
    words: &mut impl Iterator<Item = &'a str>,
    name: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<T, String> {
    let text = words.next().filter(|&word| word == name).and_then(|_| words.next());
    text.and_then(read).ok_or_else(|| format!("its line “{name}” is missing or damaged"))
}

#[cfg(test)]
mod tests {
    use time::macros::datetime;

    use super::*;

    fn checkpoint() -> Checkpoint {
        Checkpoint::sign(12, [7; 32], datetime!(2027-01-15 09:30 UTC), &Key::generate().unwrap())
    }

    #[test]
    fn a_checkpoint_survives_being_quoted_in_a_mail() {
        let kept = checkpoint();
        let quoted: String = kept.to_string().lines().map(|line| format!(">  {line} \r\n")).collect();

        assert_eq!(format!("\u{FEFF}For the file:\r\n{quoted}Regards").parse(), Ok(kept));
    }

    #[test]
    fn a_changed_line_voids_the_signature() {
        let changed = checkpoint().to_string().replace("events 12", "events 11");

        assert_eq!(changed.parse::<Checkpoint>().unwrap_err(), "its signature does not match its lines");
    }
}
