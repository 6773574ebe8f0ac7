//! Headings and labels, compared by their words.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::domain::text::comparison_key;

/// Words or names in lower case, with a space between them.
pub type Names = &'static str;

const TOTALS: Names = "total totals grandtotal subtotal sum overall average summe gesamt gesamtsumme zwischensumme \
    totalgeneral somme totale totaal suma summa итого 合計 合计 总计";
const SUBTOTALS: &[&str] = &["subtotal", "grandtotal", "zwischensumme", "gesamtsumme", "sous-total"];

pub fn listed(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// Whether one of the names stands anywhere in a text.
pub fn holds(text: &str, names: &str) -> bool {
    names.split(' ').any(|name| text.contains(name))
}

/// A heading without its case, accents, spaces and punctuation: `Début (UTC)` is `debututc`.
pub fn name_of(heading: &str) -> String {
    let is_accent = |&c: &char| is_combining_mark(c) && c < '\u{370}';
    comparison_key(&heading.nfd().filter(|c| !is_accent(c)).collect::<String>())
}

/// As [`name_of`], without a unit or a remark in brackets at the end.
pub fn bare_name(heading: &str) -> String {
    name_of(heading.split(['(', '[', '（']).find(|part| !part.trim().is_empty()).unwrap_or(heading))
}

/// Whether a label stands for a sum of other rows or columns.
pub fn is_total(label: &str) -> bool {
    listed(TOTALS, &bare_name(label))
}

/// `Provider A Total` and `Total for March`, as a pivot table labels its groups. A firm may have such a name too.
pub fn mentions_total(label: &str) -> bool {
    let mut words = label.split_whitespace();
    [words.next(), words.next_back()].into_iter().flatten().any(is_total)
}

/// `Subtotal March` or `Grand total`, which no job and no firm is called.
pub fn is_subtotal(label: &str) -> bool {
    let mut label = label.to_lowercase();
    for (apart, joined) in [("sub-", "sub"), ("sub ", "sub"), ("grand ", "grand")] {
        // Every row of a large file is asked this, and looking is far cheaper than copying.
        if label.contains(apart) {
            label = label.replace(apart, joined);
        }
    }
    let mut words = label.split([' ', ':']).filter(|word| !word.is_empty());
    [words.next(), words.next_back()].into_iter().flatten().any(|word| SUBTOTALS.contains(&word))
}
