//! Where pages are, for whatever links to them: other pages, the API and mail.

use crate::{
    domain::{
        choice::choices,
        evaluation::{Id, Row},
        field::{FieldRef, Part},
        record::Number,
        rental::DutyId,
    },
    secret::Secret,
};

choices! {
    /// Comments and files are parts of the activity.
    Tab {
        Overview = "", "Overview";
        Rental = "/rental", "Rental";
        Activity = "/history", "Activity";
        Comments = "/discussion", "Comments";
        Files = "/evidence", "Files";
    }
}

impl Tab {
    pub fn of(self, number: &Number) -> String {
        format!("/evaluations/{}{}", number.0, self.key())
    }
}

/// Where a lead writes a field.
pub fn edit_link(number: &Number, address: &FieldRef) -> String {
    let record = Tab::Overview.of(number);
    match (&address.part, address.key.as_str()) {
        (Part::About, "rows") => format!("{record}/edit/row.~"),
        (Part::About, "claims") => format!("{record}/edit/claim.~"),
        (Part::About, "checklist") => format!("{record}/edit/checklist"),
        (Part::Row(row), "quotes") => quotes_link(number, row),
        (Part::Answer(_), _) => format!("{record}/edit/checklist#{address}"),
        (Part::OwnAnswer(_), _) => format!("{record}/edit/questions#{address}"),
        (Part::Note(_), _) => format!("{record}/edit/diligence#{address}"),
        (part, "") => format!("{record}/edit/{part}"),
        (part, _) => format!("{record}/edit/{part}#{address}"),
    }
}

/// Where a whole row is written, or for a record without one, its title.
pub fn start_link(number: &Number, row: Option<&Row>) -> String {
    edit_link(number, &row.map_or(Part::About, |row| Part::Row(row.id.clone())).at(""))
}

/// Where everything that a record says can be read.
pub fn answers_link(number: &Number) -> String {
    format!("{}/answers", Tab::Overview.of(number))
}

pub fn new_quote_link(number: &Number, row: &Id) -> String {
    format!("{}/edit/row.{row}.quote.~", Tab::Overview.of(number))
}

/// Where a row's quotes stand side by side.
pub fn quotes_link(number: &Number, row: &Id) -> String {
    format!("{}/quotes/{row}", Tab::Overview.of(number))
}

pub fn comparison_link(number: &Number, row: &Id) -> String {
    format!("{}/compare/{row}", Tab::Overview.of(number))
}

/// Where a lead takes a row's hours from a file.
pub fn usage_link(number: &Number, row: &Id) -> String {
    format!("{}/usage/{row}", Tab::Overview.of(number))
}

pub fn duty_link(number: Number, duty: &DutyId) -> String {
    format!("{}/duties/{duty}", Tab::Overview.of(&number))
}

/// Where someone sets the app up, accepts an invitation or resets a password.
pub fn one_time_link(secret: &Secret) -> String {
    format!("/link/{}", secret.reveal())
}

/// The page of an ask, for whoever holds this secret.
pub fn ask_link(secret: &Secret) -> String {
    format!("/ask/{}", secret.reveal())
}

/// The same page, for the account that was asked.
pub fn answer_link(number: Number, ask: uuid::Uuid) -> String {
    format!("{}/asks/{ask}", Tab::Overview.of(&number))
}

/// Where a lead asks someone: about `paths`, the `copy` of a row or a `duty`, or `instead` of an earlier ask.
pub fn asking_link(number: Number, what: &str, which: &dyn std::fmt::Display) -> String {
    format!("{}/ask?{what}={which}", Tab::Overview.of(&number))
}

pub fn request_link(secret: &Secret) -> String {
    format!("/request/{}", secret.reveal())
}

/// What an address has in the place of a record's number or id. Empty if it is about no record.
pub fn record_named_in(address: &str) -> &str {
    let path = address.split('?').next().unwrap_or_default();
    path.split('/').skip_while(|step| *step != "evaluations").nth(1).unwrap_or_default()
}

/// Whether this address answers with a file to save, and not with a page.
pub fn is_download(address: &str) -> bool {
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    match path.split('/').skip(1).collect::<Vec<_>>()[..] {
        ["audit", "export" | "bundle" | "checkpoint"] | ["registers", _, _] | ["spend", "bills", _, "file"] => true,
        ["evaluations", _, "evidence", _] | ["evaluations", _, "export", "file"] => true,
        ["evaluations", _, "dossier"] => query.contains("download"),
        _ => path.ends_with(".csv"),
    }
}
