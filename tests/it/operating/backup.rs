use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{Read, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use rentgate::postgres::Scratch;
use sqlx::{AssertSqlSafe, ConnectOptions, postgres::PgConnectOptions};
use tempfile::{TempDir, tempdir};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::{
    faults::{Load, assert_all_there, start_with_ada},
    instance::{Instance, Run, add_ada, embedded, outside},
};
use crate::support::{TestApp, training};

/// Every row of every table, and every sequence, constraint and trigger, read without the backup's own code.
async fn everything(database: &PgConnectOptions) -> BTreeMap<String, Option<String>> {
    let mut connection = database.connect().await.unwrap();
    let tables =
        "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_sqlx_migrations'";
    let mut sources: Vec<String> = sqlx::query_scalar(tables).fetch_all(&mut connection).await.unwrap();
    if !sources.is_empty() {
        sources.extend([
            "(SELECT sequencename, last_value FROM pg_sequences)".into(),
            "(SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f')".into(),
            "(SELECT tgrelid::regclass, tgname, tgenabled FROM pg_trigger WHERE NOT tgisinternal)".into(),
        ]);
    }
    let mut found = BTreeMap::new();
    for source in sources {
        let rows = AssertSqlSafe(format!("SELECT string_agg(r::text, E'\\n' ORDER BY r::text) FROM {source} r"));
        found.insert(source, sqlx::query_scalar(rows).fetch_one(&mut connection).await.unwrap());
    }
    found
}

async fn backed_up() -> (TestApp, TempDir, PathBuf) {
    let (app, folder) = (TestApp::start().await, tempdir().unwrap());
    let number = app.approved(training()).await;
    app.lead().edit(number, &[("title", "Zoë’s 李 \\N \\. tab\there".into())]).await;
    let file = folder.path().join("backup");
    app.command().arg("backup").arg(&file).ends_with(0);
    (app, folder, file)
}

/// A copy with one entry changed and its checksum right.
fn altered(file: &Path, name: &str, change: impl Fn(String) -> String) -> PathBuf {
    let path = file.with_extension("altered");
    let mut original = ZipArchive::new(File::open(file).unwrap()).unwrap();
    let mut copy = ZipWriter::new(File::create(&path).unwrap());
    for entry in original.file_names().map(|name| name.unwrap().into_owned()).collect::<Vec<_>>() {
        let mut text = String::new();
        original.by_name(&entry).unwrap().read_to_string(&mut text).unwrap();
        copy.start_file(&entry, SimpleFileOptions::default()).unwrap();
        copy.write_all(if entry == name { change(text) } else { text }.as_bytes()).unwrap();
    }
    copy.finish().unwrap();
    path
}

#[tokio::test]
async fn everything_moves_from_an_outside_postgres_to_the_embedded_one_and_back() {
    let (app, folder, file) = backed_up().await;
    let (inside, second, back) =
        (folder.path().join("data"), folder.path().join("second"), Scratch::create().await.unwrap());

    let said = embedded(&inside).arg("restore").arg(&file).ends_with(0);
    embedded(&inside).arg("backup").arg(&second).ends_with(0);
    outside(folder.path(), &back.options()).arg("restore").arg(&second).ends_with(0);

    assert!(said.contains("Verified: "), "{said}");
    assert_eq!(everything(&back.options()).await, everything(&app.database.options()).await);
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
}

#[tokio::test]
async fn a_backup_taken_under_load_is_consistent_and_keeps_the_sign_ins() {
    let (old, new, mut load) = (tempdir().unwrap(), tempdir().unwrap(), Load::default());
    let app = start_with_ada(|| embedded(old.path())).await;
    let file = old.path().join("backup");
    load.aim_at(&app.visitor);
    load.progress(20).await;
    let before = load.acknowledged();

    let mut backup = tokio::process::Command::from(embedded(old.path()));
    assert!(backup.arg("backup").arg(&file).output().await.unwrap().status.success());
    load.pause();
    embedded(new.path()).arg("restore").arg(&file).ends_with(0);

    let mut restored = Instance::start(embedded(new.path())).await;
    restored.visitor.cookie = app.visitor.cookie.clone();
    assert_eq!(restored.visitor.create("With the old session").await.unwrap().status(), 303);
    restored.visitor.sign_in_as_ada().await;
    assert_all_there(&before, new.path()).await;
}

#[tokio::test]
async fn a_place_where_the_app_was_only_started_counts_as_empty() {
    let ((app, folder, file), place) = (backed_up().await, Scratch::create().await.unwrap());
    drop(Instance::start(outside(folder.path(), &place.options())).await);

    outside(folder.path(), &place.options()).arg("restore").arg(file).ends_with(0);

    assert_eq!(everything(&place.options()).await, everything(&app.database.options()).await);
}

#[tokio::test]
async fn nothing_is_ever_overwritten() {
    let ((app, folder, file), used) = (backed_up().await, Scratch::create().await.unwrap());
    add_ada(outside(folder.path(), &used.options()));
    let (data, bytes) = (everything(&used.options()).await, fs::read(&file).unwrap());

    assert!(
        outside(folder.path(), &used.options()).arg("restore").arg(&file).ends_with(2).contains("never overwrites")
    );
    assert!(app.command().arg("backup").arg(&file).ends_with(2).contains("never overwrites"));

    assert_eq!((everything(&used.options()).await, fs::read(&file).unwrap()), (data, bytes));
}

#[tokio::test]
async fn the_draft_of_a_killed_backup_is_cleared_and_that_of_a_running_one_is_not() {
    let (app, folder) = (TestApp::start().await, tempdir().unwrap());
    let names = || {
        let entries = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        entries.collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>()
    };
    // A server that never answers keeps this backup running.
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut stuck = app.command();
    stuck.env("DATABASE_URL", format!("postgres://ada@{}/db", silent.local_addr().unwrap()));
    let stuck = crate::notify::peers::Running(stuck.args(["backup", "stuck"]).current_dir(&folder).spawn().unwrap());
    let _connection = silent.accept().await.unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_child(&stuck.0), rustix::process::Signal::STOP).unwrap();

    app.command().args(["backup", "first"]).current_dir(&folder).ends_with(0);
    assert!(matches!(&names()[..], [_, draft] if draft.starts_with("rentgate-unfinished-backup-")), "{:?}", names());

    drop(stuck);
    app.command().args(["backup", "second"]).current_dir(&folder).ends_with(0);
    assert_eq!(names(), ["first", "second"]);
}

#[tokio::test]
async fn a_damaged_file_leaves_nothing_behind() {
    let ((_app, folder, file), place) = (backed_up().await, Scratch::create().await.unwrap());
    let restore =
        |file: &Path, status| outside(folder.path(), &place.options()).arg("restore").arg(file).ends_with(status);
    let (whole, damaged) = (fs::read(&file).unwrap(), folder.path().join("damaged"));
    let mut flipped = whole.clone();
    flipped[whole.windows(17).position(|name| name == b"tables/events.tsv").unwrap() + 300] ^= 1;

    for (bytes, cause) in [
        (&whole[..whole.len() / 2], "its end is missing"),
        (&flipped, "is damaged in tables/events.tsv"),
        (b"", "is not a rentgate backup"),
    ] {
        fs::write(&damaged, bytes).unwrap();
        let said = restore(&damaged, 2);
        assert!(said.contains(cause), "{said}");
    }
    for (entry, from, to, cause) in [
        ("tables/versions.tsv", "\t1\t", "\tone\t", "cannot load the table versions"),
        ("tables/versions.tsv", "\t1\t", "\t7\t", "violates foreign key"),
        ("rentgate-backup.json", "\"format\": 1", "\"format\": 2", "made by a newer rentgate"),
        ("rentgate-backup.json", "\"version\": 2,", "\"version\": 9999,", "from a newer rentgate"),
    ] {
        let said = restore(&altered(&file, entry, |text| text.replace(from, to)), 2);
        assert!(said.contains(cause), "{said}");
    }
    assert!(restore(&altered(&file, "tables/sessions.tsv", |_| String::new()), 2).contains("has 0 rows"));

    assert_eq!(everything(&place.options()).await, BTreeMap::new());
    restore(&file, 0);
}

#[tokio::test]
async fn a_history_that_was_tampered_with_is_restored_only_on_request() {
    let ((_app, folder, file), place) = (backed_up().await, Scratch::create().await.unwrap());
    let forged = altered(&file, "tables/events.tsv", |text| text.replace("Yuki", "Yoko"));
    let mut restore = outside(folder.path(), &place.options());
    restore.arg("restore").arg(forged);

    assert!(restore.ends_with(1).starts_with("NOT VERIFIED"));
    assert_eq!(everything(&place.options()).await, BTreeMap::new());

    assert!(restore.arg("--keep-unverified").ends_with(1).starts_with("Restored"));
    assert!(everything(&place.options()).await["events"].as_ref().unwrap().contains("Yoko"));
}

#[tokio::test]
async fn the_signing_key_travels_only_on_request_and_replaces_none() {
    let (app, folder) = (TestApp::start().await, tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    let (ours, theirs) = ("1".repeat(64), "2".repeat(64));
    fs::write(path("signing.key"), &ours).unwrap();
    fs::create_dir(path("keyed")).unwrap();
    fs::write(path("keyed/signing.key"), &theirs).unwrap();
    let source = || outside(folder.path(), &app.database.options());
    assert!(source().arg("backup").arg(path("without")).ends_with(0).contains("The signing key is not in it"));
    source().args(["backup", "--with-signing-key"]).arg(path("with")).ends_with(0);

    for (file, into, key) in [("without", "new", None), ("with", "new", Some(ours)), ("with", "keyed", Some(theirs))] {
        let place = Scratch::create().await.unwrap();
        outside(&path(into), &place.options()).arg("restore").arg(path(file)).ends_with(0);

        assert_eq!(fs::read_to_string(path(into).join("signing.key")).ok(), key);
    }
}

#[tokio::test]
async fn a_reader_that_has_gone_causes_no_panic_and_no_false_status() {
    let ((_app, folder, file), place) = (backed_up().await, Scratch::create().await.unwrap());
    let unread = || {
        let mut command = outside(folder.path(), &place.options());
        command.stdout(std::io::pipe().unwrap().1);
        command
    };

    assert_eq!(unread().arg("restore").arg(file).ends_with(0), "");
    assert_eq!(unread().args(["verify", "--database"]).ends_with(2), "");
}

#[test]
fn a_mistyped_folder_is_not_taken_for_an_empty_database() {
    let folder = tempdir().unwrap();

    for command in
        [&["backup", "file"][..], &["user", "recover", "ada@example.com"], &["token", "list", "ada@example.com"]]
    {
        let said = embedded(&folder.path().join("typo")).current_dir(&folder).args(command).ends_with(2);

        assert!(said.contains("typo holds no database"), "{said}");
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
