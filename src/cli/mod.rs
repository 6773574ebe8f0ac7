//! The command line: one file a command.

mod backup;
mod check;
mod completions;
mod cost;
mod database;
mod demo;
mod erase;
mod evaluation_file;
mod fill;
mod import;
mod progress;
mod rebuild;
mod restore;
mod serve;
mod signals;
mod table_file;
mod token;
mod usage;
mod user;
mod verify;

use std::{
    fmt::Display,
    fs::File,
    io::{self, ErrorKind, Read, Write},
    path::Path,
    process::ExitCode,
};

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

/// Decide whether to rent GPUs: write four things down, have them approved, keep the history.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = AFTER_HELP)]
// The flags of `serve` work here too, but would bury the list of commands.
#[command(mut_args = |flag| flag.hide(true))]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

const AFTER_HELP: &str = "\
Examples:
  rentgate                          # run the app, on its own Postgres
  rentgate demo                     # try it with made-up records
  rentgate check evaluation.json    # is it ready to rent?
  rentgate help serve               # the app's settings; likewise for any command

Exit status: 0 fine, 1 the answer is no, 2 the input could not be used.";

#[derive(Subcommand)]
enum Command {
    Serve(Box<serve::Args>),
    Demo(demo::Args),
    User(user::Args),
    Token(token::Args),
    Check(check::Args),
    Cost(cost::Args),
    Usage(usage::Args),
    Import(import::Args),
    Verify(verify::Args),
    Erase(erase::Args),
    Rebuild(rebuild::Args),
    Backup(backup::Args),
    Restore(restore::Args),
    Fill(fill::Args),
    Completions(completions::Args),
}

/// How a command that could use its input ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Yes,
    No,
}

/// Every command and flag.
pub fn grammar() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match run(cli.command.unwrap_or(Command::Serve(Box::new(cli.serve)))) {
        Ok(Exit::Yes) => ExitCode::SUCCESS,
        Ok(Exit::No) => ExitCode::from(1),
        Err(error) => {
            // A reader such as `head` that has had enough needs no message.
            if error.downcast_ref::<io::Error>().is_none_or(|cause| cause.kind() != ErrorKind::BrokenPipe) {
                let _ = writeln!(io::stderr(), "rentgate: {error:#}");
            }
            ExitCode::from(2)
        }
    }
}

/// Reports work that is done. Unlike `println!` it does not panic on a closed pipe, and the status stays true.
fn print(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

/// One byte more than `most` at most, so that a source that is too long shows as such and is never read whole.
fn read_up_to(source: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_file(path: &Path, most: usize) -> anyhow::Result<Vec<u8>> {
    File::open(path).and_then(|file| read_up_to(file, most)).with_context(|| format!("cannot read {}", path.display()))
}

#[tokio::main]
async fn run(command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Serve(args) => serve::run(*args).await,
        Command::Demo(args) => demo::run(args).await,
        Command::User(args) => user::run(args).await,
        Command::Token(args) => token::run(args).await,
        Command::Check(args) => check::run(args),
        Command::Cost(args) => cost::run(args),
        Command::Usage(args) => usage::run(args),
        Command::Import(args) => import::run(args).await,
        Command::Verify(args) => verify::run(args).await,
        Command::Erase(args) => erase::run(args).await,
        Command::Rebuild(args) => rebuild::run(args).await,
        Command::Backup(args) => backup::run(args).await,
        Command::Restore(args) => restore::run(args).await,
        Command::Fill(args) => fill::run(args).await,
        Command::Completions(args) => completions::run(args),
    }
}
