//! The organisation's name and time zone, and how any of its settings are saved from a form.

use askama::Template;
use axum::response::{IntoResponse, Response};

use crate::{
    domain::{
        access::Permission::Administer, calendar::Zone, field::Kind, organisation::Organisation, record::Refusal,
        validation::ValidationErrors,
    },
    store,
    web::{Form, Page, Result, Routes, Viewer, done, input::zones},
};

const SETTINGS: &str = "/admin/organisation";

pub fn routes() -> Routes {
    Routes::default().form(SETTINGS, Administer, show_settings, save_settings)
}

/// What set-up and the settings page both ask.
pub struct Basics {
    name: String,
    time_zone: Zone,
}

impl Basics {
    pub fn read(form: &mut Form) -> Option<Self> {
        let name = form.require("organisation", Kind::Line, "Give the name of your organisation");
        let time_zone = form.require("time_zone", Kind::Zone, "Choose a time zone");
        Some(Self { name: name?, time_zone: time_zone? })
    }

    pub fn apply(self, settings: &mut Organisation) {
        (settings.name, settings.time_zone) = (self.name, self.time_zone);
    }
}

#[derive(Template)]
#[template(path = "account/settings.html")]
struct SettingsPage<'a> {
    form: &'a Form,
}

fn settings_page(viewer: &Viewer, form: &Form) -> Page {
    viewer.admin_page(SETTINGS, "Organisation", &SettingsPage { form }).with_form(form)
}

fn settings_form(organisation: &Organisation) -> Form {
    Form::default().with("organisation", &organisation.name).with("time_zone", organisation.time_zone).opened()
}

async fn show_settings(viewer: Viewer) -> Page {
    settings_page(&viewer, &settings_form(&viewer.organisation))
}

async fn save_settings(viewer: Viewer, mut form: Form) -> Result<Response> {
    if let Some(basics) = Basics::read(&mut form) {
        let apply = |settings: &mut Organisation| {
            basics.apply(settings);
            Ok(())
        };
        viewer.save_settings(&mut form, settings_form, apply).await?;
    }
    Ok(if form.is_valid() {
        done(SETTINGS, "Saved the settings.")
    } else {
        settings_page(&viewer, &form).into_response()
    })
}

impl Viewer {
    /// `form_of` gives the form as it would be opened now, to see whether this one is outdated.
    pub(in crate::web) async fn save_settings(
        &self,
        form: &mut Form,
        form_of: impl FnOnce(&Organisation) -> Form,
        change: impl FnOnce(&mut Organisation) -> Result<(), ValidationErrors>,
    ) -> Result<()> {
        let mut administration = self.administer().await?;
        let current = administration.settings().await?;
        let mut wanted = current.clone();
        let outcome = match change(&mut wanted) {
            Ok(()) if wanted == current || form.merge_if_outdated(&form_of(&current)) => return Ok(()),
            Ok(()) => administration.change_settings(|settings| *settings = wanted).await,
            Err(errors) => Err(errors.into()),
        };
        let Err(store::Error::Refused(Refusal::Unusable(errors))) = outcome else {
            outcome?;
            return Ok(administration.commit().await?);
        };
        for error in errors.0 {
            // A form holds one entry of the policy, so `rules[2].name` is its input `name`.
            form.add_error(error.path.rsplit('.').next().unwrap_or_default(), error.message);
        }
        Ok(())
    }
}
