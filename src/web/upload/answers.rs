//! What a person has said about a file. It travels from page to page in inputs that are named as the flags are.

use std::str::FromStr;

use askama::{Template, filters::HtmlSafe};

use crate::{
    import::{ImportReport, Layout, read_encoding},
    web::{Form, input::Opt},
};

const ENCODINGS: [(&str, &str); 14] = [
    ("utf-8", "Unicode"),
    ("windows-1252", "Western European"),
    ("macintosh", "Western European, on a Mac"),
    ("windows-1250", "Central European"),
    ("windows-1257", "Baltic"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
    ("utf-16le", "Unicode"),
    ("utf-16be", "Unicode"),
];

pub fn layout(form: &mut Form) -> Layout {
    Layout {
        sheet: form.optional("sheet"),
        header_line: form.read_with("header-line", |line| line.parse().map_err(|_| "Give the number of a line".into())),
        encoding: form.read_with("encoding", read_encoding),
        date_order: form.read_with("date-order", FromStr::from_str),
        decimal_mark: form.read_with("decimal-mark", FromStr::from_str),
    }
}

/// The choice of encodings, if the file is not plain UTF-8 or a person has chosen one.
pub fn encodings(form: &Form, report: &ImportReport) -> Option<Vec<Opt>> {
    let is_in_question = report.encoding_note().is_some() || !form.text("encoding").is_empty();
    is_in_question.then(|| encoding_options(form, report.encoding))
}

pub fn encoding_options(form: &Form, used: Option<&str>) -> Vec<Opt> {
    let chosen = form.text("encoding");
    let guess = match used {
        Some(name) if chosen.is_empty() => format!("As detected ({name})"),
        _ => "As detected".into(),
    };
    let mut options = vec![Opt::new("", guess)];
    options.extend(ENCODINGS.iter().map(|(name, script)| Opt::new(name, format!("{script} ({name})"))));
    if !chosen.is_empty() && ENCODINGS.iter().all(|(name, _)| *name != chosen) {
        options.push(Opt::new(chosen, chosen));
    }
    options
}

/// Answers that were given on an earlier page, to be sent on with the next form.
#[derive(Template, Clone, Default)]
#[template(
    ext = "html",
    source = r#"{% for (name, value) in values %}<input type="hidden" name="{{ name }}" value="{{ value }}">{% endfor %}"#
)]
pub struct HiddenInputs {
    values: Vec<(String, String)>,
}

impl HtmlSafe for HiddenInputs {}

impl HiddenInputs {
    pub fn of(form: &Form, wanted: impl Fn(&str) -> bool) -> Self {
        Self {
            values: form
                .kept()
                .filter(|(name, _)| wanted(name))
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
        }
    }

    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.values.retain(|(ours, _)| ours != name);
        self.values.push((name.into(), value.to_string()));
        self
    }

    pub fn query(&self) -> String {
        as_query(&self.values)
    }
}

pub fn as_query(settings: &[(impl AsRef<str>, String)]) -> String {
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(settings).finish()
}

/// Turns the answer to a question into the settings that it stands for. A number that was typed comes first.
pub fn take_answer(form: &mut Form) {
    let number = form.text("number").trim().to_owned();
    let settings = form.text(if number.is_empty() { "answer" } else { "number-for" }).to_owned();
    ["answer", "number", "number-for"].into_iter().for_each(|name| form.clear(name));
    for (flag, value) in url::form_urlencoded::parse(settings.as_bytes()) {
        match &*flag {
            "times-column" | "ignore-column" => form.add(&flag, value),
            _ => form.set(&flag, format!("{value}{number}")),
        }
    }
}
