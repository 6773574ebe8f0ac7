use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::anyhow;
use serde_json::{Value, json};
use sqlx::Connection;

use super::{Exit, database::DatabaseArgs, progress, read_file};
use crate::{
    audit::{
        Checkpoint, Failure, LoggedErasure, PublicKey,
        bundle::{self, Scope, Trust, Verified},
        chain::{Hex, timestamp},
    },
    domain::text::{count, one_line, quoted},
    store::audit::verify_database_now,
};

/// Check an audit bundle, or a live database, and name the first thing that is wrong
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate verify bundle.zip --key public-key.txt --checkpoint january.txt
  rentgate verify --database --checkpoint january.txt")]
pub struct Args {
    /// The ZIP file. Checking it needs no server and no network
    #[arg(required_unless_present = "database", conflicts_with = "database")]
    bundle: Option<PathBuf>,
    /// A public key to trust: its 64 digits, or a file that holds them or a checkpoint. May be repeated
    #[arg(long, value_name = "KEY", conflicts_with = "database")]
    key: Vec<String>,
    /// A checkpoint that you kept, which the history must continue. May be repeated
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,
    /// Check the live database: its chain, and its records, derived tables, accounts and files against their events
    #[arg(long)]
    database: bool,
    /// Print JSON for programs
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: DatabaseArgs,
}

/// What was verified, in sentences and for programs.
struct Report {
    lines: Vec<String>,
    json: Value,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let keys = args.key.iter().map(|key| read_key(key)).collect::<Result<_, _>>()?;
    let earlier = args.checkpoint.iter().map(|path| read_checkpoint(path)).collect::<Result<_, _>>()?;
    let trust = Trust { keys, earlier };
    let verifying = progress::waiting("Verifying");
    let outcome = match &args.bundle {
        Some(path) => bundle::verify(path, &trust).map(|verified| about_bundle(&verified, &trust)),
        None => about_database(&args.location, &trust).await,
    };
    verifying.finish_and_clear();
    let (answer, Report { lines, json }) = match outcome {
        Ok(report) => (Exit::Yes, report),
        Err(Failure::Unusable(error)) => return Err(error),
        Err(Failure::Wrong(fault)) => {
            let lines = vec![format!("NOT VERIFIED: {fault}.")];
            (Exit::No, Report { lines, json: json!({"verified": false, "fault": fault}) })
        }
    };
    writeln!(io::stdout(), "{}", if args.json { format!("{json:#}") } else { lines.join("\n") })?;
    Ok(answer)
}

fn about_bundle(Verified { manifest, checkpoint, erasures }: &Verified, trust: &Trust) -> Report {
    let (counts, key) = (manifest.counts, manifest.key);
    let holds = [("record", counts.records), ("version", counts.versions), ("evidence file", counts.evidence_files)];
    let holds = holds.map(|(noun, number)| count(number, noun)).join(", ");
    let mut lines = vec![
        format!("Verified: {}, up to {}.", count(counts.events, "event"), timestamp(checkpoint.at)),
        format!("Last hash: {}", Hex(&checkpoint.hash)),
        match manifest.scope {
            Scope::Everything => format!("Scope: everything. It holds {holds}."),
            Scope::Records(_) => format!(
                "Scope: chosen records. It holds {holds}. None of their events is missing; the bodies of the other {} are withheld.",
                counts.events - counts.bodies
            ),
        },
        if !trust.keys.is_empty() {
            format!("Signed by the key {key}, which you gave.")
        } else if trust.earlier.iter().any(|kept| kept.key == key) {
            format!("Signed by the key {key}, which also signed your checkpoint.")
        } else {
            format!(
                "Signed by the key {key}.\nThis alone proves no origin, since anyone can make a key. Give the one you trust with --key."
            )
        },
    ];
    lines.extend(about_checkpoints(trust, erasures));
    lines.extend(erasures.iter().map(about_erasure));
    let json = json!({
        "verified": true, "organisation": manifest.organisation, "scope": manifest.scope, "counts": counts,
        "hash": Hex(&checkpoint.hash).to_string(), "time": timestamp(checkpoint.at),
        "key": key, "key_given": !trust.keys.is_empty(), "checkpoints": trust.earlier.len(), "erasures": erasures,
    });
    Report { lines, json }
}

async fn about_database(location: &DatabaseArgs, trust: &Trust) -> Result<Report, Failure> {
    let database = location.open_existing().await?;
    let mut connection = database.connection().await?;
    let verified = verify_database_now(&mut connection, &trust.earlier).await?;
    connection.close().await?;
    let hash = Hex(&verified.hash).to_string();
    let tables = match verified.with_derived_data {
        true => "The tables match the events.",
        false => {
            "The derived tables are from another version of rentgate, and were not compared. They are rebuilt when this one starts."
        }
    };
    let lines = [format!("Verified: {verified}. {tables}"), format!("Last hash: {hash}")];
    let json = json!({
        "verified": true, "hash": hash, "checkpoints": trust.earlier.len(),
        "derived_data_compared": verified.with_derived_data, "erasures": verified.erasures,
        "counts": {"events": verified.events, "records": verified.records, "evidence_files": verified.files},
    });
    let lines = lines.into_iter().chain(about_checkpoints(trust, &verified.erasures));
    Ok(Report { lines: lines.chain(verified.erasures.iter().map(about_erasure)).collect(), json })
}

fn about_erasure(erasure: &LoggedErasure) -> String {
    const MAX_NAMED: usize = 50;
    let LoggedErasure { seq, at, by, kind, reason, events, files } = erasure;
    let named = Vec::from_iter(events.iter().take(MAX_NAMED).map(i64::to_string)).join(", ");
    let changed = match events.len() {
        0 => "changed no event".into(),
        1 => format!("changed event {named}"),
        2..=MAX_NAMED => format!("changed events {named}"),
        all => format!("changed events {named} and {} more, which --json lists", all - MAX_NAMED),
    };
    let removed =
        if files.is_empty() { String::new() } else { format!("removed {}, and ", count(files.len(), "file")) };
    // Nobody vouches for these words, and a terminal would obey the control characters in them.
    let words = one_line(&format!("by {}: {reason}", by.as_deref().unwrap_or("the command line")), 2_000);
    format!("Erased in event {seq}, {}: a {}, {words}\n  It {removed}{changed}.", timestamp(*at), kind.key())
}

fn about_checkpoints(trust: &Trust, erasures: &[LoggedErasure]) -> Vec<String> {
    if trust.earlier.is_empty() {
        return vec![
            "A history that was rewritten as a whole would pass too. To rule that out, give an earlier --checkpoint."
                .into(),
        ];
    }
    let unchanged = |kept: &Checkpoint| {
        let has_changed = |erasure: &LoggedErasure| erasure.events.first().is_some_and(|&first| first <= kept.events);
        let is_erased_since = erasures.iter().any(|erasure| erasure.seq > kept.events && has_changed(erasure));
        let but = if is_erased_since { ", but for the bodies that a later erasure changed" } else { "" };
        format!("Events 1 to {} are as they were at your checkpoint of {}{but}.", kept.events, timestamp(kept.at))
    };
    trust.earlier.iter().map(unchanged).collect()
}

fn read_key(given: &str) -> anyhow::Result<PublicKey> {
    let path = Path::new(given);
    if !path.exists() {
        return given
            .parse()
            .map_err(|_| anyhow!("--key {} is neither 64 hexadecimal digits nor a file", quoted(given)));
    }
    let text = read_text(path)?;
    let key = text.parse().or_else(|_| text.parse::<Checkpoint>().map(|checkpoint| checkpoint.key));
    key.map_err(|_| anyhow!("{given} holds neither a public key nor a good checkpoint"))
}

fn read_checkpoint(path: &Path) -> anyhow::Result<Checkpoint> {
    read_text(path)?.parse().map_err(|cause| anyhow!("{} is not a good checkpoint: {cause}", path.display()))
}

/// In UTF-8, or whatever its byte-order mark says: Windows tools save UTF-16.
fn read_text(path: &Path) -> anyhow::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&read_file(path, 1 << 20)?).0.into_owned())
}
