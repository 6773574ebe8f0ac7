//! The fields of a row.

use super::{DATED, DEMAND, Field, Kind};
use crate::domain::{
    choice::choices,
    evaluation::{Basis, DataCopy, Model, SpotStep, Unit, WorkloadKind},
};

choices! {
    Section {
        Workload = "workload", "Workload", "Say what will run, closely enough that someone else could tell when it is done.";
        Hours = "hours", "Hours", "Say how long the GPUs are needed, how you know, and who switches them off.";
        Data = "data", "Data location", "Say where the data is today, and whether the provider gets a copy.";
        Exit = "exit", "Exit path", "Say what you keep, and who makes sure that nothing stays behind.";
        Supply = "supply", "Supply", "Say how you would get the GPUs. Only the first question is required.";
        Demand = "demand", "Demand", "Say how few and how many GPU-hours the work may need.";
    }
}

impl Section {
    /// The four dated items that every row must have.
    pub const ITEMS: [Self; 4] = [Self::Workload, Self::Hours, Self::Data, Self::Exit];

    pub const fn fields(self) -> &'static [Field] {
        match self {
            Self::Workload => WORKLOAD,
            Self::Hours => HOURS,
            Self::Data => DATA,
            Self::Exit => EXIT,
            Self::Supply => SUPPLY,
            Self::Demand => DEMAND,
        }
    }
}

const TRAINING: &[&str] = &[WorkloadKind::Training.key()];
const INFERENCE: &[&str] = &[WorkloadKind::Inference.key()];
const PAST_RUN: &[&str] = &[Basis::PastRun.key()];

const WORKLOAD: &[Field] = &[
    Field::new("kind", "Kind of work", Kind::Choice(WorkloadKind::OPTIONS)).ask("What kind of work is it?", ""),
    Field::new("dataset", "Dataset", Kind::Line)
        .ask("Which dataset does it train on?", "For example, support-tickets-2026")
        .when("kind", TRAINING),
    Field::new("run", "Run", Kind::Line).ask("Which run is this?", "For example, fine-tune 3").when("kind", TRAINING),
    Field::new("artifact", "What it produces", Kind::Line)
        .ask("What does the run produce?", "For example, a LoRA adapter. Write “nothing” if nothing is kept.")
        .when("kind", TRAINING),
    Field::new("model_location", "Model location", Kind::Line)
        .ask("Where is the model now?", "For example, Model registry, support/v3")
        .when("kind", INFERENCE),
    Field::new("request_kind", "Requests", Kind::Line)
        .ask("What kind of requests will it answer?", "For example, ticket summaries")
        .when("kind", INFERENCE),
    Field::new("result_kept", "Result kept", Kind::Line)
        .ask("Which results are kept?", "For example, the summary, on the ticket. Write “nothing” if none are.")
        .when("kind", INFERENCE),
    Field::new("sla", "Latency or uptime promise", Kind::YesNo)
        .ask("Have you promised anyone a latency or an uptime?", "Needed only if you rent spot capacity")
        .when("kind", INFERENCE),
    DATED,
];

const HOURS: &[Field] = &[
    Field::new("window_start", "First day", Kind::Date).ask("What is the first day of the rental?", ""),
    Field::new("window_end", "Last day", Kind::Date)
        .ask("What is the last day?", "With no planned end, give the period to approve now. It can be extended."),
    Field::new("expected", "Expected use", Kind::Number).ask(
        "How many hours do you expect to use?",
        "For example, two weeks on 8 GPUs are 336 hours, or 2,688 GPU-hours",
    ),
    Field::new("unit", "Unit", Kind::Choice(Unit::OPTIONS)).ask("Which kind of hours are those?", ""),
    Field::new("around_the_clock", "Every GPU, all day", Kind::Flag).ask(
        "Every GPU runs all day",
        "The hours then follow the GPUs and the days. It is an assumption, unless you name a past run.",
    ),
    Field::new("basis", "Basis", Kind::Choice(Basis::OPTIONS)).ask("What does that figure rest on?", ""),
    Field::new("source", "Past run", Kind::Line)
        .ask("Which job, log or earlier rental?", "For example, job 48211")
        .when("basis", PAST_RUN),
    Field::new("past_start", "Past run started", Kind::Moment).ask("When did it start?", "").when("basis", PAST_RUN),
    Field::new("past_end", "Past run ended", Kind::Moment).ask("When did it end?", "").when("basis", PAST_RUN),
    Field::new("stopped_by", "Stopped by", Kind::Person)
        .ask("Who stops the GPUs on the last day?", "One person, by name. They need no account."),
    DATED,
];

const DATA: &[Field] = &[
    Field::new("system", "System", Kind::Line)
        .ask("Which system holds the data today?", "For example, Warehouse, schema support"),
    Field::new("copy", "Copy", Kind::Choice(DataCopy::OPTIONS)).ask("Does a copy leave that system?", ""),
    Field::new("approver", "Copy to be approved by", Kind::Person)
        .ask("Who may approve the copy?", "For public data, name who confirms that it is public")
        .when("copy", &[DataCopy::Leaves.key()]),
    Field::new("use_without_copy", "Use without a copy", Kind::Paragraph)
        .ask(
            "How do the rented GPUs use it without a copy?",
            "For example, requests stream over a private link and are not stored",
        )
        .when("copy", &[DataCopy::Stays.key()]),
    DATED,
];

const EXIT: &[Field] = &[
    Field::new("artifact", "What is kept", Kind::Line).ask(
        "What do you keep when the rental ends?",
        "For example, adapter.safetensors. Write “nothing” if nothing is kept.",
    ),
    Field::new("stored_at", "Stored at", Kind::Line)
        .ask("Where will it be stored?", "For example, s3://models/support. Write “nothing” if nothing is kept."),
    Field::new("deleted_by", "Deleted by", Kind::Person)
        .ask("Who deletes the copy on the provider’s side?", "One person, by name"),
    Field::new("checked_by", "Checked by", Kind::Person)
        .ask("Who checks that it is gone?", "Best someone other than the one who deletes it"),
    Field::new("check_date", "Date of the check", Kind::Date)
        .ask("On which day do they check?", "On the last day of the rental, or within 30 days after it"),
    DATED,
];

const CONTRACT: &str = "Contract and renewal";
const OUTAGE: &str = "What an outage would cost";

const SUPPLY: &[Field] = &[
    Field::new("model", "Way of renting", Kind::Choice(Model::OPTIONS)).ask("How would you get the GPUs?", ""),
    Field::new("spot_safe", "Steps for spot", Kind::Choices(SpotStep::OPTIONS))
        .ask("Which of these are in place?", "Together they let a training job survive losing its machines")
        .when("model", &[Model::Spot.key()]),
    Field::new("provider", "Provider", Kind::Line).ask("From which provider?", ""),
    Field::new("what", "What is rented", Kind::Line).ask("Which hardware?", "For example, H100 80 GB"),
    Field::new("gpus", "GPUs", Kind::Count).ask("How many GPUs?", ""),
    Field::new("contract", "Contract", Kind::Line).ask("Under which contract or order?", "").fold(CONTRACT),
    Field::new("renews", "Renews by itself", Kind::YesNo).ask("Does the deal renew by itself?", "").fold(CONTRACT),
    Field::new("notice_by", "Notice by", Kind::Date)
        .ask("What is the last day to decline an automatic renewal?", "")
        .fold(CONTRACT),
    Field::new("notice_days", "Days of notice", Kind::Count)
        .ask("Or how many days before the last day is notice due?", "For example, 60. It moves with an extension.")
        .fold(CONTRACT),
    Field::new("outage_cost", "Cost of an outage a day", Kind::Number)
        .ask(
            "What would a day without these GPUs cost you?",
            "The comparison sets it against the cheapest quote’s saving",
        )
        .fold(OUTAGE),
    Field::new("outage_currency", "Currency of the outage’s cost", Kind::Currency)
        .ask("Which currency is that cost in?", "")
        .fold(OUTAGE),
];
