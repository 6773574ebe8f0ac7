//! Running the import of a register: planning it against the stored records, and writing it in one transaction.

use std::sync::Arc;

use serde_json::json;
use sqlx::PgConnection;
use time::Date;
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::{
    blocking,
    domain::{
        access::Permission,
        event::{Actor, Event, GeneralEvent, RegisterImport},
        record::{Command, Number, Origin, Record, Refusal, ReviewState},
        secrets,
        text::count,
        validation::ValidationErrors,
    },
    import::register::{
        Content, Register, RegisterRow, WrittenHere,
        plan::{Action, Answers, PairedRows, Plan, PreviousImport},
        reference_key,
    },
    spreadsheet::imported::ImportedRow,
    store::{
        Result, Store,
        imports::registers::{self, RowSearch},
        records,
        writer::Writer,
    },
};

/// The flag, and the input, with which someone says that a register holds no secret.
pub const NO_SECRET: &str = "--no-secret";

/// Imports take turns anyway. Those of one instance do so here, where waiting holds no connection.
static IMPORTING: Semaphore = Semaphore::const_new(1);
/// A preview holds a connection, and all the previous rows of its register.
static PREVIEWING: Semaphore = Semaphore::const_new(1);

pub struct Imported {
    /// Made from the records as they were when the import began.
    pub plan: Plan,
    pub summary: String,
}

/// What importing the register would do now.
pub async fn preview(store: &Store, register: &Arc<Register>) -> Result<Plan> {
    let _permit = PREVIEWING.acquire().await;
    plan(&mut *registers::connect(store).await?, register).await
}

pub async fn import(
    store: &Store,
    account_id: Uuid,
    file_name: &str,
    register: &Arc<Register>,
    answers: &Answers,
) -> Result<Imported> {
    if !answers.has_no_secret {
        run_blocking(register, require_no_secret).await?;
    }
    let _permit = IMPORTING.acquire().await;
    let mut writer = Writer::begin(store, account_id).await?;
    if !writer.context().account.may(Permission::Write) {
        return Err(Refusal::Forbidden(Permission::Write.refusal()).into());
    }
    registers::lock(&mut writer).await?;
    let plan = plan(writer.tx(), register).await?;
    let actions = plan.actions(register, answers)?;

    let signature = plan.signature(register, &actions, Uuid::now_v7());
    let today = writer.context().organisation.time_zone.date_at(store.now());
    let to_sign =
        answers.signing.as_ref().map(|signing| signing.lines_of(register, today)).transpose()?.unwrap_or_default();

    let mut rows = Vec::new();
    let mut signed = 0;
    for (row, &action) in register.rows.iter().zip(&actions) {
        let Some(imported) = write_row(&mut writer, file_name, register, row, action, &plan).await? else { continue };
        if let Some(signing) = answers.signing.as_ref().filter(|_| to_sign.contains(&row.line))
            && mark_as_signed(&mut writer, imported.record, signing.on, origin(row, file_name)).await?
        {
            signed += 1;
        }
        // In the installation that it came from, our own export finds a record by its id.
        if imported.key != imported.record_id.to_string() {
            rows.push(ImportedRow { signature: signature.clone(), ..imported });
        }
    }
    registers::save_register(&mut writer, &signature, file_name, &register.headings(), register.mapping()).await?;
    registers::save_rows(&mut writer, &rows).await?;
    let gone: Vec<_> = plan.missing(register, &actions).iter().map(|row| row.record_id).collect();
    registers::mark_gone(&mut writer, &signature, &gone).await?;

    let rows_that = |does: fn(&Action<'_>) -> bool| actions.iter().filter(|action| does(action)).count();
    let created = rows_that(|action| matches!(action, Action::Create));
    let changed = rows_that(|action| matches!(action, Action::Write(..)));
    let mut summary = format!("Imported {file_name}: {}, {changed} changed", count(created, "new draft"));
    if signed > 0 {
        summary += &format!(", {signed} marked as already signed");
    }
    if let rows @ 1.. = rows_that(|action| matches!(action, Action::LeaveAlone(_))) {
        summary += &format!(", {} left alone", count(rows, "changed row"));
    }
    if let rows @ 1.. = rows_that(|action| matches!(action, Action::Skip)) {
        summary += &format!(", {} skipped", count(rows, "row"));
    }
    if created + changed + signed > 0 {
        let actor = Actor::using(writer.context().account, Permission::Write);
        let import = RegisterImport { file: file_name.into(), created, changed };
        writer.note(Event::general(GeneralEvent::RegisterImported(import), Some(actor), summary.clone()));
    }
    writer.commit().await?;
    Ok(Imported { plan, summary })
}

/// Every cell is kept, also one that fills no field.
fn require_no_secret(register: &Register) -> Result<(), ValidationErrors> {
    let cells = register.rows.iter().flat_map(|row| row.cells.iter().map(move |cell| (row, cell)));
    let in_cells = cells.filter_map(|(row, cell)| Some((row.line, secrets::find(cell).first()?.kind)));
    // Our own export has its words in its drafts.
    let own_rows = register.rows.iter().filter(|_| register.is_our_own());
    let in_drafts =
        own_rows.filter_map(|row| Some((row.line, secrets::find(&json!(row.draft).to_string()).first()?.kind)));
    match in_cells.chain(in_drafts).next() {
        Some((line, kind)) => Err(ValidationErrors::at(
            NO_SECRET,
            format!("Line {line} seems to hold {kind}. Take it out of the file, or say that it is no secret"),
        )),
        None => Ok(()),
    }
}

async fn plan(connection: &mut PgConnection, register: &Arc<Register>) -> Result<Plan> {
    let previous = previous_import(connection, register).await?;
    let paired = run_blocking(register, move |register| PairedRows::new(register, previous)).await;
    let records = records::read_many(connection, &paired.records_needed(register)).await?;
    Ok(run_blocking(register, move |register| paired.plan(register, &records)).await)
}

async fn previous_import(connection: &mut PgConnection, register: &Arc<Register>) -> Result<PreviousImport> {
    let known = registers::all_headings(connection).await?;
    let search = run_blocking(register, |register| RowSearch {
        signatures: known.into_iter().filter(|it| register.resembles(&it.headings)).map(|it| it.signature).collect(),
        keys: register.rows.iter().map(|row| row.key.clone()).collect(),
        fingerprints: register.rows.iter().map(RegisterRow::fingerprint).collect(),
        records: register.rows.iter().filter_map(|row| row.record).collect(),
    })
    .await;
    let mut rows = registers::find_rows(connection, &search).await?;
    if register.is_our_own() {
        // It names its records, which may never have been imported.
        let ids: Vec<Uuid> = search.keys.iter().filter_map(|key| key.parse().ok()).collect();
        let named = records::read_many(&mut *connection, &ids).await?;
        rows.splice(..0, named.into_iter().map(as_exported));
    }
    let mut written_here = WrittenHere::default();
    for record in never_imported(connection, register).await? {
        written_here.add(&record, rows.len());
        // It was in no register, so it cannot go missing from one.
        rows.push(ImportedRow { is_gone: true, ..as_exported(record) });
    }
    Ok(PreviousImport { rows, similar_registers: search.signatures.into_iter().collect(), written_here })
}

/// The records that no import made, and that have had the reference of one of the rows.
async fn never_imported(connection: &mut PgConnection, register: &Register) -> Result<Vec<Record>> {
    if register.is_our_own() {
        return Ok(Vec::new());
    }
    let keys: Vec<_> = register.rows.iter().filter_map(|row| reference_key(&row.draft)).collect();
    let ids = registers::never_imported(connection, &keys).await?;
    records::read_many(connection, &ids).await
}

fn as_exported(record: Record) -> ImportedRow {
    ImportedRow {
        record_id: record.id,
        record: record.number,
        signature: String::new(),
        key: record.id.to_string(),
        fingerprint: String::new(),
        line: 0,
        cells: Default::default(),
        content: Content::Whole(Box::new(record.content)),
        pending: None,
        is_gone: false,
    }
}

async fn run_blocking<T: Send + 'static>(
    register: &Arc<Register>,
    work: impl FnOnce(&Register) -> T + Send + 'static,
) -> T {
    let register = Arc::clone(register);
    blocking::run((), move || work(&register)).await
}

fn origin(row: &RegisterRow, file_name: &str) -> Option<Origin> {
    Some(Origin { words: format!("line {} of {file_name}", row.line), evaluation_id: None })
}

/// Says whether it did. An import changes only drafts, and keeps a day of signing that someone gave before.
async fn mark_as_signed(writer: &mut Writer, number: Number, on: Date, origin: Option<Origin>) -> Result<bool> {
    let record = writer.lock(number).await?;
    let is_a_draft = matches!(record.state.review, ReviewState::Draft | ReviewState::SentBack);
    if !is_a_draft || record.require_markable().is_err() || record.content.signed_on.is_some() {
        return Ok(false);
    }
    let command = record.mark_as_signed(Some(on), origin, record.today(&writer.context()))?;
    writer.change(number, command, None).await?;
    Ok(true)
}

/// Returns what is to be remembered of the row.
async fn write_row(
    writer: &mut Writer,
    file_name: &str,
    register: &Register,
    row: &RegisterRow,
    action: Action<'_>,
    plan: &Plan,
) -> Result<Option<ImportedRow>> {
    let origin = origin(row, file_name);
    let remembered = |record_id, record, content| ImportedRow {
        record_id,
        record,
        signature: register.signature.clone(),
        key: row.key.clone(),
        fingerprint: row.fingerprint(),
        line: row.line,
        cells: register.cells_of(row),
        content,
        pending: None,
        is_gone: false,
    };
    let taken = |at: usize| {
        let previous = &plan.previous[at];
        remembered(previous.record_id, previous.record, row.content.on_top_of(&previous.content))
    };
    Ok(Some(match action {
        Action::Skip => return Ok(None),
        Action::Create => {
            let record = writer.create(row.draft.clone(), origin, None).await?;
            remembered(record.id, record.number, row.content.clone())
        }
        Action::Keep(previous) => taken(previous),
        Action::Write(update, content) => {
            let now = writer.lock(update.record).await?.state;
            if now.review != update.review {
                return Err(Refusal::Stale { current: now.version }.into());
            }
            let replace = Command::Replace { version: update.version, content: Box::new(content.clone()), origin };
            writer.change(update.record, replace, None).await?;
            taken(update.previous)
        }
        Action::LeaveAlone(update) => {
            let said = taken(update.previous);
            ImportedRow { content: plan.previous[update.previous].content.clone(), pending: Some(said.content), ..said }
        }
    }))
}
