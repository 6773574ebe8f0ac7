//! What a webhook is told, as data or as a line for a chat. The API has the rest, for those who may read it.

use serde_json::{Value, json};
use time::{Date, OffsetDateTime, format_description::well_known::Rfc3339};

use crate::{
    domain::{
        event::{CommentEvent, EvidenceEvent, RecordEvent, RecordUpdate, RentalEvent, ReviewEvent},
        record::{Number, Record},
        text::{one_line, shortened},
        webhook::{Format, Topic},
    },
    export::verdict::CurrencySum,
    notify::{RecordPage, Site, deadline::Deadline},
    store::{
        log::Logged,
        notify::{mail_choices, outbox::Message, webhooks::Webhook},
    },
};

/// With the title, these keep a message under the 20 kB that the specification advises.
const SUMMARY_LENGTH: usize = 1_000;
const TITLE_LENGTH: usize = 200;

pub struct Notice {
    kind: String,
    at: OffsetDateTime,
    number: Option<Number>,
    data: Value,
    sentence: String,
    /// For the card. The chat's line was released without it, and its channel may have a wide audience.
    amount: Option<String>,
    url: String,
}

impl Notice {
    pub fn of_event(logged: &Logged, update: &RecordUpdate, site: &Site) -> (Topic, Self) {
        let (topic, action) = topic_and_name(&update.event);
        let after = &update.after;
        let actor = logged.event.actor.as_ref().map(|actor| &actor.name);
        let url = site.record(after.number, RecordPage::Overview);
        let title = shortened(&after.title, TITLE_LENGTH);
        let summary = shortened(&logged.event.summary, SUMMARY_LENGTH);
        let by = actor.map(|name| format!(" ({name})")).unwrap_or_default();
        let amount = after.amount.as_ref();
        let is_about_review = matches!(topic, Topic::Reviews | Topic::Decisions);
        let notice = Self {
            kind: format!("evaluation.{action}"),
            at: logged.at,
            number: Some(after.number),
            sentence: format!("{} {title}: {summary}{by}", after.number),
            amount: if is_about_review { amount.map(ToString::to_string) } else { None },
            data: json!({
                "seq": logged.seq, "evaluation_id": update.id, "number": after.number.to_string(),
                "title": title, "version": after.version, "state": after.state, "decision": after.decision,
                "actor": actor, "summary": summary, "url": url,
                "amounts": amount.map(|amount| CurrencySum::all(&amount.sums)),
                "unpriced_rows": amount.map(|amount| &amount.unpriced_rows),
                "window_start": amount.and_then(|amount| amount.first_day),
                "window_end": amount.and_then(|amount| amount.last_day),
            }),
            url,
        };
        (topic, notice)
    }

    pub fn of_reminder(
        record: &Record,
        deadline: &Deadline<'_>,
        today: Date,
        now: OffsetDateTime,
        site: &Site,
    ) -> Self {
        let kind = match deadline.topic() {
            mail_choices::Topic::Quotes => "reminder.quote",
            mail_choices::Topic::Renewals => "reminder.renewal",
            _ => "reminder.duty",
        };
        let title = shortened(record.title(), TITLE_LENGTH);
        let url = site.record(record.number, deadline.page());
        let summary = shortened(&format!("{}: {}", deadline.label, deadline.describe(today)), SUMMARY_LENGTH);
        Self {
            kind: kind.into(),
            at: now,
            number: Some(record.number),
            sentence: format!("{} {title}: {summary}", record.number),
            amount: None,
            data: json!({
                "evaluation_id": record.id, "number": record.number.to_string(), "title": title,
                "duty_id": deadline.duty.map(|duty| &duty.id), "due": deadline.due,
                "days_left": (deadline.due - today).whole_days(), "summary": summary, "url": url,
            }),
            url,
        }
    }

    pub fn test(now: OffsetDateTime, site: &Site) -> Self {
        let sentence = "This is a test from rentgate.".to_owned();
        let url = site.page("/");
        let data = json!({"summary": sentence, "url": url});
        Self { kind: "webhook.test".into(), at: now, number: None, data, sentence, amount: None, url }
    }

    pub fn to(&self, webhook: &Webhook) -> Message {
        let body = match webhook.subscription.format {
            Format::Data => json!({"type": self.kind, "timestamp": self.at.format(&Rfc3339).ok(), "data": self.data}),
            Format::Chat => json!({"text": format!("{}\n{}", inert(&self.sentence), self.url)}),
            Format::Teams => match &self.amount {
                Some(amount) => super::teams::card(&format!("{} · {amount}", self.sentence), &self.url),
                None => super::teams::card(&self.sentence, &self.url),
            },
        };
        let label = self.number.map_or_else(|| self.kind.clone(), |number| format!("{} · {number}", self.kind));
        Message { peer_id: webhook.id, account_id: None, number: self.number, label, body: body.to_string() }
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn topic_and_name(event: &RecordEvent) -> (Topic, &'static str) {
    use {CommentEvent::*, EvidenceEvent::*, RentalEvent::*, ReviewEvent::*};
    let topic = match event {
        // A program that starts GPUs on `approved` must not hear it while a second reviewer is still needed.
        RecordEvent::Review(Approved(approval)) if !approval.is_complete() => {
            return (Topic::Reviews, "partly_approved");
        }
        RecordEvent::Review(Submitted(_) | SentBack(_)) => Topic::Reviews,
        RecordEvent::Review(Approved(_) | Declined(_) | Withdrawn(_)) => Topic::Decisions,
        RecordEvent::Rental(
            RentalStopped(_) | CopyDeleted(_) | CheckPassed(_) | CheckFailed(_) | RenewalDecided(_),
        )
        | RecordEvent::Rental(DepositPaid(_) | DeliveryAccepted(_) | DutyCorrected(_))
        | RecordEvent::Rental(CheckMoved(_) | DutyHandedOver(_) | ActualsRecorded(_) | RentalCancelled(_)) => {
            Topic::Rentals
        }
        RecordEvent::Review(Created(_) | Edited(_))
        | RecordEvent::Evidence(EvidenceAttached(_) | EvidenceRemoved(_))
        | RecordEvent::Ask(_)
        | RecordEvent::Comment(Commented(_)) => Topic::Edits,
    };
    (topic, event.action().name())
}

/// People's words, unable to call a whole channel or to disguise a link. Slack asks for the three entities;
/// the zero-width spaces are for tools that read `@channel` and Markdown in plain text.
fn inert(text: &str) -> String {
    let text = one_line(text, 2 * SUMMARY_LENGTH).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    text.replace('@', "@\u{200B}").replace("](", "]\u{200B}(")
}
