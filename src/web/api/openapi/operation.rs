//! An endpoint is declared once, and that gives both its route and its description, so the two cannot drift apart.

use std::collections::BTreeSet;

use axum::{handler::Handler, http::StatusCode};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{
        Content, HeaderBuilder, HttpMethod, ObjectBuilder, Ref, RefOr, Required, ResponseBuilder, Schema,
        SecurityRequirement, Type,
        path::{self, OperationBuilder, ParameterBuilder, ParameterIn},
        request_body::RequestBodyBuilder,
    },
};

use super::REFUSALS;
use crate::web::{
    Access, App, Routes,
    api::{
        problem,
        record::Record,
        request::{IDEMPOTENCY_KEY, KEY_LENGTH},
    },
};

const JSON: &str = "application/json";

const IN_PATH: [(&str, &str); 7] = [
    ("id", "The evaluation’s `id`, or its `number` such as `RG-12`."),
    ("duty", "The duty’s `id`, such as `r1-1.stop`."),
    ("row", "The row’s `id`."),
    ("ask", "The ask’s `id`."),
    ("file", "The file’s `id`."),
    ("bill", "The bill’s `id`."),
    ("match", "The match’s `id`."),
];

/// Called only for the document, since the schemas of all endpoints take megabytes and the routes need none.
type AddSchemas = fn(&mut Vec<(String, RefOr<Schema>)>);

pub struct Endpoint {
    pub route: Routes,
    pub method: HttpMethod,
    pub path: &'static str,
    pub description: path::Operation,
    pub schemas: Vec<AddSchemas>,
}

/// An endpoint that has no handler yet.
pub struct Operation {
    method: HttpMethod,
    path: &'static str,
    access: Access,
    about: &'static str,
    upload: Option<usize>,
    refusals: BTreeSet<u16>,
    builder: OperationBuilder,
    schemas: Vec<AddSchemas>,
}

impl Operation {
    pub fn get(path: &'static str, access: impl Into<Access>, id: &str, summary: &str) -> Self {
        Self::new(HttpMethod::Get, path, access.into(), id, summary)
    }

    pub fn post(path: &'static str, access: impl Into<Access>, id: &str, summary: &str) -> Self {
        Self::new(HttpMethod::Post, path, access.into(), id, summary)
    }

    pub fn put(path: &'static str, access: impl Into<Access>, id: &str, summary: &str) -> Self {
        Self::new(HttpMethod::Put, path, access.into(), id, summary)
    }

    fn new(method: HttpMethod, path: &'static str, access: Access, id: &str, summary: &str) -> Self {
        let builder = OperationBuilder::new().operation_id(Some(id)).summary(Some(summary));
        let refusals = if access == Access::Anyone { vec![400] } else { vec![400, 401, 403, 503] };
        let refusals = refusals.into_iter().collect();
        let this = Self { method, path, access, about: "", upload: None, refusals, builder, schemas: Vec::new() };
        IN_PATH.iter().filter(|(name, _)| path.contains(&format!("{{{name}}}"))).fold(this, |this, (name, about)| {
            this.parameter(text(ParameterIn::Path, name, about).required(Required::True)).refuses(404)
        })
    }

    pub fn about(self, about: &'static str) -> Self {
        Self { about, ..self }
    }

    pub fn query<T: IntoParams>(self) -> Self {
        let parameters = T::into_params(|| Some(ParameterIn::Query));
        parameters.into_iter().fold(self, Self::parameter).refuses(422)
    }

    pub fn body<T: ToSchema>(mut self) -> Self {
        let schema = self.register::<T>();
        self.takes(JSON, Some(schema))
    }

    /// The body is a file, which the handler streams.
    pub fn upload(self, max_bytes: usize) -> Self {
        Self { upload: Some(max_bytes), ..self }.takes("application/octet-stream", None)
    }

    /// Takes an idempotency key.
    pub fn repeatable(self) -> Self {
        let about = "Any text that names this request. For seven days, sending it again records nothing more.";
        let schema = ObjectBuilder::new().schema_type(Type::String).min_length(Some(1)).max_length(Some(KEY_LENGTH));
        self.parameter(text(ParameterIn::Header, IDEMPOTENCY_KEY, about).schema(Some(schema))).refuses(422)
    }

    /// Needs `If-Match`.
    pub fn conditional(self) -> Self {
        let tag = text(ParameterIn::Header, "If-Match", "The `ETag` that you last read, such as `\"3\"`.");
        self.parameter(tag.required(Required::True)).refuses(412).refuses(428)
    }

    pub fn answers<T: ToSchema>(mut self, status: u16) -> Self {
        let schema = self.register::<T>();
        self.respond(status, answer(status, JSON, Some(schema)))
    }

    pub fn answers_record(mut self, status: u16) -> Self {
        let about = "The version, in double quotes.";
        let tag = HeaderBuilder::new().schema(Some(String::schema())).description(Some(about)).build();
        let schema = self.register::<Record>();
        self.respond(status, answer(status, JSON, Some(schema)).header("ETag", tag))
    }

    pub fn answers_file(self, media_type: &str) -> Self {
        self.respond(200, answer(200, media_type, None))
    }

    pub fn refuses(mut self, status: u16) -> Self {
        self.refusals.insert(status);
        self
    }

    /// A refusal that says more than a plain problem does.
    pub fn refuses_with<T: ToSchema>(mut self, status: u16, about: &str) -> Self {
        let schema = self.register::<T>();
        self.respond(status, answer(status, problem::MEDIA_TYPE, Some(schema)).description(about))
    }

    pub fn by<T>(self, handler: impl Handler<T, App>) -> Endpoint {
        let Self { method, path, access, about, upload, refusals, mut builder, schemas } = self;
        let route = match (&method, upload) {
            (_, Some(max_bytes)) => Routes::default().upload(path, access, max_bytes, handler),
            (HttpMethod::Post, _) => Routes::default().post(path, access, handler),
            (HttpMethod::Put, _) => Routes::default().put(path, access, handler),
            _ => Routes::default().get(path, access, handler),
        };
        for (status, name, _) in REFUSALS.iter().filter(|(status, ..)| refusals.contains(status)) {
            builder = builder.response(status.to_string(), Ref::from_response_name(*name));
        }
        let who = match access {
            Access::Anyone => {
                builder = builder.security(SecurityRequirement::default());
                "Needs no token.".into()
            }
            Access::SignedIn => "Needs no particular role.".into(),
            Access::Link(_) => "Needs a link.".into(),
            Access::With(permission) => {
                let roles: Vec<_> = permission.roles().iter().map(|role| role.key()).collect();
                format!("Needs the {} role.", roles.join(" or ").replacen(" or", ",", roles.len().saturating_sub(2)))
            }
        };
        let description = builder.description(Some(format!("{about} {who}").trim())).build();
        Endpoint { route, method, path, description, schemas }
    }

    fn register<T: ToSchema>(&mut self) -> Ref {
        self.schemas.push(|schemas| {
            schemas.push((T::name().into(), T::schema()));
            T::schemas(schemas);
        });
        Ref::from_schema_name(T::name())
    }

    fn parameter(self, parameter: impl Into<path::Parameter>) -> Self {
        Self { builder: self.builder.parameter(parameter), ..self }
    }

    fn takes(self, media_type: &str, schema: Option<Ref>) -> Self {
        let body = RequestBodyBuilder::new().required(Some(Required::True)).content(media_type, Content::new(schema));
        Self { builder: self.builder.request_body(Some(body.build())), ..self }.refuses(413).refuses(422)
    }

    fn respond(self, status: u16, response: ResponseBuilder) -> Self {
        Self { builder: self.builder.response(status.to_string(), response), ..self }
    }
}

fn text(place: ParameterIn, name: &str, about: &str) -> ParameterBuilder {
    ParameterBuilder::new().parameter_in(place).name(name).description(Some(about)).schema(Some(String::schema()))
}

fn answer(status: u16, media_type: &str, schema: Option<Ref>) -> ResponseBuilder {
    let reason = StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
    ResponseBuilder::new().description(reason.unwrap_or_default()).content(media_type, Content::new(schema))
}
