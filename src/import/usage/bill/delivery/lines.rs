//! The kept rows of an export, by where they arose and by day.

use std::collections::HashMap;

use rust_decimal::Decimal;

use super::{headings::Heading, sources::SourceColumns, too_many};
use crate::{
    domain::{
        money::Currency,
        number::format_number,
        spend::{Arrival, DraftLine, Hours, Piece, Source, SpendKind, Stretch, Sums, spread},
        text::quoted,
    },
    import::{
        Unusable,
        report::Unused,
        table::Row,
        usage::{bill::commitments::Commitments, runs::fingerprint},
    },
};

const MAX_LINES: usize = 100_000;
pub const MAX_PIECES: usize = 2_000_000;
/// As [`Source::bytes`] counts them.
const MAX_MEGABYTES: usize = 128;
/// A later file compares its own with each of these.
const MAX_PIECES_OF_A_DAY: usize = 2_000;

#[derive(Default)]
pub struct KeptLines {
    lines: Vec<KeptLine>,
    /// The position of the line of rows with such cells, by their fingerprint.
    line_of: HashMap<u64, usize>,
    /// The same by what the cells say, since tags can be written in any order.
    by_source: HashMap<u64, usize>,
    bytes: usize,
    pub pieces: usize,
}

struct KeptLine {
    key: LineKey,
    adds: bool,
    machine: u64,
    line: UnfoldedLine,
}

/// What tells lines apart, beside their source.
#[derive(Clone, Copy, Hash)]
pub struct LineKey {
    pub bill: usize,
    pub currency: Currency,
    pub kind: SpendKind,
    /// The unused part of a commitment. It counts only if nothing but GPUs used the rest.
    pub is_unnamed: bool,
}

pub struct UnfoldedLine {
    pub source: Source,
    currency: Currency,
    /// One for each day, in their order.
    sums: Vec<Piece>,
    /// The rows that add, or may yet turn out to.
    rows: Vec<Piece>,
}

impl KeptLines {
    pub fn position_of(
        &mut self,
        row: &Row,
        key: LineKey,
        heading: &Heading,
        columns: &SourceColumns,
    ) -> Result<usize, Unused> {
        let cells = fingerprint((key, columns.source_cells(row)));
        if let Some(&at) = self.line_of.get(&cells) {
            return Ok(at);
        }
        if self.lines.len() == MAX_LINES {
            return Err(too_many(MAX_LINES, "GPU resources"));
        }
        if self.bytes > MAX_MEGABYTES * 1_000_000 {
            return Err(too_many(MAX_MEGABYTES, "MB of names and tags of GPU resources"));
        }
        let source = Source { kind: key.kind, ..columns.source(row, &heading.provider, &heading.account)? };
        let at = *self.by_source.entry(fingerprint((key, &source))).or_insert(self.lines.len());
        if at == self.lines.len() {
            self.bytes += source.bytes();
            let line = UnfoldedLine { source, currency: key.currency, sums: Vec::new(), rows: Vec::new() };
            self.lines.push(KeptLine { key, adds: heading.adds, machine: columns.machine(row, key.bill), line });
        }
        if self.line_of.len() < 2 * MAX_LINES {
            self.line_of.insert(cells, at);
        }
        Ok(at)
    }

    /// A row that runs over midnight is shared among its days by the time that it has in each. One with a mark stays apart.
    pub fn charge(&mut self, at: usize, time: Stretch, row: Piece) {
        let line = &mut self.lines[at].line;
        let before = line.sums.len() + line.rows.len();
        let mut take = |day, sums| {
            let piece = Piece { day, sums, hours: time.on(day).map_or(Hours::UNKNOWN, |(_, hours)| hours), ..row };
            if row.mark == 0 { line.add_to_its_day(piece) } else { line.rows.push(piece) }
        };
        match time.days() {
            days if days.first == days.last => take(days.first, row.sums),
            days => {
                let weights: Vec<_> = days.each().filter_map(|day| Some((day, time.on(day)?.0))).collect();
                spread(row.sums, &weights).for_each(|(day, sums)| take(day, sums));
            }
        }
        self.pieces += line.sums.len() + line.rows.len() - before;
    }

    pub fn add_idle_hours(&mut self, at: usize, time: Stretch, idle_hours: Decimal) {
        let arrival = if self.lines[at].adds { Arrival::Added } else { Arrival::Stated };
        let sums = Sums { idle_hours, ..Sums::default() };
        let row = Piece { arrival, mark: 1, ..Piece::new(time.days().first, sums) };
        self.charge(at, time, row);
    }

    pub fn lack_the_tag(&self) -> bool {
        self.lines.iter().all(|it| it.line.source.record_tag.is_empty())
    }

    /// Each with the position of its bill.
    pub fn finish(self, commitments: &Commitments) -> Result<Vec<(usize, UnfoldedLine)>, Unusable> {
        self.refuse_crowded_days()?;
        let finish = |KeptLine { key, mut line, .. }| {
            if key.is_unnamed {
                let hours = commitments.idle_hours_per_cost(&line.source.commitment)?;
                for Piece { sums, .. } in line.sums.iter_mut().chain(&mut line.rows) {
                    sums.idle_hours = sums.cost.saturating_mul(hours).round_dp(6);
                }
            }
            Some((key.bill, line))
        };
        Ok(self.lines.into_iter().filter_map(finish).collect())
    }

    fn refuse_crowded_days(&self) -> Result<(), Unusable> {
        let mut by_machine: Vec<_> = self.lines.iter().collect();
        by_machine.sort_by_key(|it| it.machine);
        for lines in by_machine.chunk_by(|one, next| one.machine == next.machine) {
            let rows = lines.iter().flat_map(|it| &it.line.rows);
            let mut days: Vec<_> = rows.filter(|row| stays_apart(row)).map(|row| row.day).collect();
            days.sort();
            let most_on_a_day = days.chunk_by(|one, next| one == next).map(<[_]>::len).max().unwrap_or(0);
            if most_on_a_day.max(lines.len()) > MAX_PIECES_OF_A_DAY {
                return Err(Unusable::because(format!(
                    "{} has more than {} sets of tags, or added rows on one day, which is the most for one resource",
                    quoted(&lines[0].line.source.description),
                    format_number(MAX_PIECES_OF_A_DAY.into())
                )));
            }
        }
        Ok(())
    }
}

impl UnfoldedLine {
    fn add_to_its_day(&mut self, piece: Piece) {
        match self.sums.binary_search_by_key(&piece.day, |it| it.day) {
            Ok(at) => self.sums[at].add(&piece),
            Err(at) => self.sums.insert(at, Piece { mark: 0, ..piece }),
        }
    }

    /// Adds up the rows that need not stay apart, now that it is known how each arrives.
    pub fn fold(mut self, arrival: impl Fn(&Piece) -> Arrival) -> DraftLine {
        let mut apart = std::mem::take(&mut self.rows);
        apart.iter_mut().for_each(|row| row.arrival = arrival(row));
        apart.extract_if(.., |row| !stays_apart(row)).for_each(|row| self.add_to_its_day(row));
        let mut pieces = self.sums;
        pieces.extend(apart);
        pieces.sort_by_key(|piece| piece.day);
        DraftLine { source: self.source, currency: self.currency, pieces }
    }
}

fn stays_apart(row: &Piece) -> bool {
    row.arrival != Arrival::Stated || row.is_correction
}
