//! A file as the history describes it.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::domain::{number, text};

pub const MAX_FILE_BYTES: u64 = 100 << 20;
const NAME_LENGTH: usize = 150;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct File {
    pub id: Uuid,
    pub name: String,
    pub size: u64,
    pub sha256: String,
}

/// A sender's file name without its folders, and without characters that would disguise its ending.
pub fn file_name(sent: &str) -> String {
    let name = sent.rsplit(['/', '\\']).next().unwrap_or_default();
    let name: String = name.chars().filter(|&c| !c.is_control() && !text::is_invisible(c)).collect();
    let name = name.trim().trim_end_matches(['.', ' ']);
    match name.rsplit_once('.') {
        _ if name.is_empty() => "file".into(),
        Some((stem, ending)) if ending.len() <= 10 => format!("{}.{ending}", text::shortened(stem, NAME_LENGTH)),
        _ => text::shortened(name, NAME_LENGTH),
    }
}

/// `812 bytes`, `48 KB`, `2.5 MB`.
pub fn format_size(bytes: u64) -> String {
    let in_units = |unit: u64, decimals| (Decimal::from(bytes) / Decimal::from(unit)).round_dp(decimals).normalize();
    match bytes {
        ..1024 => text::count(bytes, "byte"),
        1024..0x10_0000 => format!("{} KB", number::format_number(in_units(1 << 10, 0))),
        _ => format!("{} MB", number::format_number(in_units(1 << 20, 1))),
    }
}

pub fn too_large() -> String {
    format!("A file holds at most {}. Compress it, or attach the part that matters", format_size(MAX_FILE_BYTES))
}
