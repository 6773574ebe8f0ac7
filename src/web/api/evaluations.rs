//! Listing, creating, reading and replacing evaluations, and checking one that is not saved.

use axum::{Json, http::HeaderMap, response::Response};
use serde::{Deserialize, Serialize};
use time::{Date, Duration, OffsetDateTime};
use utoipa::{IntoParams, ToSchema};
use uuid::Uuid;

use super::{
    openapi::{Endpoint, Operation},
    record::Record,
    request::{Query, RawBody, Target, from_text, page_size, require_match, stale},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        amount,
        evaluation::Evaluation,
        record::{self, Command, Context, Decision, Refusal, ReviewState},
        rental::Phase,
    },
    export::verdict::{CurrencySum, Verdict},
    store::{
        listing::{self, Cursor, Filter, Listed, Sort},
        writer,
    },
    web::{Error, Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/evaluations", Read, "listEvaluations", "List evaluations")
            .about("Newest first. Edits made while you page neither repeat an evaluation nor skip one.")
            .query::<Search>()
            .answers::<EvaluationPage>(200)
            .by(list),
        Operation::post("/api/v1/evaluations", Write, "createEvaluation", "Create an evaluation")
            .about("A draft always saves, however incomplete. `findings` says what it still lacks.")
            .body::<Evaluation>()
            .repeatable()
            .answers_record(201)
            .by(create),
        Operation::get("/api/v1/evaluations/{id}", Read, "readEvaluation", "Read an evaluation")
            .answers_record(200)
            .by(read),
        Operation::put("/api/v1/evaluations/{id}", Write, "replaceEvaluation", "Replace an evaluation")
            .about(
                "What the body leaves out is removed. Rows, quotes and claims sent without an `id` are matched by \
                 position. An evaluation in review goes back to `draft`. On an approved one this opens an \
                 amendment, and the approval stays in force meanwhile. It stays approved if only its title changes, \
                 or it gets a first reference that no other has. A body that changes nothing records nothing.",
            )
            .conditional()
            .body::<Evaluation>()
            .answers_record(200)
            .refuses(409)
            .by(replace),
        Operation::post("/api/v1/drafts/check", Read, "checkDraft", "Run the gate on a draft")
            .about("Saves nothing. It answers as `rentgate check --json` does, with the findings that it would have once saved.")
            .query::<Day>()
            .body::<Evaluation>()
            .answers::<Verdict>(200)
            .by(check),
    ]
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words that the number, title, reference, a provider, a workload or a person must start with.
    q: Option<String>,
    #[serde(default, deserialize_with = "from_text")]
    state: Option<ReviewState>,
    #[serde(default, deserialize_with = "from_text")]
    decision: Option<Decision>,
    /// Only those with exactly this reference.
    reference: Option<String>,
    /// The `next_cursor` of the page before.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    cursor: Option<Cursor>,
    /// Items to a page: 50 if not given, and never more than 200.
    #[serde(default, deserialize_with = "from_text")]
    limit: Option<usize>,
}

/// One page of evaluations.
#[derive(Serialize, ToSchema)]
struct EvaluationPage {
    items: Vec<EvaluationSummary>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

/// An evaluation in a list.
#[derive(Serialize, ToSchema)]
struct EvaluationSummary {
    id: Uuid,
    number: String,
    version: i32,
    state: ReviewState,
    decision: Decision,
    phase: Option<Phase>,
    /// `Untitled` while it has none.
    title: String,
    reference: String,
    /// The first day of any row.
    window_start: Option<Date>,
    /// The last day of any row.
    window_end: Option<Date>,
    #[serde(with = "time::serde::rfc3339")]
    updated_at: OffsetDateTime,
    /// One sum for each currency over the chosen quotes, in the order of the currency codes.
    amounts: Vec<CurrencySum>,
    /// The positions of the rows that have no price. If there are any, it costs more than the sums.
    unpriced_rows: Vec<usize>,
}

impl From<Listed> for EvaluationSummary {
    fn from(listed: Listed) -> Self {
        let Listed { id, number, version, state, decision, phase, title, reference, updated_at, amount, .. } = listed;
        Self {
            id,
            number: number.to_string(),
            version,
            state,
            decision,
            phase,
            title,
            reference,
            window_start: amount.first_day,
            window_end: amount.last_day,
            updated_at,
            amounts: CurrencySum::all(&amount.sums),
            unpriced_rows: amount.unpriced_rows,
        }
    }
}

async fn list(viewer: Viewer, Query(search): Query<Search>) -> Result<Json<EvaluationPage>> {
    let Search { q, state, decision, reference, cursor: after, limit } = search;
    let search = q.unwrap_or_default();
    let filter = Filter { search, state, decision, reference, after, sort: Sort::Newest, ..Filter::default() };
    let list = listing::list(viewer.store(), &viewer.organisation.policy, &filter, page_size(limit)).await?;
    let items = list.items.into_iter().map(EvaluationSummary::from).collect();
    Ok(Json(EvaluationPage { items, next_cursor: list.next.map(|cursor| cursor.to_string()) }))
}

async fn create(viewer: Viewer, sent: RawBody) -> Result<Response> {
    let record =
        writer::create(viewer.store(), viewer.account.id, sent.evaluation()?, None, sent.idempotency_key()).await?;
    Ok(Record::created(&viewer, &record))
}

async fn read(viewer: Viewer, Target(number): Target) -> Result<Response> {
    Ok(Record::answer(&viewer, &viewer.record(number).await?))
}

async fn replace(viewer: Viewer, Target(number): Target, headers: HeaderMap, sent: RawBody) -> Result<Response> {
    let before = viewer.record(number).await?;
    let version = before.state.version;
    require_match(&headers, "evaluation", version)?;
    before.require_editable()?;
    let command = Command::Replace { version, content: sent.evaluation()?.into(), origin: None };
    match writer::change(viewer.store(), viewer.account.id, number, command, None).await.map_err(Error::from) {
        Err(Error::Refused(Refusal::Stale { current })) => Err(stale("evaluation", current)),
        record => Ok(Record::answer(&viewer, &record?)),
    }
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub struct Day {
    /// The day to judge it on. If not given, today in its time zone.
    #[serde(default, deserialize_with = "from_text")]
    today: Option<Date>,
}

impl Day {
    /// The draft that was sent, as it would be saved, and its today.
    pub fn draft(self, viewer: &Viewer, sent: &RawBody) -> Result<(Evaluation, Date)> {
        let mut draft = sent.evaluation()?;
        draft.identify(1);
        let zone = draft.time_zone.unwrap_or(viewer.organisation.time_zone);
        Ok((draft, self.today.unwrap_or(zone.date_at(viewer.now))))
    }
}

async fn check(viewer: Viewer, Query(day): Query<Day>, sent: RawBody) -> Result<Json<Verdict>> {
    let (draft, today) = day.draft(&viewer, &sent)?;
    let record = viewer.inform(record::Record::unsaved(draft)).await?;
    let noon = record.zone(&viewer.organisation).start_of(today).saturating_add(Duration::hours(12));
    let context = Context { now: noon, ..viewer.context() };
    let verdict = record.verdict(&context);
    let mut cautions = amount::cautions(&record.content, today);
    cautions.extend(record.budget_impact(&context).caution());
    Ok(Json(Verdict::of(&record.content, &verdict, &record.amount(), &cautions)))
}
