//! Which encoding a text file is in.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

use crate::{domain::text::quoted, import::Question};

pub fn read_encoding(label: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| format!("{} is not an encoding. Use a name such as utf-8 or windows-1252", quoted(label)))
}

/// That of the byte-order mark, else the one that a person named, else the library's guess.
pub fn of(sample: &[u8], is_whole_file: bool, told: Option<&'static Encoding>) -> Result<&'static Encoding, Question> {
    if let Some(encoding) = Encoding::for_bom(sample).map(|(encoding, _)| encoding).or(told) {
        return Ok(encoding);
    }
    if memchr::memchr_iter(0, sample).count() > sample.len() / 4 {
        let text = "The file is full of zero bytes, as UTF-16 without a byte-order mark is. Which encoding is it in?";
        return Err(Question::naming("encoding", text.into(), ["utf-16le", "utf-16be"]));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, is_whole_file);
    Ok(detector.guess(None, Utf8Detection::Allow))
}
