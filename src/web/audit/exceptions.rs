//! The exceptions of a period, counted by kind.

use std::collections::BTreeMap;

use askama::Template;

use super::{filter, period::Usual};
use crate::{
    audit::exceptions::Kind,
    domain::{access::Permission, calendar::format_date},
    store::{
        audit::{KindCount, Snapshot},
        spend,
    },
    web::{Form, Page, Result, Routes, Viewer},
};

pub const PAGE: &str = "/audit/exceptions";
/// Of each kind. The download has them all.
const SHOWN: usize = 50;

pub fn routes() -> Routes {
    Routes::default().get(PAGE, Permission::Audit, show)
}

#[derive(Template)]
#[template(path = "audit/exceptions.html")]
struct Exceptions<'a> {
    form: &'a Form,
    usual: Usual,
    tallies: BTreeMap<Kind, KindCount>,
}

impl Exceptions<'_> {
    /// What was looked for and not found, which an auditor notes too.
    fn absent(&self) -> Vec<&'static str> {
        Kind::ALL.iter().filter(|kind| !self.tallies.contains_key(kind)).map(|kind| kind.label()).collect()
    }
}

async fn show(viewer: Viewer, mut form: Form) -> Result<Page> {
    let selection = filter::period(&mut form);
    let mut tallies = BTreeMap::new();
    if form.is_valid() {
        let snapshot = Snapshot::now(viewer.store()).await?;
        tallies = snapshot.tally_exceptions(&selection, SHOWN).await?;
        for exception in spend::exceptions(&snapshot, &selection).await? {
            tallies.entry(exception.kind).or_default().add(exception, SHOWN);
        }
    }
    Ok(super::page(&viewer, PAGE, &form, &Exceptions { form: &form, usual: Usual::on(PAGE, &viewer, &form), tallies }))
}
