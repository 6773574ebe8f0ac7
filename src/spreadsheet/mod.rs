//! What exports and imports agree on: columns, the formats of registers, and how text is kept from running as a formula.

pub mod imported;
pub mod register;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Column {
    /// Its name in JSON.
    pub key: String,
    pub heading: String,
}

impl Column {
    pub fn new(key: impl Into<String>, heading: impl Into<String>) -> Self {
        Self { key: key.into(), heading: heading.into() }
    }
}

/// Whether a spreadsheet might take this for a formula. Text that only looks guarded is guarded too, so that
/// [`unguard`] is exact.
pub fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r', '\n']) || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// The text that was typed, from a cell of one of our CSV files.
pub fn unguard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| needs_guard(text)).unwrap_or(cell)
}
