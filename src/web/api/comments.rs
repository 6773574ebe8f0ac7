//! Comments on an evaluation or on one of its fields.

use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    openapi::{Endpoint, Operation},
    record::{Person, Stamp},
    request::{Query, RawBody, Target, from_text, page_size},
};
use crate::{
    domain::{
        access::Permission::{Discuss, Read},
        discussion,
        event::Action,
        record::{Command, Record},
        text::quoted,
        validation::ValidationErrors,
    },
    store::log::{self, Logged, Slice},
    web::{Result, Viewer},
};

pub fn endpoints() -> Vec<Endpoint> {
    let path = "/api/v1/evaluations/{id}/comments";
    vec![
        Operation::get(path, Read, "listComments", "List the comments")
            .about("Newest first.")
            .query::<Paging>()
            .answers::<CommentPage>(200)
            .by(list),
        Operation::post(path, Discuss, "addComment", "Add a comment")
            .about("Answers with the first page of comments. A comment makes no new version.")
            .body::<CommentRequest>()
            .repeatable()
            .answers::<CommentPage>(201)
            .by(add),
    ]
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
struct Paging {
    /// The `next_cursor` of the page before.
    #[serde(default, deserialize_with = "from_text")]
    #[param(value_type = Option<String>)]
    cursor: Option<i64>,
    /// Items to a page: 50 if not given, and never more than 200.
    #[serde(default, deserialize_with = "from_text")]
    limit: Option<usize>,
}

/// One page of comments.
#[derive(Serialize, ToSchema)]
struct CommentPage {
    items: Vec<Comment>,
    /// Null on the last page.
    next_cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Comment {
    /// Its number in the history.
    seq: i64,
    entered: Stamp,
    /// Where its field is now. Empty if it is about the whole, and null once its row, quote or claim is removed.
    path: Option<String>,
    /// What its field was called at the time.
    label: Option<String>,
    text: String,
}

impl Comment {
    fn of(Logged { seq, at, event }: Logged, record: &Record) -> Option<Self> {
        let comment = event.comment()?.clone();
        let by = event.actor.map(|actor| Person { id: actor.id, name: actor.name })?;
        let path = comment.about.map_or(Some(String::new()), |address| record.content.path_of(&address));
        Some(Self { seq, entered: Stamp { by, at }, path, label: comment.label, text: comment.text })
    }
}

async fn page(viewer: &Viewer, record: &Record, paging: Paging) -> Result<Json<CommentPage>> {
    let most = page_size(paging.limit);
    let slice = Slice { action: Some(Action::Commented), before: paging.cursor, most: most + 1 };
    let events = log::of_record(viewer.store(), record.id, slice).await?;
    let next_cursor = (events.len() > most).then(|| events[most - 1].seq.to_string());
    let items = events.into_iter().take(most).filter_map(|logged| Comment::of(logged, record)).collect();
    Ok(Json(CommentPage { items, next_cursor }))
}

async fn list(viewer: Viewer, Target(number): Target, Query(paging): Query<Paging>) -> Result<Json<CommentPage>> {
    page(&viewer, &viewer.record(number).await?, paging).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CommentRequest {
    text: String,
    /// The field or part that it is about, such as `rows[0].exit`.
    #[serde(default)]
    path: String,
}

async fn add(viewer: Viewer, Target(number): Target, sent: RawBody) -> Result<(StatusCode, Json<CommentPage>)> {
    let content = viewer.record(number).await?.content;
    let CommentRequest { text, path } = sent.read()?;
    let unknown = || ValidationErrors::at("path", format!("{} is no field of this evaluation", quoted(&path)));
    let about = (!path.is_empty()).then(|| content.locate(&path).ok_or_else(unknown)).transpose()?;
    let record = sent.change(&viewer, number, Command::Discussion(discussion::Command { about, text })).await?;
    Ok((StatusCode::CREATED, page(&viewer, &record, Paging::default()).await?))
}
