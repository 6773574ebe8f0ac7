//! Tells from its words what one line of a bill is for. Nothing here adds lines up.

use std::collections::HashSet;

use rust_decimal::Decimal;
use serde_json::Value;

use super::{
    google::{self, Hosts, MachinePiece},
    line::{ClassifiedLine, GpuLine, LineKind},
};
use crate::{
    domain::{
        field::plain_text,
        money::{Currency, Money},
        number::{normalised, read_plain},
        text::comparison_key,
    },
    import::{
        TimeUnit,
        report::Unused,
        table::Row,
        usage::{
            columns::Columns,
            instance_types::{self, Instance, has_words},
            models::count_beside_model,
            runs::fingerprint,
            tally::Tally,
        },
        value::is_null,
    },
};

/// Charges for each hour of a GPU machine that is itself on another line.
const FEES: &str = "management,auto mode,licens,licenc,surcharge,software usage,softwareusage,ai enterprise,mapreduce,\
    databricks,tenancy premium,gpu premium,hostusage";
/// Units and words of lines that may name a GPU machine, but charge for its data or its disks.
const OTHER_UNITS: &str = "gb,gib,tb,tib,mb,byte,request,token,iops,cpu";
const OTHER_CHARGES: &str = "mbps,ebs-optimized,ebsoptimized";
const MAX_REMEMBERED: usize = 50_000;

/// A quantity and its unit.
#[derive(Clone, Copy)]
pub struct Measure {
    pub quantity: Option<usize>,
    pub unit: Option<usize>,
}

/// What the words of a line name.
enum Subject {
    Instance(Instance),
    Piece(MachinePiece),
}

pub struct Classifier {
    category: Option<usize>,
    pub consumed: Measure,
    pub committed: Measure,
    priced: Measure,
    gpu_count: Option<usize>,
    details: Vec<usize>,
    /// Where an instance type may be named.
    descriptions: Vec<usize>,
    services: Vec<usize>,
    resources: Vec<usize>,
    resource: Option<usize>,
    provider: Option<usize>,
    region: Option<usize>,
    billed_cost: Option<usize>,
    pub commitment: Option<usize>,
    pub cost: Option<usize>,
    pub currency: Option<usize>,
    pub commitment_status: Option<usize>,
    reservation_status: Option<usize>,
    /// Fingerprints of wordings that name no GPUs. Most lines of a bill repeat a few of them, hour after hour.
    without_gpus: HashSet<u64>,
}

impl Classifier {
    pub fn of(columns: &Columns<'_>) -> Self {
        let measure = |quantity, unit| Measure { quantity: columns.find(quantity), unit: columns.find(unit) };
        let descriptions = "instancetype xinstancetype chargedescription skumeter xskumetername xusagetype \
            xskudescription xskuordername";
        Self {
            category: columns.find("chargecategory chargetype"),
            consumed: measure("consumedquantity usagequantity", "consumedunit usageunit"),
            committed: measure("commitmentdiscountquantity", "commitmentdiscountunit"),
            priced: measure("pricingquantity", "pricingunit"),
            gpu_count: columns.find("gpucount xgpucount gpus"),
            details: columns.all("skupricedetails xskudetails").collect(),
            descriptions: columns.all(descriptions).collect(),
            services: columns.all("servicename xservicecode xskumetercategory").collect(),
            resources: columns.all("xresourcetype resourceid").collect(),
            resource: columns.find("resourceid resourcename"),
            provider: columns.find("providername serviceprovidername provider"),
            billed_cost: columns.find("billedcost"),
            commitment: columns.find("commitmentdiscountid"),
            region: columns.find("regionid region regionname"),
            cost: columns.find("effectivecost"),
            currency: columns.find("billingcurrency"),
            commitment_status: columns.find("commitmentdiscountstatus"),
            reservation_status: columns.find("capacityreservationstatus"),
            without_gpus: HashSet::new(),
        }
    }

    pub fn is_usage(&self, row: &Row) -> bool {
        self.category.is_none_or(|column| says(row.get(column), "usage")) || self.corrects_use(row)
    }

    pub fn is_credit_or_tax(&self, row: &Row) -> bool {
        ["credit", "tax"].iter().any(|word| says(row.get_any(self.category), word))
    }

    fn kind_unless_usage(&self, row: &Row) -> Option<LineKind> {
        (!self.is_usage(row))
            .then(|| if self.is_credit_or_tax(row) { LineKind::CreditOrTax } else { LineKind::Purchase })
    }

    pub fn is_adjustment(&self, row: &Row) -> bool {
        says(row.get_any(self.category), "adjustment")
    }

    /// Oracle takes use back, and bills it anew, with adjustments. One that only lowers a price changes no hours.
    fn corrects_use(&self, row: &Row) -> bool {
        let [quantity, cost] = [self.consumed.quantity, self.cost].map(|column| row.get_any(column));
        self.is_adjustment(row) && !is_null(quantity) && quantity.starts_with('-') == cost.starts_with('-')
    }

    pub fn classify(&mut self, row: &Row, hosts: &mut Hosts, tally: &mut Tally<'_>) -> Result<ClassifiedLine, Unused> {
        let measure = self.measure(row);
        let wording = self.wording(row, measure);
        if self.without_gpus.contains(&wording) {
            return Ok(ClassifiedLine::Other);
        }
        let lowered = |cell| normalised(cell).to_lowercase();
        let unit = lowered(row.get_any(measure.unit));
        let texts: Vec<_> = self.descriptions.iter().map(|&column| lowered(row.get(column))).collect();
        let resource = Some(row.get_any(self.resource)).filter(|id| !is_null(id)).map(fingerprint);
        match self.subject(row, &unit, &texts, tally)? {
            Some(Subject::Instance(instance)) => {
                if let Some(resource) = resource.filter(|_| texts.iter().any(|text| google::is_attached_gpu(text))) {
                    hosts.add(resource);
                }
                self.instance_line(row, instance, measure, &texts, tally)
            }
            Some(Subject::Piece(MachinePiece::OfAnyMachine)) if !resource.is_some_and(|id| hosts.has_gpus(id)) => {
                Ok(ClassifiedLine::Other)
            }
            Some(Subject::Piece(_)) => {
                let kind = self.kind_unless_usage(row).unwrap_or(LineKind::Piece);
                Ok(ClassifiedLine::Gpu(self.money_line(row, kind, tally)))
            }
            None => {
                if self.without_gpus.len() < MAX_REMEMBERED {
                    self.without_gpus.insert(wording);
                }
                Ok(ClassifiedLine::Other)
            }
        }
    }

    /// An unused commitment consumes nothing, so its hours stand in one of the other two.
    fn measure(&self, row: &Row) -> Measure {
        let is_given = |measure: &Measure| !is_null(row.get_any(measure.quantity));
        let in_hours = |measure: &Measure| hours_in(row.get_any(measure.unit)).is_some();
        if is_given(&self.consumed) {
            return self.consumed;
        }
        [self.committed, self.priced].into_iter().find(|it| is_given(it) && in_hours(it)).unwrap_or(self.consumed)
    }

    /// The fingerprint of all the cells that [`Self::subject`] reads.
    fn wording(&self, row: &Row, measure: Measure) -> u64 {
        let single = [measure.unit, self.gpu_count].into_iter().flatten();
        let columns = single.chain(self.details.iter().chain(&self.descriptions).copied());
        let cells = columns.map(|column| fingerprint((column, row.get(column))));
        cells.fold(u64::from(self.is_googles(row)), u64::wrapping_add)
    }

    fn is_googles(&self, row: &Row) -> bool {
        row.get_any(self.provider).get(..6).is_some_and(|start| start.eq_ignore_ascii_case("google"))
    }

    fn subject(
        &self,
        row: &Row,
        unit: &str,
        texts: &[String],
        tally: &mut Tally<'_>,
    ) -> Result<Option<Subject>, Unused> {
        if let Some(piece) = texts.iter().find_map(|text| google::piece(text, self.is_googles(row))) {
            let is_whole_machine = texts.iter().any(|text| count_beside_model(text).is_some());
            if !is_whole_machine && !unit.contains("gpu") {
                return Ok(Some(Subject::Piece(piece)));
            }
        }
        if holds_any(unit, OTHER_UNITS) || texts.iter().any(|text| holds_any(text, OTHER_CHARGES)) {
            return Ok(None);
        }
        let one_gpu = Instance::Gpus(Decimal::ONE);
        if unit.contains("gpu") {
            return Ok(Some(Subject::Instance(one_gpu)));
        }
        let is_googles_item = || texts.iter().any(|text| google::gpu_item(text, self.is_googles(row)).is_some());
        Ok(match self.instance(row, texts, tally)? {
            Some(Instance::Gpus(gpus)) if gpus.is_zero() => None,
            Some(Instance::Unknown(_)) if is_googles_item() => Some(Subject::Instance(one_gpu)),
            found => found.map(Subject::Instance),
        })
    }

    fn instance_line(
        &self,
        row: &Row,
        instance: Instance,
        measure: Measure,
        texts: &[String],
        tally: &mut Tally<'_>,
    ) -> Result<ClassifiedLine, Unused> {
        let unit = normalised(row.get_any(measure.unit)).to_lowercase();
        let kind = self.kind(row, texts, unit.contains("gpu"));
        let hours = match (kind, measure.quantity.zip(hours_in(&unit))) {
            (LineKind::Used, Some((column, per_unit))) => Some(tally.number(row, column)? * per_unit),
            (LineKind::Idle | LineKind::Commitment, Some((column, per_unit))) => {
                optional_number(row, Some(column), tally)?.map(|quantity| quantity * per_unit)
            }
            _ => None,
        };
        let gpu_hours = match (instance, hours) {
            (Instance::Unknown(name), Some(hours)) => return Ok(ClassifiedLine::UnknownType { name, hours }),
            (Instance::Gpus(gpus), Some(hours)) => Some(hours.saturating_mul(gpus)),
            (_, None) => None,
        };
        let model = texts.iter().find_map(|text| google::committable_model(text));
        let pool = model.map(|model| fingerprint((model, row.get_any(self.region))));
        Ok(ClassifiedLine::Gpu(GpuLine { gpu_hours, pool, ..self.money_line(row, kind, tally) }))
    }

    fn money_line(&self, row: &Row, kind: LineKind, tally: &mut Tally<'_>) -> GpuLine {
        let is_billed_cost = self.billed_in_place_of_zero(row, tally).is_some();
        GpuLine { kind, gpu_hours: None, cost: self.money(row, tally), is_billed_cost, pool: None }
    }

    /// What the line costs: its EffectiveCost, or its BilledCost where the provider does not fill that in.
    pub fn money(&self, row: &Row, tally: &mut Tally<'_>) -> Option<Money> {
        let billed = self.billed_in_place_of_zero(row, tally);
        let amount = billed.or_else(|| optional_number(row, self.cost, tally).ok()?)?;
        Some(Money { amount, currency: row.get_any(self.currency).parse::<Currency>().ok()? })
    }

    /// Only a purchase or a commitment can move a line's cost to other lines. Elsewhere, a zero is a blank.
    fn billed_in_place_of_zero(&self, row: &Row, tally: &mut Tally<'_>) -> Option<Decimal> {
        let effective = optional_number(row, Some(self.cost?), tally).ok()?.unwrap_or_default();
        let is_committed = [self.commitment, self.commitment_status].iter().any(|&it| !is_null(row.get_any(it)));
        if !effective.is_zero() || is_committed || says(row.get_any(self.category), "purchase") {
            return None;
        }
        optional_number(row, self.billed_cost, tally).ok()?.filter(|billed| !billed.is_zero())
    }

    fn instance(&self, row: &Row, texts: &[String], tally: &mut Tally<'_>) -> Result<Option<Instance>, Unused> {
        if let Some(gpus) = optional_number(row, self.gpu_count, tally)? {
            return Ok(Some(Instance::Gpus(gpus)));
        }
        let mut types = Vec::new();
        for text in self.details.iter().map(|&column| row.get(column)).filter(|text| !is_null(text)) {
            let Ok(details) = serde_json::from_str::<Value>(text) else {
                types.push(text.to_lowercase());
                continue;
            };
            if let Ok(gpus) = read_plain(&plain_text(&details["GpuCount"])) {
                return Ok(Some(Instance::Gpus(gpus)));
            }
            types.extend(
                ["InstanceType", "ServiceType"].iter().filter_map(|key| details[key].as_str()).map(str::to_lowercase),
            );
        }
        let texts: Vec<_> = types.iter().chain(texts).map(String::as_str).collect();
        Ok(instance_types::find(&texts, &tally.options.instance_gpus))
    }

    fn kind(&self, row: &Row, texts: &[String], is_per_gpu: bool) -> LineKind {
        let lowered = |&column: &usize| row.get(column).to_lowercase();
        let described = |is_so: &dyn Fn(&str) -> bool| texts.iter().any(|text| is_so(text));
        let reservation_status = row.get_any(self.reservation_status);
        let is_unused = says(row.get_any(self.commitment_status), "unused") || says(reservation_status, "unused");
        // Azure bills idle capacity to the reservation, and the rest to the machines in it.
        let is_for_reservation = !says(reservation_status, "used")
            && self.resources.iter().map(lowered).any(|resource| resource.contains("/capacityreservations"));
        let is_fee = |text: &str| {
            holds_any(text, FEES) || (!is_per_gpu && ["fee", "emr", "dbu"].iter().any(|word| has_words(text, word)))
        };
        if let Some(kind) = self.kind_unless_usage(row) {
            kind
        } else if is_unused || is_for_reservation || described(&|text| text.contains("unused")) {
            LineKind::Idle
        } else if described(&is_reservations_own) {
            LineKind::Reservation
        } else if described(&google::is_commitment) && !says(row.get_any(self.commitment_status), "used") {
            LineKind::Commitment
        } else if described(&is_fee) || self.services.iter().map(lowered).any(|service| holds_any(&service, FEES)) {
            LineKind::Fee
        } else {
            LineKind::Used
        }
    }
}

/// AWS's usage types `Reservation:` and `DedicatedRes:`, and their descriptions.
fn is_reservations_own(text: &str) -> bool {
    let is_usage_type = !text.contains(' ') && holds_any(text, "reservation:,dedicatedres:");
    is_usage_type || holds_any(text, " per reservation , per dedicated reservation ")
}

fn holds_any(text: &str, words: &str) -> bool {
    words.split(',').any(|word| text.contains(word))
}

pub fn says(cell: &str, word: &str) -> bool {
    cell.eq_ignore_ascii_case(word)
        || (!cell.bytes().all(|byte| byte.is_ascii_alphabetic()) && comparison_key(cell) == word)
}

pub fn optional_number(row: &Row, column: Option<usize>, tally: &mut Tally<'_>) -> Result<Option<Decimal>, Unused> {
    column.filter(|&column| !is_null(row.get(column))).map(|column| tally.number(row, column)).transpose()
}

/// The hours in one unit: `Hours`, `10 Hours`, `Instance-Seconds`, `GPU Per Hour`, but not `GB-Hours`.
fn hours_in(unit: &str) -> Option<Decimal> {
    const COUNTED: [&str; 7] = ["instance", "gpu", "node", "vm", "unit", "units", "per"];
    let mut words = unit.rsplit([' ', '-', '_', '/']).filter(|word| !word.is_empty());
    let hours = TimeUnit::from_word(words.next()?)?.in_seconds() / TimeUnit::Hours.in_seconds();
    words.try_fold(hours, |hours, word| match word.parse::<u16>() {
        Ok(block) => hours.checked_mul(block.into()).filter(|hours| *hours <= Decimal::from(u16::MAX)),
        Err(_) => COUNTED.iter().any(|counted| word.eq_ignore_ascii_case(counted)).then_some(hours),
    })
}
