//! Which fields a page asks for, and how.

use serde_json::{Value, json};
use time::Date;

use super::Editor;
use crate::{
    domain::{
        evaluation::{Evaluation, Id, Row},
        field::{Field, FieldRef, Kind, Part, PartValues, Section},
        record::add_part,
    },
    web::Result,
};

pub struct Layout {
    /// What the form was made from, with the parts that it may add.
    pub content: Evaluation,
    /// The blank quotes and claims among those, which are added only if someone writes in them.
    pub(super) blanks: Vec<Part>,
    pub cards: Vec<Card>,
    /// Whether Enter works out the figures, where it would otherwise save.
    pub enter_previews: bool,
}

/// Questions that stand together. A choice reveals fields only within its own card.
#[derive(Clone)]
pub struct Card {
    pub heading: String,
    pub prompts: Vec<Prompt>,
}

impl Card {
    pub fn untitled(prompts: impl IntoIterator<Item = Prompt>) -> Self {
        Self { heading: String::new(), prompts: prompts.into_iter().collect() }
    }
}

/// One field as a page asks for it.
#[derive(Debug, Clone)]
pub struct Prompt {
    pub address: FieldRef,
    /// The field table's entry, in this page's words.
    pub field: Field,
    /// The organisation's own words for it, in place of the field's.
    pub label: Option<String>,
    pub style: Style,
    /// What the input holds at first, in place of the stored value.
    pub offer: Value,
    /// Whether an empty box says what it would be given, as after a tick.
    pub shows_outcome: bool,
    /// Whether a usage file can answer it.
    pub offers_usage: bool,
    /// Whether the tick for the usual way out stands before it.
    pub offers_usual_exit: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Usual,
    /// Shares its line with another. A choice becomes a list.
    Half,
    Hidden,
}

impl Prompt {
    /// Every field of a part, as the field table asks for it.
    pub fn all(part: &Part) -> Vec<Self> {
        part.fields().iter().map(|field| Self::new(part, *field)).collect()
    }

    /// The field with this key, never folded away unless the page says so.
    pub fn of(part: &Part, key: &'static str) -> Self {
        let field = part.at(key).field().copied();
        debug_assert!(field.is_some(), "{part} has no field {key}");
        Self::new(part, Field { fold: None, ..field.unwrap_or(Field::new(key, key, Kind::Line)) })
    }

    fn new(part: &Part, field: Field) -> Self {
        let offers_usage = matches!((part, field.key), (Part::Section(_, Section::Hours), "expected"));
        let address = part.at(field.key);
        Self {
            address,
            field,
            label: None,
            style: Style::Usual,
            offer: Value::Null,
            shows_outcome: false,
            offers_usage,
            offers_usual_exit: false,
        }
    }

    /// In the words that this part has for the field.
    pub fn worded(self, values: &PartValues) -> Self {
        Self { label: Some(values.question_for(&self.field).into()), ..self }
    }

    pub fn ask(self, question: &'static str, hint: &'static str) -> Self {
        Self { field: self.field.ask(question, hint), ..self }
    }

    pub fn fold(self, heading: &'static str) -> Self {
        Self { field: self.field.fold(heading), ..self }
    }

    pub fn when(self, key: &'static str, choices: &'static [&'static str]) -> Self {
        Self { field: self.field.when(key, choices), ..self }
    }

    pub fn half(self) -> Self {
        Self { style: Style::Half, ..self }
    }

    pub fn with_outcome(self) -> Self {
        Self { shows_outcome: true, ..self }
    }

    pub fn without_usage(self) -> Self {
        Self { offers_usage: false, ..self }
    }

    pub fn name(&self) -> String {
        self.address.to_string()
    }
}

impl Layout {
    pub fn new(editor: &Editor) -> Self {
        Self { content: editor.original.clone(), blanks: Vec::new(), cards: Vec::new(), enter_previews: false }
    }

    /// Makes room for a new quote or claim, unless an earlier save of this form has already added it.
    pub fn add_blank(&mut self, part: &Part) -> Result<()> {
        if self.content.find_part(part).is_none() {
            add_part(&mut self.content, part)?;
            self.blanks.push(part.clone());
        }
        Ok(())
    }

    pub fn add_card(&mut self, heading: impl ToString, prompts: impl IntoIterator<Item = Prompt>) {
        self.cards.push(Card { heading: heading.to_string(), prompts: prompts.into_iter().collect() });
    }

    /// A card for one of the organisation's own questions, if the content has it.
    pub fn add_own_question(&mut self, part: &Part) {
        let Some(values) = self.content.part(part) else { return };
        let prompts = Prompt::all(part).into_iter().filter(|prompt| values.offers(&prompt.field));
        self.add_card("Your organisation asks", prompts.map(|prompt| prompt.worded(&values)));
    }

    /// For a page that says once that its answers are dated today, and not under each item.
    pub fn hide_dates(&mut self) {
        let prompts = self.cards.iter_mut().flat_map(|card| &mut card.prompts);
        prompts.filter(|prompt| prompt.field.kind == Kind::Dated).for_each(|prompt| prompt.style = Style::Hidden);
    }

    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.cards.iter().flat_map(|card| &card.prompts)
    }

    pub fn asks_about(&self, part: &Part) -> bool {
        self.prompts().any(|prompt| prompt.address.part == *part)
    }

    pub fn is_blank(&self, part: &Part) -> bool {
        self.blanks.contains(part)
    }

    /// Each part on the page once, with the values that the form was made from.
    pub fn parts(&self) -> Vec<PartValues> {
        let mut parts: Vec<PartValues> = Vec::new();
        for prompt in self.prompts() {
            if !parts.iter().any(|values| values.part == prompt.address.part) {
                parts.extend(self.content.part(&prompt.address.part));
            }
        }
        parts
    }

    pub(super) fn prompts_of<'a>(&'a self, part: &'a Part) -> impl Iterator<Item = &'a Prompt> {
        self.prompts().filter(move |prompt| prompt.address.part == *part)
    }

    pub(super) fn with_offers(mut self, today: Date) -> Self {
        for values in self.parts() {
            let offered = offers_for_a_new_quote(&self.content, &values, today);
            // A claim is dated by when it was read, which a later correction does not change.
            let keeps_its_date = matches!(values.part, Part::Claim(_)) && !self.is_blank(&values.part);
            let prompts = self.cards.iter_mut().flat_map(|card| &mut card.prompts);
            for prompt in prompts.filter(|prompt| prompt.address.part == values.part && prompt.offer.is_null()) {
                let is_dated_today = prompt.field.kind == Kind::Dated && !keeps_its_date;
                prompt.offer = if is_dated_today { json!(today) } else { offered[prompt.field.key].clone() };
            }
        }
        self
    }
}

/// The tick that takes the usual way out for a row.
pub fn usual_exit_input(row: &Id) -> String {
    format!("_usual.{row}")
}

/// What the inputs of a new quote hold at first, by their keys. The first quote is likely from the row's own provider,
/// and a later one in the same currency.
fn offers_for_a_new_quote(content: &Evaluation, values: &PartValues, today: Date) -> Value {
    let (Part::Quote(row, id), true) = (&values.part, values.is_empty()) else { return Value::Null };
    let Some(Row { supply, quotes, .. }) = content.row(row) else { return Value::Null };
    let is_first = quotes.first().is_some_and(|first| first.id == *id);
    json!({
        "provider": is_first.then_some(&supply.provider),
        "model": supply.model,
        "currency": quotes.iter().rev().find_map(|quote| quote.currency),
        "quoted_on": today,
    })
}
