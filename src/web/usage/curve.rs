//! The hourly curve with a base drawn across it. Each area is in proportion to its hours.

use askama::{Template, filters::HtmlSafe};
use rust_decimal::{Decimal, prelude::ToPrimitive};
use time::{Duration, PrimitiveDateTime};

use crate::domain::cost::words::hours;
use crate::{
    domain::calendar::{Moment, format_date, format_time},
    import::usage::Load,
    web::chart::Axis,
};

const MAX_COLUMNS: usize = 400;
const MAX_TABLE_ROWS: usize = 40;

#[derive(Template)]
#[template(path = "usage/curve.html")]
pub struct Curve {
    axis: Axis,
    /// The base, and how far from the top it is drawn.
    base: Option<(u32, f64)>,
    /// The hours that one column of the chart averages.
    column_hours: usize,
    used: String,
    burst: String,
    /// Positions, anchors and words.
    times: Vec<(u8, &'static str, String)>,
    periods: Vec<Period>,
}

impl HtmlSafe for Curve {}

struct Period {
    from: String,
    gpu_hours: Decimal,
    busiest: Decimal,
    burst: Decimal,
    idle: Decimal,
}

impl Curve {
    pub fn of(load: &Load, base: Option<u32>) -> Option<Self> {
        let (curve, (start, _)) = (&load.curve, load.span.filter(|_| !load.curve.is_empty())?);
        let at = |hour: usize| start.truncate_to_hour() + Duration::hours(hour as i64);
        let floor = base.map_or(Decimal::MAX, Decimal::from);
        let column_hours = round_hours(curve.len(), MAX_COLUMNS);
        let means = |part: &dyn Fn(Decimal) -> Decimal| -> Vec<f64> {
            let mean =
                |hours: &[Decimal]| hours.iter().map(|&gpus| part(gpus)).sum::<Decimal>() / Decimal::from(hours.len());
            curve.chunks(column_hours).map(|hours| mean(hours).to_f64().unwrap_or_default()).collect()
        };
        let used = means(&|gpus| gpus.min(floor));
        let with_bursts = base.map(|_| means(&|gpus| gpus.max(floor)));
        let top = with_bursts.as_ref().unwrap_or(&used).iter().copied().fold(0.0, f64::max);
        let axis = Axis::linear("GPUs in use", 0.0, top);
        let down = |gpus: f64| ((100.0 - axis.at(gpus)) * 100.0).round() / 100.0;
        let area = |levels: &[f64], foot: f64| {
            let right =
                |column: usize| ((column + 1) * column_hours).min(curve.len()) as f64 * 100.0 / curve.len() as f64;
            let steps =
                levels.iter().enumerate().map(|(column, &gpus)| format!("V{}H{:.2}", down(gpus), right(column)));
            format!("M0 {0}{1}V{0}Z", down(foot), steps.collect::<String>())
        };

        let label = |time: PrimitiveDateTime| {
            if curve.len() > 48 { format_date(time.date()) } else { format_time(time.time()) }
        };
        let last = if curve.len() > 48 { curve.len() - 1 } else { curve.len() };
        let period_hours = round_hours(curve.len(), MAX_TABLE_ROWS);
        let periods = curve.chunks(period_hours).enumerate().map(|(position, hours)| {
            let from = at(position * period_hours);
            let beyond =
                |side: &dyn Fn(Decimal) -> Decimal| hours.iter().map(|&gpus| side(gpus).max(Decimal::ZERO)).sum();
            Period {
                from: Moment { date: from.date(), time: Some(from.time()) }.show(),
                gpu_hours: hours.iter().sum(),
                busiest: hours.iter().copied().max().unwrap_or_default(),
                burst: base.map_or(Decimal::ZERO, |_| beyond(&|gpus| gpus - floor)),
                idle: base.map_or(Decimal::ZERO, |_| beyond(&|gpus| floor - gpus)),
            }
        });
        Some(Self {
            base: base.map(|gpus| (gpus, down(gpus.into()))),
            column_hours,
            used: area(&used, 0.0),
            burst: with_bursts.zip(base).map(|(levels, gpus)| area(&levels, gpus.into())).unwrap_or_default(),
            times: vec![
                (0, "start", label(at(0))),
                (50, "middle", label(at(curve.len() / 2))),
                (100, "end", label(at(last))),
            ],
            periods: periods.collect(),
            axis,
        })
    }
}

/// The shortest round length that cuts so many hours into at most so many pieces.
fn round_hours(hours: usize, most: usize) -> usize {
    let least = hours.div_ceil(most);
    [1, 2, 3, 6, 12, 24, 168].into_iter().find(|&length| length >= least).unwrap_or(least.next_multiple_of(168))
}
