//! An evaluation seen part by part and field by field, for whatever treats all fields alike.

use serde_json::Value;

use super::{Field, FieldRef, Kind, Label, Part, is_unwritten};
use crate::domain::{
    evaluation::{Evaluation, Expected, PosedQuestion, Question},
    validation::ValidationErrors,
};

/// One part, with its values in their stored spelling.
#[derive(Debug, Clone)]
pub struct PartValues {
    pub part: Part,
    /// As programs see it: `rows[0].exit`.
    pub path: String,
    /// As people see it: `Row 1 · Exit path`.
    pub title: Label,
    /// For an own answer.
    pub(super) question: Option<PosedQuestion>,
    pub(super) json: Value,
}

impl PartValues {
    /// The title without what holds the part: `Exit path`.
    pub fn name(&self) -> &str {
        self.title.name()
    }

    /// The label of a field on a form.
    pub fn question_for(&self, field: &Field) -> &str {
        self.question.as_ref().filter(|it| it.expects.field_key() == field.key).map_or(field.question, |it| &it.text)
    }

    /// False for the yes or no of an own question that takes a text.
    pub fn offers(&self, field: &Field) -> bool {
        !(field.key == "choice" && self.question.as_ref().is_some_and(|question| question.expects == Expected::Text))
    }

    pub fn fields(&self) -> &'static [Field] {
        self.part.fields()
    }

    pub fn value(&self, field: &Field) -> &Value {
        match field.key.split('.').fold(&self.json, |value, key| &value[key]) {
            Value::Bool(false) if field.kind == Kind::Flag => &Value::Null,
            value => value,
        }
    }

    pub fn set(&mut self, field: &Field, value: Value) {
        *field.key.split('.').fold(&mut self.json, |json, key| &mut json[key]) = value;
    }

    pub fn show(&self, field: &Field) -> String {
        field.kind.show(self.value(field))
    }

    /// False for a field that hangs on a choice which has not been made.
    pub fn applies(&self, field: &Field) -> bool {
        self.offers(field)
            && field
                .when
                .is_none_or(|when| self.json[when.key].as_str().is_some_and(|made| when.choices.contains(&made)))
    }

    pub fn is_empty(&self) -> bool {
        self.fields().iter().all(|field| is_unwritten(self.value(field)))
    }

    /// `System: NAS; Copy: A copy leaves`, as far as its fields apply and are written.
    pub fn in_words(&self) -> String {
        let written = self.fields().iter().filter(|field| self.applies(field) && !self.value(field).is_null());
        written.map(|field| format!("{}: {}", field.name, self.show(field))).collect::<Vec<_>>().join("; ")
    }

    pub fn path_of(&self, key: &str) -> String {
        join(&self.path, key)
    }

    /// The key that a path names within this part: a field, one of its lists, or nothing for the whole.
    pub fn key_at<'a>(&self, path: &'a str) -> Option<&'a str> {
        let others: &[&str] = match self.part {
            Part::About => &["rows", "claims", "checklist"],
            Part::Row(_) => &["", "quotes"],
            _ => &[""],
        };
        let key = path.strip_prefix(&self.path)?.trim_start_matches('.');
        let known = others.contains(&key) || self.fields().iter().any(|field| field.key == key);
        (known && self.path_of(key) == path).then_some(key)
    }

    /// `Row 1 · Exit path · Checked by`.
    pub fn label(&self, key: &str) -> Label {
        match self.fields().iter().find(|field| field.key == key) {
            Some(field) if self.part == Part::About => Label::new(field.name),
            Some(field) => self.title.clone().then(field.name),
            None => match key {
                "rows" => Label::new("Rows"),
                "claims" => Label::new("Claims"),
                "checklist" => Label::new("Checklist"),
                "quotes" => self.title.clone().then("Quotes"),
                _ => self.title.clone(),
            },
        }
    }
}

pub fn join(path: &str, key: &str) -> String {
    let dot = if path.is_empty() || key.is_empty() { "" } else { "." };
    [path, dot, key].concat()
}

impl Evaluation {
    /// Every part in reading order, written or not.
    pub fn parts(&self) -> Vec<PartValues> {
        self.located_parts().map(|located| located.values()).collect()
    }

    /// One part, if it exists.
    pub fn part(&self, part: &Part) -> Option<PartValues> {
        self.find_part(part).map(|located| located.values())
    }

    /// Null where the field is unwritten, or its part does not exist.
    pub fn value_at(&self, address: &FieldRef) -> Value {
        let values = self.part(&address.part).zip(address.field());
        values.map(|(values, field)| values.value(field).clone()).unwrap_or_default()
    }

    /// The path that a lasting address has now, if its part still exists.
    pub fn path_of(&self, address: &FieldRef) -> Option<String> {
        Some(self.find_part(&address.part)?.without_values().path_of(&address.key))
    }

    /// Whether anything is written in a part. The rows' three cases answer the checklist's second question.
    pub fn is_begun(&self, part: &Part) -> bool {
        self.part(part).is_some_and(|values| !values.is_empty())
            || (*part == Part::Answer(Question::PredictableHours) && self.has_all_cases())
    }

    /// How people call a field, if its part still exists.
    pub fn label_of(&self, field: &FieldRef) -> Option<String> {
        Some(self.find_part(&field.part)?.without_values().label(&field.key).to_string())
    }

    /// As [`Self::label_of`], but the only row goes unnamed: `Exit path · Checked by`.
    pub fn short_label_of(&self, field: &FieldRef) -> Option<String> {
        let label = self.find_part(&field.part)?.without_values().label(&field.key);
        Some(self.shortened(&label, &field.part))
    }

    /// The label of something in this part, without its row if that is the only one.
    pub fn shortened(&self, label: &Label, part: &Part) -> String {
        match &self.rows[..] {
            [only] if part.row() == Some(&only.id) => label.without_first().to_string(),
            _ => label.to_string(),
        }
    }

    /// What a path names: a part, a field, or one of the lists.
    pub fn locate(&self, path: &str) -> Option<FieldRef> {
        self.located_parts().find_map(|located| Some(located.part.at(located.without_values().key_at(path)?)))
    }

    /// A copy with these values set, each by the path of its field, and checked as any JSON is.
    pub fn with(&self, values: impl IntoIterator<Item = (String, Value)>) -> Result<Self, ValidationErrors> {
        let mut json = self.to_json();
        for (path, value) in values {
            *slot(&mut json, &path).ok_or_else(|| ValidationErrors::at(&path, "There is no such field"))? = value;
        }
        Self::from_json(&json)
    }
}

/// The place that a path names, with the objects on the way made as needed.
fn slot<'a>(json: &'a mut Value, path: &str) -> Option<&'a mut Value> {
    path.split(['.', '[', ']']).filter(|step| !step.is_empty()).try_fold(json, |value, step| match value {
        Value::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
        Value::Object(_) | Value::Null => Some(&mut value[step]),
        _ => None,
    })
}
