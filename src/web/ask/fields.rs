//! Answering questions: a survey of just the fields that were asked.

use std::collections::BTreeSet;

use askama::Template;
use axum::response::{IntoResponse, Response};

use super::Visit;
use crate::{
    domain::{
        ask::{Progress, Reply},
        brief,
        cost::words,
        field::{Field, Part, PartValues},
        gate::{Finding, Severity},
        record::{Clash, FieldEdit, Refusal},
        text::count,
    },
    store::{self, records},
    web::{
        Form, Page, Result,
        editor::{FieldNote, Inputs, Prompt, Suggestions},
        once,
    },
};

#[derive(Template)]
#[template(path = "ask/fields.html")]
struct Survey<'a> {
    visit: &'a Visit,
    form: &'a Form,
    sections: Vec<SurveySection<'a>>,
    /// Named only beside the organisation's own questions, which are mostly about them.
    providers: String,
    /// After a first reply, how many questions still have no answer that will do.
    blanks: usize,
}

struct SurveySection<'a> {
    heading: String,
    inputs: Inputs<'a>,
}

#[derive(Template)]
#[template(path = "ask/answers.html")]
struct AnswersPage<'a> {
    visit: &'a Visit,
    /// Each question with its answer.
    answers: Vec<(&'a str, String)>,
    findings: Vec<Finding>,
}

impl Visit {
    fn asked<'a>(&'a self, values: &'a PartValues) -> impl Iterator<Item = &'static Field> + 'a {
        values.fields().iter().filter(|field| values.offers(field) && self.ask.names(&values.part.at(field.key)))
    }

    fn survey_page(&self, form: &Form, body: &impl Template) -> Page {
        match self.is_request() {
            true => self.page("Your request", form, body),
            false => self.page(&format!("Questions from {}", self.ask.made.by.name), form, body),
        }
    }

    fn findings(&self) -> Vec<Finding> {
        self.ask.findings(&self.record.content, self.today())
    }
}

pub fn show(visit: &Visit, wants_to_change: bool) -> Page {
    let parts = visit.ask.parts_in(&visit.record.content);
    let needs_more =
        || visit.is_waiting() || visit.findings().iter().any(|finding| finding.severity == Severity::Invalid);
    if !visit.ask.is_round_over && !parts.is_empty() && (wants_to_change || needs_more()) {
        return survey(visit, &parts, &fresh_form(visit, &parts));
    }
    // Once its round is over, a link does not follow what the fields become.
    let mut answers = Vec::new();
    let mut findings = Vec::new();
    if !visit.ask.is_round_over {
        for values in &parts {
            let shown =
                visit.asked(values).filter(|field| !is_conditional(visit, values, field) || values.applies(field));
            answers.extend(
                shown.map(|field| (values.question_for(field), values.show(field))).filter(|(_, it)| !it.is_empty()),
            );
        }
        findings = visit.findings();
    }
    visit.survey_page(&Form::default(), &AnswersPage { visit, answers, findings })
}

/// Whether it hangs on a choice that is on the same page.
fn is_conditional(visit: &Visit, values: &PartValues, field: &Field) -> bool {
    field.when.is_some_and(|when| visit.ask.names(&values.part.at(when.key)))
}

fn fresh_form(visit: &Visit, parts: &[PartValues]) -> Form {
    let mut form = Form::default().with("version", visit.record.state.version);
    for values in parts {
        for field in visit.asked(values) {
            form.fill_one(&values.part.at(field.key).to_string(), field.kind, values.value(field));
        }
    }
    form
}

fn survey(visit: &Visit, parts: &[PartValues], form: &Form) -> Page {
    // Nobody needs a list of blanks before they have begun, or of old findings beside new errors.
    let findings = if visit.ask.last_reply.is_some() && form.is_valid() { visit.findings() } else { Vec::new() };
    let notes: Vec<_> = findings.iter().map(FieldNote::from).collect();
    let inputs = |values: &PartValues| {
        let prompt = |field: &Field| {
            let mut prompt = Prompt::of(&values.part, field.key).worded(values).without_usage();
            if !is_conditional(visit, values, field) {
                prompt.field.when = None;
            }
            prompt
        };
        // Someone with a link is not offered the names of colleagues or of other providers.
        Inputs::new(form, &Vec::from_iter(visit.asked(values).map(prompt)), &notes, &Suggestions::default())
    };
    let is_of_one_row = visit.record.content.rows.len() == 1;
    let section = |values: &PartValues| SurveySection {
        heading: match values.part {
            Part::Section(..) if !is_of_one_row => values.title.to_string(),
            Part::OwnAnswer(_) => "Question".into(),
            _ => values.name().into(),
        },
        inputs: inputs(values),
    };
    let blanks = findings.iter().filter(|finding| finding.severity.blocks()).count();
    let has_own_question = parts.iter().any(|values| matches!(values.part, Part::OwnAnswer(_)));
    let rows = visit.record.content.rows.iter().filter(|_| has_own_question);
    let providers = words::list(BTreeSet::from_iter(rows.filter_map(brief::provider)));
    visit.survey_page(form, &Survey { visit, form, sections: parts.iter().map(section).collect(), providers, blanks })
}

pub async fn answer(visit: &Visit, mut form: Form) -> Result<Response> {
    let seen = visit.ask.parts_in(&*records::version(visit.viewer.store(), &visit.record, form.version()?).await?);
    let mut edits = Vec::new();
    for values in &seen {
        // Whatever else was sent is dropped unread.
        for other in values.fields().iter().map(|field| values.part.at(field.key)).filter(|it| !visit.ask.names(it)) {
            form.clear(&other.to_string());
        }
        edits.extend(form.field_edits(values).into_iter().filter(|edit| visit.ask.names(&edit.address)));
    }
    if form.is_valid() {
        let reply = Reply::Fields { edits: edits.clone(), note: form.text("note").into() };
        match visit.reply(reply, &form).await {
            Err(store::Error::Refused(Refusal::Clash(clashes))) => {
                return after_clash(visit, &form, &edits, &clashes).await;
            }
            outcome => {
                if let Some(replied) = form.take_errors(outcome)? {
                    return Ok(visit.after(&replied));
                }
            }
        }
    }
    Ok(survey(visit, &seen, &form).into_response())
}

/// The other person's save with this one's answers on top, and both values wherever they clash.
async fn after_clash(visit: &Visit, sent: &Form, mine: &[FieldEdit], clashes: &[Clash]) -> Result<Response> {
    let visit = Visit { record: visit.viewer.record(visit.record.number).await?, ..visit.clone() };
    let parts = visit.ask.parts_in(&visit.record.content);
    let mut form = fresh_form(&visit, &parts).with("note", sent.text("note"));
    for (edit, field) in mine.iter().filter_map(|edit| Some((edit, edit.address.field()?))) {
        let name = edit.address.to_string();
        form.fill_one(&name, field.kind, &edit.value);
        if let Some(clash) = clashes.iter().find(|clash| clash.address == edit.address) {
            let did = match field.kind.show(&clash.theirs) {
                theirs if theirs.is_empty() => "emptied this".into(),
                theirs => format!("saved “{theirs}”"),
            };
            form.add_error(&name, format!("Someone {did} while you were writing. Send again to keep your answer"));
        }
    }
    Ok(survey(&visit, &parts, &form).into_response())
}
