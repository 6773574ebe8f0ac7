//! What the permit needs of the bills. Pipelines ask it far more often than anything is written, so it is remembered.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use super::Books;
use crate::{
    domain::{
        record::Number,
        spend::{Equivalents, Spending},
    },
    store::{Result, Store},
};

const MAX_REMEMBERED: usize = 200;

#[derive(Debug, Default)]
pub struct BilledSoFar {
    /// All that the bills in force charge to one record.
    pub spending: Spending,
    pub equivalents: Equivalents,
}

/// Each with the last event that it was read after. Any later one may have changed it, so no answer is ever stale.
#[derive(Debug, Clone, Default)]
pub(in crate::store) struct Remembered(Arc<Mutex<HashMap<Number, ReadAfter>>>);

type ReadAfter = (i64, Arc<BilledSoFar>);

pub async fn billed_so_far(store: &Store, number: Number) -> Result<Arc<BilledSoFar>> {
    let seq: i64 = sqlx::query_scalar("SELECT seq FROM log_head").fetch_one(&store.pool).await?;
    let remembered = || store.permits.0.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, billed)) = remembered().get(&number).filter(|(known, _)| *known == seq) {
        return Ok(billed.clone());
    }
    let mut books = Books::now(store).await?;
    let mut spending = Spending::new();
    if !books.ledger.bills.is_empty() {
        spending = books.billed(&[number].into()).await?.remove(&number).unwrap_or_default().spending;
    }
    let billed = Arc::new(BilledSoFar { spending, equivalents: books.equivalents.latest().clone() });
    let mut remembered = remembered();
    if remembered.len() >= MAX_REMEMBERED {
        remembered.clear();
    }
    remembered.insert(number, (seq, billed.clone()));
    Ok(billed)
}
