//! The fields of a quote, and of the demand that quotes are compared for.

use super::{Field, Kind};
use crate::domain::evaluation::{Model, Period, RateUnit};

pub const DEMAND: &[Field] = &[
    Field::new("low", "Low case", Kind::Number).ask("How many GPU-hours if plans shrink?", "The low case. It may be 0"),
    Field::new("base", "Base case", Kind::Number)
        .ask("How many GPU-hours are most likely?", "The base case. Changing it changes the expected hours too"),
    Field::new("high", "High case", Kind::Number).ask("How many if the work grows?", "The high case"),
];

const RAMP: &[Field] = &[
    Field::new("from", "From", Kind::Date).ask("From which day?", ""),
    Field::new("gpus", "GPUs", Kind::Count).ask("How many GPUs in all?", ""),
];

const EXTRAS: &[Field] = &[
    Field::new("name", "What for", Kind::Line).ask("What is it for?", ""),
    Field::new("amount", "Amount", Kind::Number).ask("How much in all?", ""),
    Field::new("monthly", "A month", Kind::Number).ask("Or how much a month?", ""),
];

const BURSTS: &str = "When the work needs more GPUs than are booked";
const SIZE: &str = "The quote counts nodes or months instead";
const PREPAYMENT: &str = "Paying in advance";
const DELIVERY: &str = "A delivery to accept";
const OFFER: &str = "Hardware, region and contract terms";
const CHOICE: &str = "If it is not the cheapest";
const RECLAIMS: &str = "Work out the cost of interruptions instead of estimating it";
const OTHER_COSTS: &str = "Other costs and lost hours";
const EXCHANGE: &str = "Compare with quotes in another currency";

const fn committed(key: &'static str, name: &'static str, kind: Kind) -> Field {
    Field::new(key, name, kind).when("model", Model::COMMITTED)
}

const fn spot(key: &'static str, name: &'static str, kind: Kind) -> Field {
    Field::new(key, name, kind).when("model", const { &[Model::Spot.key()] })
}

pub const QUOTE: &[Field] = &[
    Field::new("provider", "Provider", Kind::Line).ask("Who gave the quote?", "The provider’s name"),
    Field::new("model", "Way of renting", Kind::Choice(Model::OPTIONS)).ask("Which way of renting is it for?", ""),
    Field::new("rate", "Rate", Kind::Number).ask("What is the rate?", "As the provider quotes it. For example, 2.10"),
    Field::new("rate_per", "Rate is for", Kind::Choice(RateUnit::OPTIONS)).ask("What does the rate buy?", ""),
    Field::new("gpus_per_node", "GPUs in a node", Kind::Count)
        .ask("How many GPUs does one node have?", "Only if the quote counts in nodes. For example, 8"),
    Field::new("amount", "Total", Kind::Number)
        .ask("What total does the quote state? (optional)", "For example, 5,083.00"),
    Field::new("currency", "Currency", Kind::Currency).ask("In which currency?", ""),
    Field::new("quoted_on", "Quoted on", Kind::Date).ask("When was it quoted?", ""),
    Field::new("valid_until", "Valid until", Kind::Date).ask("What is its last valid day? (optional)", ""),
    committed("ramp", "Booked GPUs", Kind::Table(RAMP)).ask(
        "How many GPUs are booked, and from when?",
        "One line is enough. If they arrive in steps, add a line for each new total: 64 from February, 128 from March.",
    ),
    committed("until", "Booked until", Kind::Date).ask("What is the last day that you pay for?", ""),
    spot("spot.recompute_overhead", "Extra time for interruptions", Kind::Share).ask(
        "By how much do interruptions lengthen the work?",
        "An estimate will do. For example, 10% if 100 hours of work take 110",
    ),
    Field::new("chosen", "Chosen", Kind::Flag).ask("This is the quote that we would take", ""),
    Field::new("why_chosen", "Why it was chosen", Kind::Paragraph)
        .ask("Why take this one?", "For example, the cheaper provider cannot deliver before May")
        .fold(CHOICE),
    committed("nodes", "Nodes booked", Kind::Count)
        .ask("How many nodes are booked?", "From the row’s first day, in place of the steps above. For example, 32")
        .fold(SIZE),
    committed("gpus", "GPUs booked", Kind::Count).ask("Or how many GPUs, from the row’s first day?", "").fold(SIZE),
    committed("term_months", "Term in months", Kind::Count)
        .ask("For how many months?", "In place of the last day that you pay for. For example, 6")
        .fold(SIZE),
    committed("overflow_rate", "Rate for bursts", Kind::Number)
        .ask(
            "What does one more GPU cost for an hour?",
            "Often the on-demand rate, for example 2.99. Without it, work that does not fit counts as not done.",
        )
        .fold(BURSTS),
    committed("burst_hours.low", "Burst hours, low case", Kind::Number)
        .ask(
            "In the low case, how many useful GPU-hours come in peaks above the booked GPUs?",
            "A peak cannot use last night’s idle hours. Leave these empty if work can wait for a free GPU.",
        )
        .fold(BURSTS),
    committed("burst_hours.base", "Burst hours, base case", Kind::Number)
        .ask("How many in the base case?", "For example, 120,000")
        .fold(BURSTS),
    committed("burst_hours.high", "Burst hours, high case", Kind::Number)
        .ask("How many in the high case?", "For example, 400,000")
        .fold(BURSTS),
    Field::new("prepayment.amount", "Prepayment", Kind::Number)
        .ask("How much is paid in advance?", "It is part of the price, so only the interest on it is added")
        .fold(PREPAYMENT),
    Field::new("prepayment.share", "Share paid in advance", Kind::Share)
        .ask("Or what share of the price?", "For example, 25%")
        .fold(PREPAYMENT),
    Field::new("prepayment.due", "Prepayment due", Kind::Date)
        .ask("By which day is it to be paid?", "")
        .fold(PREPAYMENT),
    Field::new("prepayment.annual_rate", "Cost of money", Kind::Share)
        .ask("What does money cost you in a year?", "Your finance team will know. For example, 8%")
        .fold(PREPAYMENT),
    Field::new("prepayment.months", "Months paid early", Kind::Number)
        .ask("How many months early is it paid, on average?", "For example, 6 if it is used up evenly over a year")
        .fold(PREPAYMENT),
    committed("delivery.due", "Delivery to accept by", Kind::Date)
        .ask("By which day must the machines be tested and accepted?", "")
        .fold(DELIVERY),
    committed("delivery.accepted_by", "Delivery accepted by", Kind::Person)
        .ask("Who tests and accepts them?", "One person, by name. The lead, if you leave this empty.")
        .fold(DELIVERY),
    Field::new("hardware", "Hardware", Kind::Line)
        .ask("What hardware is offered?", "For example, H100 SXM 80 GB")
        .fold(OFFER),
    Field::new("interconnect", "Interconnect", Kind::Line)
        .ask("How are the machines connected?", "For example, InfiniBand, 3.2 Tb/s a node")
        .fold(OFFER),
    Field::new("region.name", "Region", Kind::Line)
        .ask("Where are the machines?", "For example, Frankfurt")
        .fold(OFFER),
    Field::new("region.source", "Source of the region", Kind::Line)
        .ask("Who or what says so?", "A web address or a document, such as the order form")
        .fold(OFFER),
    Field::new("region.as_of", "Date of the region", Kind::Date).ask("As of which day?", "").fold(OFFER),
    Field::new("service_level", "Service level", Kind::Line)
        .ask("What service level is promised?", "For example, 99.5% a month, with credits")
        .fold(OFFER),
    Field::new("termination", "Termination", Kind::Line)
        .ask("How can the deal be ended early?", "For example, 60 days’ notice and half of the rest")
        .fold(OFFER),
    spot("spot.interrupt_probability", "Chance of a reclaim", Kind::Share)
        .ask("How likely is the provider to take one machine back?", "For example, 5%")
        .fold(RECLAIMS),
    spot("spot.per", "Chance is within", Kind::Choice(Period::OPTIONS))
        .ask("Within how long?", "Check this. Providers publish monthly figures that are easily taken for hourly ones.")
        .fold(RECLAIMS),
    spot("spot.source", "Source of the chance", Kind::Line)
        .ask("Where is that figure from?", "A web address, a document or a test of your own")
        .fold(RECLAIMS),
    spot("spot.as_of", "Date of the chance", Kind::Date).ask("When was it read or measured?", "").fold(RECLAIMS),
    spot("spot.nodes", "Machines in the job", Kind::Count)
        .ask("How many machines does one job run on?", "Losing any of them stops it. One, if you leave this empty.")
        .fold(RECLAIMS),
    spot("spot.checkpoint_minutes", "Minutes between checkpoints", Kind::Number)
        .ask("How many minutes does the job work between saves?", "For example, 10. Leave it empty if it never saves.")
        .fold(RECLAIMS),
    spot("spot.save_seconds", "Seconds to save", Kind::Number)
        .ask("How many seconds does a save take?", "For example, 20")
        .fold(RECLAIMS),
    spot("spot.run_hours", "Hours of one run", Kind::Number)
        .ask("If it never saves, how many hours does one run take?", "For example, 6")
        .fold(RECLAIMS),
    spot("spot.restart_minutes", "Minutes to restart", Kind::Number)
        .ask("How many paid minutes does a restart take?", "From a new machine to useful work. For example, 5")
        .fold(RECLAIMS),
    spot("spot.saves_on_notice", "Saves on notice", Kind::YesNo)
        .ask("Does the job save once more when the provider gives notice?", "")
        .fold(RECLAIMS),
    spot("spot.notice_seconds", "Seconds of notice", Kind::Number)
        .ask("How many seconds of notice can you count on?", "The shortest that the provider promises. For example, 30")
        .fold(RECLAIMS),
    Field::new("extras", "Other costs", Kind::Table(EXTRAS))
        .ask(
            "What else would this cost over the whole rental?",
            "The usual ones: our own engineers’ time, licences, a managed service, support, egress (moving data out), \
             storage",
        )
        .fold(OTHER_COSTS),
    Field::new("useful_share", "Useful share", Kind::Share)
        .ask(
            "What share of the running hours does useful work?",
            "The rest is lost to failed jobs, broken machines or waiting for data. For example, 90%. Empty means all.",
        )
        .fold(OTHER_COSTS),
    Field::new("exchange.currency", "Compared in", Kind::Currency)
        .ask("Which currency are the other quotes in?", "")
        .fold(EXCHANGE),
    Field::new("exchange.rate", "Exchange rate", Kind::Number)
        .ask("How much of that does one unit of this quote’s currency buy?", "For example, 1.08 if EUR 1 buys USD 1.08")
        .fold(EXCHANGE),
    Field::new("exchange.as_of", "Date of the exchange rate", Kind::Date)
        .ask("On which day was that the rate?", "")
        .fold(EXCHANGE),
];
