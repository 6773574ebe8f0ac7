//! The details of the events about bills and matches.

use std::fmt;

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use crate::domain::{
    calendar::{days_in, format_date, format_span},
    evidence::File,
    money::Money,
    record::Number,
};

/// One upload with all its parts, or one typed invoice.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    /// An invoice's file is kept. Of an export, only the GPU lines are.
    pub file: File,
    pub bills: Vec<Bill>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    pub id: Uuid,
    pub provider: String,
    pub origin: BillOrigin,
    /// The days that it speaks for, in UTC.
    pub days: Span,
    /// From its first line to its last. A correction can lie before `days`.
    pub charged: Option<Span>,
    /// Of its GPU lines, in the order of the currency codes.
    pub totals: Vec<Money>,
    /// How many rows are stored for it.
    pub lines: usize,
    /// Of those rows in their order, each followed by a line feed.
    pub lines_sha256: String,
    /// The last of the bills of which it leaves nothing, and then the others.
    pub replaces: Option<Uuid>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also_replaces: Vec<Uuid>,
    /// The first bill of its statement. Without it, a bill has all of its lines and begins a statement.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub statement: Option<Uuid>,
    /// If its file is for one sub-account alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sub_account: Option<String>,
    /// Those of its days that lie between its files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub holes: Vec<Span>,
    /// Whom an invoice was typed for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub records: Vec<Number>,
}

/// With the provider, what a bill is known by.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BillOrigin {
    Export { account: String, period_start: Date },
    Invoice { number: String },
}

/// A run of days, with both ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub first: Date,
    pub last: Date,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BillRemoval {
    pub bill_id: Uuid,
    pub reason: String,
}

/// A lead's word that certain lines belong to a record, in every bill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub id: Uuid,
    pub selector: Selector,
    pub number: Number,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MatchRemoval {
    pub match_id: Uuid,
}

/// What lines can be matched by, from the narrowest to the widest.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case", deny_unknown_fields)]
pub enum Selector {
    Resource { id: String },
    Tag { key: String, value: String },
    Commitment { id: String },
    Account { provider: String, id: String },
}

impl Span {
    /// From the start of its first month to the end of its last.
    pub fn in_whole_months(self) -> Self {
        Self { first: Self::month_of(self.first).first, last: Self::month_of(self.last).last }
    }

    /// The calendar month that has this day.
    pub fn month_of(day: Date) -> Self {
        let on = |number| day.replace_day(number).unwrap_or(day);
        Self { first: on(1), last: on(day.month().length(day.year())) }
    }

    pub const ALL: Self = Self { first: Date::MIN, last: Date::MAX };

    pub fn one(day: Date) -> Self {
        Self { first: day, last: day }
    }

    /// An end that is not given is open.
    pub fn between(first: Option<Date>, last: Option<Date>) -> Self {
        Self { first: first.unwrap_or(Date::MIN), last: last.unwrap_or(Date::MAX) }
    }

    pub fn contains(self, day: Date) -> bool {
        (self.first..=self.last).contains(&day)
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        Some(Self { first: self.first.max(other.first), last: self.last.min(other.last) })
            .filter(|it| it.first <= it.last)
    }

    /// The shortest run that holds both.
    pub fn spanning(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }

    /// Its days that are in none of the others.
    pub fn without(self, others: &[Self]) -> Vec<Self> {
        let mut others: Vec<_> = others.iter().filter_map(|other| other.overlap(self)).collect();
        others.sort();
        let mut left = Vec::new();
        let mut next = Some(self.first);
        for other in others {
            let Some(first) = next else { break };
            left.extend(other.first.previous_day().filter(|&last| first <= last).map(|last| Self { first, last }));
            next = other.last.next_day().map(|after| after.max(first));
        }
        left.extend(next.filter(|&first| first <= self.last).map(|first| Self { first, ..self }));
        left
    }

    /// The same days in as few runs as can hold them.
    pub fn joined(mut runs: Vec<Self>) -> Vec<Self> {
        runs.sort();
        runs.dedup_by(|next, run| {
            let touches = run.last.next_day().is_none_or(|after| next.first <= after);
            if touches {
                *run = run.spanning(*next);
            }
            touches
        });
        runs
    }

    pub fn without_all(these: Vec<Self>, others: &[Self]) -> Vec<Self> {
        these.into_iter().flat_map(|days| days.without(others)).collect()
    }

    pub fn count(self) -> i64 {
        days_in(self.first, self.last)
    }

    pub fn each(self) -> impl Iterator<Item = Date> {
        std::iter::successors(Some(self.first), |day| day.next_day()).take_while(move |&day| day <= self.last)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => out.write_str(&format_date(self.first)),
            false => out.write_str(&format_span(self.first, self.last)),
        }
    }
}

/// Completes "the lines of …".
impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Resource { id } => write!(out, "the resource {id}"),
            Self::Tag { key, value } => write!(out, "the tag {key} = {value}"),
            Self::Commitment { id } => write!(out, "the commitment {id}"),
            Self::Account { provider, id } if id.is_empty() => write!(out, "{provider}"),
            Self::Account { provider, id } => write!(out, "the account {id} at {provider}"),
        }
    }
}
