//! Which field a heading stands for.

use std::{collections::HashSet, sync::LazyLock};

use super::{ColumnAmbiguity, Matches, Target, units::Units};
use crate::{
    domain::text::quoted,
    import::{
        Unusable,
        heading::{bare_name, name_of},
    },
};

/// What registers call our fields. Each `|` starts a group that counts only if none before it is there.
const CALLED: &[(&str, &str)] = &[
    ("title", "contracttitle contractname titel titre titulo bezeichnung | name subject rental | project"),
    (
        "reference",
        "ref referencenumber referenceno refno po ponumber pono purchaseorder purchaseordernumber ordernumber orderno \
         bestellnummer | contractnumber contractno contractid contractref contractreference agreementnumber \
         vertragsnummer vertragsnr numerodecontrat | contract agreement vertrag contrat contrato | id",
    ),
    ("supply.contract", "contractnumber contractno contractid contractref agreementnumber | contract agreement"),
    (
        "supply.provider",
        "vendor vendorname vendors supplier suppliername suppliers providername cloudprovider contractor contractorname \
         counterparty anbieter lieferant fournisseur proveedor | company companyname seller lessor cloud",
    ),
    (
        "supply.what",
        "whatwasrented hardware | gputype gpumodel instancetype instance | item product service services leistung \
         | description contractdescription beschreibung objet descripcion",
    ),
    ("supply.gpus", "gpucount numgpus numberofgpus noofgpus anzahlgpus"),
    ("supply.model", "pricingmodel purchaseoption rentaltype capacitytype billingmodel"),
    ("supply.notice_by", "noticedate noticedeadline cancelby renewalnotice kundigenbis"),
    (
        "hours.window_start",
        "start startdate starts starton contractstart contractstartdate begin begindate commencement commencementdate \
         from validfrom termstart periodstart rentalstart beginn vertragsbeginn startdatum von debut datededebut inicio \
         fechadeinicio | effective effectivedate | executiondate",
    ),
    (
        "hours.window_end",
        "end enddate ends endon contractend contractenddate expiry expirydate expires expiration expirationdate until to \
         validto termend periodend rentalend ende vertragsende enddatum bis fin datedefin fechadefin | terminationdate",
    ),
    ("hours.expected", "expectedhours estimatedhours gpuhours expectedgpuhours | hours"),
    (
        "hours.stopped_by",
        "whoendsit whostopsit endedby terminatedby | owner contractowner responsible contractmanager verantwortlich \
         responsable",
    ),
    (
        "quote.amount",
        "lineamount linetotal linevalue extendedprice extendedamount extendedcost gesamtpreis positionswert \
         | amount totalamount contractamount contractvalue totalvalue totalcontractvalue totalcost totalprice awardamount \
         awardedvalue betrag auftragswert montant importe | value cost price spend kosten preis \
         | total ordertotal ordervalue pototal poamount povalue localamount",
    ),
    ("quote.currency", "ccy currencycode wahrung devise moneda"),
    ("quote.quoted_on", "quotedate"),
    ("data.system", "datalocation datasystem"),
];

const TOTAL: &str = "quote.amount";
const RATE: &str = "quote.rate";
const HOURS: &str = "hours.expected";
/// The fields that hold names and descriptions.
const IN_WORDS: [&str; 4] = ["title", "supply.provider", "supply.what", "hours.stopped_by"];

/// Alone, these mean too many things.
const VAGUE: [&str; 12] =
    ["system", "run", "copy", "requests", "unit", "basis", "rate", "source", "kind", "model", "contract", "validuntil"];

/// Each field with its groups of names: first those of the field table, then those of registers.
static NAMES: LazyLock<Vec<(Target, Vec<Vec<String>>)>> = LazyLock::new(|| {
    let alone = |target: Target| [name_of(target.field.name), name_of(target.field.key)];
    let all_alone: Vec<_> = Target::all().map(alone).collect();
    let is_clear = |name: &String| {
        !VAGUE.contains(&name.as_str()) && all_alone.iter().filter(|names| names.contains(name)).count() == 1
    };
    let names = |target: Target| {
        let in_full = vec![name_of(&target.label()), name_of(&target.key())];
        let called = CALLED.iter().filter(|(key, _)| *key == target.key()).flat_map(|(_, groups)| groups.split('|'));
        let mut groups = vec![in_full, alone(target).into_iter().filter(is_clear).collect()];
        groups.extend(called.map(|group| group.split_whitespace().map(String::from).collect()));
        (target, groups)
    };
    Target::all().map(names).collect()
});

/// Whether a heading names one of our fields.
pub fn knows(heading: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> =
        LazyLock::new(|| NAMES.iter().flat_map(|(_, groups)| groups).flatten().map(String::as_str).collect());
    ALL.contains(stem(heading).as_str())
}

/// The name that a heading is matched by: without a remark in brackets, and for a figure without its units.
fn stem(heading: &str) -> String {
    let units = Units::of(heading);
    if is_price(&units) && units.rate_unit().is_some() {
        name_of(RATE)
    } else if is_price(&units) || is_name_of(HOURS, &units.name) {
        units.name
    } else {
        bare_name(heading)
    }
}

fn is_price(units: &Units) -> bool {
    is_name_of(TOTAL, &units.name) || (units.is_for_each() && ["rate", "fee", "costs"].contains(&units.name.as_str()))
}

fn is_name_of(key: &str, name: &str) -> bool {
    let mut of_field = NAMES.iter().filter(|(target, _)| key.ends_with(target.field.key) && target.key() == key);
    of_field.any(|(_, groups)| groups.iter().flatten().any(|known| known == name))
}

/// A column as matching sees it.
pub struct Heading<'a> {
    pub text: &'a str,
    pub is_hidden: bool,
    /// Whether every filled cell is a whole number.
    pub holds_only_numbers: bool,
}

impl Heading<'_> {
    /// `Item #` and `Vendor` over 1, 2, 3 hold numbers, and neither goods nor names. A GPU can be called 4090.
    fn is_numbering(&self) -> bool {
        let name = name_of(self.text);
        self.text.contains(['#', '№']) || (self.holds_only_numbers && !name.contains("gpu") && name != "hardware")
    }

    /// Why it is matched to nothing unless a person says so.
    fn objection(&self) -> Option<String> {
        let units = Units::of(self.text);
        if is_price(&units) && units.is_for_each() && units.rate_unit().is_none() {
            let words = "This is no total, and the heading does not say that it is for one GPU or node for an hour or a \
                         month.";
            return Some(words.into());
        }
        (self.is_hidden && knows(self.text)).then(|| "It is hidden in the workbook.".into())
    }
}

#[derive(Clone, Default)]
pub struct Guess {
    pub target: Option<Target>,
    pub is_told: bool,
    pub doubt: Option<ColumnAmbiguity>,
}

impl Guess {
    /// Whether a field may still take its column.
    pub fn is_free(&self) -> bool {
        !self.is_told && self.target.is_none() && self.doubt.is_none()
    }
}

pub fn assign(headings: &[Heading<'_>], told: &Matches) -> Result<Vec<Guess>, Unusable> {
    let mut guesses: Vec<_> = headings
        .iter()
        .map(|heading| Guess { doubt: heading.objection().map(ColumnAmbiguity::Meaning), ..Guess::default() })
        .collect();
    let names: Vec<_> = headings.iter().map(|heading| name_of(heading.text)).collect();
    for (wanted, &target) in told {
        let exact = headings.iter().position(|heading| heading.text == wanted);
        let name = name_of(wanted);
        let at = exact.or_else(|| names.iter().position(|known| *known == name));
        let at = at.ok_or_else(|| Unusable::because(format!("No column is called {}", quoted(wanted))))?;
        guesses[at] = Guess { target, is_told: true, ..Guess::default() };
    }
    let stems: Vec<_> = headings.iter().map(|heading| stem(heading.text)).collect();
    for (target, groups) in NAMES.iter() {
        let among = |fits: &dyn Fn(usize, &Guess) -> bool| {
            let found: Vec<_> = (0..guesses.len()).filter(|&at| fits(at, &guesses[at])).collect();
            Some(found).filter(|found| !found.is_empty())
        };
        let wants_words = IN_WORDS.contains(&target.key().as_str());
        let named = |names: &Vec<String>| {
            among(&|at, guess| {
                guess.is_free() && names.contains(&stems[at]) && !(wants_words && headings[at].is_numbering())
            })
        };
        let found = among(&|_, guess| guess.target == Some(*target)).or_else(|| groups.iter().find_map(named));
        let found = found.unwrap_or_default();
        let rivals: Vec<_> = found.iter().take(4).map(|&at| quoted(headings[at].text)).collect();
        let clash = (found.len() > 1)
            .then(|| format!("Only one of {} can be {}.", rivals.join(" and "), quoted(&target.label())));
        for &at in &found {
            guesses[at].target = Some(*target);
            guesses[at].doubt = clash.clone().map(ColumnAmbiguity::Meaning);
        }
    }
    Ok(guesses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_belongs_to_a_field() {
        for (key, _) in CALLED {
            assert!(key.parse::<Target>().is_ok(), "{key}");
        }
    }

    #[test]
    fn every_field_is_matched_by_its_own_label() {
        let labels: Vec<_> = Target::all().map(Target::label).collect();
        let headings: Vec<_> =
            labels.iter().map(|text| Heading { text, is_hidden: false, holds_only_numbers: false }).collect();
        let matched = assign(&headings, &Matches::new()).unwrap().into_iter().map(|guess| guess.target);
        assert_eq!(matched.collect::<Vec<_>>(), Target::all().map(Some).collect::<Vec<_>>());
    }
}
