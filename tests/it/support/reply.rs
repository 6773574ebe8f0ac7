//! A response, read as a person reads a page, and its forms filled in by their labels.

use std::collections::BTreeSet;

use reqwest::{Method, Response, header::HeaderMap};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use url::Url;

use super::Persona;

pub struct Reply {
    person: Persona,
    /// After any redirects.
    pub url: Url,
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Vec<u8>,
}

fn all<'a>(within: ElementRef<'a>, css: &str) -> Vec<ElementRef<'a>> {
    within.select(&Selector::parse(css).unwrap()).collect()
}

fn words(element: ElementRef<'_>) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Reply {
    pub(super) async fn read(person: Persona, response: Response) -> Self {
        let (url, status, headers) = (response.url().clone(), response.status().as_u16(), response.headers().clone());
        Self { person, url, status, headers, bytes: response.bytes().await.unwrap().to_vec() }
    }

    pub fn body(&self) -> &str {
        std::str::from_utf8(&self.bytes).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap_or_else(|error| panic!("{error}: {}", self.body()))
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    /// The words of each element that matches.
    pub fn texts(&self, css: &str) -> Vec<String> {
        all(Html::parse_document(self.body()).root_element(), css).into_iter().map(words).collect()
    }

    pub fn attributes(&self, css: &str, name: &str) -> Vec<String> {
        let html = Html::parse_document(self.body());
        all(html.root_element(), css).iter().filter_map(|element| element.attr(name)).map(String::from).collect()
    }

    pub fn text(&self) -> String {
        self.texts("main").concat()
    }

    /// What the error summary or the error page says.
    pub fn errors(&self) -> Vec<String> {
        self.texts(".fault-summary li, .error-sentence")
    }

    #[track_caller]
    pub fn assert_shows(&self, words: &str) -> &Self {
        assert!(
            self.text().contains(words),
            "{} ({}) does not show {words:?}:\n{}",
            self.url,
            self.status,
            self.text()
        );
        self
    }

    #[track_caller]
    pub fn assert_lacks(&self, words: &str) -> &Self {
        assert!(!self.text().is_empty(), "{} ({}) is no page, so it lacks everything", self.url, self.status);
        assert!(!self.text().contains(words), "{} shows {words:?}:\n{}", self.url, self.text());
        self
    }

    /// Follows the first link whose words start with these, or a button that begins another form.
    pub async fn follow(&self, link: &str) -> Reply {
        if self.texts("button[name=begin]").iter().any(|words| words.starts_with(link)) {
            return self.form(link).send().await;
        }
        let found = self.texts("a[href]").iter().position(|words| words.starts_with(link));
        let found = found.unwrap_or_else(|| panic!("{} has no link {link:?}:\n{}", self.url, self.text()));
        self.person.get(self.url.join(&self.attributes("a[href]", "href")[found]).unwrap().as_str()).await
    }

    /// The form of the first button whose words start with these, holding what a browser would send.
    #[track_caller]
    pub fn form(&self, button: &str) -> Filled {
        let html = Html::parse_document(self.body());
        let with_button =
            |form| Some((form, all(form, "button").into_iter().find(|found| words(*found).starts_with(button))?));
        let found = all(html.root_element(), "form").into_iter().find_map(with_button);
        let Some((form, button)) = found else { panic!("{} has no button {button:?}:\n{}", self.url, self.text()) };
        self.filled(form, button)
    }

    /// The form of each button within these elements.
    pub fn forms_in(&self, css: &str) -> Vec<Filled> {
        let html = Html::parse_document(&String::from_utf8_lossy(&self.bytes));
        let forms = all(html.root_element(), &format!("{css} form")).into_iter();
        forms.flat_map(|form| all(form, "button").into_iter().map(move |button| self.filled(form, button))).collect()
    }

    fn filled(&self, form: ElementRef<'_>, button: ElementRef<'_>) -> Filled {
        let mut inputs: Vec<_> =
            all(form, "input[name], textarea, select").into_iter().map(|input| Input::of(form, input)).collect();
        inputs.extend(button.attr("name").map(|_| Input::of(form, button)));
        Filled {
            person: self.person.clone(),
            method: if form.attr("method") == Some("post") { Method::POST } else { Method::GET },
            address: self.url.join(button.attr("formaction").or(form.attr("action")).unwrap_or_default()).unwrap(),
            inputs,
        }
    }
}

#[derive(Clone)]
struct Input {
    name: String,
    label: String,
    value: String,
    is_radio: bool,
    is_sent: bool,
}

impl Input {
    fn of(form: ElementRef<'_>, input: ElementRef<'_>) -> Self {
        let is_its_label = |label: &ElementRef<'_>| {
            input.attr("id").is_some_and(|id| label.attr("for") == Some(id))
                || input.parent().is_some_and(|parent| parent.id() == label.id())
        };
        let label =
            all(form, "label").into_iter().find(is_its_label).map(words).or(input.attr("aria-label").map(String::from));
        let value = match input.value().name() {
            "textarea" => input.text().collect(),
            "select" => {
                let option = [all(input, "option[selected]"), all(input, "option")].concat().first().copied();
                option
                    .map(|option| option.attr("value").map_or_else(|| words(option), String::from))
                    .unwrap_or_default()
            }
            _ => input.attr("value").unwrap_or_default().into(),
        };
        Self {
            name: input.attr("name").unwrap_or_default().into(),
            label: label.unwrap_or_default(),
            value,
            is_radio: input.attr("type") == Some("radio"),
            is_sent: !matches!(input.attr("type"), Some("radio" | "checkbox")) || input.attr("checked").is_some(),
        }
    }
}

/// Inputs are found by their name, or by the start of their label.
#[derive(Clone)]
pub struct Filled {
    person: Persona,
    method: Method,
    address: Url,
    inputs: Vec<Input>,
}

impl Filled {
    #[track_caller]
    fn position(&self, label: &str) -> usize {
        let found = self.inputs.iter().position(|input| input.name == label || input.label.starts_with(label));
        let labels: Vec<_> = self.inputs.iter().map(|input| &input.label).collect();
        let Some(found) = found else { panic!("no input {label:?} among {labels:?}") };
        found
    }

    #[track_caller]
    pub fn value(&self, label: &str) -> &str {
        &self.inputs[self.position(label)].value
    }

    #[track_caller]
    pub fn is_ticked(&self, label: &str) -> bool {
        self.inputs[self.position(label)].is_sent
    }

    #[track_caller]
    pub fn fill(mut self, label: &str, value: &str) -> Self {
        let at = self.position(label);
        self.inputs[at].value = value.into();
        self
    }

    /// Picks a radio button, or toggles a checkbox.
    #[track_caller]
    pub fn tick(mut self, label: &str) -> Self {
        let at = self.position(label);
        let name = self.inputs[at].name.clone();
        self.inputs
            .iter_mut()
            .filter(|input| input.is_radio && input.name == name)
            .for_each(|input| input.is_sent = false);
        self.inputs[at].is_sent ^= true;
        self
    }

    pub fn values(&self) -> Vec<(&str, &str)> {
        self.inputs
            .iter()
            .filter(|input| input.is_sent)
            .map(|input| (input.name.as_str(), input.value.as_str()))
            .collect()
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.inputs.iter().map(|input| input.name.clone()).collect()
    }

    /// Sends it with bytes in one input that no page could produce.
    pub async fn send_with(&self, name: &str, value: &[u8]) -> Reply {
        let encode = |bytes| url::form_urlencoded::byte_serialize(bytes).collect::<String>();
        let others =
            serde_urlencoded::to_string(Vec::from_iter(self.values().into_iter().filter(|(key, _)| *key != name)));
        let pairs = format!("{}={}&{}", encode(name.as_bytes()), encode(value), others.unwrap());
        let request = match self.method {
            Method::POST => self.person.request(Method::POST, self.address.as_str()).body(pairs),
            _ => self.person.request(Method::GET, &format!("{}?{:.60000}", self.address.path(), pairs)),
        };
        self.person.send(request).await
    }

    pub async fn send(&self) -> Reply {
        let mut address = self.address.clone();
        if self.method == Method::POST {
            return self.person.post(address.as_str(), &self.values()).await;
        }
        address.query_pairs_mut().clear().extend_pairs(self.values());
        self.person.get(address.as_str()).await
    }
}
