use std::io::{self, Write};

use anyhow::bail;
use time::OffsetDateTime;
use uuid::Uuid;

use super::{Exit, database::DatabaseArgs, user};
use crate::store::{
    self, Store,
    tokens::{self, MAX_DAYS, NewToken, Reach, Token},
};

/// Make, list and revoke API tokens
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate token create ada@example.com --name Pipeline
  rentgate token list ada@example.com")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a new token. It acts with the account's roles, and is not shown again
    #[command(
        after_help = "Example:\n  rentgate token create ada@example.com --name Pipeline --approval-only --days 90"
    )]
    Create {
        #[command(flatten)]
        owner: Owner,
        /// What it is for
        #[arg(long)]
        name: Option<String>,
        /// Let it ask GET /approval, and nothing else. All that a pipeline needs
        #[arg(long)]
        approval_only: bool,
        /// Let it read, and change nothing
        #[arg(long)]
        read_only: bool,
        /// Let it expire after this many days [default: it lasts until it is revoked]
        #[arg(long, value_parser = clap::value_parser!(u16).range(1..=i64::from(MAX_DAYS)))]
        days: Option<u16>,
    },
    /// List an account's tokens
    #[command(after_help = "Example:\n  rentgate token list ada@example.com")]
    List {
        #[command(flatten)]
        owner: Owner,
    },
    /// End a token at once
    #[command(after_help = "Example:\n  rentgate token revoke ada@example.com 019bc0a4-7d1e-7c55-9a0b-3f6d2e8c41aa")]
    Revoke {
        #[command(flatten)]
        owner: Owner,
        /// The token's id, from `token list`
        id: Uuid,
    },
}

#[derive(clap::Args)]
struct Owner {
    /// The account's e-mail address
    email: String,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let (Command::Create { owner, .. } | Command::List { owner } | Command::Revoke { owner, .. }) = &args.command;
    let database = owner.database.open_existing().await?;
    let store = match args.command {
        Command::List { .. } => database.store_for_reading().await?,
        Command::Create { .. } | Command::Revoke { .. } => database.store().await?,
    };
    let lines = execute(&store, &owner.email, &args.command).await;
    store.close().await;
    lines?.iter().try_for_each(|line| writeln!(io::stdout(), "{line}"))?;
    Ok(Exit::Yes)
}

async fn execute(store: &Store, email: &str, command: &Command) -> anyhow::Result<Vec<String>> {
    let account = user::account(store, email).await?;
    Ok(match command {
        Command::Create { name, approval_only, read_only, days, .. } => {
            let reach = match (approval_only, read_only) {
                (true, _) => Reach::Approval,
                (false, true) => Reach::Read,
                (false, false) => Reach::Write,
            };
            let terms = NewToken { name: name.clone().unwrap_or_default(), reach, days: *days };
            vec![tokens::create(store, account.id, terms, None).await?.reveal().into()]
        }
        Command::List { .. } => match &tokens::of_account(store, account.id).await?[..] {
            [] => vec![format!("{email} has no tokens.")],
            tokens => tokens.iter().map(|token| describe(token, store.now())).collect(),
        },
        Command::Revoke { id, .. } => match tokens::revoke(store, &account, *id, None).await {
            Err(store::Error::NotFound) => bail!("{email} has no token with the id {id}. See `rentgate token list`"),
            token => vec![format!("Revoked: {}", token?.label())],
        },
    })
}

fn describe(token: &Token, now: OffsetDateTime) -> String {
    let access = match token.reach {
        Reach::Approval => "approval-only",
        Reach::Read => "read-only",
        Reach::Write => "reads and writes",
    };
    let end = match token.expires_at {
        Some(at) if token.has_expired(now) => format!("expired {}", at.date()),
        Some(at) => format!("expires {}", at.date()),
        None => "never expires".into(),
    };
    let used = token.last_used_at.map_or("never used".into(), |at| format!("last used {}", at.date()));
    format!("{}  {} ({access}, {end}, {used})", token.id, token.label())
}
