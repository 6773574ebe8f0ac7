//! One decision on one self-contained page, to be printed or filed.

use std::{collections::HashMap, pin::pin, sync::LazyLock};

use askama::Template;
use axum::{
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::TryStreamExt;
use time::OffsetDateTime;
use uuid::Uuid;

use crate::{
    audit::{Decided, Entry, LoggedDecision, Outline},
    domain::{
        access::Permission,
        brief::Brief,
        calendar::format_date,
        change,
        days::Days,
        event::{Action, Event, Export, ExportScope, GeneralEvent},
        evidence::format_size,
        gate::{Finding, Severity},
        record::{Context, Mark, Number, Record, marks},
    },
    hash::{Hash, sha256},
    store::{
        audit::{Selection, Snapshot},
        records,
    },
    web::{
        Error, Form, Html, Result, Routes, Viewer, assets::STYLE, brief::BriefView, comparison, evaluation::Answers,
    },
};

/// The page carries its own stylesheet, and may load nothing.
static POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = STANDARD.encode(sha256(STYLE.as_bytes()));
    format!("default-src 'none'; style-src 'sha256-{style}'; img-src data:; base-uri 'none'; frame-ancestors 'none'")
});

pub fn routes() -> Routes {
    Routes::default().get("/evaluations/{number}/dossier", Permission::ExportOne, show)
}

#[derive(Template)]
#[template(path = "audit/dossier.html")]
struct Dossier<'a> {
    viewer: &'a Viewer,
    snapshot: &'a Snapshot,
    logged: &'a LoggedDecision,
    /// An approval that has since replaced this decision.
    later: Option<&'a LoggedDecision>,
    /// When the rental was called off, if it has been since.
    cancelled_at: Option<OffsetDateTime>,
    /// With the content that was decided on.
    record: &'a Record,
    days: &'a Days,
    brief: BriefView<'a>,
    comparison: Html,
    timeline: Vec<TimelineEntry>,
    is_file: bool,
}

struct TimelineEntry {
    seq: i64,
    at: OffsetDateTime,
    who: String,
    what: String,
    hash: Hash,
}

impl Dossier<'_> {
    fn answers(&self) -> Answers<'_> {
        Answers::all(&self.record.content, self.logged.findings())
            .written_by(&self.record.state.written, self.days.zone_at(self.logged.at))
    }

    fn findings(&self, severity: Severity) -> Vec<(String, &str)> {
        let parts: HashMap<_, _> = self.record.content.located_parts().map(|it| (it.part.clone(), it)).collect();
        let place = |finding: &Finding| Some(parts.get(&finding.address.part)?.without_values().title.to_string());
        let findings = self.logged.findings().iter().filter(|finding| finding.severity == severity);
        findings.map(|finding| (place(finding).unwrap_or_default(), finding.message.as_str())).collect()
    }

    fn assumptions(&self) -> Vec<Mark> {
        marks(&self.record.content, &[], None)
    }
}

async fn show(viewer: Viewer, Path(number): Path<Number>, query: Form) -> Result<Response> {
    let id = records::id_of(viewer.store(), number).await?;
    let decisions = decisions(&Snapshot::now(viewer.store()).await?, number, id).await?;
    let in_force = decisions.iter().rfind(|logged| !logged.is_declined_amendment()).ok_or_else(|| {
        Error::Status(StatusCode::NOT_FOUND, format!("{number} is undecided, so it has no dossier yet."))
    })?;
    let logged = match query.text("event") {
        "" => in_force,
        asked => decisions.iter().find(|logged| logged.seq.to_string() == asked).ok_or(Error::NotFound)?,
    };
    let summary = format!("Exported a dossier: {number}, version {}", logged.version());
    let scope = ExportScope::Decision { event: logged.seq };
    let export = Export { what: "dossier".into(), format: "html".into(), records: vec![id], scope };
    let event = Event::general(GeneralEvent::Exported(export), Some(viewer.actor(Permission::ExportOne)), summary);
    let snapshot = Snapshot::after(viewer.store(), event).await?;

    // An approval keeps its figures. A decline is read from just before it, since it can undo an amendment's content.
    let then = snapshot.clone().up_to(if logged.approval().is_some() { logged.seq } else { logged.seq - 1 }).await?;
    let record = then.record(number, id).await?.ok_or(Error::NotFound)?;
    let context = Context { organisation: &then.organisation, now: logged.at, ..viewer.context() };
    let mut brief = Brief::of(&record, logged.findings(), &context)?;
    if let Some(amended) = decisions.iter().rfind(|earlier| earlier.seq < logged.seq && earlier.approval().is_some()) {
        let before = records::version(viewer.store(), &record, amended.version()).await?;
        brief.amendment = Some(change::between(&before, &record.content));
    }
    let timeline = collect(&snapshot, number, id, &[], timeline_entry).await?;
    let cancellation = snapshot.record(number, id).await?.and_then(|now| now.state.rental.cancellation);
    let dossier = Dossier {
        viewer: &viewer,
        snapshot: &snapshot,
        logged,
        later: Some(in_force).filter(|in_force| in_force.seq > logged.seq),
        cancelled_at: cancellation.map(|cancellation| cancellation.stamp.at),
        record: &record,
        days: &snapshot.days,
        brief: BriefView::on_paper(&brief, &record),
        comparison: comparison::for_dossier(&record, &context)?,
        timeline,
        is_file: query.has("download"),
    };
    let disposition = format!("attachment; filename=\"rentgate-{number}-dossier-version-{}.html\"", logged.version());
    let saved = dossier.is_file.then_some([(header::CONTENT_DISPOSITION, disposition)]);
    Ok(([(header::CONTENT_SECURITY_POLICY, POLICY.as_str())], saved, axum::response::Html(dossier.render()?))
        .into_response())
}

/// A record's decisions, oldest first, without the comparisons that approvals store: those can be megabytes each.
pub async fn decisions(snapshot: &Snapshot, number: Number, id: Uuid) -> Result<Vec<LoggedDecision>> {
    let read = |entry: &Entry| {
        let mut logged = LoggedDecision::of(entry, &snapshot.days)?;
        if let Some(LoggedDecision { outcome: Decided::Approved(approval), .. }) = &mut logged {
            approval.comparison = Default::default();
        }
        Ok(logged)
    };
    Ok(collect(snapshot, number, id, LoggedDecision::ACTIONS, read).await?.into_iter().flatten().collect())
}

fn timeline_entry(entry: &Entry) -> anyhow::Result<TimelineEntry> {
    let event: Outline = entry.read_body()?;
    let who = event.actor.map(|actor| actor.name).unwrap_or_default();
    Ok(TimelineEntry { seq: entry.seq(), at: entry.envelope.at, who, what: event.summary, hash: entry.hash })
}

async fn collect<T>(
    snapshot: &Snapshot,
    number: Number,
    id: Uuid,
    actions: &[Action],
    read: impl Fn(&Entry) -> anyhow::Result<T>,
) -> Result<Vec<T>> {
    let mut batches = pin!(snapshot.events(&Selection::of_record(number, id), actions).await?);
    let mut all = Vec::new();
    while let Some(batch) = batches.try_next().await? {
        all.extend(batch.iter().map(&read).collect::<anyhow::Result<Vec<_>>>()?);
    }
    Ok(all)
}
