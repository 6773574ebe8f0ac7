//! A rental in each phase, with duties that are done, late, overdue and stranded.

use anyhow::Context as _;
use serde_json::{Value, json};

use super::{
    Stage,
    Who::{self, Lead, OtherLead, OtherReviewer, Reviewer},
};
use crate::{
    domain::{
        access::{Account, Role},
        evaluation::Unit,
        evidence::Subject,
        field::Part,
        money::Money,
        record::{self, Record},
        rental::{
            Command, CopyKind, DutyAction,
            DutyKind::{self, Check, Delete, Stop},
            DutyOutcome, Figures,
        },
    },
    store::{accounts::Administration, evidence, spool::Upload, writer},
};

const LEAVER: &str = "Jonas Berg";

pub async fn play(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    closed(stage, day).await?;
    reserved(stage, day).await?;
    ending(stage, day).await?;
    coming(stage, day).await
}

/// Extended, stopped late, and closed at the second check.
async fn closed(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    const NAME: &str = "fraud";
    match day {
        -110 => {
            let mut row = stage.training_row(day, -100, -87);
            (row["workload"]["dataset"], row["data"]["system"]) = (json!("card-disputes"), json!("Payments lake"));
            row["exit"]["deleted_by"] = json!("Sam Okafor");
            stage
                .rent(
                    Lead,
                    NAME,
                    json!({"title": "Fraud model retrain", "team": "Fraud", "reference": "PO-2104", "rows": [row]}),
                )
                .await
        }
        -90 => {
            let longer = [
                ("rows[0].hours.window_end", json!(stage.date(-80))),
                ("rows[0].exit.check_date", json!(stage.date(-76))),
            ];
            stage.edit(Lead, NAME, &longer).await?;
            stage.submit(Lead, NAME).await
        }
        -89 => stage.approve(OtherReviewer, NAME).await,
        -78 => {
            stage.confirm(Lead, NAME, Stop, DutyOutcome::Done, "The last evaluation ran over the weekend").await?;
            stage.confirm(Lead, NAME, Delete, DutyOutcome::Done, "The bucket and both volumes").await?;
            stage.used(NAME, [1_930, 2_410, 7_230], "USD").await
        }
        -76 => {
            let failed = DutyOutcome::Failed { next_check: stage.date(-72) };
            stage.confirm(Reviewer, NAME, Check, failed, "A snapshot of the second volume is still there").await
        }
        -73 => {
            let deletion = |record: &Record| Subject::Duty(Delete.of(&record.content.rows[0].id));
            stage.attach(NAME, deletion, "deletion-confirmation.txt", "Provider A has erased snapshot 7731.").await?;
            stage.confirm(Lead, NAME, Delete, DutyOutcome::Done, "The snapshot as well").await
        }
        -72 => stage.confirm(Reviewer, NAME, Check, DutyOutcome::Done, "The account lists no storage").await,
        _ => Ok(()),
    }
}

/// Its renewal is being drafted, and the person who would delete its copy has left.
async fn reserved(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    const NAME: &str = "recommender";
    match day {
        -195 => {
            let mut administration = Administration::begin(&stage.store).await?;
            stage.cast.push(administration.add("jonas@example.com", LEAVER, [Role::Reviewer].into(), None).await?);
            administration.commit().await?;

            let mut row = stage.training_row(day, -180, 119);
            (row["workload"]["dataset"], row["workload"]["run"]) = (json!("catalogue-clicks"), json!("weekly retrain"));
            (row["hours"]["expected"], row["exit"]["deleted_by"]) = (json!(92_000), json!(LEAVER));
            row["demand"] = json!({"low": 70_000, "base": 92_000, "high": 110_000});
            row["supply"] = json!({
                "model": "reserved", "provider": "Provider C", "what": "H100", "gpus": 16, "contract": "MSA-31",
                "notice_by": stage.date(59),
            });
            row["quotes"] = json!([{
                "provider": "Provider C", "model": "reserved", "amount": "230400", "currency": "EUR",
                "quoted_on": stage.date(day), "chosen": true,
            }]);
            let json = json!({"title": "Recommender cluster", "team": "Shop", "reference": "PO-1987", "rows": [row], "checklist": stage.checklist(day)});
            stage.create(Lead, NAME, json).await?;
            let quote = |record: &Record| {
                let row = &record.content.rows[0];
                Subject::Part(Part::Quote(row.id.clone(), row.quotes[0].id.clone()))
            };
            stage.attach(NAME, quote, "quote-provider-c.txt", "16 GPUs for 300 days: EUR 230,400.").await?;
            stage.submit(Lead, NAME).await
        }
        -193 => stage.approve(Reviewer, NAME).await,
        -8 => stage.used(NAME, [41_800, 66_400, 132_800], "EUR").await,
        -7 => {
            let leaver = stage.cast.iter().find(|account| account.name == LEAVER).context("nobody to leave")?;
            let mut administration = Administration::begin(&stage.store).await?;
            administration.update(Account { active: false, ..leaver.clone() }).await?;
            Ok(administration.commit().await?)
        }
        -1 => {
            let (content, origin) = stage.record(NAME).await?.copy_for(CopyKind::Renewal)?;
            writer::create(&stage.store, stage.account(Lead).id, content, Some(origin), None).await?;
            Ok(())
        }
        _ => Ok(()),
    }
}

/// One waits for its check, and one should have been stopped.
async fn ending(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    match day {
        -30 => {
            let mut row = stage.training_row(day, -24, -4);
            (row["workload"]["dataset"], row["data"]["system"]) =
                (json!("call-recordings"), json!("Telephony archive"));
            stage
                .rent(Lead, "calls", json!({"title": "Call transcription tuning", "team": "Support", "rows": [row]}))
                .await?;
            let mut row = stage.training_row(day, -15, -2);
            (row["workload"]["dataset"], row["exit"]["deleted_by"]) =
                (json!("supplier-contracts"), json!("Inês Duarte"));
            stage
                .rent(Lead, "contracts", json!({"title": "Contract clause extraction", "team": "Legal", "rows": [row]}))
                .await
        }
        -6 => {
            stage.confirm(Lead, "calls", Stop, DutyOutcome::Done, "It converged early").await?;
            stage.confirm(Lead, "calls", Delete, DutyOutcome::Done, "").await
        }
        _ => Ok(()),
    }
}

/// One has not begun, and one never will.
async fn coming(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    match day {
        -20 => {
            let mut block = stage.training_row(day, 24, 65);
            (block["supply"]["model"], block["quotes"][0]["model"]) = (json!("scheduled"), json!("scheduled"));
            (block["hours"]["stopped_by"], block["workload"]["dataset"]) = (json!("Wei Li"), json!("product-photos"));
            stage
                .rent(
                    OtherLead,
                    "photos",
                    json!({"title": "Photo model pre-training", "team": "Shop", "rows": [block]}),
                )
                .await?;
            let rows = [stage.inference_row(day, 5, 11)];
            stage.rent(OtherLead, "fair", json!({"title": "Trade fair demo", "rows": rows})).await
        }
        -9 => {
            let cancel = Command::Cancel { reason: "We are not going to the fair".into() };
            stage.act(OtherLead, "fair", |_| record::Command::Rental(cancel)).await
        }
        _ => Ok(()),
    }
}

impl Stage {
    async fn rent(&mut self, who: Who, name: &'static str, json: Value) -> anyhow::Result<()> {
        self.create(who, name, json).await?;
        self.submit(who, name).await?;
        self.approve(Reviewer, name).await
    }

    async fn confirm(
        &self,
        who: Who,
        name: &str,
        kind: DutyKind,
        outcome: DutyOutcome,
        note: &str,
    ) -> anyhow::Result<()> {
        let record = self.record(name).await?;
        let duty = kind.of(&record.content.rows[0].id);
        let on = record.zone(&self.organisation).date_at(self.store.now());
        let action = DutyAction::Confirm { on, outcome, note: note.into() };
        self.act(who, name, |_| record::Command::Rental(Command::Duty { duty, action })).await
    }

    async fn used(&self, name: &str, [useful, booked, spent]: [u32; 3], currency: &str) -> anyhow::Result<()> {
        let spent = Some(Money { amount: spent.into(), currency: currency.parse().map_err(anyhow::Error::msg)? });
        let useful = Some(useful.into());
        let booked = Some(booked.into());
        let source = "the provider’s bill".into();
        let figures = Figures { useful, booked, unit: Unit::GpuHours, spent, source };
        let row = self.record(name).await?.content.rows[0].id.clone();
        self.act(Lead, name, |_| record::Command::Rental(Command::RecordActuals { row, figures, through: None })).await
    }

    async fn attach(&self, name: &str, subject: fn(&Record) -> Subject, file: &str, text: &str) -> anyhow::Result<()> {
        let record = self.record(name).await?;
        let upload = Upload::of(file, format!("{text}\nThis file is made up.\n").as_bytes()).await?;
        evidence::attach(&self.store, self.account(Lead).id, &record, subject(&record), upload).await?;
        Ok(())
    }
}
