//! A no is about the data, so it reaches other records that would copy the same.

use super::{Consent, CopyTerms, Objection, terms::is_same};
use crate::domain::{
    evaluation::{DataCopy, Id, Row},
    record::{Number, Record},
    rental::DutyKind,
    text::quoted,
};

/// A no that stands on another record.
#[derive(Debug, Clone, PartialEq)]
pub struct NoElsewhere {
    pub number: Number,
    pub objection: Objection,
}

/// What such a no means for a row, from the most to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Blocks,
    /// It is about the same data, but a lead may have given it. Else any lead could block any other's work.
    Unproven,
    /// It is about the same data, from a system with much the same name.
    LikeSystem,
    /// It is about other data from the same system.
    SameSystem,
}

/// A no to the data of a row that is running, or is to run.
#[derive(Debug, Clone)]
pub struct NoOnRental {
    /// It was said on this very record, so programs are refused. Another record's no stops nothing here.
    pub is_own: bool,
    pub sentence: String,
}

impl NoElsewhere {
    /// `On RG-3, Noor Aziz (noor@example.com) said no on 20 Dec 2026, signed in, to a copy of “tickets” from …`.
    pub fn sentence(&self) -> String {
        let answer = &self.objection.answer;
        format!("On {}, {}, to {}", self.number, answer.sentence("no"), answer.terms)
    }

    pub(super) fn finding(&self, reach: Reach) -> String {
        let holder = &self.objection.holder.name;
        match reach {
            Reach::Blocks => {
                format!("{}. It holds here too, unless {holder} says yes as this copy’s approver", self.sentence())
            }
            Reach::Unproven => format!("{}. This row copies the same data", self.sentence()),
            Reach::LikeSystem => format!("{}. This row may copy the same data, by another name", self.sentence()),
            Reach::SameSystem => {
                format!(
                    "{}. This row also copies from {}",
                    self.sentence(),
                    quoted(&self.objection.answer.terms.system)
                )
            }
        }
    }
}

impl Record {
    /// The no on another record that means the most for this row.
    pub fn no_from_elsewhere(&self, row: &Row) -> Option<(&NoElsewhere, Reach)> {
        let reaching = self.noes_elsewhere.iter().filter_map(|no| Some((no, self.reach(&no.objection, row)?)));
        reaching.min_by_key(|&(_, reach)| reach)
    }

    pub(super) fn reach(&self, no: &Objection, row: &Row) -> Option<Reach> {
        let terms = CopyTerms::of(row);
        let is_same_system = is_same(&no.answer.terms.system, &terms.system);
        if !row.data_leaves() || !(is_same_system || no.answer.terms.may_be_same_data(&terms)) {
            return None;
        }
        let is_shared = self.state.asks.objections.iter().any(|own| own.id == no.id);
        let yeses = || self.yeses().filter(|yes| yes.is_for(row) && yes.by.is_same_person(&no.holder));
        if is_shared || yeses().any(|yes| yes.channel.is_sure()) {
            return None;
        }
        // A yes through a link that a lead has seen is as sure as a no through one, and no surer.
        let has_unproven_yes = yeses().next().is_some();
        if !no.answer.terms.is_same_data(&terms) {
            return (!has_unproven_yes).then_some(if is_same_system { Reach::SameSystem } else { Reach::LikeSystem });
        }
        let is_by_approver = [&no.answer.by, &no.holder].iter().any(|person| person.is_named_by(&row.data.approver));
        let blocks = no.answer.channel.is_sure() || (is_by_approver && !has_unproven_yes);
        Some(if blocks { Reach::Blocks } else { Reach::Unproven })
    }

    /// The rows in force whose data leaves and that are not stopped.
    pub fn running_copies(&self) -> impl Iterator<Item = &Row> {
        let rental = &self.state.rental;
        let rows = self.in_force().filter(|_| rental.cancellation.is_none()).into_iter().flat_map(|it| &it.rows);
        rows.filter(|row| row.data_leaves() && rental.done_on(&row.id, DutyKind::Stop).is_none())
    }

    /// The copies that another record's no can reach, each with whether it is running or still to be decided.
    pub fn copies(&self) -> impl Iterator<Item = (CopyTerms, bool)> {
        let open = self.content.rows.iter().filter(|_| self.state.review.is_open());
        let open = open.filter(|row| row.data.copy == Some(DataCopy::Leaves)).map(|row| (CopyTerms::of(row), false));
        open.chain(self.running_copies().map(|row| (CopyTerms::of(row), true)))
    }

    /// Whether a no on this record stands against that row as it runs, whatever an amendment makes of it.
    pub fn is_running_against_a_no(&self, row: &Id) -> bool {
        let running = self.in_force().zip(self.running_copies().find(|running| running.id == *row));
        running.is_some_and(|(in_force, row)| matches!(self.consent(in_force, row), Some(Consent::No(_))))
    }

    /// One for each of those rows that has a no to its data, here or elsewhere.
    pub fn noes_on_rental(&self) -> Vec<NoOnRental> {
        let of_row = |row: &Row| match self.consent(self.in_force()?, row)? {
            no @ Consent::No(_) => Some(NoOnRental { is_own: true, sentence: no.describe(row) }),
            _ => {
                let (no, _) = self
                    .no_from_elsewhere(row)
                    .filter(|&(_, reach)| matches!(reach, Reach::Blocks | Reach::Unproven))?;
                Some(NoOnRental { is_own: false, sentence: no.sentence() })
            }
        };
        self.running_copies().filter_map(of_row).collect()
    }
}
