use std::{
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Write},
};

use anyhow::{Context, Result};

use super::{Exit, database::DatabaseArgs, print, progress, read_up_to};
use crate::{
    domain::erasure::{MAX_TEXT_LENGTH, Target, checked_reason},
    store::{
        Store,
        erasure::{self, Places},
    },
};

/// Erase a text, a person or a file from the history, for good. The app may keep running
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate erase text --reason 'A key was pasted into a comment' < key.txt
  rentgate erase person ada@example.com --reason 'Asked for it on leaving'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Erase the text that standard input holds, wherever people wrote it
    #[command(after_help = "Example:\n  rentgate erase text --reason 'A key was pasted into a comment' < key.txt")]
    Text {
        #[command(flatten)]
        terms: Terms,
    },
    /// Erase a person's names and addresses, and deactivate their account
    #[command(after_help = "Examples:
  rentgate erase person ada@example.com --name 'A. Lovelace' --reason 'Asked for it on leaving'
  rentgate erase person --name 'Sam Okafor' --reason 'Never had an account, and asked for it'")]
    Person {
        /// Their e-mail address
        #[arg(required_unless_present = "names")]
        email: Option<String>,
        /// A further name or address of theirs; may be repeated
        #[arg(long = "name", value_name = "NAME")]
        names: Vec<String>,
        #[command(flatten)]
        terms: Terms,
    },
    /// Erase an attached file or an invoice's file, and keep its name and hash
    #[command(after_help = "Example:\n  rentgate erase file payslip.pdf --reason 'Attached by mistake'")]
    File {
        /// The link that downloads it, its SHA-256 or its name
        file: String,
        #[command(flatten)]
        terms: Terms,
    },
}

#[derive(clap::Args)]
struct Terms {
    /// Why. It stays in the history, where auditors read it
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Do not ask first
    #[arg(long)]
    yes: bool,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> Result<Exit> {
    let (target, terms) = match args.command {
        Command::Text { terms } => (Target::Text(read_text()?), terms),
        Command::Person { email, names, terms } => (Target::Person { email, names }, terms),
        Command::File { file, terms } => (Target::File(file), terms),
    };
    target.validate()?;
    checked_reason(&terms.reason)?;
    let database = terms.database.open_existing().await?;
    let store = database.store().await?;
    let answer = erase(&store, &target, &terms).await;
    store.close().await;
    answer
}

async fn erase(store: &Store, target: &Target, terms: &Terms) -> Result<Exit> {
    if !terms.yes {
        let searching = progress::waiting("Searching");
        let places = erasure::preview(store, target).await?;
        searching.finish_and_clear();
        if places.total() == 0 {
            return Ok(report(&places));
        }
        print(format!("This will change {places}. It cannot be undone."));
        if !confirm(target)? {
            print("Nothing was erased.");
            return Ok(Exit::No);
        }
    }
    let erasing = progress::waiting("Erasing");
    let places = erasure::erase(store, None, target, &terms.reason).await?;
    erasing.finish_and_clear();
    Ok(report(&places))
}

fn report(places: &Places) -> Exit {
    match places.total() {
        0 => print("Nothing was erased: it was not found. A figure, a date, a choice or an id is never erased."),
        _ => print(format!(
            "Erased it from {places}.\nEarlier backups and exports, and mail that was sent, still have it."
        )),
    }
    for sha256 in &places.files_with_the_text {
        print(format!("An attached file holds the text. Erase that with: rentgate erase file {sha256}"));
    }
    if places.total() == 0 { Exit::No } else { Exit::Yes }
}

/// It is no argument, because the shell's history and the list of processes would keep it.
fn read_text() -> Result<String> {
    if io::stdin().is_terminal() {
        writeln!(io::stderr(), "Paste the text, then press Enter and Ctrl-D:")?;
    }
    let enough_to_be_refused = 4 * (MAX_TEXT_LENGTH + 2);
    let bytes = read_up_to(io::stdin(), enough_to_be_refused).context("cannot read standard input")?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.trim().to_owned())
}

fn confirm(target: &Target) -> Result<bool> {
    const NOBODY_TO_ASK: &str = "nothing was erased, since there is no terminal to ask on. Give --yes to go ahead";
    let mut answers: Box<dyn BufRead> = match target {
        // Standard input held the text.
        Target::Text(_) => Box::new(BufReader::new(File::open("/dev/tty").ok().context(NOBODY_TO_ASK)?)),
        Target::Person { .. } | Target::File(_) => Box::new(io::stdin().lock()),
    };
    write!(io::stderr(), "Erase it? [y/N] ")?;
    let mut answer = String::new();
    anyhow::ensure!(answers.read_line(&mut answer)? > 0, NOBODY_TO_ASK);
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
