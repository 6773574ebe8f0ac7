//! The bills in an export: whose each is, what time it spans, and whether it replaces or adds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use time::Date;
use uuid::Uuid;

use super::{Sender, lines::UnfoldedLine, sources::SourceColumns, too_many};
use crate::{
    domain::{
        rental::month_of,
        spend::{Arrival, Bill, BillOrigin, Draft, Piece, Span, Stretch},
        text::{comparison_key, count},
    },
    import::{
        Unusable,
        report::Unused,
        table::Row,
        usage::{runs::fingerprint, tally::Tally},
        value::{DAY, HOUR, Timestamp},
    },
};

const MAX_BILLS: usize = 200;
const MAX_PLACES: usize = 100_000;
/// More rows for GPUs than this are never "a few late lines".
const MAX_LATE_ROWS: usize = 20_000;
const UNNAMED: &str = "Unnamed provider";

#[derive(Default)]
pub struct Headings {
    bills: Vec<Heading>,
    places: Vec<Place>,
    /// The position of the place of rows with such cells, by their fingerprint.
    place_of: HashMap<u64, usize>,
    pub lacks_provider: bool,
}

pub struct Heading {
    pub provider: String,
    pub account: String,
    period_start: Date,
    /// Of the period, in seconds from 1970.
    pub start: i64,
    pub adds: bool,
    rows: usize,
    kept_rows: usize,
    /// A bit for each day of the period on which a row of use starts.
    days: u64,
}

/// One sub-account of one bill in one file.
struct Place {
    bill: usize,
    part: u16,
    sub_account: String,
    used: Option<Stretch>,
    /// Of rows without GPUs that are longer than a day. A month's fee for a domain is billed on its first day.
    ahead: Option<Stretch>,
}

impl Heading {
    pub fn may_be_late(&self) -> bool {
        self.kept_rows <= MAX_LATE_ROWS
    }

    fn is_for(&self, provider: &str, account: &str) -> bool {
        self.account == account && comparison_key(&self.provider) == comparison_key(provider)
    }

    /// Beside so many rows of later periods: a few days and no more rows, or a twentieth of the rows.
    fn is_few_beside(&self, later_rows: usize) -> bool {
        let days = self.days.count_ones();
        let is_few = (days <= 7 && self.rows <= later_rows.max(10)) || (days <= 20 && self.rows * 20 <= later_rows);
        is_few && self.may_be_late()
    }
}

impl Headings {
    pub fn place_of(
        &mut self,
        row: &Row,
        start: i64,
        columns: &SourceColumns,
        sender: &Sender,
        tally: &mut Tally<'_>,
    ) -> Result<usize, Unused> {
        let period = columns.period_start(row);
        let month = period.is_none().then(|| month_of(day_of(start)));
        let key = fingerprint((columns.place_cells(row), month, tally.runs.part));
        let place = match self.place_of.get(&key) {
            Some(&place) => place,
            None => {
                if self.places.len() == MAX_PLACES {
                    return Err(too_many(MAX_PLACES, "sub-accounts, counted once for each file and period"));
                }
                let start = match period {
                    Some(column) => tally.time(row, column)?,
                    None => month_of(day_of(start)).midnight().assume_utc().unix_timestamp(),
                };
                let bill = self.bill_of(row, start, columns, sender)?;
                let sub_account = columns.sub_account(row, &self.bills[bill].account);
                self.places.push(Place { bill, part: tally.runs.part, sub_account, used: None, ahead: None });
                *self.place_of.entry(key).or_insert(self.places.len() - 1)
            }
        };
        self.bills[self.places[place].bill].rows += 1;
        Ok(place)
    }

    fn bill_of(&mut self, row: &Row, start: i64, columns: &SourceColumns, sender: &Sender) -> Result<usize, Unused> {
        // A period that starts at a local midnight is written as some hours before or after one in UTC.
        let period_start = day_of(start + 12 * HOUR);
        let names = [columns.provider(row), SourceColumns::clean(&sender.provider)];
        let provider = names.into_iter().find(|name| !comparison_key(name).is_empty());
        self.lacks_provider |= provider.is_none();
        let provider = provider.unwrap_or_else(|| UNNAMED.into());
        let account = columns.billing_account(row);
        if let Some(at) =
            self.bills.iter().position(|it| it.period_start == period_start && it.is_for(&provider, &account))
        {
            return Ok(at);
        }
        if self.bills.len() == MAX_BILLS {
            return Err(too_many(MAX_BILLS, "providers, billing accounts and periods"));
        }
        let name = comparison_key(&provider);
        let adds = sender.adds || columns.are_oracles || name.starts_with("oracle") || name == "oci";
        self.bills.push(Heading { provider, account, period_start, start, adds, rows: 0, kept_rows: 0, days: 0 });
        Ok(self.bills.len() - 1)
    }

    /// Of the bill of a place.
    pub fn position(&self, place: usize) -> usize {
        self.places[place].bill
    }

    pub fn bill_at(&self, place: usize) -> &Heading {
        &self.bills[self.position(place)]
    }

    pub fn keep_row(&mut self, place: usize) -> &Heading {
        let heading = &mut self.bills[self.places[place].bill];
        heading.kept_rows += 1;
        heading
    }

    /// Notes a row of use. One from before its period is late, and says nothing of what else ran then.
    pub fn reach(&mut self, place: usize, time: Stretch, has_gpus: bool) {
        let place = &mut self.places[place];
        let heading = &mut self.bills[place.bill];
        if time.start >= heading.start {
            let stretch = if has_gpus || time.is_within_a_day() { &mut place.used } else { &mut place.ahead };
            *stretch = Some(stretch.map_or(time, |known| known.spanning(time)));
            let (first, last) = ((time.start - heading.start) / DAY, (time.end - 1 - heading.start) / DAY);
            (first..=last.min(63)).for_each(|day| heading.days |= 1 << day);
        }
    }

    pub fn are_from_aws(&self) -> bool {
        self.bills
            .iter()
            .any(|it| ["aws", "amazonwebservices"].iter().any(|name| comparison_key(&it.provider).starts_with(name)))
    }

    /// `lines` come with the position of their bill.
    pub fn into_drafts(self, lines: Vec<(usize, UnfoldedLine)>) -> Result<(Vec<Draft>, Vec<String>), Unusable> {
        if self.bills.is_empty() {
            return Err(Unusable::because("There are no rows under the headings"));
        }
        let mut places: Vec<Vec<_>> = self.bills.iter().map(|_| Vec::new()).collect();
        self.places.iter().for_each(|place| places[place.bill].push(place));
        let mut lines_of: Vec<Vec<_>> = self.bills.iter().map(|_| Vec::new()).collect();
        lines.into_iter().for_each(|(bill, line)| lines_of[bill].push(line));
        let parts: Vec<BTreeSet<_>> = places.iter().map(|places| places.iter().map(|it| it.part).collect()).collect();

        let (mut drafts, mut notes) = (Vec::new(), Vec::new());
        for (at, (heading, lines)) in self.bills.iter().zip(lines_of).enumerate() {
            let later = self.bills.iter().zip(&parts).filter(|(other, its_parts)| {
                other.period_start > heading.period_start
                    && other.is_for(&heading.provider, &heading.account)
                    && parts[at].is_subset(its_parts)
            });
            let later_rows: usize = later.map(|(other, _)| other.rows).sum();
            let is_late = !heading.adds && later_rows > 0 && heading.is_few_beside(later_rows);
            let draft = draft(heading, &places[at], lines, is_late);
            if is_late && heading.kept_rows > 0 {
                let rows = count(heading.kept_rows, "late row");
                notes.push(format!("An earlier period keeps its lines, and gets {rows}: {}.", draft.bill.describe()));
            }
            drafts.push(draft);
        }
        Ok((drafts, notes))
    }
}

fn draft(heading: &Heading, places: &[&Place], lines: Vec<UnfoldedLine>, is_late: bool) -> Draft {
    let mut stretches = BTreeMap::<_, Vec<_>>::new();
    for place in places.iter().filter(|_| !heading.adds && !is_late) {
        stretches.entry(place.sub_account.clone()).or_default().extend(place.used);
    }
    let fold = |line: UnfoldedLine| {
        let own = stretches.get(&line.source.account).map_or(&[][..], Vec::as_slice);
        line.fold(|piece: &Piece| match piece.arrival {
            Arrival::Stated if is_late => Arrival::Late,
            Arrival::Late if piece.is_correction && own.iter().any(|it| it.on(piece.day).is_some()) => Arrival::Stated,
            arrival => arrival,
        })
    };
    let mut lines: Vec<_> = lines.into_iter().map(fold).collect();
    lines.sort_by(|one, other| (&one.source, one.currency).cmp(&(&other.source, other.currency)));

    let mut reached: Vec<_> = places.iter().filter_map(|place| place.used).map(Stretch::days).collect();
    if reached.is_empty() {
        reached.extend(places.iter().filter_map(|place| place.ahead).map(Stretch::days));
    }
    let days = reached.iter().copied().reduce(Span::spanning).unwrap_or(Span::one(heading.period_start));
    let origin = BillOrigin::Export { account: heading.account.clone(), period_start: heading.period_start };
    let sub_accounts: BTreeSet<_> = places.iter().filter(|it| it.used.is_some()).map(|it| &it.sub_account).collect();
    let only = sub_accounts.first().filter(|&&only| sub_accounts.len() == 1 && *only != heading.account);
    let bill = Bill {
        sub_account: only.filter(|_| !heading.adds).map(|&only| only.clone()),
        holes: days.without(&reached),
        ..Bill::new(Uuid::now_v7(), heading.provider.clone(), origin, days)
    };
    Draft::new(bill, lines, stretches)
}

fn day_of(seconds: i64) -> Date {
    Timestamp::at(seconds).written().date()
}
