//! What the form for an ask offers: things to tick, and the person whom someone else suggested.

use crate::{
    domain::{
        evaluation::{Evaluation, Id},
        field::{Field, FieldRef, Kind, Part, Section},
    },
    web::input::Opt,
};

/// Beyond these, only the rows that the lead came from are offered.
const ROWS_OFFERED: usize = 3;
/// Keeps the page small for a record with very many quotes. Each part's own page can still ask about it.
const PARTS_OFFERED: usize = 60;
/// What people write around a name.
const FILLERS: [&str; 9] = ["try", "ask", "contact", "please", "maybe", "perhaps", "probably", "at", "on"];

/// The fields of one part, to be ticked one by one.
pub struct SingleFields {
    pub title: String,
    pub fields: Vec<Opt>,
}

fn offered_rows<'a>(content: &'a Evaluation, chosen: &[FieldRef]) -> Vec<&'a Id> {
    let is_concerned = |row: &Id| chosen.iter().any(|field| field.part.row() == Some(row));
    let rows = content.rows.iter().map(|row| &row.id).enumerate();
    rows.filter(|(position, row)| *position < ROWS_OFFERED || is_concerned(row)).map(|(_, row)| row).collect()
}

/// What the lead came from, then the items of the rows and the checklist.
pub fn items(content: &Evaluation, chosen: &[FieldRef]) -> Vec<Opt> {
    let mut usual = Vec::new();
    for row in offered_rows(content, chosen) {
        let sections = Section::ITEMS.into_iter().chain([Section::Supply]);
        usual.extend(sections.map(|section| Part::Section(row.clone(), section).at("")));
    }
    usual.extend(content.needs_checklist().then(|| Part::About.at("checklist")));
    usual.extend(content.posed.iter().map(|question| Part::OwnAnswer(question.key.clone()).at("")));
    let option = |field: &FieldRef| Some(Opt::new(field, content.short_label_of(field)?));
    chosen.iter().filter(|field| !usual.contains(field)).chain(&usual).filter_map(option).collect()
}

/// Without those that are chosen already, which stand among the items.
pub fn single_fields(content: &Evaluation, chosen: &[FieldRef]) -> Vec<SingleFields> {
    let rows = offered_rows(content, chosen);
    let parts = content.located_parts().filter(|located| match &located.part {
        Part::Row(_) | Part::OwnAnswer(_) => false,
        Part::Answer(_) | Part::Note(_) => content.needs_checklist(),
        part => part.row().is_none_or(|row| rows.contains(&row)),
    });
    let offer = |part: &Part| {
        // An answer dates its item by itself, and only a lead chooses a quote.
        let is_offered = |field: &&Field| {
            field.kind != Kind::Dated && field.key != "chosen" && !chosen.contains(&part.at(field.key))
        };
        let fields = part.fields().iter().filter(is_offered).map(|field| Opt::new(part.at(field.key), field.name));
        Some(SingleFields { title: content.short_label_of(&part.at(""))?, fields: fields.collect() })
    };
    parts.take(PARTS_OFFERED).filter_map(|located| offer(&located.part)).collect()
}

/// The name and the address in words such as "Try Priya Nair, priya@example.com". The lead checks both before asking.
pub fn suggested_person(reply: &str) -> (String, &str) {
    let words = reply.split(|c: char| c.is_whitespace() || ",;:<>()".contains(c)).filter(|word| !word.is_empty());
    let (addresses, others): (Vec<_>, Vec<_>) = words.partition(|word| word.contains('@'));
    let is_of_the_name =
        |word: &&str| word.contains(char::is_alphanumeric) && !FILLERS.contains(&&*word.to_lowercase());
    let name: Vec<_> = others.into_iter().filter(is_of_the_name).collect();
    (name.join(" "), addresses.first().map_or("", |address| address.trim_end_matches('.')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggestion_gives_a_name_and_an_address() {
        for words in [
            "Try Priya Nair, priya@example.com",
            "Priya Nair <priya@example.com>",
            "Please ask Priya Nair at priya@example.com.",
            "priya@example.com - Priya Nair",
        ] {
            assert_eq!(suggested_person(words), ("Priya Nair".into(), "priya@example.com"), "{words}");
        }
        assert_eq!(suggested_person("The security team"), ("The security team".into(), ""));
    }
}
