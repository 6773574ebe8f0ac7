//! What every form that writes an evaluation shares: filling it in, reading it, showing what it would give, saving it.
//!
//! A form names the version that it was made from, and saving writes only the fields that differ from that version.
//! So Back, a double click and a colleague's save need no case of their own on any page.

mod field_edits;
mod field_notes;
mod hours_question;
mod inputs;
mod layout;
mod merging;
mod rate_unit;
mod reading;
mod redirect;
mod saving;
mod view;

use axum::{
    http::{HeaderMap, header},
    response::{IntoResponse, Redirect, Response},
};
use time::Date;
use uuid::Uuid;

use self::hours_question::HoursQuestion;
pub use self::{
    field_notes::FieldNote,
    inputs::{Inputs, Suggestions},
    layout::{Card, Layout, Prompt, Style},
    redirect::{Saved, consequence, warning},
    view::View,
};
use super::{Form, Page, Result, Viewer, done};
use crate::{
    domain::{
        evaluation::Evaluation,
        record::{Number, Origin, Record},
    },
    store::{forms, records},
};

/// The value of `then` that shows a form again with its figures worked out, and saves nothing.
pub const PREVIEW: &str = "preview";
/// The value of `then` that saves, and goes on to a usage file.
pub const USAGE: &str = "usage";
/// The name of the buttons that choose a quote, by its id.
pub const CHOSEN: &str = "chosen";
/// Marks a form that came as the answer to a POST. The browser's history can give back an older one of those.
const RESENT: &str = "_resent";
/// A form that starts an evaluation has no record to be made from, so its own id stands in its address under this name.
const ID_IN_ADDRESS: &str = "form";

/// One kind of page that writes an evaluation.
pub trait EditPage: Sync {
    fn layout(&self, editor: &Editor) -> Result<Layout>;

    /// Writes what the page asks in its own way, such as one answer that two fields share.
    fn complete(&self, _form: &Form, _layout: &Layout, _typed: &mut Evaluation) {}

    fn render(&self, view: &View<'_>) -> Result<Page>;

    fn redirect(&self, saved: &Saved<'_>) -> Response;

    /// For a page that can start a record: where its form goes on once that record exists.
    fn address_in(&self, _record: &Record) -> Option<String> {
        None
    }
}

pub struct Editor {
    pub viewer: Viewer,
    /// As it is now. A form that starts an evaluation has none.
    pub record: Option<Record>,
    /// The content that the form was made from.
    pub original: Evaluation,
    origin: Option<Origin>,
    pub form: Form,
    /// The day on which the form was made.
    today: Date,
    /// What must be answered before it can be saved.
    hours_questions: Vec<HoursQuestion>,
}

impl Editor {
    pub async fn open(viewer: Viewer, number: Number, form: Form) -> Result<Self> {
        let record = viewer.record(number).await?;
        Self::of(viewer, record, form).await
    }

    pub async fn of(viewer: Viewer, record: Record, form: Form) -> Result<Self> {
        let version = form.version().unwrap_or(record.state.version);
        record.require_editable()?;
        let original = records::version(viewer.store(), &record, version).await?.into_owned();
        let today = record.today(&viewer.context());
        Ok(Self::new(viewer, Some(record), original, form, today))
    }

    /// For an evaluation that saving will create.
    pub fn start(viewer: Viewer, mut content: Evaluation, origin: Option<Origin>, mut form: Form) -> Self {
        content.identify(1);
        let today = content.time_zone.get_or_insert(viewer.organisation.time_zone).date_at(viewer.now);
        form.set("version", 0);
        Self { origin, ..Self::new(viewer, None, content, form, today) }
    }

    fn new(viewer: Viewer, record: Option<Record>, mut original: Evaluation, mut form: Form, today: Date) -> Self {
        // What is written now is judged by today's questions, also on a version that was approved under others.
        original.posed = viewer.organisation.policy.posed();
        let today = form.made_on().unwrap_or(today);
        form.set("today", today);
        form.ensure_id(form.query().parse(ID_IN_ADDRESS).unwrap_or_else(Uuid::new_v4));
        Self { viewer, record, original, origin: None, form, today, hours_questions: Vec::new() }
    }

    pub async fn show(mut self, page: &impl EditPage) -> Result<Page> {
        self.form.set("version", self.record.as_ref().map_or(0, |record| record.state.version));
        self.note_stand_ins();
        self.render(page).await
    }

    /// A browser that comes Back to a form which it no longer holds asks for its address again. If that form has been
    /// saved, it gets the record, and not a blank form that would make a second one.
    pub async fn show_or_resume(self, page: &impl EditPage, headers: &HeaderMap) -> Result<Response> {
        if self.form.query().has(ID_IN_ADDRESS) {
            let saved = forms::find(self.viewer.store(), self.viewer.account.id, self.form.key()).await?;
            if let Some(saved) = saved
                && let Some(address) = page.address_in(&self.viewer.record(saved.number).await?)
            {
                return Ok(done(
                    &address,
                    &format!("You saved this form as {}. This is what it holds now.", saved.number),
                ));
            }
        }
        match give_an_address(&self.form, headers) {
            Some(redirect) => Ok(redirect),
            None => Ok(self.show(page).await?.into_response()),
        }
    }

    pub async fn submit(mut self, page: &impl EditPage) -> Result<Response> {
        if self.record.is_some() {
            self.form.version()?;
        }
        if self.form.text("then") != PREVIEW {
            let layout = self.layout(page)?;
            self.follow_erasure(&layout);
            let typed = self.read(page, &layout)?;
            if self.form.is_valid()
                && let Some(response) = self.save(page, &layout, typed).await?
            {
                return Ok(response);
            }
            self.note_stand_ins();
        }
        self.form.set(RESENT, true);
        Ok(self.render(page).await?.into_response())
    }

    fn layout(&self, page: &impl EditPage) -> Result<Layout> {
        Ok(page.layout(self)?.with_offers(self.today))
    }
}

/// Sends a browser on to an address that names the form, unless it came by one. Back then finds what the form added.
pub fn give_an_address(form: &Form, headers: &HeaderMap) -> Option<Response> {
    // Only a browser sends this, and only a browser has a history.
    if form.query().has(ID_IN_ADDRESS) || !headers.contains_key(header::UPGRADE_INSECURE_REQUESTS) {
        return None;
    }
    let joiner = if form.address().contains('?') { '&' } else { '?' };
    Some(Redirect::to(&format!("{}{joiner}{ID_IN_ADDRESS}={}", form.address(), Uuid::new_v4())).into_response())
}
