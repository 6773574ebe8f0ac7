//! The policy as one JSON document, and what is left of its budgets.

mod document;

use axum::{
    Json,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use rust_decimal::Decimal;
use serde::Serialize;
use time::Date;
use utoipa::ToSchema;

pub use self::document::PolicyDocument;
use super::{
    openapi::{Endpoint, Operation},
    request::{RawBody, require_match},
};
use crate::{
    domain::{
        access::Permission::{Administer, Read},
        budget::{Budget, Taken},
    },
    export::verdict::CurrencySum,
    store::{accounts, budgets, organisation},
    web::{Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    vec![
        Operation::get("/api/v1/policy", Administer, "readPolicy", "Read the policy")
            .about("Its `ETag` counts the changes.")
            .answers::<PolicyDocument>(200)
            .by(read),
        Operation::put("/api/v1/policy", Administer, "replacePolicy", "Replace the policy")
            .about(
                "What the body leaves out is removed. It applies at once, also to evaluations in review, and changes \
                 no decision. A body that changes nothing records nothing. `If-Match: *` replaces whatever is there.",
            )
            .conditional()
            .body::<PolicyDocument>()
            .answers::<PolicyDocument>(200)
            .by(replace),
        Operation::get("/api/v1/budgets", Read, "listBudgets", "List the budgets, with what is left of each")
            .answers::<BudgetList>(200)
            .by(list_budgets),
    ]
}

async fn read(viewer: Viewer) -> Result<Response> {
    let (policy, version) = organisation::policy_with_version(viewer.store()).await?;
    let document = PolicyDocument::of(&policy, &accounts::all(viewer.store()).await?);
    Ok(([(header::ETAG, format!("\"{version}\""))], Json(document)).into_response())
}

async fn replace(viewer: Viewer, headers: HeaderMap, sent: RawBody) -> Result<Response> {
    let accounts = accounts::all(viewer.store()).await?;
    let mut administration = viewer.administer().await?;
    let (before, version) = administration.policy_with_version().await?;
    require_match(&headers, "policy", version)?;
    let policy = sent.read::<PolicyDocument>()?.into_policy(&before, &accounts)?;
    let document = PolicyDocument::of(&policy, &accounts);
    let version = version + i32::from(policy != before);
    administration.change_settings(|settings| settings.policy = policy).await?;
    administration.commit().await?;
    Ok(([(header::ETAG, format!("\"{version}\""))], Json(document)).into_response())
}

/// Every budget, in the order of the policy.
#[derive(Serialize, ToSchema)]
struct BudgetList {
    items: Vec<BudgetStanding>,
}

/// One budget. Its figures are in the home currency.
#[derive(Serialize, ToSchema)]
struct BudgetStanding {
    /// Null for the budget of all teams.
    team: Option<String>,
    from: Date,
    to: Date,
    currency: String,
    amount: Decimal,
    /// For each rental, its amount on these days, or what was billed for them if that is more.
    taken: Decimal,
    /// Below zero once it is overspent.
    left: Decimal,
    /// The part of `taken` for contracts that were signed without an approval.
    only_signed: Decimal,
    /// How many rentals have a row without a price, and so take more than `taken` says.
    unpriced_rentals: usize,
    /// What `taken` leaves out for want of an exchange rate.
    without_rate: Vec<CurrencySum>,
}

impl BudgetStanding {
    fn of((budget, taken): (Budget, Taken)) -> Self {
        Self {
            from: budget.from,
            to: budget.to,
            currency: taken.total.sum.currency.to_string(),
            amount: budget.amount,
            taken: taken.total.sum.amount.normalize(),
            left: taken.left_of(&budget).amount.normalize(),
            only_signed: taken.only_signed.normalize(),
            unpriced_rentals: taken.unpriced,
            without_rate: CurrencySum::all(&taken.total.without_rate()),
            team: (!budget.is_for_all()).then_some(budget.team),
        }
    }
}

async fn list_budgets(viewer: Viewer) -> Result<Json<BudgetList>> {
    Ok(Json(BudgetList { items: budgets::taken(viewer.store()).await?.into_iter().map(BudgetStanding::of).collect() }))
}
