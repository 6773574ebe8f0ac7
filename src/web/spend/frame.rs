//! What surrounds the pages under Money, and their addresses.

use askama::Template;
use time::Date;

use crate::{
    domain::{access::Permission, spend::Span},
    web::{Form, Page, Viewer, period, tabbed::Tabs},
};

pub const OVERVIEW: &str = "/spend";
pub const BILLS: &str = "/spend/bills";
pub const MATCHES: &str = "/spend/matches";
pub const UPLOAD: &str = "/spend/upload";
pub const INVOICE: &str = "/spend/invoice";

const TABS: Tabs = &[(OVERVIEW, "Overview"), (BILLS, "Bills"), (MATCHES, "Matches")];

#[derive(Template)]
#[template(path = "spend/frame.html")]
struct TabFrame<'a, T: Template> {
    tabs: Tabs,
    current: &'a str,
    is_lead: bool,
    body: &'a T,
}

#[derive(Template)]
#[template(path = "spend/step.html")]
struct StepFrame<'a, T: Template> {
    title: &'a str,
    is_about_bills: bool,
    body: &'a T,
}

pub fn tab(viewer: &Viewer, current: &str, body: &impl Template) -> Page {
    let name = TABS.iter().find(|(address, _)| *address == current).map_or("", |(_, name)| name);
    let frame = TabFrame { tabs: TABS, current, is_lead: viewer.may(Permission::Write), body };
    viewer.page(&format!("{name} · Money"), &frame).under(OVERVIEW)
}

/// A page below the tab at `parent`, with `title` as its heading.
pub fn step(viewer: &Viewer, parent: &str, title: &str, body: &impl Template) -> Page {
    let frame = StepFrame { title, is_about_bills: parent == BILLS, body };
    viewer.page(&format!("{title} · Money"), &frame).under(OVERVIEW)
}

pub fn period_of(form: &mut Form) -> Span {
    let (from, to) = period::read(form);
    Span::between(from, to)
}

/// The address with the period as its query. An open end is left out.
pub fn in_period(address: &str, Span { first, last }: Span) -> String {
    let ends = [("from", first, Date::MIN), ("to", last, Date::MAX)];
    let given = ends.iter().filter(|(_, day, open)| day != open).map(|(name, day, _)| format!("{name}={day}"));
    format!("{address}?{}", Vec::from_iter(given).join("&")).trim_end_matches('?').into()
}
