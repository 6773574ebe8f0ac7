//! Every endpoint under its heading, and the OpenAPI document that is gathered from them.

mod reference;

use std::sync::LazyLock;

use axum::Json;
use serde_json::{Value, json};
use utoipa::openapi::{
    ComponentsBuilder, Content, InfoBuilder, OpenApi, OpenApiBuilder, Paths, Ref, ResponseBuilder, SecurityRequirement,
    Tag,
    security::{Http, HttpAuthScheme, SecurityScheme},
};

pub use self::reference::routes;
use super::{
    asks, bills, comments, comparison, copies, duties, evaluations, evidence, history, matches,
    openapi::{Endpoint, Operation, REFUSALS},
    permit, policy,
    problem::{self, Problem},
    rental, review, spend,
};
use crate::web::Access;

const INTRODUCTION: &str = "Send a token as `Authorization: Bearer TOKEN`. It acts with its account’s roles, under \
    the same rules as the pages, and what it does is in the history. Dates are `YYYY-MM-DD` and decimals are \
    strings. Version 1 only grows: expect new members in answers, and ignore those that you do not know.";

static DOCUMENT: LazyLock<Value> = LazyLock::new(|| json!(document()));

/// Every endpoint under its heading, in the order that the reference shows them.
pub fn endpoints() -> Vec<(&'static str, Vec<Endpoint>)> {
    vec![
        ("Evaluations", evaluations::endpoints().into_iter().chain(copies::endpoints()).collect()),
        ("Review", review::endpoints()),
        ("Provisioning", permit::endpoints()),
        ("Cost", comparison::endpoints()),
        ("Comments", comments::endpoints()),
        ("Asks", asks::endpoints()),
        ("Rentals", rental::endpoints()),
        ("Duties", duties::endpoints()),
        ("Evidence", evidence::endpoints()),
        ("Spend", [bills::endpoints(), matches::endpoints(), spend::endpoints()].into_iter().flatten().collect()),
        ("Policy", policy::endpoints()),
        ("History", history::endpoints()),
        ("This description", own_endpoints()),
    ]
}

fn own_endpoints() -> Vec<Endpoint> {
    let operation = Operation::get("/api/v1/openapi.json", Access::Anyone, "readOpenApi", "Read the OpenAPI document");
    vec![operation.answers_file("application/json").by(async || Json(&*DOCUMENT))]
}

fn document() -> OpenApi {
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    let mut components = ComponentsBuilder::new().security_scheme("token", token).schema_from::<Problem>();
    let mut schemas = Vec::new();
    <Problem as utoipa::ToSchema>::schemas(&mut schemas);
    for (_, name, about) in REFUSALS {
        let content = Content::new(Some(Ref::from_schema_name("Problem")));
        let response = ResponseBuilder::new().description(about).content(problem::MEDIA_TYPE, content);
        components = components.response(name, response);
    }

    let (mut paths, mut tags) = (Paths::new(), Vec::new());
    for (heading, endpoints) in endpoints() {
        tags.push(Tag::new(heading));
        for mut endpoint in endpoints {
            endpoint.description.tags = Some(vec![heading.into()]);
            paths.add_path_operation(endpoint.path, vec![endpoint.method], endpoint.description);
            for add in endpoint.schemas {
                add(&mut schemas);
                // Most endpoints bring the same ones.
                components = components.schemas_from_iter(schemas.drain(..));
            }
        }
    }
    OpenApiBuilder::new()
        .info(InfoBuilder::new().title("rentgate").version("1").description(Some(INTRODUCTION)))
        .security(Some([SecurityRequirement::new("token", [""; 0])]))
        .tags(Some(tags))
        .paths(paths)
        .components(Some(components.build()))
        .build()
}
