//! A record's timeline with its comments, one of its events in full, and any of its versions.

use askama::{Template, filters::HtmlSafe};
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};

use super::Answers;
use crate::{
    domain::{
        access::Permission::{Discuss, Read},
        change::{self, Change},
        days::Days,
        discussion,
        event::{Action, RecordEvent, ReviewEvent},
        field::FieldRef,
        record::{Approval, Command, Number, Record},
        text::count,
    },
    paths::Tab,
    store::{
        log::{self, Logged, Slice},
        records,
    },
    web::{
        Error, Form, Html, Page, Result, Routes, Viewer,
        changes::{self, Changes},
        done,
        input::Opt,
        once,
        pager::{self, PAGE, PAGE_BYTES, Pager},
        subjects::Subjects,
    },
};

/// How many changes, remarks or warnings of one event the timeline shows. Its own page has the rest.
const DETAILS_SHOWN: usize = 25;

pub fn routes() -> Routes {
    Routes::default()
        .get("/evaluations/{number}/history", Read, everything)
        .get("/evaluations/{number}/discussion", Read, comments)
        .post("/evaluations/{number}/discussion", Discuss, comment)
        .get("/evaluations/{number}/history/{event}", Read, one_event)
        .get("/evaluations/{number}/versions/{version}", Read, version)
}

#[derive(Template)]
#[template(path = "evaluation/history.html")]
struct History<'a> {
    record: &'a Record,
    days: Days,
    comment_form: Option<CommentForm<'a>>,
    entries: Vec<TimelineEntry<'a>>,
    /// False on the page of one event.
    is_timeline: bool,
    pager: Pager,
}

/// An event, with those of its details that are shown.
struct TimelineEntry<'a> {
    logged: &'a Logged,
    /// What was sent back or acknowledged.
    notes: Vec<Detail<'a>>,
    changes: &'a [Change],
}

struct Detail<'a> {
    label: String,
    text: &'a str,
}

impl<'a> TimelineEntry<'a> {
    fn in_timeline(logged: &'a Logged) -> Self {
        let changes = &logged.event.changes;
        let shown = pager::take_page(&mut changes.iter(), DETAILS_SHOWN, |change| changes::size_of(change)).len();
        let notes = pager::take_page(&mut notes(logged).into_iter(), DETAILS_SHOWN, Detail::size);
        Self { logged, notes, changes: &changes[..shown] }
    }

    /// An event has changes or notes, and never both.
    fn in_full(logged: &'a Logged, query: &Form) -> (Self, Pager) {
        if logged.event.changes.is_empty() {
            let (notes, pager) = Pager::fill(query, notes(logged).into_iter(), Detail::size);
            return (Self { logged, notes, changes: &[] }, pager);
        }
        let (changes, pager) = page_of_changes(&logged.event.changes, query);
        (Self { logged, notes: Vec::new(), changes }, pager)
    }

    fn is_cut_short(&self) -> bool {
        self.changes.len() < self.logged.event.changes.len() || self.notes.len() < notes(self.logged).len()
    }

    fn approval(&self) -> Option<&Approval> {
        match review_event(self.logged)? {
            ReviewEvent::Approved(approval) => Some(approval),
            _ => None,
        }
    }
}

impl Detail<'_> {
    fn size(&self) -> usize {
        self.label.len() + self.text.len()
    }
}

fn notes(logged: &Logged) -> Vec<Detail<'_>> {
    match review_event(logged) {
        Some(ReviewEvent::SentBack(sent)) => {
            sent.fields.iter().map(|remark| Detail { label: remark.label.to_string(), text: &remark.note }).collect()
        }
        Some(ReviewEvent::Approved(approval)) => {
            approval.warnings().map(|warning| Detail { label: "Acknowledged".into(), text: &warning.message }).collect()
        }
        _ => Vec::new(),
    }
}

fn review_event(logged: &Logged) -> Option<&ReviewEvent> {
    match &logged.event.update()?.event {
        RecordEvent::Review(event) => Some(event),
        _ => None,
    }
}

fn page_of_changes<'a>(all: &'a [Change], query: &Form) -> (&'a [Change], Pager) {
    let (page, pager) = Pager::fill(query, all.iter(), |change| changes::size_of(change));
    (&all[query.position().min(all.len())..][..page.len()], pager)
}

async fn everything(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    timeline(&viewer, number, Tab::Activity, &query, &query).await
}

async fn comments(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Page> {
    timeline(&viewer, number, Tab::Comments, &query, &query).await
}

/// A page of a record's events, newest first, under the form for a comment.
async fn timeline(viewer: &Viewer, number: Number, tab: Tab, form: &Form, query: &Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let slice =
        Slice { action: (tab == Tab::Comments).then_some(Action::Commented), before: query.after(), most: PAGE };
    let page = log::page_of_record(viewer.store(), record.id, slice, PAGE_BYTES).await?;
    let body = History {
        record: &record,
        days: viewer.days_for(&record).await?,
        comment_form: viewer.may(Discuss).then(|| CommentForm::new(&record, form)),
        entries: page.events.iter().map(TimelineEntry::in_timeline).collect(),
        is_timeline: true,
        pager: Pager::new(query, page.next),
    };
    Ok(viewer.record_page(&record, tab, &body).with_form(form))
}

/// The form for a comment on a record or on one field.
#[derive(Template)]
#[template(path = "evaluation/comment.html")]
struct CommentForm<'a> {
    number: Number,
    form: &'a Form,
    subjects: Subjects<'a>,
    options: Vec<Opt>,
}

impl HtmlSafe for CommentForm<'_> {}

impl<'a> CommentForm<'a> {
    fn new(record: &'a Record, form: &'a Form) -> Self {
        let about = form.parse::<FieldRef>("about");
        let subjects = Subjects::new(&record.content, form, about.as_ref().map(|about| &about.part));
        let mut options = vec![Opt::new("", "The whole evaluation")];
        for values in subjects.parts().filter(|values| values.part.row().is_some() || !values.is_empty()) {
            let is_worth_naming =
                |field| values.applies(field) && (field.fold.is_none() || !values.show(field).is_empty());
            let keys = values.fields().iter().filter(|field| is_worth_naming(field)).map(|field| field.key);
            options.extend([""].into_iter().chain(keys).map(|key| Opt::new(values.part.at(key), values.label(key))));
        }
        Self { number: record.number, form, subjects, options }
    }
}

async fn comment(viewer: Viewer, Path(number): Path<Number>, mut form: Form) -> Result<Response> {
    let about = form.parse("about");
    if about.is_none() && !form.text("about").is_empty() {
        form.add_error("about", "Choose what the comment is about");
    }
    let comment = Command::Discussion(discussion::Command { about, text: form.text("text").into() });
    Ok(match viewer.take(number, comment, &mut form).await? {
        // If this or the form used the page's own address, Back would put the old text into a new form.
        Some(_) => done(&format!("{}?added", Tab::Comments.of(&number)), "Added your comment."),
        None => timeline(&viewer, number, Tab::Comments, &form, &Form::default()).await?.into_response(),
    })
}

async fn one_event(viewer: Viewer, Path((number, seq)): Path<(Number, i64)>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let slice = Slice { action: None, before: seq.checked_add(1), most: 1 };
    let found = log::of_record(viewer.store(), record.id, slice).await?;
    let (entry, pager) =
        TimelineEntry::in_full(found.iter().find(|logged| logged.seq == seq).ok_or(Error::NotFound)?, &query);
    let days = viewer.days_for(&record).await?;
    let body = History { record: &record, days, comment_form: None, entries: vec![entry], is_timeline: false, pager };
    Ok(viewer.step_page(&record, &format!("Event {seq}"), &body))
}

#[derive(Template)]
#[template(path = "evaluation/version.html")]
struct Version<'a> {
    record: &'a Record,
    version: i32,
    /// Its answers, or how they differ from an earlier version's.
    content: Html,
    pager: Pager,
}

async fn version(viewer: Viewer, Path((number, version)): Path<(Number, i32)>, query: Form) -> Result<Page> {
    let record = viewer.record(number).await?;
    let evaluation = records::version(viewer.store(), &record, version).await?;
    let (title, content, pager) = match query.parse("since") {
        Some(since) => {
            let all = change::between(&*records::version(viewer.store(), &record, since).await?, &evaluation);
            let (changes, pager) = page_of_changes(&all, &query);
            (format!("Changes from version {since} to {version}"), Html::of(&Changes::new(changes))?, pager)
        }
        None => {
            let approval = record.state.approval.as_ref().filter(|approval| approval.version == version);
            let answers = Answers::page(&evaluation, approval.map_or(&[], |approval| &approval.findings), &query);
            (format!("Version {version}"), Html::of(&answers)?, answers.pager(&query))
        }
    };
    Ok(viewer.step_page(&record, &title, &Version { record: &record, version, content, pager }))
}
