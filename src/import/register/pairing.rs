//! Which of the rows that were imported before each row of a file is.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet, VecDeque},
    hash::Hash,
};

use time::Date;

use super::{
    Content, Register, RegisterRow,
    content::has_changed,
    likeness::{Circumstances, Comparer, Doubt, Likeness, Profile},
};
use crate::{
    domain::{
        evaluation::Evaluation,
        record::{Record, ReviewState},
        spend::tag_spelling,
    },
    spreadsheet::imported::ImportedRow,
};

/// How many previous rows a row is compared with. Those that share its rarest cells come first.
const MAX_COMPARED: usize = 50;
const MAX_OFFERED: usize = 3;

/// What earlier imports have left that a file's rows may be.
#[derive(Default)]
pub struct PreviousImport {
    pub rows: Vec<ImportedRow>,
    /// The signatures of the registers that have much the same headings as the file.
    pub similar_registers: HashSet<String>,
    pub written_here: WrittenHere,
}

/// A reference as it is compared. One without a digit, such as `pending`, names nothing.
pub fn reference_key(evaluation: &Evaluation) -> Option<String> {
    evaluation.reference.contains(char::is_numeric).then(|| tag_spelling(&evaluation.reference))
}

/// The records that were written here and still stand, by their references. They have no earlier row to compare with.
#[derive(Default)]
pub struct WrittenHere(HashMap<String, Vec<Written>>);

struct Written {
    /// Its position among the previous rows.
    position: usize,
    window: (Option<Date>, Option<Date>),
}

impl WrittenHere {
    pub fn add(&mut self, record: &Record, position: usize) {
        let has_ended = matches!(record.state.review, ReviewState::Declined | ReviewState::Withdrawn);
        if let Some(key) = reference_key(&record.content).filter(|_| !has_ended || record.is_only_signed()) {
            self.0.entry(key).or_default().push(Written { position, window: record.content.window() });
        }
    }

    /// Those that this row may be. One order often pays for several terms, so a row for other days is another rental.
    fn like(&self, row: &RegisterRow) -> impl Iterator<Item = usize> {
        let (first, last) = row.draft.window();
        let is_after =
            |first: Option<Date>, last: Option<Date>| first.zip(last).is_some_and(|(first, last)| first > last);
        let written = reference_key(&row.draft).and_then(|key| self.0.get(&key)).into_iter().flatten();
        written.filter(move |it| !is_after(first, it.window.1) && !is_after(it.window.0, last)).map(|it| it.position)
    }
}

/// Previous rows are given by their positions.
#[derive(Clone)]
pub enum Pairing {
    New,
    Same(usize),
    Doubtful(Vec<(usize, Doubt)>),
}

struct Candidate {
    row: usize,
    previous: usize,
    verdict: Likeness,
    score: i32,
}

/// The surest pairs are made first, so that a changed or a new row cannot take the record of one that is as it was.
pub fn pair(register: &Register, previous: &PreviousImport) -> Vec<Pairing> {
    let mut pairs = Pairs { of_rows: vec![None; register.rows.len()], taken: vec![false; previous.rows.len()] };
    let rows = &register.rows;
    let old = &previous.rows;
    if register.is_our_own() {
        pairs.by_key(|row| &rows[row].key, |at| &old[at].key, |row, _| !rows[row].key.is_empty());
    }
    let prints: Vec<_> = rows.iter().map(|row| row.fingerprint()).collect();
    let is_as_taken = |row: usize, at: usize| !has_changed(&rows[row].content, &old[at].content);
    pairs.by_key(
        |row| (&prints[row], rows[row].record),
        |at| (&old[at].fingerprint, Some(old[at].record)),
        |_, _| true,
    );
    // Two records can have the same cells, after a person has kept a row apart from the one that it was paired with.
    let is_settled = |at: usize| old[at].pending.is_none() && !old[at].is_gone;
    pairs.by_key(|row| (&prints[row], true), |at| (&old[at].fingerprint, is_settled(at)), is_as_taken);
    pairs.by_key(|row| &prints[row], |at| &old[at].fingerprint, |_, _| true);
    for (taken, row) in pairs.taken.iter_mut().zip(old) {
        *taken |= register.hidden.contains(&row.fingerprint) || matches!(row.content, Content::Whole(_));
    }

    let mut doubts = vec![Vec::new(); rows.len()];
    if pairs.free_rows().next().is_some() && pairs.free_previous().next().is_some() && !register.is_our_own() {
        let search = Search::new(register, previous);
        for Candidate { row, previous, verdict, .. } in search.pair_the_rest(&mut pairs) {
            let doubt = if let Likeness::Doubtful(doubt) = verdict { doubt } else { Doubt::Rival };
            if doubts[row].len() < MAX_OFFERED {
                doubts[row].push((previous, doubt));
            }
        }
    }
    for row in pairs.free_rows() {
        let written_here = previous.written_here.like(&rows[row]).take(MAX_OFFERED - doubts[row].len());
        doubts[row].extend(written_here.map(|at| (at, Doubt::WrittenHere)));
    }
    let pairing = |(paired, doubts): (Option<usize>, Vec<_>)| match paired {
        Some(previous) => Pairing::Same(previous),
        None if doubts.is_empty() => Pairing::New,
        None => Pairing::Doubtful(doubts),
    };
    pairs.of_rows.into_iter().zip(doubts).map(pairing).collect()
}

struct Pairs {
    of_rows: Vec<Option<usize>>,
    /// For each previous row, whether it is paired or out of reach.
    taken: Vec<bool>,
}

impl Pairs {
    fn free_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.of_rows.len()).filter(|&row| self.of_rows[row].is_none())
    }

    fn free_previous(&self) -> impl Iterator<Item = usize> {
        (0..self.taken.len()).filter(|&at| !self.taken[at])
    }

    fn is_free(&self, candidate: &Candidate) -> bool {
        self.of_rows[candidate.row].is_none() && !self.taken[candidate.previous]
    }

    fn join(&mut self, row: usize, previous: usize) {
        self.of_rows[row] = Some(previous);
        self.taken[previous] = true;
    }

    /// Rows with equal keys pair up in order.
    fn by_key<K: Hash + Eq>(
        &mut self,
        of_row: impl Fn(usize) -> K,
        of_previous: impl Fn(usize) -> K,
        accepts: impl Fn(usize, usize) -> bool,
    ) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for at in self.free_previous() {
            waiting.entry(of_previous(at)).or_default().push_back(at);
        }
        for row in self.free_rows().collect::<Vec<_>>() {
            if let Some(at) = waiting.get_mut(&of_row(row)).and_then(|queue| queue.pop_front_if(|at| accepts(row, *at)))
            {
                self.join(row, at);
            }
        }
    }
}

/// Compares the rows that have changed.
struct Search<'a> {
    register: &'a Register,
    previous: &'a PreviousImport,
    comparer: Comparer,
    profiles: Vec<Profile>,
    previous_profiles: Vec<Profile>,
    /// How many rows of the file, and how many previous rows, have each key.
    keys: HashMap<&'a str, [usize; 2]>,
}

impl<'a> Search<'a> {
    fn new(register: &'a Register, previous: &'a PreviousImport) -> Self {
        let comparer = Comparer::of(register);
        let mut keys: HashMap<&str, [usize; 2]> = HashMap::new();
        register.rows.iter().for_each(|row| keys.entry(&row.key).or_default()[0] += 1);
        previous.rows.iter().for_each(|row| keys.entry(&row.key).or_default()[1] += 1);
        let profiles = register.rows.iter().map(|row| comparer.profile(row)).collect();
        let previous_profiles = previous.rows.iter().map(|row| comparer.profile_of_previous(row)).collect();
        Self { register, previous, comparer, profiles, previous_profiles, keys }
    }

    /// Makes the pairs that are sure, and returns those that remain possible, the likeliest first.
    fn pair_the_rest(&self, pairs: &mut Pairs) -> Vec<Candidate> {
        self.pair_equals(pairs, Comparer::hash_of_all);
        let candidates = self.candidates(pairs);
        let mut of_row: HashMap<usize, Vec<&Candidate>> = HashMap::new();
        let mut of_previous: HashMap<usize, Vec<&Candidate>> = HashMap::new();
        for candidate in &candidates {
            of_row.entry(candidate.row).or_default().push(candidate);
            of_previous.entry(candidate.previous).or_default().push(candidate);
        }
        for candidate in candidates.iter().filter(|candidate| candidate.verdict == Likeness::Same) {
            let has_rival = |others: &[&Candidate]| {
                let mut as_good = others.iter().take_while(|other| other.score >= candidate.score);
                as_good.any(|other| !std::ptr::eq(*other, candidate) && pairs.is_free(other))
            };
            if pairs.is_free(candidate)
                && !has_rival(&of_row[&candidate.row])
                && !has_rival(&of_previous[&candidate.previous])
            {
                pairs.join(candidate.row, candidate.previous);
            }
        }
        // Among rivals with the same fields, no choice changes any record.
        self.pair_equals(pairs, Comparer::hash_of_fields);
        self.candidates(pairs)
    }

    fn pair_equals(&self, pairs: &mut Pairs, hash: fn(&Comparer, &Profile) -> u64) {
        pairs.by_key(
            |row| hash(&self.comparer, &self.profiles[row]),
            |at| hash(&self.comparer, &self.previous_profiles[at]),
            |row, at| self.compare(row, at).verdict == Likeness::Same,
        );
    }

    fn candidates(&self, pairs: &Pairs) -> Vec<Candidate> {
        let mut index: HashMap<u64, Vec<usize>> = HashMap::new();
        for at in pairs.free_previous() {
            for term in self.comparer.search_terms(&self.previous_profiles[at]) {
                index.entry(term).or_default().push(at);
            }
        }
        let mut candidates = Vec::new();
        for row in pairs.free_rows() {
            let terms = self.comparer.search_terms(&self.profiles[row]);
            let mut found: Vec<_> = terms.iter().filter_map(|term| index.get(term)).collect();
            found.sort_by_key(|sharing| sharing.len());
            let mut seen = HashSet::new();
            let compared = found.into_iter().flatten().filter(|&&at| seen.insert(at)).take(MAX_COMPARED);
            let possible = compared.map(|&at| self.compare(row, at)).filter(|pair| pair.verdict != Likeness::Different);
            candidates.extend(possible);
        }
        candidates.sort_unstable_by_key(|pair| (Reverse(pair.score), pair.row, pair.previous));
        candidates
    }

    fn compare(&self, row: usize, at: usize) -> Candidate {
        let previous = &self.previous.rows[at];
        let is_alone = |key: &str| self.keys.get(key).is_some_and(|counts| counts.iter().all(|&count| count <= 1));
        let known = Circumstances {
            key_is_unique: is_alone(&self.register.rows[row].key) && is_alone(&previous.key),
            same_register: self.previous.similar_registers.contains(&previous.signature),
            is_gone: previous.is_gone,
        };
        let (verdict, score) = self.comparer.compare(&self.profiles[row], &self.previous_profiles[at], &known);
        Candidate { row, previous: at, verdict, score }
    }
}
