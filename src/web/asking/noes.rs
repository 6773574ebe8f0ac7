//! A no to the data of a running rental, on its Rental tab and on Home.

use askama::{Template, filters::HtmlSafe};

use crate::{
    domain::{access::Permission, ask::NoOnRental, record::Record},
    paths::Tab,
    store::noes,
    web::{Html, Result, Viewer},
};

const ON_HOME: i64 = 20;

#[derive(Template)]
#[template(path = "asking/noes.html")]
pub struct NoesOnRental(Vec<NoOnRental>);

impl HtmlSafe for NoesOnRental {}

impl NoesOnRental {
    pub fn of(record: &Record) -> Self {
        Self(record.noes_on_rental())
    }
}

#[derive(Template)]
#[template(path = "asking/noes_home.html")]
struct Section(Vec<(Record, NoOnRental)>);

/// Without a mail server, this is how a lead and the reviewers hear of it.
pub async fn noes_for_home(viewer: &Viewer) -> Result<Html> {
    if !viewer.may(Permission::Discuss) {
        return Ok(Html::default());
    }
    let me = viewer.account.id;
    let with_its_no = |record: Record| {
        let no = record.noes_on_rental().into_iter().max_by_key(|no| no.is_own)?;
        (no.is_own || record.state.lead.id == me).then_some((record, no))
    };
    let rentals = noes::on_rentals(viewer.store(), me, viewer.may(Permission::Decide), ON_HOME).await?;
    let noes: Vec<_> = rentals.into_iter().filter_map(with_its_no).collect();
    Ok(if noes.is_empty() { Html::default() } else { Html::of(&Section(noes))? })
}
