//! The field table and the types, held together.

use serde_json::{Value, json};

use super::{is_unwritten, *};
use crate::domain::evaluation::{Evaluation, Question};

fn example(kind: Kind) -> Value {
    match kind {
        Kind::Line | Kind::Paragraph | Kind::Person => json!(" as typed "),
        Kind::Date | Kind::Dated => json!("2027-01-12"),
        Kind::Moment => json!("2027-01-12T08:30"),
        Kind::Number => json!("1700.50"),
        Kind::Share => json!("0.125"),
        Kind::Count => json!(8),
        Kind::Currency => json!("EUR"),
        Kind::Zone => json!("Asia/Tokyo"),
        Kind::YesNo | Kind::Flag => json!(true),
        Kind::Choice(options) => json!(options[0].key),
        Kind::Choices(options) => json!([options[0].key]),
        Kind::Table(columns) => {
            json!([columns.iter().map(|column| (column.key, example(column.kind))).collect::<Value>()])
        }
    }
}

fn filled() -> Evaluation {
    let skeleton = Evaluation::from_json(
        &json!({"rows": [{"quotes": [{}]}], "claims": [{}], "questions": {"own": {"choice": "no"}}}),
    )
    .unwrap();
    let parts = skeleton.parts();
    let writes = parts
        .iter()
        .flat_map(|values| values.fields().iter().map(|field| (values.path_of(field.key), example(field.kind))));
    skeleton.with(writes).unwrap()
}

#[test]
fn every_described_field_is_kept_by_the_type() {
    for values in filled().parts() {
        for field in values.fields() {
            assert_eq!(values.value(field), &example(field.kind), "{}", values.path_of(field.key));
        }
    }
}

#[test]
fn every_field_of_the_type_is_described() {
    // The eight answers share one type, and four of them offer no choice.
    let open = Question::ALL.iter().filter(|&&question| of_question(question)[0].key != "choice");
    let no_choice: Vec<_> = open.map(|question| format!("checklist.{}.choice", question.key())).collect();

    assert_eq!(unfilled(&json!(filled()), ""), no_choice);
}

fn unfilled(json: &Value, path: &str) -> Vec<String> {
    match json {
        _ if is_unwritten(json) || *json == false => vec![path.into()],
        Value::Array(items) => items.iter().flat_map(|item| unfilled(item, path)).collect(),
        Value::Object(members) => members.iter().flat_map(|(key, member)| unfilled(member, &join(path, key))).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn what_a_box_shows_reads_back_the_same() {
    for values in filled().parts() {
        for field in values.fields().iter().filter(|field| !matches!(field.kind, Kind::Table(_) | Kind::Choices(_))) {
            let value = values.value(field);
            assert_eq!(
                field.kind.read_typed(&field.kind.format_for_typing(value)).as_ref(),
                Ok(value),
                "{}",
                field.key
            );
        }
    }
}

#[test]
fn paths_and_addresses_name_the_same_fields() {
    let mut evaluation = filled();
    evaluation.identify(1);
    for values in evaluation.parts() {
        for field in values.fields() {
            let address = values.part.at(field.key);
            assert_eq!(evaluation.locate(&values.path_of(field.key)).as_ref(), Some(&address));
            assert_eq!(address.to_string().parse(), Ok(address));
        }
    }
    assert_eq!(evaluation.locate("rows[1].exit.checked_by"), None);
}
