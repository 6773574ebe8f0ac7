//! Every way to tamper with a bundle, at seeded places, by an outsider and by the holder of the key.

use std::process::Command;

use rentgate::{
    audit::{Checkpoint, Entry, Key},
    hash::sha256,
};

use super::{
    Said, app_with_a_history,
    files::{EVENTS, Files},
};
use crate::support::{own_verifier, second_verifier};

/// Changes the bundle at a place that the dice choose, and returns what the verifier must say.
type Tamper = fn(&mut Files, &mut Dice) -> String;

/// Caught even if whoever did it holds the key and signs the manifest again.
const DEEP: &[Tamper] = &[
    |files, dice| edit_event(files, dice, |line| line.replace(r#""summary":""#, r#""summary":"Not: "#)),
    |files, dice| edit_event(files, dice, |line| line.replacen(r#""at":"2"#, r#""at":"3"#, 1)),
    |files, dice| edit_event(files, dice, |line| line.replacen(r#""action":""#, r#""action":"un"#, 1)),
    |files, dice| edit_event(files, dice, |line| line.replacen(r#","body":{"#, r#","actor":"Eve","body":{"#, 1)),
    |files, dice| edit_event(files, dice, |line| line.replacen(r#","at""#, r#","note":"void","at""#, 1)),
    |files, _| {
        files.set(EVENTS, files.text(EVENTS).replacen("Yuki Tanaka\",\"email", "Someone Else\",\"email", 1));
        "was edited: its line is not the one".into()
    },
    |files, dice| {
        let at = dice.below(files.lines(EVENTS).len());
        files.change_lines(EVENTS, |lines| {
            let mut withheld = Vec::new();
            Entry { body: None, ..Entry::read_line(&lines[at]).unwrap() }.write_line(&mut withheld).unwrap();
            lines[at] = String::from_utf8(withheld).unwrap();
        });
        format!("the body of event {} was withheld", at + 1)
    },
    |files, dice| {
        let at = dice.below(files.lines(EVENTS).len() - 1);
        files.change_lines(EVENTS, |lines| drop(lines.remove(at)));
        format!("event {} was dropped", at + 1)
    },
    |files, dice| {
        let at = dice.below(files.lines(EVENTS).len());
        files.change_lines(EVENTS, |lines| lines.insert(at + 1 + dice.below(lines.len() - at), lines[at].clone()));
        format!("event {} is repeated", at + 1)
    },
    |files, dice| {
        let later = 1 + dice.below(files.lines(EVENTS).len() - 1);
        let earlier = dice.below(later);
        files.change_lines(EVENTS, |lines| lines.swap(earlier, later));
        format!("reordered: event {} stands before event {}", later + 1, earlier + 1)
    },
    |files, dice| {
        let kept = dice.below(files.lines(EVENTS).len());
        files.change_lines(EVENTS, |lines| lines.truncate(kept));
        format!("the tail was cut: the events end at {kept}")
    },
    |files, dice| flip_a_bit(files, dice, EVENTS),
    |files, dice| flip_a_bit(files, dice, "versions.jsonl"),
    |files, dice| {
        files.change_lines("versions.jsonl", |lines| drop(lines.remove(dice.below(lines.len()))));
        "was edited or dropped: versions.jsonl".into()
    },
    |files, _| {
        files.change_lines("versions.jsonl", |lines| lines.push(lines[0].clone()));
        "a version that no event sent for review".into()
    },
    |files, dice| {
        files.set(&files.evidence()[dice.below(2)], "Another quote");
        "was swapped or".into()
    },
    |files, dice| {
        let mut needed = files.evidence();
        needed.extend([EVENTS, "checkpoint.txt", "register.csv", "versions.jsonl"].map(String::from));
        files.0.remove(&needed[dice.below(needed.len())]);
        String::new()
    },
    |files, _| {
        files.set("evidence/planted.pdf", "Never attached");
        "evidence".into()
    },
    |files, _| {
        files.set("checkpoint.txt", files.text("checkpoint.txt").replace("time 2027", "time 2026"));
        "checkpoint.txt is bad".into()
    },
    |files, _| {
        let mut manifest = files.manifest();
        manifest["counts"]["records"] = 2.into();
        files.set("manifest.json", manifest.to_string());
        "manifest".into()
    },
];

/// Only the signature protects these.
const SHALLOW: &[Tamper] = &[
    |files, _| {
        files.set("register.csv", files.text("register.csv").replace("dont_rent", "undecided"));
        "register.csv was swapped or edited".into()
    },
    |files, _| {
        files.set("approval.pdf", "Planted");
        "“approval.pdf” was added".into()
    },
    |files, dice| flip_a_bit(files, dice, "manifest.json"),
    |files, _| {
        files.0.remove("manifest.sig");
        "manifest.sig is missing".into()
    },
];

fn edit_event(files: &mut Files, dice: &mut Dice, edit: fn(&str) -> String) -> String {
    let at = dice.below(files.lines(EVENTS).len());
    files.change_lines(EVENTS, |lines| lines[at] = edit(&lines[at]));
    format!(" {} ", at + 1)
}

fn flip_a_bit(files: &mut Files, dice: &mut Dice, name: &str) -> String {
    let bytes = files.0.get_mut(name).unwrap();
    let at = dice.below(bytes.len());
    bytes[at] ^= 1 << dice.below(8);
    String::new()
}

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = u64::from_le_bytes(*sha256(&self.0.to_le_bytes()).first_chunk().unwrap());
        (self.0 % limit as u64) as usize
    }
}

/// `verifier` gets each bundle, and its wording counts only if `is_ours`.
async fn tamper_in_every_way(verifier: fn() -> Command, is_ours: bool, rounds: usize) {
    let app = app_with_a_history().await;
    let (kept, key) = (app.auditor().download("/audit/checkpoint").await, &app.app.key);
    let (whole, partial) =
        (app.auditor().download("/audit/bundle").await, app.auditor().download("/audit/bundle?records=1").await);
    let (honest, trusted) = (Files::of(&whole), key.public().to_string());
    let verify = |files: &Files| Said::by(verifier().arg(files.zipped().path()).args(["--key", &trusted]));
    let verify_since =
        |files: &Files| Said::by(verifier().arg(files.zipped().path()).arg("--checkpoint").arg(kept.path()));
    let assert_caught = |said: Said, words: &str| {
        said.assert(1, "NOT VERIFIED").assert(1, if is_ours { words } else { "" });
    };

    let last_hash = honest.lines("checkpoint.txt")[2].replace("hash", "Last hash:");
    Said::by(verifier().arg(whole.path())).assert(0, &last_hash);
    Said::by(verifier().arg(partial.path())).assert(0, "Verified");
    verify(&honest).assert(0, &last_hash);
    verify_since(&honest).assert(0, &last_hash);

    let dice = &mut Dice(2027);
    for _ in 0..rounds {
        for (tamper, is_deep) in DEEP.iter().map(|it| (it, true)).chain(SHALLOW.iter().map(|it| (it, false))) {
            let mut files = honest.clone();
            let words = tamper(&mut files, dice);
            assert_caught(verify(&files), &words);
            if is_deep {
                files.sign_again(key);
                assert_caught(verify(&files), &words);
            }
        }

        // These are whole in themselves, so only what the auditor brings can tell.
        let (mut rewritten, at) = (honest.clone(), dice.below(honest.lines(EVENTS).len() - 2));
        let reword = |entries: &mut Vec<Entry>| {
            entries[at].body =
                entries[at].body.as_ref().map(|body| body.replace(r#""summary":""#, r#""summary":"Not: "#));
        };
        rewritten.rewrite(key, reword);
        verify(&rewritten).assert(0, "Verified");
        assert_caught(verify_since(&rewritten), "the history was rewritten");
        rewritten.rewrite(&Key::generate().unwrap(), |_| {});
        assert_caught(verify(&rewritten), "which is not one that you gave");
    }

    let mut shortened = honest.clone();
    shortened.rewrite(key, |entries| entries.truncate(entries.len() - 3));
    verify(&shortened).assert(0, "Verified");
    assert_caught(verify_since(&shortened), "the tail was cut");

    let mut backdated = honest.clone();
    backdated.rewrite(key, |entries| entries.last_mut().unwrap().envelope.at -= time::Duration::DAY);
    assert_caught(verify_since(&backdated), "is dated before the event that it follows");

    let mut misdated = honest.clone();
    let own: Checkpoint = honest.text("checkpoint.txt").parse().unwrap();
    let later = Checkpoint::sign(own.events, own.hash, own.at + time::Duration::DAY, key).to_string();
    misdated.set("checkpoint.txt", later.clone());
    misdated.sign_again(key);
    assert_caught(verify(&misdated), "checkpoint.txt is misdated");
    std::fs::write(&kept, later).unwrap();
    assert_caught(verify_since(&honest), "is misdated");

    for action in ["approved", "declined"] {
        let mut unreviewed = honest.clone();
        unreviewed.rewrite(key, |entries| {
            let decision = entries.iter_mut().find(|entry| entry.is(action)).unwrap();
            let mut body: serde_json::Value = decision.read_body().unwrap();
            body["details"]["version"] = 99.into();
            decision.body = Some(body.to_string());
        });
        assert_caught(verify(&unreviewed), "decides on version 99, which no earlier event");
    }
}

#[tokio::test]
async fn every_kind_of_tampering_is_caught_and_named() {
    tamper_in_every_way(own_verifier, true, 4).await;
}

#[tokio::test]
#[ignore = "needs the Python package cryptography"]
async fn the_second_verifier_agrees() {
    tamper_in_every_way(second_verifier, false, 2).await;
}
