//! Typed hours were given for certain GPUs and days. A save that changes those asks whether the hours still hold.

use rust_decimal::Decimal;
use serde_json::json;

use super::Editor;
use crate::{
    domain::{
        evaluation::{Evaluation, Row, Unit, scaled},
        field::{Part, Section},
        number::format_number,
        record::Patch,
    },
    web::{Result, input::Opt},
};

const KEEP: &str = "keep";
const SCALE: &str = "scale";
const ALL_DAY: &str = "all_day";

pub struct HoursQuestion {
    pub input: String,
    pub label: String,
    pub options: Vec<Opt>,
}

impl Editor {
    /// Adds the answers to the patch, and says whether there was one for every row that needs it.
    pub(super) fn settle_hours(&mut self, patch: &mut Patch, before: &Evaluation) -> Result<bool> {
        let after = patch.applied_to(before)?;
        for (row, number) in after.rows.iter().zip(1..) {
            let Some(factor) = before.row(&row.id).and_then(|before| row.resized_under_its_hours(before)) else {
                continue;
            };
            let input = format!("_hours.{}", row.id);
            let hours = Part::Section(row.id.clone(), Section::Hours);
            let mut settled = row.clone();
            match self.form.text(&input) {
                KEEP => {}
                SCALE => settled.scale_hours(factor),
                ALL_DAY => patch.set(hours.at("around_the_clock"), json!(true), before),
                _ => {
                    let place = if after.rows.len() > 1 { format!(" of row {number}") } else { String::new() };
                    let message = format!("The hours{place} were given for other GPUs or days");
                    self.form.add_error(&input, message);
                    let label = format!("Which hours{place} hold now?");
                    self.hours_questions.push(HoursQuestion { input, label, options: options(row, factor) });
                    continue;
                }
            }
            if settled != *row {
                let demand = Part::Section(row.id.clone(), Section::Demand);
                patch.set(hours.at("expected"), json!(settled.hours.expected), before);
                patch.set(demand.at("low"), json!(settled.demand.low), before);
                patch.set(demand.at("high"), json!(settled.demand.high), before);
            }
            patch.set(hours.at("dated"), json!(self.today), before);
        }
        Ok(self.hours_questions.is_empty())
    }
}

fn options(row: &Row, factor: Decimal) -> Vec<Opt> {
    let Some((hours, unit)) = row.expected_use() else { return Vec::new() };
    let in_words = |hours, unit: Unit| format!("{} {}", format_number(hours), unit.name());
    let all_day = row.hours_all_day(Unit::GpuHours);
    let options = [
        Some(Opt::new(SCALE, format!("The same pace: {}", in_words(scaled(hours, factor), unit)))),
        all_day.map(|hours| Opt::new(ALL_DAY, format!("Every GPU, all day: {}", in_words(hours, Unit::GpuHours)))),
        Some(Opt::new(KEEP, format!("Still {}", in_words(hours, unit)))),
    ];
    options.into_iter().flatten().collect()
}
