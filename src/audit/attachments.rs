//! The files and the bills that, going by the events, must exist.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::{Entry, Unreadable};
use crate::domain::{
    event::{Action, Bill, Delivery, Erasure},
    evidence::{File, FileOnRecord},
};

#[derive(Debug, Default)]
pub struct Attachments {
    files: BTreeMap<Uuid, (i64, File)>,
    deliveries: Vec<(i64, Delivery)>,
    erased: BTreeSet<Uuid>,
}

impl Attachments {
    /// The events that it follows.
    pub const ACTIONS: [Action; 4] =
        [Action::EvidenceAttached, Action::EvidenceRemoved, Action::BillsAdded, Action::Erased];

    pub fn follow(&mut self, entry: &Entry) -> Result<(), Unreadable> {
        if entry.body.is_none() {
            return Ok(());
        }
        if entry.is(Action::EvidenceAttached) {
            let FileOnRecord { file, .. } = entry.details()?;
            self.files.insert(file.id, (entry.seq(), file));
        } else if entry.is(Action::EvidenceRemoved) {
            self.files.remove(&entry.details::<FileOnRecord>()?.file.id);
        } else if entry.is(Action::BillsAdded) {
            self.deliveries.push((entry.seq(), entry.details()?));
        } else if entry.is(Action::Erased) {
            self.erased.extend(entry.details::<Erasure>()?.files);
        }
        Ok(())
    }

    /// Each with the number of the event that added it. One that was replaced or removed keeps its lines.
    pub fn bills(&self) -> impl Iterator<Item = (i64, &Bill)> {
        self.deliveries.iter().flat_map(|(seq, delivery)| delivery.bills.iter().map(|bill| (*seq, bill)))
    }

    /// The files of typed invoices.
    pub fn invoices(&self) -> impl Iterator<Item = (i64, &File)> {
        let typed = self.deliveries.iter().filter(|(_, delivery)| delivery.bills.iter().any(Bill::is_invoice));
        typed.map(|(seq, delivery)| (*seq, &delivery.file)).filter(|(_, file)| !self.erased.contains(&file.id))
    }

    /// Each with the number of the event that attached it.
    pub fn evidence(&self) -> impl Iterator<Item = (i64, &File)> {
        self.files.values().map(|(seq, file)| (*seq, file)).filter(|(_, file)| !self.erased.contains(&file.id))
    }

    /// Every file whose bytes are kept.
    pub fn stored_files(&self) -> impl Iterator<Item = (i64, &File)> {
        self.evidence().chain(self.invoices())
    }
}
