//! The file that a backup is written to until it is whole. One that is killed cannot remove its own, so the next does.

use std::{
    fs::{self, File},
    io,
    path::Path,
};

use tempfile::NamedTempFile;

const PREFIX: &str = "rentgate-unfinished-backup-";
const RANDOM_CHARACTERS: usize = 6;

/// The draft is locked for as long as its process lives, which tells it from an abandoned one.
pub fn create(folder: &Path) -> io::Result<NamedTempFile> {
    remove_abandoned(folder);
    let draft = tempfile::Builder::new().prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS).tempfile_in(folder);
    // The whole error would name a file that the operator never asked for.
    let draft = draft.map_err(|error| io::Error::from(error.kind()))?;
    // On a file system without locks no draft can be shown to be abandoned, so this one is safe there too.
    let _ = draft.as_file().try_lock();
    Ok(draft)
}

/// What cannot be removed is somebody else's, and no reason to go without a backup.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if is_draft(&entry.file_name().to_string_lossy())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::options().write(true).open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_draft(name: &str) -> bool {
    let random = name.strip_prefix(PREFIX);
    random.is_some_and(|random| random.len() == RANDOM_CHARACTERS && random.bytes().all(|c| c.is_ascii_alphanumeric()))
}
