//! What a file changes in a statement. `docs/spend.md` has the rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rust_decimal::Decimal;
use time::Date;

use super::{
    Arrival, Held, Hours, Piece, Statement,
    stored::{BillRow, StoredPiece, runs},
};
use crate::domain::{
    money::{Costs, Currency},
    spend::{Draft, DraftLine, Source},
};

/// Pieces, or runs of them, to a stored row.
const PACKED: usize = 1_000;

pub struct Revision<'a> {
    statement: &'a Statement,
    draft: &'a Draft,
    /// The position that each of the draft's lines has in the statement, if it is there.
    known: Vec<Option<usize>>,
    /// The pieces in force, by their machine and day.
    earlier: HashMap<(usize, Date), Vec<usize>>,
    fates: Vec<Fate>,
    /// Each with the position of its line in the draft.
    adds: Vec<(usize, &'a Piece)>,
    /// What it would replace, if that is more than it brings.
    pub larger: Option<Costs>,
}

/// What becomes of an earlier piece.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Untouched,
    /// The draft repeats it, and it stays with the increment that brought it.
    Repeated,
    Kept,
    Dropped,
}

/// A line without what can be changed afterwards, such as its tags.
#[derive(PartialEq, Eq, Hash)]
struct Machine<'a>([&'a str; 4], Option<&'a BTreeMap<String, String>>, Currency);

impl<'a> Machine<'a> {
    fn of(source: &'a Source, currency: Currency) -> Self {
        let Source { account, resource, description, commitment, tags, .. } = source;
        Self([account, resource, description, commitment], resource.is_empty().then_some(tags), currency)
    }
}

impl<'a> Revision<'a> {
    pub fn of(statement: &'a Statement, draft: &'a Draft) -> Self {
        let mut machines = HashMap::new();
        let mut machine_of = |source, currency| {
            let next = machines.len();
            *machines.entry(Machine::of(source, currency)).or_insert(next)
        };
        let theirs: Vec<_> = statement.lines.iter().map(|(source, currency)| machine_of(source, *currency)).collect();
        let ours: Vec<_> = draft.lines.iter().map(|line| machine_of(&line.source, line.currency)).collect();
        let mut earlier = HashMap::<_, Vec<_>>::new();
        for (at, held) in statement.pieces.iter().enumerate().filter(|(_, held)| held.until.is_none()) {
            earlier.entry((theirs[held.line], held.piece.day)).or_default().push(at);
        }
        let positions = statement.lines.iter().enumerate().map(|(at, (source, currency))| ((source, *currency), at));
        let positions: HashMap<_, _> = positions.collect();
        let known = draft.lines.iter().map(|line| positions.get(&(&line.source, line.currency)).copied()).collect();
        let fates = vec![Fate::Untouched; statement.pieces.len()];

        let mut this = Self { statement, draft, known, earlier, fates, adds: Vec::new(), larger: None };
        this.clear_its_time();
        for (line, DraftLine { pieces, .. }) in draft.lines.iter().enumerate() {
            for of_a_day in pieces.chunk_by(|one, next| one.day == next.day) {
                let earlier = this.earlier.get(&(ours[line], of_a_day[0].day)).cloned().unwrap_or_default();
                let (stated, adding): (Vec<_>, Vec<_>) = of_a_day.iter().partition(|it| it.arrival == Arrival::Stated);
                stated.into_iter().for_each(|piece| this.state(line, piece, &earlier));
                this.add(line, adding, &earlier);
            }
        }
        this
    }

    /// Drops what the file spans. Of its first and last day, the hours outside it stay, unless someone had to confirm it.
    fn clear_its_time(&mut self) {
        let Self { statement, draft, .. } = *self;
        let mut of_its_days = Vec::new();
        let mut replaced = Costs::default();
        for (at, Held { line, piece, until, .. }) in statement.pieces.iter().enumerate() {
            let (source, currency) = &statement.lines[*line];
            let stretches = draft.stretches.get(&source.account).into_iter().flatten();
            let hours = stretches.filter_map(|it| it.on(piece.day)).map(|(_, hours)| hours).reduce(Hours::with);
            if let Some(hours) = hours.filter(|_| until.is_none() && piece.arrival != Arrival::Late) {
                of_its_days.push((at, hours.overlap(piece.hours)));
                replaced.add(*currency, piece.sums.cost);
            }
        }
        let brought = draft.costs(|piece| piece.arrival == Arrival::Stated);
        let is_larger = replaced.each().any(|money| money.amount > brought.of(money.currency));
        for (at, _) in of_its_days.into_iter().filter(|&(_, overlaps)| overlaps || is_larger) {
            self.fates[at] = Fate::Dropped;
        }
        self.larger = is_larger.then_some(replaced);
    }

    fn piece(&self, at: usize) -> &'a Piece {
        &self.statement.pieces[at].piece
    }

    fn is_free(&self, at: usize) -> bool {
        matches!(self.fates[at], Fate::Untouched | Fate::Dropped)
    }

    /// `earlier` are the pieces of the same machine and day.
    fn state(&mut self, line: usize, piece: &'a Piece, earlier: &[usize]) {
        let is_same = |&at: &usize| {
            self.is_free(at) && Some(self.statement.pieces[at].line) == self.known[line] && self.piece(at) == piece
        };
        match earlier.iter().copied().find(is_same) {
            Some(at) => self.fates[at] = Fate::Kept,
            None => self.adds.push((line, piece)),
        }
        for &at in earlier {
            let other = self.piece(at);
            let is_restated = match other.arrival {
                Arrival::Late => other.is_identical(piece) || other.is_use_within(piece),
                // A charge for a whole month lies beyond the time that its file spans.
                Arrival::Stated | Arrival::Added => other.hours.overlap(piece.hours),
            };
            if is_restated && self.is_free(at) {
                self.fates[at] = Fate::Dropped;
            }
        }
    }

    /// Takes those of one line's rows of a day that are not there yet.
    fn add(&mut self, line: usize, mut rows: Vec<&'a Piece>, earlier: &[usize]) {
        let staying = |this: &Self, arrival: Arrival| -> Vec<usize> {
            let is_so = |&at: &usize| this.fates[at] == Fate::Untouched && this.piece(at).arrival == arrival;
            earlier.iter().copied().filter(is_so).collect()
        };
        for at in staying(self, Arrival::Stated) {
            let whole = self.piece(at);
            let within = |row: &Piece| !row.is_correction && !whole.is_correction && whole.hours.overlap(row.hours);
            let cost = rows.iter().filter(|row| within(row)).map(|row| row.sums.cost).reduce(Decimal::saturating_add);
            match cost {
                Some(cost) if cost == whole.sums.cost => rows.retain(|row| !within(row)),
                // The same increments were once sent together and stored as their day's sum, and now there are more.
                Some(cost) if cost > whole.sums.cost && whole.hours == Hours::UNKNOWN => self.fates[at] = Fate::Dropped,
                _ => rows.retain(|row| !row.is_use_within(whole)),
            }
        }
        rows.retain(|row| {
            let is_repeat = |&at: &usize| self.fates[at] == Fate::Untouched && self.piece(at).is_identical(row);
            let Some(at) = earlier.iter().copied().find(is_repeat) else { return true };
            self.fates[at] = match self.piece(at).arrival {
                Arrival::Late if Some(self.statement.pieces[at].line) == self.known[line] => Fate::Kept,
                // Its tags have changed.
                Arrival::Late => Fate::Dropped,
                Arrival::Stated | Arrival::Added => Fate::Repeated,
            };
            self.fates[at] == Fate::Dropped
        });
        for at in staying(self, Arrival::Late) {
            if rows.iter().any(|row| row.arrival == Arrival::Late && self.piece(at).is_use_within(row)) {
                self.fates[at] = Fate::Dropped;
            }
        }
        self.adds.extend(rows.into_iter().map(|row| (line, row)));
    }

    fn with_fate(&self, fate: Fate) -> impl Iterator<Item = (usize, &'a Held)> {
        self.statement.pieces.iter().enumerate().filter(move |(at, _)| self.fates[*at] == fate)
    }

    pub fn changes_nothing(&self) -> bool {
        self.adds.is_empty() && !self.fates.contains(&Fate::Dropped)
    }

    /// What the draft takes the place of, whether or not it says the same.
    pub fn replaced(&self) -> Costs {
        let mut costs = Costs::default();
        let kept = self.with_fate(Fate::Kept).filter(|(_, held)| held.piece.arrival != Arrival::Late);
        for (_, held) in self.with_fate(Fate::Dropped).chain(kept) {
            costs.add(self.statement.lines[held.line].1, held.piece.sums.cost);
        }
        costs
    }

    /// The events of the earlier bills that still hold something.
    pub fn other_holders(&self) -> BTreeSet<i64> {
        let staying = self.with_fate(Fate::Untouched).chain(self.with_fate(Fate::Repeated));
        staying.filter(|(_, held)| held.until.is_none()).map(|(_, held)| held.holder).collect()
    }

    /// The lines and the pieces that the statement would then have stored, and the bytes that those lines take.
    pub fn size(&self) -> [usize; 3] {
        let new = self.new_lines().into_iter().map(|line| &self.draft.lines[line].source);
        let sources = self.statement.lines.iter().map(|(source, _)| source).chain(new);
        let (lines, bytes) = sources.fold((0, 0), |(lines, bytes), source| (lines + 1, bytes + source.bytes()));
        [lines, self.statement.pieces.len() + self.adds.len(), bytes]
    }

    fn new_lines(&self) -> Vec<usize> {
        let mut lines: Vec<_> = self.adds.iter().map(|&(line, _)| line).collect();
        lines.dedup();
        lines.retain(|&line| self.known[line].is_none());
        lines
    }

    /// What is stored of the draft, a row at a time.
    pub fn rows(&self) -> impl Iterator<Item = String> {
        let new_lines = self.new_lines();
        let mut positions = self.known.clone();
        for (serial, &line) in new_lines.iter().enumerate() {
            positions[line] = Some(self.statement.lines.len() + serial);
        }
        let sources = new_lines.into_iter().map(|line| {
            let DraftLine { source, currency, .. } = &self.draft.lines[line];
            BillRow { source: Some(source.clone()), currency: Some(*currency), ..BillRow::default() }
        });
        let adds = self.adds.chunks(PACKED).map(move |adds| {
            let adds = adds.iter().filter_map(|&(line, piece)| Some(StoredPiece::of(positions[line]?, piece)));
            BillRow { adds: adds.collect(), ..BillRow::default() }
        });
        let packed = |fate: Fate| -> Vec<Vec<_>> {
            let positions: Vec<_> = self.with_fate(fate).map(|(at, _)| at).collect();
            runs(&positions).chunks(PACKED).map(Vec::from).collect()
        };
        let keeps = packed(Fate::Kept).into_iter().map(|keeps| BillRow { keeps, ..BillRow::default() });
        let drops = packed(Fate::Dropped).into_iter().map(|drops| BillRow { drops, ..BillRow::default() });
        sources.chain(adds).chain(keeps).chain(drops).map(|row: BillRow| row.to_text())
    }
}
