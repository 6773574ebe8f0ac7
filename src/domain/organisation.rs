//! The organisation and its settings.

use serde::{Deserialize, Serialize};
use time::{Date, OffsetDateTime};

use super::{calendar::Zone, policy::Policy};

/// The settings that the rules depend on. The default holds until set-up is done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Organisation {
    pub name: String,
    pub time_zone: Zone,
    /// A team of one: people may approve their own records, and such approvals say so.
    pub solo: bool,
    pub policy: Policy,
    /// Whether data that leaves needs a yes from its approver. A no blocks either way.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub requires_data_yes: bool,
}

impl Organisation {
    /// Exchange rates go by this day, whichever zone a record is in.
    pub fn today(&self, now: OffsetDateTime) -> Date {
        self.time_zone.date_at(now)
    }
}

impl Default for Organisation {
    fn default() -> Self {
        Self {
            name: String::new(),
            time_zone: Zone::UTC,
            solo: false,
            policy: Policy::default(),
            requires_data_yes: false,
        }
    }
}
