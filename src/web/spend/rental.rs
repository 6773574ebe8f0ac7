//! The spend of one record, on its Rental tab.

use askama::Template;
use rust_decimal::Decimal;

use super::{chart, last_term, views::NoBill};
use crate::{
    domain::{
        calendar::{format_date, format_month},
        cost::words,
        number::format_rounded,
        record::Record,
        rental::Phase,
        spend::{Basis, Flag, Month, Pace, Progress, RECORD_TAG, RecordSpend, record_tag},
    },
    store::spend::Books,
    web::{Html, Result, Viewer},
};

/// What the Rental tab shows of the spend.
pub struct RentalSections {
    pub progress: Html,
    pub tag: Html,
    /// For each reserved row, what its hours suggest for the next term.
    pub sizes: Vec<String>,
}

impl RentalSections {
    pub async fn of(viewer: &Viewer, record: &Record) -> Result<Self> {
        let spend = Books::now(viewer.store()).await?.of_record(record).await?;
        let today = record.today(&viewer.context());
        let section = Section {
            spend: &spend,
            progress: spend.progress.first(),
            flags: spend.flags.iter().filter(|flag| flag.from <= today).collect(),
            break_even: Flag::break_even(record),
        };
        let says_something = section.progress.is_some() || !spend.gaps.is_empty() || !spend.uncovered.is_empty();
        Ok(Self {
            progress: if says_something { Html::of(&section)? } else { Html::default() },
            tag: tag(record)?,
            sizes: last_term::sizes(record, &spend),
        })
    }
}

#[derive(Template)]
#[template(path = "spend/tag.html")]
struct Tag {
    value: String,
}

fn tag(record: &Record) -> Result<Html> {
    if record.state.rental.phase() != Some(Phase::Active) {
        return Ok(Html::default());
    }
    Ok(Html::of(&Tag { value: record_tag(record.number) })?)
}

#[derive(Template)]
#[template(path = "spend/progress.html")]
struct Section<'a> {
    spend: &'a RecordSpend,
    /// From the bills if there are any, and else from what was typed.
    progress: Option<&'a Progress>,
    flags: Vec<&'a Flag>,
    break_even: Option<Decimal>,
}

struct Tile {
    name: &'static str,
    figure: String,
    beside: String,
}

/// Used or useful against booked hours. The widths are in per cent.
struct HoursBar {
    name: &'static str,
    words: String,
    width: Decimal,
    break_even: Option<Decimal>,
}

impl Section<'_> {
    fn is_alarming(&self) -> bool {
        self.flags.iter().any(|flag| flag.kind.is_alarming())
    }

    fn source(&self, progress: &Progress) -> String {
        let source = if progress.basis == Basis::Bills { "From the bills" } else { "As recorded by hand" };
        format!("{source}, up to {}", format_date(progress.through))
    }

    fn tiles(&self, pace: &Pace) -> Vec<Tile> {
        let share = |of: Decimal| of.checked_div(pace.amount?.amount);
        let of_amount = share(pace.spent.amount).map(|share| format!("{} of the amount", words::percent(share, 0)));
        let mut tiles =
            vec![Tile { name: "So far", figure: pace.spent.to_string(), beside: of_amount.unwrap_or_default() }];
        tiles.push(match pace.amount {
            Some(amount) => Tile { name: "Approved", figure: amount.to_string(), beside: String::new() },
            None => {
                Tile { name: "Approved", figure: "No amount".into(), beside: format!("in {}", pace.spent.currency) }
            }
        });
        tiles.extend(pace.end.map(|end| {
            let beside = share(end.amount).map(|share| match (share - Decimal::ONE).round_dp(2) {
                excess if excess.is_zero() => "As approved".into(),
                excess if excess > Decimal::ZERO => format!("{} above the amount", words::percent(excess, 0)),
                excess => format!("{} below the amount", words::percent(-excess, 0)),
            });
            Tile { name: "At this pace it ends at", figure: end.to_string(), beside: beside.unwrap_or_default() }
        }));
        tiles
    }

    /// The month, the approved and the billed money, and the hours used.
    fn cells(&self, pace: &Pace, month: &Month) -> [String; 4] {
        let money = |amount| format_rounded(amount, pace.spent.currency.decimals());
        let part = if month.is_whole || month.sums.is_none() { "" } else { ", in part" };
        let hours = month.sums.map(|sums| sums.used_hours).filter(|hours| !hours.is_zero());
        [
            format!("{}{part}", format_month(month.first_day)),
            if pace.amount.is_some() { money(month.approved) } else { String::new() },
            month.sums.map_or("No bill".into(), |sums| money(sums.cost)),
            hours.map(words::hours).unwrap_or_default(),
        ]
    }

    /// A bill's hours, and those that someone recorded as useful. Each says something only beside more booked hours.
    fn hours(&self) -> Vec<HoursBar> {
        let percent = |share: Decimal| (share.clamp(Decimal::ZERO, Decimal::ONE) * Decimal::ONE_HUNDRED).round_dp(1);
        let bar = |progress: &Progress| {
            let share = progress.useful_share()?;
            let is_billed = progress.basis == Basis::Bills;
            let words = format!(
                "{} of {} booked GPU-hours ({})",
                words::hours(progress.useful_hours?),
                words::hours(progress.booked_hours?),
                words::percent(share, 0)
            );
            let name = if is_billed { "Used, by the bills" } else { "Useful, as recorded" };
            let bar = HoursBar { name, words, width: percent(share), break_even: self.break_even.map(percent) };
            (!is_billed || share < Decimal::ONE || self.break_even.is_some()).then_some(bar)
        };
        self.spend.progress.iter().filter_map(bar).collect()
    }
}
