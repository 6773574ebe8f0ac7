//! The write path. Pages, the API, imports and the demo all change records through a [`Writer`].

use sqlx::PgConnection;
use time::Duration;
use uuid::Uuid;

use super::{
    Result, Store, Transaction, accounts, budgets, duties, equivalents,
    locks::Lock,
    log::{self, Logged},
    noes,
    projection::Rows,
    records, references,
};
use crate::{
    domain::{
        access::Account,
        evaluation::Evaluation,
        event::{Action, Actor, Event},
        gate::Verdict,
        organisation::Organisation,
        record::{Command, Context, Executed, Number, Origin, Record},
        rental::Directory,
        validation::ValidationErrors,
    },
    hash::Hash,
};

pub(super) const REMEMBER_REQUESTS: Duration = Duration::days(7);

/// Names a request, so that sending it again gives the same record and records nothing more.
#[derive(Debug, Clone, Copy)]
pub struct IdempotencyKey {
    pub key: Hash,
    pub body: Hash,
    /// The form that it came from. Only what that sent last is a double click: after Back, a person may mean an
    /// earlier answer again.
    pub form: Option<Hash>,
}

/// A record after a command.
pub struct Changed {
    pub record: Record,
    /// What the gate said of the change. None if the command changed nothing, or was a repeat.
    pub verdict: Option<Verdict>,
}

/// One transaction in one account's name. Dropping it undoes everything.
pub struct Writer {
    tx: Transaction,
    store: Store,
    account: Account,
    organisation: Organisation,
    events: Vec<Event>,
}

impl Writer {
    /// Roles and settings are read afresh, and cannot change until this ends.
    pub async fn begin(store: &Store, account_id: Uuid) -> Result<Self> {
        let mut tx = store.pool.begin_with(accounts::BEGIN_UNDER_SETTINGS).await?;
        let accounts::Member { account, organisation } = accounts::member(&mut *tx, account_id).await?;
        Ok(Self { tx, store: store.clone(), account, organisation, events: Vec::new() })
    }

    /// For the holder of a link, who has no account to read.
    pub(super) async fn begin_by_link(store: &Store, holder: &Account) -> Result<Self> {
        let mut tx = store.pool.begin_with(accounts::BEGIN_UNDER_SETTINGS).await?;
        let organisation = super::organisation::read(&mut *tx).await?;
        Ok(Self { tx, store: store.clone(), account: holder.clone(), organisation, events: Vec::new() })
    }

    /// For rows that must be written with the record or not at all.
    pub fn tx(&mut self) -> &mut PgConnection {
        &mut self.tx
    }

    pub fn context(&self) -> Context<'_> {
        Context { account: &self.account, organisation: &self.organisation, now: self.store.now() }
    }

    pub async fn create(
        &mut self,
        content: Evaluation,
        origin: Option<Origin>,
        key: Option<IdempotencyKey>,
    ) -> Result<Record> {
        if let Some(number) = self.repeat_of(key).await? {
            return records::find(&mut *self.tx, number).await;
        }
        let number = self.next_number().await?;
        let source = match origin.as_ref().and_then(|origin| origin.evaluation_id) {
            Some(id) => records::read_many(&mut *self.tx, &[id]).await?.pop(),
            None => None,
        };
        let (mut record, created) =
            Record::create_from(source.as_ref(), Uuid::now_v7(), number, content, origin, &self.context())?;
        let carried = source.map(|source| record.carry_over(&source, &self.context())).transpose()?.flatten();
        self.save(&record, [created].into_iter().chain(carried).collect()).await?;
        self.remember(key, record.number).await?;
        noes::inform(&mut *self.tx, &mut record).await?;
        Ok(record)
    }

    pub(super) async fn next_number(&mut self) -> Result<Number> {
        Ok(sqlx::query_scalar("SELECT nextval('evaluation_numbers')").fetch_one(&mut *self.tx).await?)
    }

    /// The record as it is now, which nobody else can change until this ends.
    pub async fn lock(&mut self, number: Number) -> Result<Record> {
        // Apart from the read, whose subqueries would not see the version of a writer that it had waited for.
        sqlx::query("SELECT FROM evaluations WHERE number = $1 FOR NO KEY UPDATE")
            .bind(number)
            .execute(&mut *self.tx)
            .await?;
        let mut record = records::find(&mut *self.tx, number).await?;
        record.pose_questions(&self.organisation.policy);
        Ok(record)
    }

    pub async fn change(&mut self, number: Number, command: Command, key: Option<IdempotencyKey>) -> Result<Changed> {
        if self.repeat_of(key).await?.is_some() {
            return Ok(Changed { record: records::find(&mut *self.tx, number).await?, verdict: None });
        }
        let changed = self.change_in_turn(number, [command]).await?;
        if changed.verdict.is_some() {
            self.remember(key, number).await?;
        }
        Ok(changed)
    }

    /// Each command gets its own event, and its own version if it changes the content.
    pub async fn change_in_turn(
        &mut self,
        number: Number,
        commands: impl IntoIterator<Item = Command>,
    ) -> Result<Changed> {
        let commands = Vec::from_iter(commands);
        if commands.iter().any(|command| matches!(command, Command::Approve { .. })) {
            Lock::Noes.share(&mut self.tx).await?;
        }
        let mut record = self.lock(number).await?;
        let mut executed = Vec::new();
        for command in commands {
            if matches!(command, Command::Approve { .. } | Command::Decline { .. } | Command::Ask(_)) {
                noes::inform(&mut *self.tx, &mut record).await?;
            }
            if matches!(command, Command::Approve { .. }) {
                executed.extend(record.say_yes_by_signing(&self.context())?);
            }
            let mut directory = match command.needs_directory() {
                true => duties::directory(&mut *self.tx, &record).await?,
                false => Directory::default(),
            };
            if command.needs_reviewers() {
                directory.reviewers = accounts::reviewers(&mut *self.tx).await?;
                directory.resets_shown_to = super::links::resets_shown_to(&mut *self.tx, self.account.id).await?;
                directory.inviters = super::links::inviters(&mut *self.tx, self.account.id).await?;
            }
            if command.needs_budgets() {
                let uncommitted = self.events.iter().filter_map(|event| Some(event.update()?.after.number)).collect();
                let policy = &self.organisation.policy;
                record.others_take =
                    budgets::lock_for_decision(&self.store, &mut self.tx, policy, number, uncommitted).await?;
            }
            if let Some(reference) = command.first_reference(&record, &self.context()) {
                let is_free = references::is_free(&mut self.tx, &reference, number).await?;
                directory.free_reference = is_free.then_some(reference);
            }
            let Some(done) = record.execute(command, &self.context(), &directory)? else { continue };
            let follow_up = record.end_amendment(&done.event, &self.context())?;
            executed.push(done);
            executed.extend(follow_up);
        }
        let renewed = rental_renewed_by(&record, &executed);
        let mut verdict = self.save(&record, executed).await?;
        if let Some((rental, actor)) = renewed {
            self.follow_next_term(rental, &record, &actor).await?;
        }
        // A change can bring the record within reach of other noes.
        noes::inform(&mut *self.tx, &mut record).await?;
        if verdict.is_some() && !record.noes_elsewhere.is_empty() {
            verdict = Some(record.verdict(&self.context()));
        }
        Ok(Changed { record, verdict })
    }

    pub(super) async fn follow_next_term(&mut self, rental: Number, next: &Record, actor: &Actor) -> Result<()> {
        let names = equivalents::provider_names(self.tx()).await?;
        let mut rental = self.lock(rental).await?;
        let executed = rental.follow_next_term(next, &names, actor, &self.context())?;
        self.save(&rental, executed).await?;
        Ok(())
    }

    /// Adds an event that is about no single record, such as an import as a whole.
    pub fn note(&mut self, event: Event) {
        self.events.push(event);
    }

    pub async fn commit(mut self) -> Result<()> {
        let places = log::append(&mut self.tx, self.store.now(), &self.events).await?;
        let mut rows = Rows::default();
        for (event, (seq, at)) in self.events.into_iter().zip(places) {
            rows.add_event(&Logged { seq, at, event });
        }
        rows.save_events(&mut self.tx).await?;
        Ok(self.tx.commit().await?)
    }

    /// Commits, and gives the record back ready to be shown.
    async fn commit_and_inform(mut self, mut record: Record) -> Result<Record> {
        let store = self.store.clone();
        let policy = std::mem::take(&mut self.organisation.policy);
        self.commit().await?;
        budgets::inform(&store, &policy, &mut record).await?;
        Ok(record)
    }

    /// Until this ends, holds up any other request with this key.
    pub(super) async fn wait_for_request(&mut self, key: Hash) -> Result<()> {
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(1, hashtext(encode($1, 'hex')))").bind(key);
        lock.execute(&mut *self.tx).await?;
        Ok(())
    }

    /// The record of an earlier request with this key, waiting for it if it is still under way.
    pub(super) async fn repeat_of(&mut self, key: Option<IdempotencyKey>) -> Result<Option<Number>> {
        let Some(request) = key else { return Ok(None) };
        self.wait_for_request(request.key).await?;
        let earlier =
            sqlx::query_as("SELECT body_sha256, number FROM requests WHERE account_id = $1 AND key_sha256 = $2");
        match earlier.bind(self.account.id).bind(request.key).fetch_optional(&mut *self.tx).await? {
            Some::<(Hash, Number)>((body, _)) if body != request.body => {
                Err(ValidationErrors::at("Idempotency-Key", "This key was already used for a different request").into())
            }
            earlier => Ok(earlier.map(|(_, number)| number)),
        }
    }

    pub(super) async fn remember(&mut self, key: Option<IdempotencyKey>, number: Number) -> Result<()> {
        let Some(request) = key else { return Ok(()) };
        sqlx::query(
            "WITH earlier AS (DELETE FROM requests WHERE account_id = $1 AND form_sha256 = $6)
             INSERT INTO requests (account_id, key_sha256, body_sha256, number, expires_at, form_sha256)
             VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(self.account.id)
        .bind(request.key)
        .bind(request.body)
        .bind(number)
        .bind(self.store.now() + REMEMBER_REQUESTS)
        .bind(request.form)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    /// Writes the new versions and the derived rows, and keeps the events for the commit. Gives the last verdict.
    pub(super) async fn save(&mut self, record: &Record, executed: Vec<Executed>) -> Result<Option<Verdict>> {
        if executed.is_empty() {
            return Ok(None);
        }
        let mut rows = Rows::default();
        let mut versions = Vec::new();
        let mut last_verdict = None;
        rows.add_record(record);
        for Executed { event, version, verdict } in executed {
            versions.extend(version);
            last_verdict = Some(verdict);
            self.events.push(event);
        }
        // In this order, since a version refers to its record.
        rows.save_records(&mut self.tx).await?;
        self.save_versions(record, versions).await?;
        Ok(last_verdict)
    }

    /// `versions` end with the record's current one.
    async fn save_versions(&mut self, record: &Record, versions: Vec<String>) -> Result<()> {
        if versions.is_empty() {
            return Ok(());
        }
        sqlx::query(
            "INSERT INTO versions (evaluation_id, version, content)
             SELECT $1, $2 - cardinality($3::text[]) + position, content
             FROM unnest($3::text[]) WITH ORDINALITY AS new (content, position)",
        )
        .bind(record.id)
        .bind(record.state.version)
        .bind(versions)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }
}

/// If the record is the next term of a rental and has just been approved or cancelled: that rental, and who did it.
fn rental_renewed_by(record: &Record, executed: &[Executed]) -> Option<(Number, Actor)> {
    let is_decision = |done: &&Executed| matches!(done.event.action(), Action::Approved | Action::RentalCancelled);
    record.state.renews.zip(executed.iter().rfind(is_decision)?.event.actor.clone())
}

/// Creates one record, in a transaction of its own.
pub async fn create(
    store: &Store,
    account_id: Uuid,
    content: Evaluation,
    origin: Option<Origin>,
    key: Option<IdempotencyKey>,
) -> Result<Record> {
    let mut writer = Writer::begin(store, account_id).await?;
    let record = writer.create(content, origin, key).await?;
    writer.commit_and_inform(record).await
}

/// Executes one command, in a transaction of its own.
pub async fn change(
    store: &Store,
    account_id: Uuid,
    number: Number,
    command: Command,
    key: Option<IdempotencyKey>,
) -> Result<Record> {
    if command.needs_budgets() {
        budgets::catch_up(store).await?;
    }
    let mut writer = Writer::begin(store, account_id).await?;
    let record = writer.change(number, command, key).await?.record;
    writer.commit_and_inform(record).await
}
