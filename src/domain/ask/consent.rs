//! The yes or no of whoever may approve the data copy.
//!
//! A lead can edit every field, make any ask and open every link that was handed over. None of that may clear a no.

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Addressee, Ask, AskMade, Asks, Channel, CopyTerms, Purpose, terms::is_same};
use crate::domain::{
    calendar::format_date,
    cost::FieldProblem,
    evaluation::{Evaluation, Id, Row},
    field::{Part, Section},
    record::{Record, Refusal},
    text::{because, shortened},
    wording::{Asked, is_answer},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CopyAnswer {
    pub id: Uuid,
    pub ask_id: Uuid,
    #[serde(rename = "row_id")]
    pub row: Id,
    pub terms: CopyTerms,
    pub by: Addressee,
    /// The approver whose question an admin passed to them.
    pub successor_of: Option<String>,
    pub channel: Channel,
    pub on: Date,
    pub note: String,
    /// Their earlier noes, to other terms. Each blocks again if this yes lapses.
    pub overrules: Vec<Uuid>,
}

impl CopyAnswer {
    /// `Noor Ali (noor@example.com) said yes on 20 Dec 2026, through a mailed link`.
    pub fn sentence(&self, word: &str) -> String {
        let Self { by, channel, .. } = self;
        let role = self.successor_of.as_ref().map(|name| format!(", as successor of {name},")).unwrap_or_default();
        format!("{} ({}){role} said {word} on {}, {channel}", by.name, by.email, format_date(self.on))
    }

    pub(super) fn is_for(&self, row: &Row) -> bool {
        self.row == row.id && self.terms.key() == CopyTerms::of(row).key()
    }

    fn supersedes(&self, earlier: &Self) -> bool {
        self.row == earlier.row && self.by.is_same_person(&earlier.by)
    }

    fn is_by_approver_of(&self, row: &Row) -> bool {
        let approver = &row.data.approver;
        self.by.is_named_by(approver) || self.successor_of.as_ref().is_some_and(|name| is_same(name, approver))
    }
}

/// A no that stands.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    /// The same in every copy of the record.
    pub id: Uuid,
    #[serde(rename = "row_id")]
    pub row: Id,
    pub answer: CopyAnswer,
    /// Who can take it back: whoever said it, or their successor.
    pub holder: Addressee,
    /// The ask with which an admin passed it on.
    pub passed_with: Option<Uuid>,
}

impl Objection {
    /// It follows its data into another row, so that copying the row or entering it again does not shed it.
    fn follows(&self, row: &Row, content: &Evaluation) -> bool {
        let refused = &self.answer.terms;
        let now = CopyTerms::of(row);
        let is_alike = || is_same(&refused.system, &now.system) || is_same(&refused.data, &now.data);
        self.row == row.id || refused.is_same_data(&now) || (content.row(&self.row).is_none() && is_alike())
    }

    /// Whether an answer that came this way is surely not the lead's, or else as sure as the no itself.
    pub(super) fn yields_to(&self, ask: &Ask, channel: Channel) -> bool {
        match channel {
            Channel::Account | Channel::Mailed => true,
            Channel::HandedOver => self.passed_with == Some(ask.id),
            Channel::Private => {
                let came_by_hand = matches!(self.answer.channel, Channel::HandedOver | Channel::Private);
                self.passed_with == Some(ask.id) || (self.answer.ask_id == ask.id && came_by_hand)
            }
        }
    }
}

/// Where a row's data copy stands with its approver.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Consent<'a> {
    No(&'a Objection),
    Yes(&'a CopyAnswer),
    /// The system, the data, the provider or the approver has changed since.
    Lapsed(&'a CopyAnswer),
    Missing,
}

impl<'a> Consent<'a> {
    pub fn key(self) -> &'static str {
        match self {
            Self::No(_) => "no",
            Self::Yes(_) => "yes",
            Self::Lapsed(_) => "lapsed",
            Self::Missing => "missing",
        }
    }

    pub fn answer(self) -> Option<&'a CopyAnswer> {
        match self {
            Self::No(objection) => Some(&objection.answer),
            Self::Yes(answer) | Self::Lapsed(answer) => Some(answer),
            Self::Missing => None,
        }
    }

    pub fn describe(self, row: &Row) -> String {
        match self {
            Self::No(no) => format!("{}{}", no.answer.sentence("no"), because(&shortened(&no.answer.note, 300))),
            Self::Yes(yes) => format!("{}{}", yes.sentence("yes"), because(&shortened(&yes.note, 300))),
            Self::Lapsed(yes) => format!(
                "The yes that {} gave on {} has lapsed: the system, the data, the provider or the approver has changed",
                yes.by.name,
                format_date(yes.on)
            ),
            Self::Missing if row.data.approver.trim().is_empty() => "Nobody has said yes to the copy".into(),
            Self::Missing => format!("{} has not said yes to the copy", shortened(row.data.approver.trim(), 100)),
        }
    }
}

impl Record {
    /// None if no copy leaves. The row is one of `content`, which is the current or the approved version.
    pub fn consent(&self, content: &Evaluation, row: &Row) -> Option<Consent<'_>> {
        if !row.data_leaves() {
            return None;
        }
        let asks = &self.state.asks;
        let no = asks.objections.iter().rfind(|objection| self.blocks(objection, row, content));
        let holding = self.yeses().filter(|yes| yes.is_for(row) && yes.is_by_approver_of(row));
        let yes = holding.max_by_key(|yes| self.is_independent(yes));
        let said = no.map(Consent::No).or(yes.map(Consent::Yes));
        let of_amendment = asks.yeses_for_amendment.iter().filter(|_| self.state.is_amendment());
        let lapsed = asks.yeses.iter().chain(of_amendment).rfind(|yes| yes.row == row.id);
        Some(said.or(lapsed.map(Consent::Lapsed)).unwrap_or(Consent::Missing))
    }

    /// Those for the current version come last. A yes for an amendment that was discarded is still that person's word.
    pub fn yeses(&self) -> impl DoubleEndedIterator<Item = &CopyAnswer> {
        let Asks { yeses, yeses_for_amendment, .. } = &self.state.asks;
        let (earlier, current) =
            if self.state.is_amendment() { (yeses, yeses_for_amendment) } else { (yeses_for_amendment, yeses) };
        earlier.iter().chain(current)
    }

    /// A caution for each row whose data leaves with no yes. A no is a finding instead.
    pub fn missing_yeses(&self) -> impl Iterator<Item = FieldProblem> {
        self.content.rows.iter().filter_map(|row| match self.consent(&self.content, row)? {
            Consent::No(_) | Consent::Yes(_) => None,
            missing @ (Consent::Lapsed(_) | Consent::Missing) => Some(FieldProblem {
                address: Part::Section(row.id.clone(), Section::Data).at("approver"),
                message: format!("{}.", missing.describe(row)),
            }),
        })
    }

    /// Whether no lead of this record can have given it.
    pub fn is_independent(&self, yes: &CopyAnswer) -> bool {
        yes.channel.is_sure() && !yes.by.account.is_some_and(|id| self.is_led_by(id))
    }

    /// Whether this account leads the record, or has asked anyone about it.
    pub(super) fn is_led_by(&self, account: Uuid) -> bool {
        let asks = &self.state.asks;
        let is_passed_on = |ask: &Ask| asks.objections.iter().any(|no| no.passed_with == Some(ask.id));
        self.state.lead.id == account || asks.all.iter().any(|ask| ask.made.by.id == account && !is_passed_on(ask))
    }

    /// The row's approver has a say, and so has whoever holds a no to its data.
    pub(super) fn has_a_say(&self, person: &Addressee, row: &Row) -> bool {
        person.is_named_by(&row.data.approver) || self.objections_of(person, row).next().is_some()
    }

    /// Whoever holds a no that blocks the row, or else its approver once one is named.
    pub fn whom_to_ask(&self, row: &Id) -> Option<&str> {
        let row = self.content.row(row)?;
        match self.consent(&self.content, row)? {
            Consent::No(objection) => Some(&objection.holder.name),
            _ => Some(row.data.approver.trim()).filter(|name| is_answer(name, Asked::Person)),
        }
    }

    pub fn objections_of<'a>(&'a self, person: &'a Addressee, row: &'a Row) -> impl Iterator<Item = &'a Objection> {
        let all = self.state.asks.objections.iter();
        all.filter(|no| no.holder.is_same_person(person) && self.concerns(no, row, &self.content))
    }

    pub fn is_blocked_by(&self, objection: &Objection, row: &Row) -> bool {
        row.data_leaves() && self.blocks(objection, row, &self.content)
    }

    fn blocks(&self, objection: &Objection, row: &Row, content: &Evaluation) -> bool {
        let is_overruled = self.yeses().any(|yes| yes.overrules.contains(&objection.id) && yes.is_for(row));
        self.concerns(objection, row, content) && !is_overruled
    }

    /// A no to other data, which an amendment proposed, says nothing against the copy that was approved.
    fn concerns(&self, objection: &Objection, row: &Row, content: &Evaluation) -> bool {
        let terms = CopyTerms::of(row);
        let approved = self.approved.as_ref().and_then(|approved| approved.row(&row.id));
        let is_as_approved = approved.is_some_and(|it| it.data_leaves() && CopyTerms::of(it).is_same_data(&terms));
        // A copy that was approved only because a yes overruled this no still needs that yes.
        let rests_on_a_yes =
            self.yeses().any(|yes| yes.overrules.contains(&objection.id) && yes.terms.is_same_data(&terms));
        let is_spared = is_as_approved && !rests_on_a_yes && !objection.answer.terms.is_same_data(&terms);
        objection.follows(row, content) && !is_spared
    }

    pub fn require_objection(&self, id: Uuid) -> Result<&Objection, Refusal> {
        let elsewhere = self.noes_elsewhere.iter().map(|no| &no.objection);
        let found = self.state.asks.objections.iter().chain(elsewhere).find(|objection| objection.id == id);
        found.ok_or_else(|| Refusal::WrongState("That no has been taken back.".into()))
    }

    /// Its noes, each tied to the row of `copy` that has the same data. A rental is copied as it was approved.
    pub(super) fn objections_for(&self, copy: &Evaluation) -> Vec<Objection> {
        let carried = |objection: &Objection| {
            let terms = self.content.row(&objection.row).map_or_else(|| objection.answer.terms.clone(), CopyTerms::of);
            let row = copy.rows.iter().find(|row| CopyTerms::of(row).is_same_data(&terms));
            Objection { row: row.map(|row| row.id.clone()).unwrap_or_default(), ..objection.clone() }
        };
        let is_about_the_copy = |objection: &&Objection| match &self.approved {
            Some(approved) => approved.rows.iter().any(|row| self.concerns(objection, row, approved)),
            None => true,
        };
        self.state.asks.objections.iter().filter(is_about_the_copy).map(carried).collect()
    }
}

impl Asks {
    pub(super) fn add_yes(&mut self, answer: &CopyAnswer, is_for_amendment: bool) {
        self.yeses_for_amendment.retain(|yes| !answer.supersedes(yes));
        if is_for_amendment {
            self.yeses_for_amendment.push(answer.clone());
        } else {
            self.yeses.retain(|yes| !answer.supersedes(yes));
            self.yeses.push(answer.clone());
        }
    }

    pub(super) fn put_yeses_in_force(&mut self) {
        for answer in std::mem::take(&mut self.yeses_for_amendment) {
            self.yeses.retain(|yes| !(answer.supersedes(yes) && answer.terms.key() == yes.terms.key()));
            self.yeses.push(answer);
        }
    }

    /// Saying no again to the same terms keeps one objection, with the later words.
    pub(super) fn add_no(&mut self, answer: &CopyAnswer, is_for_amendment: bool) {
        let is_for_other_data = |yes: &CopyAnswer| is_for_amendment && !yes.terms.is_same_data(&answer.terms);
        self.yeses.retain(|yes| !answer.supersedes(yes) || is_for_other_data(yes));
        self.yeses_for_amendment.retain(|yes| !answer.supersedes(yes));
        let is_repeated = |earlier: &&mut Objection| {
            earlier.holder.is_same_person(&answer.by) && earlier.answer.terms.key() == answer.terms.key()
        };
        match self.objections.iter_mut().find(is_repeated) {
            Some(earlier) => {
                earlier.answer = answer.clone();
                earlier.row = answer.row.clone();
            }
            None => self.objections.push(Objection {
                id: answer.id,
                row: answer.row.clone(),
                answer: answer.clone(),
                holder: answer.by.clone(),
                passed_with: None,
            }),
        }
    }

    /// The links of whoever has left end with it.
    pub(super) fn pass_objections(&mut self, from: &Addressee, to: &AskMade) {
        for objection in self.objections.iter_mut().filter(|objection| objection.holder.is_same_person(from)) {
            objection.holder = to.to.clone();
            objection.passed_with = Some(to.ask_id);
        }
        for ask in self.all.iter_mut().filter(|ask| ask.to.is_same_person(from)) {
            ask.is_withdrawn |= matches!(ask.purpose, Purpose::Copy { .. });
        }
    }
}
