use std::{fs, path::PathBuf};

use anyhow::Context;

use super::{
    Exit,
    database::{DatabaseArgs, KeyFile},
    print, progress,
    signals::Signals,
};
use crate::{backup, domain::text::count};

/// Save everything to one file, also while the app is running
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate backup rentgate-$(date +%F).backup
  rentgate backup move.backup --data-dir /var/lib/rentgate --with-signing-key")]
pub struct Args {
    /// The file to create
    file: PathBuf,
    /// Put the signing key in too. Whoever holds that file can sign a history in your name
    #[arg(long)]
    with_signing_key: bool,
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    key: KeyFile,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    Signals::catch()?.interrupt(save(args)).await.context("no backup was made")
}

async fn save(args: Args) -> anyhow::Result<Exit> {
    let file = backup::Writer::create(&args.file)?;
    let database = args.database.open_existing().await?;
    let key_file = args.key.path(&database);
    let key = args.with_signing_key.then(|| fs::read(&key_file)).transpose();
    let key = key.with_context(|| format!("cannot read the signing key {}", key_file.display()))?;

    let mut connection = database.connection().await?;
    let saved = backup::save(&mut connection, file, key.as_deref(), progress::bytes_so_far("Saving")).await?;

    let [records, events, accounts] = [("evaluations", "record"), ("events", "event"), ("accounts", "account")]
        .map(|(table, noun)| count(saved.rows_of(table), noun));
    print(format!("Saved {records}, {events} and {accounts} to {}.", args.file.display()));
    if saved.has_signing_key {
        print("It holds the signing key: whoever has the file can sign a history in your name.");
    } else if key_file.exists() {
        print(format!("The signing key is not in it. Keep a copy of {} apart from your backups.", key_file.display()));
    }
    Ok(Exit::Yes)
}
