//! From a form to the evaluation that it describes.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{EditPage, Editor, Layout, layout::usual_exit_input, rate_unit::read_rate_unit};
use crate::{
    domain::{
        evaluation::{Basis, Evaluation, Question, Quote, RateUnit, Row},
        field::{FieldRef, Kind, Part, Section},
        record::{FieldEdit, Patch},
    },
    web::{Form, Result},
};

/// What a form shows.
pub struct Typed {
    /// How that differs from the version that the form was made from.
    pub patch: Patch,
    pub content: Evaluation,
    /// The fields that a person changed.
    pub by_hand: HashSet<FieldRef>,
    /// The fields that hold what the page offered, apart from the date of writing.
    pub offered: HashSet<FieldRef>,
}

impl Editor {
    pub(super) fn read(&mut self, page: &impl EditPage, layout: &Layout) -> Result<Typed> {
        let mut content = layout.content.clone();
        let mut by_hand = HashSet::new();
        for mut values in layout.parts() {
            let part = values.part.clone();
            if !self.form.has_part(&part) {
                continue;
            }
            if matches!(part, Part::Quote(..)) {
                self.follow_what_is_beside_a_price(&part);
            }
            for FieldEdit { address, value, .. } in self.form.field_edits(&values) {
                let Some(prompt) = layout.prompts_of(&part).find(|prompt| prompt.address == address) else { continue };
                if value != prompt.offer {
                    by_hand.insert(address);
                }
                values.set(&prompt.field, value);
            }
            // What was typed for another way of renting is out of sight, and must not be saved unseen.
            if layout.is_blank(&part) {
                let hidden: Vec<_> = part.fields().iter().filter(|field| !values.applies(field)).collect();
                hidden.into_iter().for_each(|field| values.set(field, Value::Null));
            }
            content.write_part(&values)?;
        }
        take_ticked_offers(&self.form, layout, &mut content);
        page.complete(&self.form, layout, &mut content);
        drop_untouched(layout, &mut content);

        let mut patch = Patch::between(&self.original, &content);
        let needless = self.needless_dates(&patch, layout, &by_hand);
        patch.fields.retain(|edit| !needless.contains(&edit.address));
        if answers_the_second_question(&patch.applied_to(&self.original)?, &by_hand) {
            patch.set(Part::Answer(Question::PredictableHours).at("dated"), json!(self.today), &self.original);
        }
        let asked = layout.prompts().filter(|prompt| prompt.field.kind != Kind::Dated).map(|prompt| &prompt.address);
        let is_offered = |address: &&FieldRef| {
            !by_hand.contains(address) && patch.fields.iter().any(|edit| edit.address == **address)
        };
        let offered = asked.filter(is_offered).cloned().collect();
        Ok(Typed { content: patch.applied_to(&self.original)?, patch, by_hand, offered })
    }

    /// A currency's sign and a rate's unit are moved to their own inputs.
    fn follow_what_is_beside_a_price(&mut self, quote: &Part) {
        let name = |key| quote.at(key).to_string();
        for (key, chosen) in [("rate", self.form.parse(&name("rate_per"))), ("overflow_rate", Some(RateUnit::GpuHour))]
        {
            let typed = self.form.text(&name(key)).to_owned();
            match read_rate_unit(&typed, chosen) {
                Some(Ok((figure, unit))) => {
                    self.form.set(&name(key), figure);
                    if chosen.is_none() && unit != RateUnit::default() {
                        self.form.set(&name("rate_per"), unit.key());
                    }
                }
                Some(Err(message)) => self.form.add_error(&name(key), message),
                None => {}
            }
        }
        for key in ["rate", "amount", "overflow_rate", "prepayment.amount"] {
            self.form.follow_currency_sign(&name(key), &name("currency"));
        }
    }

    /// A form fills in today's date by itself. With no other change to its part, that counts only where the part has
    /// no date yet, or the gate or a reviewer objects to the one that it has.
    fn needless_dates(&self, patch: &Patch, layout: &Layout, by_hand: &HashSet<FieldRef>) -> Vec<FieldRef> {
        let is_alone = |edit: &&FieldEdit| {
            !by_hand.contains(&edit.address)
                && patch.fields.iter().filter(|other| other.address.part == edit.address.part).count() == 1
        };
        let lone: Vec<_> = patch.fields.iter().filter(|edit| edit.address.is_dated()).filter(is_alone).collect();
        let mut questioned = HashSet::new();
        if let Some(record) = &self.record
            && !lone.is_empty()
        {
            let verdict = record.verdict(&self.viewer.context());
            questioned.extend(verdict.findings().iter().map(|finding| finding.address.clone()));
            let remarks = record.state.sent_back.iter().flat_map(|sent| &sent.fields);
            questioned.extend(remarks.map(|remark| remark.address.clone()));
        }
        let is_wanted = |edit: &FieldEdit| {
            layout.content.is_begun(&edit.address.part) && (edit.seen.is_null() || questioned.contains(&edit.address))
        };
        lone.into_iter().filter(|edit| !is_wanted(edit)).map(|edit| edit.address.clone()).collect()
    }
}

/// What a page offers as an answer to one of the four items is written only if a person ticks the offer.
fn take_ticked_offers(form: &Form, layout: &Layout, typed: &mut Evaluation) {
    for (row, shown) in typed.rows.iter_mut().zip(&layout.content.rows) {
        if form.has(&usual_exit_input(&row.id)) && layout.asks_about(&Part::Section(row.id.clone(), Section::Exit)) {
            row.take_usual_exit();
        }
        // The tick says that it counts as one.
        if row.hours.around_the_clock && !shown.hours.around_the_clock {
            row.hours.basis.get_or_insert(Basis::Assumption);
        }
    }
}

/// A blank quote or claim that holds only what the page offered was not wanted.
fn drop_untouched(layout: &Layout, content: &mut Evaluation) {
    content.claims.retain(|claim| {
        let is_untouched = claim.kind.is_none() && claim.text.is_empty() && claim.source.is_empty();
        !(is_untouched && layout.is_blank(&Part::Claim(claim.id.clone())))
    });
    for Row { id, quotes, supply, .. } in &mut content.rows {
        quotes.retain(|quote| {
            !(layout.is_blank(&Part::Quote(id.clone(), quote.id.clone())) && is_untouched(quote, &supply.provider))
        });
    }
}

fn is_untouched(quote: &Quote, offered_provider: &str) -> bool {
    let Quote { model, currency, quoted_on, rate_per, chosen, .. } = *quote;
    let provider = if quote.provider.is_empty() { String::new() } else { offered_provider.into() };
    *quote == Quote { id: quote.id.clone(), provider, model, currency, quoted_on, rate_per, chosen, ..Quote::default() }
}

/// The low and the high case stand with the hours, and whoever writes them has answered that question today.
fn answers_the_second_question(content: &Evaluation, by_hand: &HashSet<FieldRef>) -> bool {
    let is_a_case = |address: &FieldRef| matches!(address.part, Part::Section(_, Section::Demand));
    by_hand.iter().any(is_a_case) && content.has_all_cases()
}
