//! The files of a delivery that count. AWS and Azure list those of each run of an export in a manifest.

use serde::Deserialize;
use uuid::Uuid;

use crate::{
    domain::text::quoted,
    import::{ReadSeek, Unusable, table::Part, usage::parts::is_packaging},
};

const MAX_BYTES: u64 = 1 << 20;
const MAX_FILES: usize = 1_000;

pub struct Listed {
    pub part: Part,
    /// The position of the manifest that lists it.
    pub manifest: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    /// AWS's.
    data_files: Vec<String>,
    /// Azure's, as are the rest.
    blobs: Vec<Blob>,
    export_config: ExportConfig,
    run_info: RunInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Blob {
    blob_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ExportConfig {
    resource_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RunInfo {
    submitted_time: Option<String>,
    start_date: Option<String>,
}

/// One run of an export.
struct ExportRun {
    manifest: String,
    files: Vec<String>,
    /// What is equal for all runs of its export and period, and what puts them in order.
    place: Option<(String, String)>,
}

impl Listed {
    pub fn folder(&self) -> &str {
        split(&self.part.name).0
    }
}

/// With the names of those that are from an earlier run.
pub fn parts_that_count(name: &str, source: &mut dyn ReadSeek) -> Result<(Vec<Listed>, Vec<String>), Unusable> {
    let (packaging, mut tables): (Vec<_>, Vec<_>) =
        Part::list(name, source)?.into_iter().partition(|it| is_packaging(&it.name));
    let mut runs = Vec::new();
    for part in packaging.iter().filter(|part| part.name.to_lowercase().ends_with("manifest.json")) {
        runs.push(ExportRun::read(part, source)?);
    }
    if tables.is_empty() && runs.iter().all(|run| run.files.is_empty()) {
        tables = packaging;
    }
    // AWS empties the parts that a smaller run no longer needs.
    if tables.iter().any(|part| part.size > 0) {
        tables.retain(|part| {
            part.size > 0 || runs.iter().flat_map(|run| &run.files).any(|file| likeness(file, &part.name) > 0)
        });
    }

    let mut listed_by = vec![None; tables.len()];
    for (position, run) in runs.iter().enumerate().filter(|(_, run)| !runs.iter().any(|other| other.follows(run))) {
        for file in &run.files {
            listed_by[run.find(file, &tables)?].get_or_insert(position);
        }
    }
    // What lies beside a listed file, or has its name, is from another run. Anything else is another export.
    let listed = tables.iter().zip(&listed_by).filter(|(_, run)| run.is_some()).map(|(part, _)| part.name.as_str());
    let names: Vec<_> = listed.map(split).collect();
    let is_stale = |part: &Part| {
        let (folder, name) = split(&part.name);
        let is_of_an_earlier_run = runs.iter().flat_map(|run| &run.files).any(|file| likeness(file, &part.name) > 1);
        is_of_an_earlier_run
            || names.iter().any(|&(their_folder, theirs)| {
                stem(name) == stem(theirs)
                    && (folder == their_folder || (split(folder).0 == split(their_folder).0 && is_a_run(folder)))
            })
    };
    let (stale, counting): (Vec<_>, Vec<_>) =
        tables.iter().zip(listed_by.iter().copied()).partition(|(part, run)| run.is_none() && is_stale(part));
    let stale = stale.into_iter().map(|(part, _)| part.name.clone()).collect();
    let counting = counting.into_iter().filter(|(part, run)| part.size > 0 || run.is_none());
    Ok((counting.map(|(part, manifest)| Listed { part: part.clone(), manifest }).collect(), stale))
}

impl ExportRun {
    fn read(part: &Part, source: &mut dyn ReadSeek) -> Result<Self, Unusable> {
        let refusal = |cause: String| Unusable::because(format!("The manifest {} {cause}", quoted(&part.name)));
        if part.size > MAX_BYTES {
            return Err(refusal("is larger than 1 MB, which is the most".into()));
        }
        let bytes = part.first_bytes(source, MAX_BYTES)?;
        let manifest = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0);
        let Manifest { mut data_files, blobs, export_config, run_info } =
            manifest.map_err(|cause| refusal(format!("cannot be read ({cause}). Download it again")))?;
        // AWS names a run's folder by its time, and puts it into that of its billing period.
        let of_aws = data_files.first().map(|file| split(split(file).0)).filter(|(_, run)| is_a_run(run));
        let of_aws = of_aws.map(|(period, run)| (period.to_owned(), run.to_owned()));
        let of_azure = export_config.resource_id.zip(run_info.start_date).map(|(export, start)| export + &start);
        data_files.extend(blobs.into_iter().map(|blob| blob.blob_name));
        if data_files.len() > MAX_FILES {
            return Err(refusal("lists more than 1,000 files, which is the most".into()));
        }
        Ok(Self {
            manifest: part.name.clone(),
            files: data_files,
            place: of_aws.or(of_azure.zip(run_info.submitted_time)),
        })
    }

    fn follows(&self, other: &Self) -> bool {
        matches!((&self.place, &other.place), (Some((ours, later)), Some((theirs, earlier))) if ours == theirs && later > earlier)
    }

    /// The table whose path ends most like the listed one, and among equals the one beside the manifest.
    fn find(&self, file: &str, tables: &[Part]) -> Result<usize, Unusable> {
        let fit = |part: &Part| (likeness(file, &part.name), split(&part.name).0 == split(&self.manifest).0);
        // A file of that name in the folder of another run or period does not stand in for it.
        let is_elsewhere = |part: &Part| {
            let [ours, theirs] = [file, &part.name].map(|path| split(split(path).0).1);
            let is_providers = |folder: &str| is_a_run(folder) || is_a_period(folder);
            ours != theirs && is_providers(ours) && is_providers(theirs)
        };
        let found = tables.iter().enumerate().filter(|(_, part)| fit(part).0 > 0 && !is_elsewhere(part));
        found.max_by_key(|(_, part)| fit(part)).map(|(at, _)| at).ok_or_else(|| {
            Unusable::because(format!(
                "The manifest {} lists {}, which is missing, so the sums would be too low. Send all of its files together",
                quoted(&self.manifest),
                quoted(split(file).1)
            ))
        })
    }
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once(['/', '\\']).unwrap_or(("", path))
}

/// How many steps two paths have in common from their ends. A file may have been unpacked.
fn likeness(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|path| path.trim_end_matches(".gz").rsplit(['/', '\\']));
    one.zip(other).take_while(|(one, other)| one == other).count()
}

/// `export-00002.csv.gz` as `export`.
fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or(name).trim_end_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '_')
}

/// Both providers end the name of a run's folder with its id, and AWS begins it with its time.
fn is_a_run(folder: &str) -> bool {
    let id = folder.len().checked_sub(36).and_then(|start| folder.get(start..));
    let day = folder.split_once('T').map_or(String::new(), |(day, _)| day.replace('-', ""));
    id.is_some_and(|id| Uuid::try_parse(id).is_ok()) || (day.len() == 8 && day.parse::<u32>().is_ok())
}

fn is_a_period(folder: &str) -> bool {
    folder.to_lowercase().starts_with("billing_period=")
}
