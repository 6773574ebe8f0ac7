//! The steps on one duty.

use serde::Deserialize;
use time::Date;
use utoipa::ToSchema;

use crate::{
    domain::{
        choice::choices,
        rental::{DutyAction, DutyOutcome, RenewalChoice},
        validation::ValidationErrors,
    },
    store::{self, Store, duties},
    web::from_text::{FromText, from_text},
};

/// The input of a step on a duty.
pub trait DutyStep {
    /// `today` is that of the duty's record.
    fn action(self, store: &Store, today: Date) -> impl Future<Output = store::Result<DutyAction>> + Send;
}

choices! {
    /// What came of a duty, in one word whatever its kind.
    Outcome {
        Done = "done", "Done";
        Failed = "failed", "Failed";
        Renew = "renew", "Renew";
        Resize = "resize", "Resize";
        End = "end", "End";
    }
}

impl FromText for Outcome {
    fn read(text: &str) -> Result<Self, String> {
        text.parse()
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ConfirmRequest)]
pub struct Confirm {
    /// `done` for a stop, a deletion, a deposit, a delivery or a check that passed, `failed` for a check that did not, and `renew`,
    /// `resize` or `end` for a renewal. The first two open the next term’s draft, and leave the duty open until that is approved.
    #[serde(deserialize_with = "from_text")]
    pub outcome: Outcome,
    /// When it happened. If not given, today.
    #[serde(default, deserialize_with = "from_text")]
    pub on: Option<Date>,
    /// Required when a check has failed.
    #[serde(default, deserialize_with = "from_text")]
    pub next_check: Option<Date>,
    /// Required when a check has failed: what was found.
    #[serde(default)]
    pub note: String,
}

impl DutyStep for Confirm {
    async fn action(self, _: &Store, today: Date) -> store::Result<DutyAction> {
        let refuse = |message| Err(ValidationErrors::at("next_check", message).into());
        let outcome = match (self.outcome, self.next_check) {
            (Outcome::Failed, Some(next_check)) => DutyOutcome::Failed { next_check },
            (Outcome::Failed, None) => return refuse("Give the day of the next check"),
            (_, Some(_)) => return refuse("Give this only for a check that failed"),
            (Outcome::Done, None) => DutyOutcome::Done,
            (Outcome::Renew, None) => DutyOutcome::Decided(RenewalChoice::Renew),
            (Outcome::Resize, None) => DutyOutcome::Decided(RenewalChoice::Resize),
            (Outcome::End, None) => DutyOutcome::Decided(RenewalChoice::End),
        };
        Ok(DutyAction::Confirm { on: self.on.unwrap_or(today), outcome, note: self.note })
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = HandOverRequest)]
pub struct HandOver {
    /// A name or an e-mail address. If it is an account’s, that account gets the duty.
    pub to: String,
    #[serde(default)]
    pub note: String,
}

impl DutyStep for HandOver {
    async fn action(self, store: &Store, _: Date) -> store::Result<DutyAction> {
        Ok(DutyAction::HandOver { to: duties::assignee(store, &self.to).await?, note: self.note })
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = MoveCheckRequest)]
pub struct MoveCheck {
    #[serde(deserialize_with = "from_text")]
    pub to: Date,
    pub reason: String,
}

impl DutyStep for MoveCheck {
    async fn action(self, _: &Store, _: Date) -> store::Result<DutyAction> {
        Ok(DutyAction::MoveCheck { to: self.to, reason: self.reason })
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = CorrectDutyRequest)]
pub struct Correct {
    /// When it really happened.
    #[serde(deserialize_with = "from_text")]
    pub to: Date,
    pub reason: String,
}

impl DutyStep for Correct {
    async fn action(self, _: &Store, _: Date) -> store::Result<DutyAction> {
        Ok(DutyAction::Correct { to: self.to, reason: self.reason })
    }
}
