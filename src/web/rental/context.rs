//! One duty, for pages that show only itself: whoever has it may not be allowed to read the record.

use askama::Template;
use axum::extract::Path;
use time::Date;

use crate::{
    domain::{
        access::Permission,
        amount::Price,
        ask::Wanted,
        brief,
        calendar::{format_date, format_span},
        evaluation::{Question, Topic},
        event::RentalEvent,
        record::{self, Number, Record, Refusal},
        rental::{Command, Deposit, Directory, Duty, DutyAction, DutyEntry, DutyId, DutyKind, Holder, NextTerm},
    },
    paths::{Tab, duty_link},
    store::duties,
    web::{Error, Form, Page, Result, Viewer, step::duty::DutyStep},
};

/// A duty that the viewer may see.
pub struct DutyContext {
    pub viewer: Viewer,
    pub record: Record,
    pub duty: Duty,
    pub directory: Directory,
    pub today: Date,
}

pub type DutyPath = Path<(Number, DutyId)>;

impl DutyContext {
    pub async fn new(viewer: Viewer, Path((number, id)): DutyPath) -> Result<Self> {
        let record = viewer.record(number).await?;
        let directory = duties::directory(viewer.store(), &record).await?;
        let duty = record.state.rental.duty(&id).ok_or(Error::NotFound)?.clone();
        if !viewer.may(Permission::Read) && !directory.is_own(&duty, &viewer.account) {
            return Err(Refusal::Forbidden("This duty is not yours. It may have been handed over.".into()).into());
        }
        Ok(Self { today: record.today(&viewer.context()), viewer, record, duty, directory })
    }

    pub fn link(&self) -> String {
        duty_link(self.record.number, &self.duty.id)
    }

    pub fn is_involved(&self) -> bool {
        self.directory.require_involved(&self.duty, &self.viewer.account).is_ok()
    }

    /// Whether the viewer can give whoever has the duty a link to it.
    pub fn can_be_asked(&self) -> bool {
        let wanted = Wanted::Duty(self.duty.id.clone());
        self.viewer.may(Permission::Write) && self.record.purpose_of(&wanted, &self.directory).is_ok()
    }

    pub fn require_confirmable(&self) -> Result<(), Refusal> {
        self.record.require_confirmable(&self.duty, &self.viewer.context(), &self.directory)
    }

    pub fn is_correctable(&self) -> bool {
        self.duty.done_on.is_some() && self.directory.require_confirmer(&self.duty, &self.viewer.account).is_ok()
    }

    /// A stop is never taken back, so an extension is the way to start its row again.
    pub fn can_be_restarted(&self) -> bool {
        let is_extensible =
            self.record.require_editable().is_ok() && self.record.extensible_row(&self.duty.id.row).is_some();
        let is_taken_over = matches!(self.duty.next_term(), Some(NextTerm::TookOver(_)));
        self.duty.id.kind == DutyKind::Stop && self.duty.done_on.is_some() && is_extensible && !is_taken_over
    }

    /// The record after the step. None if the form has errors, which a missing step implies.
    pub async fn take(&self, step: Option<impl DutyStep>, form: &mut Form) -> Result<Option<Record>> {
        let Some(action) = self.action(step, form).await? else { return Ok(None) };
        let command = record::Command::Rental(Command::Duty { duty: self.duty.id.clone(), action });
        self.viewer.take(self.record.number, command, form).await
    }

    pub async fn action(&self, step: Option<impl DutyStep>, form: &mut Form) -> Result<Option<DutyAction>> {
        let Some(step) = step.filter(|_| form.is_valid()) else { return Ok(None) };
        form.take_errors(step.action(self.viewer.store(), self.today).await)
    }

    pub fn page(&self, title: &str, form: &Form, body: &impl Template) -> Page {
        let area = if self.viewer.may(Permission::Read) { "/evaluations" } else { "/" };
        let page = self.viewer.page(&format!("{title} · {}", self.record.number), &Frame { it: self, title, body });
        page.under(area).with_form(form)
    }

    /// As much of the approved row as it takes to do the duty.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let Some(booking) = self.record.bookings().find(|booking| booking.row.id == self.duty.id.row) else {
            return Vec::new();
        };
        let row = booking.row;
        let mut facts = vec![
            match self.record.in_force().is_some_and(|approved| approved.rows.len() > 1) {
                true => ("Row", format!("{} · {}", booking.row_number, row.description())),
                false => ("Work", row.description()),
            },
            ("Provider", booking.provider()),
            ("Hardware", brief::gpus(row).unwrap_or_default()),
            ("Contract", row.supply.contract.clone()),
            ("Dates", format_span(booking.first_day, booking.last_day)),
        ];
        let approved = self.record.in_force().unwrap_or(&self.record.content);
        match self.duty.id.kind {
            DutyKind::Stop | DutyKind::Delete | DutyKind::Check => facts.extend([
                ("Data", booking.data()),
                ("What is kept", row.exit.artifact.clone()),
                ("Stored at", row.exit.stored_at.clone()),
            ]),
            DutyKind::Deposit => {
                let as_quoted = || row.first_deposit().and_then(|quote| Price::of(row, quote).ok()?.prepayment());
                let deposit = self.duty.deposit.map(Deposit::due).or_else(as_quoted);
                let paid_before = self.duty.deposit.and_then(|deposit| deposit.paid_before);
                let terms = approved.checklist.get(&Question::DepositTerms).map(|terms| terms.answer.clone());
                facts.extend(deposit.map(|deposit| ("Deposit", deposit.to_string())));
                facts.extend(paid_before.map(|paid| ("Paid before", paid.to_string())));
                facts.extend(terms.map(|terms| ("Proof and remedy before paying", terms)));
            }
            DutyKind::Delivery => {
                facts.extend(approved.diligence.get(&Topic::Acceptance).map(|it| ("Acceptance test", it.note.clone())));
            }
            DutyKind::Renewal => {}
        }
        if let Some(deletion) = self.deletion_to_check()
            && let Some(((stamp, report), day)) = deletion.confirmation().zip(deletion.done_on)
        {
            let deleter = report.on_behalf_of.as_ref().unwrap_or(&stamp.by.name);
            facts.push(("Deleted", format!("By {deleter}, on {}", format_date(day))));
            facts.push(("Their note", report.note.clone()));
        }
        facts.retain(|(_, value)| !value.trim().is_empty());
        facts
    }

    /// What was entered, newest first. A deletion's date moves with its check, so it shows those entries too.
    pub fn entries(&self) -> Vec<&DutyEntry> {
        let check = self.sibling(DutyKind::Check).filter(|_| self.duty.id.kind == DutyKind::Delete);
        let moves = check.into_iter().flat_map(|check| &check.entries);
        let moves =
            moves.filter(|entry| matches!(entry.event, RentalEvent::CheckFailed(_) | RentalEvent::CheckMoved(_)));
        let mut entries: Vec<_> = self.duty.entries.iter().chain(moves).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.stamp.at));
        entries
    }

    /// For a check, the deletion whose note and proof it starts from.
    pub fn deletion_to_check(&self) -> Option<&Duty> {
        self.sibling(DutyKind::Delete).filter(|_| self.duty.id.kind == DutyKind::Check)
    }

    fn sibling(&self, kind: DutyKind) -> Option<&Duty> {
        self.record.state.rental.duty(&kind.of(&self.duty.id.row))
    }

    /// What the person doing this should know of the row's other duties.
    pub fn warnings(&self) -> Vec<String> {
        if self.duty.is_open() && self.duty.next_term() == Some(NextTerm::Awaited) {
            return vec![
                "It is to be renewed. This stays open until the next term is approved, or notice is given.".into(),
            ];
        }
        if let Some(next) = self.duty.taken_over_by() {
            return vec![format!(
                "{next} goes on with these GPUs, so they stay on. This is settled by itself after the last day."
            )];
        }
        let next_term = self.sibling(DutyKind::Renewal).and_then(Duty::next_term);
        if let (DutyKind::Stop, true, Some(NextTerm::Approved(next))) =
            (self.duty.id.kind, self.duty.is_open(), next_term)
        {
            return vec![format!(
                "{next} renews this. Switch off only the GPUs that it does not go straight on with, then confirm this."
            )];
        }
        let (Some(deletion), Some(check)) = (self.sibling(DutyKind::Delete), self.sibling(DutyKind::Check)) else {
            return Vec::new();
        };
        let mut warnings = Vec::new();
        if self.duty.id.kind == DutyKind::Delete
            && deletion.is_open()
            && let Some((_, failed)) = check.reports().last()
        {
            warnings.push(format!("The check of {} failed: {}", format_date(failed.on), failed.note));
        }
        if self.duty.id.kind == DutyKind::Check && check.is_open() {
            if deletion.is_open() {
                warnings.push(format!(
                    "The check cannot pass until the deletion by {} is confirmed.",
                    deletion.assignee.name
                ));
            }
            if self.is_one_person(deletion, check) {
                warnings.push("The same person deletes the copy and checks that it is gone.".into());
            }
        }
        warnings.extend(self.warning_about_the_stop());
        warnings
    }

    fn is_one_person(&self, one: &Duty, other: &Duty) -> bool {
        let holder = self.directory.holder(&one.assignee);
        let is_one_account = matches!(holder, Holder::Account(_)) && holder == self.directory.holder(&other.assignee);
        is_one_account || one.assignee.key() == other.assignee.key()
    }

    fn warning_about_the_stop(&self) -> Option<String> {
        let DutyId { row, kind } = &self.duty.id;
        match self.record.state.rental.deletion_before_stop(row) {
            Some((deleted_on, stopped_on)) if kind.follows_the_start() => Some(format!(
                "The deletion is dated {}, but the GPUs ran until {}, so a new copy may have been written since. \
                 An auditor sees this as an exception.",
                format_date(deleted_on),
                format_date(stopped_on)
            )),
            None if *kind == DutyKind::Delete && self.sibling(DutyKind::Stop)?.is_open() => {
                Some("The stop has not been confirmed. While the GPUs run, a new copy can be written.".into())
            }
            _ => None,
        }
    }
}

#[derive(Template)]
#[template(path = "rental/duty_frame.html")]
struct Frame<'a, T: Template> {
    it: &'a DutyContext,
    title: &'a str,
    body: &'a T,
}
