//! Mail to the person who was asked. It goes to an address, which may have no account.

use serde::{Deserialize, Serialize};
use time::Date;
use uuid::Uuid;

use super::{Email, Mailer, email::Point};
use crate::{
    domain::{
        access::Permission,
        ask::{Ask, Purpose, Status},
        calendar::format_date,
        erasure::is_erased_address,
        record::{Number, Record},
        rental::Timing,
        text::shortened,
    },
    notify::{
        RecordPage, Site,
        audience::Audience,
        retry::{Failure, FailureKind},
    },
    paths,
    store::{
        Result, Store, accounts,
        asks::links,
        notify::{
            mail_choices::Topic,
            outbox::{Leased, MAIL_SERVER, Message},
            undelivered,
        },
        organisation, records,
    },
};

/// What the outbox holds. The link is made only as the mail is sent.
#[derive(Serialize, Deserialize)]
pub struct AskMail {
    number: Number,
    ask_id: Uuid,
    /// With no action, it only brings news and gets no link.
    email: Email,
    /// A reminder is of no use once the answer has come.
    #[serde(default)]
    is_reminder: bool,
}

impl AskMail {
    pub fn first(record: &Record, ask: &Ask) -> Message {
        let who = &ask.made.by.name;
        let title = title_of(record);
        let (subject, opening) = match ask.purpose {
            _ if record.is_request(ask) => (
                format!("Your request: {title}"),
                "Your request for GPUs has arrived. Its page shows how far it has come, and has a few questions that \
                 must be answered before anything is rented."
                    .into(),
            ),
            Purpose::Fields { .. } => (
                format!("Questions from {who}: {title}"),
                format!("{who} is preparing a rental of GPUs, “{title}”, and needs something that you know."),
            ),
            Purpose::Copy { .. } => (
                format!("May this data be copied? {title}"),
                format!("{who} asks for your yes or no to a copy of data for a rental of GPUs, “{title}”."),
            ),
            Purpose::Duty { .. } => (
                format!("A duty for you: {title}"),
                format!("{who} asks you to confirm a duty for a rental of GPUs, “{title}”, once you have done it."),
            ),
        };
        Self::message(record, ask, Email { subject, opening, ..Self::about(record, ask) })
    }

    pub fn reminder(record: &Record, ask: &Ask, today: Date) -> Message {
        let title = title_of(record);
        let what = match &ask.purpose {
            Purpose::Fields { .. } => "Your answers",
            Purpose::Copy { .. } => "Your yes or no",
            Purpose::Duty { duty, .. } => duty.kind.label(),
        };
        let subject = format!("{}: {what} · {title}", Timing::of_open(record.due_date(ask), today));
        let who = if record.is_request(ask) { "Your request" } else { &ask.made.by.name };
        let opening = format!("{who} is still waiting for you, for the rental of GPUs “{title}”.");
        let email = Email { subject, opening, ..Self::about(record, ask) };
        Self { number: record.number, ask_id: ask.id, email, is_reminder: true }.to(ask)
    }

    /// Tells the sender of a request what has become of it.
    pub fn progress(record: &Record, ask: &Ask, opening: String) -> Message {
        let subject = format!("Your request: {}", title_of(record));
        let action = if record.require_editable().is_ok() { "See your request" } else { "" };
        Self::message(record, ask, Email { subject, opening, action: action.into(), ..Email::default() })
    }

    /// For a duty that is still theirs.
    pub fn changed(record: &Record, ask: &Ask, headline: &str, opening: String, quotation: &str) -> Message {
        let subject = format!("{headline}: {}", title_of(record));
        Self::message(record, ask, Email { subject, opening, quotation: quotation.into(), ..Self::about(record, ask) })
    }

    pub fn ended(record: &Record, ask: &Ask, opening: String) -> Message {
        let subject = format!("No longer needed: {}", title_of(record));
        Self::message(record, ask, Email { subject, opening, ..Email::default() })
    }

    fn about(record: &Record, ask: &Ask) -> Email {
        let due =
            Point { label: format!("About {}", ask.label), text: format!("By {}", format_date(record.due_date(ask))) };
        let action = match ask.purpose {
            Purpose::Fields { .. } => "Answer the questions",
            Purpose::Copy { .. } => "Say yes or no",
            Purpose::Duty { .. } => "Open the duty",
        };
        // Anyone can type any address into the request form, so its words are not sent on.
        let quotation = if record.is_request(ask) { String::new() } else { ask.note.clone() };
        Email { quotation, points: vec![due], action: action.into(), ..Email::default() }
    }

    fn message(record: &Record, ask: &Ask, email: Email) -> Message {
        Self { number: record.number, ask_id: ask.id, email, is_reminder: false }.to(ask)
    }

    fn to(&self, ask: &Ask) -> Message {
        let label = format!("Ask · {} · {}", self.number, ask.to.email);
        let body = serde_json::json!(self).to_string();
        Message { peer_id: MAIL_SERVER, account_id: None, number: Some(self.number), label, body }
    }

    pub async fn send(
        mailer: &Mailer,
        store: &Store,
        site: &Site,
        message: &Leased,
    ) -> Result<Result<String, Failure>> {
        let Self { number, ask_id, mut email, is_reminder } = match serde_json::from_str(&message.body) {
            Ok(mail) => mail,
            Err(error) => return Ok(Err(FailureKind::Rejected.with_message(error.to_string()))),
        };
        let record = records::find(store, number).await?;
        let today = record.zone(&organisation::read(store).await?).date_at(store.now());
        let is_wanted = |ask: &&Ask| match is_reminder {
            true => record.status(ask, today) == Status::Waiting,
            false => email.action.is_empty() || record.ending(ask, today).is_none(),
        };
        let Some(ask) = record.state.asks.get(ask_id).filter(is_wanted) else {
            return Ok(Ok("Not sent, since the ask has ended".into()));
        };
        if is_erased_address(&ask.to.email) {
            return Ok(Ok("Not sent, since the person has been erased".into()));
        }
        let account = match ask.to.account {
            Some(id) => Some(accounts::find(store, id).await?),
            None => None,
        };
        match account {
            Some(account) if !account.active => {
                return Ok(Err(FailureKind::Rejected.with_message("The account has been deactivated")));
            }
            _ if email.action.is_empty() => {}
            Some(account) if account.may(Permission::Answer) => {
                email.url = site.page(&paths::answer_link(number, ask_id))
            }
            _ => {
                email.url = site.page(&paths::ask_link(&links::issue_for_mail(store, number, ask_id).await?));
                let lasts = record.how_long_links_last(ask);
                email.closing = format!(
                    "You need no account. The link {lasts}. Whoever has it can answer in your name, so do not pass it on."
                );
            }
        }
        let sent = mailer.send(message.id, message.queued_at, &ask.to.email, &email).await;
        if sent.is_ok() {
            undelivered::clear(store, ask_id).await?;
        }
        Ok(sent)
    }

    /// Notes that an ask's mail gets no further attempt, and tells whoever waits for the answer.
    pub async fn give_up(store: &Store, audience: &Audience, message: &Leased) -> Result<()> {
        // A body that cannot be read is the very failure that the admin is shown.
        let Ok(Self { number, ask_id, .. }) = serde_json::from_str(&message.body) else { return Ok(()) };
        let record = records::find(store, number).await?;
        let Some(ask) = record.state.asks.get(ask_id) else { return Ok(()) };
        let opening = format!(
            "The mail to {} at {} could not be delivered, so they do not know of the question about {}. Check the \
             address, and ask again.",
            ask.to.name, ask.to.email, ask.label
        );
        let email = Email::about(&record, "Not delivered", opening, RecordPage::Overview, &audience.site);
        let waiting = audience.leads_of(&record).into_iter().chain([ask.made.by.id]);
        let news = audience.mail(waiting.filter(|_| !record.is_request(ask)), Topic::Answers, Some(number), email);
        undelivered::note(store, &record, ask_id, &news).await
    }
}

fn title_of(record: &Record) -> String {
    shortened(record.title(), 80)
}
