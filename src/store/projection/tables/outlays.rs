//! What budgets and totals in the home currency read about each rental.

use std::collections::BTreeSet;

use rust_decimal::Decimal;
use time::Date;

use crate::{
    domain::{
        budget::{Outlay, team_key},
        field::plain_text,
        home_currency::KeptRates,
        money::Currency,
        record::{Number, Record},
    },
    store::projection::table::{Owner, Row, Source, Table, row, to_row},
};

pub const OUTLAYS: Table = Table {
    name: "outlays",
    columns: OutlayRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(outlays),
    label: |_| "what it takes from budgets".into(),
};

row! {
    struct OutlayRow {
        number: Number,
        team_key: String,
        first_day: Option<Date>,
        last_day: Option<Date>,
        outlay: Outlay,
        rates: KeptRates,
        is_only_signed: bool,
    }
}

fn outlays(record: &Record) -> Vec<Row> {
    let Some(rates) = record.kept_rates() else { return Vec::new() };
    let outlay = record.outlay_in_force();
    vec![to_row(OutlayRow {
        number: record.number,
        team_key: team_key(&outlay.team),
        first_day: outlay.days().map(|(first, _)| first).min(),
        last_day: outlay.days().map(|(_, last)| last).max(),
        outlay,
        rates,
        is_only_signed: record.approved.is_none(),
    })]
}

pub const KEPT_RATES: Table = Table {
    name: "kept_rates",
    columns: KeptRateRow::COLUMNS,
    owner: Owner::Number("number"),
    source: Source::Record(kept_rates),
    label: |row| format!("the exchange rate of {}", plain_text(&row["currency"])),
};

row! {
    struct KeptRateRow {
        number: Number,
        currency: Currency,
        day: Date,
        home: Option<Currency>,
        rate: Option<Decimal>,
    }
}

fn kept_rates(record: &Record) -> Vec<Row> {
    let Some(KeptRates { day, home }) = record.kept_rates() else { return Vec::new() };
    let currencies: BTreeSet<_> = record.outlay_in_force().currencies().collect();
    let row = |currency| KeptRateRow {
        number: record.number,
        currency,
        day,
        home: home.as_ref().map(|home| home.currency),
        rate: home.as_ref().and_then(|home| home.worth(currency, day)),
    };
    currencies.into_iter().map(row).map(to_row).collect()
}
