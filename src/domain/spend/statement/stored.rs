//! The rows of a bill as they are stored and hashed. `docs/audit-bundle.md` describes them for auditors.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use time::Date;

use super::{Arrival, Hours, Piece, piece::Rows};
use crate::domain::{
    money::Currency,
    spend::{Charge, Source, Sums},
};

/// A row has a source, or one of the three lists. Lines and pieces are counted from 0 through a whole statement.
///
/// A reader that wants few of the pieces takes them as unparsed text.
#[derive(Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct BillRow<P = StoredPiece> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub currency: Option<Currency>,
    /// Of a bill that stands alone, such as an invoice. Each is a piece.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub charges: Vec<Charge>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) adds: Vec<P>,
    /// The earlier pieces that this bill has too, as runs from the first to the last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keeps: Vec<[usize; 2]>,
    /// Those that it replaces.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drops: Vec<[usize; 2]>,
}

/// Its line, day, cost, used and idle GPU-hours, hours of the day, arrival, whether it corrects, mark and rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct StoredPiece(usize, Date, Decimal, Decimal, Decimal, Hours, Arrival, bool, u32, Option<Rows>);

impl<P> Default for BillRow<P> {
    fn default() -> Self {
        Self {
            source: None,
            currency: None,
            charges: Vec::new(),
            adds: Vec::new(),
            keeps: Vec::new(),
            drops: Vec::new(),
        }
    }
}

impl BillRow {
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).expect("a row has only text for keys")
    }
}

impl StoredPiece {
    pub fn of(line: usize, piece: &Piece) -> Self {
        let Charge { day, cost, used_hours, idle_hours } = Charge::new(piece.day, piece.sums);
        let Piece { hours, arrival, is_correction, mark, rows, .. } = *piece;
        Self(line, day, cost, used_hours, idle_hours, hours, arrival, is_correction, mark, rows)
    }

    /// Of one that is not parsed yet.
    pub fn line_of(text: &RawValue) -> Option<usize> {
        text.get().strip_prefix('[')?.split_once(',')?.0.trim().parse().ok()
    }

    pub fn into_piece(self) -> Piece {
        let Self(_, day, cost, used_hours, idle_hours, hours, arrival, is_correction, mark, rows) = self;
        Piece { day, hours, sums: Sums { cost, used_hours, idle_hours }, arrival, is_correction, mark, rows }
    }
}

/// `1, 2, 3, 7` as `[1, 3], [7, 7]`.
pub(super) fn runs(positions: &[usize]) -> Vec<[usize; 2]> {
    positions.chunk_by(|one, next| one + 1 == *next).map(|run| [run[0], run[run.len() - 1]]).collect()
}
