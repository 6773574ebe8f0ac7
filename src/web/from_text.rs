//! Dates, numbers and choices in JSON and in a query, read as the fields of an evaluation are.

use std::str::FromStr;

use rust_decimal::Decimal;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::Value;
use time::Date;

use crate::{
    domain::{
        calendar::read_date,
        evaluation::Unit,
        field::plain_text,
        money::Currency,
        number::read_plain,
        record::{Decision, ReviewState},
        rental::DutyId,
        text::quoted,
    },
    import::{DateOrder, DecimalMark},
    store::{After, duties::Scope, listing::Cursor},
};

/// For `deserialize_with`.
pub fn from_text<'de, T: FromText, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    T::read(&plain_text(&Value::deserialize(from)?)).map_err(D::Error::custom)
}

pub trait FromText: Sized {
    fn read(text: &str) -> Result<Self, String>;
}

impl<T: FromText> FromText for Option<T> {
    fn read(text: &str) -> Result<Self, String> {
        (!text.is_empty()).then(|| T::read(text)).transpose()
    }
}

macro_rules! read_by {
    ($read:path: $($name:ty),+) => {$(
        impl FromText for $name {
            fn read(text: &str) -> Result<Self, String> {
                $read(text)
            }
        }
    )+};
}

read_by!(read_whole: i64, u32, usize);
read_by!(read_flag: bool);
read_by!(read_date: Date);
read_by!(read_plain: Decimal);
read_by!(str::parse: After<DutyId>, Currency, Cursor, DateOrder, DecimalMark, Decision, DutyId, Scope, ReviewState, Unit);

fn read_whole<T: FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("{} is not a whole number that can be used here", quoted(text)))
}

fn read_flag(text: &str) -> Result<bool, String> {
    text.parse().map_err(|_| "Give true or false".into())
}
