//! A form as it was typed, with each error beside its input, so that nothing has to be typed again.

use std::str::FromStr;

use askama::Template;
use axum::{
    extract::FromRequestParts,
    http::{Method, StatusCode, Uri, request::Parts},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use time::Date;
use uuid::Uuid;

use super::{Error, Html, Result};
use crate::{
    domain::{
        arithmetic, ask::Addressee, calendar, evaluation::Id, field::Kind, money::Currency, record::Refusal,
        text::quoted,
    },
    hash::{Hash, sha256},
    store::{self, Error::Refused, writer::IdempotencyKey},
};

const ONCE: &str = "_once";
const MAX_INPUTS: usize = 20_000;
const MAX_FINDINGS: usize = 50;

/// Extracts the posted form, or the query of a GET.
#[derive(Debug, Clone, Default)]
pub struct Form {
    /// Where it was posted.
    address: String,
    values: Vec<(String, String)>,
    errors: Vec<(String, String)>,
    /// Its errors come from what has happened since it was opened, and not from what was typed.
    is_outdated: bool,
}

impl<S: Sync> FromRequestParts<S> for Form {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        match parts.extensions.remove() {
            Some(form) if parts.method == Method::POST => Ok(form),
            _ => Self::posted(&parts.uri, parts.uri.query().unwrap_or_default().as_bytes()),
        }
    }
}

/// A hidden input for every form that changes a record. With it, a double click records one event.
pub fn once() -> Html {
    hidden(ONCE, &Uuid::new_v4().to_string())
}

pub fn hidden(name: &str, value: &str) -> Html {
    #[derive(Template)]
    #[template(ext = "html", source = r#"<input type="hidden" name="{{ name }}" value="{{ value }}">"#)]
    struct Hidden<'a> {
        name: &'a str,
        value: &'a str,
    }
    Html::of(&Hidden { name, value }).unwrap_or_default()
}

/// Reads what was typed into one box. The box of a number also takes a sum.
pub fn read_input(kind: Kind, typed: &str) -> Result<Value, String> {
    if matches!(kind, Kind::Number | Kind::Count) && arithmetic::is_sum(typed) {
        return kind.read(&json!(arithmetic::evaluate(typed)?));
    }
    kind.read_typed(typed)
}

impl Form {
    pub(super) fn posted(address: &Uri, body: &[u8]) -> Result<Self> {
        let values: Vec<_> = url::form_urlencoded::parse(body).into_owned().take(MAX_INPUTS + 1).collect();
        if values.len() > MAX_INPUTS {
            let sentence = format!("A form has at most {MAX_INPUTS} inputs.");
            return Err(Error::Status(StatusCode::PAYLOAD_TOO_LARGE, sentence));
        }
        let address = address.path_and_query().map(ToString::to_string).unwrap_or_default();
        Ok(Self { address, values, ..Self::default() })
    }

    /// Says whether there were any.
    pub(super) fn drop_nuls(&mut self) -> bool {
        let texts = self.values.iter_mut().flat_map(|(name, value)| [name, value]);
        texts.filter(|text| text.contains('\0')).map(|text| text.retain(|c| c != '\0')).count() > 0
    }

    pub fn address(&self) -> &str {
        &self.address
    }

    /// Makes the form go to another address when it is sent again.
    pub fn move_to(&mut self, address: String) {
        self.address = address;
    }

    /// A form with nothing in it, to be sent to the same address.
    pub fn emptied(&self) -> Self {
        Self { address: self.address.clone(), ..Self::default() }
    }

    /// The query of its address, which a posted form does not hold among its inputs.
    pub fn query(&self) -> Self {
        let query = self.address.split_once('?').map_or("", |(_, query)| query);
        Self { values: url::form_urlencoded::parse(query.as_bytes()).into_owned().collect(), ..self.emptied() }
    }

    /// Every input but the passwords, to be shown or sent again.
    pub fn kept(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values
            .iter()
            .filter(|(name, _)| !name.contains("password"))
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn includes(&self, name: &str, value: &str) -> bool {
        self.all(name).any(|sent| sent == value)
    }

    pub fn text(&self, name: &str) -> &str {
        self.all(name).next().unwrap_or_default()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    pub fn add(&mut self, name: &str, value: impl ToString) {
        self.values.push((name.into(), value.to_string()));
    }

    pub fn set(&mut self, name: &str, value: impl ToString) {
        self.values.retain(|(key, _)| key != name);
        self.add(name, value);
    }

    /// Removes an input, and those named after it with a dot.
    pub fn clear(&mut self, name: &str) {
        self.values
            .retain(|(key, _)| !key.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')));
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.set(name, value);
        self
    }

    /// Leaves the input out if there is no value.
    pub fn with_some(self, name: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// For a group of ticks, which share one name.
    pub fn with_each(mut self, name: &str, values: impl IntoIterator<Item = impl ToString>) -> Self {
        values.into_iter().for_each(|value| self.add(name, value));
        self
    }

    pub fn with_tick(self, name: &str, is_ticked: bool) -> Self {
        self.with_some(name, is_ticked.then_some(true))
    }

    /// Reads an input that the page filled in itself, such as an id. None if it is missing or makes no sense.
    pub fn parse<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name).parse().ok()
    }

    /// Reads what a person typed, and may have left empty. What cannot be read becomes an error.
    pub fn read<T: DeserializeOwned>(&mut self, name: &str, kind: Kind) -> Option<T> {
        let typed = self.text(name);
        let out_of_range = |_| format!("{} is out of range", quoted(typed));
        let value = read_input(kind, typed).and_then(|value| serde_json::from_value(value).map_err(out_of_range));
        value.unwrap_or_else(|message| {
            self.add_error(name, message);
            None
        })
    }

    /// None if it was left empty.
    pub fn optional(&self, name: &str) -> Option<String> {
        Some(self.text(name).trim().to_owned()).filter(|typed| !typed.is_empty())
    }

    /// As [`Self::read`], for a value that is no kind of field.
    pub fn read_with<T>(&mut self, name: &str, read: impl Fn(&str) -> Result<T, String>) -> Option<T> {
        read(&self.optional(name)?).map_err(|message| self.add_error(name, message)).ok()
    }

    /// Whom the inputs `name` and `email` name.
    pub fn addressee(&self) -> Addressee {
        Addressee { name: self.text("name").into(), email: self.text("email").into(), account: None }
    }

    /// The day on which the form was made, if it says.
    pub fn made_on(&self) -> Option<Date> {
        calendar::read_date(self.text("today")).ok()
    }

    /// As [`Self::read`], and leaving it empty is an error too.
    pub fn require<T: DeserializeOwned>(&mut self, name: &str, kind: Kind, message: &str) -> Option<T> {
        if self.text(name).trim().is_empty() {
            self.add_error(name, message);
            return None;
        }
        self.read(name, kind)
    }

    /// The version of the record that the form was made from.
    pub fn version(&self) -> Result<i32> {
        let sentence = "This form is incomplete. Open its page again.";
        self.parse("version").ok_or_else(|| Error::Status(StatusCode::UNPROCESSABLE_ENTITY, sentence.into()))
    }

    pub fn add_error(&mut self, name: &str, message: impl Into<String>) {
        let error = (name.into(), message.into());
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// A sign beside an amount, such as `€`, chooses the currency if none is chosen, and is an error beside another.
    pub fn follow_currency_sign(&mut self, amount: &str, currency: &str) {
        let typed = self.text(amount).to_owned();
        match (self.text(currency).parse::<Currency>(), Currency::written_in(&typed)) {
            (Ok(chosen), _) if !chosen.fits(&typed) => {
                self.add_error(
                    amount,
                    format!("{} is not in {chosen}. Change the sign or the currency", quoted(&typed)),
                );
            }
            (Err(_), Some(written)) if self.has(currency) => self.set(currency, written),
            _ => {}
        }
    }

    pub fn error_at(&self, name: &str) -> Option<&str> {
        self.errors.iter().find(|(key, _)| key == name).map(|(_, message)| message.as_str())
    }

    /// Each with the name of its input.
    pub fn errors(&self) -> &[(String, String)] {
        &self.errors
    }

    pub fn is_valid(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub fn mark_outdated(&mut self, why: impl Into<String>) {
        self.is_outdated = true;
        self.add_error("main", why);
    }

    /// Takes a refusal that its sender can mend as errors of this form. Any other ends on the page of errors.
    pub fn take_errors<T>(&mut self, outcome: Result<T, impl Into<store::Error>>) -> Result<Option<T>> {
        match outcome.map_err(Into::into) {
            Ok(value) => return Ok(Some(value)),
            Err(Refused(Refusal::Unusable(errors))) => {
                self.errors.extend(errors.0.into_iter().map(|error| (error.path, error.message)));
            }
            Err(Refused(Refusal::Stale { current })) => {
                self.set("version", current);
                self.mark_outdated(
                    "The evaluation was changed after you opened it, so nothing was recorded. Check it again",
                );
            }
            Err(Refused(Refusal::Gate(findings))) => {
                for finding in findings.iter().take(MAX_FINDINGS) {
                    let lead_in = if finding.severity.blocks() { "" } else { "Acknowledge this warning: " };
                    self.add_error("decision", format!("{lead_in}{}", finding.message));
                }
            }
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }

    /// Gives the form this id unless it has one. It keeps it for as long as it is open in a browser.
    pub fn ensure_id(&mut self, id: Uuid) {
        if self.text(ONCE).is_empty() {
            self.set(ONCE, id);
        }
    }

    /// The id of a row, quote or claim that this form may add. It is the same however often the form is sent.
    pub fn new_id(&self, letter: char, count: usize) -> Id {
        let own = hex::encode(&sha256(self.text(ONCE).as_bytes())[..4]);
        format!("{letter}{own}-{count}").parse().unwrap_or_default()
    }

    /// Names this form on the version that it was made from, whatever is typed into it.
    pub fn key(&self) -> Hash {
        let name = json!({"address": self.address, "id": self.text(ONCE), "version": self.text("version")});
        sha256(name.to_string().as_bytes())
    }

    /// The key covers what was typed, so a form that is changed after Back and sent again counts as new.
    pub fn idempotency_key(&self) -> Option<IdempotencyKey> {
        let key = self.has(ONCE).then(|| sha256(json!([self.address, self.values]).to_string().as_bytes()))?;
        Some(IdempotencyKey { key, body: key, form: Some(self.key()) })
    }

    /// The list of errors for the top of the page, each a link to its input.
    pub fn summary(&self) -> Html {
        #[derive(Template)]
        #[template(path = "form/summary.html")]
        struct Summary<'a> {
            errors: &'a [(String, String)],
        }
        Html::of(&Summary { errors: &self.errors }).unwrap_or_default()
    }
}
