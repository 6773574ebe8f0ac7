//! The amount of a record's current version, and of the one that is approved.

use std::borrow::Cow;

use time::Date;

use super::{Context, Record};
use crate::domain::{
    amount::{self, Amount},
    cost::{Assessment, FieldProblem, UnreadableSnapshot},
    evaluation::{Evaluation, Id},
};

impl Record {
    /// Of the current version: as it was approved, if it is the approved one.
    pub fn amount(&self) -> Cow<'_, Amount> {
        let as_approved = self.current_approval().and_then(|_| self.approved_amount());
        as_approved.unwrap_or_else(|| Cow::Owned(self.amount_with(&self.content)))
    }

    /// What the record would come to with this content, which amends its approved version if it has one.
    pub fn amount_with(&self, content: &Evaluation) -> Amount {
        match self.approved.as_ref().zip(self.approved_amount()) {
            Some((approved, amount)) => Amount::of_amendment(content, approved, &amount),
            None => Amount::of(content),
        }
    }

    /// Of the approval in force. If that stored none, it is worked out from the approved version.
    pub fn approved_amount(&self) -> Option<Cow<'_, Amount>> {
        match &self.state.approval.as_ref()?.amount {
            Some(stored) => Some(Cow::Borrowed(stored)),
            None => Some(Cow::Owned(Amount::of(self.approved.as_ref()?))),
        }
    }

    /// What the approval of the current version stored about a row. None while that version is not approved.
    pub fn approved_assessment(&self, row: &Id) -> Result<Option<Assessment>, UnreadableSnapshot> {
        self.current_approval().map(|approval| Assessment::read(&approval.comparison, row)).transpose()
    }

    /// What looks wrong about the money or the data today, or what did when this version was approved.
    pub fn cautions(&self, context: &Context<'_>) -> Vec<FieldProblem> {
        match self.current_approval() {
            Some(approval) => approval.cautions.clone(),
            None => {
                let mut cautions = self.cautions_on(self.judged_on(context));
                cautions.extend(self.budget_impact(context).caution());
                cautions
            }
        }
    }

    pub(super) fn cautions_on(&self, day: Date) -> Vec<FieldProblem> {
        amount::cautions(&self.content, day).into_iter().chain(self.missing_yeses()).collect()
    }
}
