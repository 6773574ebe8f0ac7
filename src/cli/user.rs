use std::io::{self, BufRead, Read};

use anyhow::{Context, anyhow};

use super::{Exit, database::DatabaseArgs, print};
use crate::{
    domain::access::{Account, Role},
    paths::one_time_link,
    secret::hash_password,
    store::{
        Store,
        accounts::{self, Administration},
        links,
    },
};

/// Add an account, or get back into one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate user add ada@example.com --name Ada --role lead
  rentgate user recover ada@example.com")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Add an account
    #[command(after_help = "Examples:
  rentgate user add ada@example.com --name Ada --role lead --role admin
  rentgate user add bo@example.com --name Bo --role reviewer --password-stdin < password.txt")]
    Add {
        /// The e-mail address that they sign in with
        email: String,
        /// Their name, as the history will show it
        #[arg(long)]
        name: String,
        /// lead, reviewer, auditor or admin; may be repeated
        #[arg(long = "role", value_name = "ROLE", required = true, value_delimiter = ',')]
        roles: Vec<Role>,
        #[command(flatten)]
        way_in: WayIn,
    },
    /// Activate an account, end its sessions and tokens, and give it a new password or a one-time link
    #[command(after_help = "Example:\n  rentgate user recover ada@example.com --admin")]
    Recover {
        /// The account's e-mail address
        email: String,
        /// Also give it the admin role
        #[arg(long)]
        admin: bool,
        #[command(flatten)]
        way_in: WayIn,
    },
}

#[derive(clap::Args)]
struct WayIn {
    /// Read the password from the first line of standard input [default: print a one-time link to choose one]
    #[arg(long)]
    password_stdin: bool,
    /// The app's address, for the link
    #[arg(long, env = "RENTGATE_PUBLIC_URL", value_name = "URL", default_value = "http://127.0.0.1:8080")]
    public_url: url::Url,
    #[command(flatten)]
    database: DatabaseArgs,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let (Command::Add { way_in, .. } | Command::Recover { way_in, .. }) = &args.command;
    let hash = if way_in.password_stdin { Some(password_from_stdin().await?) } else { None };
    let database = match args.command {
        Command::Add { .. } => way_in.database.open().await?,
        Command::Recover { .. } => way_in.database.open_existing().await?,
    };
    let store = database.store().await?;

    let mut administration = Administration::begin(&store).await?;
    let account = match &args.command {
        Command::Add { email, name, roles, .. } => {
            administration.add(email, name, roles.iter().copied().collect(), hash.clone()).await?
        }
        Command::Recover { email, admin, .. } => {
            let mut account = Account { active: true, ..account(&store, email).await? };
            account.roles.extend(admin.then_some(Role::Admin));
            let account = administration.update(account).await?;
            administration.recover(&account, hash.clone()).await?;
            account
        }
    };
    let link = if hash.is_none() { Some(administration.issue_link(Some(&account)).await?) } else { None };
    administration.commit().await?;
    store.close().await;

    print(format!("{} ({}) can sign in as: {}", account.name, account.email, account.format_roles()));
    if let Some(secret) = link {
        let days = links::LIFETIME.whole_days();
        let link = way_in.public_url.join(&one_time_link(&secret))?;
        print(format!("This link works once, for {days} days: {link}"));
    }
    Ok(Exit::Yes)
}

pub async fn account(store: &Store, email: &str) -> anyhow::Result<Account> {
    let unknown = || format!("{email} has no account. Add one with `rentgate user add`");
    Ok(accounts::by_email(store, email).await?.with_context(unknown)?.account)
}

async fn password_from_stdin() -> anyhow::Result<String> {
    let mut line = String::new();
    io::stdin().lock().take(10_000).read_line(&mut line).context("cannot read the password from standard input")?;
    hash_password(line.trim_start_matches('\u{FEFF}').trim_end_matches(['\r', '\n']))
        .await
        .map_err(|message| anyhow!(message))
}
