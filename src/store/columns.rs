//! The domain's types as columns, so that a row's struct can derive `FromRow`.

use sqlx::{
    Decode, Encode, FromRow, Postgres, Row, Type,
    encode::IsNull,
    error::BoxDynError,
    postgres::{PgArgumentBuffer, PgHasArrayType, PgRow, PgTypeInfo, PgValueRef},
};

use crate::{
    audit::exceptions,
    domain::{
        access::Role,
        ask,
        calendar::Zone,
        money::{Currency, Money},
        month_report::Commitment,
        record::{Number, ReviewState},
        rental::{CopyStatus, DutyId, Spending},
        spend::{FlagKind, Span},
        webhook,
    },
};

/// Reads these types from a column of text or an array of them, by their `FromStr`.
macro_rules! read_from_text {
    ($($name:ty),+) => {$(
        impl sqlx::Type<sqlx::Postgres> for $name {
            fn type_info() -> sqlx::postgres::PgTypeInfo {
                <&str as sqlx::Type<sqlx::Postgres>>::type_info()
            }
        }

        impl sqlx::postgres::PgHasArrayType for $name {
            fn array_type_info() -> sqlx::postgres::PgTypeInfo {
                <&str>::array_type_info()
            }
        }

        impl sqlx::Decode<'_, sqlx::Postgres> for $name {
            fn decode(value: sqlx::postgres::PgValueRef<'_>) -> Result<Self, sqlx::error::BoxDynError> {
                Ok(value.as_str()?.parse()?)
            }
        }
    )+};
}
pub(super) use read_from_text;

read_from_text!(ask::Channel, ask::Status, CopyStatus, Currency, DutyId, FlagKind, ReviewState, Role, Zone);
read_from_text!(exceptions::Kind, webhook::Format, webhook::Topic);

impl Type<Postgres> for Number {
    fn type_info() -> PgTypeInfo {
        <i64 as Type<Postgres>>::type_info()
    }
}

impl PgHasArrayType for Number {
    fn array_type_info() -> PgTypeInfo {
        i64::array_type_info()
    }
}

impl Encode<'_, Postgres> for Number {
    fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        <i64 as Encode<Postgres>>::encode(self.0, buffer)
    }
}

impl Decode<'_, Postgres> for Number {
    fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
        <i64 as Decode<Postgres>>::decode(value).map(Self)
    }
}

impl FromRow<'_, PgRow> for Money {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self { amount: row.try_get("amount")?, currency: row.try_get("currency")? })
    }
}

impl FromRow<'_, PgRow> for Span {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self { first: row.try_get("first")?, last: row.try_get("last")? })
    }
}

impl FromRow<'_, PgRow> for Spending {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        Ok(Self { committed: row.try_get("committed")?, flexible: row.try_get("flexible")? })
    }
}

impl FromRow<'_, PgRow> for Commitment {
    fn from_row(row: &PgRow) -> sqlx::Result<Self> {
        let (team, provider, month) = (row.try_get("team")?, row.try_get("provider")?, row.try_get("month")?);
        Ok(Self { team, provider, month, sum: Money::from_row(row)? })
    }
}

pub(super) fn bytes_in(row: &PgRow) -> usize {
    (0..row.len()).filter_map(|column| row.try_get_raw(column).ok()?.as_bytes().ok()).map(<[u8]>::len).sum()
}
