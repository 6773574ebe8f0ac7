//! Bills, as a nightly job posts them.

use axum::{
    Json,
    extract::{Path, Request},
    http::StatusCode,
};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    request::{Query, RawBody, from_text, number_of, page_size},
    spend::Cost,
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        evidence::MAX_FILE_BYTES,
        money::{Currency, Money},
        number::read_plain,
        record::Number,
        spend::{self, BillOrigin, Entered, Handling, Invoice, Outcome},
        text::quoted,
        validation::ValidationErrors,
    },
    import::{
        DateOrder, DecimalMark, Layout, MAX_TEXT_BYTES, Unusable,
        usage::{Options, Sender, read_export},
    },
    store::{bills, ledger, providers},
    web::{
        Error, Result, Viewer,
        upload::{bare_export, bare_file, kept::run_blocking},
    },
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::post("/api/v1/bills", Write, "addBill", "Add a provider’s export")
            .about(
                "The body is a FOCUS export as CSV, in gzip, or with all its parts in one zip. It replaces the \
                 lines of the sub-accounts and days that it spans. Oracle’s files and late lines add. All of it is \
                 stored, or nothing. Sending the same file again records nothing more.",
            )
            .query::<ExportQuery>()
            .upload(MAX_TEXT_BYTES as usize)
            .answers::<Delivery>(201)
            .refuses(409)
            .by(add_export),
        Operation::post("/api/v1/invoices", Write, "addInvoice", "Add an invoice")
            .about("For a provider with no FOCUS export. The body is the invoice’s file, of at most 100 MB.")
            .query::<InvoiceQuery>()
            .upload(MAX_FILE_BYTES as usize)
            .answers::<Delivery>(201)
            .refuses(404)
            .refuses(409)
            .by(add_invoice),
        Operation::get("/api/v1/bills", Read, "listBills", "List the bills")
            .about("The newest first, with those that were replaced or removed.")
            .query::<Paging>()
            .answers::<BillPage>(200)
            .by(list),
        Operation::post("/api/v1/bills/{bill}/remove", Write, "removeBill", "Remove a bill")
            .about("Its days then have no bill. The history keeps it.")
            .body::<BillRemoval>()
            .answers::<Bill>(200)
            .by(remove),
    ]
}

/// What one provider charged one account for GPUs in one period.
#[derive(Serialize, ToSchema)]
struct Bill {
    id: Uuid,
    provider: String,
    /// Null for an invoice.
    account: Option<String>,
    /// Null for an export.
    invoice_number: Option<String>,
    /// The days that it speaks for, in UTC.
    from: Date,
    to: Date,
    totals: Vec<Cost>,
    /// False once it was removed, or later bills have left nothing of it.
    in_force: bool,
    /// The `id` of the bill whose place it took.
    replaces: Option<Uuid>,
    #[serde(with = "time::serde::rfc3339")]
    added_at: OffsetDateTime,
}

impl Bill {
    fn of(entered: &Entered<spend::Bill>) -> Self {
        let bill = &entered.item;
        let (account, invoice_number) = match &bill.origin {
            BillOrigin::Export { account, .. } => (Some(account.clone()), None),
            BillOrigin::Invoice { number } => (None, Some(number.clone())),
        };
        Self {
            id: bill.id,
            provider: bill.provider.clone(),
            account,
            invoice_number,
            from: bill.days.first,
            to: bill.days.last,
            totals: bill.totals.iter().copied().map(Cost::of).collect(),
            in_force: entered.is_in_force(),
            replaces: bill.replaces,
            added_at: entered.at,
        }
    }
}

/// The bills that are in force for what was sent.
#[derive(Serialize, ToSchema)]
struct Delivery {
    bills: Vec<Bill>,
    /// How many of them were not there already.
    added: usize,
    /// Whatever the reader doubted or assumed.
    notes: Vec<String>,
}

type Delivered = (StatusCode, Json<Delivery>);

async fn delivered(viewer: &Viewer, sent: &[(spend::Bill, Outcome)], mut notes: Vec<String>) -> Result<Delivered> {
    let ledger = ledger::now(viewer.store()).await?;
    // What was here already is answered with the last bill for its days.
    let standing_for = |bill: &spend::Bill| {
        let has_its_days = |it: &&Entered<spend::Bill>| {
            bill.is_delivery_of(&it.item)
                && it.item.speaks_for_sub_account_of(bill)
                && it.item.days.overlap(bill.days).is_some()
        };
        ledger.bill(bill.id).or_else(|| ledger.entered_in_force().rfind(has_its_days))
    };
    let bills = sent.iter().filter_map(|(bill, _)| standing_for(bill)).map(Bill::of).collect();
    for (bill, _) in sent.iter().filter(|(_, outcome)| *outcome == Outcome::SentBefore) {
        let bill = bill.describe();
        notes.push(format!("The bill of {bill} was sent before, and a later one has revised it. To put it back, send it with smaller=true."));
    }
    let names = providers::read(viewer.store()).await?;
    let added = || sent.iter().filter(|(_, outcome)| outcome.is_stored());
    notes.extend(added().filter_map(|(bill, _)| Some(ledger.overlap_warning(bill, &names)? + ".")));
    Ok((StatusCode::CREATED, Json(Delivery { bills, added: added().count(), notes })))
}

fn handling(smaller: Option<bool>, add: Option<bool>) -> Result<Handling, ValidationErrors> {
    match (smaller == Some(true), add == Some(true)) {
        (true, true) => Err(ValidationErrors::at("add", "Give either add or smaller: a bill adds or it replaces")),
        (true, false) => Ok(Handling::Replace),
        (false, true) => Ok(Handling::Add),
        (false, false) => Ok(Handling::Usual),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct ExportQuery {
    /// The file’s name.
    name: String,
    /// For a file that names no provider.
    provider: Option<String>,
    /// Confirms that it may replace more money than it brings. Without this or `add`, that is refused with 409.
    #[serde(default, deserialize_with = "from_text")]
    smaller: Option<bool>,
    /// It replaces nothing, and its lines are added. Those that are there already count once.
    #[serde(default, deserialize_with = "from_text")]
    add: Option<bool>,
    /// For a file whose dates can be read in two ways. The refusal names the answers.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    date_order: Option<DateOrder>,
    /// The same for its numbers.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    decimal_mark: Option<DecimalMark>,
}

async fn add_export(viewer: Viewer, Query(query): Query<ExportQuery>, request: Request) -> Result<Delivered> {
    let ExportQuery { name, provider, smaller, add, date_order, decimal_mark } = query;
    let handling = handling(smaller, add)?;
    let mut file = bare_export(request, MAX_TEXT_BYTES).await?;
    let layout = Layout { date_order, decimal_mark, ..Layout::default() };
    let sender = Sender { provider: provider.unwrap_or_default(), adds: handling == Handling::Add };
    let read = move || read_export(&name, &mut file, &sender, &Options { layout, ..Options::default() });
    let mut export = run_blocking(read).await.map_err(refusal)?;
    let sent = bills::add_export(viewer.store(), viewer.account.id, export.file, export.drafts, handling).await?;
    if export.lacks_provider {
        export.notes.push("The file names no provider. Give one, or the next such file may replace this one.".into());
    }
    delivered(&viewer, &sent, export.notes).await
}

fn refusal(cause: Unusable) -> ValidationErrors {
    match cause {
        Unusable::Ambiguous(question) => {
            let settings = || question.answers.iter().filter_map(|it| Some((it.settings.first()?, &it.label)));
            let answers: Vec<_> = settings().map(|((_, value), words)| format!("{value} ({words})")).collect();
            let flag = settings().next().map_or("file", |((flag, _), _)| flag);
            let message = format!("{} Give one of: {}", question.text, answers.join(", "));
            ValidationErrors::at(flag.replace('-', "_"), message)
        }
        other => ValidationErrors::at("file", other.to_string()),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct InvoiceQuery {
    /// The file’s name.
    name: String,
    provider: String,
    /// The invoice’s own. The same provider and number, for some of the same days, replace it.
    number: String,
    /// The first day that it is for. The amount is spread evenly up to `to`.
    #[serde(deserialize_with = "from_text")]
    from: Date,
    #[serde(deserialize_with = "from_text")]
    to: Date,
    /// Below zero for a credit note.
    #[serde(deserialize_with = "from_text")]
    amount: Decimal,
    #[serde(deserialize_with = "from_text")]
    #[param(value_type = String)]
    currency: Currency,
    /// The GPU-hours that were used.
    #[serde(default, deserialize_with = "from_text")]
    hours: Option<Decimal>,
    /// The `id` or `number` of the evaluation that it is for.
    evaluation: Option<String>,
    /// Parts of the amount that are for other evaluations, such as `RG-12:600,RG-13:250.50`.
    shares: Option<String>,
    /// As for an export.
    #[serde(default, deserialize_with = "from_text")]
    smaller: Option<bool>,
    /// It counts beside an invoice with the same number, as another part of it.
    #[serde(default, deserialize_with = "from_text")]
    add: Option<bool>,
}

async fn add_invoice(viewer: Viewer, Query(query): Query<InvoiceQuery>, request: Request) -> Result<Delivered> {
    let InvoiceQuery { name, provider, number, from, to, amount, currency, hours, evaluation, shares, smaller, add } =
        query;
    let handling = handling(smaller, add)?;
    let record = match evaluation {
        Some(id) => Some(existing(&viewer, &id).await?),
        None => None,
    };
    let shares = read_shares(&viewer, &shares.unwrap_or_default()).await?;
    let amount = Money { amount, currency };
    let invoice = Invoice { provider, number, from, to, amount, used_hours: hours, record, shares };
    invoice.validate()?;
    let upload = bare_file(&name, request).await?;
    let sent = bills::add_invoice(viewer.store(), viewer.account.id, upload, &invoice, handling).await?;
    delivered(&viewer, &[sent], Vec::new()).await
}

async fn existing(viewer: &Viewer, id: &str) -> Result<Number> {
    Ok(viewer.record(number_of(viewer.store(), id).await?).await?.number)
}

async fn read_shares(viewer: &Viewer, text: &str) -> Result<Vec<(Number, Decimal)>> {
    let mut shares = Vec::new();
    // One more than the most is enough for the invoice to be refused.
    for share in text.split_terminator(',').take(Invoice::MAX_SHARES + 1) {
        let read = share.split_once(':').and_then(|(id, amount)| Some((id.trim(), read_plain(amount.trim()).ok()?)));
        let (id, amount) = read.ok_or_else(|| {
            ValidationErrors::at(
                "shares",
                format!("{} is not an evaluation and an amount, such as RG-12:600", quoted(share)),
            )
        })?;
        shares.push((existing(viewer, id).await?, amount));
    }
    Ok(shares)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Paging {
    /// The `next_cursor` of the page before.
    cursor: Option<Uuid>,
    /// Items to a page: 50 if not given, and never more than 200.
    #[serde(default, deserialize_with = "from_text")]
    limit: Option<usize>,
}

/// One page of bills.
#[derive(Serialize, ToSchema)]
struct BillPage {
    items: Vec<Bill>,
    /// Null on the last page.
    next_cursor: Option<Uuid>,
}

async fn list(viewer: Viewer, Query(paging): Query<Paging>) -> Result<Json<BillPage>> {
    let ledger = ledger::now(viewer.store()).await?;
    let end = match paging.cursor {
        Some(id) => ledger.bills.iter().position(|bill| bill.item.id == id),
        None => Some(ledger.bills.len()),
    };
    let end = end.ok_or_else(|| ValidationErrors::at("cursor", "Give the next_cursor of the page before"))?;
    let start = end.saturating_sub(page_size(paging.limit));
    let items = ledger.bills[start..end].iter().rev().map(Bill::of).collect();
    Ok(Json(BillPage { items, next_cursor: (start > 0).then(|| ledger.bills[start].item.id) }))
}

/// Why a bill should not count.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BillRemoval {
    reason: String,
}

async fn remove(viewer: Viewer, Path(id): Path<String>, sent: RawBody) -> Result<Json<Bill>> {
    let id = id.parse().map_err(|_| Error::NotFound)?;
    let BillRemoval { reason } = sent.read()?;
    bills::remove(viewer.store(), viewer.account.id, id, &reason).await?;
    Ok(Json(Bill::of(ledger::now(viewer.store()).await?.bill(id).ok_or(Error::NotFound)?)))
}
