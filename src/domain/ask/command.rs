//! What leads and admins do with asks.

use std::collections::BTreeSet;

use time::{Date, Duration};
use uuid::Uuid;

use super::{
    Addressee, Ask, AskMade, AskRef, Dismissal, LIFETIME, Objection, Purpose, QuestionPassed, Reach, Status, fields,
};
use crate::domain::{
    access::Permission,
    calendar::format_date,
    evaluation::Id,
    event::AskEvent,
    field::FieldRef,
    record::{Context, Record, Refusal, ReviewState, invalid, note_at, wrong_state},
    rental::{Directory, DutyId, Holder},
    text::comparison_key,
};

const MAX_ASKS: usize = 1_000;
/// How long someone has to answer, unless the lead gives another day.
pub const USUAL_WAIT: Duration = Duration::WEEK;

#[derive(Debug, Clone)]
pub enum Command {
    Make {
        id: Uuid,
        ask: NewAsk,
    },
    Withdraw {
        ask: Uuid,
    },
    TakeRequest,
    /// The record is then withdrawn by a command of its own.
    DismissRequest {
        reason: String,
    },
}

#[derive(Debug, Clone)]
pub struct NewAsk {
    pub wanted: Wanted,
    pub to: Addressee,
    pub note: String,
    /// A duty has a date of its own.
    pub due: Option<Date>,
}

#[derive(Debug, Clone)]
pub enum Wanted {
    Fields(Vec<FieldRef>),
    Copy(Id),
    Duty(DutyId),
    /// An admin asks someone in place of whoever holds a no. The note is the reason.
    Succession {
        objection: Uuid,
    },
}

impl Command {
    pub fn permission(&self) -> Permission {
        match self {
            Self::Make { ask: NewAsk { wanted: Wanted::Succession { .. }, .. }, .. } => Permission::Administer,
            Self::Make { .. } | Self::Withdraw { .. } | Self::TakeRequest | Self::DismissRequest { .. } => {
                Permission::Write
            }
        }
    }

    pub fn decide(self, record: &Record, context: &Context<'_>, directory: &Directory) -> Result<AskEvent, Refusal> {
        match self {
            Self::Make { id, ask } => make(id, ask, record, context, directory),
            Self::Withdraw { ask } => match record.state.asks.get(ask) {
                Some(ask) if !ask.is_withdrawn => {
                    let name = ask.to.name.clone();
                    let label = ask.label.clone();
                    Ok(AskEvent::AskWithdrawn(AskRef { ask_id: ask.id, name, label }))
                }
                _ => wrong_state("That ask has been withdrawn already."),
            },
            Self::TakeRequest => record.require_new_request().map(AskEvent::RequestTaken),
            Self::DismissRequest { reason } => {
                record.require_new_request()?;
                Ok(AskEvent::RequestDismissed(Dismissal { reason: note_at("reason", reason)? }))
            }
        }
    }
}

fn make(
    id: Uuid,
    ask: NewAsk,
    record: &Record,
    context: &Context<'_>,
    people: &Directory,
) -> Result<AskEvent, Refusal> {
    record.require_editable()?;
    if record.state.asks.get(id).is_some() {
        return wrong_state("This ask has been made already.");
    }
    if record.state.asks.all.len() >= MAX_ASKS {
        return wrong_state(format!("An evaluation holds at most {MAX_ASKS} asks."));
    }
    let (mut purpose, mut label) = record.purpose_of(&ask.wanted, people)?;
    let to = ask.to.validated()?;
    let made_on = record.today(context);
    let is_repeated = |earlier: &&Ask| {
        earlier.to.is_same_person(&to)
            && earlier.purpose.overlaps(&purpose)
            && !record.is_request(earlier)
            && record.status(earlier, made_on) == Status::Waiting
    };
    // Asking again renews the ask that waits, so the person has one line and one set of reminders.
    let earlier = match ask.wanted {
        Wanted::Succession { .. } => None,
        _ => record.state.asks.all.iter().rfind(is_repeated),
    };
    if let (Some(earlier), Purpose::Fields { fields }) = (earlier, &purpose) {
        let kept = earlier.fields().iter().filter(|field| record.content.label_of(field).is_some());
        let both = BTreeSet::from_iter(kept.chain(fields).cloned());
        (purpose, label) = record.purpose_of(&Wanted::Fields(both.into_iter().collect()), people)?;
    }
    let id = earlier.map_or(id, |earlier| earlier.id);
    let due = match &purpose {
        Purpose::Duty { duty, .. } => record.require_duty(duty)?.due,
        Purpose::Fields { .. } | Purpose::Copy { .. } => due_date(ask.due, made_on)?,
    };
    let made = AskMade { ask_id: id, purpose, label, to, note: note_at("note", ask.note)?, made_on, due };
    match &ask.wanted {
        Wanted::Succession { objection } => return pass(*objection, made, record, context),
        Wanted::Copy(row) => {
            if let Some(row) = record.content.row(row).filter(|row| !record.has_a_say(&made.to, row)) {
                return invalid("name", format!("The copy is for {} to approve", row.data.approver.trim()));
            }
        }
        Wanted::Duty(duty) => {
            let assignee = &record.require_duty(duty)?.assignee.name;
            if !made.to.is_named_by(assignee) {
                return invalid("name", format!("{assignee} has this duty. To ask someone else, hand it over first"));
            }
        }
        Wanted::Fields(_) => {}
    }
    Ok(AskEvent::Asked(made))
}

fn pass(objection: Uuid, mut ask: AskMade, record: &Record, context: &Context<'_>) -> Result<AskEvent, Refusal> {
    let objection = record.require_objection(objection)?;
    let from = objection.holder.clone();
    let from_elsewhere = match &ask.purpose {
        Purpose::Copy { row } if !record.state.asks.objections.contains(objection) => {
            Some(Objection { row: row.clone(), ..objection.clone() })
        }
        _ => None,
    };
    if !context.organisation.solo {
        if record.is_led_by(context.account.id) || record.state.authors.contains(&context.account.id) {
            return Err(Refusal::Forbidden("You work on this evaluation, so another admin must pass it on.".into()));
        }
        if ask.to.account.is_some_and(|id| record.is_led_by(id)) {
            return invalid("email", "This is a lead of the evaluation. Name someone who answers for the data");
        }
    }
    if comparison_key(&ask.note).is_empty() {
        return invalid("note", format!("Say why {} cannot answer", from.name));
    }
    let reason = std::mem::take(&mut ask.note);
    Ok(AskEvent::QuestionPassed(Box::new(QuestionPassed { from, reason, ask, from_elsewhere })))
}

fn due_date(given: Option<Date>, today: Date) -> Result<Date, Refusal> {
    let last = today.saturating_add(LIFETIME - Duration::DAY);
    match given.unwrap_or(today.saturating_add(USUAL_WAIT)) {
        due if (today..=last).contains(&due) => Ok(due),
        _ => invalid("due", format!("Give a day from today to {}, the last day of the link", format_date(last))),
    }
}

impl Record {
    /// Fields are asked for only while they are being written.
    pub fn require_askable(&self) -> Result<(), Refusal> {
        self.require_editable()?;
        match self.state.review {
            ReviewState::Draft | ReviewState::SentBack => Ok(()),
            ReviewState::InReview => wrong_state("This is in review, so nobody can be asked to write in it now."),
            _ => wrong_state("This is approved. Open an amendment before you ask someone to write in it."),
        }
    }

    /// What an ask would be for and how it would be called, or why nobody can be asked that now.
    pub fn purpose_of(&self, wanted: &Wanted, directory: &Directory) -> Result<(Purpose, String), Refusal> {
        self.require_editable()?;
        match wanted {
            Wanted::Fields(named) => {
                self.require_askable()?;
                let fields = fields::resolve(&self.content, named)?;
                let label = fields::label(&self.content, &fields);
                Ok((Purpose::Fields { fields }, label))
            }
            Wanted::Copy(id) => match self.content.row(id) {
                None => wrong_state("That row has been removed."),
                Some(row) if !row.data_leaves() => {
                    wrong_state("No copy of the data leaves, so there is nothing to approve.")
                }
                Some(_) if self.whom_to_ask(id).is_none() => {
                    wrong_state("First name who may approve the copy, under Data location.")
                }
                Some(_) => Ok(self.copy_purpose(id)),
            },
            Wanted::Succession { objection } => {
                let objection = self.require_objection(*objection)?;
                let is_own = self.state.asks.objections.contains(objection);
                let row = self.content.rows.iter().find(|row| {
                    if is_own {
                        self.is_blocked_by(objection, row)
                    } else {
                        self.reach(objection, row) == Some(Reach::Blocks)
                    }
                });
                row.map_or_else(|| wrong_state("This no blocks nothing now."), |row| Ok(self.copy_purpose(&row.id)))
            }
            Wanted::Duty(id) => {
                let duty = self.require_duty(id)?;
                if !duty.is_open() {
                    return wrong_state("This duty is not open.");
                }
                if let Holder::Account(_) = directory.holder(&duty.assignee) {
                    return wrong_state(format!("{} has an account, and finds this duty on Home.", duty.assignee.name));
                }
                let label = self.in_row(duty.row_number(), &format!("the duty “{}”", id.kind));
                Ok((Purpose::Duty { duty: id.clone(), assignee: duty.assignee.key() }, label))
            }
        }
    }

    fn copy_purpose(&self, id: &Id) -> (Purpose, String) {
        let position = self.content.rows.iter().position(|row| row.id == *id).unwrap_or_default();
        (Purpose::Copy { row: id.clone() }, self.in_row(position + 1, "the data copy"))
    }

    fn in_row(&self, row_number: usize, what: &str) -> String {
        if self.content.rows.len() > 1 { format!("{what} of row {row_number}") } else { what.into() }
    }
}
