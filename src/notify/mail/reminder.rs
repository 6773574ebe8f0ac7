//! The mail that recalls one or more deadlines of a record.

use time::Date;

use super::{Awaited, AwaitedStep, Email, email::Point, name_of};
use crate::{
    domain::record::Record,
    notify::{Site, deadline::Deadline},
};

impl Email {
    /// The deadlines are of one topic, the most pressing first.
    pub fn reminding(record: &Record, deadlines: &[&Deadline<'_>], today: Date, site: &Site) -> Self {
        let [first, others @ ..] = deadlines else { return Self::default() };
        let name = name_of(record);
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        let (what, opening) = match first.duty {
            Some(duty) => (duty.id.kind.label(), format!("This is still to be done for {name}.")),
            None => {
                ("Quote", format!("{name} is not decided yet, and cannot be approved on a quote that has expired."))
            }
        };
        let point = |deadline: &&Deadline<'_>| {
            let mut lines = vec![deadline.describe(today)];
            lines.extend(deadline.duty.map(|duty| duty.id.kind.choice().hint.into()));
            let has_own_link = deadline.duty.is_some() && deadline.key != first.key;
            lines.extend(has_own_link.then(|| site.record(record.number, deadline.page())));
            Point { label: deadline.label.clone(), text: lines.join("\n") }
        };
        let duties: Vec<_> =
            deadlines.iter().filter_map(|it| it.duty).map(|duty| (duty.id.clone(), duty.due)).collect();
        let step = if duties.is_empty() { AwaitedStep::Decision } else { AwaitedStep::Duties(duties) };
        // Only a mail of one deadline is sure to be followed by another that says all that it says.
        let until = first.schedule().next(first.due, today).filter(|_| others.is_empty());
        Self {
            awaits: Some(Awaited { number: record.number, step, until }),
            subject: format!("{}: {what}{more} · {name}", first.timing(today)),
            opening,
            points: Point::list(deadlines.iter().map(point)),
            action: first.page().action().into(),
            url: site.record(record.number, first.page()),
            ..Self::default()
        }
    }
}
