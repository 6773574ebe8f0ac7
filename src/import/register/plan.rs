//! What a register would do to the records that earlier imports made, and what it does once a person has answered.

use std::collections::{BTreeMap, HashMap, HashSet};

use time::Date;
use uuid::Uuid;

use super::{
    Register, RegisterRow, Signing, content,
    pairing::{self, Pairing},
};
pub use super::{likeness::Doubt, pairing::PreviousImport};
use crate::{
    domain::{
        change::{self, Change},
        evaluation::Evaluation,
        field::{Part, Section},
        gate,
        record::{Number, Record, ReviewState},
        validation::ValidationErrors,
    },
    spreadsheet::imported::ImportedRow,
};

/// Rows that have been paired, before any record is read.
pub struct PairedRows {
    previous: PreviousImport,
    pairings: Vec<Pairing>,
}

pub struct Plan {
    pub previous: Vec<ImportedRow>,
    /// One for each row of the register.
    pub outcomes: Vec<Outcome>,
}

/// Previous rows are given by their positions in [`Plan::previous`].
pub enum Outcome {
    New,
    Unchanged(usize),
    Changed(Box<Update>),
    /// The records that it may be, the likeliest first.
    Doubtful(Vec<(Update, Doubt)>),
}

/// What a row would do to one record.
pub struct Update {
    pub previous: usize,
    pub record: Number,
    pub title: String,
    pub version: i32,
    pub review: ReviewState,
    pub changes: Vec<Change>,
    pub effect: Effect,
}

pub enum Effect {
    Nothing,
    Write(Box<Evaluation>),
    /// Why the record is not an import's to change.
    Held(String),
}

/// What a person says about a changed or a doubtful row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowAnswer {
    /// It is this record. With a version, the answer holds only for the record as it was shown.
    Link(Number, Option<i32>),
    KeepApart,
    Skip,
}

#[derive(Debug, Clone, Default)]
pub struct Answers {
    pub by_line: BTreeMap<u32, RowAnswer>,
    /// For the changed rows that have no answer of their own.
    pub apply_changes: bool,
    /// For the doubtful rows that have no answer of their own.
    pub keep_apart: bool,
    pub signing: Option<Signing>,
    /// What looks like a secret in the cells is none.
    pub has_no_secret: bool,
}

/// What is done with one row.
#[derive(Clone, Copy)]
pub enum Action<'a> {
    Create,
    /// Its record already says the same.
    Keep(usize),
    Write(&'a Update, &'a Evaluation),
    /// It stays with its record, and its change is shown again next time.
    LeaveAlone(&'a Update),
    /// Nothing is kept of it, and it is asked about again next time.
    Skip,
}

impl PairedRows {
    pub fn new(register: &Register, previous: PreviousImport) -> Self {
        Self { pairings: pairing::pair(register, &previous), previous }
    }

    /// The records that [`Self::plan`] needs. Those of unchanged rows are not among them.
    pub fn records_needed(&self, register: &Register) -> Vec<Uuid> {
        let rows = &self.previous.rows;
        let mut needed = Vec::new();
        for (row, pairing) in register.rows.iter().zip(&self.pairings) {
            match pairing {
                Pairing::Same(at) if content::has_changed(&row.content, &rows[*at].content) => needed.push(*at),
                Pairing::Doubtful(candidates) => needed.extend(candidates.iter().map(|(at, _)| at)),
                Pairing::Same(_) | Pairing::New => {}
            }
        }
        needed.into_iter().map(|at| rows[at].record_id).collect()
    }

    pub fn plan(self, register: &Register, records: &[Record]) -> Plan {
        let previous = self.previous.rows;
        let records: HashMap<_, _> = records.iter().map(|record| (record.id, record)).collect();
        let update = |row: &RegisterRow, at: usize| {
            records.get(&previous[at].record_id).map(|record| Update::of(row, at, &previous[at], record))
        };
        let outcome = |(row, pairing): (&RegisterRow, Pairing)| match pairing {
            Pairing::New => Outcome::New,
            Pairing::Same(at) => match update(row, at) {
                None | Some(Update { effect: Effect::Nothing, .. }) => Outcome::Unchanged(at),
                Some(update) => Outcome::Changed(Box::new(update)),
            },
            Pairing::Doubtful(candidates) => Outcome::Doubtful(
                candidates.into_iter().filter_map(|(at, doubt)| Some((update(row, at)?.given(doubt), doubt))).collect(),
            ),
        };
        let outcomes = register.rows.iter().zip(self.pairings).map(outcome).collect();
        Plan { previous, outcomes }
    }
}

impl Update {
    fn of(row: &RegisterRow, at: usize, previous: &ImportedRow, record: &Record) -> Self {
        let Record { content: current, state, approved, .. } = record;
        let merged = content::merge(&row.content, &previous.content, current);
        let changes = merged.as_ref().map(|merged| change::between(current, merged)).unwrap_or_default();
        let effect = match (merged, state.review) {
            (Err(errors), _) => Effect::Held(errors.to_string()),
            (Ok(merged), _) if merged == *current || Some(&merged) == approved.as_ref() => Effect::Nothing,
            _ if approved.is_some() => Effect::Held("It is approved, and only an amendment changes it".into()),
            (Ok(merged), ReviewState::Draft | ReviewState::SentBack) => Effect::Write(Box::new(merged)),
            (_, ReviewState::InReview) => Effect::Held("It is in review".into()),
            _ => Effect::Held("It has been declined or withdrawn".into()),
        };
        let (title, version, review) = (record.title().to_string(), state.version, state.review);
        Self { previous: at, record: record.number, title, version, review, changes, effect }
    }

    /// Linking a row to a record that was written here replaces nothing that people wrote.
    fn given(self, doubt: Doubt) -> Self {
        match doubt {
            Doubt::WrittenHere => Self { changes: Vec::new(), effect: Effect::Nothing, ..self },
            _ => self,
        }
    }

    /// Why the record would be left alone.
    pub fn held(&self) -> Option<&str> {
        if let Effect::Held(why) = &self.effect { Some(why) } else { None }
    }

    fn action(&self) -> Action<'_> {
        match &self.effect {
            Effect::Nothing => Action::Keep(self.previous),
            Effect::Write(content) => Action::Write(self, content),
            Effect::Held(_) => Action::LeaveAlone(self),
        }
    }
}

impl Outcome {
    fn updates(&self) -> Vec<&Update> {
        match self {
            Self::New | Self::Unchanged(_) => Vec::new(),
            Self::Changed(update) => vec![update],
            Self::Doubtful(candidates) => candidates.iter().map(|(update, _)| update).collect(),
        }
    }
}

impl Action<'_> {
    /// The previous row that it is paired with.
    pub fn previous(self) -> Option<usize> {
        match self {
            Self::Create | Self::Skip => None,
            Self::Keep(previous) => Some(previous),
            Self::Write(update, _) | Self::LeaveAlone(update) => Some(update.previous),
        }
    }
}

/// The name of the input that holds the answer for a line.
pub fn answer_name(line: u32) -> String {
    format!("line.{line}")
}

impl Plan {
    /// An unchanged row ignores its answer, so that sending the same answers twice makes no second draft.
    pub fn actions(&self, register: &Register, answers: &Answers) -> Result<Vec<Action<'_>>, ValidationErrors> {
        let lines: HashSet<_> = register.rows.iter().map(|row| row.line).collect();
        if let Some(&line) = answers.by_line.keys().find(|line| !lines.contains(line)) {
            return Err(ValidationErrors::at(answer_name(line), format!("Line {line} holds no row of the register")));
        }
        let mut actions = Vec::new();
        let mut linked = HashMap::new();
        for (RegisterRow { line, .. }, outcome) in register.rows.iter().zip(&self.outcomes) {
            let refuse = |message: String| Err(ValidationErrors::at(answer_name(*line), message));
            let answer = answers.by_line.get(line).copied();
            let chosen = outcome.updates().into_iter().find(|update| {
                [None, Some(update.version)]
                    .map(|version| Some(RowAnswer::Link(update.record, version)))
                    .contains(&answer)
            });
            let action = match (outcome, answer, chosen) {
                (Outcome::Unchanged(previous), ..) => Action::Keep(*previous),
                (_, _, Some(update)) => update.action(),
                (_, Some(RowAnswer::Link(record, None)), None) => {
                    return refuse(format!("Line {line} is not like {record}. A dry run lists what each row may be"));
                }
                (Outcome::New, Some(RowAnswer::Skip | RowAnswer::Link(..)), _) => Action::Skip,
                (Outcome::New, ..) | (_, Some(RowAnswer::KeepApart), _) => Action::Create,
                (Outcome::Changed(update), None, _) if answers.apply_changes => update.action(),
                (Outcome::Changed(update), ..) => Action::LeaveAlone(update),
                (Outcome::Doubtful(_), None, _) if answers.keep_apart => Action::Create,
                (Outcome::Doubtful(_), ..) => Action::Skip,
            };
            if let Some((at, other)) = action.previous().and_then(|at| Some((at, linked.insert(at, line)?))) {
                return refuse(format!("Lines {other} and {line} cannot both be {}", self.previous[at].record));
            }
            actions.push(action);
        }
        Ok(actions)
    }

    /// Two teams may use the same headings, so a file continues such a register only if the two share half of the rows
    /// of the smaller.
    fn continued(&self, register: &Register, actions: &[Action<'_>]) -> Option<&str> {
        let linked: HashSet<_> = actions.iter().filter_map(|action| action.previous()).collect();
        let mut shared_and_listed: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for (at, row) in
            self.previous.iter().enumerate().filter(|(_, it)| it.signature.starts_with(&register.signature))
        {
            let (shared, listed) = shared_and_listed.entry(&row.signature).or_default();
            *shared += usize::from(linked.contains(&at) || register.hidden.contains(&row.fingerprint));
            *listed += usize::from(!row.is_gone);
        }
        let (signature, (shared, listed)) = shared_and_listed.into_iter().max_by_key(|&(_, (shared, _))| shared)?;
        (shared > 0 && shared * 2 >= listed.min(register.rows.len())).then_some(signature)
    }

    /// What the register is kept under: the signature of its headings, with `suffix` if another register has that.
    pub fn signature(&self, register: &Register, actions: &[Action<'_>], suffix: Uuid) -> String {
        let is_taken = !register.is_our_own() && self.previous.iter().any(|row| row.signature == register.signature);
        match self.continued(register, actions) {
            Some(signature) => signature.into(),
            None if is_taken => format!("{}-{}", register.signature, suffix.simple()),
            None => register.signature.clone(),
        }
    }

    /// The previous rows that this file no longer has: of the register that it continues, and of any other of which it
    /// has most rows, as it does once a column has been added.
    pub fn missing(&self, register: &Register, actions: &[Action<'_>]) -> Vec<&ImportedRow> {
        let mut present: HashSet<_> = actions.iter().filter_map(|action| action.previous()).collect();
        let mut lead: HashMap<&str, isize> = HashMap::new();
        for (at, row) in self.previous.iter().enumerate().filter(|(_, row)| !row.is_gone) {
            *lead.entry(&row.signature).or_default() += if present.contains(&at) { 1 } else { -1 };
        }
        let skipped = self.outcomes.iter().zip(actions).filter(|(_, action)| matches!(action, Action::Skip));
        present.extend(skipped.flat_map(|(outcome, _)| outcome.updates()).map(|update| update.previous));
        let continued = self.continued(register, actions);
        let is_missing = |(at, row): &(usize, &ImportedRow)| {
            let is_continued = Some(row.signature.as_str()) == continued
                || lead.get(row.signature.as_str()).is_some_and(|&lead| lead > 0);
            is_continued && !present.contains(at) && !register.hidden.contains(&row.fingerprint)
        };
        match register.is_our_own() {
            true => Vec::new(),
            false => self.previous.iter().enumerate().filter(is_missing).map(|(_, row)| row).collect(),
        }
    }
}

/// How far the drafts get with one of the four items.
pub struct ItemProgress {
    pub section: Section,
    pub blank: usize,
    pub begun: usize,
    pub written: usize,
}

pub fn progress<'a>(drafts: impl IntoIterator<Item = &'a Evaluation>, today: Date) -> [ItemProgress; 4] {
    let mut items = Section::ITEMS.map(|section| ItemProgress { section, blank: 0, begun: 0, written: 0 });
    for draft in drafts {
        let verdict = gate::check(draft, today, None);
        let json = draft.to_json();
        for (position, row) in draft.rows.iter().enumerate() {
            for item in &mut items {
                let part = Part::Section(row.id.clone(), item.section);
                let lacking = verdict.about(&part).any(|finding| finding.severity.blocks());
                match (json["rows"][position][item.section.key()].is_null(), lacking) {
                    (true, _) => item.blank += 1,
                    (false, true) => item.begun += 1,
                    (false, false) => item.written += 1,
                }
            }
        }
    }
    items
}
