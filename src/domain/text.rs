//! What people type, compared by what it says and not by how it is spelt.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The letters and digits of a text: compatibility-normalised, case-folded, without anything invisible.
pub fn comparison_key(text: &str) -> String {
    if text.is_ascii() {
        return text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    }
    let kept = fold_case(text.nfkc()).filter(|&c| !is_invisible(c)).nfc();
    let comparison_key: String = kept.filter(|&c| c.is_alphanumeric() || is_combining_mark(c)).collect();
    if comparison_key.chars().all(is_combining_mark) { String::new() } else { comparison_key }
}

/// Going through upper case folds `ß` to `ss` and final sigma to sigma, as lower-casing alone does not.
pub fn fold_case(text: impl Iterator<Item = char>) -> impl Iterator<Item = char> {
    text.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase)
}

/// Unicode's default-ignorable characters, and the apostrophe that it counts as a letter.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{2BC}' | '\u{34F}' | '\u{61C}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}'
        | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}'
        | '\u{3164}' | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{E0000}'..='\u{E0FFF}')
}

/// Checks that a text can be stored: Postgres holds no NUL, and every text has a limit.
pub fn storable(text: &str, most: usize) -> Result<(), String> {
    if text.contains('\0') {
        return Err("This holds a NUL character, which cannot be stored. Type or paste it again as plain text".into());
    }
    match text.chars().count() {
        length if length > most => Err(format!("This is {length} characters long. Shorten it to {most} or fewer")),
        _ => Ok(()),
    }
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}…", text[..cut].trim_end()),
        None => text.to_owned(),
    }
}

/// Someone else's words as one storable line of at most this many characters.
pub fn one_line(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    shortened(&words.collect::<Vec<_>>().join(" "), most)
}

/// Someone's input as a message repeats it.
pub fn quoted(text: &str) -> String {
    format!("“{}”", shortened(text.trim(), 60).replace(char::is_control, " "))
}

/// What ends a sentence of the history: `: the reason`, if one was given.
pub fn because(reason: &str) -> String {
    if reason.trim().is_empty() { String::new() } else { format!(": {reason}") }
}

/// `a, b or c`.
pub fn either<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    series(items, "or")
}

/// `a, b and c`.
pub fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    series(items, "and")
}

fn series<T: AsRef<str>>(items: impl IntoIterator<Item = T>, before_the_last: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} {before_the_last} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The first few entries, and in place of any others one that counts them: `And 3 more`.
pub fn at_most(most: usize, mut entries: Vec<String>, opening: &str) -> Vec<String> {
    if entries.len() > most {
        let others = entries.len() - most;
        entries.truncate(most);
        entries.push(format!("{opening}{others} more"));
    }
    entries
}

/// `1 row`, `2.5 months`. The noun goes by the figure as it is shown.
pub fn count(figure: impl ToString, noun: &str) -> String {
    let figure = figure.to_string();
    format!("{figure} {noun}{}", if figure == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_share_an_essence() {
        assert_eq!(comparison_key("R. Mensah"), comparison_key("r\u{200B} mensah"));
        assert_eq!(comparison_key("Jörg Weiß"), comparison_key("JO\u{308}RG WEISS"));
        assert_ne!(comparison_key("Jörg"), comparison_key("Jorg"));
    }

    #[test]
    fn invisible_letters_and_lone_marks_say_nothing() {
        for text in ["\u{3164}", "\u{FE0F}", "\u{301}", "✅", " – "] {
            assert_eq!(comparison_key(text), "", "{text:?}");
        }
    }
}
