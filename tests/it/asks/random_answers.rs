//! Random asks, answered with a form that has any of the record's fields added to it.

use std::collections::{BTreeMap, BTreeSet};

use proptest::{prelude::*, sample::subsequence};
use rentgate::{
    domain::{
        access::Role,
        ask::{Channel, Reply},
        evaluation::Evaluation,
        field::{FieldRef, Kind},
        record::{FieldEdit, Number},
    },
    store::asks::Answering,
};
use serde_json::{Value, json};

use super::{ask, copy_of};
use crate::support::{Dice, Draft, TestApp, inference, reserved};

const CASES: usize = 48;

fn two_rows() -> Draft {
    reserved().with("rows", json!([reserved().0["rows"][0], inference().0["rows"][0]]))
}

/// A field, with a value that its input would take.
#[derive(Debug, Clone)]
struct Target {
    path: String,
    address: FieldRef,
    typed: &'static str,
}

fn targets(content: &Evaluation) -> Vec<Target> {
    let typed = |kind| match kind {
        Kind::Line | Kind::Paragraph | Kind::Person => Some("Written through a link"),
        Kind::Date | Kind::Dated => Some("2027-01-03"),
        Kind::Number | Kind::Count | Kind::Share => Some("7"),
        Kind::Flag | Kind::YesNo => Some("true"),
        Kind::Choice(options) | Kind::Choices(options) => Some(options.last()?.key),
        Kind::Currency => Some("EUR"),
        Kind::Zone => Some("Asia/Tokyo"),
        Kind::Moment | Kind::Table(_) => None,
    };
    let mut targets = Vec::new();
    for values in content.parts() {
        targets.extend(values.fields().iter().filter_map(|field| {
            Some(Target {
                path: values.path_of(field.key),
                address: values.part.at(field.key),
                typed: typed(field.kind)?,
            })
        }));
    }
    targets
}

fn parent(path: &str) -> &str {
    path.rsplit_once('.').map_or(path, |(parent, _)| parent)
}

/// Every value of the stored JSON by its path, found without the field table.
fn flatten(value: &Value, path: String, all: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(key, it)| flatten(it, format!("{path}.{key}"), all)),
        Value::Array(items) => items.iter().enumerate().for_each(|(at, it)| flatten(it, format!("{path}[{at}]"), all)),
        _ => drop(all.insert(path[1..].into(), value.clone())),
    }
}

fn changed_paths(before: &Evaluation, after: &Evaluation) -> BTreeSet<String> {
    let [before, after] = [before, after].map(|content| {
        let mut all = BTreeMap::new();
        flatten(&content.to_json(), String::new(), &mut all);
        all
    });
    before.keys().chain(after.keys()).filter(|&path| before.get(path) != after.get(path)).cloned().collect()
}

fn is_within(path: &str, asked: &str) -> bool {
    path.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

/// The write path must refuse by itself, should a page ever let another field through.
async fn assert_refused_below_the_form(app: &TestApp, number: Number, target: &Target) {
    let record = app.record(number).await;
    let ask = &record.state.asks.all[0];
    let seen = record.content.part(&target.address.part).unwrap().value(target.address.field().unwrap()).clone();
    let edits = vec![FieldEdit { address: target.address.clone(), seen, value: Value::Null }];
    let answering = Answering { number, ask, channel: Channel::Mailed, account: &ask.to.link_holder(ask.id) };
    let refusal = answering.reply(&app.store, Reply::Fields { edits, note: "A note".into() }, None).await.err();
    assert_eq!(refusal.map(|refusal| refusal.to_string()).as_deref(), Some("That is not what you were asked."));
}

/// Whether a field is kept in step with one that was asked, as the other place of the same fact.
fn follows(path: &str, asked: &str) -> bool {
    let in_row =
        |keys: &[&str], is_it: &dyn Fn(&str) -> bool| keys.iter().any(|key| is_it(&format!("{}.{key}", &path[..7])));
    let size = ["hours.window_start", "hours.window_end", "supply.gpus"];
    let hours = ["hours.expected", "hours.unit", "hours.around_the_clock", "demand.base"];
    let is_asked = |keys: &[&str]| in_row(keys, &|field| is_within(field, asked));
    let is_among = |keys: &[&str]| in_row(keys, &|field| field == path);
    path.starts_with("rows[")
        && ((is_among(&hours) && (is_asked(&hours) || is_asked(&size)))
            || (is_among(&["hours.dated"]) && is_asked(&size))
            || (is_among(&["supply.provider", "supply.what", "supply.model"]) && asked.contains(".quotes["))
            || (path.ends_with(".chosen") && is_asked(&["supply.provider", "supply.model"])))
}

#[tokio::test]
async fn no_answer_changes_a_field_outside_its_ask_or_lets_its_writer_approve() {
    let app = TestApp::start().await;
    let targets = targets(&app.record(app.lead().create(two_rows()).await).await.content);
    let askable = Vec::from_iter(targets.iter().filter(|it| !it.path.ends_with("chosen")).cloned());
    let cases = (subsequence(askable, 1..4), subsequence(targets.clone(), 20..targets.len()), any::<[bool; 4]>());
    let mut dice = Dice::new(2027);
    let mut writers = 0;

    for case in 0..CASES {
        let (asked, sent, [is_whole, is_tagged, has_account, is_copied]) = dice.roll(&cases);
        let paths = Vec::from_iter(asked.iter().map(|it| {
            let part = it.path.strip_suffix(&format!(".{}", it.address.key));
            if is_whole { part.unwrap_or(&it.path) } else { &it.path }
        }));
        let name = format!("Writer{case}");
        let email = format!("{name}{}@Example.com", if is_tagged { "+gpus" } else { "" });
        let early = if has_account { Some(app.person(&name, &[Role::Reviewer]).await) } else { None };
        let number = app.lead().create(two_rows()).await;
        let before = app.record(number).await.content;
        let link = ask(&app, number, json!({"name": name, "email": email, "paths": paths})).await.link;

        // The low and the high case are the answer to the second question.
        let cases = ["rows[0].demand.low", "rows[0].demand.high"];
        let has_cases = paths.contains(&"checklist.predictable_hours");
        let paths = Vec::from_iter(paths.iter().copied().chain(cases.into_iter().filter(|_| has_cases)));

        let names = Vec::from_iter(sent.iter().map(|it| it.address.to_string()));
        let mut form = vec![("version", "1"), ("note", "A note"), ("paths", "rows[0]"), ("title", "Planted")];
        form.extend(names.iter().map(String::as_str).zip(sent.iter().map(|it| it.typed)));
        let reply = app.stranger().post(&link, &form).await;

        assert_eq!(reply.status, 200, "{paths:?}: {:?}", reply.errors());
        let after = app.record(number).await.content;
        let changed = changed_paths(&before, &after);
        for path in &changed {
            let is_its_date = |asked: &str| path.ends_with(".dated") && parent(path) == parent(asked);
            assert!(
                paths.iter().any(|asked| is_within(path, asked) || is_its_date(asked) || follows(path, asked)),
                "{path} is not in {paths:?}"
            );
        }
        for (row, then) in after.rows.iter().zip(&before.rows) {
            assert!(row.chosen_quotes().all(|quote| then.chosen_quotes().any(|it| it.id == quote.id)), "{paths:?}");
        }
        let outside = sent.iter().find(|it| !paths.iter().any(|asked| is_within(&it.path, asked))).unwrap();
        assert_refused_below_the_form(&app, number, outside).await;

        let number = if is_copied { copy_of(&app, number).await } else { number };
        app.lead().send_for_review(number).await;
        let writer = match early {
            Some(writer) => writer,
            None => app.person(&name, &[Role::Reviewer]).await,
        };
        assert_eq!(writer.approve(number).await.status == 403, !changed.is_empty(), "{changed:?}");
        writers += usize::from(!changed.is_empty());
    }
    assert!((CASES / 2..CASES).contains(&writers), "both outcomes must come up: {writers} of {CASES} wrote");
    app.assert_verified();
}
