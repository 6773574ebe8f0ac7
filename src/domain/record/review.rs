//! The steps of a review, and who may take each in which state.

use time::OffsetDateTime;
use uuid::Uuid;

use super::{
    Approval, Context, Record, Refusal, Rejection, Remark, ReviewState, SendBack, Signature, Submission, Withdrawal,
    invalid, wrong_state,
};
use crate::domain::{
    access::{Account, Permission, Person, email_key},
    approval_plan::{ApprovalPlan, Round},
    event::ReviewEvent,
    gate::RULES_VERSION,
    organisation::Organisation,
    rental::Directory,
    text::{self, comparison_key},
    validation::ValidationErrors,
};

const NOTE_LENGTH: usize = 5_000;
const MAX_REMARKS: usize = 5_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewStep {
    Submit,
    Withdraw,
    SendBack,
    Approve,
    Decline,
}

impl Record {
    /// Why this person cannot take the step on the version that they saw, whatever else they have to say.
    pub fn authorise(&self, step: ReviewStep, version: i32, context: &Context<'_>) -> Result<(), Refusal> {
        use ReviewState::{Draft, InReview, SentBack};
        match step {
            ReviewStep::Submit => {
                self.require_state(&[Draft, SentBack], "sent for review")?;
                self.require_editable()?;
            }
            ReviewStep::Withdraw => self.require_state(&[Draft, InReview, SentBack], "withdrawn")?,
            ReviewStep::SendBack => self.require_state(&[InReview], "sent back")?,
            ReviewStep::Approve => self.require_open_to_approval(context)?,
            ReviewStep::Decline => self.require_state(&[InReview], "declined")?,
        }
        self.require_version(version)
    }

    /// Whether this account could approve the record, once the one who acts has submitted it.
    pub fn can_ask(&self, reviewer: &Account, context: &Context<'_>) -> bool {
        let is_author = reviewer.id == context.account.id || self.is_author(reviewer);
        reviewer.may(Permission::Decide) && (context.organisation.solo || !is_author)
    }

    pub(super) fn submit(
        &self,
        version: i32,
        asked: Option<String>,
        reviewers: &[Account],
        context: &Context<'_>,
    ) -> Result<ReviewEvent, Refusal> {
        self.authorise(ReviewStep::Submit, version, context)?;
        let reviewer = asked.map(|asked| self.reviewer_named(&asked, reviewers, context)).transpose()?;
        Ok(ReviewEvent::Submitted(Submission { reviewer }))
    }

    fn reviewer_named(&self, asked: &str, reviewers: &[Account], context: &Context<'_>) -> Result<Person, Refusal> {
        let key = email_key(asked);
        let who = match reviewers.iter().find(|it| email_key(&it.email) == key || it.id.to_string() == key) {
            Some(reviewer) if self.can_ask(reviewer, context) => return Ok(reviewer.person()),
            Some(reviewer) => text::quoted(&reviewer.name),
            None if asked.parse::<Uuid>().is_ok() => "That person".into(),
            None => text::quoted(asked),
        };
        invalid("reviewer", format!("{who} is no reviewer who could approve this"))
    }

    pub(super) fn withdraw(&self, version: i32, reason: String, context: &Context<'_>) -> Result<ReviewEvent, Refusal> {
        self.authorise(ReviewStep::Withdraw, version, context)?;
        Ok(ReviewEvent::Withdrawn(Withdrawal { reason: note_at("reason", reason)? }))
    }

    pub(super) fn send_back(
        &self,
        version: i32,
        fields: Vec<(String, String)>,
        note: String,
        context: &Context<'_>,
    ) -> Result<ReviewEvent, Refusal> {
        self.authorise(ReviewStep::SendBack, version, context)?;
        if fields.is_empty() {
            return invalid("fields", "Name at least one field to send back");
        }
        if fields.len() > MAX_REMARKS {
            return invalid("fields", format!("Name at most {MAX_REMARKS} fields to send back"));
        }
        let parts = self.content.parts();
        let remark = |(position, (path, note)): (usize, (String, String))| {
            let Some((values, key)) = parts.iter().find_map(|values| Some((values, values.key_at(&path)?))) else {
                let message = format!("{} is no field of this evaluation", text::quoted(&path));
                return Err(ValidationErrors::at(format!("fields[{position}].path"), message));
            };
            let label = values.label(key);
            let address = values.part.at(key);
            Ok(Remark { label, address, note: note_at(&format!("fields[{position}].note"), note)?, path })
        };
        let fields = fields.into_iter().enumerate().map(remark).collect::<Result<_, _>>()?;
        Ok(ReviewEvent::SentBack(SendBack { stamp: context.stamp(), version, fields, note: note_at("note", note)? }))
    }

    pub(super) fn approve(
        &self,
        version: i32,
        acknowledged: &[String],
        begun: Option<bool>,
        note: String,
        directory: &Directory,
        context: &Context<'_>,
    ) -> Result<ReviewEvent, Refusal> {
        let reviewers = &directory.reviewers;
        self.authorise(ReviewStep::Approve, version, context)?;
        self.require_approver(&self.approval_plan(context.organisation, reviewers, context.now), context)?;
        let clearance = self.verdict(context).clear(acknowledged).map_err(Refusal::Gate)?;
        let me = context.account.id;
        let note = note_at("note", note.trim().into())?;
        let author_among = |admins: &[Account]| admins.iter().find(|admin| self.is_author(admin)).map(Account::person);
        let reset_shown_to = author_among(&directory.resets_shown_to);
        let self_approved = self.is_author(context.account) || reset_shown_to.is_some();
        let invited_by = author_among(&directory.inviters).filter(|_| !self_approved);
        let signature = Signature { stamp: context.stamp(), self_approved, reset_shown_to, invited_by, begun, note };
        let mut round = self.round();
        round.signers.retain(|&signer| signer != me);
        round.signers.push(me);
        let plan = ApprovalPlan::of(&round, context.organisation, reviewers, context.now);
        Ok(ReviewEvent::Approved(Box::new(Approval::new(clearance, self, plan, signature, context))))
    }

    pub(super) fn decline(&self, version: i32, reason: String, context: &Context<'_>) -> Result<ReviewEvent, Refusal> {
        self.authorise(ReviewStep::Decline, version, context)?;
        if comparison_key(&reason).is_empty() {
            return invalid("reason", "Give the reason for declining");
        }
        let verdict = self.verdict(context);
        Ok(ReviewEvent::Declined(Rejection {
            stamp: context.stamp(),
            version,
            on: self.today(context),
            rules_version: RULES_VERSION,
            ready: verdict.is_ready(),
            findings: verdict.findings().to_vec(),
            reason: note_at("reason", reason)?,
        }))
    }

    /// `accounts` must hold every active reviewer.
    pub fn approval_plan(
        &self,
        organisation: &Organisation,
        accounts: &[Account],
        now: OffsetDateTime,
    ) -> ApprovalPlan {
        ApprovalPlan::of(&self.round(), organisation, accounts, now)
    }

    fn is_author(&self, account: &Account) -> bool {
        self.state.authors.contains(&account.id) || self.state.asks.writers.contains(&email_key(&account.email))
    }

    pub fn round(&self) -> Round {
        Round {
            deal: self.deal(),
            others_take: self.others_take.clone(),
            authors: self.state.authors.clone(),
            writers: self.state.asks.writers.clone(),
            signers: self.state.signatures.iter().map(|signature| signature.stamp.by.id).collect(),
            requested_reviewer: self.state.requested_reviewer.as_ref().map(|reviewer| reviewer.id),
        }
    }

    /// Why this reviewer cannot approve now, whatever the gate says.
    pub fn require_approver(&self, plan: &ApprovalPlan, context: &Context<'_>) -> Result<(), Refusal> {
        self.require_open_to_approval(context)?;
        if plan.allows(context.account.id) {
            return Ok(());
        }
        let needs = match plan.unmet_rules().next() {
            None if plan.signatures_needed == 2 => "a second, different reviewer".into(),
            _ => plan.waits_for(),
        };
        let so_far = if plan.counts(context.account.id) { "You have" } else { "Another reviewer has" };
        wrong_state(format!("{so_far} approved this version. It now needs {needs}."))
    }

    /// The part of [`Self::require_approver`] that does not depend on the other reviewers.
    fn require_open_to_approval(&self, context: &Context<'_>) -> Result<(), Refusal> {
        if self.is_author(context.account) && !context.organisation.solo {
            return Err(Refusal::Forbidden(
                "You created, edited or submitted this evaluation, chose its evidence, or wrote the draft that it was \
                 copied from. Another reviewer must approve it."
                    .into(),
            ));
        }
        self.require_state(&[ReviewState::InReview], "approved")?;
        self.require_editable()
    }

    pub fn require_state(&self, allowed: &[ReviewState], done: &str) -> Result<(), Refusal> {
        let now = match self.state.review {
            state if allowed.contains(&state) => return Ok(()),
            ReviewState::Draft => "is a draft",
            ReviewState::InReview => "is already in review",
            ReviewState::SentBack => "has been sent back to its lead",
            ReviewState::Approved => "has been approved",
            ReviewState::Declined => "has been declined",
            ReviewState::Withdrawn => "has been withdrawn",
        };
        wrong_state(format!("{} {now}, so it cannot be {done} now.", self.number))
    }
}

/// A reason, note or comment, checked to be storable.
pub fn note_at(path: &str, note: String) -> Result<String, ValidationErrors> {
    text::storable(&note, NOTE_LENGTH).map_err(|message| ValidationErrors::at(path, message))?;
    Ok(note.replace("\r\n", "\n"))
}
