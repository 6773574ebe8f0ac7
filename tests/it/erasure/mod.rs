//! Erasing a text, a person or a file, and keeping secrets out in the first place. Every secret here is made up.

mod files;
mod meanwhile;
mod people;
mod proof;
mod random_work;
mod secrets;
mod texts;

use std::{io::Write, process::Stdio};

use rentgate::{
    domain::{
        discussion,
        erasure::Target,
        record::{Command, Number},
    },
    store::erasure::{self, Places},
};
use tempfile::NamedTempFile;

use crate::{
    derived_data::everything,
    support::{Persona, TestApp, eventually, rentgate},
};

const KEY: &str = "Zx81-made-up-Key-77qa";

impl TestApp {
    pub async fn erase(&self, target: Target) -> Places {
        erasure::erase(&self.store, None, &target, "It should not be here").await.unwrap()
    }

    pub async fn erase_text(&self, text: &str) -> Places {
        self.erase(Target::Text(text.into())).await
    }

    pub async fn erase_person(&self, email: &str, names: &[&str]) -> Places {
        self.erase(Target::Person { email: Some(email.into()), names: names.iter().map(|&it| it.into()).collect() })
            .await
    }

    /// Waits until an erasure has rewritten the history and is held up by a lock.
    async fn erasure_is_held_up(&self) {
        let mut sql = self.sql().await;
        let has_written_and_waits = "SELECT FROM pg_stat_activity
            WHERE datname = current_database() AND wait_event_type = 'Lock' AND backend_xid IS NOT NULL";
        let look = async || sqlx::query(has_written_and_waits).fetch_optional(&mut sql).await.unwrap();
        eventually("the erasure", look).await;
    }

    /// It looks in every table that the database has.
    pub async fn assert_in_no_table(&self, texts: &[&str]) {
        everything(self).await.iter().for_each(|row| assert_free_of(row, texts, "a table"));
    }

    /// The status and the words of `rentgate erase`.
    fn erase_by_command(&self, arguments: &[&str], input: &str) -> (i32, String) {
        let mut command = self.command();
        command.arg("erase").args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }
}

#[track_caller]
fn assert_free_of(content: &str, texts: &[&str], place: &str) {
    let content = content.to_lowercase();
    for text in texts {
        if let Some(at) = content.find(&text.to_lowercase()) {
            let (start, end) =
                (content.floor_char_boundary(at.saturating_sub(120)), content.ceil_char_boundary(at + 80));
            panic!(
                "{text} is still in {place}: {} … {}",
                &content[..content.floor_char_boundary(30)],
                &content[start..end]
            );
        }
    }
}

async fn comment(person: &Persona, number: Number, text: &str) {
    person.act(number, |_| Command::Discussion(discussion::Command { about: None, text: text.into() })).await.unwrap();
}

/// What `rentgate verify` says of a bundle that must continue this checkpoint.
#[track_caller]
fn verified(bundle: &NamedTempFile, checkpoint: &NamedTempFile) -> String {
    let output =
        rentgate().arg("verify").arg(bundle.path()).arg("--checkpoint").arg(checkpoint.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}
