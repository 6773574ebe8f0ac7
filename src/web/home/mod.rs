//! Home: one list of what needs me, most urgent first, with the rest folded below it.

mod first_steps;
mod sources;

use askama::Template;

use self::first_steps::FirstStep;
use super::{Access, Page, Result, Routes, Viewer};
use crate::domain::{access::Permission, record::Number};

/// More than this would push the folds off a laptop's screen.
const UNFOLDED: usize = 10;

pub fn routes() -> Routes {
    Routes::default().get("/", Access::SignedIn, home)
}

/// One line of Home.
struct Entry {
    urgency: Urgency,
    /// What is to be done, or has happened.
    what: String,
    /// None for spend that has no record.
    number: Option<Number>,
    title: String,
    /// A sentence about it. May be empty.
    note: String,
    /// Since when or until when. May be empty.
    when: String,
    link: String,
}

/// In the order of the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Something runs that should not, or is overdue.
    Alarm,
    /// Work stands still until the viewer acts.
    Stuck,
    Due,
    WithOthers,
    Draft,
}

impl Urgency {
    fn tone(self) -> &'static str {
        match self {
            Self::Alarm => "bad",
            Self::Stuck => "warn",
            Self::Due => "info",
            Self::WithOthers | Self::Draft => "",
        }
    }
}

#[derive(Template)]
#[template(path = "home.html")]
struct Home<'a> {
    viewer: &'a Viewer,
    needs: &'a [Entry],
    with_others: &'a [Entry],
    drafts: &'a [Entry],
    /// Empty once there is a record.
    first_steps: Vec<FirstStep>,
}

impl Home<'_> {
    fn unfolded(&self) -> &[Entry] {
        &self.needs[..self.needs.len().min(UNFOLDED)]
    }

    fn further_needs(&self) -> &[Entry] {
        &self.needs[self.unfolded().len()..]
    }
}

async fn home(viewer: Viewer) -> Result<Page> {
    let mut entries = sources::all(&viewer).await?;
    entries.sort_by_key(|entry| entry.urgency);
    let (needs, rest) = entries.split_at(entries.partition_point(|entry| entry.urgency < Urgency::WithOthers));
    let (with_others, drafts) = rest.split_at(rest.partition_point(|entry| entry.urgency < Urgency::Draft));
    let first_steps = if entries.is_empty() { first_steps::of(&viewer).await? } else { Vec::new() };
    Ok(viewer.page("Home", &Home { viewer: &viewer, needs, with_others, drafts, first_steps }).under("/"))
}
