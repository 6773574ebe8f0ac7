//! The rules for a row's four items and its supply.

use time::Date;

use super::{Background, FindingCollector, hours};
use crate::domain::{
    calendar::format_date,
    evaluation::{DataCopy, Model, Row, SpotStep, WorkloadKind},
    field::{Part, Section},
    text::comparison_key,
    wording::{Asked, is_answer, says_nothing_is_kept},
};

const STALE_AFTER_DAYS: i64 = 90;
const CHECK_WITHIN_DAYS: i64 = 30;

/// `needs_cases` says whether its three cases are required.
pub fn check(
    collector: &mut FindingCollector,
    position: usize,
    row: &Row,
    background: &Background<'_>,
    needs_cases: bool,
) {
    // What is unchanged since the row was approved is not faulted for the passing of time.
    let before = background.approved.and_then(|approved| approved.row(&row.id));
    for &section in Section::ALL {
        collector.turn_to(Part::Section(row.id.clone(), section), format!("rows[{position}].{}", section.key()));
        match section {
            Section::Workload => {
                workload(collector, row);
                dated(collector, section, row.workload.dated, before.is_some_and(|it| it.workload == row.workload));
            }
            Section::Hours => {
                hours::check(collector, row, before, background.stops.get(&row.id).copied());
                dated(collector, section, row.hours.dated, before.is_some_and(|before| before.hours == row.hours));
            }
            Section::Data => {
                data(collector, row);
                if let Some(objection) = background.objections.get(&row.id) {
                    collector.invalid("approver", objection);
                } else if let Some(doubt) = background.doubts.get(&row.id) {
                    collector.warn("approver", doubt);
                }
                dated(collector, section, row.data.dated, before.is_some_and(|before| before.data == row.data));
            }
            Section::Exit => {
                exit(collector, row);
                dated(collector, section, row.exit.dated, before.is_some_and(|before| before.exit == row.exit));
            }
            Section::Supply => supply(collector, row),
            Section::Demand => hours::demand(collector, row, needs_cases),
        }
    }
}

fn dated(collector: &mut FindingCollector, section: Section, dated: Option<Date>, unchanged: bool) {
    let item = section.label().to_lowercase();
    collector.require("dated", dated, &format!("Date the {item}"));
    collector.not_after_today("dated", dated);
    if let Some(dated) = dated.filter(|&dated| !unchanged && (collector.today - dated).whole_days() > STALE_AFTER_DAYS)
    {
        let since = format_date(dated);
        collector.warn(
            "dated",
            format!("Dated {since}, more than {STALE_AFTER_DAYS} days ago. Check the {item} and date it again"),
        );
    }
}

fn workload(collector: &mut FindingCollector, row: &Row) {
    let workload = &row.workload;
    match workload.kind {
        None => collector.blank("kind", "Say whether the work is training or inference"),
        Some(WorkloadKind::Training) => {
            collector.text("dataset", &workload.dataset, Asked::Work, "Name the dataset");
            collector.text("run", &workload.run, Asked::Work, "Name the run");
            collector.text("artifact", &workload.artifact, Asked::Kept, "Say what the run produces");
        }
        Some(WorkloadKind::Inference) => {
            let location = &workload.model_location;
            collector.text("model_location", location, Asked::PlaceOfModel, "Say where the model is now");
            collector.text("request_kind", &workload.request_kind, Asked::Work, "Say what kind of requests it answers");
            collector.text("result_kept", &workload.result_kept, Asked::Kept, "Say which results are kept");
            if runs_on_spot(row) {
                let request = "Say whether there is a latency or uptime promise, since this runs on spot";
                collector.require("sla", workload.sla, request);
            }
        }
    }
}

fn data(collector: &mut FindingCollector, row: &Row) {
    let data = &row.data;
    collector.text("system", &data.system, Asked::Place, "Name the system that holds the data today");
    match data.copy {
        None => collector.blank("copy", "Say whether a copy of the data leaves"),
        Some(DataCopy::Leaves) => {
            collector.text("approver", &data.approver, Asked::Person, "Name who may approve the copy")
        }
        Some(DataCopy::Stays) => {
            let request = "Say how the data is used without a copy";
            collector.text("use_without_copy", &data.use_without_copy, Asked::Means, request);
        }
    }
}

fn exit(collector: &mut FindingCollector, row: &Row) {
    let exit = &row.exit;
    let place = if says_nothing_is_kept(&exit.artifact) { Asked::Kept } else { Asked::Place };
    collector.text("artifact", &exit.artifact, Asked::Kept, "Say what is kept when the rental ends");
    collector.text("stored_at", &exit.stored_at, place, "Say where it will be stored");
    collector.text("deleted_by", &exit.deleted_by, Asked::Person, "Name who deletes the provider’s copy");
    collector.text("checked_by", &exit.checked_by, Asked::Person, "Name who checks that the copy was deleted");
    if is_answer(&exit.deleted_by, Asked::Person)
        && comparison_key(&exit.deleted_by) == comparison_key(&exit.checked_by)
    {
        collector.warn("checked_by", "The same person deletes the copy and checks that it is gone");
    }
    collector.require("check_date", exit.check_date, "Give the date of the check");
    let Some((end, check)) = row.hours.window_end.zip(exit.check_date) else { return };
    match (check - end).whole_days() {
        ..0 => collector
            .invalid("check_date", format!("Check on or after the last day of the rental, {}", format_date(end))),
        0..=CHECK_WITHIN_DAYS => {}
        days => {
            collector.warn("check_date", format!("The deletion is not checked until {days} days after the rental ends"))
        }
    }
}

fn supply(collector: &mut FindingCollector, row: &Row) {
    collector.require("model", row.supply.model, "Choose how you would get the GPUs");
    if row.supply.gpus == Some(0) {
        collector.invalid("gpus", "Give one GPU or more");
    }
    if row.hours.around_the_clock {
        collector.require("gpus", row.supply.gpus, "Say how many GPUs run all day");
    }
    match (row.supply.renews, row.supply.has_notice()) {
        (Some(true), false) => {
            collector.blank("notice_by", "Say by when to give notice, since the deal renews by itself")
        }
        (Some(false), true) => {
            collector.invalid("renews", "A notice is given, but the deal is said not to renew. Clear one")
        }
        _ => {}
    }
    if runs_on_spot(row) {
        spot(collector, row);
    }
}

fn runs_on_spot(row: &Row) -> bool {
    row.models().any(|model| model == Model::Spot)
}

fn spot(collector: &mut FindingCollector, row: &Row) {
    let confirmed = row.supply.spot_safe.len();
    match row.workload.kind {
        Some(WorkloadKind::Inference) if row.workload.sla == Some(true) => {
            let risk = "Spot capacity can be taken back at any time, which puts the latency or uptime promise at risk";
            collector.warn("model", risk);
        }
        Some(WorkloadKind::Training) if confirmed < SpotStep::ALL.len() => {
            let mut message = format!("Only {confirmed} of the 5 steps that make training safe on spot are confirmed");
            if row.supply.model != Some(Model::Spot) {
                message += ". The chosen quote is for spot, so choose that way of renting to confirm them";
            }
            collector.warn("spot_safe", message);
        }
        _ => {}
    }
}
