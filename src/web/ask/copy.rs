//! Saying yes or no to the data copy.

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::Visit;
use crate::{
    domain::{
        ask::{Channel, CopyAnswer, CopyTerms, Reply},
        calendar::format_date,
        choice::choices,
        evaluation::{Id, Row},
        field::Kind,
    },
    web::{Error, Form, Page, Result, once, summary},
};

choices! {
    YesOrNo {
        Yes = "yes", "Yes, it may be copied", "Your yes lapses if the data, its system or the provider changes";
        No = "no", "No, it may not", "No rental with this data is approved until you take your no back";
    }
}

#[derive(Template)]
#[template(path = "ask/copy.html")]
struct CopyPage<'a> {
    visit: &'a Visit,
    form: &'a Form,
    facts: Vec<(&'static str, String)>,
    terms: String,
    /// A no that is theirs to take back.
    no: Option<&'a CopyAnswer>,
    /// Their yes, while it holds.
    yes: Option<&'a CopyAnswer>,
    /// Why this link can say nothing.
    refusal: Option<String>,
    shows_form: bool,
    /// The no is to the copy of a rental that is approved already.
    is_rented: bool,
}

fn facts(row: &Row, terms: &CopyTerms) -> Vec<(&'static str, String)> {
    vec![
        ("Data", terms.data.clone()),
        ("Held today in", terms.system.clone()),
        ("Copied to", terms.providers.join(", ")),
        ("Days", summary::dates(row).unwrap_or_default()),
        ("Kept afterwards", row.exit.artifact.clone()),
        ("Stored at", row.exit.stored_at.clone()),
        ("Copy deleted by", row.exit.deleted_by.clone()),
        ("Deletion checked by", row.exit.checked_by.clone()),
        ("Checked on", row.exit.check_date.map(format_date).unwrap_or_default()),
    ]
}

pub fn page(visit: &Visit, row: &Id, form: &Form, wants_to_change: bool) -> Result<Page> {
    let Visit { record, ask, .. } = visit;
    let row = record.content.row(row).ok_or(Error::NotFound)?;
    let terms = CopyTerms::of(row);
    let no = record.objections_of(&ask.to, row).find(|no| record.is_blocked_by(no, row)).map(|no| &no.answer);
    let yes = record.yeses().rfind(|yes| yes.ask_id == ask.id && yes.terms.key() == terms.key());
    let has_answered = !visit.is_waiting() && (no.is_some() || yes.is_some());
    let body = CopyPage {
        visit,
        form,
        facts: facts(row, &terms),
        terms: terms.key(),
        no,
        yes,
        refusal: record.require_heard(ask, visit.channel, row).err().map(|refusal| refusal.to_string()),
        is_rented: record.is_running_against_a_no(&row.id),
        shows_form: !has_answered || wants_to_change || !form.is_valid(),
    };
    Ok(visit.page("May this data be copied?", form, &body))
}

pub async fn answer(visit: &Visit, row: &Id, mut form: Form) -> Result<Response> {
    if let Some(word) = form.require::<YesOrNo>("answer", Kind::Choice(YesOrNo::OPTIONS), "Say yes or no") {
        let terms = form.text("terms").into();
        let note = form.text("note").into();
        let outcome = visit.reply(Reply::Copy { is_yes: word == YesOrNo::Yes, terms, note }, &form).await;
        if let Some(replied) = form.take_errors(outcome)? {
            return Ok(visit.after(&replied));
        }
    }
    Ok(page(visit, row, &form, true)?.into_response())
}
