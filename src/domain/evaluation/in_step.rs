//! JSON has two places for a row's hours, its provider and its way of renting. People write each once, so an edit to
//! one place is carried to the other.

use std::collections::HashSet;

use rust_decimal::Decimal;

use super::{Evaluation, Quote, Row, Unit};
use crate::domain::text::comparison_key;

impl Evaluation {
    /// `before` is the content without the edit.
    pub fn keep_in_step(&mut self, before: &Self) {
        let unwritten = Row::default();
        for row in &mut self.rows {
            let before = before.row(&row.id).unwrap_or(&unwritten);
            if row.supply != before.supply || row.quotes != before.quotes {
                row.keep_supply_in_step(before);
            }
            if row != before {
                row.keep_hours_in_step(before);
            }
        }
        self.date_signed_quotes();
        // Saving does this too, but the editor's verdict must show it beforehand.
        self.undate_answers_about_another_provider(before);
    }

    /// An answer such as "the agreement is signed" may have been about the earlier provider, so a lead must confirm it.
    pub fn undate_answers_about_another_provider(&mut self, before: &Self) {
        let has_moved = |row: &Row| before.row(&row.id).is_some_and(|before| row.has_left_the_provider_of(before));
        let earlier: HashSet<_> = before.providers().collect();
        let has_a_further_one = !earlier.is_empty() && self.providers().any(|provider| !earlier.contains(&provider));
        if !self.rows.iter().any(has_moved) && !has_a_further_one {
            return;
        }
        for (key, answer) in &mut self.questions {
            if before.questions.get(key) == Some(answer) {
                answer.dated = None;
            }
        }
    }

    /// The comparison keys of those that its rows name.
    fn providers(&self) -> impl Iterator<Item = String> {
        self.rows.iter().map(|row| comparison_key(row.provider())).filter(|key| !key.is_empty())
    }

    /// Where nobody could be asked whether typed hours still hold, a lead must confirm them.
    pub fn undate_hours_of_resized_rows(&mut self, before: &Self) {
        for row in &mut self.rows {
            if before.row(&row.id).is_some_and(|before| row.resized_under_its_hours(before).is_some()) {
                row.hours.dated = None;
            }
        }
    }

    /// A total for fewer GPUs or days is no price for more, so it gives no amount until someone dates it again.
    pub fn undate_outgrown_totals(&mut self, before: &Self) {
        for row in &mut self.rows {
            let Some(before) = before.row(&row.id) else { continue };
            if row.supply.gpus > before.supply.gpus || row.days() > before.days() {
                let is_old_total =
                    |quote: &Quote| quote.amount.is_some() && quote.rate.is_none() && before.has_total_of(quote);
                row.quotes.iter_mut().filter(|quote| is_old_total(quote)).for_each(|quote| quote.quoted_on = None);
            }
        }
    }

    /// A signed row with one quote was signed on that quote, which so is chosen and has a date.
    pub(in crate::domain) fn sign_only_quotes(&mut self) {
        for row in self.rows.iter_mut().filter(|_| self.signed_on.is_some()) {
            if let [only] = &mut row.quotes[..] {
                only.chosen = true;
            }
        }
        self.date_signed_quotes();
    }

    /// A contract that is signed had its price on that day, if on no earlier one.
    fn date_signed_quotes(&mut self) {
        for quote in self.rows.iter_mut().flat_map(|row| &mut row.quotes).filter(|quote| quote.chosen) {
            quote.quoted_on = quote.quoted_on.or(self.signed_on);
        }
    }
}

impl Row {
    /// Totals are matched by value, so that choosing a quote, or removing it and typing it again, makes no new one.
    pub fn has_total_of(&self, quote: &Quote) -> bool {
        self.quotes.iter().any(|own| (own.amount, own.quoted_on) == (quote.amount, quote.quoted_on))
    }

    fn has_left_the_provider_of(&self, before: &Self) -> bool {
        !before.provider().is_empty() && comparison_key(self.provider()) != comparison_key(before.provider())
    }

    fn keep_supply_in_step(&mut self, before: &Self) {
        let supply = &mut self.supply;
        for quote in self.quotes.iter_mut().filter(|quote| quote.chosen) {
            let earlier = before.chosen_quotes().find(|earlier| earlier.id == quote.id).cloned().unwrap_or_default();
            // A price for one provider or way of renting is no price for another.
            let leaves_model = supply.model != before.supply.model && supply.model.is_some();
            let leaves_provider = supply.provider != before.supply.provider && !supply.provider.is_empty();
            let is_left = (leaves_model
                && quote.model.is_some()
                && quote.model == earlier.model
                && quote.model != supply.model)
                || (leaves_provider && quote.provider == earlier.provider && names_another(quote, &supply.provider));
            if is_left {
                quote.chosen = false;
            } else if quote.hardware != earlier.hardware
                && !quote.hardware.is_empty()
                && supply.what == before.supply.what
            {
                supply.what.clone_from(&quote.hardware);
            }
        }
        if self.chosen_quotes().any(|quote| names_another(quote, &self.supply.provider)) {
            self.supply.provider = self.provider().into();
        }
        self.supply.model = self.model();
    }

    fn keep_hours_in_step(&mut self, before: &Self) {
        let has_new_figure = self.hours.expected != before.hours.expected;
        let has_new_base = self.demand.base != before.demand.base && self.demand.base.is_some();
        if has_new_base && self.expected_use() == before.expected_use() {
            self.expect(self.demand.base);
        } else if has_new_figure && self.hours.expected.is_some() && before.hours.around_the_clock {
            self.hours.around_the_clock = false;
        } else if self.hours.around_the_clock && !before.hours.around_the_clock && !has_new_figure {
            self.hours.expected = None;
        }
        if self.hours.expected.is_none() && self.hours.around_the_clock {
            self.hours.unit = None;
        }

        let has_cases = self.needs_checklist() || !self.demand.is_empty();
        let is_behind = self.demand.base.is_none() || self.expected_gpu_hours() != before.expected_gpu_hours();
        if has_cases && is_behind && !has_new_base {
            self.demand.base = self.expected_gpu_hours();
        }
    }

    /// Writes GPU-hours as the expected use.
    pub fn expect(&mut self, gpu_hours: Option<Decimal>) {
        self.hours.expected = gpu_hours;
        self.hours.unit = Some(Unit::GpuHours);
        self.hours.around_the_clock = false;
    }

    /// How many times the hours that it held as `before` the row now holds, if its typed hours have stayed the same.
    /// They were given for other GPUs or days, so someone must say whether they still hold.
    pub fn resized_under_its_hours(&self, before: &Self) -> Option<Decimal> {
        let is_kept = !self.hours.around_the_clock && self.expected_use().is_some();
        let factor = self.size_against(before);
        (is_kept && self.expected_use() == before.expected_use() && factor != Decimal::ONE).then_some(factor)
    }

    /// Hours on the clock grow with the days alone. What either row leaves unknown counts as unchanged.
    pub fn size_against(&self, before: &Self) -> Decimal {
        let ratio = |now: Option<Decimal>, then| now?.checked_div(then?).filter(|ratio| !ratio.is_zero());
        let days = |row: &Self| row.days().map(Decimal::from);
        let gpus = |row: &Self| row.supply.gpus.filter(|_| self.hours.unit != Some(Unit::Hours)).map(Decimal::from);
        let ratios = [ratio(days(self), days(before)), ratio(gpus(self), gpus(before))];
        ratios.into_iter().flatten().fold(Decimal::ONE, Decimal::saturating_mul).round_dp(12)
    }

    /// The typed hours and the demand, at the same pace over a row of another size.
    pub fn scale_hours(&mut self, factor: Decimal) {
        let Self { hours, demand, .. } = self;
        for figure in [&mut hours.expected, &mut demand.low, &mut demand.base, &mut demand.high] {
            *figure = figure.map(|hours| scaled(hours, factor));
        }
        if self.demand.base.is_some() {
            self.demand.base = self.expected_gpu_hours().or(self.demand.base);
        }
    }
}

/// In whole hours, unless they are few.
pub fn scaled(hours: Decimal, factor: Decimal) -> Decimal {
    let scaled = hours.saturating_mul(factor);
    scaled.round_dp(if scaled < Decimal::ONE_HUNDRED { 2 } else { 0 }).normalize()
}

fn names_another(quote: &Quote, provider: &str) -> bool {
    !quote.provider.trim().is_empty() && comparison_key(&quote.provider) != comparison_key(provider)
}
