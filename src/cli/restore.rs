use std::path::PathBuf;

use anyhow::Context;

use super::{
    Exit,
    database::{DatabaseArgs, KeyFile},
    print, progress,
    signals::Signals,
};
use crate::{audit::Failure, backup::Backup, domain::calendar::Zone};

/// Restore a backup into an empty data folder or database, and verify its history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rentgate restore rentgate-2027-01-12.backup --data-dir ./restored")]
pub struct Args {
    /// A file made by `rentgate backup`
    file: PathBuf,
    /// Restore it even if its history does not verify, to look into it. The exit status is then still 1
    #[arg(long)]
    keep_unverified: bool,
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    key: KeyFile,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let mut backup = Backup::open(&args.file).context("nothing was restored")?;
    let mut signals = Signals::catch()?;
    let database = signals.interrupt(args.database.open()).await?;
    let mut connection = database.connection().await?;

    let load = async {
        let (mut restoration, left_out) =
            backup.load(&mut connection, progress::bytes("Restoring", backup.size)).await?;
        let checking = progress::waiting("Verifying the history");
        let verdict = match restoration.verify_database().await {
            Ok(verified) => Ok(verified),
            Err(Failure::Wrong(problem)) => Err(problem),
            Err(Failure::Unusable(error)) => return Err(error),
        };
        checking.finish_and_clear();
        if verdict.is_ok() || args.keep_unverified {
            restoration.upgrade(progress::records("Upgrading")).await?;
        }
        Ok((restoration, left_out, verdict))
    };
    let (restoration, left_out, verdict) = signals.interrupt(load).await.context("nothing was restored")?;
    if let (Err(problem), false) = (&verdict, args.keep_unverified) {
        print(format!(
            "NOT VERIFIED: {problem}.\nNothing was restored. To restore it as it is, add --keep-unverified."
        ));
        return Ok(Exit::No);
    }
    let key_file = args.key.path(&database);
    let key_name = key_file.display();
    let key_is_back = backup.place_signing_key(&key_file);
    let key_is_back = key_is_back.with_context(|| format!("nothing was restored: cannot write {key_name}"))?;
    restoration.commit().await?;

    print(format!("Restored the backup of {}.", Zone::UTC.show(backup.manifest.taken_at)));
    for table in left_out {
        print(format!("The table {table} is not rentgate's, and was left out."));
    }
    if key_is_back {
        print(format!("The signing key is in {key_name}."));
    } else if key_file.exists() {
        let other = if backup.signing_key.is_some() { " The backup holds a different one." } else { "" };
        print(format!("The signing key {key_name} was kept.{other}"));
    } else {
        print(format!("The backup has no signing key. Copy yours to {key_name}, or the app will make a new one."));
    }
    match &verdict {
        Ok(verified) => print(format!("Verified: {verified}.")),
        Err(problem) => print(format!("NOT VERIFIED: {problem}.")),
    }
    Ok(if verdict.is_ok() { Exit::Yes } else { Exit::No })
}
