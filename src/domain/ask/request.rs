//! A request: a draft that someone without an account starts, and that has no lead until one takes it.

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Addressee, Ask, AskMade, Channel, LinkUse, Purpose, USUAL_WAIT, fields};
use crate::domain::{
    choice::choices,
    evaluation::Evaluation,
    event::{Actor, AskEvent, RecordEvent, ReviewEvent},
    field::Part,
    record::{
        Context, Creation, Executed, Number, Origin, Record, RecordState, Refusal, ReviewState, note_at, wrong_state,
    },
};

/// The name that lists show for the lead of a request that nobody has taken. Its id is nil.
pub const NO_LEAD: &str = "No lead yet";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The sender's ask for the four items.
    pub ask_id: Uuid,
    /// The reason, once it has been dismissed.
    pub dismissal: Option<String>,
    /// The version that was approved first.
    pub approved_at: Option<i32>,
}

choices! {
    /// How far a request has come, which is all that its sender learns of the record.
    Progress {
        Sent = "sent", "Sent", "It is waiting for a lead to take it.";
        Taken = "taken", "Being prepared", "A lead is getting quotes and preparing it for review.";
        InReview = "in_review", "In review", "A reviewer is deciding.";
        Approved = "approved", "Approved", "The rental is approved.";
    }
}

impl Record {
    /// The context's account is the [`Addressee::link_holder`] of `from`, whose id becomes that of their ask.
    pub fn requested(
        id: Uuid,
        number: Number,
        content: Evaluation,
        from: Addressee,
        note: String,
        context: &Context<'_>,
    ) -> Result<(Self, Vec<Executed>), Refusal> {
        let ask_id = context.account.id;
        let link = LinkUse { ask_id, made_by: context.account.person(), channel: Channel::Private };
        let actor = Actor { link: Some(link), ..Actor::themselves(context.account) };
        let mut record = Self::new(id, number, Evaluation::default(), None, RecordState::default());
        let origin = Some(Origin { words: "the request form".into(), evaluation_id: None });
        let created = RecordEvent::Review(ReviewEvent::Created(Creation { origin, ..Creation::default() }));
        let created = record.apply(created, Some(content), actor.clone(), context)?;

        let rows = Vec::from_iter(record.content.rows.iter().map(|row| Part::Row(row.id.clone()).at("")));
        let made_on = record.today(context);
        let ask = AskMade {
            ask_id,
            purpose: Purpose::Fields { fields: fields::resolve(&record.content, &rows)? },
            label: "the four items".into(),
            to: from,
            note: note_at("note", note)?,
            made_on,
            due: made_on.saturating_add(USUAL_WAIT),
        };
        let sent = record.apply(RecordEvent::Ask(AskEvent::RequestSent(ask)), None, actor, context)?;
        Ok((record, vec![created, sent]))
    }

    /// The sender's ask, if this began as a request.
    pub fn request(&self) -> Option<&Ask> {
        self.state.asks.get(self.state.asks.request.as_ref()?.ask_id)
    }

    pub fn is_request(&self, ask: &Ask) -> bool {
        self.state.asks.request.as_ref().is_some_and(|request| request.ask_id == ask.id)
    }

    /// Whether it is a request that no lead has taken or dismissed.
    pub fn is_new_request(&self) -> bool {
        self.state.lead.id.is_nil() && self.state.review == ReviewState::Draft
    }

    pub fn require_new_request(&self) -> Result<(), Refusal> {
        self.require_editable()?;
        if self.is_new_request() {
            return Ok(());
        }
        wrong_state(format!("{} is the lead of {} already.", self.state.lead.name, self.number))
    }

    pub fn progress(&self) -> Progress {
        match self.state.review {
            _ if self.state.approval.is_some() => Progress::Approved,
            _ if self.is_new_request() => Progress::Sent,
            ReviewState::InReview => Progress::InReview,
            _ => Progress::Taken,
        }
    }

    /// What the sender is told of a request that came to nothing. Only a dismissal's reason was written for them.
    pub fn request_outcome(&self) -> Option<String> {
        match (self.state.asks.request.as_ref()?.dismissal.as_deref().map(str::trim), self.state.review) {
            (Some(""), _) => Some("Your request was not taken up.".into()),
            (Some(reason), _) => Some(format!("Your request was not taken up: {reason}")),
            (None, ReviewState::Declined) => Some("Your request was reviewed, and the decision is not to rent.".into()),
            (None, ReviewState::Withdrawn) => Some("Your request was withdrawn before a decision.".into()),
            (None, _) => None,
        }
    }
}
