//! What each step on a record takes, and the command that it becomes. A page and the API only fill these types.
//!
//! A comment and an ask need no type here: theirs are `discussion::Command` and `NewAsk`.

pub mod duty;
pub mod rental;
pub mod review;
