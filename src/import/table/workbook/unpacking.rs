//! The limits that keep a workbook small once it is unpacked.

use std::{
    fmt::Display,
    io::{self, Cursor, Read, Seek},
};

use zip::ZipArchive;

use crate::{domain::number, import::Unusable};

const MAX_UNPACKED_BYTES: usize = 256 << 20;
pub const MAX_CELLS: usize = 5_000_000;
const MAX_SHEETS: usize = 250;

pub const ZIP: &[u8] = b"PK\x03\x04";

pub enum Packed {
    Xlsx,
    Ods,
}

impl Packed {
    /// None for an archive that is no workbook.
    pub fn of(archive: &ZipArchive<impl Read + Seek>) -> Option<Self> {
        let has = |name| archive.index_for_name(name).is_some();
        if has("[Content_Types].xml") { Some(Self::Xlsx) } else { has("content.xml").then_some(Self::Ods) }
    }
}

/// Says what a ZIP archive is, once it is known to be small enough.
pub fn inspect(bytes: &[u8]) -> Result<Packed, Unusable> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if archive.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES as u128) {
        return Err(too_large());
    }
    // The stated sizes can lie.
    let mut left = MAX_UNPACKED_BYTES as u64;
    for at in 0..archive.len() {
        let mut part = archive.by_index(at).map_err(damaged)?.take(left + 1);
        left = left.checked_sub(io::copy(&mut part, &mut io::sink()).map_err(damaged)?).ok_or_else(too_large)?;
    }
    Packed::of(&archive)
        .ok_or_else(|| Unusable::because("This is a ZIP archive, and no workbook. Unpack it, and use the file inside"))
}

/// The cells and the text that a workbook has taken so far. A file's size says little about them, since one shared
/// string or one repeated row can fill millions of cells.
#[derive(Default, Clone, Copy)]
pub struct Budget {
    cells: usize,
    bytes: usize,
}

impl Budget {
    pub fn spend(&mut self, cells: usize, bytes: usize) -> Result<(), Unusable> {
        self.cells = self.cells.saturating_add(cells);
        self.bytes = self.bytes.saturating_add(bytes);
        if self.cells > MAX_CELLS || self.bytes > MAX_UNPACKED_BYTES { Err(too_large()) } else { Ok(()) }
    }
}

pub fn check_sheet_count(sheets: usize) -> Result<(), Unusable> {
    if sheets > MAX_SHEETS {
        return Err(Unusable::because(format!("A workbook may have at most {MAX_SHEETS} sheets. Save the one as CSV")));
    }
    Ok(())
}

pub fn too_large() -> Unusable {
    let size = MAX_UNPACKED_BYTES >> 20;
    let cells = number::format_number(MAX_CELLS.into());
    Unusable::because(format!(
        "This workbook unpacks to more than {size} MB or {cells} cells, which is the most. Save the one sheet as CSV"
    ))
}

pub fn damaged(cause: impl Display) -> Unusable {
    Unusable::because(format!(
        "This workbook cannot be opened ({cause}). If it has a password, remove it; else save it again as xlsx or CSV"
    ))
}
