//! The fields of the checklist, of the organisation's own questions and of the diligence notes.

use super::{DATED, Field, Kind};
use crate::domain::{
    choice::Choice,
    evaluation::{Pick, Question, Topic, YesOrNo},
};

const UNCLEAR: Field = Field::new("unclear", "Unclear", Kind::Flag).ask("We cannot answer this yet", "");
const ANSWER: Field = Field::new("answer", "Answer", Kind::Paragraph);

const fn open(question: &'static str, hint: &'static str) -> [Field; 3] {
    [ANSWER.ask(question, hint), UNCLEAR, DATED]
}

const fn closed(question: &'static str, options: &'static [Choice]) -> [Field; 4] {
    let reason = Field::new("answer", "Reason", Kind::Line).ask("Why? (optional)", "");
    [Field::new("choice", "Answer", Kind::Choice(options)).ask(question, ""), reason, UNCLEAR, DATED]
}

const OUTAGE_IMPACT: &[Field] = &open(
    "If these GPUs were gone for a day, for a week, or across a launch, what would it do to the business?",
    "For example, a week without them moves the spring release",
);
const PREDICTABLE_HOURS: &[Field] = &open("What do the low, base and high case rest on? (optional)", "");
const FABRIC: &[Field] = &closed(
    "Must the work run on one tightly connected cluster, or can it spread over separate nodes and providers?",
    &[Pick::One.choice(), Pick::Distributed.choice()],
);
const COST_TO_MOVE: &[Field] = &open(
    "If you changed provider, what would have to move, and at what cost?",
    "Think of secrets, images and monitoring as well as data and saved state",
);
const FINITE_RUN: &[Field] = &closed(
    "Does the work end on a known date, so that booking just those weeks would do?",
    &[Pick::Yes.choice(), Pick::No.choice()],
);
const OPERATIONS: &[Field] = &closed(
    "Can your team run bare metal itself, or must the provider manage part of the stack?",
    &[Pick::BareMetal.choice(), Pick::Managed.choice()],
);
const PRIORITY: &[Field] = &closed(
    "What would you give up last?",
    &[Pick::Price.choice(), Pick::Capacity.choice(), Pick::Flexibility.choice()],
);
const DEPOSIT_TERMS: &[Field] = &open(
    "Before any deposit or prepayment, what proof must the provider show, and what remedy must the contract give?",
    "For example, a burn-in report first, and a refund if delivery slips 14 days",
);

pub const fn of_question(question: Question) -> &'static [Field] {
    match question {
        Question::OutageImpact => OUTAGE_IMPACT,
        Question::PredictableHours => PREDICTABLE_HOURS,
        Question::Fabric => FABRIC,
        Question::CostToMove => COST_TO_MOVE,
        Question::FiniteRun => FINITE_RUN,
        Question::Operations => OPERATIONS,
        Question::Priority => PRIORITY,
        Question::DepositTerms => DEPOSIT_TERMS,
    }
}

/// The field that answers is asked in the policy's words: see [`super::PartValues::question_for`].
pub const OWN_ANSWER: &[Field] = &[
    Field::new("choice", "Answer", Kind::Choice(YesOrNo::OPTIONS)),
    Field::new("answer", "In words", Kind::Paragraph).ask("A note on it (optional)", ""),
    DATED,
];

const fn note(question: &'static str, hint: &'static str) -> [Field; 2] {
    [Field::new("note", "Note", Kind::Paragraph).ask(question, hint), DATED]
}

const OWNERSHIP: &[Field] =
    &note("Who really owns and controls the machines?", "The seller may be a reseller or a lessee");
const SOLVENCY: &[Field] = &note("Can the provider last the term?", "Accounts, funding, other customers");
const SITE: &[Field] = &note("Is the site built, powered and cooled?", "What you saw, and what is only planned");
const SYSTEM: &[Field] = &note("Does the system match the quote?", "GPUs, network, storage");
const ACCEPTANCE: &[Field] =
    &note("What test must it pass before we pay?", "For example, 72 hours of our own training job");
const RESPONSIBILITIES: &[Field] = &note("Who runs which layer?", "Hardware, drivers, scheduler, monitoring");
const REMEDIES: &[Field] = &note("What do we get if it is late or broken?", "Credits, refunds, the right to leave");
const RENEWAL: &[Field] =
    &note("What is the price after the term?", "The notice is written with the supply, where it sets a deadline");

pub const fn of_topic(topic: Topic) -> &'static [Field] {
    match topic {
        Topic::Ownership => OWNERSHIP,
        Topic::Solvency => SOLVENCY,
        Topic::Site => SITE,
        Topic::System => SYSTEM,
        Topic::Acceptance => ACCEPTANCE,
        Topic::Responsibilities => RESPONSIBILITIES,
        Topic::Remedies => REMEDIES,
        Topic::Renewal => RENEWAL,
    }
}
