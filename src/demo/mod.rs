//! Made-up people and records for `rentgate demo`, written through the real write path as the days go by.

mod asks;
mod bills;
pub mod bulk;
mod examples;
mod policy;
mod rentals;
mod reservation;
mod reviews;
mod signed;

use std::collections::{BTreeMap, HashMap};

use anyhow::Context as _;
use serde_json::Value;
use time::{Date, Duration, OffsetDateTime};
use uuid::Uuid;

use crate::{
    domain::{
        access::{Account, Role},
        evaluation::Evaluation,
        organisation::Organisation,
        record::{Command, Context, Number, Record},
    },
    store::{Store, accounts::Administration, budgets, organisation, records, writer},
};

/// The first day of the stories, counted from today.
const FIRST_DAY: i64 = -200;

/// Fills an empty database, and gives the account that stands for each role.
pub async fn fill(store: &Store) -> anyhow::Result<BTreeMap<Role, Uuid>> {
    let now = store.now();
    store.clock().set(now + Duration::days(FIRST_DAY));
    let mut stage = Stage::set(store, now).await?;
    // The log's time never runs backwards, so the stories are told together, a day at a time.
    for day in FIRST_DAY..0 {
        store.clock().set(now + Duration::days(day));
        policy::play(&mut stage, day).await.with_context(|| format!("the demo's policy, day {day}"))?;
        rentals::play(&mut stage, day).await.with_context(|| format!("the demo's rentals, day {day}"))?;
        reservation::play(&mut stage, day).await.with_context(|| format!("the demo's reservation, day {day}"))?;
        signed::play(&mut stage, day).await.with_context(|| format!("the demo's signed contract, day {day}"))?;
        asks::play(&mut stage, day).await.with_context(|| format!("the demo's asks, day {day}"))?;
        reviews::play(&mut stage, day).await.with_context(|| format!("the demo's reviews, day {day}"))?;
        bills::play(&mut stage, day).await.with_context(|| format!("the demo's bills, day {day}"))?;
    }
    store.clock().set(now);
    let first_with =
        |role| stage.cast.iter().find(|account| account.roles.contains(&role)).map(|account| (role, account.id));
    Ok(Role::ALL.iter().copied().filter_map(first_with).collect())
}

#[derive(Debug, Clone, Copy)]
enum Who {
    Lead,
    OtherLead,
    Reviewer,
    OtherReviewer,
}

/// In the order of [`Who`].
const CAST: [(&str, &str, Role); 6] = [
    ("rita@example.com", "Rita Mensah", Role::Lead),
    ("wei@example.com", "Wei Li", Role::Lead),
    ("yuki@example.com", "Yuki Tanaka", Role::Reviewer),
    ("karin@example.com", "Karin Lindqvist", Role::Reviewer),
    ("omar@example.com", "Omar Haddad", Role::Auditor),
    ("ines@example.com", "Inês Duarte", Role::Admin),
];

struct Stage {
    store: Store,
    organisation: Organisation,
    today: Date,
    cast: Vec<Account>,
    /// The records so far, by the names that the stories know them by.
    numbers: HashMap<&'static str, Number>,
}

impl Stage {
    async fn set(store: &Store, now: OffsetDateTime) -> anyhow::Result<Self> {
        let mut administration = Administration::begin(store).await?;
        let mut cast = Vec::new();
        for (email, name, role) in CAST {
            cast.push(administration.add(email, name, [role].into(), None).await?);
        }
        administration.change_settings(|settings| settings.name = "A made-up company".into()).await?;
        administration.commit().await?;
        let organisation = organisation::read(store).await?;
        Ok(Self {
            store: store.clone(),
            today: organisation.time_zone.date_at(now),
            organisation,
            cast,
            numbers: HashMap::new(),
        })
    }

    /// A date, counted from the real today.
    fn date(&self, day: i64) -> Date {
        self.today + Duration::days(day)
    }

    fn account(&self, who: Who) -> &Account {
        &self.cast[who as usize]
    }

    async fn record(&self, name: &str) -> anyhow::Result<Record> {
        let mut record = records::find(&self.store, *self.numbers.get(name).context("no such record")?).await?;
        budgets::inform(&self.store, &self.organisation.policy, &mut record).await?;
        Ok(record)
    }

    async fn create(&mut self, who: Who, name: &'static str, json: Value) -> anyhow::Result<()> {
        let record =
            writer::create(&self.store, self.account(who).id, Evaluation::from_json(&json)?, None, None).await?;
        anyhow::ensure!(self.numbers.insert(name, record.number).is_none(), "two stories have a record {name}");
        Ok(())
    }

    /// Carries out the command that `command` makes of the record as it stands.
    async fn act(&self, who: Who, name: &str, command: impl FnOnce(&Record) -> Command) -> anyhow::Result<()> {
        let record = self.record(name).await?;
        writer::change(&self.store, self.account(who).id, record.number, command(&record), None).await?;
        Ok(())
    }

    /// Sets fields by their paths.
    async fn edit(&self, who: Who, name: &str, values: &[(&str, Value)]) -> anyhow::Result<()> {
        let content = self
            .record(name)
            .await?
            .content
            .with(values.iter().map(|(path, value)| ((*path).into(), value.clone())))?;
        self.act(who, name, |record| Command::Replace {
            version: record.state.version,
            content: content.into(),
            origin: None,
        })
        .await
    }

    async fn submit(&self, who: Who, name: &str) -> anyhow::Result<()> {
        self.act(who, name, |record| Command::Submit { version: record.state.version, reviewer: None }).await
    }

    /// Acknowledges every warning.
    async fn approve(&self, who: Who, name: &str) -> anyhow::Result<()> {
        let context = Context { account: self.account(who), organisation: &self.organisation, now: self.store.now() };
        self.act(who, name, |record| {
            let acknowledged = record.verdict(&context).warnings().map(|warning| warning.path.clone()).collect();
            Command::Approve { version: record.state.version, acknowledged, begun: Some(true), note: String::new() }
        })
        .await
    }
}
