//! A record as an auditor is shown it: the version that the decision rests on, under the rules and policy of its day.

use std::{borrow::Cow, collections::BTreeMap};

use time::{Date, OffsetDateTime};

use super::{Mark, Record, ReviewState, Stamp, marks, shown_title};
use crate::domain::{
    amount::Amount,
    days::Days,
    evaluation::Evaluation,
    field::Part,
    gate::{self, Finding, RULES_VERSION},
    organisation::Organisation,
    policy::Policy,
};

pub struct AuditView<'a> {
    /// During an amendment this is the approved version, so that "rent" never stands beside unapproved words.
    pub content: &'a Evaluation,
    pub version: i32,
    pub amount: Cow<'a, Amount>,
    pub written: &'a BTreeMap<Part, Stamp>,
    pub findings: Cow<'a, [Finding]>,
    pub rules_version: u32,
    /// None for a decline, which no policy governs.
    pub policy: Option<&'a Policy>,
    /// The organisation's day when the decision was made.
    pub decided_on: Option<Date>,
    pub decided_by: String,
    pub reason: &'a str,
    pub marks: Vec<Mark>,
}

impl<'a> AuditView<'a> {
    /// An undecided record goes through the gate as of `at`, under the settings of that time.
    pub fn of(record: &'a Record, organisation: &'a Organisation, at: OffsetDateTime, days: &Days) -> Self {
        let state = &record.state;
        let mut view = Self {
            content: &record.content,
            version: state.version,
            amount: record.approved_amount().unwrap_or_else(|| record.amount()),
            written: &state.written,
            findings: Cow::default(),
            rules_version: RULES_VERSION,
            policy: None,
            decided_on: None,
            decided_by: String::new(),
            reason: "",
            marks: Vec::new(),
        };
        match (state.approval.as_ref().zip(record.approved.as_ref()), &state.rejection) {
            (Some((approval, approved)), _) => {
                view.content = approved;
                view.version = approval.version;
                view.written = &state.written_as_approved;
                view.findings = approval.findings.as_slice().into();
                view.rules_version = approval.rules_version();
                view.policy = Some(&approval.policy);
                view.decided_on = approval.signatures.last().map(|signature| days.date_at(signature.stamp.at));
                view.decided_by = approval.approvers();
            }
            (None, Some(rejection)) if state.review == ReviewState::Declined => {
                view.findings = rejection.findings.as_slice().into();
                view.rules_version = rejection.rules_version;
                view.decided_on = Some(days.date_at(rejection.stamp.at));
                view.decided_by = rejection.stamp.by.name.clone();
                view.reason = &rejection.reason;
            }
            _ => {
                let verdict = gate::check_with(
                    &record.content,
                    record.zone(organisation).date_at(at),
                    &record.background(&record.content, organisation, at),
                );
                view.findings = verdict.findings().to_vec().into();
                view.policy = Some(&organisation.policy);
            }
        }
        view.marks = marks(view.content, &view.findings, state.approval.as_ref());
        view
    }

    pub fn title(&self) -> &str {
        shown_title(&self.content.title)
    }

    pub fn is_ready(&self) -> bool {
        !self.findings.iter().any(|finding| finding.severity.blocks())
    }

    /// Why this quote or claim is left out, if it is.
    pub fn left_out(&self, part: &Part) -> Option<&str> {
        let mut left_out = self.findings.iter().filter(|finding| finding.leaves_out_its_part());
        left_out.find(|finding| finding.address.part == *part).map(|finding| finding.message.as_str())
    }
}
