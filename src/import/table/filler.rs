//! Rows that hold no data: titles, notes, units, repeated headings, totals and empty rows.

use super::Row;
use crate::{
    domain::number::is_currency_mark,
    import::{
        Skip,
        heading::{Names, is_subtotal, is_total, listed, mentions_total, name_of},
        value,
    },
};

const UNITS: Names =
    "s sec seconds min minutes h hours days utc date count gpus usd eur gbp yyyymmdd ddmmyyyy mmddyyyy";

pub fn kind(row: &Row, header: &Row) -> Option<Skip> {
    let mut cells = row.filled();
    let Some(first) = cells.next() else { return Some(Skip::Empty) };
    if row.line <= header.line {
        return Some(Skip::Heading);
    }
    // Most rows start with an id or a date, and need no closer look.
    let ends_in_a_word = || first.ends_with(char::is_alphabetic) && first.contains(' ');
    if first.as_bytes()[0].is_ascii_digit() && !ends_in_a_word() {
        return None;
    }
    let is_note = row.len() == 1 && header.len() > 1 && (first.starts_with('#') || first.starts_with("```"));
    let is_units = row.line == header.line + 1 && row.filled().all(is_unit);
    let is_rule = row.filled().all(|cell| cell.bytes().all(|byte| b"-=:+ ".contains(&byte)));
    if is_note || is_units || is_rule || row.filled().eq(header.filled()) {
        return Some(Skip::Heading);
    }
    // A supplier may be called Total, but then its row has dates or words too.
    let has_gaps = || row.filled().count() < header.filled().count();
    // From the end, where a bill has words, which are quicker to tell than its figures.
    let is_sum = cells.rev().all(may_stand_in_a_sum) && (is_total(first) || (has_gaps() && mentions_total(first)));
    (is_sum || is_subtotal(first)).then_some(Skip::Total)
}

fn may_stand_in_a_sum(cell: &str) -> bool {
    value::is_number(cell) || value::is_null(cell) || is_currency_mark(cell) || value::read_duration(cell).is_some()
}

fn is_unit(cell: &str) -> bool {
    let name = name_of(cell);
    (cell.starts_with(['(', '[']) && cell.ends_with([')', ']'])) || name.is_empty() || listed(UNITS, &name)
}
