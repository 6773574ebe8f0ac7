//! Workbooks (xlsx, xls, ods) as rows of text, with their dates in ISO form and what their owner sees of them.

mod number_format;
mod ods;
mod unpacking;
mod worksheet;
mod xls;
mod xlsx;
mod xml;

use std::panic::{self, AssertUnwindSafe};

use self::unpacking::damaged;
pub use self::{
    unpacking::{Packed, ZIP},
    worksheet::Worksheet,
};
use crate::import::Unusable;

const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";

pub fn is_one(start: &[u8]) -> bool {
    start.starts_with(ZIP) || start.starts_with(COMPOUND_FILE)
}

pub fn read(bytes: Vec<u8>) -> Result<Vec<Worksheet>, Unusable> {
    // A damaged file can make calamine index out of bounds.
    panic::catch_unwind(AssertUnwindSafe(|| sheets(bytes))).unwrap_or_else(|_| Err(damaged("its parts do not fit")))
}

fn sheets(bytes: Vec<u8>) -> Result<Vec<Worksheet>, Unusable> {
    if bytes.starts_with(COMPOUND_FILE) {
        return xls::read(bytes);
    }
    match unpacking::inspect(&bytes)? {
        Packed::Xlsx => xlsx::read(&bytes),
        Packed::Ods => ods::read(&bytes),
    }
}
