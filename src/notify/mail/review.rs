//! The mail that asks a reviewer for a signature.

use super::{Awaited, AwaitedStep, Email, email::Point, name_of};
use crate::{
    domain::{
        approval_plan::ApprovalPlan,
        brief::Brief,
        calendar::format_days,
        record::{Context, Record},
    },
    notify::{RecordPage, Site},
};

/// Why a reviewer is written to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewCall {
    /// It was sent for review, or got a signature and needs another.
    First,
    /// It was waiting already, and now it is this reviewer who is needed.
    NowNeeded,
    Reminder {
        days: i64,
    },
}

impl ReviewCall {
    pub fn email(self, record: &Record, plan: &ApprovalPlan, context: &Context<'_>, site: &Site) -> Email {
        let (name, state) = (name_of(record), &record.state);
        let (headline, opening) = match (self, state.signatures.last()) {
            (Self::Reminder { days }, _) => {
                let waited = format_days(days);
                ("Still waiting for you", format!("{name} has waited {waited} for {}.", plan.waits_for()))
            }
            (Self::NowNeeded, _) => {
                let cause = "After a change of the policy or of roles";
                ("Waiting for you", format!("{cause}, {name} now needs {}.", plan.waits_for()))
            }
            (Self::First, Some(last)) => {
                let who = &last.stamp.by.name;
                ("Waiting for you", format!("{who} has approved {name}. It needs {}.", plan.waits_for()))
            }
            (Self::First, None) => ("Waiting for you", format!("{} has sent {name} for review.", state.lead.name)),
        };
        // A record in review has no stored figures that could be unreadable.
        let brief = Brief::of(record, record.verdict(context).findings(), context).ok();
        let needs = plan.requirements().into_iter().map(|text| Point { label: "Policy".into(), text });
        Email {
            points: brief.into_iter().flat_map(super::brief::points).chain(needs).collect(),
            action: "Review it".into(),
            awaits: Awaited::of(record, AwaitedStep::Signature { round: state.round }),
            ..Email::about(record, headline, opening, RecordPage::Overview, site)
        }
    }
}
