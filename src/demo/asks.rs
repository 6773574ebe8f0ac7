//! A new request, a draft that waits for answers, and a data copy that has had a no.

use anyhow::Context;
use serde_json::{Value, json};

use super::{Stage, Who::Lead};
use crate::{
    domain::{
        ask::{Addressee, Channel, CopyTerms, NewAsk, Reply, Wanted},
        evaluation::Evaluation,
        record::FieldEdit,
    },
    store::{
        asks::{self, Answering, requests},
        requests::SecretRequest,
    },
};

pub const NOOR: (&str, &str) = ("Noor Aziz", "noor@example.com");
const SAM: (&str, &str) = ("Sam Okafor", "sam@example.com");
const YUKI: (&str, &str) = ("Yuki Tanaka", "yuki@example.com");

pub async fn play(stage: &mut Stage, day: i64) -> anyhow::Result<()> {
    match day {
        -9 => {
            let mut rows = [stage.training_row(day, 25, 38), stage.training_row(day, 40, 53)];
            for (row, dataset) in rows.iter_mut().zip(["product-photos-2026", "call-recordings-2026"]) {
                row["workload"]["dataset"] = json!(dataset);
            }
            let [mut photos, mut calls] = rows;
            // A system of its own, so that the no to it is no warning on every other story.
            calls["data"]["system"] = json!("Call archive");
            photos["workload"]["run"].take();
            photos["exit"]["checked_by"].take();
            stage.create(Lead, "tagging", json!({"title": "Product photo tagging", "rows": [photos]})).await?;
            stage.create(Lead, "transcription", json!({"title": "Call transcription", "rows": [calls]})).await?;
            stage.ask("tagging", SAM, Some("rows[0].workload"), "Is this the run that you have in mind?").await?;
            stage.ask("tagging", NOOR, None, "These are the photos from the shop, with no people in them.").await?;
            stage.ask("transcription", NOOR, None, "The provider keeps everything in the EU.").await
        }
        -8 => {
            let address = stage.record("tagging").await?.content.locate("rows[0].workload.run").context("no run")?;
            let edits = vec![FieldEdit { address, seen: Value::Null, value: json!("tagger 2, full set") }];
            stage.reply("tagging", 0, Reply::Fields { edits, note: String::new() }).await?;
            stage.decide_on_copy("tagging", 1, true, "").await?;
            stage.decide_on_copy("transcription", 0, false, "Callers agreed to quality checks, not to training.").await
        }
        -3 => stage.ask("tagging", YUKI, Some("rows[0].exit.checked_by"), "Who in your team can check this?").await,
        -1 => {
            let row = json!({"supply": {"what": "H100 80 GB", "gpus": 16}, "hours": {"window_start": stage.date(35)}});
            let request = json!({"title": "We need some H100s next month", "team": "Search", "rows": [row]});
            let note = "For a new ranking model. About two weeks, we think.".into();
            requests::send(&stage.store, Evaluation::from_json(&request)?, addressee(SAM), note, None).await?;
            Ok(())
        }
        _ => Ok(()),
    }
}

fn addressee((name, email): (&str, &str)) -> Addressee {
    Addressee { name: name.into(), email: email.into(), account: None }
}

impl Stage {
    /// With no path, it asks about the copy of the first row.
    pub(super) async fn ask(&self, name: &str, to: (&str, &str), path: Option<&str>, note: &str) -> anyhow::Result<()> {
        let record = self.record(name).await?;
        let wanted = match path {
            Some(path) => Wanted::Fields(Vec::from_iter(record.content.locate(path))),
            None => Wanted::Copy(record.content.rows[0].id.clone()),
        };
        let ask = NewAsk { wanted, to: addressee(to), note: note.into(), due: None };
        asks::make(&self.store, self.account(Lead).id, record.number, ask, false, SecretRequest::single()).await?;
        Ok(())
    }

    /// Replies to the record's ask at this position, as if through a mailed link.
    async fn reply(&self, name: &str, position: usize, reply: Reply) -> anyhow::Result<()> {
        let record = self.record(name).await?;
        let ask = &record.state.asks.all[position];
        let account = &ask.to.link_holder(ask.id);
        Answering { number: record.number, ask, channel: Channel::Mailed, account }
            .reply(&self.store, reply, None)
            .await?;
        Ok(())
    }

    pub(super) async fn decide_on_copy(
        &self,
        name: &str,
        position: usize,
        is_yes: bool,
        note: &str,
    ) -> anyhow::Result<()> {
        let terms = CopyTerms::of(&self.record(name).await?.content.rows[0]).key();
        self.reply(name, position, Reply::Copy { is_yes, terms, note: note.into() }).await
    }
}
