//! The one call that a pipeline makes before it starts GPUs.

use axum::{
    Json,
    extract::RawQuery,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize};
use time::Date;
use url::form_urlencoded;
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    problem::{self, Problem},
    record::Approval,
    request::{Query, from_text, number_of},
};
use crate::{
    domain::{
        access::Permission::Read,
        evaluation::Model,
        permit::{self, Permit, Wish},
        record::Record,
        spend::Usage,
        text::{comparison_key, quoted},
        validation::ValidationErrors,
    },
    export::verdict::CurrencySum,
    store::{self, references, spend::permits},
    web::{Result, Viewer},
};

/// Of the records that share a reference. Those that may be running are looked at first.
const MAX_RECORDS: usize = 50;

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/approval", Read, "askApproval", "Is it approved to rent today?")
            .about(
                "Give `record` or `reference`. Only a yes is 200, so a caller that looks at nothing but the status \
                 fails closed. Yes means that the approval in force has a row whose window includes today, in the \
                 evaluation’s time zone, that the row is neither stopped nor cancelled, that no approver of its data \
                 says no, and that `gpus` and `provider` are within what was approved. A row on demand or on spot \
                 is refused once the amount is spent, or the hours if there is no amount. An open amendment \
                 counts for nothing. Where evaluations share a reference, one yes is enough.",
            )
            .query::<Question>()
            .answers::<ApprovalAnswer>(200)
            .refuses_with::<ApprovalDenial>(409, "No. `reason` says why.")
            .by(ask),
    ]
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Question {
    /// An evaluation’s `id`, or its `number` such as `RG-12`.
    record: Option<String>,
    /// A contract or PO number, exactly as the evaluation has it.
    reference: Option<String>,
    /// How many GPUs are to run at once, with those that run already. Rows that run today add up theirs.
    #[serde(default, deserialize_with = "from_text")]
    #[param(minimum = 1)]
    gpus: Option<u32>,
    /// Where they are to run. The large clouds’ usual names are one provider.
    provider: Option<String>,
}

/// Whether GPUs may run today.
#[derive(Serialize, ToSchema)]
struct ApprovalAnswer {
    approved: bool,
    /// That of the evaluation which comes nearest to a yes.
    reason: Permit,
    /// Those that match, nearest to a yes first. At most 50.
    evaluations: Vec<Allowance>,
}

/// A no: an answer that is also a problem document.
#[derive(Serialize, ToSchema)]
struct ApprovalDenial {
    #[serde(flatten)]
    problem: Problem,
    #[serde(flatten)]
    answer: ApprovalAnswer,
}

/// What one evaluation allows today. Its content is that of the approval in force.
#[derive(Serialize, ToSchema)]
struct Allowance {
    id: Uuid,
    number: String,
    title: String,
    reference: String,
    approved: bool,
    reason: Permit,
    time_zone: &'static str,
    /// In that time zone.
    today: Date,
    approval: Option<Approval>,
    /// Whether a change is waiting for review. It counts once it is approved.
    amendment_open: bool,
    /// Empty without an approval.
    rows: Vec<RowAllowance>,
    /// What was approved, in each currency. Empty without an approval.
    amounts: Vec<CurrencySum>,
    /// The positions of the approved rows that have no price.
    unpriced_rows: Vec<usize>,
    /// For the sentence of a no.
    #[serde(skip)]
    usage: Option<Usage>,
}

/// What one approved row allows today.
#[derive(Serialize, ToSchema)]
struct RowAllowance {
    id: String,
    approved: bool,
    reason: Permit,
    window_start: Option<Date>,
    window_end: Option<Date>,
    model: Option<Model>,
    provider: String,
    what: String,
    /// Null if the lead gave no number. Only `gpus=1` then gets a yes.
    gpus: Option<u32>,
    /// What was approved for this row, in each currency.
    amounts: Vec<CurrencySum>,
}

impl Allowance {
    fn of(record: &Record, allowed: &permit::Allowance<'_>, usage: Option<Usage>) -> Self {
        let amount = if allowed.rows.is_empty() { None } else { record.approved_amount() }.unwrap_or_default();
        let row = |&permit::RowAllowance { row, ref scope, permit }: &permit::RowAllowance<'_>| RowAllowance {
            id: row.id.to_string(),
            approved: permit == Permit::Approved,
            reason: permit,
            window_start: row.hours.window_start,
            window_end: row.hours.window_end,
            model: row.model(),
            provider: row.provider().into(),
            what: row.supply.what.clone(),
            gpus: scope.gpus,
            amounts: amount.row(&row.id).map(|amount| CurrencySum::all(&amount.sums())).unwrap_or_default(),
        };
        Self {
            id: record.id,
            number: record.number.to_string(),
            title: allowed.content.title.clone(),
            reference: allowed.content.reference.clone(),
            approved: allowed.permit == Permit::Approved,
            reason: allowed.permit,
            time_zone: allowed.zone.name(),
            today: allowed.today,
            approval: if allowed.rows.is_empty() { None } else { Approval::of(record) },
            amounts: CurrencySum::all(&amount.sums()),
            unpriced_rows: amount.unpriced_rows(),
            amendment_open: record.state.is_amendment(),
            rows: allowed.rows.iter().map(row).collect(),
            usage,
        }
    }
}

async fn ask(viewer: Viewer, RawQuery(sent): RawQuery, Query(question): Query<Question>) -> Result<Response> {
    let store = viewer.store();
    let reference = question.reference.as_deref();
    let (asked, numbers) = match (question.record.as_deref(), reference) {
        (Some(id), None) => (id, Vec::from_iter(found(number_of(store, id).await)?)),
        (None, Some(reference)) => (reference, references::records_with(store, reference, MAX_RECORDS).await?),
        _ => return Err(ValidationErrors::at("", "Give either record or reference, with a value").into()),
    };
    let wish = wish(&question, &sent.unwrap_or_default())?;
    let mut evaluations = Vec::new();
    for number in numbers {
        let Some((record, circumstances)) = found(permits::find(store, number).await)? else { continue };
        let question = permit::Question { reference, wish };
        let allowed = record.allowance(question, &circumstances, &viewer.organisation, viewer.now);
        evaluations.push(Allowance::of(&record, &allowed, circumstances.usage.clone()));
    }
    evaluations.sort_by_key(|allowance| allowance.reason);

    let reason = evaluations.first().map_or(Permit::NotFound, |nearest| nearest.reason);
    let answer = ApprovalAnswer { approved: reason == Permit::Approved, reason, evaluations };
    let fresh = [(header::CACHE_CONTROL, "no-store")];
    if answer.approved {
        return Ok((fresh, Json(answer)).into_response());
    }
    let spent = answer.evaluations.first().filter(|_| reason == Permit::AmountSpent);
    let usage = spent.and_then(|nearest| nearest.usage.as_ref()).map(|usage| format!(" {usage}.")).unwrap_or_default();
    let problem = Problem::new(StatusCode::CONFLICT, format!("{} {reason}.{usage}", quoted(asked)));
    let headers = [(header::CONTENT_TYPE, problem::MEDIA_TYPE)];
    Ok((StatusCode::CONFLICT, fresh, headers, Json(ApprovalDenial { problem, answer })).into_response())
}

fn wish<'a>(question: &'a Question, sent: &str) -> Result<Wish<'a>, ValidationErrors> {
    // Elsewhere an empty parameter counts as not sent. Here a script's unset variable would then get a yes to anything.
    let is_sent = |wanted: &str| form_urlencoded::parse(sent.as_bytes()).any(|(name, _)| name == wanted);
    if is_sent("gpus") && question.gpus.unwrap_or(0) == 0 {
        return Err(ValidationErrors::at("gpus", "Give the number of GPUs that are to run, which is at least 1"));
    }
    if is_sent("provider") && comparison_key(question.provider.as_deref().unwrap_or_default()).is_empty() {
        return Err(ValidationErrors::at("provider", "Give the provider’s name"));
    }
    Ok(Wish { gpus: question.gpus, provider: question.provider.as_deref() })
}

/// Here a record that does not exist is an answer, and no failure.
fn found<T>(outcome: store::Result<T>) -> store::Result<Option<T>> {
    match outcome {
        Err(store::Error::NotFound) => Ok(None),
        outcome => outcome.map(Some),
    }
}
