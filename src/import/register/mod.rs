//! The register that a team already keeps, read into drafts. It never makes a decision or a date.

mod amounts;
mod cells;
mod content;
mod entry;
mod likeness;
mod matching;
mod own_export;
mod pairing;
pub(crate) mod plan;
mod raw;
mod reading;
mod signing;
mod target;
mod units;

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

pub(crate) use self::content::differences;
pub use self::{
    entry::RegisterRow,
    pairing::{WrittenHere, reference_key},
    raw::{MAX_BYTES, MAX_ROWS, RawRegister},
    signing::{LineRanges, Signing},
    target::Target,
};
use super::{DateOrder, DecimalMark, ImportReport, Question, heading::name_of};
use crate::domain::{choice::choices, text::count};
pub use crate::spreadsheet::imported::{Cells, Content};

/// The field that each heading goes to, or none.
pub type Matches = BTreeMap<String, Option<Target>>;

choices! {
    RepeatedTotal {
        Once = "once", "The whole order’s, so count it once";
        Each = "each", "Each row’s own, so count it every time";
    }
}

/// What people have said about a register. It is remembered for the next file with the same headings.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ImportMapping {
    pub matches: Matches,
    pub date_order: Option<DateOrder>,
    pub decimal_mark: Option<DecimalMark>,
    #[serde(default)]
    pub repeated_total: Option<RepeatedTotal>,
    /// Whether a row without a title is named after what is rented and its provider.
    #[serde(default)]
    pub makes_titles: Option<bool>,
}

impl ImportMapping {
    /// What is said now comes first, also where it moves a field to another column.
    pub fn over(mut self, mut remembered: Self) -> Self {
        let is_said = |heading: &String| self.matches.keys().any(|said| name_of(said) == name_of(heading));
        remembered.matches.retain(|heading, target| {
            !is_said(heading) && (target.is_none() || !self.matches.values().any(|said| said == target))
        });
        self.matches.extend(remembered.matches);
        Self {
            date_order: self.date_order.or(remembered.date_order),
            decimal_mark: self.decimal_mark.or(remembered.decimal_mark),
            repeated_total: self.repeated_total.or(remembered.repeated_total),
            makes_titles: self.makes_titles.or(remembered.makes_titles),
            ..self
        }
    }
}

/// A register with its columns matched to fields.
pub struct Register {
    pub signature: String,
    told: ImportMapping,
    /// Empty for our own export, which needs no matching.
    pub columns: Vec<Column>,
    pub rows: Vec<RegisterRow>,
    pub report: ImportReport,
    /// The fingerprints of the rows that the workbook hides. They are neither imported nor gone.
    hidden: HashSet<String>,
    /// What was assumed in reading the columns.
    remarks: Vec<String>,
}

pub struct Column {
    pub heading: String,
    pub example: String,
    /// The field that it seems or is said to hold. It is only read if there is no doubt.
    pub target: Option<Target>,
    pub doubt: Option<ColumnAmbiguity>,
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum ColumnAmbiguity {
    #[error("{0}")]
    Meaning(String),
    /// Which column holds the amount.
    #[error("{0}")]
    Amount(Question),
    /// How its cells are to be read.
    #[error("{0}")]
    Spelling(Question),
}

impl Column {
    pub fn read_as(&self) -> Option<Target> {
        if self.doubt.is_none() { self.target } else { None }
    }
}

impl Register {
    fn empty(raw: &RawRegister, told: ImportMapping) -> Self {
        Self {
            signature: raw.signature(),
            told,
            columns: Vec::new(),
            rows: Vec::new(),
            report: raw.report.clone(),
            hidden: HashSet::new(),
            remarks: Vec::new(),
        }
    }

    pub fn headings(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.heading.clone()).collect()
    }

    /// Whether a register with these headings may be this one, before columns were added, removed or renamed.
    pub fn resembles(&self, headings: &[String]) -> bool {
        let ours: HashSet<_> = self.columns.iter().map(|column| name_of(&column.heading)).collect();
        let shared = headings.iter().filter(|heading| ours.contains(&name_of(heading))).count();
        shared * 2 > ours.len().min(headings.len())
    }

    /// What must be said before the amounts can be read.
    pub fn question_on_amounts(&self) -> Option<&Question> {
        let amounts =
            self.columns.iter().filter(|it| it.target.and_then(Target::figure) == Some(target::Figure::Total));
        amounts.filter_map(|column| column.doubt.as_ref()).find_map(|doubt| match doubt {
            ColumnAmbiguity::Amount(question) | ColumnAmbiguity::Spelling(question) => Some(question),
            ColumnAmbiguity::Meaning(_) => None,
        })
    }

    pub fn is_our_own(&self) -> bool {
        self.columns.is_empty()
    }

    /// None for our own export.
    pub fn mapping(&self) -> Option<ImportMapping> {
        let settled = |column: &Column| match column.doubt {
            Some(ColumnAmbiguity::Meaning(_) | ColumnAmbiguity::Amount(_)) => None,
            Some(ColumnAmbiguity::Spelling(_)) | None => column.target,
        };
        let matches = self.columns.iter().map(|column| (column.heading.clone(), settled(column))).collect();
        (!self.is_our_own()).then_some(ImportMapping { matches, ..self.told })
    }

    pub fn cells_of(&self, entry: &RegisterRow) -> Cells {
        let filled = self.columns.iter().zip(&entry.cells).filter(|(_, cell)| !cell.is_empty());
        filled.map(|(column, cell)| (name_of(&column.heading), cell.clone())).collect()
    }

    /// What is true of every draft, and worth knowing before they are made.
    pub fn notes(&self) -> Vec<String> {
        let lacks_currency = |row: &&RegisterRow| {
            row.content.get("quote.amount").is_some() && row.content.get("quote.currency").is_none()
        };
        let mut notes = self.remarks.clone();
        notes.extend(self.report.note_on_hidden_rows());
        if self.is_our_own() {
            notes.push("This is rentgate’s own export. Its content is read whole; its decisions are not.".into());
        } else if let rows @ 1.. = self.rows.iter().filter(|row| row.content.get("title").is_none()).count() {
            notes.push(format!("The title stays blank for {}, since the file gives none.", count(rows, "row")));
        }
        if let rows @ 1.. = self.rows.iter().filter(lacks_currency).count() {
            let amounts = count(rows, "amount");
            notes.push(format!("The currency stays blank for {amounts}, since the file does not say which it is."));
        }
        notes
    }
}
