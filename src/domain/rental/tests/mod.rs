//! A record in memory, with the people and the days that the stories need.

mod amending;
mod duties;
mod portfolio;
mod renewing;

use serde_json::{Value, json};
use time::{Date, macros::date};
use uuid::Uuid;

use super::*;
use crate::domain::{
    access::{Account, Role},
    evaluation::Evaluation,
    event::Event,
    organisation::Organisation,
    record::{self, Context, Number, Record, RecordState, Refusal},
};

pub const LEAD: usize = 0;
pub const REVIEWER: usize = 1;
pub const ADMIN: usize = 2;
pub const AUDITOR: usize = 3;

pub fn feb(day: u8) -> Date {
    date!(2027 - 02 - 01).replace_day(day).unwrap()
}

/// The admin stops the GPUs, someone without an account deletes the copy, and the reviewer checks.
pub struct Story {
    pub record: Record,
    pub today: Date,
    people: [Account; 4],
    events: Vec<Event>,
}

impl Story {
    pub fn drafted() -> Self {
        let cast = [("Lena", Role::Lead), ("Rui", Role::Reviewer), ("Ada", Role::Admin), ("Aud", Role::Auditor)];
        let people = cast.map(|(name, role)| Account {
            id: Uuid::new_v4(),
            email: format!("{name}@example.org"),
            name: name.into(),
            roles: [role].into(),
            active: true,
        });
        let today = date!(2027 - 01 - 15);
        let dated = "2027-01-12";
        let content = json!({"title": "Ranker", "reference": "PO-7", "rows": [{
            "workload": {"kind": "training", "dataset": "clicks", "run": "7", "artifact": "weights", "dated": dated},
            "hours": {"basis": "assumption", "window_start": "2027-02-01", "window_end": "2027-02-10",
                "expected": "900", "unit": "gpu_hours", "stopped_by": "ada", "dated": dated},
            "data": {"system": "Lake", "copy": "leaves", "approver": "Kim", "dated": dated},
            "exit": {"artifact": "weights", "stored_at": "Registry", "deleted_by": "Omar", "checked_by": "Rui",
                "check_date": "2027-02-12", "dated": dated},
            "supply": {"model": "on_demand"},
            "quotes": [{"amount": "3000", "currency": "EUR", "quoted_on": dated, "chosen": true}],
        }]});
        let content = Evaluation::from_json(&content).unwrap();
        let organisation = Organisation::default();
        let context = Context { account: &people[LEAD], organisation: &organisation, now: noon(today) };
        let (record, event) = Record::create_from(None, Uuid::new_v4(), Number(7), content, None, &context).unwrap();
        Self { record, today, people, events: vec![event.event] }
    }

    pub fn approved() -> Self {
        let mut story = Self::drafted();
        story.submit();
        story.approve();
        story
    }

    /// Returns the history's sentence. Every step also proves that a replay arrives at the same state.
    pub fn act(&mut self, who: usize, command: record::Command) -> Result<String, Refusal> {
        let organisation = Organisation::default();
        let context = Context { account: &self.people[who], organisation: &organisation, now: noon(self.today) };
        let directory = self.directory();
        let event = self.record.execute(command, &context, &directory)?.unwrap().event;
        self.events.push(event.clone());
        let mut replayed = RecordState::default();
        self.events.iter().for_each(|event| replayed.replay(event));
        assert_eq!(replayed, self.record.state);
        assert_eq!(serde_json::from_value::<RecordState>(json!(replayed)).unwrap(), replayed);
        Ok(event.summary)
    }

    pub fn submit(&mut self) {
        self.act(LEAD, record::Command::Submit { version: self.record.state.version, reviewer: None }).unwrap();
    }

    pub fn approve(&mut self) {
        let organisation = Organisation::default();
        let context = Context { account: &self.people[REVIEWER], organisation: &organisation, now: noon(self.today) };
        let verdict = self.record.verdict(&context);
        let acknowledged = verdict.warnings().map(|warning| warning.path.clone()).collect();
        let version = self.record.state.version;
        self.act(REVIEWER, record::Command::Approve { version, acknowledged, begun: None, note: String::new() })
            .unwrap();
    }

    pub fn edit(&mut self, values: &[(&str, &str)]) {
        let values = values.iter().map(|(path, value)| (format!("rows[0].{path}"), Value::from(*value)));
        let version = self.record.state.version;
        let content = self.record.content.with(values).unwrap().into();
        self.act(LEAD, record::Command::Replace { version, content, origin: None }).unwrap();
    }

    pub fn amend(&mut self, values: &[(&str, &str)]) {
        self.edit(values);
        self.submit();
        self.approve();
    }

    pub fn on(&mut self, day: Date) -> &mut Self {
        self.today = day;
        self
    }

    pub fn directory(&self) -> Directory {
        let keys = |it: &Account| [Assignee::named(&it.name), it.person().into()].map(|name| (name.key(), it.id));
        let holders = self.people[..AUDITOR].iter().flat_map(keys).map(|(key, id)| (key, Holder::Account(id)));
        Directory { holders: holders.collect(), reviewers: self.people.to_vec(), ..Directory::default() }
    }

    pub fn row(&self) -> Id {
        self.record.content.rows[0].id.clone()
    }

    pub fn duty(&self, kind: DutyKind) -> &Duty {
        self.record.state.rental.duty(&kind.of(&self.row())).unwrap()
    }

    pub fn phase(&self) -> Option<Phase> {
        self.record.state.rental.phase()
    }

    pub fn rental(&mut self, who: usize, command: Command) -> Result<String, Refusal> {
        self.act(who, record::Command::Rental(command))
    }

    pub fn take(&mut self, who: usize, kind: DutyKind, action: DutyAction) -> Result<String, Refusal> {
        self.rental(who, Command::Duty { duty: kind.of(&self.row()), action })
    }

    pub fn confirm(&mut self, who: usize, kind: DutyKind) -> Result<String, Refusal> {
        self.take(who, kind, DutyAction::Confirm { on: self.today, outcome: DutyOutcome::Done, note: String::new() })
    }
}

fn noon(day: Date) -> time::OffsetDateTime {
    day.with_hms(12, 0, 0).unwrap().assume_utc()
}

#[track_caller]
pub fn assert_refused(result: Result<String, Refusal>, words: &str) {
    let refusal = result.unwrap_err().to_string();
    assert!(refusal.contains(words), "{refusal}");
}
