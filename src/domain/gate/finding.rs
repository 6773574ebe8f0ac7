//! What the gate says about one field, and how that is collected.

use serde::{Deserialize, Serialize};
use time::Date;

use crate::domain::{
    calendar::format_date,
    choice::choices,
    field::{self, FieldRef, Part},
    text::{comparison_key, quoted},
    wording::{self, Asked, Flaw},
};

/// The field at which a finding about a quote's whole region is shown.
const REGION: &str = "region.name";

choices! {
    /// In the order that decides which finding a field gets.
    Severity {
        Blank = "blank", "Blank";
        Invalid = "invalid", "Needs fixing";
        Warning = "warning", "Warning";
        LeftOut = "left_out", "Left out";
    }
}

impl Severity {
    pub fn blocks(self) -> bool {
        matches!(self, Self::Blank | Self::Invalid)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub severity: Severity,
    pub path: String,
    pub message: String,
    pub address: FieldRef,
}

impl Finding {
    /// A quote whose region is left out still counts.
    pub fn leaves_out_its_part(&self) -> bool {
        self.severity == Severity::LeftOut && self.address.key != REGION
    }

    /// The one warning that also asks the reviewer a question: has the rental in fact begun?
    pub fn is_passed_start(&self) -> bool {
        self.severity == Severity::Warning && self.address.key == "window_start"
    }
}

/// Collects the findings part by part, at most one for each field.
pub(super) struct FindingCollector {
    pub findings: Vec<Finding>,
    /// Where those of the present part begin.
    first: usize,
    part: Part,
    path: String,
    pub today: Date,
}

impl FindingCollector {
    /// It begins with the evaluation as a whole.
    pub fn new(today: Date) -> Self {
        Self { findings: Vec::new(), first: 0, part: Part::About, path: String::new(), today }
    }

    /// What is found from here on is about this part.
    pub fn turn_to(&mut self, part: Part, path: String) {
        (self.first, self.part, self.path) = (self.findings.len(), part, path);
    }

    pub fn blank(&mut self, key: &str, message: impl Into<String>) {
        self.note(Severity::Blank, key, message.into());
    }

    pub fn invalid(&mut self, key: &str, message: impl Into<String>) {
        self.note(Severity::Invalid, key, message.into());
    }

    pub fn warn(&mut self, key: &str, message: impl Into<String>) {
        self.note(Severity::Warning, key, message.into());
    }

    pub fn left_out(&mut self, key: &str, message: impl Into<String>) {
        self.note(Severity::LeftOut, key, message.into());
    }

    pub fn require<T>(&mut self, key: &str, value: Option<T>, message: &str) {
        if value.is_none() {
            self.blank(key, message);
        }
    }

    pub fn region_left_out(&mut self, message: &str) {
        let path = field::join(&self.path, "region");
        let address = self.part.at(REGION);
        self.findings.push(Finding { severity: Severity::LeftOut, path, message: message.into(), address });
    }

    /// A required answer. The message quotes the words at fault, so that a real name can be reworded.
    pub fn text(&mut self, key: &str, text: &str, asked: Asked, message: &str) {
        match wording::flaw(text, asked) {
            None => {}
            Some(Flaw::LeftOpen(words)) if comparison_key(&words) != comparison_key(text) => {
                self.blank(key, format!("{message}: {} leaves it open", quoted(&words)));
            }
            Some(_) => self.unanswered(key, text, message),
        }
    }

    /// A title only names the record, so it may begin with any word or be a question.
    pub fn title(&mut self, key: &str, text: &str, message: &str) {
        if !wording::is_written(text) {
            self.unanswered(key, text, message);
        }
    }

    fn unanswered(&mut self, key: &str, text: &str, message: &str) {
        if comparison_key(text).is_empty() {
            self.blank(key, message);
        } else {
            self.blank(key, format!("{message}: {} is not an answer", quoted(text)));
        }
    }

    pub fn not_after_today(&mut self, key: &str, date: Option<Date>) {
        if let Some(date) = date.filter(|&date| date > self.today) {
            self.invalid(key, format!("{} is in the future. Give today’s date or an earlier one", format_date(date)));
        }
    }

    fn note(&mut self, severity: Severity, key: &str, message: String) {
        let finding = Finding { severity, path: field::join(&self.path, key), message, address: self.part.at(key) };
        match self.findings[self.first..].iter_mut().find(|earlier| earlier.path == finding.path) {
            Some(earlier) if severity < earlier.severity => *earlier = finding,
            Some(_) => {}
            None => self.findings.push(finding),
        }
    }
}
