//! A text as clauses of words, each with its class.

use std::{collections::HashMap, sync::LazyLock};

use unicode_normalization::UnicodeNormalization;

use super::words::{NEGATED, PAIRS, WORDS};
use crate::domain::text::{comparison_key, is_invisible};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Own,
    Small,
    Negating,
    Nothing,
    Mark,
    Unknowing,
    Unsettled,
    Deferring,
    Doubting,
    /// It begins another clause.
    Turning,
}

pub struct Word {
    pub text: String,
    pub key: String,
    pub class: Class,
}

pub fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn clauses(text: &str) -> Vec<Vec<Word>> {
    let plain: String = text.nfkc().filter(|&c| !is_invisible(c)).chain([' ']).collect();
    // However it is spaced or dotted, `t. b. d.` is one word.
    let whole = Word::new(plain.trim(), &[]);
    if whole.class != Class::Own {
        return vec![vec![whole]];
    }
    let plain = [": ", ". ", "! ", " - ", " – ", "..", "--"].iter().fold(plain, |text, end| text.replace(end, ","));
    let mut clauses = Vec::new();
    for run in plain.replace("? ", " ?,").replace("?)", " ?,").split(|c| ",;()[]{}<>\n—、。".contains(c)) {
        let mut clause: Vec<Word> = Vec::new();
        for text in run.split_whitespace().flat_map(pieces) {
            let mut word = Word::new(text, &clause);
            let is_pair =
                |first, second| clause.last().is_some_and(|last| has(first, &last.key)) && has(second, &word.key);
            if let Some(&(class, ..)) = PAIRS.iter().find(|(_, first, second)| is_pair(first, second)) {
                word.class = class;
                clause.last_mut().into_iter().for_each(|last| last.class = class);
            } else if word.class == Class::Turning {
                clauses.push(std::mem::take(&mut clause));
            }
            clause.push(word);
        }
        clauses.push(clause);
    }
    clauses.retain(|clause| !clause.is_empty());
    clauses
}

/// What hyphens, dots or slashes join is one word, such as `TBD-archive-01`, unless no piece of it is the writer's own.
fn pieces(joined: &str) -> Vec<&str> {
    let class = |piece| Word::new(piece, &[]).class;
    let pieces: Vec<_> = joined.split(['-', '‐', '_', '/', '.']).collect();
    let is_beside_a_mark =
        joined.split_once('/').is_some_and(|(one, other)| [class(one), class(other)].contains(&Class::Mark));
    let falls_apart =
        is_beside_a_mark || pieces.iter().all(|piece| ![Class::Own, Class::Doubting].contains(&class(piece)));
    if class(joined) == Class::Own && falls_apart { pieces } else { vec![joined] }
}

impl Word {
    fn new(text: &str, before: &[Self]) -> Self {
        static LISTED: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| by_word(&WORDS));
        static IF_NEGATED: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| by_word(&NEGATED));
        let key = comparison_key(text);
        let small_words = || before.iter().rev().take_while(|word| word.class != Class::Own);
        let negated = small_words().any(|word| word.class == Class::Negating).then_some(key.as_str());
        let stems = ["un", "not", "no", "tobe", "dont"].iter().filter_map(|prefix| key.strip_prefix(prefix));
        let class = match text {
            "IT" => Class::Own,
            "TODO" => Class::Mark,
            // After “why” or “how” it ends a question that the text goes on about.
            "?" if before.first().is_none_or(|word| word.class != Class::Turning) => Class::Doubting,
            _ if key.is_empty() => Class::Small,
            _ if key == "na" && text.contains('/') => Class::Unknowing,
            _ => {
                let if_negated = stems.chain(negated).find_map(|stem| IF_NEGATED.get(stem));
                *if_negated.or(LISTED.get(key.as_str())).unwrap_or(&Class::Own)
            }
        };
        Self { text: text.into(), key, class }
    }
}

fn by_word(lists: &[(Class, &'static str)]) -> HashMap<&'static str, Class> {
    lists.iter().flat_map(|&(class, list)| list.split(' ').map(move |word| (word, class))).collect()
}
