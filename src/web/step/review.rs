//! The steps of a review. Each names the version that its sender saw.

use serde::Deserialize;
use utoipa::ToSchema;

use crate::domain::record::Command;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = SubmitRequest)]
pub struct Submit {
    /// The version that you saw.
    pub version: i32,
    /// The e-mail address or the `id` of the reviewer to ask. Any other who is eligible may still act.
    #[serde(default)]
    pub reviewer: String,
}

impl From<Submit> for Command {
    fn from(Submit { version, reviewer }: Submit) -> Self {
        Self::Submit { version, reviewer: Some(reviewer).filter(|reviewer| !reviewer.is_empty()) }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ApproveRequest)]
pub struct Approve {
    /// The version that you saw.
    pub version: i32,
    /// The path of each warning.
    #[serde(default)]
    pub acknowledge: Vec<String>,
    /// Once the planned start has passed: whether the rental has in fact begun. Without it, the approval is marked
    /// “start not confirmed” and listed among the exceptions.
    pub begun: Option<bool>,
    /// Kept with your signature.
    #[serde(default)]
    pub note: String,
}

impl From<Approve> for Command {
    fn from(Approve { version, acknowledge, begun, note }: Approve) -> Self {
        Self::Approve { version, acknowledged: acknowledge, begun, note }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = SendBackRequest)]
pub struct SendBack {
    /// The version that you saw.
    pub version: i32,
    /// At least one.
    #[serde(default)]
    #[schema(required)]
    pub fields: Vec<FieldNote>,
    /// About the evaluation as a whole.
    #[serde(default)]
    pub note: String,
}

/// A field to send back.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FieldNote {
    /// Such as `rows[0].exit.checked_by`.
    pub path: String,
    #[serde(default)]
    pub note: String,
}

impl From<SendBack> for Command {
    fn from(SendBack { version, fields, note }: SendBack) -> Self {
        Self::SendBack { version, fields: fields.into_iter().map(|field| (field.path, field.note)).collect(), note }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = DeclineRequest)]
pub struct Decline {
    /// The version that you saw.
    pub version: i32,
    #[serde(default)]
    #[schema(required)]
    pub reason: String,
}

impl From<Decline> for Command {
    fn from(Decline { version, reason }: Decline) -> Self {
        Self::Decline { version, reason }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = WithdrawRequest)]
pub struct Withdraw {
    /// The version that you saw.
    pub version: i32,
    #[serde(default)]
    pub reason: String,
}

impl From<Withdraw> for Command {
    fn from(Withdraw { version, reason }: Withdraw) -> Self {
        Self::Withdraw { version, reason }
    }
}
