//! Our own register export, where the lines of one record belong together and every field is there.

use std::collections::{HashMap, HashSet};

use super::{Content, ImportMapping, RawRegister, Register, RegisterRow};
use crate::{
    domain::text::one_line,
    import::{Unusable, report::Unused, table::Row},
    spreadsheet::register::{is_register, read_back},
};

pub fn read(raw: &RawRegister) -> Result<Option<Register>, Unusable> {
    let headings = raw.headings();
    let id = raw.columns.iter().find(|(_, heading)| heading == "Record ID");
    let (true, Some(&(id, _))) = (is_register(&headings), id) else { return Ok(None) };
    // Someone may have sorted the file by another column, or added lines that belong to no record.
    let mut records: Vec<Vec<&Row>> = Vec::new();
    let mut positions = HashMap::new();
    for row in &raw.rows {
        let known = Some(row.get(id)).filter(|id| !id.is_empty());
        let at = known.map_or(records.len(), |id| *positions.entry(id).or_insert(records.len()));
        records.resize_with(records.len().max(at + 1), Vec::new);
        records[at].push(row);
    }
    let partly_hidden: HashSet<_> =
        raw.hidden_rows.iter().filter_map(|row| positions.get(row.get(id)).copied()).collect();

    let mut register = Register::empty(raw, ImportMapping::default());
    let mut unused = Vec::new();
    let cells = |row: &&Row| raw.columns.iter().map(|&(at, _)| row.as_written(at).to_owned()).collect();
    for (at, rows) in records.into_iter().enumerate() {
        let read = match partly_hidden.contains(&at) {
            // Read without them, the record would lose those rows.
            true => Err("Other lines of this record are hidden".to_owned()),
            false => read_back(&headings, &rows.iter().map(cells).collect::<Vec<_>>()).map_err(|why| why.to_string()),
        };
        match read {
            Ok(draft) => register.rows.push(RegisterRow {
                line: rows[0].line,
                key: one_line(rows[0].get(id), 200),
                cells: Vec::new(),
                content: Content::Whole(Box::new(draft.clone())),
                draft,
                record: None,
            }),
            Err(why) => unused.extend(rows.iter().map(|row| (row.line, Unused::unreadable(why.as_str())))),
        }
    }
    register.report.retract(unused)?;
    Ok(Some(register))
}
