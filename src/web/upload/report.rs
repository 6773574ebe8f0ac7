use askama::{Template, filters::HtmlSafe};

use crate::{
    domain::number,
    import::{ImportReport, Problem},
};

const PROBLEMS_SHOWN: usize = 500;

/// What became of each row.
#[derive(Template)]
#[template(path = "usage/report.html")]
pub struct ImportReportView<'a> {
    pub report: &'a ImportReport,
    pub problems: &'a [Problem],
}

impl HtmlSafe for ImportReportView<'_> {}

fn rows(count: usize) -> String {
    number::format_number(count.into())
}
