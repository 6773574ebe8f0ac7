use std::{io::ErrorKind, net::SocketAddr, path::Path, time::Duration};

use anyhow::anyhow;
use tokio::net::TcpListener;

use super::{
    Exit,
    database::{Database, DatabaseArgs, KeyFile},
    signals::Signals,
};
use crate::{
    audit::Key,
    store::{Store, accounts, audit, health},
    web::{
        self, App,
        operations::{self, Listeners, Logging},
    },
};

const WAIT_FOR_POOL: Duration = Duration::from_secs(1);
const USUAL_DRIFT: time::Duration = time::Duration::minutes(5);

/// Run the app (the default command)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  rentgate serve --listen 127.0.0.1:9000 --data-dir ./data
  rentgate serve --public-url https://rentgate.example.com --trusted-proxies 127.0.0.1")]
pub struct Args {
    /// The address to listen on
    #[arg(long, env = "RENTGATE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080", value_parser = address)]
    listen: SocketAddr,
    /// Serve Prometheus metrics at /metrics on this other address, which you keep private
    #[arg(long, env = "RENTGATE_METRICS_LISTEN", value_name = "ADDR", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    key: KeyFile,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    settings: web::Settings,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    args.logging.start();
    let mut signals = Signals::catch()?;
    let metrics = match args.metrics_listen {
        Some(address) => Some(bind(address, "--metrics-listen").await?),
        None => None,
    };
    let listeners = Listeners { app: bind(args.listen, "--listen").await?, metrics };
    tokio::select! {
        started = start(args, &listeners) => {
            let (app, _database) = started?;
            serve(app, listeners, signals).await
        }
        () = signals.next() => Ok(Exit::Yes),
    }
}

async fn start(args: Args, listeners: &Listeners) -> anyhow::Result<(App, Database)> {
    let open = async {
        let database = args.database.open().await?;
        anyhow::Ok((database.store().await?, database))
    };
    // Whoever waits for a first start goes on to use the app as soon as anything answers.
    let opened =
        if args.database.is_new()? { open.await } else { operations::while_starting(&listeners.app, open).await };
    let (store, database) = opened?;
    let key = signing_key(&store, &args.key.path(&database)).await?;
    check_the_clock(&store).await?;
    let address = listeners.app.local_addr()?;
    let app = App::new(store, key, args.settings, address, Default::default())?;

    let metrics = listeners.metrics.as_ref().map(TcpListener::local_addr).transpose()?.map(tracing::field::display);
    let data = database.data_dir.display();
    tracing::info!(version = env!("CARGO_PKG_VERSION"), %address, metrics, %data, "listening");
    if !address.ip().is_loopback() && !app.is_https() {
        tracing::warn!("passwords cross the network in the clear: put a TLS proxy in front, and set --public-url");
    }
    // On standard output and not in the log, which gets no secret.
    println!("rentgate is running at {}", app.public_url);
    if !accounts::has_admin(&app.store).await? {
        let mut administration = accounts::Administration::begin(&app.store).await?;
        let secret = administration.issue_link(None).await?;
        administration.commit().await?;
        println!("Open this one-time link to set it up: {}", app.link_to(&secret));
    }
    Ok((app, database))
}

/// A lost key is replaced, so that the app runs. Auditors hold the old one's public half, so the log has to say so.
async fn signing_key(store: &Store, file: &Path) -> anyhow::Result<Key> {
    let is_new = !file.exists();
    let key = Key::load_or_create(file)?;
    let public_key = key.public().to_string();
    if is_new {
        tracing::info!(file = %file.display(), public_key, "made a new signing key: keep a copy of the file");
    }
    let used = audit::signing_keys(store).await?;
    if let Some((earlier_key, _)) = used.last()
        && used.iter().all(|(used, _)| *used != public_key)
    {
        tracing::warn!(
            file = %file.display(),
            public_key,
            earlier_key,
            "the history was signed with another key: put that key's file back, or give auditors the new public key"
        );
    }
    Ok(key)
}

/// A clock that is behind dates nothing wrongly for good, so it only gets a warning.
async fn check_the_clock(store: &Store) -> anyhow::Result<()> {
    let Some(last_event) = health::last_event_at(store).await? else { return Ok(()) };
    let now = store.now();
    if last_event - now > USUAL_DRIFT {
        tracing::warn!(%now, %last_event, "the clock is behind the history: new events get the last one's time");
    }
    Ok(())
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.strip_prefix("localhost:").map_or(text.to_owned(), |port| format!("127.0.0.1:{port}"));
    text.parse().map_err(|_| "give an address and a port, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080")
}

pub async fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::AddrInUse => "it is already in use".into(),
            ErrorKind::AddrNotAvailable => "this machine has no such address".into(),
            kind => kind.to_string(),
        };
        anyhow!("cannot listen on {address} ({cause}): choose another address with {flag}")
    })
}

pub async fn until_stopped(app: App, listener: TcpListener) -> anyhow::Result<Exit> {
    Logging::default().start();
    serve(app, listener.into(), Signals::catch()?).await
}

async fn serve(app: App, listeners: Listeners, mut signals: Signals) -> anyhow::Result<Exit> {
    let stop = async {
        signals.next().await;
        tracing::info!("stopping");
    };
    operations::serve(app.clone(), listeners, stop).await?;
    // A statement whose request was cut off may still hold its connection.
    let _ = tokio::time::timeout(WAIT_FOR_POOL, app.store.close()).await;
    Ok(Exit::Yes)
}
