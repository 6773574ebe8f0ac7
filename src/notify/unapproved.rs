//! Telling the leads, once, that a bill holds spend which nobody approved.

use super::{
    Notifier,
    mail::{Email, Point},
};
use crate::{
    domain::{
        access::Permission,
        money::Costs,
        spend::{Group, Span},
    },
    store::{Result, Store, notify::mail_choices::Topic, spend::news::NewBills},
};

impl Notifier {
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
