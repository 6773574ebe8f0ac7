//! The life of an approved rental: where it stands, what it used, and calling it off.

use axum::{Json, extract::Path};
use rust_decimal::Decimal;
use serde::Serialize;
use time::Date;
use utoipa::ToSchema;

use super::{
    duties::Duty,
    openapi::{Endpoint, Operation},
    record::Stamp,
    request::{RawBody, Target},
};
use crate::{
    domain::{
        access::Permission::{Read, Write},
        evaluation::{Id, Unit},
        record::Record,
        rental::{self, Phase},
    },
    web::{
        Error, Result, Viewer,
        step::rental::{Cancel, RecordActuals},
    },
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/evaluations/{id}/rental", Read, "readRental", "Read the rental and its duties")
            .about("It is empty until the first approval.")
            .answers::<Rental>(200)
            .by(read),
        Operation::post(
            "/api/v1/evaluations/{id}/rows/{row}/actuals",
            Write,
            "recordActuals",
            "Record what a row used",
        )
        .about("Once the row has begun. These figures replace its earlier ones.")
        .body::<RecordActuals>()
        .repeatable()
        .answers::<Rental>(200)
        .refuses(409)
        .by(record_actuals),
        Operation::post("/api/v1/evaluations/{id}/cancel", Write, "cancelRental", "Cancel the rental")
            .about("Only before it has begun. After that, confirm the duty to stop.")
            .body::<Cancel>()
            .repeatable()
            .answers::<Rental>(200)
            .refuses(409)
            .by(cancel),
    ]
}

/// What follows an approval.
#[derive(Serialize, ToSchema)]
struct Rental {
    /// Null before the first approval.
    phase: Option<Phase>,
    /// Every duty that an approval has set, done or not.
    duties: Vec<Duty>,
    actuals: Vec<Actuals>,
    cancellation: Option<Cancellation>,
}

/// The latest figures of what one row used.
#[derive(Serialize, ToSchema)]
struct Actuals {
    row_id: String,
    useful: Option<Decimal>,
    booked: Option<Decimal>,
    unit: Unit,
    spent: Option<Decimal>,
    currency: Option<String>,
    source: String,
    /// The last day that they cover.
    through: Date,
}

/// Why a rental was called off before it began.
#[derive(Serialize, ToSchema)]
struct Cancellation {
    entered: Stamp,
    reason: String,
}

impl Rental {
    fn of(viewer: &Viewer, record: &Record) -> Json<Self> {
        let rental = &record.state.rental;
        let today = record.today(&viewer.context());
        let actuals = |(row, rental::Actuals { figures, through }): (&Id, &rental::Actuals)| Actuals {
            row_id: row.to_string(),
            useful: figures.useful,
            booked: figures.booked,
            unit: figures.unit,
            spent: figures.spent.map(|spent| spent.amount),
            currency: figures.spent.map(|spent| spent.currency.to_string()),
            source: figures.source.clone(),
            through: *through,
        };
        let cancellation = rental.cancellation.as_ref();
        Json(Self {
            phase: rental.phase(),
            duties: rental.duties.iter().map(|duty| Duty::of(&record.state.rental, duty, today)).collect(),
            actuals: rental.actuals.iter().map(actuals).collect(),
            cancellation: cancellation
                .map(|it| Cancellation { entered: Stamp::of(&it.stamp), reason: it.reason.clone() }),
        })
    }
}

async fn read(viewer: Viewer, Target(number): Target) -> Result<Json<Rental>> {
    Ok(Rental::of(&viewer, &viewer.record(number).await?))
}

async fn record_actuals(
    viewer: Viewer,
    Target(number): Target,
    Path((_, row)): Path<(String, Id)>,
    sent: RawBody,
) -> Result<Json<Rental>> {
    let before = viewer.record(number).await?;
    before.content.row(&row).or(before.approved.as_ref().and_then(|it| it.row(&row))).ok_or(Error::NotFound)?;
    before.require_begun(&row, before.today(&viewer.context()))?;

    let command = sent.read::<RecordActuals>()?.command(row)?;
    Ok(Rental::of(&viewer, &sent.change(&viewer, number, command).await?))
}

async fn cancel(viewer: Viewer, Target(number): Target, sent: RawBody) -> Result<Json<Rental>> {
    let allowed = async { Ok(viewer.record(number).await?.require_cancellable(&viewer.context())?) };
    let step: Cancel = sent.read_step(allowed).await?;
    Ok(Rental::of(&viewer, &sent.change(&viewer, number, step.into()).await?))
}
