//! The steps of a review.

use axum::response::Response;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::{
    openapi::{Endpoint, Operation},
    record::Record,
    request::{RawBody, Target},
};
use crate::{
    domain::{
        access::Permission::{Decide, Write},
        record::{Command, ReviewStep},
    },
    web::{
        Result, Viewer,
        step::review::{Approve, Decline, SendBack, Submit, Withdraw},
    },
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        endpoint::<Submit>(
            ReviewStep::Submit,
            Operation::post("/api/v1/evaluations/{id}/submit", Write, "submitEvaluation", "Send it for review")
                .about("From `draft` or `sent_back`. It may still have blanks, but cannot be approved with them."),
        ),
        endpoint::<Approve>(
            ReviewStep::Approve,
            Operation::post("/api/v1/evaluations/{id}/approve", Decide, "approveEvaluation", "Approve it").about(
                "The gate runs again with today’s date, and its no is 422 with `findings`. An author gets 403, except \
                 in a team of one. That is whoever created, edited or submitted the evaluation, chose its evidence, \
                 answered an ask about its fields, or wrote the draft that it was copied from. Where the policy wants \
                 another reviewer, the first approval leaves it `in_review`.",
            ),
        ),
        endpoint::<SendBack>(
            ReviewStep::SendBack,
            Operation::post("/api/v1/evaluations/{id}/send-back", Decide, "sendBackEvaluation", "Send it back")
                .about("The lead finds the fields and your notes under `sent_back`."),
        ),
        endpoint::<Decline>(
            ReviewStep::Decline,
            Operation::post("/api/v1/evaluations/{id}/decline", Decide, "declineEvaluation", "Decline it")
                .about("This is final. A declined amendment goes back to `approved`, with the approved content."),
        ),
        endpoint::<Withdraw>(
            ReviewStep::Withdraw,
            Operation::post("/api/v1/evaluations/{id}/withdraw", Write, "withdrawEvaluation", "Withdraw it")
                .about("This is final. A withdrawn amendment goes back to `approved`, with the approved content."),
        ),
    ]
}

fn endpoint<T>(step: ReviewStep, operation: Operation) -> Endpoint
where
    T: DeserializeOwned + ToSchema + Into<Command> + Send + 'static,
{
    let operation = operation.body::<T>().repeatable().answers_record(200).refuses(409);
    operation.by(move |viewer, target, sent| take::<T>(step, viewer, target, sent))
}

async fn take<T: DeserializeOwned + Into<Command>>(
    step: ReviewStep,
    viewer: Viewer,
    Target(number): Target,
    sent: RawBody,
) -> Result<Response> {
    let allowed = async {
        let record = viewer.record(number).await?;
        let seen = sent.json().ok().and_then(|body| i32::try_from(body["version"].as_i64()?).ok());
        Ok(record.authorise(step, seen.unwrap_or(record.state.version), &viewer.context())?)
    };
    let command = sent.read_step::<T>(allowed).await?.into();
    Ok(Record::answer(&viewer, &sent.change(&viewer, number, command).await?))
}
