//! A contract that was signed without an approval. It has duties and costs money, but it is never "rent".

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use time::Date;

use super::{Command, Context, Origin, Patch, Record, Refusal, wrong_state};
use crate::domain::{
    access::Person,
    amount::Amount,
    calendar::format_date,
    evaluation::Evaluation,
    event::{RecordEvent, ReviewEvent},
    rental::Schedule,
    validation::ValidationErrors,
};

/// What an edit leaves in force. The event holds it, so that a replay needs no versions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Contract {
    pub signed_on: Date,
    /// The record's day when this was written.
    pub entered_on: Date,
    pub duties: Schedule,
}

impl RecordEvent {
    /// The contract that this event leaves in force, if it is an edit.
    pub fn contract(&self) -> Option<&Contract> {
        match self {
            Self::Review(ReviewEvent::Created(creation)) => creation.contract.as_ref(),
            Self::Review(ReviewEvent::Edited(writing)) => writing.contract.as_ref(),
            _ => None,
        }
    }
}

impl Record {
    /// Whether it is a signed contract that has no approval.
    pub fn is_only_signed(&self) -> bool {
        self.state.signed_on.is_some()
    }

    /// What binds the organisation: the approved version, or else the current one of a signed contract.
    pub fn in_force(&self) -> Option<&Evaluation> {
        self.approved.as_ref().or(self.is_only_signed().then_some(&self.content))
    }

    pub fn amount_in_force(&self) -> Option<Cow<'_, Amount>> {
        if self.is_only_signed() { Some(self.amount()) } else { self.approved_amount() }
    }

    /// Why the mark cannot be set or taken off, if it cannot.
    pub fn require_markable(&self) -> Result<(), Refusal> {
        self.require_editable()?;
        match self.approved {
            Some(_) => wrong_state(format!("{} is approved, so it needs no such mark.", self.number)),
            None => Ok(()),
        }
    }

    /// The edit that marks it as signed on a day, or takes the mark off.
    pub fn mark_as_signed(&self, on: Option<Date>, origin: Option<Origin>, today: Date) -> Result<Command, Refusal> {
        self.require_markable()?;
        let marked = match on {
            Some(day) => self.content.clone().signed(day, today)?,
            None => Evaluation { signed_on: None, ..self.content.clone() },
        };
        Ok(Command::Edit { patch: Patch::between(&self.content, &marked), origin })
    }

    /// What the current version puts in force without an approval.
    pub(super) fn contract(&self, lead: &Person, context: &Context<'_>) -> Option<Contract> {
        let entered_on = self.today(context);
        let signed_on = self.content.signed_on.filter(|&day| day <= entered_on && self.approved.is_none())?;
        Some(Contract { signed_on, entered_on, duties: Schedule::of_contract(&self.content, lead) })
    }
}

impl Evaluation {
    /// The same, signed on a day that has come.
    pub fn signed(mut self, on: Date, today: Date) -> Result<Self, ValidationErrors> {
        require_signed_by(today, on)?;
        self.signed_on = Some(on);
        self.sign_only_quotes();
        Ok(self)
    }
}

/// A contract cannot have been signed on a day that is still to come.
pub fn require_signed_by(today: Date, signed_on: Date) -> Result<(), ValidationErrors> {
    if signed_on > today {
        let message = format!("Give a day that has come. Today is {}", format_date(today));
        return Err(ValidationErrors::at("signed_on", message));
    }
    Ok(())
}
