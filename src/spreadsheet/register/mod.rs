//! The format of our own register, which exports write and imports read back.

mod layout;
mod read_back;

pub use self::{
    layout::{Source, WRITTEN},
    read_back::{is_register, read_back},
};

/// The key that marks a quote or a claim in the columns that hold JSON.
pub const LEFT_OUT: &str = "left_out";
