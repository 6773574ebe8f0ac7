//! sacct exports, job tables, time series and bills.

use std::io::Cursor;

use rentgate::{
    domain::{
        cost::sizing::{self, Rates},
        evaluation::Row,
    },
    import::usage::{self, Format, Offer, Options, Outlook, Usage},
};
use rust_decimal::Decimal;

pub fn read(file: &[u8]) -> Option<Usage> {
    usage::read(&mut Cursor::new(file), &Options::default()).ok()
}

pub fn check(file: &[u8]) {
    let Some(Usage { format, load, report, .. }) = read(file) else { return };

    assert_eq!(report.problems.len(), report.not_understood, "each row that is not understood is listed");
    assert!(report.problems.iter().all(|problem| problem.line as usize <= report.rows_in_file().max(file.len())));
    // Only a bill has corrections, which count against the rest.
    if format != Format::Focus {
        assert!(Decimal::ZERO <= load.failed_gpu_hours && load.failed_gpu_hours <= load.gpu_hours);
        let rounding = Decimal::new(load.curve.len() as i64 + 1, 6);
        assert!((load.curve.iter().sum::<Decimal>() - load.gpu_hours).abs() <= rounding, "the curve holds every hour");
    }
    // A century of hours would use up the fuzzer's time.
    if load.curve.len() > 2_000 {
        return;
    }

    if let Ok(best) = sizing::best(&load.curve, Rates { reserved: Decimal::ONE, burst: Decimal::TWO }) {
        assert!(best.cost <= best.all_on_demand.min(best.all_reserved));
    }
    if let Some(demand) = Offer::of(&load, &Row::default(), Outlook::SamePace).map(|offer| offer.demand()) {
        assert!(demand.low <= demand.base && demand.base <= demand.high, "{demand:?}");
    }
    if let Some(text) = str::from_utf8(file).ok().filter(|text| !text.contains(['\r', '\0', '\u{FEFF}']))
        && let Some(from_windows) = read(format!("\u{FEFF}{}", text.replace('\n', "\r\n")).as_bytes())
    {
        assert_eq!(from_windows.load.gpu_hours, load.gpu_hours, "line ends and a byte-order mark change nothing");
    }
}
