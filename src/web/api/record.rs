//! A record as programs see it.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use serde_json::Value;
use time::{Date, OffsetDateTime};
use utoipa::ToSchema;
use uuid::Uuid;

use crate::{
    domain::{
        access,
        evaluation::Evaluation,
        record::{self, Decision, ReviewState},
        rental::Phase,
    },
    export::verdict::{Caution, CurrencySum, Finding},
    paths::Tab,
    web::Viewer,
};

/// An evaluation, and where it stands.
#[derive(Serialize, ToSchema)]
#[schema(as = EvaluationRecord)]
pub struct Record {
    id: Uuid,
    /// What people call it, such as `RG-12`.
    number: String,
    /// Its page in the app.
    url: String,
    /// Counts changes to the content. Steps of the review leave it as it is.
    version: i32,
    state: ReviewState,
    /// Stays `rent` while an amendment is open.
    decision: Decision,
    /// Where the rental stands. Null before the first approval.
    phase: Option<Phase>,
    /// Whether no finding is `blank` or `invalid`.
    ready: bool,
    /// What the gate says today, or what it said on the day that this version was decided.
    findings: Vec<Finding>,
    #[schema(value_type = Evaluation)]
    evaluation: Value,
    /// Who created it or last submitted it.
    lead: Person,
    /// Who was asked for when it was last submitted, until a decision ends the round.
    requested_reviewer: Option<Person>,
    /// Approvals of this version that wait for another. Each counts only while its signer is a reviewer and no author.
    signatures: Vec<Stamp>,
    /// The approval in force. During an amendment it is of an earlier version.
    approval: Option<Approval>,
    /// The latest send-back, until a decision ends the round.
    sent_back: Option<SentBack>,
    /// The latest decline, of the evaluation or of an amendment.
    declined: Option<Declined>,
    /// One sum for each currency over the chosen quotes, in the order of the currency codes.
    amounts: Vec<CurrencySum>,
    /// The positions of the rows that have no price. If there are any, it costs more than the sums.
    unpriced_rows: Vec<usize>,
    cautions: Vec<Caution>,
}

impl Record {
    /// The answer of every endpoint that reads or changes a record.
    pub fn answer(viewer: &Viewer, record: &record::Record) -> Response {
        let state = &record.state;
        let verdict = record.verdict(&viewer.context());
        let amount = record.amount();
        let this = Self {
            id: record.id,
            number: record.number.to_string(),
            url: viewer.app.url(&Tab::Overview.of(&record.number)),
            version: state.version,
            state: state.review,
            decision: state.decision(),
            phase: state.rental.phase(),
            ready: verdict.is_ready(),
            findings: Finding::all(verdict.findings()),
            evaluation: record.content.to_json(),
            lead: Person::of(&state.lead),
            requested_reviewer: state.requested_reviewer.as_ref().map(Person::of),
            signatures: state.signatures.iter().map(|signature| Stamp::of(&signature.stamp)).collect(),
            approval: Approval::of(record),
            amounts: CurrencySum::all(&amount.sums()),
            unpriced_rows: amount.unpriced_rows(),
            cautions: Caution::all(&record.content, &record.cautions(&viewer.context())),
            sent_back: state.sent_back.as_ref().map(|sent| SentBack::of(sent, &record.content)),
            declined: state.rejection.as_ref().map(|no| Declined {
                version: no.version,
                entered: Stamp::of(&no.stamp),
                reason: no.reason.clone(),
            }),
        };
        // The state moves while the version stands, so no cache may answer for us by the tag.
        let headers = [(header::ETAG, format!("\"{}\"", this.version)), (header::CACHE_CONTROL, "no-store".into())];
        (headers, Json(this)).into_response()
    }

    pub fn created(viewer: &Viewer, record: &record::Record) -> Response {
        let location = [(header::LOCATION, format!("/api/v1/evaluations/{}", record.id))];
        (StatusCode::CREATED, location, Self::answer(viewer, record)).into_response()
    }
}

/// An account, under the name that it had at the time.
#[derive(Serialize, ToSchema)]
pub struct Person {
    pub id: Uuid,
    pub name: String,
}

impl Person {
    fn of(person: &access::Person) -> Self {
        Self { id: person.id, name: person.name.clone() }
    }
}

/// Who entered something, and when.
#[derive(Serialize, ToSchema)]
pub struct Stamp {
    pub by: Person,
    #[serde(with = "time::serde::rfc3339")]
    pub at: OffsetDateTime,
}

impl Stamp {
    pub fn of(stamp: &record::Stamp) -> Self {
        Self { by: Person::of(&stamp.by), at: stamp.at }
    }
}

/// The decision to rent one version.
#[derive(Serialize, ToSchema)]
pub struct Approval {
    version: i32,
    /// The day of the decision, in the evaluation’s time zone.
    on: Date,
    signatures: Vec<Stamp>,
    /// Whether an author approved it, in a team of one.
    self_approved: bool,
    /// Whether an author, as an admin, could open the invitation of a reviewer who signed.
    reviewer_invited_by_an_author: bool,
    /// Whether a reviewer recorded that the rental had already begun.
    after_the_start: bool,
    /// Whether its planned start had passed, and it was approved without `begun`.
    start_not_confirmed: bool,
    /// What the reviewers added, in the order of `signatures`. Empty where one added nothing.
    notes: Vec<String>,
    /// One sum for each currency over the chosen quotes, in the order of the currency codes.
    amounts: Vec<CurrencySum>,
    /// The positions of the rows that have no price. If there are any, it costs more than the sums.
    unpriced_rows: Vec<usize>,
    /// Whether the approval stored no amount, so that this one was worked out from the approved version.
    amount_worked_out_later: bool,
    /// The first day of any approved row.
    window_start: Option<Date>,
    /// The last day of any approved row.
    window_end: Option<Date>,
}

impl Approval {
    pub fn of(record: &record::Record) -> Option<Self> {
        let approval = record.state.approval.as_ref()?;
        let amount = record.approved_amount()?;
        let (window_start, window_end) = record.approved.as_ref()?.window();
        Some(Self {
            version: approval.version,
            on: approval.on,
            signatures: approval.signatures.iter().map(|signature| Stamp::of(&signature.stamp)).collect(),
            self_approved: approval.is_self_approved(),
            reviewer_invited_by_an_author: approval.has_invited_reviewer(),
            after_the_start: approval.is_after_the_start(),
            start_not_confirmed: approval.is_start_unconfirmed(),
            notes: approval.signatures.iter().map(|signature| signature.note.clone()).collect(),
            amounts: CurrencySum::all(&amount.sums()),
            unpriced_rows: amount.unpriced_rows(),
            amount_worked_out_later: approval.amount_is_worked_out_later(),
            window_start,
            window_end,
        })
    }
}

/// What a reviewer asked to have changed.
#[derive(Serialize, ToSchema)]
struct SentBack {
    version: i32,
    entered: Stamp,
    fields: Vec<Remark>,
    note: String,
}

/// A field that was sent back.
#[derive(Serialize, ToSchema)]
struct Remark {
    /// Where the field is now. Null once its row, quote or claim has been removed.
    path: Option<String>,
    /// What the field was called at the time.
    label: String,
    note: String,
}

impl SentBack {
    fn of(sent: &record::SendBack, content: &Evaluation) -> Self {
        let remark = |it: &record::Remark| Remark {
            path: content.path_of(&it.address),
            label: it.label.to_string(),
            note: it.note.clone(),
        };
        let fields = sent.fields.iter().map(remark).collect();
        Self { version: sent.version, entered: Stamp::of(&sent.stamp), fields, note: sent.note.clone() }
    }
}

/// The decision not to rent one version.
#[derive(Serialize, ToSchema)]
struct Declined {
    version: i32,
    entered: Stamp,
    reason: String,
}
