//! The comparison of a row's quotes: a page of its own, and the same in the dossier.

mod best_size;
mod demand_chart;
mod page;
mod spend_chart;
mod spot_chart;
mod view;

use askama::Template;

use self::view::{Audience, ComparisonView};
pub use self::{best_size::BestSize, page::routes};
use super::{Error, Html};
use crate::domain::{
    cost::UnreadableSnapshot,
    record::{Context, Record},
};

#[derive(Template)]
#[template(source = "{% for view in views %}{{ view }}{% endfor %}", ext = "html")]
struct Comparisons<'a> {
    views: Vec<ComparisonView<'a>>,
}

/// The comparison of each row that has one, starting at `h2`. It has no links, to be read on paper or outside the app.
pub fn for_dossier(record: &Record, context: &Context<'_>) -> askama::Result<Html> {
    let mut views = Vec::new();
    for row in &record.content.rows {
        let view =
            ComparisonView::current(record, &row.id, context, Audience::Dossier).map_err(askama::Error::custom)?;
        views.extend(view.filter(ComparisonView::has_something_to_say));
    }
    Html::of(&Comparisons { views })
}

impl From<UnreadableSnapshot> for Error {
    fn from(error: UnreadableSnapshot) -> Self {
        Self::Internal(error.into())
    }
}
