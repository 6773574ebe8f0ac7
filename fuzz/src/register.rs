//! A table as a register, read into drafts.

use std::io::Cursor;

use rentgate::import::{
    Layout,
    register::{ImportMapping, RawRegister, Register},
};

use super::evaluation;

pub fn read(file: &[u8]) -> Option<Register> {
    RawRegister::read(&mut Cursor::new(file), &Layout::default())
        .and_then(|raw| raw.register(&ImportMapping::default()))
        .ok()
}

pub fn check(file: &[u8]) {
    let Some(register) = read(file) else { return };

    assert!(register.is_our_own() || register.rows.len() == register.report.used, "each used row is a draft");
    assert!(register.report.problems.len() >= register.report.not_understood);
    for entry in &register.rows {
        let headings = register.columns.iter().map(|column| &column.heading);
        let mut stored = headings.chain(&entry.cells).chain([&entry.key]);
        assert!(stored.all(|text| !text.contains('\0')), "Postgres holds no NUL");
        let kept = register.cells_of(entry).len();
        assert_eq!(kept, entry.cells.iter().filter(|cell| !cell.is_empty()).count(), "no cell is lost on the way back");
        evaluation::judge(entry.draft.clone());
    }
}
