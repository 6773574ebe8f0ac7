//! Everything that the current version says, with the gate's findings beside the fields.

use askama::Template;
use axum::extract::Path;

use super::Answers;
use crate::{
    domain::{
        access::Permission,
        change,
        field::Part,
        record::{Number, Record},
    },
    paths::answers_link,
    web::{Form, Page, Result, Routes, Viewer, brief::Difference, pager::Pager},
};

/// So many parts are always on the first page, however long their texts are.
const ON_FIRST_PAGE: usize = 8;

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/answers", Permission::Read, show)
}

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<div class="stack medium"><div class="card">{{ answers }}</div>{{ pager }}</div>"#
)]
struct EveryAnswer<'a> {
    answers: Answers<'a>,
    pager: Pager,
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let verdict = record.verdict(&viewer.context());
    let changes = match (Difference::recent(&viewer, &record, None).await?, &record.approved) {
        (Some(recent), _) => recent.changes.into_owned(),
        (None, Some(approved)) if record.state.is_amendment() => change::between(approved, &record.content),
        (None, _) => Vec::new(),
    };
    let zone = record.zone(&viewer.organisation);
    let mut answers =
        Answers::page(&record.content, verdict.findings(), &query).written_by(&record.state.written, zone);
    answers.changed = changes.iter().filter_map(|change| change.address.as_ref()).collect();
    answers.discuss = viewer.may(Permission::Discuss).then_some(number);
    answers.edit = viewer.can_edit(&record).then_some(number);
    Ok(viewer.step_page(&record, "Every answer", &EveryAnswer { pager: answers.pager(&query), answers }))
}

/// Where a part can be read: on the first page, or at the top of a later one.
pub fn link(record: &Record, part: &Part) -> String {
    let page = answers_link(&record.number);
    match record.content.located_parts().position(|located| located.part == *part) {
        Some(position) if position >= ON_FIRST_PAGE => format!("{page}?after={position}#{part}"),
        _ => format!("{page}#{part}"),
    }
}
