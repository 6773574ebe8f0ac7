//! A text without what makes two spellings of it differ: case, accents, runs of spaces and invisible characters.

use std::{iter::once, ops::Range};

use unicode_normalization::UnicodeNormalization;

use crate::domain::text::{fold_case, is_invisible};

/// Ends a text that was cut short.
pub const ELLIPSIS: char = '…';

pub struct Folded {
    pub text: String,
    /// For each byte of `text`, where its character begins in the original. Then the original's length.
    origins: Vec<usize>,
}

impl Folded {
    pub fn new(original: &str) -> Self {
        let mut text = String::with_capacity(original.len());
        let mut origins = Vec::with_capacity(original.len() + 1);
        for (origin, c) in original.char_indices() {
            if !c.is_whitespace() {
                push_folded(&mut text, c);
            } else if !text.ends_with(' ') {
                text.push(' ');
            }
            origins.resize(text.len(), origin);
        }
        origins.push(original.len());
        Self { text, origins }
    }

    /// The whole characters of the original that this part came from.
    pub fn original(&self, part: &Range<usize>) -> Range<usize> {
        let last = self.origins[part.end - 1];
        let next = self.origins[part.end..].iter().find(|&&origin| origin > last);
        self.origins[part.start]..next.copied().unwrap_or(last)
    }
}

fn push_folded(text: &mut String, c: char) {
    if c.is_ascii() || c == ELLIPSIS {
        return text.push(c.to_ascii_lowercase());
    }
    let is_accent = |c: char| matches!(c, '\u{300}'..='\u{36F}');
    text.extend(fold_case(once(c).nfkd()).filter(|&c| !is_accent(c) && !is_invisible(c)));
}

/// Only the folded letters and digits.
pub fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    text.chars().for_each(|c| push_letters(&mut letters, c));
    letters
}

/// The same for JSON, whose escapes stand for no letter.
pub fn letters_of_json(json: &str) -> String {
    let mut letters = String::with_capacity(json.len());
    let mut chars = json.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            push_letters(&mut letters, c);
        } else if chars.next() == Some('u') {
            chars.nth(3);
        }
    }
    letters
}

#[inline]
fn push_letters(letters: &mut String, c: char) {
    if c.is_ascii_alphanumeric() {
        letters.push(c.to_ascii_lowercase());
    } else if !c.is_ascii() && !matches!(c, '·' | '“' | '”' | '’') {
        // The signs above fill our own sentences, and are spared the slow way.
        let mut folded = String::new();
        push_folded(&mut folded, c);
        letters.extend(folded.chars().filter(|c| c.is_alphanumeric()));
    }
}
