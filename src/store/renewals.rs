//! Which evaluation renews which rental, and what each of the two does to the other.

use sqlx::{AssertSqlSafe, PgExecutor, types::Json};
use uuid::Uuid;

use super::{
    Result, Store, records,
    spend::Books,
    writer::{self, IdempotencyKey, Writer},
};
use crate::domain::{
    access::{Account, Permission},
    event::Actor,
    listed::Listed,
    record::{Number, Record, Refusal},
    rental::{Actuals, CopyKind},
};

/// A renewal that is approved, or can still be.
const UNDER_WAY: &str = "phase IS DISTINCT FROM 'cancelled'";
/// A renewal that is still on its way to a first decision.
const UNDECIDED: &str = "decision <> 'rent'";

/// The latest few, without those that were withdrawn.
pub async fn of(store: &Store, rental: &Record) -> Result<Vec<Listed>> {
    let lines = sqlx::query_scalar(
        "SELECT line FROM renewals JOIN evaluations ON number = renewal
         WHERE rental = $1 AND state <> 'withdrawn' AND line IS NOT NULL ORDER BY renewal DESC LIMIT 5",
    );
    let lines = lines.bind(rental.number).fetch_all(store).await?;
    Ok(lines.into_iter().map(|Json(line)| line).collect())
}

/// The draft that a request to renew or to copy leads to.
pub struct NextDraft {
    pub number: Number,
    /// An earlier request made it, and it has no decision yet.
    pub was_open: bool,
}

/// Starts a new evaluation from this one. A rental has one open renewal at most, so renewing again leads to that.
pub async fn copy(
    store: &Store,
    account: &Account,
    source: &Record,
    kind: CopyKind,
    key: Option<IdempotencyKey>,
) -> Result<NextDraft> {
    if kind == CopyKind::Renewal {
        return start(store, account, source, key).await;
    }
    let (content, origin) = source.copy_with(kind, billed(store, source).await?.as_ref())?;
    let copy = writer::create(store, account.id, content, Some(origin), key).await?;
    Ok(NextDraft { number: copy.number, was_open: false })
}

/// Makes the draft of the next term, unless one is open already.
///
/// Once one is approved, another is made only while a row still waits for its renewal.
async fn start(store: &Store, account: &Account, rental: &Record, key: Option<IdempotencyKey>) -> Result<NextDraft> {
    let billed = billed(store, rental).await?;
    let mut writer = Writer::begin(store, account.id).await?;
    if let Some(number) = writer.repeat_of(key).await? {
        return Ok(NextDraft { number, was_open: false });
    }
    // Under the rental's lock, so that two leads who renew at once get one draft.
    let rental = writer.lock(rental.number).await?;
    let draft = match latest(writer.tx(), rental.number, UNDECIDED).await? {
        Some(number) => {
            writer.remember(key, number).await?;
            NextDraft { number, was_open: true }
        }
        None => {
            if !rental.has_open_renewal_duty()
                && let Some(next) = latest(writer.tx(), rental.number, UNDER_WAY).await?
            {
                let sentence = format!(
                    "{next} is approved as the next term of {}. Renew {next} to go on after it.",
                    rental.number
                );
                return Err(Refusal::WrongState(sentence).into());
            }
            let (content, origin) = rental.copy_with(CopyKind::Renewal, billed.as_ref())?;
            NextDraft { number: writer.create(content, Some(origin), key).await?.number, was_open: false }
        }
    };
    writer.commit().await?;
    Ok(draft)
}

/// After a lead has chosen to renew: the draft of the next term, which is made unless there is one.
///
/// None if the rental waits for no next term, or if whoever chose cannot write one.
pub async fn open_next_term(store: &Store, account: &Account, rental: &Record) -> Result<Option<Number>> {
    if !rental.awaits_next_term() || !account.may(Permission::Write) {
        return Ok(None);
    }
    let billed = billed(store, rental).await?;
    let mut writer = Writer::begin(store, account.id).await?;
    // Under the rental's lock, so that two leads who choose at once get one draft.
    let rental = writer.lock(rental.number).await?;
    if let Some(number) = latest(writer.tx(), rental.number, UNDER_WAY).await? {
        let next = records::find(writer.tx(), number).await?;
        let actor = Actor::using(account, Permission::Write);
        writer.follow_next_term(rental.number, &next, &actor).await?;
        writer.commit().await?;
        return Ok(Some(number));
    }
    let (content, origin) = rental.copy_with(CopyKind::Renewal, billed.as_ref())?;
    let draft = writer.create(content, Some(origin), None).await?;
    writer.commit().await?;
    Ok(Some(draft.number))
}

/// Settles the stops that a next term has taken over. It is nobody's act, so it is in the app's own name.
pub async fn end_terms_taken_over(store: &Store, number: Number) -> Result<Record> {
    let app =
        Account { id: Uuid::nil(), email: String::new(), name: "rentgate".into(), roles: [].into(), active: true };
    let mut writer = Writer::begin_by_link(store, &app).await?;
    let mut rental = writer.lock(number).await?;
    let executed = rental.end_terms_taken_over(&writer.context())?;
    writer.save(&rental, executed).await?;
    writer.commit().await?;
    Ok(rental)
}

async fn billed(store: &Store, rental: &Record) -> Result<Option<Actuals>> {
    Ok(Books::now(store).await?.of_record(rental).await?.billed_actuals())
}

/// Of the renewals that were neither withdrawn nor declined, the latest that meets this condition.
async fn latest(executor: impl PgExecutor<'_>, rental: Number, condition: &'static str) -> Result<Option<Number>> {
    let latest = sqlx::query_scalar(AssertSqlSafe(format!(
        "SELECT number FROM renewals JOIN evaluations ON number = renewal
         WHERE rental = $1 AND state NOT IN ('withdrawn', 'declined') AND {condition} ORDER BY renewal DESC LIMIT 1"
    )));
    Ok(latest.bind(rental).fetch_optional(executor).await?)
}
