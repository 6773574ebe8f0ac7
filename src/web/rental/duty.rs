//! The page of a duty, and confirming it.

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::{
    context::{DutyContext, DutyPath},
    list::DutyLine,
};
use crate::{
    domain::{
        access::Permission,
        calendar::format_date,
        choice::choices,
        evidence::{MAX_FILE_BYTES, Subject, file_name, format_size},
        field::Kind,
        record::Number,
        rental::{DutyId, DutyKind, Holder, RenewalChoice},
    },
    paths::{Tab, asking_link},
    store::{self, evidence, notify::undelivered, renewals, spool::Upload},
    web::{
        Access, Form, Page, Result, Routes, Viewer,
        asking::Waiting,
        done,
        evidence::{Files, Uploader},
        form_file::FormFile,
        once,
        step::duty::{Confirm, Outcome},
    },
};

const ONLY_ATTACH: &str = "_only_attach";

pub fn routes() -> Routes {
    const PATH: &str = "/evaluations/{number}/duties/{duty}";
    Routes::default()
        .get(PATH, Access::SignedIn, show)
        .post(PATH, Permission::ConfirmOwnDuty, confirm)
        .with_file(MAX_FILE_BYTES)
}

choices! {
    Found {
        Nothing = "done", "Nothing is left", "The check passes";
        Something = "failed", "Something is still there", "The check fails, and the copy must be deleted again";
    }
}

#[derive(Template)]
#[template(path = "rental/duty.html")]
struct Main<'a> {
    it: &'a DutyContext,
    waiting: Waiting<'a>,
    form: &'a Form,
}

/// The inputs and the button that confirm a duty, for its page and for the page behind its link.
#[derive(Template)]
#[template(path = "rental/confirmation.html")]
pub struct Confirmation<'a> {
    kind: DutyKind,
    form: &'a Form,
    max_file_bytes: u64,
}

impl HtmlSafe for Confirmation<'_> {}

impl<'a> Confirmation<'a> {
    pub fn of(it: &DutyContext, form: &'a Form, max_file_bytes: u64) -> Self {
        Self { kind: it.duty.id.kind, form, max_file_bytes }
    }

    fn button(&self) -> &'static str {
        match self.kind {
            DutyKind::Stop => "Confirm the stop",
            DutyKind::Delete => "Confirm the deletion",
            DutyKind::Check => "Record the check",
            DutyKind::Deposit => "Confirm the payment",
            DutyKind::Delivery => "Confirm the acceptance",
            DutyKind::Renewal => "Record the decision",
        }
    }
}

async fn page(it: &DutyContext, form: &Form) -> Result<Page> {
    let undelivered = undelivered::of_record(it.viewer.store(), &it.record).await?;
    let waiting = Waiting::of_duty(&it.viewer, &it.record, &undelivered, &it.duty.id);
    Ok(it.page(it.duty.id.kind.label(), form, &Main { it, waiting, form }))
}

/// The page of a duty, with whatever errors the form has.
pub async fn duty_page(viewer: Viewer, number: Number, duty: DutyId, form: Form) -> Result<Page> {
    let it = DutyContext::new(viewer, Path((number, duty))).await?;
    page(&it, &form.with("on", it.today)).await
}

async fn show(viewer: Viewer, Path((number, duty)): DutyPath) -> Result<Page> {
    duty_page(viewer, number, duty, Form::default()).await
}

impl DutyContext {
    /// Attaches the form's file before anything else, so that no error in the form can lose it. Says whether the
    /// form also asks to confirm the duty.
    pub async fn attach_proof<T, F: Future<Output = store::Result<T>>>(
        &mut self,
        file: FormFile,
        form: &mut Form,
        attach: impl FnOnce(Upload) -> F,
    ) -> Result<bool> {
        let only_attaches = form.has(ONLY_ATTACH);
        match file.take(form) {
            Some(upload) => {
                let outcome = attach(upload).await;
                self.record = self.viewer.record(self.record.number).await?;
                let name = file_name(form.text("file"));
                // A second click brings the same file again.
                let subject = Subject::Duty(self.duty.id.clone());
                if !self.record.state.evidence.about(&subject).any(|attached| attached.file.name == name) {
                    form.take_errors(outcome)?;
                }
            }
            None if only_attaches && form.is_valid() => form.add_error("file", "Choose a file"),
            None => {}
        }
        Ok(!only_attaches)
    }
}

pub fn read_confirmation(kind: DutyKind, form: &mut Form) -> Option<Confirm> {
    let outcome = match kind {
        DutyKind::Stop | DutyKind::Delete | DutyKind::Deposit | DutyKind::Delivery => Some(Outcome::Done),
        DutyKind::Renewal => form.require("outcome", Kind::Choice(RenewalChoice::OPTIONS), "Say what was decided"),
        DutyKind::Check => form.require("outcome", Kind::Choice(Found::OPTIONS), "Say what the check found"),
    };
    // The box is hidden for a check that passed, and may still hold a day.
    let next_check = if outcome == Some(Outcome::Failed) { form.read("next_check", Kind::Date) } else { None };
    let on = form.require("on", Kind::Date, "Give the day on which it happened");
    Some(Confirm { outcome: outcome?, on, next_check, note: form.text("note").into() })
}

async fn confirm(viewer: Viewer, place: DutyPath, file: FormFile, mut form: Form) -> Result<Response> {
    let mut it = DutyContext::new(viewer.clone(), place).await?;
    let (record, subject) = (it.record.clone(), Subject::Duty(it.duty.id.clone()));
    let attach = |upload| evidence::attach(viewer.store(), viewer.account.id, &record, subject, upload);
    if !it.attach_proof(file, &mut form, attach).await? {
        return Ok(page(&it, &form).await?.into_response());
    }
    let step = read_confirmation(it.duty.id.kind, &mut form);
    let outcome = step.as_ref().map(|step| step.outcome);
    let Some(record) = it.take(step, &mut form).await? else { return Ok(page(&it, &form).await?.into_response()) };
    let is_lead = it.viewer.may(Permission::Write);
    if it.duty.id.kind.follows_the_start() && record.state.rental.deletion_before_stop(&it.duty.id.row).is_some() {
        return Ok(done(&it.link(), "Recorded. The deletion is dated before the stop: see the warning below."));
    }
    if matches!(outcome, Some(Outcome::Renew | Outcome::Resize))
        && let Some(next) = renewals::open_next_term(viewer.store(), &viewer.account, &record).await?
    {
        let notice = format!(
            "This is the next term of {}. Have it approved by {}, or give notice by then.",
            record.number,
            format_date(it.duty.due)
        );
        return Ok(done(&Tab::Overview.of(&next), &notice));
    }
    let notice = match (it.duty.id.kind, outcome) {
        (_, Some(Outcome::Failed)) => "Recorded the failed check. The deletion is due again.",
        (_, Some(Outcome::Renew | Outcome::Resize)) => {
            "Recorded the choice. The duty stays open until a lead has had the next term approved."
        }
        (DutyKind::Renewal, _) => "Recorded the decision.",
        (DutyKind::Stop, _) if is_lead => "Recorded the stop. You can now record the hours and money used.",
        (DutyKind::Stop, _) => "Recorded the stop.",
        (DutyKind::Delete, _) => "Recorded the deletion.",
        (DutyKind::Deposit, _) => "Recorded the deposit as paid.",
        (DutyKind::Delivery, _) => "Recorded the delivery as accepted.",
        (DutyKind::Check, _) => "Recorded the passed check.",
    };
    Ok(done(&if is_lead { Tab::Rental.of(&it.record.number) } else { it.link() }, notice))
}
