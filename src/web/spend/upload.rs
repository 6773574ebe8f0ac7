//! Adding a provider's export: choose it, see what it will match, and confirm.

use std::fs::File;

use askama::Template;
use axum::{
    extract::{Path, Request},
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use super::{
    frame::{self, BILLS, OVERVIEW, UPLOAD, in_period},
    views::{Groups, Totals},
};
use crate::{
    domain::{
        access::Permission::Write,
        number::format_number,
        provider::ProviderNames,
        spend::{Bill, Handling, Ledger, Outcome, RECORD_TAG, Span},
        text::count,
    },
    import::{
        MAX_PARTS, MAX_TEXT_BYTES,
        usage::{Export, Options, Sender, read_export},
    },
    store::{bills, ledger, providers, spend::Books},
    web::{
        Form, Page, Result, Routes, Viewer, done,
        upload::{Chooser, Flow, HiddenInputs, Stop},
    },
};

const TITLE: &str = "Upload a bill";
const SHOWN: usize = 30;

pub fn routes() -> Routes {
    Routes::default()
        .get(UPLOAD, Write, async |viewer: Viewer| Exports.start_page(&viewer, &Form::default()).await)
        .upload(UPLOAD, Write, Exports::REQUEST_LIMIT, receive)
        .get("/spend/upload/{upload}", Write, show)
        .slow()
        .post("/spend/upload/{upload}", Write, confirm)
        .slow()
}

#[derive(Template)]
#[template(path = "spend/upload.html")]
struct Start<'a> {
    chooser: Chooser<'a>,
}

struct Exports;

impl Flow for Exports {
    const MAX_BYTES: u64 = MAX_TEXT_BYTES;
    const MAX_PARTS: usize = MAX_PARTS;

    fn address(&self) -> String {
        UPLOAD.into()
    }

    fn page(&self, viewer: &Viewer, body: &impl Template) -> Page {
        frame::step(viewer, BILLS, TITLE, body)
    }

    async fn start_page(&self, viewer: &Viewer, form: &Form) -> Result<Page> {
        Ok(self.page(viewer, &Start { chooser: self.chooser("FOCUS export", form) }).with_form(form))
    }
}

async fn receive(viewer: Viewer, request: Request) -> Result<Response> {
    Exports.receive(&viewer, request).await
}

/// As it was answered, if it was asked.
pub fn handling(form: &Form) -> Handling {
    form.parse("handling").unwrap_or(Handling::Usual)
}

async fn parse(viewer: &Viewer, id: Uuid, form: &mut Form) -> Result<Export, Stop> {
    let reader_for = |form: &mut Form, layout| {
        let sender = Sender { provider: form.text("provider").into(), adds: handling(form) == Handling::Add };
        let options = Options { layout, ..Options::default() };
        move |name: &str, mut file: File| read_export(name, &mut file, &sender, &options)
    };
    let (_, read) = Exports.read(viewer, id, form, reader_for).await?;
    Ok(read)
}

#[derive(Template)]
#[template(path = "spend/preview.html")]
struct Preview<'a> {
    form: &'a Form,
    export: &'a Export,
    /// What was said about the file so far.
    answers: HiddenInputs,
    bills: Vec<(&'a Bill, Outcome)>,
    totals: Totals,
    covered: Groups<'a>,
    uncovered: Groups<'a>,
}

impl Preview<'_> {
    fn has(&self, is_so: fn(&Outcome) -> bool) -> bool {
        self.bills.iter().any(|(_, outcome)| is_so(outcome))
    }

    fn must_ask(&self) -> bool {
        self.has(|outcome| matches!(outcome, Outcome::Shrinks(_)))
    }

    fn replaces(&self) -> bool {
        self.has(|outcome| matches!(outcome, Outcome::Replaces(_)))
    }

    fn was_sent_before(&self) -> bool {
        self.has(|outcome| *outcome == Outcome::SentBefore)
    }

    fn is_unchanged(&self) -> bool {
        !self.has(Outcome::is_stored)
    }

    fn rows(&self) -> String {
        format_number(self.export.rows.into())
    }
}

/// The input by which a lead says that an invoice and an export for the same days have different charges.
pub const OTHER_CHARGES: &str = "other_charges";

pub fn ask_about_overlap(ledger: &Ledger, names: &ProviderNames, bill: &Bill, form: &mut Form) {
    if let Some(warning) = ledger.overlap_warning(bill, names).filter(|_| !form.has(OTHER_CHARGES)) {
        form.add_error(
            OTHER_CHARGES,
            format!("{warning}. Remove that bill first, or say that these are other charges"),
        );
    }
}

async fn preview(viewer: &Viewer, mut export: Export, form: &Form) -> Result<Page> {
    let outcomes = bills::outcomes(viewer.store(), &export.file, &mut export.drafts, handling(form)).await?;
    let report = Books::now(viewer.store()).await?.preview(&export.drafts).await?;
    let is_answer =
        |name: &str| name != "handling" && name != OTHER_CHARGES && !(export.lacks_provider && name == "provider");
    let body = Preview {
        form,
        export: &export,
        answers: HiddenInputs::of(form, is_answer),
        bills: export.drafts.iter().map(|draft| &draft.bill).zip(outcomes).collect(),
        totals: Totals::of(&report),
        covered: Groups::largest(report.groups().filter(|group| group.reason.is_none()), SHOWN),
        uncovered: Groups::largest(report.uncovered().into_iter(), SHOWN),
    };
    Ok(frame::step(viewer, BILLS, "Check the bill", &body).with_form(form))
}

async fn show(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Page, Stop> {
    let export = parse(&viewer, id, &mut form).await?;
    Ok(preview(&viewer, export, &form).await?)
}

async fn confirm(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response, Stop> {
    let mut export = parse(&viewer, id, &mut form).await?;
    if export.lacks_provider {
        form.add_error("provider", "Give the provider’s name");
    }
    let handling = handling(&form);
    if handling == Handling::Usual {
        let outcomes = bills::outcomes(viewer.store(), &export.file, &mut export.drafts, handling).await?;
        if outcomes.iter().any(|outcome| matches!(outcome, Outcome::Shrinks(_))) {
            form.add_error("handling", "Choose whether this file replaces the earlier lines or adds to them");
        }
    }
    let (ledger, names) = (ledger::now(viewer.store()).await?, providers::read(viewer.store()).await?);
    export.drafts.iter().for_each(|draft| ask_about_overlap(&ledger, &names, &draft.bill, &mut form));
    if !form.is_valid() {
        return Ok(preview(&viewer, export, &form).await?.into_response());
    }
    let sent = bills::add_export(viewer.store(), viewer.account.id, export.file, export.drafts, handling).await?;
    let days = sent.iter().flat_map(|(bill, _)| bill.charged.into_iter().chain([bill.days]));
    let notice = match sent.iter().filter(|(_, outcome)| outcome.is_stored()).count() {
        0 => "This bill is here already.".into(),
        bills => format!("Added {}.", count(bills, "bill")),
    };
    Ok(done(&in_period(OVERVIEW, days.reduce(Span::spanning).unwrap_or(Span::ALL)), &notice))
}
