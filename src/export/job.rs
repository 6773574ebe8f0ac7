//! One export from start to end: logged, given its snapshot, and written.

use std::io::Write;

use anyhow::Result;
use time::Date;
use tokio::{
    runtime::Handle,
    sync::{Semaphore, SemaphorePermit},
};

use super::{
    Draw, Source,
    csv::Csv,
    decisions::{self, DecisionLine},
    events::{self, EventLine},
    json_lines::JsonLines,
    register,
    source::pull,
    spend::{RentalLine, SpendLine},
    table::{Cell, Column, Exported, Table},
    workbook::Workbook,
};
use crate::{
    audit::{
        Checkpoint, Key,
        bundle::{self, Scope},
        exceptions::Exception,
    },
    domain::{
        calendar::format_date,
        choice::choices,
        event::{self, Actor, Event, ExportScope, GeneralEvent},
    },
    store::{
        self, Store,
        audit::{Selection, Snapshot},
    },
};

choices! {
    Contents {
        Register = "register", "Register", "One line for each row of each record, with every field";
        Events = "events", "Events", "Everything that happened, with the old and new text of each change";
        Decisions = "decisions", "Decisions", "Each approval and decline, amendments included";
        Exceptions = "exceptions", "Exceptions", "Self-approvals, warnings, late duties, changes of role and policy";
        Rentals = "rentals", "Rentals", "Each rental that was active, with its approval, start, amount and spend";
        Spend = "spend", "Spend", "Billed GPU spend, covered or not, and the days that have no bill";
    }
}

choices! {
    Format {
        Csv = "csv", "CSV";
        JsonLines = "jsonl", "JSON Lines";
    }
}

#[derive(Debug, Clone)]
pub enum Export {
    Table(Contents, Format),
    Workbook,
    Sample(Draw),
    Bundle,
    Checkpoint,
}

impl Export {
    /// The stem and the ending of its file's name.
    fn names(&self) -> (&'static str, &'static str) {
        match self {
            Self::Table(contents, format) => (contents.key(), format.key()),
            Self::Workbook => ("workbook", "xlsx"),
            Self::Sample(_) => ("sample", "csv"),
            Self::Bundle => ("bundle", "zip"),
            Self::Checkpoint => ("checkpoint", "txt"),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Table(contents, format) => format!("the {} as {format}", contents.key()),
            Self::Workbook => "a workbook".into(),
            Self::Sample(Draw { seed, size, up_to }) => {
                format!("a sample of {size} with the seed “{seed}”, up to event {up_to}")
            }
            Self::Bundle => "an audit bundle".into(),
            Self::Checkpoint => "a checkpoint".into(),
        }
    }
}

/// An export takes some fifty times the size of the largest record in it. So those with large records take turns, and
/// run together only as far as the records' bytes fit in here.
const ROOM_BYTES: u32 = 1_500_000;
static ROOM: Semaphore = Semaphore::const_new(ROOM_BYTES as usize);

pub struct Job {
    export: Export,
    source: Source,
    as_of: Option<Date>,
    actor: Actor,
    /// The snapshot that ends on this export's own event.
    logged: Snapshot,
    signed: Option<(Checkpoint, Key)>,
}

impl Job {
    /// The event comes first, so that an export which breaks off is in the history too.
    pub async fn begin(
        store: &Store,
        key: &Key,
        actor: Actor,
        export: Export,
        selection: Selection,
        as_of: Option<Date>,
    ) -> store::Result<Self> {
        let known = as_of.map(|day| format!(", as known on {}", format_date(day))).unwrap_or_default();
        let summary = format!("Exported {}: {}{known}", export.describe(), selection.describe());
        let (what, format) = export.names();
        let Selection { from, to, decision, .. } = selection;
        let details = event::Export {
            what: what.into(),
            format: format.into(),
            records: selection.records.values().copied().collect(),
            scope: ExportScope::Period { from, to, decision, as_of },
        };
        let event = Event::general(GeneralEvent::Exported(details), Some(actor.clone()), summary);
        let (logged, signed) = match export {
            Export::Bundle | Export::Checkpoint => {
                let (snapshot, checkpoint) = Snapshot::signed(store, event, key).await?;
                (snapshot, Some((checkpoint, key.clone())))
            }
            _ => (Snapshot::after(store, event).await?, None),
        };
        let snapshot = match (&export, as_of) {
            (Export::Sample(draw), _) => logged.clone().up_to(draw.up_to).await?,
            (_, Some(day)) if signed.is_none() => logged.clone().as_of(day).await?,
            _ => logged.clone(),
        };
        Ok(Self { export, source: Source { snapshot, selection }, as_of, actor, logged, signed })
    }

    /// `rentgate-RG-12-events-2027-01-15.csv`: by its period if it has one, so that two quarters get two names.
    pub fn file_name(&self) -> String {
        let (records, (stem, ending)) = (&self.source.selection.records, self.export.names());
        let only = records.keys().next().filter(|_| records.len() == 1).map(|number| format!("{number}-"));
        let Selection { from, to, .. } = self.source.selection;
        let days = [("from", from), ("to", to), ("as-of", self.as_of)];
        let days: String = days.into_iter().filter_map(|(word, day)| Some(format!("-{word}-{}", day?))).collect();
        let days = if days.is_empty() { format!("-{}", self.logged.zone.date_at(self.logged.at)) } else { days };
        format!("rentgate-{}{stem}{days}.{ending}", only.unwrap_or_default())
    }

    pub fn media_type(&self) -> &'static str {
        match self.export {
            Export::Table(_, Format::Csv) | Export::Sample(_) => "text/csv; charset=utf-8",
            Export::Table(_, Format::JsonLines) => "application/x-ndjson",
            Export::Workbook => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Export::Bundle => "application/zip",
            Export::Checkpoint => "text/plain; charset=utf-8",
        }
    }

    pub fn is_text(&self) -> bool {
        !matches!(self.export, Export::Workbook | Export::Bundle)
    }

    /// The permit is to be held while it is written.
    pub async fn wait_for_room(&self) -> Result<Option<SemaphorePermit<'static>>> {
        let Source { snapshot, selection } = &self.source;
        let chosen: Vec<_> = match self.export {
            Export::Checkpoint => return Ok(None),
            // Whichever records it is about, it reads the events of all.
            Export::Bundle => Vec::new(),
            _ => selection.records.values().copied().collect(),
        };
        let bytes = store::records::largest_bytes(snapshot.store(), &chosen).await?;
        Ok(if bytes > 0 { Some(ROOM.acquire_many(bytes.min(ROOM_BYTES)).await?) } else { None })
    }

    /// Blocks, so it belongs on a thread of `spawn_blocking`.
    pub fn write(&self, mut out: impl Write + Send) -> Result<()> {
        match (&self.export, &self.signed) {
            (Export::Table(Contents::Events, Format::JsonLines), _) => {
                self.source.events(&[])?.try_for_each(|entry| Ok(entry?.write_line(&mut out)?))
            }
            (Export::Table(contents, Format::JsonLines), _) => {
                self.fill(*contents, &mut JsonLines { out, columns: &columns(*contents) })
            }
            (Export::Table(contents, Format::Csv), _) => self.csv(*contents, out),
            (Export::Workbook, _) => self.workbook(out),
            (Export::Sample(draw), _) => {
                let sample = draw.among(self.source.decisions()?)?;
                let mut csv = Csv::start(out, DecisionLine::columns().iter().map(|column| &column.heading))?;
                sample.drawn.iter().try_for_each(|logged| decisions::write(&mut csv, logged, &self.source))?;
                csv.finish()
            }
            (Export::Bundle, Some((checkpoint, key))) => self.bundle(checkpoint, key, out),
            (Export::Checkpoint, Some((checkpoint, _))) => Ok(write!(out, "{checkpoint}")?),
            (Export::Bundle | Export::Checkpoint, None) => unreachable!("begin signs these"),
        }
    }

    fn fill(&self, contents: Contents, table: &mut dyn Table) -> Result<()> {
        let source = &self.source;
        let snapshot = &self.source.snapshot;
        match contents {
            Contents::Events => events::write(table, source.events(&[])?, &snapshot.days),
            Contents::Register => {
                let (then, mut records) = source.register()?;
                records.try_for_each(|listed| register::write(table, &listed?, &then))
            }
            Contents::Decisions => source.decisions()?.try_for_each(|logged| decisions::write(table, &logged?, source)),
            Contents::Rentals => source.rentals(table),
            Contents::Spend => source.spend(table),
            Contents::Exceptions => source.exceptions(|exception| exception.write(table)),
        }
    }

    fn csv(&self, contents: Contents, out: impl Write) -> Result<()> {
        // Programs read the events, under the names that they have in JSON. People read the rest.
        let name = |column: Column| if contents == Contents::Events { column.key } else { column.heading };
        let mut csv = Csv::start(out, &Vec::from_iter(columns(contents).into_iter().map(name)))?;
        self.fill(contents, &mut csv)?;
        csv.finish()
    }

    fn workbook(&self, mut out: impl Write + Send) -> Result<()> {
        let mut workbook = Workbook::default();
        for (name, contents) in [
            ("Decisions", Contents::Decisions),
            ("Rows", Contents::Register),
            ("Events", Contents::Events),
            ("Exceptions", Contents::Exceptions),
            ("Rentals", Contents::Rentals),
            ("Spend", Contents::Spend),
        ] {
            // Nothing is sent until the end, so only a flush tells that the reader has gone.
            workbook.sheet(name, &columns(contents), |sheet| {
                self.fill(contents, &mut |cells: &[Cell<'_>]| Ok(out.flush()?).and_then(|()| sheet.line(cells)))
            })?;
        }
        let Self { actor, logged, source, .. } = self;
        let about = [
            ("Organisation", Cell::text(&logged.organisation.name)),
            ("Exported by", Cell::text(format!("{} ({})", actor.name, actor.email))),
            ("Exported at", Cell::Instant(logged.at)),
            ("Logged as event", Cell::Count(logged.seq)),
            ("Filter", Cell::text(source.selection.describe())),
            ("As known on", self.as_of.map_or(Cell::text("The moment of the export"), Cell::Date)),
            ("History up to event", Cell::Count(source.snapshot.seq)),
            ("Days go by", Cell::text(logged.zone.name())),
        ];
        workbook.save(&about, out)
    }

    fn bundle(&self, checkpoint: &Checkpoint, key: &Key, out: impl Write) -> Result<()> {
        let Source { snapshot, selection } = &self.source;
        let chosen = selection.records.values().copied();
        let scope = if selection.records.is_empty() { Scope::Everything } else { Scope::Records(chosen.collect()) };
        let mut bundle = bundle::Writer::new(out, snapshot.organisation.name.clone(), scope, checkpoint.clone());
        let attachments = bundle.events(self.source.with(Selection::default()).events(&[])?)?;
        bundle.versions(pull(snapshot.submitted_versions(selection)))?;
        bundle.add_large(bundle::REGISTER, |out| self.csv(Contents::Register, out))?;
        bundle.add_large("rentals.csv", |out| self.csv(Contents::Rentals, out))?;
        bundle.add_large("spend.csv", |out| self.csv(Contents::Spend, out))?;
        for (_, bill) in attachments.bills() {
            bundle.bill(bill, pull(store::ledger::statements::stored_rows(snapshot.store(), bill)))?;
        }
        for (_, file) in attachments.invoices() {
            bundle.invoice(file, pull(snapshot.chunks_of(file)))?;
        }
        for (_, file) in attachments.evidence() {
            bundle.evidence(file, pull(snapshot.chunks_of(file)))?;
        }
        // It would hold bodies that were changed, without the erasure that vouches for them.
        let has_erasure = store::erasure::has_happened_since(snapshot.store(), snapshot.seq);
        anyhow::ensure!(!Handle::current().block_on(has_erasure)?, "something was erased while the bundle was made");
        bundle.seal(key)
    }
}

fn columns(contents: Contents) -> Vec<Column> {
    match contents {
        Contents::Register => register::columns(),
        Contents::Events => EventLine::columns(),
        Contents::Decisions => DecisionLine::columns(),
        Contents::Exceptions => Exception::columns(),
        Contents::Rentals => RentalLine::columns(),
        Contents::Spend => SpendLine::columns(),
    }
}
