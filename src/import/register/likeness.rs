//! How alike a row is to one that was imported before, and whether that makes them one rental.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use time::Date;

use super::{Content, Register, RegisterRow, content::has_made_up_title};
use crate::{
    domain::{calendar::read_date, field::Kind, record::Number, text::comparison_key},
    import::heading::name_of,
    spreadsheet::imported::ImportedRow,
};

const MAX_UNMATCHED_COLUMNS: usize = 40;
/// A lone first or last day that moves this far is another month's.
const MONTH: i64 = 28;
/// Under one reference, a last day that moves no further than this is an extension.
const QUARTER: i64 = 92;

/// Why a person must say whether a row and a record are one rental.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Doubt {
    #[error("The row is for other days")]
    OtherDays,
    #[error("The row has another reference")]
    OtherReference,
    #[error("Too little is the same to be sure")]
    Differences,
    #[error("Another row or record is at least as alike")]
    Rival,
    #[error("It has the same reference, and was not imported")]
    WrittenHere,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    Same,
    Doubtful(Doubt),
    Different,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Reference,
    Day,
    Field,
    /// A currency or a choice, which most rows share, or a column that fills no field.
    Minor,
}

/// The columns by which the rows of one register are compared.
pub struct Comparer(Vec<ComparedColumn>);

struct ComparedColumn {
    position: usize,
    name: String,
    field: Option<(String, Kind)>,
    role: Role,
}

/// A cell's hashes: of the value that it was read as, and of its text. Zero is nothing.
#[derive(Clone, Copy)]
struct Fact {
    value: u64,
    text: u64,
}

impl Fact {
    fn is_blank(self) -> bool {
        self.value == 0 && self.text == 0
    }

    fn agrees_with(self, other: Self) -> bool {
        (self.value != 0 && self.value == other.value) || (self.text != 0 && self.text == other.text)
    }
}

/// All that a row holds, in a form that is quick to compare.
pub struct Profile {
    facts: Vec<Fact>,
    key: u64,
    /// A reference without a digit, such as `pending`, names nothing.
    has_reference: bool,
    first_day: Option<Date>,
    last_day: Option<Date>,
    record: Option<Number>,
}

/// What is known about a pair apart from its cells.
pub struct Circumstances {
    /// No other row of either file has their key.
    pub key_is_unique: bool,
    /// The previous row is from a file with much the same headings.
    pub same_register: bool,
    pub is_gone: bool,
}

#[derive(Default)]
struct Agreement {
    same: i32,
    different: i32,
}

impl Comparer {
    pub fn of(register: &Register) -> Self {
        let columns = register.columns.iter().enumerate().map(|(position, column)| {
            let field = column.read_as().map(|target| (target.key(), target.field.kind));
            let role = match field.as_ref().map(|(key, kind)| (key.as_str(), kind)) {
                None | Some((_, Kind::Currency | Kind::Choice(_))) => Role::Minor,
                Some(("reference", _)) => Role::Reference,
                Some(("hours.window_start" | "hours.window_end", _)) => Role::Day,
                Some(_) => Role::Field,
            };
            ComparedColumn { position, name: name_of(&column.heading), field, role }
        });
        let (mut matched, unmatched): (Vec<_>, Vec<_>) = columns.partition(|column| column.field.is_some());
        matched.extend(unmatched.into_iter().take(MAX_UNMATCHED_COLUMNS));
        Self(matched)
    }

    pub fn profile(&self, row: &RegisterRow) -> Profile {
        self.build(&row.content, &row.key, row.record, |column| &row.cells[column.position])
    }

    pub fn profile_of_previous(&self, row: &ImportedRow) -> Profile {
        self.build(row.latest(), &row.key, Some(row.record), |column| {
            row.cells.get(&column.name).map_or("", |cell| cell)
        })
    }

    fn build<'a>(
        &self,
        content: &Content,
        key: &str,
        record: Option<Number>,
        cell: impl Fn(&ComparedColumn) -> &'a str,
    ) -> Profile {
        let is_made_up =
            |key: &str| key == "title" && matches!(content, Content::Fields(all) if has_made_up_title(all));
        let fact = |column: &ComparedColumn| {
            let field = column.field.as_ref().filter(|(key, _)| !is_made_up(key));
            let value = field.and_then(|(key, kind)| match (content.get(key)?, kind) {
                (Value::String(words), Kind::Line | Kind::Person | Kind::Paragraph) => Some(comparison_key(words)),
                (other, _) => Some(other.to_string()),
            });
            Fact { value: hash_of_text(&value.unwrap_or_default()), text: hash_of_text(cell(column)) }
        };
        let text = |key| content.get(key).and_then(Value::as_str);
        let day = |key| read_date(text(key)?).ok();
        Profile {
            facts: self.0.iter().map(fact).collect(),
            key: hash_of_text(key),
            has_reference: text("reference").is_some_and(|reference| reference.contains(char::is_numeric)),
            first_day: day("hours.window_start"),
            last_day: day("hours.window_end"),
            record,
        }
    }

    /// One hash for each column: of the value where the column fills a field, else of the text.
    fn hashes<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = (&'a ComparedColumn, u64)> {
        self.0.iter().zip(&profile.facts).filter_map(|(column, fact)| {
            let said = if column.field.is_some() { fact.value } else { fact.text };
            (said != 0).then(|| (column, hash((column.position, said))))
        })
    }

    /// Equal for rows that say the same in every column, however they spell it.
    pub fn hash_of_all(&self, profile: &Profile) -> u64 {
        self.hashes(profile).map(|(_, hash)| hash).fold(0, u64::wrapping_add)
    }

    pub fn hash_of_fields(&self, profile: &Profile) -> u64 {
        self.hashes(profile)
            .filter(|(column, _)| column.field.is_some())
            .map(|(_, hash)| hash)
            .fold(0, u64::wrapping_add)
    }

    /// What a row can be found by: its record, each cell, and all of its fields but one. The last finds a row with one
    /// correction even where each of its cells is common.
    pub fn search_terms(&self, profile: &Profile) -> Vec<u64> {
        let fields = self.hash_of_fields(profile);
        let mut terms = vec![fields, profile.key];
        terms.extend(profile.record.map(hash));
        for (column, hash) in self.hashes(profile) {
            terms.push(hash);
            terms.extend(column.field.as_ref().map(|_| fields.wrapping_sub(hash)));
        }
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// The verdict on a pair, and a score that is higher the more alike they are.
    pub fn compare(&self, row: &Profile, previous: &Profile, known: &Circumstances) -> (Likeness, i32) {
        let [mut references, mut days, mut fields, mut minor] = [(); 4].map(|()| Agreement::default());
        let both_have_references = row.has_reference && previous.has_reference;
        for ((column, &ours), &theirs) in self.0.iter().zip(&row.facts).zip(&previous.facts) {
            let tally = match column.role {
                _ if ours.is_blank() || theirs.is_blank() => continue,
                Role::Reference if both_have_references => &mut references,
                Role::Day => &mut days,
                Role::Field => &mut fields,
                Role::Reference | Role::Minor => &mut minor,
            };
            *(if ours.agrees_with(theirs) { &mut tally.same } else { &mut tally.different }) += 1;
        }
        let same = days.same + fields.same;
        let different = days.different + fields.different;
        let is_named = row.record.is_some() && row.record == previous.record && same + references.same > 0;
        let same_reference = references.same > 0;
        let same_key = row.key == previous.key && row.key != 0;
        let has_moved = has_moved(row, previous, is_named || same_reference);
        let score = 12 * i32::from(is_named) + 6 * references.same + 4 * same + minor.same
            - 3 * (different + references.different);

        let verdict = if !known.same_register && same == 0 && !is_named {
            // Two registers may well both have a number 1.
            Likeness::Different
        } else if is_named || same_reference {
            let allowed = if is_named || known.key_is_unique { same + 1 } else { 1 };
            match (has_moved, different <= allowed) {
                (true, _) if known.is_gone => Likeness::Different,
                (true, _) => Likeness::Doubtful(Doubt::OtherDays),
                (false, true) => Likeness::Same,
                (false, false) => Likeness::Doubtful(Doubt::Differences),
            }
        } else if references.different > 0 {
            let is_close = !has_moved && different <= 1 && same >= 2;
            if is_close { Likeness::Doubtful(Doubt::OtherReference) } else { Likeness::Different }
        } else if has_moved {
            let is_close = fields.different == 0 && fields.same > 0 && !known.is_gone;
            if is_close { Likeness::Doubtful(Doubt::OtherDays) } else { Likeness::Different }
        } else if (same >= 3 || same_key) && different <= 1 && minor.different <= same + minor.same
            || same > 0 && different == 0 && minor.different < same + minor.same
        {
            Likeness::Same
        } else if same >= different.max(1) || same_key {
            Likeness::Doubtful(Doubt::Differences)
        } else {
            Likeness::Different
        };
        (verdict, score)
    }
}

/// Whether a row is for other days than before, as next month's rental is, and not just longer or a little later.
fn has_moved(row: &Profile, previous: &Profile, is_identified: bool) -> bool {
    let apart = |(ours, theirs): (Date, Date)| (ours - theirs).whole_days().abs();
    match (row.first_day.zip(previous.first_day), row.last_day.zip(previous.last_day)) {
        (Some((start, old_start)), Some((end, old_end))) => {
            start != old_start && end != old_end && (start >= old_end || end <= old_start)
        }
        (Some(starts), None) => apart(starts) >= MONTH,
        (None, Some(ends)) => apart(ends) >= if is_identified { QUARTER } else { MONTH },
        (None, None) => false,
    }
}

/// A spreadsheet drops leading zeros when it opens a CSV file, so they count for nothing.
fn hash_of_text(text: &str) -> u64 {
    match text.trim() {
        "" => 0,
        text => hash(text.trim_start_matches('0').to_lowercase()),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
