//! Schemas for the domain's types. The evaluation's comes from the field table, so a new field needs nothing here.

use std::borrow::Cow;

use utoipa::{
    PartialSchema, ToSchema,
    openapi::{
        ArrayBuilder, KnownFormat, ObjectBuilder, Ref, RefOr, Schema, SchemaFormat, Type,
        schema::{AdditionalProperties, SchemaType},
    },
};

use crate::{
    domain::{
        choice::Choice,
        evaluation::{Case, Evaluation, MAX_CLAIMS, MAX_QUOTES, MAX_ROWS, Model, Question, Topic, Unit},
        field::{self, Field, Kind, MAX_LINES, Section},
        gate::Severity,
        permit::Permit,
        record::{Decision, ReviewState},
        rental::{DutyKind, Phase},
        spend::{FlagKind, Reason},
    },
    store::duties::Scope,
    web::step::duty::Outcome,
};

/// Describes closed sets that `choices!` has declared. Programs know each by the name that is given here.
macro_rules! closed_sets {
    ($($set:ty = $name:literal),+ $(,)?) => {$(
        impl PartialSchema for $set {
            fn schema() -> RefOr<Schema> {
                one_of(Self::OPTIONS).into()
            }
        }

        impl ToSchema for $set {
            fn name() -> Cow<'static, str> {
                $name.into()
            }
        }
    )+};
}

closed_sets!(
    Case = "Case",
    Decision = "Decision",
    DutyKind = "DutyKind",
    FlagKind = "FlagKind",
    Model = "Model",
    Outcome = "Outcome",
    Permit = "Permit",
    Phase = "Phase",
    Reason = "UncoveredReason",
    ReviewState = "State",
    Scope = "Scope",
    Severity = "Severity",
    Unit = "Unit",
);

const fn schema_name(section: Section) -> &'static str {
    match section {
        Section::Workload => "RowWorkload",
        Section::Hours => "RowHours",
        Section::Data => "RowData",
        Section::Exit => "RowExit",
        Section::Supply => "RowSupply",
        Section::Demand => "RowDemand",
    }
}

impl PartialSchema for Evaluation {
    fn schema() -> RefOr<Schema> {
        let about = "What a lead writes. Every field may be absent, `null` or `\"\"`, and answers leave out what is \
                     unwritten. Decimals are read from strings or numbers. Choices are read in any letter case, \
                     with spaces or hyphens for underscores. An unknown key is refused by its path.";
        object(field::ABOUT, "")
            .schema_type(Type::Object)
            .description(Some(about))
            .property("rows", list(Ref::from_schema_name("Row"), MAX_ROWS))
            .property("claims", list(Ref::from_schema_name("Claim"), MAX_CLAIMS))
            .property("checklist", Ref::from_schema_name("Checklist"))
            .property("questions", Ref::from_schema_name("OwnAnswers"))
            .property("diligence", Ref::from_schema_name("Diligence"))
            .into()
    }
}

impl ToSchema for Evaluation {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        let mut row = identified(&[]).property("quotes", list(Ref::from_schema_name("Quote"), MAX_QUOTES));
        for section in Section::ALL {
            let name = schema_name(*section);
            row = row.property(section.key(), Ref::from_schema_name(name));
            schemas.push((name.into(), object(section.fields(), "").description(Some(section.label())).into()));
        }
        let checklist = Question::ALL.iter().fold(object(&[], ""), |all, &question| {
            all.property(question.key(), object(field::of_question(question), "").description(Some(question.label())))
        });
        let diligence = Topic::ALL.iter().fold(object(&[], ""), |all, &topic| {
            all.property(topic.key(), object(field::of_topic(topic), "").description(Some(topic.label())))
        });
        let own_answers = scalar(&[Type::Object])
            .additional_properties(Some(AdditionalProperties::RefOr(object(field::OWN_ANSWER, "").into())));
        let parts = [
            ("Row", row, "One workload on one kind of supply."),
            ("Quote", identified(field::QUOTE), "A provider’s price and terms for a row."),
            ("Claim", identified(field::CLAIM), "Something that someone read or measured."),
            ("Checklist", checklist, "Required as soon as a row or a chosen quote is reserved."),
            ("OwnAnswers", own_answers, "The answers to the policy’s questions, each under its `key`."),
            ("Diligence", diligence, "Optional notes on the provider of a reserved deal."),
        ];
        schemas.extend(parts.map(|(name, part, about)| (name.into(), part.description(Some(about)).into())));
    }
}

fn or_null(kinds: &[Type]) -> SchemaType {
    kinds.iter().cloned().chain([Type::Null]).collect()
}

fn scalar(kinds: &[Type]) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(or_null(kinds))
}

fn one_of(options: &[Choice]) -> ObjectBuilder {
    ObjectBuilder::new().schema_type(Type::String).enum_values(Some(options.iter().map(|option| option.key)))
}

fn list(items: impl Into<RefOr<Schema>>, most: usize) -> ArrayBuilder {
    ArrayBuilder::new().schema_type(or_null(&[Type::Array])).items(items.into()).max_items(Some(most))
}

fn identified(fields: &[Field]) -> ObjectBuilder {
    let about = "Given when it is first saved, and lasting. Without it, an entry is matched by its position.";
    object(fields, "").property("id", scalar(&[Type::String]).description(Some(about)))
}

/// The fields whose dotted keys start with `prefix`.
fn object(fields: &[Field], prefix: &str) -> ObjectBuilder {
    let closed = scalar(&[Type::Object]).additional_properties(Some(AdditionalProperties::FreeForm(false)));
    let below = fields.iter().filter_map(|field| Some((field, field.key.strip_prefix(prefix)?)));
    below.fold(closed, |all, (field, key)| match key.split_once('.') {
        Some((group, _)) => all.property(group, object(fields, &format!("{prefix}{group}."))),
        None => all.property(key, value(field)),
    })
}

fn value(field: &Field) -> RefOr<Schema> {
    let text = || scalar(&[Type::String]);
    let about = Some(describe(field));
    let schema = match field.kind {
        Kind::Line | Kind::Paragraph | Kind::Person | Kind::Moment | Kind::Currency | Kind::Zone => text(),
        Kind::Date | Kind::Dated => text().format(Some(SchemaFormat::KnownFormat(KnownFormat::Date))),
        Kind::Number | Kind::Share => scalar(&[Type::String, Type::Number]).pattern(Some(r"^-?[0-9]+(\.[0-9]+)?$")),
        Kind::Count => scalar(&[Type::Integer]).minimum(Some(0)),
        Kind::YesNo | Kind::Flag => scalar(&[Type::Boolean]),
        Kind::Choice(options) => text().enum_values(Some(options.iter().map(|option| Some(option.key)).chain([None]))),
        Kind::Choices(options) => return list(one_of(options), options.len()).description(about).into(),
        Kind::Table(columns) => return list(object(columns, ""), MAX_LINES).description(about).into(),
    };
    schema.description(about).into()
}

/// A form's hints speak of boxes and percentages, so programs get the name and the spelling.
fn describe(field: &Field) -> String {
    let spelling = match field.kind {
        Kind::Share => ", as a fraction: 0.1 for 10%",
        Kind::Moment => ", as `YYYY-MM-DD`, which may add `THH:MM` or `THH:MM:SS`",
        Kind::Currency => ", as an ISO 4217 code",
        Kind::Zone => ", as an IANA name. If not given, the organisation’s",
        _ => "",
    };
    let condition =
        field.when.map(|when| format!(" Applies when `{}` is `{}`.", when.key, when.choices.join("` or `")));
    format!("{}{spelling}.{}", field.name, condition.unwrap_or_default())
}
