//! Dependencies point one way, between layers and inside each. Within one crate the compiler does not see to that.

mod source;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::LazyLock,
};

use self::source::SourceFile;

/// Each module may use only those before it.
const LAYERS: &[&str] = &[
    "domain",
    "spreadsheet",
    "blocking",
    "clock",
    "hash",
    "secret",
    "paths",
    "tls",
    "peer",
    "audit",
    "postgres",
    "store",
    "import",
    "importer",
    "export",
    "backup",
    "notify",
    "sso",
    "demo",
    "web",
    "cli",
];

/// The one loop that is meant: a record, its events and its parts make one aggregate.
const AGGREGATE: &[&str] = &["ask", "discussion", "event", "evidence", "record", "rental"];

static FILES: LazyLock<Vec<SourceFile>> = LazyLock::new(|| source::read(Path::new("src")));

fn files_of(layer: &str) -> impl Iterator<Item = &'static SourceFile> {
    FILES.iter().filter(move |file| file.module.first().is_some_and(|first| first == layer))
}

/// A chain of the folder's own modules that leads back to its start. The folder is a layer, or lies within one.
fn find_loop(files: &[&SourceFile], folder: &str) -> Option<Vec<String>> {
    let merged =
        |module: &str| if folder == "domain" && AGGREGATE.contains(&module) { "record" } else { module }.into();
    let folder: Vec<_> = folder.split('/').map(String::from).collect();
    let depth = folder.len();
    // A name stands for a module of the folder, or for an item that the folder's `mod.rs` takes from one.
    let mut homes = BTreeMap::<String, String>::new();
    for path in files.iter().filter(|file| file.module.len() == depth).flat_map(|file| file.uses()) {
        if path.len() > depth + 1 && path.starts_with(&folder) {
            homes.insert(path[path.len() - 1].clone(), merged(&path[depth]));
        }
    }
    homes.extend(files.iter().filter_map(|file| file.module.get(depth)).map(|module| (module.clone(), merged(module))));

    let mut uses = BTreeMap::<&str, BTreeSet<&str>>::new();
    for file in files.iter().filter(|file| file.module.len() > depth) {
        let user = homes[&file.module[depth]].as_str();
        let used = file.uses().filter(|path| path.starts_with(&folder)).filter_map(|path| homes.get(path.get(depth)?));
        uses.entry(user).or_default().extend(used.map(String::as_str).filter(|used| *used != user));
    }
    // Whatever uses nothing that is left is in no loop. If anything stays, following its uses runs into one.
    while let Some(&leaf) = uses.keys().find(|module| uses[*module].iter().all(|used| !uses.contains_key(used))) {
        uses.remove(leaf);
    }
    let mut chain = vec![*uses.keys().next()?];
    loop {
        let next = *uses[chain[chain.len() - 1]].iter().find(|used| uses.contains_key(*used)).unwrap();
        if let Some(start) = chain.iter().position(|&seen| seen == next) {
            return Some(chain[start..].iter().map(|&module| module.into()).collect());
        }
        chain.push(next);
    }
}

#[track_caller]
fn assert_free_of(layer: &str, paths: &[&str]) {
    for file in files_of(layer) {
        assert_eq!(paths.iter().find(|path| file.spells(path)), None, "{}", file.name);
    }
}

#[test]
fn the_reader_sees_groups_parents_and_loops_but_no_comments() {
    let root = SourceFile::parse("src/web/mod.rs", "use self::form::Form;");
    let form = SourceFile::parse("src/web/form.rs", "// async crate::cli\nuse crate::{store::{a, b::c}, web::page};");
    let page = SourceFile::parse("src/web/page/frame.rs", "fn show(it: &super::super::Form) { log(\"sqlx\") }");

    assert_eq!(form.uses().map(|path| path.join(".")).collect::<Vec<_>>(), ["store.a", "store.b.c", "web.page"]);
    assert!(!form.spells("async") && !page.spells("sqlx") && form.spells("store::b"));
    assert_eq!(find_loop(&[&root, &form, &page], "web").unwrap(), ["form", "page"]);
    assert_eq!(find_loop(&[&root, &form], "web"), None);
}

#[test]
fn each_layer_uses_only_those_below_it() {
    for file in FILES.iter().filter(|file| !file.module.is_empty()) {
        let height = LAYERS.iter().position(|layer| *layer == file.module[0]);
        let allowed = &LAYERS[..=height.unwrap_or_else(|| panic!("{} has no layer", file.name))];
        assert_eq!(file.uses().find(|path| !allowed.contains(&path[0].as_str())), None, "{}", file.name);
    }
}

#[test]
fn the_modules_of_a_layer_form_no_loop() {
    let loops = LAYERS.iter().filter_map(|layer| Some((layer, find_loop(&Vec::from_iter(files_of(layer)), layer)?)));
    assert_eq!(Vec::from_iter(loops), []);
}

#[test]
fn the_modules_of_the_larger_folders_form_no_loop() {
    for folder in
        ["web/api", "web/notifications", "web/step", "web/upload", "web/usage", "import/usage", "import/usage/bill"]
    {
        let files = source::read(&Path::new("src").join(folder));
        assert!(!files.is_empty(), "there is no folder {folder}");
        assert_eq!(find_loop(&Vec::from_iter(&files), folder), None, "in {folder}");
    }
}

#[test]
fn the_domain_does_no_io_and_reads_no_clock() {
    let io = ["axum", "sqlx", "tokio", "askama", "async", "std::fs", "std::io", "std::env"];
    assert_free_of("domain", &io);
    assert_free_of("domain", &["now_utc", "now_v7", "Instant::now", "SystemTime"]);
}

#[test]
fn all_sql_is_in_the_store() {
    // `postgres` asks a server for its version and makes throw-away databases, before there is any store.
    for layer in LAYERS.iter().filter(|layer| !["store", "postgres"].contains(layer)) {
        let sql = ["sqlx::query", "sqlx::query_as", "sqlx::query_scalar", "raw_sql", "QueryBuilder", "Executor"];
        assert_free_of(layer, &sql);
    }
}
