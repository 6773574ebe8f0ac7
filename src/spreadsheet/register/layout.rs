//! The register's columns that hold what people wrote, and are read back. The export adds those that are derived.

use std::sync::LazyLock;

use crate::{
    domain::{
        evaluation::{Question, Topic},
        field::{self, ABOUT, Field, Section},
    },
    spreadsheet::Column,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Source {
    About(&'static Field),
    Item(Section, &'static Field),
    Answer(Question, &'static Field),
    Note(Topic, &'static Field),
    QuotesJson,
    ClaimsJson,
    OwnAnswersJson,
    RowId,
    RecordId,
}

pub static WRITTEN: LazyLock<Vec<(Column, Source)>> = LazyLock::new(|| {
    let mut written = vec![
        (Column::new("quotes", "Quotes (JSON)"), Source::QuotesJson),
        (Column::new("claims", "Claims (JSON)"), Source::ClaimsJson),
        (Column::new("questions", "Own answers (JSON)"), Source::OwnAnswersJson),
        (Column::new("row_id", "Row ID"), Source::RowId),
        (Column::new("evaluation_id", "Record ID"), Source::RecordId),
    ];
    written.extend(ABOUT.iter().map(|field| (Column::new(field.key, field.name), Source::About(field))));
    for &section in Section::ALL {
        written.extend(section.fields().iter().map(|field| {
            let key = field::join(section.key(), field.key);
            (Column::new(key, format!("{section} · {}", field.name)), Source::Item(section, field))
        }));
    }
    for &question in Question::ALL {
        written.extend(field::of_question(question).iter().map(|field| {
            let key = format!("checklist.{}.{}", question.key(), field.key);
            (Column::new(key, format!("Checklist · {question} · {}", field.name)), Source::Answer(question, field))
        }));
    }
    for &topic in Topic::ALL {
        written.extend(field::of_topic(topic).iter().map(|field| {
            let key = format!("diligence.{}.{}", topic.key(), field.key);
            (Column::new(key, format!("Diligence · {topic} · {}", field.name)), Source::Note(topic, field))
        }));
    }
    written
});
