//! Typing an invoice. Its file comes first, so that a slip in the form does not lose it.

use askama::Template;
use axum::{
    extract::{Path, Request},
    response::{IntoResponse, Response},
};
use rust_decimal::Decimal;
use uuid::Uuid;

use super::{
    frame::{self, BILLS, INVOICE, UPLOAD},
    matches::record_in,
    upload::{OTHER_CHARGES, ask_about_overlap, handling},
};
use crate::{
    domain::{
        access::Permission::Write,
        calendar::Zone,
        evidence::{MAX_FILE_BYTES, format_size},
        field::Kind,
        money::Money,
        record::Number,
        spend::{Handling, Invoice, Outcome},
    },
    store::{self, bills, ledger, providers, spool::Upload},
    web::{
        Form, Page, Result, Routes, Viewer, done,
        input::{Control, currencies},
        upload::{Flow, kept},
    },
};

const TITLE: &str = "Type an invoice";
const SPARE_SHARES: usize = 3;

pub fn routes() -> Routes {
    Routes::default()
        .get(INVOICE, Write, async |viewer: Viewer| Invoices.start_page(&viewer, &Form::default()).await)
        .upload(INVOICE, Write, Invoices::REQUEST_LIMIT, receive)
        .get("/spend/invoice/{upload}", Write, show)
        .slow()
        .post("/spend/invoice/{upload}", Write, save)
        .slow()
}

#[derive(Template)]
#[template(path = "spend/invoice_file.html")]
struct Start<'a> {
    form: &'a Form,
}

struct Invoices;

impl Flow for Invoices {
    const MAX_BYTES: u64 = MAX_FILE_BYTES;
    const IS_KEPT: bool = true;

    fn address(&self) -> String {
        INVOICE.into()
    }

    fn page(&self, viewer: &Viewer, body: &impl Template) -> Page {
        frame::step(viewer, BILLS, TITLE, body)
    }

    async fn start_page(&self, viewer: &Viewer, form: &Form) -> Result<Page> {
        Ok(self.page(viewer, &Start { form }).with_form(form))
    }
}

async fn receive(viewer: Viewer, request: Request) -> Result<Response> {
    Invoices.receive(&viewer, request).await
}

#[derive(Template)]
#[template(path = "spend/invoice.html")]
struct Typing<'a> {
    form: &'a Form,
    file_name: &'a str,
    providers: Vec<String>,
}

impl Typing<'_> {
    fn provider_control(&self) -> Control {
        Control::Suggest(self.providers.clone())
    }

    /// The names and labels of the inputs of each share that was typed, and of a few more.
    fn shares(&self) -> Vec<(String, String, String, String)> {
        let is_typed = |at: &usize| share_inputs(*at).iter().any(|name| !self.form.text(name).is_empty());
        let typed = (0..Invoice::MAX_SHARES).rfind(is_typed).map_or(0, |last| last + 1);
        let labelled = |at: usize| {
            let [record, amount] = share_inputs(at);
            (record, format!("Evaluation {}", at + 1), amount, format!("Share {}", at + 1))
        };
        (0..Invoice::MAX_SHARES.min(typed + SPARE_SHARES)).map(labelled).collect()
    }

    fn is_split(&self) -> bool {
        self.form.has("more") || self.shares().len() > SPARE_SHARES
    }
}

fn share_inputs(at: usize) -> [String; 2] {
    [format!("share_record_{at}"), format!("share_amount_{at}")]
}

async fn page(viewer: &Viewer, file_name: &str, form: &Form) -> Result<Page> {
    let ledger = ledger::now(viewer.store()).await?;
    let mut providers: Vec<_> = ledger.bills_in_force().map(|bill| bill.provider.clone()).collect();
    providers.sort();
    providers.dedup();
    Ok(frame::step(viewer, BILLS, TITLE, &Typing { form, file_name, providers }).with_form(form))
}

async fn show(viewer: Viewer, Path(id): Path<Uuid>) -> Result<Page> {
    page(&viewer, &kept::open(&viewer, id, |name, _| name).await?, &Form::default()).await
}

async fn save(viewer: Viewer, Path(id): Path<Uuid>, mut form: Form) -> Result<Response> {
    let (name, file) = kept::open(&viewer, id, |name, file| (name, file)).await?;
    let invoice = if form.has("more") { None } else { read(&viewer, &mut form).await? };
    let Some(invoice) = invoice else {
        return Ok(page(&viewer, &name, &form).await?.into_response());
    };
    let upload = Upload::queue(&name, file).await?;
    let (bill, outcome) =
        bills::add_invoice(viewer.store(), viewer.account.id, upload, &invoice, handling(&form)).await?;
    Ok(match outcome.is_stored() {
        true => done(&format!("{BILLS}/{}", bill.id), "Added the invoice."),
        false => done(BILLS, "This invoice is here already."),
    })
}

/// None if the form has errors.
async fn read(viewer: &Viewer, form: &mut Form) -> Result<Option<Invoice>> {
    let provider = form.require("provider", Kind::Line, "Give the provider’s name");
    let number = form.require("number", Kind::Line, "Give the invoice’s number");
    let from = form.require("from", Kind::Date, "Give the first day that it is for");
    let to = form.require("to", Kind::Date, "Give the last day that it is for");
    form.follow_currency_sign("amount", "currency");
    let amount = form.require("amount", Kind::Number, "Give the amount");
    let currency = form.require("currency", Kind::Currency, "Choose the currency");
    let used_hours = form.read("hours", Kind::Number);
    let record = record_in(viewer, form, "record").await?;
    let shares = read_shares(viewer, form).await?;
    let invoice = || {
        let amount = Money { amount: amount?, currency: currency? };
        Some(Invoice { provider: provider?, number: number?, from: from?, to: to?, amount, used_hours, record, shares })
    };
    let Some(invoice) = invoice() else { return Ok(None) };
    let (ledger, today) = (ledger::now(viewer.store()).await?, Zone::UTC.date_at(viewer.store().now()));
    let names = providers::read(viewer.store()).await?;
    let draft = invoice.draft(Uuid::nil(), &ledger, &names, handling(form), today);
    let Some(draft) = form.take_errors(draft.map_err(|errors| store::Error::Refused(errors.into())))? else {
        return Ok(None);
    };
    ask_about_overlap(&ledger, &names, &draft.bill, form);
    if let (Outcome::Shrinks(earlier), Handling::Usual) = (draft.outcome, handling(form)) {
        form.add_error("handling", format!("An invoice with this number has {earlier}. Choose what this one does"));
    }
    Ok(form.is_valid().then_some(invoice))
}

async fn read_shares(viewer: &Viewer, form: &mut Form) -> Result<Vec<(Number, Decimal)>> {
    let mut shares = Vec::new();
    for [record, amount] in (0..Invoice::MAX_SHARES).map(share_inputs) {
        if form.text(&record).trim().is_empty() {
            if !form.text(&amount).trim().is_empty() {
                form.add_error(&record, "Give the evaluation that this share is for");
            }
            continue;
        }
        let number = record_in(viewer, form, &record).await?;
        shares.extend(number.zip(form.require(&amount, Kind::Number, "Give the amount of this share")));
    }
    Ok(shares)
}
