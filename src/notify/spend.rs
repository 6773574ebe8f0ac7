//! Mail about spend. Each thing is told once.

use super::{
    Notifier, RecordPage,
    mail::{Email, Point},
};
use crate::{
    domain::{
        access::Permission,
        money::Costs,
        spend::{FlagKind, Group, Span},
        text::shortened,
    },
    store::{
        Result, Store,
        notify::mail_choices::Topic,
        records,
        spend::{flags, news::NewBills},
    },
};

impl Notifier {
    /// Tells a rental's lead of one of its flags. Says whether there was one.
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

    /// Tells the leads that a bill holds spend which nobody approved.
    pub(super) async fn mail_unapproved_spend(&self, store: &Store) -> Result<()> {
        let Some(bills) = NewBills::find(store).await? else { return Ok(()) };
        let audience = self.audience(store).await?;
        let groups = if audience.takes_mail() { bills.unapproved(store).await? } else { Vec::new() };
        let Some(days) = groups.iter().map(|group| group.days).reduce(Span::spanning) else {
            return bills.tell(store, &[]).await;
        };
        let sum: Costs = groups.iter().map(Group::cost).collect();
        let email = Email {
            subject: format!("Spend without an approval: {sum}"),
            opening: format!(
                "A new bill has {sum} of GPU spend that no approval covers. Match it to its evaluation, start one, or stop it."
            ),
            points: Point::list(groups.iter().map(point)),
            action: "Open the spend".into(),
            url: self.site.page(&format!("/spend?from={}&to={}#unapproved", days.first, days.last)),
            closing: "This is the only mail about these, also if they go on running.".into(),
            ..Email::default()
        };
        bills.tell(store, &audience.mail(audience.all_who_may(Permission::Write), Topic::Spend, None, email)).await
    }
}

fn point(group: &Group) -> Point {
    let reason = group.reason.map(|reason| reason.to_string());
    let facts = [group.thing.provider.clone(), group.account(), group.days.to_string()];
    let facts = facts.into_iter().chain(group.record.map(|number| number.to_string())).chain(reason);
    Point {
        label: format!("{} for {}", group.cost(), group.thing.name()),
        text: Vec::from_iter(facts.filter(|fact| !fact.is_empty())).join(" · "),
    }
}
