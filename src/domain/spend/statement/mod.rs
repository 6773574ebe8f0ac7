//! All that has come for one provider, billing account and billing period, or one invoice.
//!
//! Each of its bills stores only what it changed. A [`Revision`] works that out, and a [`Statement`] reads it back.

mod erased;
mod piece;
mod revision;
mod stored;
mod summed;

use serde::de::Error as _;
use serde_json::value::RawValue;

use self::stored::StoredPiece;
pub use self::{
    piece::{Arrival, Hours, Piece, Stretch},
    revision::Revision,
    stored::BillRow,
    summed::{DaySum, Summed},
};
use super::{Bill, BillLine, Entered, Source, SpendKind};
use crate::domain::money::Currency;

#[derive(Debug, Default)]
pub struct Statement {
    lines: Vec<(Source, Currency)>,
    pieces: Vec<Held>,
    /// For each stored line, its position in `lines`. None if it was skipped.
    positions: Vec<Option<usize>>,
    /// With those of skipped lines.
    stored_pieces: usize,
}

/// A piece with the numbers of the events that brought it, that last had it, and that ended it.
#[derive(Debug)]
struct Held {
    /// Among all stored pieces.
    number: usize,
    line: usize,
    piece: Piece,
    since: i64,
    holder: i64,
    until: Option<i64>,
}

impl Statement {
    /// Takes the next stored row. Bills come oldest first.
    pub fn read(&mut self, bill: &Entered<Bill>, row: &str) -> serde_json::Result<()> {
        let BillRow::<&RawValue> { source, currency, charges, adds, keeps, drops } = serde_json::from_str(row)?;
        let missing =
            || serde_json::Error::custom(format!("the bill {} refers to a line that is not there", bill.item.id));

        if let Some((mut source, currency)) = source.zip(currency) {
            // Such a bill does not say whether a line's hours are none or unknown.
            if bill.item.statement.is_none()
                && charges.iter().all(|it| it.used_hours.is_zero() && it.idle_hours.is_zero())
            {
                source.kind = SpendKind::UnknownHours;
            }
            for charge in charges {
                self.hold(self.lines.len(), Piece::new(charge.day, charge.sums()), bill.seq);
            }
            self.positions.push(Some(self.lines.len()));
            self.lines.push((source, currency));
        }
        for text in adds {
            match *StoredPiece::line_of(text).and_then(|line| self.positions.get(line)).ok_or_else(missing)? {
                Some(line) => self.hold(line, serde_json::from_str::<StoredPiece>(text.get())?.into_piece(), bill.seq),
                None => self.stored_pieces += 1,
            }
        }
        for run in keeps {
            self.numbered(run).ok_or_else(missing)?.iter_mut().for_each(|it| it.holder = bill.seq);
        }
        for run in drops {
            self.numbered(run).ok_or_else(missing)?.iter_mut().for_each(|it| it.until = Some(bill.seq));
        }
        Ok(())
    }

    /// In place of so many rows that hold a source and no charges. A [`Revision`] needs them all.
    pub fn skip_lines(&mut self, count: usize) {
        self.positions.extend(std::iter::repeat_n(None, count));
    }

    fn hold(&mut self, line: usize, piece: Piece, seq: i64) {
        self.pieces.push(Held { number: self.stored_pieces, line, piece, since: seq, holder: seq, until: None });
        self.stored_pieces += 1;
    }

    /// None if the run goes past the last stored piece.
    fn numbered(&mut self, [first, last]: [usize; 2]) -> Option<&mut [Held]> {
        let start = self.pieces.partition_point(|held| held.number < first);
        let end = self.pieces.partition_point(|held| held.number <= last);
        self.pieces.get_mut(start..end).filter(|_| last < self.stored_pieces)
    }

    /// After the last row: what a bill still held when it was removed or replaced ends with it.
    pub fn close(&mut self, bills: &[&Entered<Bill>]) {
        for held in self.pieces.iter_mut().filter(|held| held.until.is_none()) {
            let holder = bills.binary_search_by_key(&held.holder, |bill| bill.seq).ok();
            held.until = holder.and_then(|at| bills[at].ended).map(|(seq, _)| seq);
        }
    }

    /// The lines as they stand, or only as far as the bill of this event holds them.
    pub fn into_lines(self, holder: Option<i64>) -> Vec<BillLine> {
        let line = |(source, currency)| BillLine { source, currency, charges: Vec::new() };
        let mut lines: Vec<_> = self.lines.into_iter().map(line).collect();
        for held in self.pieces.iter().filter(|it| it.until.is_none() && holder.is_none_or(|seq| it.holder == seq)) {
            lines[held.line].add(held.piece.day, held.piece.sums);
        }
        lines.retain(|line| !line.charges.is_empty());
        lines
    }
}
