//! The files of an audit bundle, changed by an outsider and by the holder of the key.

use std::{fs, sync::LazyLock};

use rentgate::audit::{
    Checkpoint, Entry, Key,
    bundle::{self, Trust},
    chain::GENESIS,
};
use rentgate::hash::sha256;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::members::{self, Members};

const EVENTS: &str = "events.jsonl";

static HONEST: LazyLock<Members> = LazyLock::new(|| members::split(include_bytes!("../seeds/bundle/honest")));
/// The made-up key that signed it.
static KEY: LazyLock<Key> = LazyLock::new(|| Key::load_or_create(saved("07".repeat(32)).path()).expect("a key"));

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().expect("a temporary file");
    fs::write(&file, bytes).expect("room for it");
    file
}

fn checkpoint_of(members: &Members) -> Option<Checkpoint> {
    str::from_utf8(members.get("checkpoint.txt")?).ok()?.parse().ok()
}

/// By an auditor who has the public key, and the honest bundle's checkpoint if `since`.
fn verifies(members: &Members, since: bool) -> bool {
    let trust = Trust { keys: vec![KEY.public()], earlier: Vec::from_iter(checkpoint_of(&HONEST).filter(|_| since)) };
    members::zipped(members).is_some_and(|zip| bundle::verify(saved(zip).path(), &trust).is_ok())
}

pub fn check(input: &[u8]) {
    let mut members = members::split(input);
    members.retain(|name, _| !name.ends_with('/'));
    let is_honest = |members: &Members, name: &str| members.get(name) == HONEST.get(name);
    if members == *HONEST {
        assert!(verifies(&members, true));
    } else if verifies(&members, false) {
        // The signature may be spelt in another way.
        let mut names = members.keys().chain(HONEST.keys());
        assert!(names.all(|name| name == "manifest.sig" || is_honest(&members, name)), "a change needs the key");
    }

    // The holder of the key gets past every hash, and so reaches the checks of what the events say.
    if chain_again(&mut members).and_then(|()| sign_again(&mut members)).is_some()
        && verifies(&members, false)
        && verifies(&members, true)
    {
        for name in [EVENTS, "versions.jsonl"] {
            assert!(members[name].starts_with(&HONEST[name]), "up to a kept checkpoint, {name} cannot change");
        }
    }
}

fn chain_again(members: &mut Members) -> Option<()> {
    let (mut lines, mut hash, mut last) = (Vec::new(), GENESIS, None);
    for line in str::from_utf8(members.get(EVENTS)?).ok()?.lines() {
        let mut entry = Entry::read_line(line)?;
        entry.envelope.body_sha256 = entry.body.as_ref().map_or([0; 32], |body| sha256(body.as_bytes()));
        hash = entry.envelope.hash(&hash);
        entry.hash = hash;
        entry.write_line(&mut lines).ok()?;
        last = Some(entry.envelope);
    }
    let checkpoint = last.map(|last| Checkpoint::sign(last.seq, hash, last.at, &KEY))?;
    members.extend([(EVENTS.into(), lines), ("checkpoint.txt".into(), checkpoint.to_string().into())]);
    Some(())
}

fn sign_again(members: &mut Members) -> Option<()> {
    let mut manifest: Value = serde_json::from_slice(members.get("manifest.json")?).ok()?;
    for (name, hash) in manifest.get_mut("files")?.as_object_mut()? {
        *hash = json!(members.get(name).map(|content| hex::encode(sha256(content))).unwrap_or_default());
    }
    let manifest = manifest.to_string().into_bytes();
    members.insert("manifest.sig".into(), hex::encode(KEY.sign(&manifest)).into());
    members.insert("manifest.json".into(), manifest);
    Some(())
}
