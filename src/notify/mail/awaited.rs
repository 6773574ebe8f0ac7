//! What a mail asks for. It is looked at again before sending, so that no outage ends in mail that is out of date.

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use crate::{
    domain::{
        record::{Number, Record, ReviewState},
        rental::DutyId,
    },
    store::{Result, Store, organisation, records},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Awaited {
    pub number: Number,
    pub step: AwaitedStep,
    /// The day on which a later reminder takes its place.
    pub until: Option<Date>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AwaitedStep {
    Signature {
        round: i32,
    },
    Mending {
        round: i32,
    },
    Taking,
    Decision,
    /// Any of these, each by its due date.
    Duties(Vec<(DutyId, Date)>),
}

impl Awaited {
    pub fn of(record: &Record, step: AwaitedStep) -> Option<Self> {
        Some(Self { number: record.number, step, until: None })
    }

    pub async fn still_holds(&self, store: &Store, recipient: Uuid) -> Result<bool> {
        let record = records::find(store, self.number).await?;
        let today = record.zone(&organisation::read(store).await?).date_at(store.now());
        Ok(self.until.is_none_or(|day| today < day) && self.step.is_open(&record, recipient))
    }
}

impl AwaitedStep {
    fn is_open(&self, record: &Record, recipient: Uuid) -> bool {
        let state = &record.state;
        match self {
            Self::Signature { round } => {
                let has_signed = state.signatures.last().is_some_and(|last| last.stamp.by.id == recipient);
                (state.review, state.round) == (ReviewState::InReview, *round) && !has_signed
            }
            Self::Mending { round } => (state.review, state.round) == (ReviewState::SentBack, *round),
            Self::Taking => record.is_new_request(),
            Self::Decision => state.review.is_open(),
            Self::Duties(duties) => {
                duties.iter().any(|(id, due)| state.rental.duty(id).is_some_and(|it| it.is_open() && it.due == *due))
            }
        }
    }
}
