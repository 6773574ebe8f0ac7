//! The decision to rent, bound to one version and to the rules, findings and policy of its day.

use serde::{Deserialize, Serialize};
use time::Date;

use super::{Context, Record, Stamp};
use crate::domain::{
    access::Person,
    amount::Amount,
    approval_plan::{AppliedRule, ApprovalPlan, format_missing},
    budget::BudgetLine,
    cost::{FieldProblem, Snapshot},
    gate::{Clearance, Finding, RULES_VERSION, Severity},
    policy::Policy,
    rental::Schedule,
    text::{because, count},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Approval {
    pub version: i32,
    pub on: Date,
    /// Private, so that only [`Approval::new`], which takes a [`Clearance`], makes one.
    rules_version: u32,
    /// Every warning among these was acknowledged.
    pub findings: Vec<Finding>,
    /// The rules, the questions that were asked as they were worded, and the exchange rates that were used.
    pub policy: Policy,
    pub signatures_needed: usize,
    pub signatures: Vec<Signature>,
    /// The cost comparison as it stood.
    pub comparison: Snapshot,
    pub duties: Schedule,
    /// None under version 1 of the rules. [`Record::approved_amount`] gives it either way.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub amount: Option<Amount>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<FieldProblem>,
    /// The policy's rules for named reviewers, as far as they applied.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<AppliedRule>,
    /// The budgets that it drew on, as it left them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<BudgetLine>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    pub stamp: Stamp,
    /// Given by an author, or by an account that an author could have signed in to.
    pub self_approved: bool,
    /// That author, who could open a reset link of this account.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reset_shown_to: Option<Person>,
    /// An author who could open this account's invitation. That is the usual way in, so it is no exception.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invited_by: Option<Person>,
    /// Whether the rental had in fact begun. Asked only once the planned start has passed.
    pub begun: Option<bool>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Signature {
    /// Why it counts as a self-approval, although no author's account gave it.
    pub fn doubt(&self) -> Option<String> {
        let author = &self.reset_shown_to.as_ref()?.name;
        Some(format!("{author}, an author, could open a reset link of {}", self.stamp.by.name))
    }
}

impl Approval {
    /// `plan` is the record's plan as it stands once this signature is given.
    pub(super) fn new(
        clearance: Clearance,
        record: &Record,
        plan: ApprovalPlan,
        mut signature: Signature,
        context: &Context<'_>,
    ) -> Self {
        let (on, findings) = clearance.into_parts();
        if !findings.iter().any(Finding::is_passed_start) {
            signature.begun = None;
        }
        let still_counts =
            |earlier: &&Signature| earlier.stamp.by.id != context.account.id && plan.counts(earlier.stamp.by.id);
        let policy = &context.organisation.policy;
        let day_of_rates = context.organisation.today(context.now);
        let deal = record.deal();
        let demands = policy.demands(&deal, &record.others_take, day_of_rates);
        Self {
            version: record.state.version,
            on,
            rules_version: RULES_VERSION,
            findings,
            policy: policy.kept_for(&deal, &demands, day_of_rates),
            signatures_needed: plan.signatures_needed,
            signatures: record.state.signatures.iter().filter(still_counts).cloned().chain([signature]).collect(),
            comparison: Snapshot::of(&record.content, on),
            duties: Schedule::of(record),
            amount: Some(record.amount().into_owned()),
            cautions: record.cautions_on(on),
            rules: plan.rules,
            budgets: demands.budgets.lines,
        }
    }

    pub fn rules_version(&self) -> u32 {
        self.rules_version
    }

    pub fn is_complete(&self) -> bool {
        self.signatures.len() >= self.signatures_needed && self.unmet_rules().next().is_none()
    }

    /// Who must still sign: `a second reviewer`, `Finance (Ana Ruiz)`.
    pub fn still_needs(&self) -> String {
        let rules: Vec<_> = self.unmet_rules().map(AppliedRule::describe).collect();
        let signed = self.signatures.len();
        if rules.is_empty() {
            format_missing(signed, self.signatures_needed.saturating_sub(signed))
        } else {
            rules.join(" and ")
        }
    }

    fn unmet_rules(&self) -> impl Iterator<Item = &AppliedRule> {
        self.rules.iter().filter(|rule| rule.met_by.is_none())
    }

    pub fn amount_is_worked_out_later(&self) -> bool {
        self.amount.is_none()
    }

    pub fn is_self_approved(&self) -> bool {
        self.signatures.iter().any(|signature| signature.self_approved)
    }

    pub fn has_invited_reviewer(&self) -> bool {
        self.signatures.iter().any(|signature| signature.invited_by.is_some())
    }

    pub fn is_after_the_start(&self) -> bool {
        self.signatures.iter().any(|signature| signature.begun == Some(true))
    }

    /// The planned start had passed, and the last to sign did not say whether the rental had begun.
    pub fn is_start_unconfirmed(&self) -> bool {
        let was_asked = self.rules_version >= 2 && self.findings.iter().any(Finding::is_passed_start);
        was_asked && !self.is_after_the_start() && self.signatures.last().is_some_and(|last| last.begun.is_none())
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Warning)
    }

    /// `Y. Tanaka and K. Lindqvist`.
    pub fn approvers(&self) -> String {
        self.signatures.iter().map(|signature| signature.stamp.by.name.as_str()).collect::<Vec<_>>().join(" and ")
    }

    pub(super) fn summary(&self, it: &str) -> String {
        let warnings = self.warnings().count();
        let notes = [
            (!self.is_complete()).then(|| format!("{} must still approve", self.still_needs())),
            self.is_self_approved().then(|| "self-approved".into()),
            self.is_after_the_start().then(|| "approved after the start".into()),
            self.is_start_unconfirmed().then(|| "start not confirmed".into()),
            (warnings > 0).then(|| format!("{} acknowledged", count(warnings, "warning"))),
        ];
        let notes: String = notes.into_iter().flatten().map(|note: String| format!("; {note}")).collect();
        let note = self.signatures.last().map(|last| because(&last.note)).unwrap_or_default();
        format!("Approved {it} at version {}{notes}{note}", self.version)
    }
}
