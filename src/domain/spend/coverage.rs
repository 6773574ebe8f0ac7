//! Which of a record's approvals held on which day, as known after each of its events.

use std::collections::{BTreeMap, BTreeSet};

use time::{Date, Duration, OffsetDateTime, Time, UtcOffset};

use super::{LogPlace, RowScope, Scope, Span, tag_spelling};
use crate::domain::{
    amount::Amount,
    calendar::Zone,
    choice::choices,
    evaluation::{Evaluation, Id},
    event::{Event, RecordEvent, ReviewEvent},
    field::plain_text,
    record::{Approval, Number, RecordState, shown_title},
    rental::{DutyKind, Known, Rental, Run},
};

choices! {
    /// Why spend is not covered. The first six go by its day alone, and come first.
    Reason {
        NoRecord = "no_record", "No record", "No tag or match ties it to one evaluation";
        NotApproved = "not_approved", "Not approved", "Its evaluation has no approval";
        AlreadySigned = "already_signed", "Already signed", "Its contract is marked as signed, and had no approval on that day";
        BeforeApproval = "before_approval", "Before the approval", "It ran before its evaluation was approved";
        OutsideWindow = "outside_window", "Outside the window", "The approval of that day was for other days";
        AfterStop = "after_stop", "After the stop", "The rental had been confirmed as stopped, or was cancelled";
        AboveAmount = "above_amount", "Above the amount", "It took its evaluation past the approved amount";
        AboveHours = "above_hours", "Above the hours", "Its evaluation is unpriced, and it went past the expected GPU-hours or gives no hours";
        AboveGpus = "above_gpus", "Too many GPUs", "The day has more GPU-hours than the approved GPUs can give";
        OtherProvider = "other_provider", "Another provider", "The approval names another provider";
        NoExchangeRate = "no_exchange_rate", "No exchange rate", "It is in another currency than the amount, and an admin has given no rate";
    }
}

impl Reason {
    /// Otherwise the day was approved, and the spend went beyond what was approved for it.
    pub fn is_about_the_day(self) -> bool {
        self < Self::AboveAmount
    }

    /// Whether nothing that anyone has recorded allows for it.
    pub fn is_unknown_spend(self) -> bool {
        self.is_about_the_day() && self != Self::AlreadySigned
    }

    pub fn in_a_sentence(self) -> String {
        let (initial, rest) = self.label().split_at(1);
        initial.to_lowercase() + rest
    }
}

#[derive(Debug, Clone)]
pub struct History {
    pub number: Number,
    pub title: String,
    pub team: String,
    /// Each with the event from which it holds.
    pub(super) states: Vec<(LogPlace, Coverage)>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Coverage {
    /// Its reference now, and in each version that was approved.
    reference: String,
    approved_references: BTreeSet<String>,
    /// The windows of its latest version, which count only until the first approval.
    planned: Vec<Window>,
    /// The days of its signed contract, up to each stop. An approval leaves them as they were.
    signed: Vec<Span>,
    /// One for each approval, oldest first.
    terms: Vec<Term>,
}

#[derive(Debug, Clone, PartialEq)]
struct Term {
    /// The day of the approval in UTC, as the days of bills are.
    from: Date,
    zone: Zone,
    scope: Scope,
    /// One for each row of the scope.
    windows: Vec<Window>,
}

#[derive(Debug, Clone, PartialEq)]
struct Window {
    row: Id,
    days: Span,
    /// The days in UTC that overlap it.
    in_utc: Span,
    /// The last day in UTC that overlaps the day of its stop.
    stop: Option<Date>,
    /// A later approval started the row again, so later stops are not this window's.
    is_settled: bool,
}

impl History {
    /// The versions that [`Self::replay`] needs: those that were approved, and the last.
    pub fn versions_in<'a>(events: impl DoubleEndedIterator<Item = &'a Event> + Clone) -> BTreeSet<i32> {
        let last = events.clone().filter_map(Event::update).next_back().map(|update| update.after.version);
        events.filter_map(approval_in).map(|approval| approval.version).chain(last).collect()
    }

    /// `zone` is for versions that have none of their own. None if a version is missing.
    pub fn replay<'a>(
        events: impl Iterator<Item = (i64, OffsetDateTime, &'a Event)>,
        versions: &BTreeMap<i32, Evaluation>,
        zone: Zone,
    ) -> Option<Self> {
        let (_, last) = versions.last_key_value()?;
        let mut coverage = Coverage {
            planned: windows(&Scope::of(last, &Amount::default()), last.time_zone.unwrap_or(zone)),
            ..Coverage::default()
        };
        let mut state = RecordState::default();
        let mut states: Vec<(_, Coverage)> = Vec::new();
        let mut number = None;
        for (seq, at, event) in events {
            let update = event.update()?;
            number = Some(update.after.number);
            state.replay(event);
            if let Some(change) = event.changes.iter().find(|change| change.path == "reference") {
                coverage.reference = tag_spelling(&plain_text(&change.new));
            }
            if state.labels.is_some() && !state.is_amendment() {
                coverage.approved_references.insert(coverage.reference.clone());
            }
            if let Some(approval) = approval_in(event) {
                let content = versions.get(&approval.version)?;
                let amount = approval.amount.clone().unwrap_or_else(|| Amount::of(content));
                coverage.approve(update.after.at, content, &amount, &state.rental, zone);
            }
            if approval_in(event).is_some() || matches!(update.event, RecordEvent::Rental(_)) {
                coverage.follow_stops(&state.rental);
            }
            if state.approval.is_none() {
                coverage.signed = signed_days(&state, last.time_zone.unwrap_or(zone));
            }
            if states.last().is_none_or(|(_, known)| *known != coverage) {
                states.push(((seq, at), coverage.clone()));
            }
        }
        let in_force = state.approval.and_then(|approval| versions.get(&approval.version)).unwrap_or(last);
        Some(Self {
            number: number?,
            title: shown_title(&last.title).into(),
            team: in_force.team.trim().into(),
            states,
        })
    }

    /// None before the record was created.
    pub(super) fn at(&self, seq: i64) -> Option<&Coverage> {
        self.states.iter().rfind(|((from, _), _)| *from <= seq).map(|(_, coverage)| coverage)
    }

    /// Every value of the tag that has ever named it.
    pub fn tags(&self) -> BTreeSet<String> {
        let number = self.number.0;
        let references = self.states.iter().map(|(_, coverage)| coverage.reference.clone());
        let numbers = [format!("rg-{number}"), format!("rg{number}"), number.to_string()];
        references.filter(|tag| !tag.is_empty()).chain(numbers).collect()
    }
}

impl Coverage {
    fn approve(&mut self, at: OffsetDateTime, content: &Evaluation, amount: &Amount, rental: &Rental, zone: Zone) {
        for window in self.terms.iter_mut().flat_map(|term| &mut term.windows) {
            window.is_settled |= window.stop.is_some() && rental.done_on(&window.row, DutyKind::Stop).is_none();
        }
        self.approved_references.insert(self.reference.clone());
        let zone = content.time_zone.unwrap_or(zone);
        let scope = Scope::of(content, amount);
        self.terms.push(Term { from: utc_day(at), zone, windows: windows(&scope, zone), scope });
    }

    fn follow_stops(&mut self, rental: &Rental) {
        for term in &mut self.terms {
            for window in term.windows.iter_mut().filter(|window| !window.is_settled) {
                window.stop = match rental.cancellation {
                    Some(_) => Some(Date::MIN),
                    None => rental.done_on(&window.row, DutyKind::Stop).map(|day| last_in_utc(day, term.zone)),
                };
            }
        }
    }

    pub fn is_approved(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn has_reference(&self, tag: &str) -> bool {
        self.reference == tag || self.approved_references.contains(tag)
    }

    /// Whether a window has this very date.
    pub fn holds(&self, day: Date) -> bool {
        self.all_windows().any(|window| window.days.contains(day) && window.stop.is_none_or(|stop| day <= stop))
    }

    pub fn has_days(&self) -> bool {
        self.all_windows().next().is_some()
    }

    pub fn overlaps(&self, day: Date) -> bool {
        self.all_windows().any(|window| window.in_utc.contains(day))
    }

    /// None if the day is approved.
    pub fn reason(&self, day: Date) -> Option<Reason> {
        self.running_on(day).err()
    }

    /// The approval of that day, by its position and its scope, and those of its rows that were to run.
    pub fn running_on(&self, day: Date) -> Result<(usize, &Scope, Vec<&RowScope>), Reason> {
        let Some(position) = self.terms.iter().rposition(|term| term.from <= day) else {
            return Err(match self.is_approved() {
                _ if self.signed.iter().any(|days| days.contains(day)) => Reason::AlreadySigned,
                true => Reason::BeforeApproval,
                false => Reason::NotApproved,
            });
        };
        let term = &self.terms[position];
        let has_stopped = |window: &Window| window.stop.is_some_and(|stop| stop < day);
        let on_that_day =
            || term.windows.iter().zip(&term.scope.rows).filter(|(window, _)| window.in_utc.contains(day));
        let running: Vec<_> = on_that_day().filter(|(window, _)| !has_stopped(window)).map(|(_, row)| row).collect();
        if !running.is_empty() {
            Ok((position, &term.scope, running))
        } else if on_that_day().next().is_some() || term.windows.iter().all(has_stopped) {
            Err(Reason::AfterStop)
        } else {
            Err(Reason::OutsideWindow)
        }
    }

    /// What a row of an approval may run on a day in UTC, which can lie across two of its own.
    pub fn gpus_on(&self, term: usize, row: &RowScope, day: Date) -> Option<u32> {
        let at = |time| row.gpus_on(self.terms[term].zone.date_at(day.with_time(time).assume_utc()));
        at(Time::MIDNIGHT).max(at(Time::MAX))
    }

    /// One for each approval, oldest first.
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        self.terms.iter().map(|term| &term.scope)
    }

    fn all_windows(&self) -> impl Iterator<Item = &Window> {
        let planned: &[Window] = if self.is_approved() { &[] } else { &self.planned };
        self.terms.iter().flat_map(|term| &term.windows).chain(planned)
    }
}

fn approval_in(event: &Event) -> Option<&Approval> {
    match &event.update()?.event {
        RecordEvent::Review(ReviewEvent::Approved(approval)) if approval.is_complete() => Some(approval),
        _ => None,
    }
}

fn windows(scope: &Scope, zone: Zone) -> Vec<Window> {
    let window = |&RowScope { ref id, days, .. }: &RowScope| {
        let in_utc = Span { first: utc_day(zone.start_of(days.first)), last: last_in_utc(days.last, zone) };
        Window { row: id.clone(), days, in_utc, stop: None, is_settled: false }
    };
    scope.rows.iter().map(window).collect()
}

fn signed_days(state: &RecordState, zone: Zone) -> Vec<Span> {
    let days = |run: &Run| Span {
        first: utc_day(zone.start_of(run.first_day)),
        last: last_in_utc(run.stopped_on.unwrap_or(Date::MAX).min(run.last_day), zone),
    };
    state.rental.runs_known(Known::LATEST).map(days).collect()
}

fn last_in_utc(day: Date, zone: Zone) -> Date {
    utc_day(zone.end_of(day) - Duration::SECOND)
}

fn utc_day(instant: OffsetDateTime) -> Date {
    instant.checked_to_offset(UtcOffset::UTC).unwrap_or(instant).date()
}
