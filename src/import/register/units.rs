//! What the words around a figure say about it: `Amount (£k)`, `Price per GPU-hour`, `1.2M`, `€900 a month`.

use rust_decimal::Decimal;
use unicode_normalization::UnicodeNormalization;

use crate::{
    domain::{evaluation::RateUnit, money::Currency, number::is_currency_symbol},
    import::heading::{listed, name_of},
};

/// Words for a scale, each with its power of ten.
const SCALES: [(i32, &str); 8] = [
    (-2, "cents cent pence centimes"),
    (3, "thousand thousands ths thsd tsd tausend milliers miles migliaia 000 000s 千 千円 千元"),
    (4, "万 万円 万元"),
    (5, "lakh lakhs"),
    (6, "million millions mn mm mln mio mill millionen millones milioni 000000 百万 百万円"),
    (7, "crore crores"),
    (8, "億 億円 亿 亿元"),
    (9, "billion billions bn mrd milliarden milliards"),
];
/// These are scales only beside a currency or a figure, or where they stand alone.
const SCALE_LETTERS: [(&str, i32); 4] = [("k", 3), ("t", 3), ("m", 6), ("b", 9)];
/// In lower case or with a letter in front, only these count: `all` and `top` are codes too.
const COMMON_CURRENCIES: &str = "usd eur gbp chf jpy aud cad sek nok dkk pln czk inr cny";

/// For each period its nouns, and the words that say it by themselves.
const PERIODS: [(Period, &str, &str); 3] = [
    (Period::Hour, "hour hr h stunde std heure hora", "hourly stundlich horaire"),
    (Period::Month, "month mo mth mon monat mois mes", "monthly pcm mtl monatlich monatliche mensuel mensual mrc"),
    (
        Period::Other,
        "second sec minute min day week wk quarter qtr year yr annum tag woche jahr jour an ano",
        "daily weekly quarterly yearly annual annually annualised annualized pa recurring jahrlich annuel anual",
    ),
];
const PER: &str = "per pro par por je a";
const NODES: &str = "node instance server machine vm";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Period {
    Hour,
    Month,
    Other,
}

/// What a figure is given for one of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Per {
    Gpu,
    Node,
    Other,
}

#[derive(Debug, Clone, Default)]
pub struct Units {
    /// What the figure must be multiplied by.
    pub scale: Option<Decimal>,
    pub currency: Option<Currency>,
    /// Also true of `$`, which names no currency.
    pub is_money: bool,
    pub period: Option<Period>,
    pub per: Option<Per>,
    /// The other words, apart from remarks in brackets.
    pub name: String,
    pub has_remark: bool,
}

impl Units {
    /// Of a heading, or of a cell in a row of units.
    pub fn of(text: &str) -> Self {
        Self::read(&words(text))
    }

    /// Of the words before and after a figure in a cell.
    pub fn around(before: &str, after: &str) -> Self {
        Self::read(&words(&format!("{before} ({after})")))
    }

    /// The scale that a title gives for the table below it. `Contracts over $1 million` gives none.
    pub fn scale_in_title(text: &str) -> Option<Decimal> {
        let words = words(text);
        let is_figure = |word: &Word| word.text.starts_with(|c: char| ('1'..='9').contains(&c));
        let counted = |at: usize| words[at.saturating_sub(2)..at].iter().any(|word| is_figure(word) && !word.is_year());
        let scale = |at: usize| scale_at(&words, at, false).filter(|&power| power > 0 && !counted(at));
        (0..words.len()).find_map(scale).map(ten_to)
    }

    fn read(words: &[Word]) -> Self {
        let mut units = Self::default();
        let text = |at: usize| words.get(at).map_or("", |word| word.text.as_str());
        let noun = |at: usize| PERIODS.iter().find(|(_, nouns, _)| listed(nouns, text(at))).map(|(period, ..)| *period);
        for (at, word) in words.iter().enumerate() {
            let before = text(at.wrapping_sub(1));
            let is_divisor = before == "/" || listed(PER, before);
            let singular = word.text.strip_suffix('s').unwrap_or(&word.text);
            let period = PERIODS.iter().find(|(_, nouns, adverbs)| {
                listed(adverbs, &word.text) || listed(nouns, &word.text) || (is_divisor && listed(nouns, singular))
            });
            // `12 month` and `3-year` say how long the whole is, and `20% VAT` what it includes.
            let is_counted = before.parse::<f64>().is_ok_and(|count| count > 1.0);
            let is_each = is_divisor || noun(at + 1).is_some();
            if let (Some((period, ..)), false) = (period, is_counted) {
                units.period = Some(*period);
            } else if word.text == "m" && (is_divisor || before == "p") {
                units.period = Some(Period::Month);
            } else if is_each && word.text == "gpu" {
                units.per = Some(Per::Gpu);
            } else if is_each && listed(NODES, &word.text) {
                units.per = Some(Per::Node);
            } else if before == "per" || (!is_counted && listed("% percent each", &word.text)) {
                units.per = Some(Per::Other);
            } else if let Some(power) = scale_at(words, at, true) {
                units.scale = Some(ten_to(power));
            } else if word.is_money {
                units.is_money = true;
                units.currency = units.currency.or(word.currency);
            } else if listed(PER, &word.text) || ["/", "in", "en", "x", "of"].contains(&word.text.as_str()) {
                continue;
            } else if word.in_brackets {
                units.has_remark = true;
            } else {
                units.name += &word.text;
            }
        }
        units
    }

    /// Where these say nothing, what `wider` says.
    pub fn or(self, wider: &Self) -> Self {
        Self {
            scale: self.scale.or(wider.scale),
            currency: self.currency.or(wider.currency),
            period: self.period.or(wider.period),
            per: self.per.or(wider.per),
            ..self
        }
    }

    /// Whether there is nothing here but a scale, a period or their like.
    pub fn say_only_units(&self) -> bool {
        (self.scale.is_some() || self.is_for_each()) && self.name.is_empty() && !self.has_remark
    }

    pub fn is_for_each(&self) -> bool {
        self.period.is_some() || self.per.is_some()
    }

    /// What a rate buys, if the words say all of it.
    pub fn rate_unit(&self) -> Option<RateUnit> {
        match (self.per?, self.period?) {
            (Per::Gpu, Period::Hour) => Some(RateUnit::GpuHour),
            (Per::Gpu, Period::Month) => Some(RateUnit::GpuMonth),
            (Per::Node, Period::Hour) => Some(RateUnit::NodeHour),
            (Per::Node, Period::Month) => Some(RateUnit::NodeMonth),
            _ => None,
        }
    }
}

fn scale_at(words: &[Word], at: usize, is_heading: bool) -> Option<i32> {
    let word = &words[at];
    let before = words.get(at.wrapping_sub(1));
    let after = words.get(at + 1);
    let is_by_money = before.into_iter().chain(after).any(|word| word.is_money);
    if let Some((_, power)) = SCALE_LETTERS.iter().find(|(letter, _)| *letter == word.text) {
        let opens_brackets = word.in_brackets && before.is_none_or(|before| !before.in_brackets);
        let is_alone = is_heading && after.is_none_or(|after| after.text == "/" || after.text == "per");
        let is_plain = *power < 9 && word.text != "t" && is_alone && (opens_brackets || !word.in_brackets);
        return (is_by_money || is_plain).then_some(*power);
    }
    if let "1000" | "1000s" | "1000000" = word.text.as_str() {
        let mut earlier = words[..at].iter().rev().skip_while(|earlier| earlier.is_money);
        let is_factor = earlier.next().is_none_or(|earlier| {
            ["in", "x"].contains(&earlier.text.as_str()) || (word.in_brackets && !earlier.in_brackets)
        });
        return is_factor.then_some(word.text.matches('0').count() as i32);
    }
    SCALES.iter().find(|(_, names)| listed(names, &word.text)).map(|(power, _)| *power)
}

fn ten_to(power: i32) -> Decimal {
    Decimal::new(10_i64.pow(power.max(0).unsigned_abs()), power.min(0).unsigned_abs())
}

struct Word {
    /// In lower case, without accents, and a number without its grouping.
    text: String,
    in_brackets: bool,
    is_money: bool,
    currency: Option<Currency>,
}

impl Word {
    fn is_year(&self) -> bool {
        self.text.parse().is_ok_and(|year: u32| (1990..2100).contains(&year))
    }
}

fn words(text: &str) -> Vec<Word> {
    let text: String = text.nfkc().collect::<String>().replace("p.a", "pa").replace('×', " x ");
    let has_lower_case = text.contains(char::is_lowercase);
    let mut words: Vec<Word> = Vec::new();
    let mut depth = 0_usize;
    let mut rest = text.as_str();
    while let Some(first) = rest.chars().next() {
        let (piece, after) = rest.split_at(piece_length(rest, first));
        rest = after;
        let is_common = listed(COMMON_CURRENCIES, &piece.to_lowercase());
        let is_marked = !piece.contains(char::is_lowercase) && has_lower_case && !words.is_empty();
        let currency = match is_common || is_marked || !piece.chars().all(char::is_alphabetic) {
            true if !first.is_ascii_digit() => Currency::written_in(&format!("{}1", piece.to_uppercase())),
            _ => None,
        };
        let is_money = currency.is_some() || is_currency_symbol(piece);
        match first {
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            '/' | '%' => words.push(Word { text: piece.into(), in_brackets: depth > 0, is_money, currency }),
            _ if is_money || first.is_alphanumeric() => {
                words.push(Word { text: name_of(piece), in_brackets: depth > 0, is_money, currency });
            }
            _ => {}
        }
    }
    words
}

/// The length of the word, the number or the single sign at the start.
fn piece_length(text: &str, first: char) -> usize {
    if first.is_ascii_digit() {
        let number = text.find(|c: char| !c.is_ascii_digit() && !",.'’".contains(c)).unwrap_or(text.len());
        return number + usize::from(text[..number].ends_with("000") && text[number..].starts_with('s'));
    }
    if let Some(dollar) = ["US$", "AU$", "CA$", "A$"].iter().find(|dollar| text.starts_with(**dollar)) {
        return dollar.len();
    }
    let letters = &text[..text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len())];
    // `TEUR` and `kUSD` are two words, and so is `PricePer`.
    let is_scaled_code =
        "kKTmM".contains(first) && listed(COMMON_CURRENCIES, &letters.get(1..).unwrap_or_default().to_lowercase());
    let mut pairs = letters.char_indices().skip(1).zip(letters.chars());
    match pairs.find(|((_, next), last)| last.is_lowercase() && next.is_uppercase()) {
        _ if is_scaled_code => 1,
        Some(((at, _), _)) => at,
        None => letters.len().max(first.len_utf8()),
    }
}
