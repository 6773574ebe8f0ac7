//! Someone who uses the app over HTTP, keeping cookies and following redirects as a browser does.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use rentgate::{
    domain::{
        access::Account,
        record::{Command, Context, Number, Record},
        rental::{self, DutyAction, DutyKind, DutyOutcome},
    },
    store::{self, organisation, records, sessions, writer},
    web::App,
};
use reqwest::{Client, Method, RequestBuilder, header, redirect::Policy};
use serde_json::Value;
use tempfile::NamedTempFile;
use time::Date;

use super::{Draft, Reply, TestApp, saved};

#[derive(Clone)]
pub struct Persona {
    app: App,
    account: Option<Account>,
    client: Client,
    cookies: Arc<Mutex<BTreeMap<String, String>>>,
}

impl Persona {
    pub fn stranger(app: &App) -> Self {
        let client = Client::builder().redirect(Policy::none()).no_proxy().tls_certs_only([]).build().unwrap();
        Self { app: app.clone(), account: None, client, cookies: Arc::default() }
    }

    pub(super) async fn signed_in(app: &TestApp, account: Account) -> Self {
        let secret = sessions::open(&app.store, account.id).await.unwrap();
        let lasting = sqlx::query("UPDATE sessions SET expires_at = 'infinity' WHERE account_id = $1").bind(account.id);
        lasting.execute(&mut app.sql().await).await.unwrap();
        let cookies = Arc::new(Mutex::new([("rentgate_session".into(), secret.reveal().into())].into()));
        Self { account: Some(account), cookies, ..Self::stranger(&app.app) }
    }

    /// The same person at another instance.
    pub fn at(&self, app: &App) -> Self {
        Self { app: app.clone(), ..self.clone() }
    }

    pub fn account(&self) -> &Account {
        self.account.as_ref().unwrap()
    }

    pub fn session(&self) -> String {
        self.cookies.lock().unwrap()["rentgate_session"].clone()
    }

    /// A request with this person's cookies, for [`Self::send`] or to be sent bare.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<_> =
            self.cookies.lock().unwrap().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let url = self.app.public_url.join(path).unwrap();
        self.client.request(method, url).header(header::COOKIE, cookies.join("; "))
    }

    pub async fn send(&self, mut request: RequestBuilder) -> Reply {
        loop {
            let response = request.send().await.unwrap();
            for line in response.headers().get_all(header::SET_COOKIE) {
                let cookie = cookie::Cookie::parse(line.to_str().unwrap()).unwrap();
                self.cookies.lock().unwrap().insert(cookie.name().into(), cookie.value().into());
            }
            match response.headers().get(header::LOCATION).filter(|_| response.status().is_redirection()) {
                Some(address) => request = self.request(Method::GET, address.to_str().unwrap()),
                None => return Reply::read(self.clone(), response).await,
            }
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(self.request(Method::GET, path)).await
    }

    /// Opens a page of a record: `open(number, "")`.
    pub async fn open(&self, number: Number, page: &str) -> Reply {
        self.get(&format!("/evaluations/{}{page}", number.0)).await
    }

    pub async fn post(&self, path: &str, form: &[(&str, &str)]) -> Reply {
        self.send(self.request(Method::POST, path).form(form)).await
    }

    pub async fn download(&self, path: &str) -> NamedTempFile {
        let reply = self.get(path).await;
        assert_eq!(reply.status, 200, "{path}: {:?}", reply.errors());
        saved(reply.bytes)
    }

    pub async fn create(&self, draft: Draft) -> Number {
        writer::create(&self.app.store, self.account().id, draft.evaluation(), None, None).await.unwrap().number
    }

    /// Goes straight to the write path, with the command that `command` makes of the record as it stands.
    pub async fn act(&self, number: Number, command: impl FnOnce(&Record) -> Command) -> store::Result<Record> {
        let record = records::find(&self.app.store, number).await.unwrap();
        writer::change(&self.app.store, self.account().id, number, command(&record), None).await
    }

    /// The same for a duty of the first row.
    pub async fn act_on_duty(&self, number: Number, kind: DutyKind, action: DutyAction) -> store::Result<Record> {
        self.act(number, |record| {
            let duty = kind.of(&record.content.rows[0].id);
            Command::Rental(rental::Command::Duty { duty, action })
        })
        .await
    }

    /// Sets fields by their paths.
    pub async fn edit(&self, number: Number, values: &[(&str, Value)]) {
        let replace = |record: &Record| {
            let content =
                record.content.with(values.iter().map(|(path, value)| ((*path).into(), value.clone()))).unwrap();
            Command::Replace { version: record.state.version, content: content.into(), origin: None }
        };
        self.act(number, replace).await.unwrap();
    }

    pub async fn send_for_review(&self, number: Number) {
        self.act(number, |record| Command::Submit { version: record.state.version, reviewer: None }).await.unwrap();
    }

    /// Creates it and sends it for review.
    pub async fn submit(&self, draft: Draft) -> Number {
        let number = self.create(draft).await;
        self.send_for_review(number).await;
        number
    }

    /// Posts an approval of the current version with every warning acknowledged, whether or not a page offers it.
    pub async fn approve(&self, number: Number) -> Reply {
        let store = &self.app.store;
        let (mut record, organisation) =
            (records::find(store, number).await.unwrap(), organisation::read(store).await.unwrap());
        store::budgets::inform(store, &organisation.policy, &mut record).await.unwrap();
        let context = Context { account: self.account(), organisation: &organisation, now: store.now() };
        let (verdict, version) = (record.verdict(&context), record.state.version.to_string());
        let mut form = vec![("version", version.as_str()), ("begun", "false")];
        form.extend(verdict.warnings().map(|warning| ("acknowledge", warning.path.as_str())));
        self.post(&format!("/evaluations/{}/approve", number.0), &form).await
    }
}

/// Confirms a duty, with no note.
pub fn done(on: Date) -> DutyAction {
    DutyAction::Confirm { on, outcome: DutyOutcome::Done, note: String::new() }
}
