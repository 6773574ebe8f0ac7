//! A blank stays blank, and an answer stays an answer.
//!
//! The gate judges a text by its words, and to the gate a stand-in is a word of the writer's own.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;
use time::Date;

use super::{Unerasable, stand_in};
use crate::domain::{
    evaluation::{Evaluation, Expected, PosedQuestion},
    gate::{self, Background, Severity},
    wording::{are_judged_alike, is_written},
};

/// A string that has lost words.
pub struct Changed {
    pub pointer: String,
    pub old: String,
}

/// Where the gate would judge what is left of a text otherwise, the whole of it gets a stand-in that is judged as before.
pub fn keep_blanks(version: &mut Value, changed: &[Changed], answer: &str) -> Result<(), Unerasable> {
    let is_alike = |it: &Changed| are_judged_alike(&it.old, text_at(version, &it.pointer));
    if changed.iter().all(is_alike) {
        return Ok(());
    }
    let mut original = version.clone();
    for Changed { pointer, old } in changed {
        set(&mut original, pointer, old);
        // Such a text is no source and no reference either, which makes no blank.
        if !is_written(old) {
            set(version, pointer, stand_in::NON_ANSWER);
        }
    }
    let (before, after) = (blanks(&original)?, blanks(version)?);
    before.difference(&after).for_each(|pointer| set(version, pointer, stand_in::NON_ANSWER));
    after.difference(&before).for_each(|pointer| set(version, pointer, answer));
    Ok(())
}

/// The JSON pointer of each blank field, whichever of its own questions the policy comes to ask.
fn blanks(version: &Value) -> Result<BTreeSet<String>, Unerasable> {
    let evaluation = Evaluation::deserialize(version).map_err(|_| Unerasable::NotOnlyWords)?;
    let keys = evaluation.questions.keys().cloned();
    let questions = keys.map(|key| PosedQuestion { key, text: String::new(), expects: Expected::Text }).collect();
    // No blank depends on the day.
    let verdict = gate::check_with(&evaluation, Date::MIN, &Background { questions, ..Background::default() });
    let blanks = verdict.findings().iter().filter(|finding| finding.severity == Severity::Blank);
    Ok(blanks.map(|finding| format!("/{}", finding.path.replace(['.', '['], "/").replace(']', ""))).collect())
}

fn text_at<'a>(json: &'a Value, pointer: &str) -> &'a str {
    json.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

fn set(json: &mut Value, pointer: &str, new: &str) {
    if let Some(Value::String(text)) = json.pointer_mut(pointer) {
        *text = new.into();
    }
}
