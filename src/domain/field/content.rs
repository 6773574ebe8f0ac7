//! Where each part of an evaluation is. A part is turned into JSON only when its values are wanted, so the work of
//! an edit or a comparison follows what changed and not the size of the record.

use std::mem::take;

use serde::Serialize;
use serde_json::{Value, json};
use time::Date;

use super::{Label, Part, PartValues, Section, join, json::prune};
use crate::domain::{
    calendar::Zone,
    evaluation::{
        Answer, Cases, Claim, Data, Evaluation, Exit, Hours, Note, OwnAnswer, PosedQuestion, Question, QuestionKey,
        Quote, Row, Supply, Topic, Workload,
    },
    validation::ValidationErrors,
};

/// A part of an evaluation, with its position there.
#[derive(Debug, Clone)]
pub struct Located<'a> {
    pub part: Part,
    /// The position of its row or claim.
    position: usize,
    /// The position of its quote within the row.
    quote_position: usize,
    /// For an own answer, unless its question has been removed.
    question: Option<&'a PosedQuestion>,
    content: Content<'a>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
enum Content<'a> {
    About {
        title: &'a str,
        reference: &'a str,
        time_zone: &'a Option<Zone>,
        team: &'a str,
        signed_on: &'a Option<Date>,
    },
    /// A row has no fields of its own.
    Row,
    Workload(&'a Workload),
    Hours(&'a Hours),
    Data(&'a Data),
    Exit(&'a Exit),
    Supply(&'a Supply),
    Demand(&'a Cases),
    Quote(&'a Quote),
    Claim(&'a Claim),
    Answer(Option<&'a Answer>),
    OwnAnswer(Option<&'a OwnAnswer>),
    Note(Option<&'a Note>),
}

impl<'a> Located<'a> {
    fn new(part: Part, position: usize, content: Content<'a>) -> Self {
        Self { part, position, quote_position: 0, question: None, content }
    }

    pub fn has_same_values(&self, other: &Located<'_>) -> bool {
        self.content == other.content
    }

    pub fn values(&self) -> PartValues {
        let mut json = json!(self.content);
        prune(&mut json);
        if let Some(members) = json.as_object_mut() {
            members.shift_remove("id");
        }
        PartValues { json, ..self.without_values() }
    }

    /// Enough for its path, its title and the labels of its fields.
    pub fn without_values(&self) -> PartValues {
        let at = self.position;
        let quote_at = self.quote_position;
        let row = || Label::new(format!("Row {}", at + 1));
        let (path, title) = match &self.part {
            Part::About => (String::new(), Label::new("Title and reference")),
            Part::Row(_) => (format!("rows[{at}]"), row()),
            Part::Section(_, section) => (format!("rows[{at}].{}", section.key()), row().then(section.label())),
            Part::Quote(..) => {
                (format!("rows[{at}].quotes[{quote_at}]"), row().then(format!("Quote {}", quote_at + 1)))
            }
            Part::Claim(_) => (format!("claims[{at}]"), Label::new(format!("Claim {}", at + 1))),
            Part::Answer(question) => {
                (join("checklist", question.key()), Label::new("Checklist").then(question.label()))
            }
            Part::OwnAnswer(key) => {
                let name = self.question.map_or(key.as_str(), |question| &question.text);
                (join("questions", key.as_str()), Label::new("Question").then(name.to_owned()))
            }
            Part::Note(topic) => (join("diligence", topic.key()), Label::new("Diligence").then(topic.label())),
        };
        PartValues { part: self.part.clone(), path, title, question: self.question.cloned(), json: Value::Null }
    }
}

impl Evaluation {
    /// Every part in reading order, written or not.
    pub fn located_parts(&self) -> impl Iterator<Item = Located<'_>> {
        self.located_with(self.rows.iter().enumerate())
    }

    pub fn find_part(&self, part: &Part) -> Option<Located<'_>> {
        let its_row = self.rows.iter().enumerate().filter(|(_, row)| part.row() == Some(&row.id));
        self.located_with(its_row).find(|located| located.part == *part)
    }

    fn located_with<'a>(&'a self, rows: impl Iterator<Item = (usize, &'a Row)>) -> impl Iterator<Item = Located<'a>> {
        let Self {
            title,
            reference,
            time_zone,
            team,
            signed_on,
            rows: _,
            claims,
            checklist,
            diligence,
            questions: _,
            posed: _,
        } = self;
        let about = Located::new(Part::About, 0, Content::About { title, reference, time_zone, team, signed_on });
        let claims = claims.iter().enumerate();
        let claims = claims.map(|(at, claim)| Located::new(Part::Claim(claim.id.clone()), at, Content::Claim(claim)));
        let answers = Question::ALL
            .iter()
            .map(|question| Located::new(Part::Answer(*question), 0, Content::Answer(checklist.get(question))));
        let notes =
            Topic::ALL.iter().map(|topic| Located::new(Part::Note(*topic), 0, Content::Note(diligence.get(topic))));
        [about]
            .into_iter()
            .chain(rows.flat_map(parts_of_row))
            .chain(claims)
            .chain(answers)
            .chain(self.own_answers())
            .chain(notes)
    }

    /// One for each question that is posed, and then the answers to any others.
    fn own_answers(&self) -> impl Iterator<Item = Located<'_>> {
        let posed = self.posed.iter().map(|question| (&question.key, Some(question)));
        let others = self.questions.keys().filter(|key| self.posed.get(key).is_none()).map(|key| (key, None));
        posed.chain(others).map(|(key, question): (&QuestionKey, _)| Located {
            question,
            ..Located::new(Part::OwnAnswer(key.clone()), 0, Content::OwnAnswer(self.questions.get(key)))
        })
    }

    /// Puts these values in place of those that their part has.
    pub fn write_part(&mut self, values: &PartValues) -> Result<(), ValidationErrors> {
        let missing = || ValidationErrors::at(&values.path, "There is no such part");
        let Located { position, quote_position, .. } = self.find_part(&values.part).ok_or_else(missing)?;
        match &values.part {
            Part::About => {
                let about = values.read()?;
                *self = Self {
                    rows: take(&mut self.rows),
                    claims: take(&mut self.claims),
                    checklist: take(&mut self.checklist),
                    diligence: take(&mut self.diligence),
                    questions: take(&mut self.questions),
                    posed: take(&mut self.posed),
                    ..about
                };
            }
            Part::Row(_) => {}
            Part::Section(_, Section::Workload) => self.rows[position].workload = values.read()?,
            Part::Section(_, Section::Hours) => self.rows[position].hours = values.read()?,
            Part::Section(_, Section::Data) => self.rows[position].data = values.read()?,
            Part::Section(_, Section::Exit) => self.rows[position].exit = values.read()?,
            Part::Section(_, Section::Supply) => self.rows[position].supply = values.read()?,
            Part::Section(_, Section::Demand) => self.rows[position].demand = values.read()?,
            Part::Quote(_, id) => {
                self.rows[position].quotes[quote_position] = Quote { id: id.clone(), ..values.read()? }
            }
            Part::Claim(id) => self.claims[position] = Claim { id: id.clone(), ..values.read()? },
            Part::Answer(question) => _ = self.checklist.insert(*question, values.read()?),
            Part::OwnAnswer(key) => _ = self.questions.insert(key.clone(), values.read()?),
            Part::Note(topic) => _ = self.diligence.insert(*topic, values.read()?),
        }
        // What is unwritten is not stored, so it must not make two versions differ either.
        self.checklist.retain(|_, answer| *answer != Answer::default());
        self.questions.retain(|_, answer| *answer != OwnAnswer::default());
        self.diligence.retain(|_, note| *note != Note::default());
        Ok(())
    }
}

fn parts_of_row((at, row): (usize, &Row)) -> impl Iterator<Item = Located<'_>> {
    let sections = Section::ALL.iter().map(move |&section| {
        let content = match section {
            Section::Workload => Content::Workload(&row.workload),
            Section::Hours => Content::Hours(&row.hours),
            Section::Data => Content::Data(&row.data),
            Section::Exit => Content::Exit(&row.exit),
            Section::Supply => Content::Supply(&row.supply),
            Section::Demand => Content::Demand(&row.demand),
        };
        Located::new(Part::Section(row.id.clone(), section), at, content)
    });
    let quotes = row.quotes.iter().enumerate().map(move |(quote_position, quote)| Located {
        quote_position,
        ..Located::new(Part::Quote(row.id.clone(), quote.id.clone()), at, Content::Quote(quote))
    });
    [Located::new(Part::Row(row.id.clone()), at, Content::Row)].into_iter().chain(sections).chain(quotes)
}
