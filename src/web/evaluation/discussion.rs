//! Comments on a record or on one field.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::history::page_of_events;
use crate::{
    domain::{
        access::Permission,
        days::Days,
        discussion,
        event::Action,
        field::FieldRef,
        record::{Command, Number, Record},
    },
    paths::Tab,
    store::log::Logged,
    web::{Form, Page, Result, Routes, Viewer, done, input::Opt, once, pager::Pager, subjects::Subjects},
};

pub fn routes() -> Routes {
    let path = "/evaluations/{number}/discussion";
    Routes::default().get(path, Permission::Read, show).post(path, Permission::Discuss, comment)
}

#[derive(Template)]
#[template(path = "evaluation/discussion.html")]
struct Discussion<'a> {
    viewer: &'a Viewer,
    record: &'a Record,
    days: Days,
    form: &'a Form,
    subjects: Subjects<'a>,
    options: Vec<Opt>,
    comments: Vec<Logged>,
    pager: Pager,
}

async fn page(viewer: &Viewer, record: &Record, form: &Form, query: &Form) -> Result<Page> {
    let (comments, pager) = page_of_events(viewer, record, Some(Action::Commented), query).await?;
    let about = form.parse::<FieldRef>("about");
    let subjects = Subjects::new(&record.content, form, about.as_ref().map(|about| &about.part));
    let mut options = vec![Opt::new("", "The whole evaluation")];
    for values in subjects.parts().filter(|values| values.part.row().is_some() || !values.is_empty()) {
        let is_worth_naming = |field| values.applies(field) && (field.fold.is_none() || !values.show(field).is_empty());
        let keys = values.fields().iter().filter(|field| is_worth_naming(field)).map(|field| field.key);
        options.extend([""].into_iter().chain(keys).map(|key| Opt::new(values.part.at(key), values.label(key))));
    }
    let days = viewer.days_for(record).await?;
    let body = Discussion { viewer, record, days, form, subjects, options, comments, pager };
    Ok(viewer.record_page(record, Tab::Discussion, &body).with_form(form))
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    page(&viewer, &viewer.record(number).await?, &query, &query).await
}

async fn comment(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let about = form.parse("about");
    if about.is_none() && !form.text("about").is_empty() {
        form.add_error("about", "Choose what the comment is about");
    }
    let comment = Command::Discussion(discussion::Command { about, text: form.text("text").into() });
    Ok(match viewer.take(number, comment, &mut form).await? {
        // If this or the form used the page's own address, Back would put the old text into a new form.
        Some(_) => done(&format!("{}?added", Tab::Discussion.of(&number)), "Added your comment."),
        None => page(&viewer, &viewer.record(number).await?, &form, &Form::default()).await?.into_response(),
    })
}
