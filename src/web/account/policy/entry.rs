//! Adding, changing and removing one entry of the policy. Rules, questions, budgets and rates all go this way.

use askama::Template;
use axum::{
    extract::Path,
    response::{IntoResponse, Response},
};
use uuid::Uuid;

use super::POLICY;
use crate::{
    domain::{
        access::{Account, Permission::Administer},
        home_currency::HomeCurrency,
        organisation::Organisation,
        policy::Policy,
        validation::ValidationErrors,
    },
    store::{accounts, listing},
    web::{Form, Html, Page, Result, Routes, Viewer, done, input::Control},
};

pub trait Entry: Clone + PartialEq + Send + Sync + 'static {
    /// `rule`.
    const NOUN: &'static str;
    /// The route of its form, ending in `{id}`.
    const ROUTE: &'static str;
    const REMOVAL_ROUTE: &'static str;

    /// Whether it says when it applies. A limit is then in the home currency at first.
    const HAS_CONDITION: bool = false;

    /// What names it in its address.
    fn id(&self) -> String;

    fn all_in(policy: &Policy) -> Vec<Self>;

    fn replace_all_in(policy: &mut Policy, entries: Vec<Self>) -> Result<(), ValidationErrors>;

    fn fill(&self, form: &mut Form);

    fn read(form: &mut Form, editing: &Editing) -> Option<Self>;

    fn inputs(form: &Form, editing: &Editing) -> Result<Html>;

    fn address(&self) -> String {
        Self::ROUTE.replace("{id}", &self.id())
    }
}

/// What an entry's form needs besides what was typed.
pub struct Editing {
    pub id: String,
    pub exists: bool,
    pub home: Option<HomeCurrency>,
    pub reviewers: Vec<Account>,
    pub teams: Vec<String>,
}

impl Editing {
    /// The box for a figure in the home currency.
    pub fn home_figure(&self) -> Control {
        Control::Number(self.home.as_ref().map_or("", |home| home.currency.code()))
    }

    async fn load<T: Entry>(viewer: &Viewer, id: String) -> Result<Self> {
        Ok(Self {
            exists: find::<T>(&viewer.organisation.policy, &id).is_some(),
            id,
            home: viewer.organisation.policy.home.clone(),
            reviewers: accounts::reviewers(viewer.store()).await?,
            teams: listing::team_names(viewer.store()).await?,
        })
    }
}

pub fn routes<T: Entry>() -> Routes {
    Routes::default().form(T::ROUTE, Administer, show::<T>, save_entry::<T>).post(
        T::REMOVAL_ROUTE,
        Administer,
        remove::<T>,
    )
}

#[derive(Template)]
#[template(path = "policy/entry.html")]
struct EntryPage<'a> {
    title: &'a str,
    noun: &'static str,
    address: String,
    form: &'a Form,
    inputs: Html,
    exists: bool,
}

fn page<T: Entry>(viewer: &Viewer, form: &Form, editing: &Editing) -> Result<Page> {
    let title = format!("{} a {}", if editing.exists { "Change" } else { "Add" }, T::NOUN);
    let body = EntryPage {
        title: &title,
        noun: T::NOUN,
        address: T::ROUTE.replace("{id}", &editing.id),
        form,
        inputs: T::inputs(form, editing)?,
        exists: editing.exists,
    };
    Ok(viewer.admin_page(POLICY, &title, &body).with_form(form))
}

fn find<T: Entry>(policy: &Policy, id: &str) -> Option<T> {
    T::all_in(policy).into_iter().find(|entry| entry.id() == id)
}

fn form_of<T: Entry>(organisation: &Organisation, id: &str) -> Form {
    let mut form = Form::default();
    match find::<T>(&organisation.policy, id) {
        Some(entry) => entry.fill(&mut form),
        None => form = form.with_some("currency", organisation.policy.currency().filter(|_| T::HAS_CONDITION)),
    }
    form.opened()
}

async fn show<T: Entry>(viewer: Viewer, Path(id): Path<String>) -> Result<Response> {
    let editing = Editing::load::<T>(&viewer, id).await?;
    if !editing.exists && editing.id.parse::<Uuid>().is_err() {
        return Ok(done(POLICY, &format!("That {} has been changed or removed.", T::NOUN)));
    }
    Ok(page::<T>(&viewer, &form_of::<T>(&viewer.organisation, &editing.id), &editing)?.into_response())
}

async fn save_entry<T: Entry>(viewer: Viewer, Path(id): Path<String>, mut form: Form) -> Result<Response> {
    let mut editing = Editing::load::<T>(&viewer, id).await?;
    if let Some(entry) = T::read(&mut form, &editing).filter(|_| form.is_valid()) {
        // Other days give a budget or a rate another id, so after Back its form still has the old one.
        let has_moved = !editing.exists && editing.id.parse::<Uuid>().is_err();
        if has_moved && find::<T>(&viewer.organisation.policy, &entry.id()).is_some() {
            editing = Editing { id: entry.id(), exists: true, ..editing };
        }
        let put = |settings: &mut Organisation| {
            let mut entries = T::all_in(&settings.policy);
            match entries.iter().position(|other| other.id() == editing.id) {
                Some(position) => entries[position] = entry,
                // The form was sent twice.
                None if entries.contains(&entry) => {}
                None => entries.push(entry),
            }
            T::replace_all_in(&mut settings.policy, entries)
        };
        viewer.save_settings(&mut form, |settings| form_of::<T>(settings, &editing.id), put).await?;
    }
    if form.is_valid() {
        return Ok(done(POLICY, &format!("Saved the {}.", T::NOUN)));
    }
    Ok(page::<T>(&viewer, &form, &editing)?.into_response())
}

async fn remove<T: Entry>(viewer: Viewer, Path(id): Path<String>, mut form: Form) -> Result<Response> {
    let take_out = |settings: &mut Organisation| {
        let mut entries = T::all_in(&settings.policy);
        entries.retain(|entry| entry.id() != id);
        T::replace_all_in(&mut settings.policy, entries)
    };
    viewer.save_settings(&mut form, |settings| form_of::<T>(settings, &id), take_out).await?;
    let Some((input, _)) = form.errors().first() else {
        return Ok(done(POLICY, &format!("Removed the {}.", T::NOUN)));
    };
    let mut current = form_of::<T>(&viewer.organisation, &id);
    current.add_error(input, "This was changed after you opened the form, so it was not removed. Check it first");
    Ok(page::<T>(&viewer, &current, &Editing::load::<T>(&viewer, id).await?)?.into_response())
}
