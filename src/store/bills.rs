//! Adding and removing bills and matches.

use std::collections::BTreeSet;

use sqlx::PgConnection;
use uuid::Uuid;

use super::{
    Error, Result, Store, equivalents,
    ledger::{
        self,
        statements::{self, StatementPart},
        sums,
    },
    records,
    spool::Upload,
    writer::{IdempotencyKey, Writer},
};
use crate::domain::{
    calendar::Zone,
    evaluation::Evaluation,
    event::Event,
    evidence::File,
    record::{Number, Origin, Record},
    spend::{
        Bill, BillLine, Draft, Handling, Invoice, InvoiceDraft, Ledger, Match, Outcome, Revision, Selector, Statement,
    },
};

impl Writer {
    /// Adds an event to the locked ledger, and brings the sums of the parts of statements that it touches up to date.
    async fn enter(&mut self, ledger: &Ledger, event: Event, parts: Vec<StatementPart>) -> Result<()> {
        if !parts.is_empty() {
            let after = ledger.with(event.clone(), self.context().now);
            for part in &parts {
                sums::update(self.tx(), &after, part).await?;
            }
        }
        self.note(event);
        Ok(())
    }

    async fn deliver(&mut self, ledger: &Ledger, file: File, bills: Vec<(Bill, Outcome)>) -> Result<()> {
        let replaced = bills.iter().flat_map(|(bill, _)| bill.replaced()).filter_map(|id| Some(&ledger.bill(id)?.item));
        let statements: BTreeSet<_> = bills.iter().map(|(bill, _)| bill).chain(replaced).map(Bill::statement).collect();
        let event = Ledger::deliver(file, bills, &self.context())?;
        self.enter(ledger, event, statements.into_iter().map(StatementPart::whole).collect()).await
    }

    async fn add_match(&mut self, store: &Store, selector: Selector, number: Number) -> Result<Match> {
        let ledger = ledger::lock(store, self.tx()).await?;
        let new = Match { id: Uuid::now_v7(), selector, number };
        if let Some(event) = ledger.add_match(new.clone(), &self.context())? {
            let regrouped = match ledger.matches.tell_apart(&new.selector) {
                true => Vec::new(),
                false => statements::selected_by(self.tx(), &ledger, std::slice::from_ref(&new.selector)).await?,
            };
            self.enter(&ledger, event, regrouped).await?;
        }
        Ok(ledger.matches.find(&new.selector, number).cloned().unwrap_or(new))
    }
}

/// The statement that a draft belongs to. Where words were erased from that, the draft gets the same stand-ins.
async fn statement_of(connection: &mut PgConnection, ledger: &Ledger, draft: &mut Draft) -> Result<Statement> {
    let id = ledger.statement_for(&draft.bill);
    if id == draft.bill.id {
        for likeness in ledger.erased_likenesses(&draft.bill) {
            let statement = statements::read(connection, ledger, likeness.statement()).await?;
            if statement.adopt(likeness, draft) {
                return Ok(statement);
            }
        }
    }
    let statement = statements::read(connection, ledger, id).await?;
    statement.pass_on_stand_ins(draft);
    Ok(statement)
}

/// What each of an export's bills would do. It stores nothing, but gives the drafts their stand-ins.
pub async fn outcomes(store: &Store, file: &File, drafts: &mut [Draft], handling: Handling) -> Result<Vec<Outcome>> {
    let ledger = ledger::now(store).await?;
    let mut connection = store.pool.acquire().await?;
    let mut outcomes = Vec::new();
    for draft in drafts {
        let statement = statement_of(&mut connection, &ledger, draft).await?;
        outcomes.push(ledger.outcome(&draft.bill, &Revision::of(&statement, draft), file, handling));
    }
    Ok(outcomes)
}

/// Stores all the bills of one delivery, or none. Gives each with what it did.
pub async fn add_export(
    store: &Store,
    account_id: Uuid,
    file: File,
    drafts: Vec<Draft>,
    handling: Handling,
) -> Result<Vec<(Bill, Outcome)>> {
    let mut writer = Writer::begin(store, account_id).await?;
    let ledger = ledger::lock(store, writer.tx()).await?;
    let mut bills = Vec::new();
    for mut draft in drafts {
        let statement = statement_of(writer.tx(), &ledger, &mut draft).await?;
        let revision = Revision::of(&statement, &draft);
        let outcome = ledger.outcome(&draft.bill, &revision, &file, handling);
        outcome.require_answer(&draft.bill, handling)?;
        let mut bill = ledger.place(&draft.bill, &revision)?;
        if outcome.is_stored() {
            statements::insert(writer.tx(), &mut bill, revision.rows()).await?;
        }
        bills.push((bill, outcome));
    }
    let stored: Vec<_> = bills.iter().filter(|(_, outcome)| outcome.is_stored()).cloned().collect();
    if !stored.is_empty() {
        writer.deliver(&ledger, file, stored).await?;
        writer.commit().await?;
    }
    Ok(bills)
}

/// As [`add_export`], and keeps the file.
pub async fn add_invoice(
    store: &Store,
    account_id: Uuid,
    upload: Upload,
    invoice: &Invoice,
    handling: Handling,
) -> Result<(Bill, Outcome)> {
    let mut writer = Writer::begin(store, account_id).await?;
    let file = writer.store_file(upload).await?;
    let ledger = ledger::lock(store, writer.tx()).await?;
    let names = equivalents::provider_names(writer.tx()).await?;
    let draft = invoice.draft(Uuid::now_v7(), &ledger, &names, handling, Zone::UTC.date_at(store.now()))?;
    let InvoiceDraft { mut bill, lines, outcome } = draft;
    outcome.require_answer(&bill, handling)?;
    // Without an event, the file is not to be kept either.
    if outcome.is_stored() {
        statements::insert(writer.tx(), &mut bill, lines.iter().map(BillLine::to_stored)).await?;
        writer.deliver(&ledger, file, vec![(bill.clone(), outcome.clone())]).await?;
        writer.commit().await?;
    }
    Ok((bill, outcome))
}

pub async fn remove(store: &Store, account_id: Uuid, bill: Uuid, reason: &str) -> Result<()> {
    let mut writer = Writer::begin(store, account_id).await?;
    let ledger = ledger::lock(store, writer.tx()).await?;
    let statement = ledger.bill(bill).ok_or(Error::NotFound)?.item.statement();
    if let Some(event) = ledger.remove_bill(bill, reason, &writer.context())? {
        writer.enter(&ledger, event, vec![StatementPart::whole(statement)]).await?;
    }
    writer.commit().await
}

pub async fn add_match(store: &Store, account_id: Uuid, selector: Selector, number: Number) -> Result<Match> {
    Match::require_open(&records::find(store, number).await?)?;
    let mut writer = Writer::begin(store, account_id).await?;
    let added = writer.add_match(store, selector, number).await?;
    writer.commit().await?;
    Ok(added)
}

/// Creates a record, and matches the lines to it.
pub async fn start_evaluation(
    store: &Store,
    account_id: Uuid,
    selector: Selector,
    content: Evaluation,
    key: Option<IdempotencyKey>,
) -> Result<Record> {
    let mut writer = Writer::begin(store, account_id).await?;
    let origin = Origin { words: format!("the billed spend of {selector}"), evaluation_id: None };
    let record = writer.create(content, Some(origin), key).await?;
    writer.add_match(store, selector, record.number).await?;
    writer.commit().await?;
    Ok(record)
}

pub async fn remove_match(store: &Store, account_id: Uuid, id: Uuid) -> Result<()> {
    let mut writer = Writer::begin(store, account_id).await?;
    if let Some(event) = ledger::lock(store, writer.tx()).await?.remove_match(id, &writer.context())? {
        writer.note(event);
    }
    writer.commit().await
}
