//! All of the files in these tests are made up.

mod bills;
mod counts;
mod deliveries;
mod jobs;
mod limits;
mod pages;
mod periods;
mod sacct;
mod series;
mod spellings;

use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::Value;

use crate::support::{Persona, Reply, rentgate, saved, zipped};

pub async fn upload(person: &Persona, address: &str, name: &str, content: impl Into<Vec<u8>>) -> Reply {
    let form = Form::new().part("file", Part::bytes(content.into()).file_name(name.to_owned()));
    person.send(person.request(Method::POST, address).multipart(form)).await
}

/// Runs a command on a file with this content. The error is what it said with status 2.
pub fn run_on(command: &str, content: impl AsRef<[u8]>, flags: &[&str]) -> Result<Value, String> {
    let file = saved(content);
    let done = rentgate().arg(command).arg(file.path()).arg("--json").args(flags).output().expect("the binary");
    let said = String::from_utf8_lossy(&done.stderr).into_owned();
    match done.status.code() {
        Some(0) => Ok(serde_json::from_slice(&done.stdout).expect("JSON")),
        Some(2) => Err(said),
        other => panic!("status {other:?}: {said}"),
    }
}

fn usage(content: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    run_on("usage", content, flags).expect("a usable file")
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    run_on("usage", content, &[]).expect_err("a refusal")
}

/// Checks that the file is asked about with these flags among the answers, and reads it with them.
#[track_caller]
fn answered(content: impl AsRef<[u8]>, flags: &str) -> Value {
    let question = refusal(&content);
    assert!(question.contains(flags), "not {flags}: {question}");
    usage(content, &flags.split(' ').collect::<Vec<_>>())
}

fn hours_and_peak(answer: &Value) -> [&str; 2] {
    ["gpu_hours", "peak_gpus"].map(|key| answer[key].as_str().unwrap_or_default())
}

#[track_caller]
fn assert_notes(answer: &Value, words: &str) {
    let mut notes = answer["notes"].as_array().into_iter().flatten().filter_map(Value::as_str);
    assert!(notes.any(|note| note.contains(words)), "not “{words}”: {}", answer["notes"]);
}

pub fn problem_lines(answer: &Value) -> Vec<u64> {
    answer["problems"].as_array().into_iter().flatten().filter_map(|problem| problem["line"].as_u64()).collect()
}
