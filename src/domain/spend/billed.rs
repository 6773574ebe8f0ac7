//! What the bills in force charge to one record.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::{Attribution, BillLine, Source, Spending};
use crate::domain::record::Number;

#[derive(Debug, Clone, Default)]
pub struct Billed {
    pub spending: Spending,
    /// What carries a reference that it shares with another record, and may be either's.
    pub(super) disputed: Spending,
    pub(super) origins: Origins,
}

/// Where a record's lines came from.
#[derive(Debug, Clone, Default)]
pub struct Origins {
    pub(super) statements: BTreeSet<Uuid>,
    pub(super) sub_accounts: BTreeSet<String>,
}

impl Origins {
    pub(super) fn add(&mut self, statement: Uuid, source: &Source) {
        self.statements.insert(statement);
        if !self.sub_accounts.contains(&source.account) {
            self.sub_accounts.insert(source.account.clone());
        }
    }
}

impl Billed {
    /// Adds each day of a line to the record that has it, if that is among `records`.
    pub fn share_out(
        records: &mut BTreeMap<Number, Self>,
        statement: Uuid,
        line: &BillLine,
        attribution: &Attribution,
    ) {
        let judged = attribution.judge(line, Attribution::NOW);
        for (number, charge) in attribution.disputed(line, &judged) {
            let Some(billed) = records.get_mut(&number) else { continue };
            *billed.disputed.entry(line.day_key(&charge)).or_default() += charge.sums();
        }
        for judgement in judged {
            let Some(billed) = judgement.record().and_then(|record| records.get_mut(&record.number)) else { continue };
            billed.origins.add(statement, &line.source);
            *billed.spending.entry(line.day_key(&judgement.charge)).or_default() += judgement.charge.sums();
        }
    }
}
