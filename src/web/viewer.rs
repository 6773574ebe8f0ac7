//! Who is asking, as handlers see them.

use std::sync::{Arc, Mutex, PoisonError};

use axum::{extract::FromRequestParts, http::request::Parts};
use time::{Date, Duration, OffsetDateTime};

use super::{App, Error, Form, Result};
use crate::{
    domain::{
        access::{Account, Permission},
        approval_plan::ApprovalPlan,
        calendar::Zone,
        days::Days,
        event::Actor,
        organisation::Organisation,
        record::{Command, Context, Number, Record},
    },
    secret::Secret,
    store::{
        self, Store,
        accounts::{self, Member},
        budgets,
        conversion::Conversion,
        noes, organisation, records,
        requests::SecretRequest,
        sessions::Opened,
        writer,
    },
};

/// A signed-in person or a token. The guard has already checked the route's permission.
#[derive(Clone)]
pub struct Viewer {
    pub app: App,
    pub account: Account,
    pub organisation: Organisation,
    pub now: OffsetDateTime,
    pub(super) notice: Option<String>,
    /// None for a token or a link.
    session: Option<Secret>,
    /// The record that the guard has read with the session, until the handler asks for it.
    at_hand: Arc<Mutex<Option<Record>>>,
    /// Since when the organisation's time zone has not changed, if the guard has read that.
    zone_since: Option<OffsetDateTime>,
}

impl<S: Sync> FromRequestParts<S> for Viewer {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.remove().ok_or(Error::Unidentified)
    }
}

impl Viewer {
    pub(super) fn new(app: &App, Member { account, organisation }: Member) -> Self {
        Self {
            app: app.clone(),
            account,
            organisation,
            now: app.store.now(),
            notice: None,
            session: None,
            at_hand: Arc::default(),
            zone_since: None,
        }
    }

    pub(super) fn in_session(self, session: &Secret, notice: Option<String>) -> Self {
        Self { session: Some(session.clone()), notice, ..self }
    }

    pub fn store(&self) -> &Store {
        &self.app.store
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.account.may(permission)
    }

    /// Writes and decides alone, and so has nobody to send anything to.
    pub fn is_team_of_one(&self) -> bool {
        self.organisation.solo && self.may(Permission::Write) && self.may(Permission::Decide)
    }

    pub fn actor(&self, permission: Permission) -> Actor {
        Actor::using(&self.account, permission)
    }

    pub fn context(&self) -> Context<'_> {
        Context { account: &self.account, organisation: &self.organisation, now: self.now }
    }

    /// In the organisation's zone. A record has a today of its own.
    pub fn today(&self) -> Date {
        self.organisation.today(self.now)
    }

    /// For a line of a list, whose record may have a zone of its own.
    pub fn today_in(&self, zone: Option<Zone>) -> Date {
        zone.unwrap_or(self.organisation.time_zone).date_at(self.now)
    }

    /// How totals are brought into the home currency, if there is one.
    pub fn conversion(&self) -> Conversion<'_> {
        Conversion { home: self.organisation.policy.home.as_ref(), today: self.today() }
    }

    pub(super) fn having_opened(self, opened: Option<Opened>) -> Self {
        let Some(opened) = opened else { return self };
        let zone_since = Some(opened.settings_changed_at.unwrap_or(OffsetDateTime::UNIX_EPOCH));
        Self { at_hand: Arc::new(Mutex::new(Some(opened.record))), zone_since, ..self }
    }

    /// Only a small one is read with the session.
    pub(super) fn has_opened_a_record(&self) -> bool {
        self.zone_since.is_some()
    }

    pub async fn record(&self, number: Number) -> Result<Record> {
        let at_hand = self.at_hand.lock().unwrap_or_else(PoisonError::into_inner).take_if(|it| it.number == number);
        match at_hand {
            Some(record) => self.inform(record).await,
            None => self.inform(records::find(self.store(), number).await?).await,
        }
    }

    /// Gives a record what its verdict takes from other records: their noes, and their share of the budgets.
    pub async fn inform(&self, mut record: Record) -> Result<Record> {
        noes::inform(self.store(), &mut record).await?;
        budgets::inform(self.store(), &self.organisation.policy, &mut record).await?;
        Ok(record)
    }

    /// The days to show a record's times in. A decision keeps the day that it had, whatever the zone is now.
    pub async fn days_for(&self, record: &Record) -> Result<Days> {
        let is_decided = record.state.approval.is_some() || record.state.rejection.is_some();
        // After a move to the west, the day that had begun can last for two.
        let settled_since = self.zone_since.map(|since| since + Duration::days(2));
        let has_known_one_zone = settled_since.is_some_and(|since| Some(since) < record.state.created_at);
        if !is_decided || has_known_one_zone {
            return Ok(Days::always(self.organisation.time_zone));
        }
        Ok(organisation::days(self.store()).await?)
    }

    pub async fn approval_plan(&self, record: &Record) -> Result<ApprovalPlan> {
        Ok(record.approval_plan(&self.organisation, &accounts::reviewers(self.store()).await?, self.now))
    }

    /// For a form that makes a link or a token: sending it again gives the same one.
    pub fn secret_request(&self, form: &Form) -> SecretRequest {
        SecretRequest::in_session(self.session.clone(), form.idempotency_key())
    }

    /// Carries out a command, and only once however often its form is sent.
    pub async fn change(&self, number: Number, command: Command, form: &Form) -> store::Result<Record> {
        writer::change(self.store(), self.account.id, number, command, form.idempotency_key()).await
    }

    /// Takes the step that a form asks for. None if the form has errors, from reading it or from the refusal.
    pub async fn take(&self, number: Number, step: impl Into<Command>, form: &mut Form) -> Result<Option<Record>> {
        if !form.is_valid() {
            return Ok(None);
        }
        let outcome = self.change(number, step.into(), form).await;
        form.take_errors(outcome)
    }
}
