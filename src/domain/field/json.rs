//! The evaluation as JSON: read generously by the field table, refused by path, written in one spelling.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{
    ABOUT, CLAIM, Field, Kind, MAX_LINES, OWN_ANSWER, PartValues, QUOTE, Section, join, of_question, of_topic,
    plain_text,
};
use crate::domain::{
    evaluation::{
        Evaluation, Id, MAX_CLAIMS, MAX_OWN_ANSWERS, MAX_QUOTES, MAX_ROWS, Question, QuestionKey, Topic, require_size,
        too_many,
    },
    text,
    validation::ValidationErrors,
};

const MAX_ERRORS: usize = 50;

impl Evaluation {
    pub fn read(bytes: &[u8]) -> Result<Self, ValidationErrors> {
        require_size(bytes.len())?;
        Self::from_json(&read_json(bytes)?)
    }

    pub fn from_json(json: &Value) -> Result<Self, ValidationErrors> {
        if !json.is_object() {
            return Err(ValidationErrors::at("", "An evaluation is a JSON object, in braces"));
        }
        let mut reader = Reader::default();
        let clean = reader.evaluation(json);
        let mut evaluation: Self = reader.finish(clean)?;
        evaluation.sign_only_quotes();
        Ok(evaluation)
    }

    /// The stored spelling: decimals as strings, and nothing for what is unwritten.
    pub fn to_json(&self) -> Value {
        let mut json = serde_json::json!(self);
        prune(&mut json);
        json
    }
}

impl PartValues {
    /// The part as its own type, checked as it would be within a whole evaluation.
    pub(super) fn read<T: DeserializeOwned>(&self) -> Result<T, ValidationErrors> {
        let mut reader = Reader::default();
        let clean = reader.fields(&self.json, &self.path, self.fields(), "");
        reader.finish(clean)
    }
}

/// Reads a file or a request body: UTF-8, or whatever its byte-order mark says.
pub fn read_json(bytes: &[u8]) -> Result<Value, ValidationErrors> {
    let (text, _, broken) = encoding_rs::UTF_8.decode(bytes);
    if broken {
        let line = text.split('\u{FFFD}').next().map_or(1, |good| good.matches('\n').count() + 1);
        return Err(ValidationErrors::at("", format!("Line {line} is not UTF-8. Save it as UTF-8")));
    }
    super::unique_keys::parse(&text).map_err(|error| ValidationErrors::at("", format!("Not usable as JSON: {error}")))
}

pub fn is_unwritten(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(super) fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(members) => members.retain(|_, member| {
            prune(member);
            !is_unwritten(member)
        }),
        _ => {}
    }
}

#[derive(Default)]
struct Reader {
    errors: ValidationErrors,
}

impl Reader {
    fn finish<T: DeserializeOwned>(self, mut clean: Value) -> Result<T, ValidationErrors> {
        self.errors.into_result()?;
        prune(&mut clean);
        serde_json::from_value(clean).map_err(|error| ValidationErrors::at("", error.to_string()))
    }

    fn evaluation(&mut self, json: &Value) -> Value {
        self.object(json, "", |reader, key, value, path| match key {
            "rows" => Some(reader.list(value, path, MAX_ROWS, Self::row)),
            "claims" => Some(reader.identified(value, path, MAX_CLAIMS, CLAIM)),
            "checklist" => Some(reader.object(value, path, Self::answer)),
            "questions" => Some(reader.own_answers(value, path)),
            "diligence" => Some(reader.object(value, path, |reader, key, value, path| {
                let topic = Topic::ALL.iter().find(|topic| topic.key() == key)?;
                Some(reader.fields(value, path, of_topic(*topic), ""))
            })),
            _ => reader.member(ABOUT, key, value, path),
        })
    }

    fn row(&mut self, json: &Value, path: &str) -> Value {
        self.object(json, path, |reader, key, value, path| match key {
            "id" => Some(reader.id(value, path)),
            "quotes" => Some(reader.identified(value, path, MAX_QUOTES, QUOTE)),
            _ => {
                let section = Section::ALL.iter().find(|section| section.key() == key)?;
                Some(reader.fields(value, path, section.fields(), ""))
            }
        })
    }

    fn answer(&mut self, key: &str, json: &Value, path: &str) -> Option<Value> {
        let fields = of_question(*Question::ALL.iter().find(|question| question.key() == key)?);
        // Programs send one shape for all eight answers, so an empty `choice` is fine where none is offered.
        Some(self.object(json, path, |reader, key, value, path| {
            reader.member(fields, key, value, path).or((key == "choice" && is_unwritten(value)).then_some(Value::Null))
        }))
    }

    /// Any key is taken, since an evaluation is read without the policy and its answers outlast their questions.
    fn own_answers(&mut self, json: &Value, path: &str) -> Value {
        if let Some(answers) = json.as_object().filter(|answers| answers.len() > MAX_OWN_ANSWERS) {
            return self.accept(Err(too_many(answers.len(), MAX_OWN_ANSWERS)), path);
        }
        self.object(json, path, |reader, key, value, path| {
            Some(match key.parse::<QuestionKey>() {
                Ok(_) => reader.fields(value, path, OWN_ANSWER, ""),
                Err(message) => reader.accept(Err(message), path),
            })
        })
    }

    fn identified(&mut self, json: &Value, path: &str, max: usize, fields: &[Field]) -> Value {
        self.list(json, path, max, |reader, item, path| {
            reader.object(item, path, |reader, key, value, path| match key {
                "id" => Some(reader.id(value, path)),
                _ => reader.member(fields, key, value, path),
            })
        })
    }

    fn id(&mut self, json: &Value, path: &str) -> Value {
        match plain_text(json).as_str() {
            "" => Value::Null,
            text => self.accept(text.parse::<Id>().map(|_| text.into()), path),
        }
    }

    fn fields(&mut self, json: &Value, path: &str, fields: &[Field], prefix: &str) -> Value {
        self.object(json, path, |reader, key, value, path| {
            reader.member(fields, &format!("{prefix}{key}"), value, path)
        })
    }

    /// A field, or the object that holds the fields whose dotted keys start with this one.
    fn member(&mut self, fields: &[Field], key: &str, json: &Value, path: &str) -> Option<Value> {
        let Some(field) = fields.iter().find(|field| field.key == key) else {
            let prefix = format!("{key}.");
            return fields
                .iter()
                .any(|field| field.key.starts_with(&prefix))
                .then(|| self.fields(json, path, fields, &prefix));
        };
        Some(match field.kind {
            Kind::Table(columns) => {
                self.list(json, path, MAX_LINES, |reader, line, path| reader.fields(line, path, columns, ""))
            }
            kind => self.accept(kind.read(json), path),
        })
    }

    /// Reads each member with `read`, which answers `None` for a key that it does not know.
    fn object(
        &mut self,
        json: &Value,
        path: &str,
        read: impl Fn(&mut Self, &str, &Value, &str) -> Option<Value>,
    ) -> Value {
        if !json.is_object() && !is_unwritten(json) {
            return self.accept(Err("This must be an object, in braces".into()), path);
        }
        let mut clean = Map::new();
        for (key, value) in json.as_object().into_iter().flatten() {
            let path = join(path, &text::shortened(key, 60));
            let known = if key.contains('.') { None } else { read(self, key, value, &path) };
            let value = self.accept(known.ok_or_else(|| "There is no such field. Check its spelling".into()), &path);
            clean.insert(key.clone(), value);
        }
        clean.into()
    }

    fn list(&mut self, json: &Value, path: &str, max: usize, read: impl Fn(&mut Self, &Value, &str) -> Value) -> Value {
        let items = match json {
            Value::Array(items) if items.len() <= max => items,
            Value::Array(items) => return self.accept(Err(too_many(items.len(), max)), path),
            other if is_unwritten(other) => return Value::Null,
            _ => return self.accept(Err("This must be a list, in square brackets".into()), path),
        };
        let mut ids = HashSet::new();
        let clean = items.iter().enumerate().map(|(position, item)| {
            let path = format!("{path}[{position}]");
            let item = read(self, item, &path);
            let id = item["id"].as_str().and_then(|id| id.parse::<Id>().ok()).filter(|id| !id.is_unsaved());
            if id.is_some_and(|id| !ids.insert(id)) {
                self.accept(Err("An earlier entry has the same id".into()), &format!("{path}.id"));
            }
            item
        });
        clean.collect()
    }

    fn accept(&mut self, outcome: Result<Value, String>, path: &str) -> Value {
        outcome.unwrap_or_else(|message| {
            if self.errors.0.len() < MAX_ERRORS {
                self.errors.add(path, message);
            }
            Value::Null
        })
    }
}
