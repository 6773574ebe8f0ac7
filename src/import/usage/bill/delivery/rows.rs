//! Which rows of an export are kept, and as what.

use std::ops::Range;

use rust_decimal::Decimal;

use super::{
    Sender,
    headings::Headings,
    lines::{KeptLines, LineKey, MAX_PIECES},
    overlap::Overlap,
    sources::SourceColumns,
    too_many,
};
use crate::{
    domain::{
        spend::{Arrival, Draft, Piece, RECORD_TAG, SpendKind, Stretch, Sums},
        text::count,
    },
    import::{
        ImportReport, ReadSeek, Skip, Unusable,
        report::Unused,
        table::{Part, Row, Table},
        usage::{
            bill::{
                focus::Focus,
                google::Pools,
                line::{ClassifiedLine, GpuLine, LineKind},
                sums::BillSums,
            },
            columns::{self, Columns},
            tally::Tally,
        },
        value::{DAY, is_null},
    },
};

const MAX_CHARGE_SECONDS: i64 = 5 * 366 * DAY;

#[derive(Default)]
pub struct Kept {
    pub sums: BillSums,
    pub headings: Headings,
    pub overlap: Overlap,
    lines: KeptLines,
    /// Each commitment with the position of its line.
    pools: Pools<usize>,
    unknown_types: usize,
}

/// Of the file that is being read.
struct FileColumns {
    focus: Focus,
    sources: SourceColumns,
}

impl Kept {
    pub fn emptied(self) -> Self {
        Self { sums: self.sums, ..Self::default() }
    }

    pub fn read(
        &mut self,
        source: &mut dyn ReadSeek,
        part: &Part,
        sender: &Sender,
        tally: &mut Tally<'_>,
    ) -> Result<ImportReport, Unusable> {
        let mut table = Table::open_part(source, part.clone(), &tally.options.layout, columns::knows)?;
        // A filter that was left on in a workbook takes no charge off the bill.
        table.reads_hidden_rows = true;
        tally.begin(&table);
        let columns = Columns::of(table.header());
        let focus = Focus::recognise(&columns, tally.options)?.ok_or_else(|| {
            Unusable::because(
                "This is no FOCUS export: it has no ChargePeriodStart. If the provider has none, type its invoice",
            )
        })?;
        if focus.classifier.cost.and(focus.classifier.currency).is_none() {
            return Err(Unusable::because("A bill needs the columns EffectiveCost and BillingCurrency"));
        }
        let mut file = FileColumns { focus, sources: SourceColumns::of(&columns) };
        table.scan(|row| self.take(row, &mut file, sender, tally))
    }

    fn take(
        &mut self,
        row: &Row,
        file: &mut FileColumns,
        sender: &Sender,
        tally: &mut Tally<'_>,
    ) -> Result<(), Unused> {
        let FileColumns { focus, sources } = file;
        let start = tally.time(row, focus.start)?;
        let place = self.headings.place_of(row, start, sources, sender, tally)?;
        let line = focus.classifier.classify(row, &mut self.sums.hosts, tally)?;
        let is_usage = focus.classifier.is_usage(row);
        let is_other = matches!(line, ClassifiedLine::Other);
        if !is_usage && (focus.classifier.is_credit_or_tax(row) || (is_other && !sources.names_a_record(row)?)) {
            if let ClassifiedLine::Gpu(line) = line {
                tally.require_new(row)?;
                self.sums.add(&line, start..start, Decimal::ONE);
            }
            return Err(Skip::NotUsage.into());
        }
        // A purchase is made at a moment, and some providers give it no end.
        let end = if is_usage { tally.time(row, focus.end)? } else { tally.time(row, focus.end).unwrap_or(start) };
        let time = Stretch { start, end: end.max(start + 1) };
        let is_correction = focus.is_correction(row);
        if is_usage && !is_correction {
            self.headings.reach(place, require_plausible(time)?, !is_other);
        }

        let draw = if is_usage { focus.draw(row, tally)? } else { None };
        let is_unnamed = is_other && draw.as_ref().is_some_and(|draw| !draw.is_used);
        let is_kept = !is_other || is_unnamed || sources.names_a_record(row)?;
        if !is_kept && draw.is_none() {
            return Err(Skip::NoGpus.into());
        }
        let is_new = tally.require_new(row);
        if tally.parts > 1 && is_kept && !is_correction && !self.headings.bill_at(place).adds {
            let machine = sources.machine(row, self.headings.position(place));
            self.overlap.note(machine, start, tally.runs.part, is_new.is_err());
        }
        is_new?;
        if let Some(draw) = &draw {
            self.sums.commitments.add(draw, &line);
        }
        if !is_kept {
            return Err(Skip::NoGpus.into());
        }
        let money = match focus.classifier.money(row, tally) {
            // A purchase that is spread over its hours has no cost of its own.
            Some(money) if !is_usage && money.amount.is_zero() => return Err(Skip::NotUsage.into()),
            None if !is_usage && is_null(row.get_any(focus.classifier.cost)) => return Err(Skip::NotUsage.into()),
            money => money.ok_or_else(|| Unused::unreadable("It needs a number as EffectiveCost, and a currency"))?,
        };
        let kind = if is_unnamed { SpendKind::Gpus } else { kind_of(&line) };
        let key = LineKey { bill: self.headings.position(place), currency: money.currency, kind, is_unnamed };
        let at = self.lines.position_of(row, key, self.headings.bill_at(place), sources)?;
        let sums = Sums { cost: money.amount, ..self.hours_of(&line, time, at) };

        let heading = self.headings.keep_row(place);
        let arrival = match heading.adds {
            true => Arrival::Added,
            false if start < heading.start || (is_correction && time.is_within_a_day()) => Arrival::Late,
            false => Arrival::Stated,
        };
        let stands_alone = arrival != Arrival::Stated || is_correction || heading.may_be_late();
        let mark = if stands_alone { sources.mark(row, time) } else { 0 };
        let piece = Piece { arrival, is_correction, mark, ..Piece::new(time.days().first, sums) };
        self.lines.charge(at, require_plausible(time)?, piece);
        if self.lines.pieces + self.pools.size() > MAX_PIECES {
            return Err(too_many(MAX_PIECES, "daily sums and added rows"));
        }
        Ok(())
    }

    /// What is idle of one of Google's commitments is known only at the end.
    fn hours_of(&mut self, line: &ClassifiedLine, Stretch { start, end }: Stretch, at: usize) -> Sums {
        self.unknown_types += usize::from(matches!(line, ClassifiedLine::UnknownType { .. }));
        let &ClassifiedLine::Gpu(GpuLine { kind, gpu_hours: Some(hours), pool, .. }) = line else {
            return Sums::default();
        };
        let hours = hours.round_dp(6);
        match kind {
            LineKind::Commitment => {
                self.pools.add_commitment(pool.unwrap_or_default(), start..end, at, hours);
                Sums::default()
            }
            LineKind::Used => {
                if let Some(pool) = pool {
                    self.pools.add_use(pool, start, hours);
                }
                Sums { used_hours: hours, ..Sums::default() }
            }
            _ => Sums { idle_hours: hours, ..Sums::default() },
        }
    }

    /// The bills, and what their reader should know.
    pub fn finish(mut self) -> Result<(Vec<Draft>, Vec<String>), Unusable> {
        for (at, Range { start, end }, hours) in self.pools.into_idle_hours() {
            self.lines.add_idle_hours(at, Stretch { start, end }, hours);
        }
        let lacks_tag = self.lines.lack_the_tag();
        let lines = self.lines.finish(&self.sums.commitments)?;
        let lacks_tag_at_aws = lacks_tag && !lines.is_empty() && self.headings.are_from_aws();
        let (drafts, mut notes) = self.headings.into_drafts(lines)?;

        self.sums.commitments.require_few()?;
        notes.extend(self.sums.notes_on_cost());
        if self.unknown_types > 0 {
            notes.push(format!(
                "The number of GPUs is unknown for {}, which count as money without hours. They name no known \
                 machine type.",
                count(self.unknown_types, "row")
            ));
        }
        if lacks_tag_at_aws {
            notes.push(format!(
                "No line has the tag {RECORD_TAG}. AWS puts a tag on the bill only once it is activated under Cost \
                 allocation tags in Billing and Cost Management."
            ));
        }
        Ok((drafts, notes))
    }
}

fn kind_of(line: &ClassifiedLine) -> SpendKind {
    match line {
        ClassifiedLine::Gpu(GpuLine { gpu_hours: Some(_), .. }) => SpendKind::Gpus,
        ClassifiedLine::Gpu(GpuLine { kind: LineKind::Used, .. }) | ClassifiedLine::UnknownType { .. } => {
            SpendKind::UnknownHours
        }
        ClassifiedLine::Gpu(_) | ClassifiedLine::Other => SpendKind::Extras,
    }
}

fn require_plausible(time: Stretch) -> Result<Stretch, Unused> {
    match time.end - time.start > MAX_CHARGE_SECONDS {
        true => Err(Unused::unreadable("It claims to run for more than 5 years")),
        false => Ok(time),
    }
}
