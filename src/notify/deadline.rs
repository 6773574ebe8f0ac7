//! The dates in a record that people are reminded of. Pure: it reads no clock.

use time::Date;

use super::{
    RecordPage,
    schedule::{self, ReminderSchedule},
};
use crate::{
    domain::{
        calendar::{Zone, format_date, format_days},
        evaluation::{Quote, Row},
        field::Part,
        gate,
        record::Record,
        rental::{Duty, DutyKind, Timing},
        text::shortened,
    },
    store::notify::mail_choices::Topic,
};

pub struct Deadline<'a> {
    /// What its reminders are filed under. A new date or a new person starts them afresh.
    pub key: String,
    pub due: Date,
    pub label: String,
    /// None for a quote.
    pub duty: Option<&'a Duty>,
}

impl<'a> Deadline<'a> {
    pub fn all(record: &'a Record, zone: Zone) -> Vec<Self> {
        let duties = record.state.rental.duties_to_do().map(|duty| Self {
            key: format!("{} {} {}", duty.id, duty.due, duty.assignee.key()),
            due: duty.due,
            label: duty.label(),
            duty: Some(duty),
        });
        let rows =
            (1..).zip(&record.content.rows).filter(|_| record.state.review.is_open() && !record.is_only_signed());
        let quotes = rows.flat_map(|(position, row)| {
            // Until one is chosen, any of them may be.
            let undecided = row.chosen_quotes().next().is_none();
            let quotes = row.quotes.iter().filter(move |quote| quote.chosen || undecided);
            quotes.filter_map(move |quote| Self::of_quote(record, zone, position, row, quote))
        });
        duties.chain(quotes).collect()
    }

    fn of_quote(record: &Record, zone: Zone, position: usize, row: &Row, quote: &Quote) -> Option<Self> {
        let due = quote.valid_until?;
        let written = record.state.written.get(&Part::Quote(row.id.clone(), quote.id.clone()));
        let was_entered_expired = written.is_some_and(|stamp| zone.date_at(stamp.at) > due);
        let approved_row = record.approved.as_ref().and_then(|approved| approved.row(&row.id));
        let is_settled = gate::is_settled(quote, row, approved_row);
        let from = match quote.provider.trim() {
            "" => String::new(),
            provider => format!(" from {}", shortened(provider, 60)),
        };
        (!was_entered_expired && !is_settled).then(|| Self {
            key: format!("{}.{} {due}", row.id, quote.id),
            due,
            label: format!("Row {position} · Quote{from}"),
            duty: None,
        })
    }

    pub fn topic(&self) -> Topic {
        match self.duty {
            Some(duty) if duty.id.kind == DutyKind::Renewal => Topic::Renewals,
            Some(_) => Topic::Duties,
            None => Topic::Quotes,
        }
    }

    pub fn schedule(&self) -> ReminderSchedule {
        match self.topic() {
            Topic::Renewals => schedule::RENEWAL,
            Topic::Quotes => schedule::QUOTE,
            _ => schedule::DUTY,
        }
    }

    pub fn page(&self) -> RecordPage<'a> {
        self.duty.map_or(RecordPage::Overview, |duty| RecordPage::Duty(&duty.id))
    }

    /// `Due in 7 days`, `Expired yesterday`.
    pub fn timing(&self, today: Date) -> String {
        match (self.duty, Timing::of_open(self.due, today)) {
            (None, Timing::DueIn(0)) => "Expires today".into(),
            (None, Timing::DueIn(1)) => "Expires tomorrow".into(),
            (None, Timing::DueIn(left)) => format!("Expires in {}", format_days(left)),
            (None, Timing::OverdueBy(1)) => "Expired yesterday".into(),
            (None, Timing::OverdueBy(gone)) => format!("Expired {} ago", format_days(gone)),
            (_, timing) => timing.to_string(),
        }
    }

    /// `Due in 7 days (14 Feb 2027) · R. Mensah`.
    pub fn describe(&self, today: Date) -> String {
        let who = self.duty.map(|duty| format!(" · {}", duty.assignee.name)).unwrap_or_default();
        format!("{} ({}){who}", self.timing(today), format_date(self.due))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::rental::tests::Story;

    #[test]
    fn an_amendment_recalls_its_quote_only_if_the_gate_would_refuse_it_once_expired() {
        let mut story = Story::drafted();
        story.edit(&[("quotes[0].valid_until", "2027-01-31")]);
        story.submit();
        story.approve();
        let mut is_recalled_after = |change| {
            story.edit(&[change]);
            Deadline::all(&story.record, Zone::UTC).iter().any(|deadline| deadline.topic() == Topic::Quotes)
        };

        assert!(!is_recalled_after(("hours.stopped_by", "Noor")));
        assert!(is_recalled_after(("hours.expected", "1000")));
    }
}
