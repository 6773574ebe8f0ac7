//! What a deposit comes to. A share of the price grows with an extension, and what was paid stays what it was.

use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{DutyKind, Rental};
use crate::domain::{money::Money, record::Approval};

/// Earlier approvals opened no duty for the rest, and their history stays as it was.
const FIRST_RULES_TO_ASK_FOR_THE_REST: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Deposit {
    pub in_all: Money,
    /// Before an amendment opened the duty again.
    pub paid_before: Option<Money>,
}

impl Deposit {
    /// What the duty is about: the whole, or the rest.
    pub fn due(self) -> Money {
        let paid = self.paid_before.map_or(Decimal::ZERO, |paid| paid.amount);
        Money { amount: (self.in_all.amount - paid).max(Decimal::ZERO), ..self.in_all }
    }
}

impl Rental {
    /// Takes the deposits of a new approval. Where more is due than was paid, the duty opens again for the rest.
    pub(super) fn follow_deposits(&mut self, approval: &Approval) {
        for row in approval.amount.iter().flat_map(|amount| &amount.rows) {
            let (Some(duty), Some(in_all)) = (self.duty_mut(&DutyKind::Deposit.of(&row.id)), row.prepayment()) else {
                continue;
            };
            let so_far = duty.deposit.filter(|deposit| deposit.in_all.currency == in_all.currency);
            let paid = duty.last_done_on().and(so_far).map(|deposit| deposit.in_all);
            if duty.done_on.is_none() {
                duty.deposit = Some(Deposit { in_all, paid_before: so_far.and_then(|it| it.paid_before).or(paid) });
            } else if paid.is_some_and(|paid| paid.amount < in_all.amount)
                && approval.rules_version() >= FIRST_RULES_TO_ASK_FOR_THE_REST
            {
                duty.reopen();
                duty.due = duty.plan.due.max(approval.on);
                duty.deposit = Some(Deposit { in_all, paid_before: paid });
            }
        }
    }
}
