//! The columns of a bill, and its lines as use over time.

use rust_decimal::Decimal;

use super::{
    classifier::{Classifier, optional_number, says},
    commitments::Draw,
    line::{ClassifiedLine, GpuLine, LineKind},
    native,
    sums::BillSums,
};
use crate::import::{
    Skip, Unusable,
    report::Unused,
    table::Row,
    usage::{
        columns::Columns,
        options::Options,
        runs::Run,
        tally::{Reader, Tally},
    },
};

pub struct Focus {
    pub(super) classifier: Classifier,
    pub(super) start: usize,
    pub(super) end: usize,
    class: Option<usize>,
    resource: Option<usize>,
    names: Vec<usize>,
    accounts: Vec<usize>,
    commitment_category: Option<usize>,
}

impl Focus {
    pub fn recognise(columns: &Columns<'_>, options: &Options) -> Result<Option<Self>, Unusable> {
        let column = |names| columns.find(names);
        let (Some(start), Some(end)) = (column("chargeperiodstart"), column("chargeperiodend")) else {
            // A person who names the columns reads it as a table of jobs or as a series.
            if options.gpus_columns.is_empty() {
                native::refuse(columns)?;
            }
            return match column("billedcost").or(column("chargeperiodstart")) {
                Some(_) => Err(Unusable::because("A FOCUS bill needs ChargePeriodStart and ChargePeriodEnd")),
                None => Ok(None),
            };
        };
        let classifier = Classifier::of(columns);
        if classifier.consumed.quantity.and(classifier.consumed.unit).or(classifier.commitment_status).is_none() {
            return Err(Unusable::because("A FOCUS bill needs ConsumedQuantity and ConsumedUnit to give hours"));
        }
        let bill = Self {
            classifier,
            start,
            end,
            class: column("chargeclass"),
            resource: column("resourceid"),
            names: columns.all("resourcename resourceid chargedescription tags").collect(),
            accounts: columns.all("subaccountid subaccountname billingaccountid billingaccountname").collect(),
            commitment_category: column("commitmentdiscountcategory"),
        };
        options.filter.require(bill.resource.is_some(), !bill.names.is_empty(), !bill.accounts.is_empty())?;
        Ok(Some(bill))
    }

    pub(super) fn is_correction(&self, row: &Row) -> bool {
        row.get_any(self.class).eq_ignore_ascii_case("correction") || self.classifier.is_adjustment(row)
    }

    /// What the line draws on a commitment, if it does.
    pub(super) fn draw<'a>(&self, row: &'a Row, tally: &mut Tally<'_>) -> Result<Option<Draw<'a>>, Unused> {
        let Classifier { committed, cost, currency, commitment, commitment_status, .. } = self.classifier;
        let status = row.get_any(commitment_status);
        if !says(status, "used") && !says(status, "unused") {
            return Ok(None);
        }
        let unit = row.get_any(committed.unit);
        Ok(Some(Draw {
            id: row.get_any(commitment),
            is_used: says(status, "used"),
            is_for_hours: unit.to_lowercase().contains("hour") || says(row.get_any(self.commitment_category), "usage"),
            quantity: (optional_number(row, committed.quantity, tally)?, unit),
            cost: (optional_number(row, cost, tally)?, row.get_any(currency)),
        }))
    }
}

/// Reads one part of a bill into the sums of the whole.
pub struct BillReader<'a> {
    pub focus: Focus,
    pub sums: &'a mut BillSums,
}

impl BillReader<'_> {
    fn count(&mut self, line: &GpuLine, row: &Row, start: i64, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let end = tally.time(row, self.focus.end)?;
        // An idle line adds no GPUs to the curve, but its time belongs to it.
        let run = match (line.kind, line.gpu_hours) {
            (LineKind::Used, Some(hours)) => Run::spreading(row.line, start, end, hours)?,
            (_, Some(_)) => Run::new(row.line, start, end, Decimal::ZERO),
            (_, None) => Run::new(row.line, start, end.max(start), Decimal::ZERO),
        };
        let share = tally.runs.share_of(&run).ok_or(Skip::NotAskedFor)?;
        if line.gpu_hours.is_some() {
            tally.runs.add(run)?;
            tally.extent.add_interval(start, end);
        }
        self.sums.add(line, start..end, share);
        self.sums.corrections += usize::from(self.focus.is_correction(row));
        Ok(())
    }

    /// A line that is no use has no hours. A purchase that is spread over its hours has no cost of its own either.
    fn count_money(&mut self, row: &Row, start: i64, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let Ok(ClassifiedLine::Gpu(line)) = self.focus.classifier.classify(row, &mut self.sums.hosts, tally) else {
            return Err(Skip::NotUsage.into());
        };
        // A purchase is made at a moment, and some providers give it no end.
        let end = tally.time(row, self.focus.end).unwrap_or(start).max(start);
        let share = tally.runs.share_of(&Run::new(row.line, start, end, Decimal::ZERO));
        let share = share.filter(|_| line.cost.is_some_and(|cost| !cost.amount.is_zero())).ok_or(Skip::NotUsage)?;
        tally.require_new(row)?;
        self.sums.add(&line, start..end, share);
        if line.kind == LineKind::Purchase { Ok(()) } else { Err(Skip::NotUsage.into()) }
    }
}

impl Reader for BillReader<'_> {
    fn take(&mut self, row: &Row, tally: &mut Tally<'_>) -> Result<(), Unused> {
        let start = tally.time(row, self.focus.start)?;
        let cells = |columns: &[usize]| columns.iter().map(|&column| row.get(column)).collect::<Vec<_>>();
        let admitted = tally.options.filter.admits(
            row.get_any(self.focus.resource),
            cells(&self.focus.names),
            cells(&self.focus.accounts),
        );
        let is_covered = tally.runs.covers(start);
        if !self.focus.classifier.is_usage(row) {
            admitted.map_err(|_| Skip::NotUsage)?;
            return self.count_money(row, start, tally);
        }
        if !self.focus.is_correction(row) {
            tally.extent.add_interval(start, start);
        }
        admitted?;

        let draw = if is_covered { self.focus.draw(row, tally)? } else { None };
        let line = self.focus.classifier.classify(row, &mut self.sums.hosts, tally)?;
        if draw.is_some() || !matches!(line, ClassifiedLine::Other) {
            tally.require_new(row)?;
        }
        let counted = match &line {
            ClassifiedLine::Gpu(line) => Ok(self.count(line, row, start, tally)?),
            ClassifiedLine::UnknownType { name, hours } => {
                if is_covered {
                    self.sums.add_unknown_type(name.clone(), *hours);
                }
                Err(Skip::UnknownType.into())
            }
            ClassifiedLine::Other => Err(Skip::NoGpus.into()),
        };
        let Some(draw) = draw else { return counted };
        self.sums.commitments.add(&draw, &line);
        Ok(())
    }
}
