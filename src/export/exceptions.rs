//! The exceptions as a table.

use super::table::{Cell, ColumnOf, Exported};
use crate::audit::exceptions::Exception;

impl<'a> Exported<'a> for Exception {
    const COLUMNS: &'a [ColumnOf<Self>] = &[
        ("exception", "Exception", |it| Cell::text(it.kind.key())),
        ("date", "Date", |it| Cell::Date(it.on)),
        ("record", "Record", |it| Cell::maybe(it.record.as_ref(), |(number, _)| Cell::shown(number))),
        ("title", "Title", |it| Cell::maybe(it.record.as_ref(), |(_, title)| Cell::text(title))),
        ("who", "Who", |it| Cell::text(&it.who)),
        ("what", "What", |it| Cell::text(&it.what)),
        ("event", "Event", |it| Cell::maybe(it.event, Cell::Count)),
    ];
}
