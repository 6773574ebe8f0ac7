//! Telling a rental's lead, once, of each of its flags.

use super::{Notifier, RecordPage, mail::Email};
use crate::{
    domain::{spend::FlagKind, text::shortened},
    store::{Result, Store, notify::mail_choices::Topic, records, spend::flags},
};

impl Notifier {
    /// Says whether there was one.
    pub(super) async fn mail_a_flag(&self, store: &Store) -> Result<bool> {
        let Some(flag) = flags::next_to_mail(store).await? else { return Ok(false) };
        let audience = self.audience(store).await?;
        let leads = audience.leads_of(&records::find(store, flag.number).await?);
        let advice = match flag.kind {
            FlagKind::Overrun => "Cut the use, stop early, or amend the evaluation so that the money is approved.",
            FlagKind::Idle => "Move other work onto these GPUs, or reserve fewer for the next term.",
            FlagKind::BeyondScope => "Bring the use back to what was approved, or amend the evaluation.",
            FlagKind::NearlySpent => "If the work needs more, amend the evaluation now.",
            FlagKind::Spent => "If the work needs more, amend the evaluation.",
        };
        let email = Email {
            subject: format!("{} · {} {}", flag.kind, flag.number, shortened(&flag.title, 80)),
            opening: format!("{} {advice}", flag.summary),
            action: RecordPage::Rental.action().into(),
            url: self.site.record(flag.number, RecordPage::Rental),
            closing: "This is the only mail about it. It stays on Home for as long as it holds.".into(),
            ..Email::default()
        };
        flags::mail(store, &flag, &audience.mail(leads, Topic::Spend, Some(flag.number), email)).await?;
        Ok(true)
    }
}
