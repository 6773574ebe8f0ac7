//! Finding one text, name or address within a string, however it is spelt there.

use std::ops::Range;

use super::folded::{ELLIPSIS, Folded, letters};

/// A quotation that was cut within its first few characters gives nothing away.
pub const MIN_CUT_LENGTH: usize = 4;
/// A text that is mostly signs is not looked for by its few letters.
const MIN_LETTERS: usize = 5;
/// What may stand between two words of a name, as in `R. Mensah`.
const MAX_GAP: usize = 3;

pub struct Phrase {
    folded: String,
    words: Vec<String>,
    pub letters: String,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let folded = Folded::new(text).text.trim().to_owned();
        let words = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Self { words: words.map(Into::into).collect(), letters: letters(text), folded }
    }

    /// Whether a word mixes letters and digits, as keys and passwords do and our own sentences do not.
    pub fn is_made_up(&self) -> bool {
        let has = |word: &str, kind: fn(char) -> bool| word.contains(kind);
        self.words.iter().any(|word| has(word, char::is_alphabetic) && has(word, char::is_numeric))
    }

    /// Wherever it stands, also within a word.
    pub fn find_anywhere(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        text.match_indices(&self.folded).map(|(start, found)| start..start + found.len())
    }

    /// As whole words, with any punctuation between them: `Priya Nair` in `priya-nair.pdf`, and not in `Priya Nairn`.
    pub fn find_as_name(&self, text: &str) -> Vec<Range<usize>> {
        let Some(first) = self.words.first() else { return Vec::new() };
        // Rentgate takes two names with the same letters for one, so both must get the stand-in.
        if text.chars().filter(|c| c.is_alphanumeric()).eq(self.letters.chars()) {
            let start = text.len() - text.trim_start().len();
            return std::iter::once(start..text.trim_end().len()).collect();
        }
        let found = text.match_indices(first).filter_map(|(start, _)| Some(start..self.end_of_words(text, start)?));
        found.filter(|found| self.is_whole_name(text, found)).collect()
    }

    /// By its letters alone, as rentgate compares names. Two that were the same are then still the same.
    pub fn find_by_letters(&self, text: &str) -> Vec<Range<usize>> {
        let letters = || text.char_indices().filter(|(_, c)| c.is_alphanumeric());
        let origins: Vec<_> = letters().flat_map(|(at, c)| at..at + c.len_utf8()).collect();
        let letters: String = letters().map(|(_, c)| c).collect();
        let found = letters.match_indices(&self.letters).filter(|(_, found)| found.len() >= MIN_LETTERS);
        found.map(|(start, found)| origins[start]..origins[start + found.len() - 1] + 1).collect()
    }

    /// As a whole address: `an@example.com` is not in `ian@example.com`.
    pub fn find_as_address(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.find_anywhere(text).filter(|found| {
            let before = text[..found.start].trim_end_matches(['.', '_', '-', '+']);
            let after = &text[found.end..];
            let after = after.strip_prefix(['.', '-']).unwrap_or(after);
            !before.ends_with(joins_a_word) && !after.starts_with(joins_a_word)
        })
    }

    /// Its beginning, where a quotation was cut short within it.
    pub fn find_cut(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        text.match_indices(ELLIPSIS).filter_map(|(end, _)| {
            let lengths = self.folded.char_indices().map(|(length, _)| length).skip(MIN_CUT_LENGTH);
            let longest = lengths.filter(|&length| text[..end].ends_with(&self.folded[..length])).last()?;
            Some(end - longest..end)
        })
    }

    fn end_of_words(&self, text: &str, start: usize) -> Option<usize> {
        let mut rest = &text[start..];
        for word in &self.words {
            let next = rest.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '@');
            if rest[..rest.len() - next.len()].chars().count() > MAX_GAP {
                return None;
            }
            rest = next.strip_prefix(word)?;
        }
        Some(text.len() - rest.len())
    }

    fn is_whole_name(&self, text: &str, found: &Range<usize>) -> bool {
        let (mut before, name, mut after) = (&text[..found.start], &text[found.clone()], &text[found.end..]);
        // `Ann Lee-Smith` is someone else, but in `ann-lee-notes` the hyphens are all spaces.
        if name.contains(' ') || self.words.len() == 1 {
            before = before.strip_suffix('-').unwrap_or(before);
            after = after.strip_prefix('-').unwrap_or(after);
        }
        let is_in_address = |c: char| c.is_ascii_alphanumeric() || "._-+".contains(c);
        let starts_a_word = !(before.ends_with(joins_a_word) && name.starts_with(joins_a_word));
        let ends_a_word = !(after.starts_with(joins_a_word) && name.ends_with(joins_a_word));
        // `May` in `14 May 2027`.
        let is_digit = |c: char| c.is_ascii_digit();
        let is_month =
            name.len() == 3 && before.trim_end().ends_with(is_digit) && after.trim_start().starts_with(is_digit);
        starts_a_word && ends_a_word && !is_month && !after.trim_start_matches(is_in_address).starts_with('@')
    }
}

/// Thai, Korean, Chinese and Japanese put no space beside a name.
fn joins_a_word(c: char) -> bool {
    c.is_alphanumeric() && !matches!(c, '\u{E00}'..='\u{E7F}' | '\u{1100}'..='\u{11FF}' | '\u{2E80}'..)
}
