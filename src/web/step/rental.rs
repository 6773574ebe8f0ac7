//! The steps on a rental as a whole.

use rust_decimal::Decimal;
use serde::Deserialize;
use time::Date;
use utoipa::ToSchema;

use crate::{
    domain::{
        evaluation::{Id, Unit},
        money::{Currency, Money},
        record::Command,
        rental::{self, Figures},
        validation::ValidationErrors,
    },
    web::from_text::from_text,
};

/// Give at least one of `useful`, `booked` and `spent`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ActualsRequest)]
pub struct RecordActuals {
    /// Hours that did work worth keeping.
    #[serde(default, deserialize_with = "from_text")]
    pub useful: Option<Decimal>,
    /// Hours paid for.
    #[serde(default, deserialize_with = "from_text")]
    pub booked: Option<Decimal>,
    #[serde(deserialize_with = "from_text")]
    pub unit: Unit,
    #[serde(default, deserialize_with = "from_text")]
    pub spent: Option<Decimal>,
    /// An ISO 4217 code. Required with `spent`.
    #[serde(default, deserialize_with = "from_text")]
    #[schema(value_type = Option<String>)]
    pub currency: Option<Currency>,
    /// The bill or log that they come from.
    #[serde(default)]
    pub source: String,
    /// The last day that they cover. If not given, the day of the stop, or today while the row still runs.
    #[serde(default, deserialize_with = "from_text")]
    pub through: Option<Date>,
}

impl RecordActuals {
    pub fn command(self, row: Id) -> Result<Command, ValidationErrors> {
        let Self { useful, booked, unit, spent, currency, source, through } = self;
        let spent = match (spent, currency) {
            (Some(amount), Some(currency)) => Some(Money { amount, currency }),
            (Some(_), None) => return Err(ValidationErrors::at("currency", "Choose the currency of the money spent")),
            (None, _) => None,
        };
        let figures = Figures { useful, booked, unit, spent, source: source.trim().into() };
        Ok(Command::Rental(rental::Command::RecordActuals { row, figures, through }))
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CancelRequest)]
pub struct Cancel {
    pub reason: String,
}

impl From<Cancel> for Command {
    fn from(Cancel { reason }: Cancel) -> Self {
        Self::Rental(rental::Command::Cancel { reason })
    }
}
