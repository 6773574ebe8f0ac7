//! What the answers on a data copy mean for an approval, and what a signature means for them.

use std::{borrow::Cow, collections::BTreeMap};

use uuid::Uuid;

use super::{Addressee, Channel, Consent, CopyAnswer, CopyTerms, Purpose, Reach};
use crate::domain::{
    access::Permission,
    evaluation::{Id, Row},
    event::{Actor, AskEvent, RecordEvent},
    organisation::Organisation,
    record::{Context, Executed, Record, Refusal, ReviewState},
};

impl Record {
    /// What the gate holds against the approver of each row.
    pub fn consent_obstacles(&self, organisation: &Organisation) -> BTreeMap<Id, String> {
        let obstacle = |row: &Row| match (self.consent(&self.content, row)?, self.no_from_elsewhere(row)) {
            (no @ Consent::No(_), _) => Some(no.describe(row)),
            (_, Some((no, Reach::Blocks))) => Some(no.finding(Reach::Blocks)),
            _ if !organisation.requires_data_yes => None,
            (Consent::Yes(yes), _) if self.is_independent(yes) => None,
            (Consent::Yes(yes), _) if organisation.solo && yes.channel == Channel::Account => None,
            (Consent::Yes(yes), _) => Some(format!(
                "{}. A required yes must come from the approver’s account or a mailed link, and not from a lead",
                yes.sentence("yes")
            )),
            (other, _) => Some(format!("{}. Your organisation requires a yes", other.describe(row))),
        };
        self.content.rows.iter().filter_map(|row| Some((row.id.clone(), obstacle(row)?))).collect()
    }

    /// For each row, a no on another record that a reviewer must know of, although it does not block.
    pub fn consent_warnings(&self) -> BTreeMap<Id, String> {
        let warning = |row: &Row| {
            let (no, reach) = self.no_from_elsewhere(row).filter(|&(_, reach)| reach != Reach::Blocks)?;
            Some((row.id.clone(), no.finding(reach)))
        };
        self.content.rows.iter().filter_map(warning).collect()
    }

    /// A reviewer who is the approver of a row's copy says yes to it by signing.
    ///
    /// Their own no on this record is taken back only in so many words, and their own yes keeps its condition.
    pub fn yeses_by_signing(&self, context: &Context<'_>) -> Vec<CopyAnswer> {
        let account = context.account;
        if self.state.review != ReviewState::InReview || !account.may(Permission::Decide) {
            return Vec::new();
        }
        let signer = Addressee { name: account.name.clone(), email: account.email.clone(), account: Some(account.id) };
        let yes = |row: &Row| {
            let note = match self.consent(&self.content, row)? {
                Consent::No(_) => return None,
                Consent::Yes(yes) if yes.channel.is_sure() => return None,
                Consent::Yes(yes) => yes.note.clone(),
                Consent::Lapsed(_) | Consent::Missing => String::new(),
            };
            let question = Purpose::Copy { row: row.id.clone() };
            let asked = self.state.asks.all.iter().rfind(|ask| ask.purpose == question && ask.to.is_account(account));
            Some(CopyAnswer {
                id: Uuid::nil(),
                ask_id: asked.map_or(Uuid::nil(), |ask| ask.id),
                row: row.id.clone(),
                terms: CopyTerms::of(row),
                by: signer.clone(),
                successor_of: None,
                channel: Channel::Account,
                on: self.today(context),
                note,
                overrules: Vec::new(),
            })
        };
        self.content.rows.iter().filter(|row| signer.is_named_by(&row.data.approver)).filter_map(yes).collect()
    }

    /// As it would be with those yeses, so that a reviewer is not kept from signing for the lack of their own.
    pub(in crate::domain) fn as_signed(&self, context: &Context<'_>) -> Cow<'_, Self> {
        let mut record = Cow::Borrowed(self);
        for yes in self.yeses_by_signing(context) {
            record.to_mut().state.asks.add_yes(&yes, self.state.is_amendment());
        }
        record
    }

    /// Records those yeses. It comes just before the signature, in the same transaction.
    pub fn say_yes_by_signing(&mut self, context: &Context<'_>) -> Result<Vec<Executed>, Refusal> {
        let mut executed = Vec::new();
        for yes in self.yeses_by_signing(context) {
            let event = RecordEvent::Ask(AskEvent::CopyAllowed(yes.into()));
            let mut done = self.apply(event, None, Actor::using(context.account, Permission::Decide), context)?;
            done.event.summary += " (by signing the approval)";
            executed.push(done);
        }
        Ok(executed)
    }
}
