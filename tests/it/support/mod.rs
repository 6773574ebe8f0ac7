//! A running app on a database of its own, and people to use it over HTTP or in a browser.

mod browser;
mod dice;
mod draft;
mod files;
mod persona;
mod program;
mod reply;

use std::{collections::BTreeMap, net::SocketAddr, path::Path, process::Command, time::Duration};

use rentgate::{
    audit::Key,
    domain::{
        access::Role,
        organisation::Organisation,
        record::{Decision, Number, Record},
    },
    postgres::Scratch,
    store::{
        Store,
        accounts::Administration,
        log::{self, Slice},
        records,
    },
    web::{App, Settings},
};
use sqlx::{ConnectOptions, PgConnection};
use time::{Date, macros::date};
use tokio::{net::TcpListener, task::JoinSet};

pub use self::{
    browser::{BackCache, Browser, JavaScript},
    dice::{Dice, seeded},
    draft::{Draft, GATE_CASES, inference, reserved, training},
    files::{gzipped, saved, unpacked, zipped},
    persona::{Persona, done},
    program::Program,
    reply::{Filled, Reply},
};

/// Where the clock starts. The organisation is in Europe/Berlin.
pub const TODAY: Date = date!(2027 - 01 - 15);

/// Lets a superuser's connection change the history, as someone who tampers with it would.
pub const WITHOUT_TRIGGERS: &str = "SET session_replication_role = replica";

pub struct TestApp {
    pub app: App,
    pub store: Store,
    people: Vec<Persona>,
    servers: JoinSet<()>,
    pub database: Scratch,
}

impl TestApp {
    /// With a lead (Rita Mensah), a reviewer (Yuki Tanaka), an auditor (Omar Haddad) and an admin (Inês Duarte).
    pub async fn start() -> Self {
        Self::start_with(Settings::default()).await
    }

    pub async fn start_with(settings: Settings) -> Self {
        let mut this = Self::start_empty(settings).await;
        for (name, &role) in ["Rita Mensah", "Yuki Tanaka", "Omar Haddad", "Inês Duarte"].into_iter().zip(Role::ALL) {
            let person = this.person(name, &[role]).await;
            this.people.push(person);
        }
        this.configure(|settings| {
            (settings.name, settings.time_zone) = ("Test".into(), "Europe/Berlin".parse().unwrap())
        })
        .await;
        this
    }

    /// As before set-up. Background work does not run: a test that needs it calls it.
    pub async fn start_empty(settings: Settings) -> Self {
        Self::start_on(Scratch::create().await.unwrap(), settings).await
    }

    pub async fn start_on(database: Scratch, settings: Settings) -> Self {
        rentgate::tls::install_provider();
        let _ = tracing_subscriber::fmt().with_test_writer().with_max_level(tracing::Level::WARN).try_init();
        let store = Store::connect(database.options()).await.unwrap();
        let mut servers = JoinSet::new();
        let app = serve(&mut servers, store.clone(), Key::generate().unwrap(), settings).await;
        let this = Self { app, store, people: Vec::new(), servers, database };
        this.set_date(TODAY);
        this
    }

    /// Another instance on the same database, with a clock of its own that starts at the same time.
    pub async fn second_instance(&mut self) -> App {
        let store = Store::connect(self.database.options()).await.unwrap();
        store.clock().set(self.store.now());
        serve(&mut self.servers, store, self.app.key.clone(), self.app.settings.clone()).await
    }

    pub fn lead(&self) -> &Persona {
        &self.people[0]
    }

    pub fn reviewer(&self) -> &Persona {
        &self.people[1]
    }

    pub fn auditor(&self) -> &Persona {
        &self.people[2]
    }

    pub fn admin(&self) -> &Persona {
        &self.people[3]
    }

    /// A new account, signed in however far the clock is moved. Its address is `FIRSTNAME@example.com`.
    pub async fn person(&self, name: &str, roles: &[Role]) -> Persona {
        let first: String = name.chars().take_while(|&c| c != ' ').filter(char::is_ascii_alphanumeric).collect();
        let email = format!("{}@example.com", first.to_lowercase());
        let mut administration = Administration::begin(&self.store).await.unwrap();
        let account = administration.add(&email, name, roles.iter().copied().collect(), None).await.unwrap();
        administration.commit().await.unwrap();
        Persona::signed_in(self, account).await
    }

    pub fn stranger(&self) -> Persona {
        Persona::stranger(&self.app)
    }

    /// Moves the clock to 09:00 UTC on that day.
    pub fn set_date(&self, date: Date) {
        self.store.clock().set(date.with_hms(9, 0, 0).unwrap().assume_utc());
    }

    pub async fn configure(&self, change: impl FnOnce(&mut Organisation)) {
        let mut administration = Administration::begin(&self.store).await.unwrap();
        administration.change_settings(change).await.unwrap();
        administration.commit().await.unwrap();
    }

    pub async fn deactivate(&self, person: &Persona) {
        let mut administration = Administration::begin(&self.store).await.unwrap();
        let mut account = person.account().clone();
        account.active = false;
        administration.update(account).await.unwrap();
        administration.commit().await.unwrap();
    }

    pub async fn record(&self, number: Number) -> Record {
        records::find(&self.store, number).await.unwrap()
    }

    pub async fn decision(&self, number: Number) -> Decision {
        self.record(number).await.state.decision()
    }

    /// The actions in a record's history, oldest first.
    pub async fn actions(&self, number: Number) -> Vec<String> {
        let all = Slice { action: None, before: None, most: 10_000 };
        let events = log::of_record(&self.store, self.record(number).await.id, all).await.unwrap();
        events.into_iter().rev().map(|logged| logged.event.action().name().into()).collect()
    }

    /// Written by the lead and approved by the reviewer.
    pub async fn approved(&self, draft: Draft) -> Number {
        let number = self.lead().submit(draft).await;
        let reply = self.reviewer().approve(number).await;
        assert_eq!(self.decision(number).await, Decision::Rent, "{:?}", reply.errors());
        number
    }

    /// A connection as the database's superuser.
    pub async fn sql(&self) -> PgConnection {
        self.database.options().connect().await.unwrap()
    }

    /// The log is an unbroken chain, and every row and version matches its events.
    pub fn assert_verified(&self) {
        let output = self.command().args(["verify", "--database"]).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    /// The binary, pointed at this app's database.
    pub fn command(&self) -> Command {
        let mut command = rentgate();
        command.env("DATABASE_URL", self.database.options().to_url_lossy().as_str());
        command.env("RENTGATE_DATA_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("data"));
        command
    }
}

/// The binary, with no database from the environment.
pub fn rentgate() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_rentgate"));
    command.env_remove("DATABASE_URL");
    // The tests' history has fixed dates, which the real clock leaves behind.
    command.env("RENTGATE_ACCEPT_CLOCK", "true");
    command
}

pub fn own_verifier() -> Command {
    let mut command = rentgate();
    command.arg("verify");
    command
}

/// The script that is written from the docs alone.
pub fn second_verifier() -> Command {
    Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tools/verify_bundle.py"))
}

async fn serve(servers: &mut JoinSet<()>, store: Store, key: Key, settings: Settings) -> App {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let app = App::new(store, key, settings, listener.local_addr().unwrap(), BTreeMap::new()).unwrap();
    let service = app.router().unwrap().into_make_service_with_connect_info::<SocketAddr>();
    servers.spawn(async { axum::serve(listener, service).await.unwrap() });
    app
}

/// Waits for something that another process or task brings about.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..2400 {
        if let Some(found) = look().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("waited in vain for {what}");
}
