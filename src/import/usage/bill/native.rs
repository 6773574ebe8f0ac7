//! The providers' own, older exports. Each spreads prepayments in a way of its own, which FOCUS has already done.

use crate::import::{Unusable, heading::Names, usage::columns::Columns};

struct NativeExport {
    /// It has one of each.
    headings: [Names; 2],
    name: &'static str,
    way_to_focus: &'static str,
}

const AWS: &str = "In Billing and Cost Management, open Data Exports, and create a standard data export of a FOCUS \
    table as gzip CSV";

const EXPORTS: [NativeExport; 5] = [
    NativeExport {
        headings: [
            "lineitemusagestartdate lineitemlineitemtype identitylineitemid",
            "lineitemusageamount lineitemusagetype lineitemunblendedcost",
        ],
        name: "an AWS Cost and Usage Report (CUR)",
        way_to_focus: AWS,
    },
    NativeExport {
        headings: ["payeraccountid linkedaccountid", "recordtype"],
        name: "an AWS detailed billing report",
        way_to_focus: AWS,
    },
    NativeExport {
        headings: [
            "metercategory metername meterid kategoriederverbrauchseinheit namederverbrauchseinheit",
            "costinbillingcurrency pretaxcost unitofmeasure consumedservice costusd costinusd resourcegroup ressourcengruppe",
        ],
        name: "Azure’s own export of cost details",
        way_to_focus: "In Cost Management, open Exports, and create one of “Cost and usage details (FOCUS)” as CSV",
    },
    NativeExport {
        headings: ["skudescription skuid", "servicedescription usageamountinpricingunits unroundedcost"],
        name: "Google Cloud’s own billing export",
        way_to_focus: "Export billing data to BigQuery, query it in the FOCUS format, and save the result as CSV",
    },
    NativeExport {
        headings: ["lineitemintervalusagestart", "usagebilledquantity usageconsumedquantity costmycost"],
        name: "Oracle Cloud’s own cost report",
        way_to_focus: "Under Cost and Usage Reports, download the FOCUS reports",
    },
];

pub fn refuse(columns: &Columns<'_>) -> Result<(), Unusable> {
    match EXPORTS.iter().find(|export| export.headings.iter().all(|names| columns.has_in_any_language(names))) {
        Some(NativeExport { name, way_to_focus, .. }) => {
            Err(Unusable::because(format!("This is {name}, and bills are read in the FOCUS format. {way_to_focus}")))
        }
        None => Ok(()),
    }
}
