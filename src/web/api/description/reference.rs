//! The OpenAPI document as a page for people. It shows nothing that is not in the document.

use askama::{Template, filters::HtmlSafe};
use serde_json::Value;

use super::{DOCUMENT, INTRODUCTION, REFUSALS, endpoints};
use crate::web::{Access, Page, Routes};

pub fn routes() -> Routes {
    Routes::default().get("/api", Access::Anyone, show)
}

#[derive(Template)]
#[template(path = "api/reference.html")]
struct Reference {
    groups: Vec<(&'static str, Vec<Call>)>,
    objects: Vec<Object>,
}

async fn show() -> Page {
    let groups = endpoints().into_iter().map(|(heading, endpoints)| {
        let ids = endpoints.into_iter().filter_map(|endpoint| endpoint.description.operation_id);
        (heading, ids.filter_map(|id| Call::find(&id)).collect())
    });
    let objects = members(&DOCUMENT["components"]["schemas"]).map(|(name, schema)| Object {
        name,
        about: Prose::of(schema),
        fields: Member::all(schema, ""),
    });
    let objects = objects.filter(|object| !object.fields.is_empty()).collect();
    Page::new(None, "API reference", &Reference { groups: groups.collect(), objects })
}

struct Call {
    id: &'static str,
    method: String,
    path: &'static str,
    summary: &'static str,
    about: Prose,
    parameters: Vec<Member>,
    body: Option<Shape>,
    answers: Vec<(&'static str, Shape)>,
    refusals: Vec<&'static str>,
}

impl Call {
    fn find(id: &str) -> Option<Self> {
        let (path, method, operation) = members(&DOCUMENT["paths"])
            .flat_map(|(path, item)| members(item).map(move |(method, operation)| (path, method, operation)))
            .find(|(.., operation)| operation["operationId"] == id)?;
        let parameters = items(&operation["parameters"]).map(|parameter| Member {
            name: text(&parameter["name"]).into(),
            place: text(&parameter["in"]),
            is_required: parameter["required"] == true,
            shape: Shape::of(&parameter["schema"]),
            about: Prose::of(parameter),
        });
        let responses = || members(&operation["responses"]);
        Some(Self {
            id: text(&operation["operationId"]),
            method: method.to_uppercase(),
            path,
            summary: text(&operation["summary"]),
            about: Prose::of(operation),
            parameters: parameters.collect(),
            body: Shape::carried_by(&operation["requestBody"]),
            answers: responses().filter_map(|(status, it)| Some((status, Shape::carried_by(it)?))).collect(),
            refusals: responses().filter(|(_, it)| it["$ref"].is_string()).map(|(status, _)| status).collect(),
        })
    }
}

struct Object {
    name: &'static str,
    about: Prose,
    fields: Vec<Member>,
}

/// A parameter, or a member of an object.
struct Member {
    name: String,
    /// For a parameter: `path`, `query` or `header`.
    place: &'static str,
    is_required: bool,
    shape: Shape,
    about: Prose,
}

impl Member {
    /// An object that has no name of its own is spelt out under dotted keys.
    fn all(schema: &'static Value, prefix: &str) -> Vec<Self> {
        let mut all: Vec<_> = items(&schema["allOf"]).flat_map(|part| Self::all(followed(part), prefix)).collect();
        for (key, value) in members(&schema["properties"]) {
            let name = format!("{prefix}{key}");
            let is_required = items(&schema["required"]).any(|it| it == key);
            let below = [Self::all(value, &format!("{name}.")), Self::all(&value["items"], &format!("{name}[]."))];
            all.push(Self { name, place: "", is_required, shape: Shape::of(value), about: Prose::of(value) });
            all.extend(below.into_iter().flatten());
        }
        if let of_any_key @ Value::Object(_) = &schema["additionalProperties"] {
            all.extend(Self::all(of_any_key, &format!("{prefix}KEY.")));
        }
        all
    }
}

/// A type in a few words, with a link if it is one of the objects.
#[derive(Template)]
#[template(
    ext = "html",
    source = r##"{{ words }}{% if let Some(name) = object %}<a href="#{{ name }}">{{ name }}</a>{% endif %}"##
)]
struct Shape {
    words: Prose,
    object: Option<&'static str>,
}

impl HtmlSafe for Shape {}

impl Shape {
    fn of(schema: &'static Value) -> Self {
        let schema = without_null(schema);
        if let Some([one, other]) = followed(schema)["oneOf"].as_array().map(Vec::as_slice) {
            let other = Self::of(other);
            return Self { words: Prose(format!("{} or {}", Self::of(one).words.0, other.words.0)), ..other };
        }
        let keys: Vec<_> = items(&followed(schema)["enum"]).filter_map(Value::as_str).collect();
        let kinds = items(&schema["type"]).chain([&schema["type"]]).filter_map(Value::as_str);
        let words = match (kinds.filter(|&kind| kind != "null").collect::<Vec<_>>().as_slice(), name_in(schema)) {
            _ if !keys.is_empty() => format!("`{}`", keys.join("`, `")),
            (_, Some(name)) => return Self { words: Prose(String::new()), object: Some(name) },
            (["array"], _) => {
                let item = Self::of(&schema["items"]);
                return Self { words: Prose(format!("list of {}", item.words.0)), ..item };
            }
            (["string", "number"], _) => "decimal".into(),
            (["string"], _) => schema["format"].as_str().unwrap_or("string").into(),
            (kinds, _) => kinds.join(" or "),
        };
        Self { words: Prose(words), object: None }
    }

    fn carried_by(message: &'static Value) -> Option<Self> {
        let (media_type, content) = members(&message["content"]).next()?;
        Some(content.get("schema").map_or(Self { words: Prose(format!("`{media_type}`")), object: None }, Self::of))
    }
}

/// Sentences in which backticks mark code, the only Markdown that the document uses.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for piece in self.0.split('`') %}{% if loop.index % 2 == 0 %}<code>{{ piece }}</code>\
              {% else %}{{ piece }}{% endif %}{% endfor %}"
)]
struct Prose(String);

impl HtmlSafe for Prose {}

impl Prose {
    fn of(described: &'static Value) -> Self {
        prose(described["description"].as_str().unwrap_or(text(&without_null(described)["description"])))
    }
}

fn prose(sentences: &str) -> Prose {
    Prose(sentences.into())
}

fn without_null(schema: &'static Value) -> &'static Value {
    items(&schema["oneOf"]).find(|choice| choice["type"] != "null").unwrap_or(schema)
}

fn name_in(schema: &'static Value) -> Option<&'static str> {
    schema["$ref"].as_str()?.rsplit('/').next()
}

fn followed(schema: &'static Value) -> &'static Value {
    name_in(schema).map_or(schema, |name| &DOCUMENT["components"]["schemas"][name])
}

fn members(object: &'static Value) -> impl Iterator<Item = (&'static str, &'static Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn items(list: &'static Value) -> impl Iterator<Item = &'static Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &'static Value) -> &'static str {
    value.as_str().unwrap_or_default()
}
