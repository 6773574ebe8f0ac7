//! The bills and matches, as their events left them, and the commands that add to them.

use std::collections::{HashMap, HashSet};

use time::OffsetDateTime;
use uuid::Uuid;

use super::{Bill, Handling, Match, Matches, Outcome, Revision, Selector, Span};
use crate::domain::{
    access::Permission,
    cost::words,
    event::{Action, BillRemoval, Delivery, Event, EventKind, GeneralEvent, MatchRemoval},
    evidence::File,
    number::format_number,
    provider::ProviderNames,
    record::{Context, Refusal},
    text::{because, comparison_key, one_line, shortened},
    validation::ValidationErrors,
};

const MAX_MATCHES: usize = 5_000;
const TEXT_LENGTH: usize = 1_000;
/// What a statement may store, since it is read whole when a bill is added to it.
const MAX_STATEMENT: [(usize, &str); 3] =
    [(300_000, "GPU resources"), (4_000_000, "daily sums and added rows"), (256_000_000, "bytes of names and tags")];

/// The number and the time of an event.
pub type LogPlace = (i64, OffsetDateTime);

/// Something that one event put in force, until another ended it.
#[derive(Debug, Clone)]
pub struct Entered<T> {
    pub item: T,
    pub seq: i64,
    pub at: OffsetDateTime,
    pub by: String,
    /// The event that replaced or removed it.
    pub ended: Option<LogPlace>,
}

impl<T> Entered<T> {
    pub fn is_in_force(&self) -> bool {
        self.ended.is_none()
    }

    pub fn was_in_force_at(&self, seq: i64) -> bool {
        self.seq <= seq && self.ended.is_none_or(|(end, _)| seq < end)
    }

    /// The events that began and ended it.
    pub fn moments(&self) -> impl Iterator<Item = LogPlace> + use<T> {
        [(self.seq, self.at)].into_iter().chain(self.ended)
    }
}

/// Each list is oldest first, and keeps what has ended.
#[derive(Debug, Clone, Default)]
pub struct Ledger {
    pub bills: Vec<Entered<Bill>>,
    pub matches: Matches,
    /// Of each of its events.
    pub moments: Vec<LogPlace>,
    /// The position of each bill, by its id.
    positions: HashMap<Uuid, usize>,
    /// By the number of the event that delivered it.
    files: Vec<(i64, File)>,
}

impl Ledger {
    pub const ACTIONS: [Action; 4] =
        [Action::BillsAdded, Action::BillRemoved, Action::SpendMatched, Action::MatchRemoved];

    pub fn apply(&mut self, seq: i64, at: OffsetDateTime, event: Event) {
        self.moments.push((seq, at));
        let EventKind::General(details) = event.kind else { return };
        let by = event.actor.map(|actor| actor.name).unwrap_or_default();
        match *details {
            GeneralEvent::BillsAdded(Delivery { file, bills }) => {
                for bill in bills {
                    bill.replaced().for_each(|id| self.end_bill(id, (seq, at)));
                    self.positions.insert(bill.id, self.bills.len());
                    self.bills.push(Entered { item: bill, seq, at, by: by.clone(), ended: None });
                }
                self.files.push((seq, file));
            }
            GeneralEvent::BillRemoved(removal) => {
                self.end_bill(removal.bill_id, (seq, at));
                self.reopen_days(removal.bill_id);
            }
            GeneralEvent::SpendMatched(item) => self.matches.push(Entered { item, seq, at, by, ended: None }),
            GeneralEvent::MatchRemoved(removal) => self.matches.end(removal.match_id, (seq, at)),
            _ => {}
        }
    }

    /// With an event that is not in the log yet, and so has no number of its own.
    pub fn with(&self, event: Event, now: OffsetDateTime) -> Self {
        let mut after = self.clone();
        after.apply(self.moments.last().map_or(1, |(seq, _)| seq + 1), now, event);
        after
    }

    fn end_bill(&mut self, id: Uuid, moment: LogPlace) {
        if let Some(&at) = self.positions.get(&id) {
            self.bills[at].ended = Some(moment);
        }
    }

    /// What a removed bill had replaced does not come back, so earlier bills no longer speak for its days.
    fn reopen_days(&mut self, id: Uuid) {
        let Some(&at) = self.positions.get(&id) else { return };
        let removed = self.bills[at].item.clone();
        for Entered { item: earlier, .. } in self.bills[..at].iter_mut().filter(|it| it.is_in_force()) {
            let meets = removed.speaks_for_sub_account_of(earlier) || earlier.speaks_for_sub_account_of(&removed);
            if meets && earlier.statement() == removed.statement() {
                earlier.holes.extend(removed.days_reached());
            }
        }
    }

    pub fn entered_in_force(&self) -> impl DoubleEndedIterator<Item = &Entered<Bill>> {
        self.bills.iter().filter(|bill| bill.is_in_force())
    }

    pub fn bills_in_force(&self) -> impl Iterator<Item = &Bill> {
        self.entered_in_force().map(|bill| &bill.item)
    }

    /// Every bill that no later one has replaced: those in force, and those that were removed.
    pub fn latest_deliveries(&self) -> Vec<&Entered<Bill>> {
        let replaced: HashSet<_> = self.bills.iter().flat_map(|bill| bill.item.replaced()).collect();
        self.bills.iter().filter(|bill| !replaced.contains(&bill.item.id)).collect()
    }

    pub fn bill(&self, id: Uuid) -> Option<&Entered<Bill>> {
        self.positions.get(&id).map(|&at| &self.bills[at])
    }

    /// With the time of one of its events.
    pub fn moment(&self, seq: i64) -> Option<LogPlace> {
        self.moments.binary_search_by_key(&seq, |&(seq, _)| seq).ok().map(|at| self.moments[at])
    }

    pub fn file_of(&self, bill: &Entered<Bill>) -> Option<&File> {
        self.files.binary_search_by_key(&bill.seq, |(seq, _)| *seq).ok().map(|at| &self.files[at].1)
    }

    /// The ids of all statements.
    pub fn statements(&self) -> impl Iterator<Item = Uuid> {
        self.bills.iter().filter(|bill| bill.item.statement() == bill.item.id).map(|bill| bill.item.id)
    }

    pub fn bills_of(&self, statement: Uuid) -> Vec<&Entered<Bill>> {
        self.bills.iter().filter(|bill| bill.item.statement() == statement).collect()
    }

    /// The statement that a new export's bill belongs to.
    pub fn statement_for(&self, bill: &Bill) -> Uuid {
        self.bills.iter().rfind(|it| bill.is_delivery_of(&it.item)).map_or(bill.id, |it| it.item.statement())
    }

    /// A warning that a bill may repeat another, if it is the first of an invoice and an export to meet on a day.
    pub fn overlap_warning(&self, bill: &Bill, names: &ProviderNames) -> Option<String> {
        let meet = |one: &Bill, other: &Bill| {
            one.is_invoice() != other.is_invoice()
                && one.charged.zip(other.charged).is_some_and(|(ours, theirs)| ours.overlap(theirs).is_some())
                && names.are_same(&one.provider, &other.provider)
        };
        // Whoever added the bill's earlier delivery, or last month's, has been asked.
        let alike = |it: &&Bill| it.id != bill.id && (!bill.is_invoice() || bill.is_delivery_of(it));
        let is_known = |other: &Bill| self.bills.iter().map(|it| &it.item).filter(alike).any(|it| meet(it, other));
        let other = self.bills_in_force().find(|other| meet(bill, other) && !is_known(other))?;
        Some(format!("The bill of {} has some of the same days. Whatever is in both counts twice", other.describe()))
    }

    /// What an export's bill means beside those of its statement.
    pub fn outcome(&self, bill: &Bill, revision: &Revision<'_>, file: &File, handling: Handling) -> Outcome {
        let earlier = self.bills_of(self.statement_for(bill));
        let speaking = earlier.iter().filter(|it| it.is_in_force() && it.item.speaks_for_sub_account_of(bill));
        let reached: Vec<_> = speaking.flat_map(|it| it.item.days_reached()).collect();
        if revision.changes_nothing() && Span::without_all(bill.days_reached(), &reached).is_empty() {
            return Outcome::Unchanged;
        }
        let replaced = revision.replaced();
        let is_this_file = |it: &&Entered<Bill>| self.file_of(it).is_some_and(|theirs| theirs.sha256 == file.sha256);
        let is_removed = |it: &&Entered<Bill>| {
            !it.is_in_force() && earlier.iter().all(|other| other.item.replaced().all(|id| id != it.item.id))
        };
        // After a removal, sending a file again is the way to get its lines back.
        let was_sent = earlier.iter().rev().take_while(|it| !is_removed(it)).any(is_this_file);
        match &revision.larger {
            _ if was_sent && handling == Handling::Usual && !replaced.is_empty() => Outcome::SentBefore,
            Some(larger) => Outcome::Shrinks(larger.clone()),
            None if replaced.is_empty() => Outcome::New,
            None => Outcome::Replaces(replaced),
        }
    }

    /// An export's bill, with its statement and with the bills of which it leaves nothing.
    pub fn place(&self, bill: &Bill, revision: &Revision<'_>) -> Result<Bill, Refusal> {
        if let Some((_, (most, what))) =
            revision.size().into_iter().zip(MAX_STATEMENT).find(|(size, (most, _))| size > most)
        {
            let (name, most) = (bill.name(), format_number(most.into()));
            let message =
                format!("The bills of {name} would hold more than {most} {what} for one period, which is the most");
            return Err(ValidationErrors::at("file", message).into());
        }
        let statement = self.statement_for(bill);
        let holders = revision.other_holders();
        let mut earlier = self.bills_of(statement);
        earlier.retain(|it| it.is_in_force() && !holders.contains(&it.seq) && bill.reaches_all_of(&it.item));
        let mut placed = Bill { statement: Some(statement), ..bill.clone() };
        placed.replace(earlier.iter().rev().map(|it| it.item.id));
        Ok(placed)
    }

    /// The event for the bills of one file, each with its outcome.
    pub fn deliver(file: File, bills: Vec<(Bill, Outcome)>, context: &Context<'_>) -> Result<Event, Refusal> {
        let actor = context.require(Permission::Write)?;
        let sentences = bills.iter().map(|(bill, outcome)| match outcome {
            Outcome::Replaces(earlier) | Outcome::Shrinks(earlier) => {
                format!("{} in place of {earlier}", bill.describe())
            }
            _ => bill.describe(),
        });
        let summary = format!("Added the bill of {}", shortened(&words::list(sentences), TEXT_LENGTH));
        let delivery = Delivery { file, bills: bills.into_iter().map(|(bill, _)| bill).collect() };
        Ok(Event::general(GeneralEvent::BillsAdded(delivery), Some(actor), summary))
    }

    /// None if it is not in force, as after a double click.
    pub fn remove_bill(&self, id: Uuid, reason: &str, context: &Context<'_>) -> Result<Option<Event>, Refusal> {
        let actor = context.require(Permission::Write)?;
        if comparison_key(reason).is_empty() {
            return Err(ValidationErrors::at("reason", "Say why this bill should not count").into());
        }
        let reason = one_line(reason, TEXT_LENGTH);
        Ok(self.bills_in_force().find(|bill| bill.id == id).map(|bill| {
            let summary = format!("Removed the bill of {}{}", bill.describe(), because(&reason));
            Event::general(GeneralEvent::BillRemoved(BillRemoval { bill_id: id, reason }), Some(actor), summary)
        }))
    }

    /// None if the same match is in force.
    pub fn add_match(&self, new: Match, context: &Context<'_>) -> Result<Option<Event>, Refusal> {
        let actor = context.require(Permission::Write)?;
        let (required, other) = match &new.selector {
            Selector::Resource { id } | Selector::Commitment { id } => (id.as_str(), ""),
            Selector::Tag { key, value } => (key.as_str(), value.as_str()),
            Selector::Account { provider, id } => (provider.as_str(), id.as_str()),
        };
        if required.is_empty() || [required, other].iter().any(|text| one_line(text, TEXT_LENGTH) != *text) {
            return Err(ValidationErrors::at("selector", "Give what to match by, exactly as a bill has it").into());
        }
        if self.matches.find(&new.selector, new.number).is_some() {
            return Ok(None);
        }
        if self.matches.in_force().count() >= MAX_MATCHES {
            let message = format!("There are {MAX_MATCHES} matches, which is the most. Tag the machines instead.");
            return Err(Refusal::WrongState(message));
        }
        let summary = format!("Matched the spend of {} to {}", new.selector, new.number);
        Ok(Some(Event::general(GeneralEvent::SpendMatched(new), Some(actor), summary)))
    }

    pub fn remove_match(&self, id: Uuid, context: &Context<'_>) -> Result<Option<Event>, Refusal> {
        let actor = context.require(Permission::Write)?;
        Ok(self.matches.in_force().find(|it| it.id == id).map(|it| {
            let summary = format!("Removed the match of {} to {}", it.selector, it.number);
            Event::general(GeneralEvent::MatchRemoved(MatchRemoval { match_id: id }), Some(actor), summary)
        }))
    }
}
