//! The rules. Nothing here does I/O or reads a clock.

pub mod access;
mod aliases;
pub mod amount;
pub mod approval_plan;
pub mod arithmetic;
pub mod ask;
pub(crate) mod brief;
pub mod calendar;
pub mod change;
pub(crate) mod choice;
pub mod cost;
pub mod days;
pub mod discussion;
pub mod evaluation;
pub mod event;
pub mod evidence;
pub mod field;
pub mod gate;
pub mod home_currency;
pub mod money;
pub mod number;
pub mod organisation;
pub(crate) mod permit;
pub(crate) mod placeholder;
pub mod policy;
pub mod record;
pub mod rental;
pub(crate) mod search;
pub mod spend;
mod stored;
pub(crate) mod text;
pub mod validation;
pub mod webhook;

#[doc(hidden)]
pub use self::aliases::register;
