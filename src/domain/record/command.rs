//! The one way in which a record changes.

use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{
    Context, Creation, Number, Origin, Patch, Record, RecordState, Refusal, ReviewState, Stamp, Withdrawal, Writing,
    marks, wrong_state,
};
use crate::domain::{
    access::Permission,
    amount::AmountSummary,
    ask, change, discussion,
    evaluation::{Evaluation, require_size},
    event::{Actor, Event, EventKind, RecordEvent, RecordSummary, RecordUpdate, ReviewEvent},
    evidence,
    gate::Verdict,
    rental::{self, Directory},
};

#[derive(Debug, Clone)]
pub enum Command {
    /// Puts a whole evaluation in place of the version that the sender saw.
    Replace {
        version: i32,
        content: Box<Evaluation>,
        origin: Option<Origin>,
    },
    /// Changes a part, merging with whatever others have saved meanwhile.
    Edit {
        patch: Patch,
        origin: Option<Origin>,
    },
    /// The reviewer to ask is named by e-mail address or by id.
    Submit {
        version: i32,
        reviewer: Option<String>,
    },
    /// Each field is a path and a note.
    SendBack {
        version: i32,
        fields: Vec<(String, String)>,
        note: String,
    },
    /// Warnings are acknowledged by path.
    Approve {
        version: i32,
        acknowledged: Vec<String>,
        begun: Option<bool>,
        note: String,
    },
    Decline {
        version: i32,
        reason: String,
    },
    Withdraw {
        version: i32,
        reason: String,
    },
    Rental(rental::Command),
    Evidence(evidence::Command),
    Discussion(discussion::Command),
    Ask(ask::Command),
}

impl Command {
    fn permission(&self) -> Permission {
        match self {
            Self::Replace { .. } | Self::Edit { .. } | Self::Submit { .. } | Self::Withdraw { .. } => Permission::Write,
            Self::SendBack { .. } | Self::Approve { .. } | Self::Decline { .. } => Permission::Decide,
            Self::Rental(command) => command.permission(),
            Self::Evidence(command) => command.permission(),
            Self::Discussion(_) => Permission::Discuss,
            Self::Ask(command) => command.permission(),
        }
    }

    /// Whether it matters who is a reviewer now.
    pub fn needs_reviewers(&self) -> bool {
        matches!(self, Self::Approve { .. } | Self::Submit { reviewer: Some(_), .. })
    }

    /// Whether it stores a verdict, for which it matters what is left of the budgets.
    pub fn needs_budgets(&self) -> bool {
        matches!(self, Self::Approve { .. } | Self::Decline { .. })
    }

    /// The reference that it would give to an approved record which has none.
    pub fn first_reference(&self, record: &Record, context: &Context<'_>) -> Option<String> {
        let reference = match self {
            _ if !record.awaits_a_reference() => return None,
            Self::Replace { content, .. } => content.reference.clone(),
            Self::Edit { patch, .. } => record.patched(patch, context).ok()?.reference,
            _ => return None,
        };
        (reference != record.content.reference).then_some(reference)
    }

    /// Whether it matters who stands behind the names in the record's duties.
    pub fn needs_directory(&self) -> bool {
        matches!(self, Self::Rental(_) | Self::Evidence(_) | Self::Ask(_))
    }
}

/// What a command has brought about.
#[derive(Debug)]
pub struct Executed {
    pub event: Event,
    /// The content as it is stored, if the command made a new version.
    pub version: Option<String>,
    /// What the gate says of the record now.
    pub verdict: Verdict,
}

impl Record {
    /// Words that nobody has approved are still their writers' own in a copy, so those are its authors too.
    pub fn create_from(
        source: Option<&Self>,
        id: Uuid,
        number: Number,
        mut content: Evaluation,
        origin: Option<Origin>,
        context: &Context<'_>,
    ) -> Result<(Self, Executed), Refusal> {
        let actor = context.require(Permission::Write)?;
        // Fixed now, so that a later change of the organisation's zone moves none of its days.
        content.time_zone.get_or_insert(context.organisation.time_zone);
        let mut record = Self::new(id, number, Evaluation::default(), None, RecordState::default());
        let unapproved = source.filter(|source| source.approved.is_none());
        let earlier_authors = unapproved.map(|source| source.state.authors.clone()).unwrap_or_default();
        let earlier_writers = unapproved.map(|source| source.state.asks.writers.clone()).unwrap_or_default();
        let creation = Creation { origin, earlier_authors, earlier_writers, contract: None };
        let event = RecordEvent::Review(ReviewEvent::Created(creation));
        let executed = record.apply(event, Some(content), actor, context)?;
        Ok((record, executed))
    }

    /// Changes the record. None if the command changes nothing.
    pub fn execute(
        &mut self,
        command: Command,
        context: &Context<'_>,
        directory: &Directory,
    ) -> Result<Option<Executed>, Refusal> {
        use RecordEvent::{Ask, Comment, Evidence, Rental, Review};
        let actor = context.require(command.permission())?;
        let (event, content) = match command {
            Command::Replace { version, mut content, origin } => {
                self.require_version(version)?;
                self.require_editable()?;
                content.match_by_position(&self.content);
                self.edited(*content, origin, directory, context)
            }
            Command::Edit { patch, origin } => {
                self.require_editable()?;
                self.edited(self.patched(&patch, context)?, origin, directory, context)
            }
            Command::Submit { version, reviewer } => {
                (Review(self.submit(version, reviewer, &directory.reviewers, context)?), None)
            }
            Command::SendBack { version, fields, note } => {
                (Review(self.send_back(version, fields, note, context)?), None)
            }
            Command::Approve { version, acknowledged, begun, note } => {
                (Review(self.approve(version, &acknowledged, begun, note, directory, context)?), None)
            }
            Command::Decline { version, reason } => {
                (Review(self.decline(version, reason, context)?), self.approved.clone())
            }
            Command::Withdraw { version, reason } => {
                (Review(self.withdraw(version, reason, context)?), self.approved.clone())
            }
            Command::Rental(command) => (Rental(command.decide(self, context, directory)?), None),
            Command::Evidence(command) => (Evidence(command.decide(self, context, directory)?), None),
            Command::Discussion(command) => (Comment(command.decide(self)?), None),
            Command::Ask(command) => (Ask(command.decide(self, context, directory)?), None),
        };
        let content = content.filter(|content| *content != self.content);
        if content.is_none() && matches!(event, Review(ReviewEvent::Edited(_))) {
            return Ok(None);
        }
        self.apply(event, content, actor, context).map(Some)
    }

    fn edited(
        &self,
        mut content: Evaluation,
        origin: Option<Origin>,
        directory: &Directory,
        context: &Context<'_>,
    ) -> (RecordEvent, Option<Evaluation>) {
        // An edit can name another time zone, but cannot leave the record without one.
        content.time_zone = content.time_zone.or(self.content.time_zone);
        let labels = self.labels_of(&content, directory.free_reference.as_deref(), context);
        (RecordEvent::Review(ReviewEvent::Edited(Writing { origin, labels, contract: None })), Some(content))
    }

    /// Discards the open amendment of a rental that `cause` has just closed, in the name of whoever closed it.
    pub fn end_amendment(&mut self, cause: &Event, context: &Context<'_>) -> Result<Option<Executed>, Refusal> {
        match &cause.actor {
            Some(actor) if self.state.is_amendment() && self.state.rental.is_over() => {
                let withdrawal = Withdrawal { reason: "the rental has closed".into() };
                let event = RecordEvent::Review(ReviewEvent::Withdrawn(withdrawal));
                self.apply(event, self.approved.clone(), actor.clone(), context).map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Why nobody can change the content now, if nobody can.
    pub fn require_editable(&self) -> Result<(), Refusal> {
        let ending = match self.state.review {
            ReviewState::Declined => "was declined",
            ReviewState::Withdrawn => "was withdrawn",
            _ if self.state.rental.is_over() => "is over",
            _ => return Ok(()),
        };
        wrong_state(format!("{} {ending}, and that is final. A new attempt starts as a copy.", self.number))
    }

    pub(super) fn require_version(&self, seen: i32) -> Result<(), Refusal> {
        let current = self.state.version;
        if seen == current { Ok(()) } else { Err(Refusal::Stale { current }) }
    }

    pub(in crate::domain) fn apply(
        &mut self,
        mut event: RecordEvent,
        content: Option<Evaluation>,
        actor: Actor,
        context: &Context<'_>,
    ) -> Result<Executed, Refusal> {
        let mut changes = Vec::new();
        let mut version = None;
        if let Some(mut content) = content {
            if matches!(event, RecordEvent::Review(ReviewEvent::Edited(_))) {
                self.undate_what_is_in_doubt(&mut content);
            }
            content.identify(self.state.version + 1);
            content.posed = context.organisation.policy.posed();
            let stored = content.to_json().to_string();
            require_size(stored.len())?;
            changes = change::between(&self.content, &content);
            self.content = content;
            self.state.version += 1;
            self.state.content_sha256 = hex::encode(Sha256::digest(&stored));
            version = Some(stored);
        }
        let is_in_force = match &event {
            RecordEvent::Review(ReviewEvent::Approved(approval)) => approval.is_complete(),
            RecordEvent::Review(ReviewEvent::Edited(writing)) => writing.labels.is_some(),
            _ => false,
        };
        if is_in_force {
            self.approved = Some(self.content.clone());
        }

        match &mut event {
            RecordEvent::Review(ReviewEvent::Created(it)) => it.contract = self.contract(&actor.person(), context),
            RecordEvent::Review(ReviewEvent::Edited(it)) => it.contract = self.contract(&self.state.lead, context),
            _ => {}
        }

        let summary = event.summary(&self.state, &changes);
        self.state.apply(&event, &Stamp { by: actor.person(), at: context.now }, &changes);
        let verdict = self.verdict(context);
        let after = RecordSummary {
            number: self.number,
            title: self.content.title.clone(),
            version: self.state.version,
            content_sha256: self.state.content_sha256.clone(),
            state: self.state.review,
            decision: self.state.decision(),
            marks: marks::for_event(&event, marks(&self.content, verdict.findings(), self.state.approval.as_ref())),
            amount: Some(AmountSummary::of(&self.amount(), &self.content)),
            at: context.now,
        };
        let kind = EventKind::Record(RecordUpdate { id: self.id, event, after }.into());
        Ok(Executed { event: Event { actor: Some(actor), summary, changes, kind }, version, verdict })
    }
}

impl Context<'_> {
    /// Whoever acts, as the history will name them, if they have this permission.
    pub fn require(&self, permission: Permission) -> Result<Actor, Refusal> {
        match self.account {
            account if account.may(permission) => Ok(Actor::using(account, permission)),
            account if account.active => Err(Refusal::Forbidden(permission.refusal())),
            _ => Err(Refusal::Forbidden("Your account has been deactivated.".into())),
        }
    }
}
