//! Erasing: the one way in which stored history changes. It is one transaction, so it leaves all or nothing.
//!
//! The history is searched first, while everyone keeps working. Writers wait only while what was found is rewritten.

mod accounts;
mod bills;
mod changes;
mod cursor;
mod events;
mod files;
mod records;
mod redraft;
mod search;
mod tables;

use std::fmt;

use futures_util::future::try_join;
use sqlx::PgConnection;
use tokio::sync::mpsc;
use uuid::Uuid;

pub use self::files::is_erased as is_file_erased;
use self::{accounts::Subject, redraft::Redraft, search::Found};
use super::{Result, Store, Transaction, accounts::Administration, ledger, locks::Lock, log};
use crate::domain::{
    erasure::{Eraser, Target, Unerasable, checked_reason},
    event::{Action, Actor, Erasure, ErasureKind, Event, GeneralEvent},
    record::Refusal,
    text::count,
    validation::ValidationErrors,
};

/// Limits that an operator has set for the app's short statements would cut an erasure off.
const NO_TIME_LIMITS: &str =
    "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = 0";

/// How many changes may wait to be saved.
const CHANGES_AHEAD: usize = 4;

/// What an erasure touches. It holds no content, since an admin may not read evaluations.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Places {
    pub records: usize,
    pub events: usize,
    pub versions: usize,
    pub bill_lines: usize,
    /// Accounts, settings, messages, rows of registers and the like.
    pub other_rows: usize,
    pub files: usize,
    /// The SHA-256 of each attached file that holds the text as well. A file is erased only as a whole.
    pub files_with_the_text: Vec<String>,
}

impl Places {
    pub fn total(&self) -> usize {
        self.events + self.versions + self.bill_lines + self.other_rows + self.files
    }
}

/// `7 places: 4 events and 3 versions, in 2 records`.
impl fmt::Display for Places {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.events, "event"),
            (self.versions, "version"),
            (self.bill_lines, "bill line"),
            (self.other_rows, "other row"),
            (self.files, "file"),
        ];
        let kinds = kinds.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
        write!(out, "{} ({})", count(self.total(), "place"), Vec::from_iter(kinds).join(", "))?;
        if self.records > 0 {
            write!(out, ", in {}", count(self.records, "record"))?;
        }
        Ok(())
    }
}

/// Rewrites the rows outside the history, where they stand.
struct Rewrite<'a> {
    tx: &'a mut PgConnection,
    eraser: &'a mut Eraser,
    /// It counts, and writes nothing.
    is_trial: bool,
    rows: usize,
}

impl<'a> Rewrite<'a> {
    fn new(tx: &'a mut PgConnection, eraser: &'a mut Eraser) -> Self {
        Self { tx, eraser, is_trial: false, rows: 0 }
    }

    fn trial(tx: &'a mut PgConnection, eraser: &'a mut Eraser) -> Self {
        Self { is_trial: true, ..Self::new(tx, eraser) }
    }
}

/// What is to be erased, once the history has been searched for it.
enum Plan {
    Words { eraser: Box<Eraser>, found: Box<Found>, subject: Option<Subject> },
    Files(Vec<Uuid>),
}

async fn plan(tx: &mut PgConnection, target: &Target) -> Result<Plan> {
    target.validate()?;
    let (mut eraser, subject) = match target {
        Target::Text(text) => (Eraser::of_text(text), None),
        Target::Person { email, names } => {
            let subject = Subject::find(tx, email.as_deref(), names).await?;
            (subject.eraser(), Some(subject))
        }
        Target::File(named) => return Ok(Plan::Files(files::find(tx, named).await?)),
    };
    let mut found = Found::default();
    found.search(tx, &mut eraser).await?;
    Ok(Plan::Words { eraser: eraser.into(), found: found.into(), subject })
}

async fn begin_reading(store: &Store) -> Result<Transaction> {
    let mut tx = store.begin().await?;
    sqlx::raw_sql(NO_TIME_LIMITS).execute(&mut *tx).await?;
    Ok(tx)
}

/// How many places erasing this would touch. It changes nothing, and refuses what [`erase`] would.
pub async fn preview(store: &Store, target: &Target) -> Result<Places> {
    let mut tx = begin_reading(store).await?;
    let places = match plan(&mut tx, target).await? {
        Plan::Files(files) => Places { files: files.len(), ..Places::default() },
        Plan::Words { mut eraser, found, subject } => {
            let accounts = Rewrite::trial(&mut tx, &mut eraser).accounts(subject.as_ref()).await?;
            let history = Redraft::new(&mut tx, &mut eraser, None).history(&found).await?;
            Places { other_rows: accounts + Rewrite::trial(&mut tx, &mut eraser).tables().await?, ..history }
        }
    };
    Ok(Places { files_with_the_text: files::holding(&mut tx, target).await?, ..places })
}

/// In the name of this admin, or of the command line. If it is nowhere, nothing is written and no place is counted.
pub async fn erase(store: &Store, admin_id: Option<Uuid>, target: &Target, reason: &str) -> Result<Places> {
    let reason = checked_reason(reason)?;
    let mut reading = begin_reading(store).await?;
    let plan = plan(&mut reading, target).await?;
    let files_with_the_text = files::holding(&mut reading, target).await?;
    // Before any other lock, since the background work may need those to finish. It lasts until `reading` is dropped.
    Lock::Erasure.take(&mut reading).await?;

    let mut administration = match admin_id {
        Some(id) => Administration::begin_as(store, id).await?,
        None => Administration::begin(store).await?,
    };
    stop_all_writers(administration.tx()).await?;
    let kind = target.kind();
    let number = next_number(administration.tx(), kind).await?;
    let erasure = Erasure { kind, number, reason, files: Vec::new() };
    let places = match plan {
        Plan::Files(files) => erase_files(&mut administration, Erasure { files, ..erasure }).await?,
        Plan::Words { mut eraser, found, subject } => {
            erase_words(&mut administration, &mut reading, erasure, &mut eraser, *found, subject).await?
        }
    };
    if places.total() > 0 {
        // A file that is being looked at may be packed, so nobody can tell what it holds.
        sqlx::query("DELETE FROM uploads").execute(administration.tx()).await?;
        administration.commit().await?;
    }
    Ok(Places { files_with_the_text, ..places })
}

async fn erase_words(
    administration: &mut Administration,
    reading: &mut PgConnection,
    mut erasure: Erasure,
    eraser: &mut Eraser,
    mut found: Found,
    subject: Option<Subject>,
) -> Result<Places> {
    erasure.number = subject.as_ref().and_then(Subject::earlier_number).unwrap_or(erasure.number);
    eraser.number = erasure.number;
    found.search(administration.tx(), eraser).await?;
    // The reason may repeat what is erased, and an admin may erase themselves.
    erasure.reason = eraser.erase_in_prose(&erasure.reason).unwrap_or(erasure.reason);
    if let Some(actor) = &mut administration.actor {
        accounts::erase_in_actor(eraser, subject.as_ref(), actor);
    }
    let now = administration.store.now();
    log::append(&mut administration.tx, now, &[event(erasure, administration.actor.clone())]).await?;

    let tx = administration.tx();
    let accounts = Rewrite::new(tx, eraser).accounts(subject.as_ref()).await?;
    let (sender, receiver) = mpsc::channel(CHANGES_AHEAD);
    let redraft = Redraft::new(reading, eraser, Some(sender));
    let (history, ()) = try_join(redraft.history(&found), changes::save_all(tx, now, receiver)).await?;
    let places = Places { other_rows: accounts + Rewrite::new(tx, eraser).tables().await?, ..history };
    if places.bill_lines > 0 {
        ledger::sums::rebuild(tx).await?;
    }
    accounts::check(tx).await?;
    if let Some(subject) = subject {
        subject.end_access(administration, eraser.number).await?;
    }
    Ok(places)
}

async fn erase_files(administration: &mut Administration, mut erasure: Erasure) -> Result<Places> {
    erasure.files = files::delete(administration.tx(), &erasure.files).await?;
    let places = Places { files: erasure.files.len(), ..Places::default() };
    administration.events.push(event(erasure, administration.actor.clone()));
    Ok(places)
}

fn event(erasure: Erasure, actor: Option<Actor>) -> Event {
    let what = match erasure.kind {
        ErasureKind::Text => "a text".into(),
        ErasureKind::Person => format!("a person, who is now called Erased person {}", erasure.number),
        ErasureKind::File => "a file, and kept its name and hash".into(),
    };
    let summary = format!("Erased {what}: {}", erasure.reason);
    Event::general(GeneralEvent::Erased(erasure), actor, summary)
}

/// An [`Administration`] already keeps out whoever changes a record. This adds the exports.
async fn stop_all_writers(tx: &mut PgConnection) -> Result<()> {
    sqlx::raw_sql(NO_TIME_LIMITS).execute(&mut *tx).await?;
    sqlx::raw_sql("SELECT FROM log_head FOR UPDATE").execute(tx).await?;
    Ok(())
}

/// Holds erasures off until it is dropped, for work that reads words and then stores them again in a message.
/// None while an erasure is under way.
pub async fn hold_off(store: &Store) -> Result<Option<Transaction>> {
    let mut tx = store.pool.begin_with("BEGIN READ ONLY").await?;
    Ok(Lock::Erasure.try_to_share(&mut tx).await?.then_some(tx))
}

/// Whether anything has been erased since this event.
pub async fn has_happened_since(store: &Store, seq: i64) -> Result<bool> {
    let exists = "SELECT EXISTS (SELECT FROM events WHERE evaluation_id IS NULL AND action = $1 AND seq > $2)";
    Ok(sqlx::query_scalar(exists).bind(Action::Erased.name()).bind(seq).fetch_one(store).await?)
}

async fn next_number(tx: &mut PgConnection, kind: ErasureKind) -> Result<u32> {
    let last = sqlx::query_scalar::<_, Option<i32>>(
        "SELECT max((body::json #>> '{details,number}')::integer) FROM events
         WHERE evaluation_id IS NULL AND action = $1 AND body::json #>> '{details,kind}' = $2",
    );
    let last = last.bind(Action::Erased.name()).bind(kind.key()).fetch_one(tx).await?;
    Ok(last.unwrap_or(0).unsigned_abs() + 1)
}

/// Called in long loops, so that pages are served and changes are saved meanwhile.
async fn let_others_run() {
    tokio::task::coop::consume_budget().await;
}

/// `place` is where it stands, such as `event 12`.
fn refusal(place: impl fmt::Display, cause: Unerasable) -> super::Error {
    let advice = match cause {
        Unerasable::Damaged => "`rentgate verify --database` says what is wrong",
        Unerasable::NotOnlyWords => "Try a longer text, with more of the words around it",
    };
    Refusal::WrongState(format!("Nothing was erased. It is in {place}, where {cause}. {advice}.")).into()
}

fn invalid(path: &str, message: impl Into<String>) -> super::Error {
    ValidationErrors::at(path, message).into()
}
