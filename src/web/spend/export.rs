//! Reading a provider's export, as the page and the API both do.

use std::{
    fs,
    io::{self, Seek},
};

use uuid::Uuid;

use crate::{
    audit::Hashing,
    domain::evidence::{File, file_name},
    import::{
        Layout, Unusable,
        usage::{Export, Options, Sender, read_export},
    },
};

/// The bills in a file, and what the history keeps of the file itself. It blocks.
pub fn read(name: &str, mut file: fs::File, sender: &Sender, layout: Layout) -> Result<(File, Export), Unusable> {
    let name = file_name(name);
    let mut hashing = Hashing::new(io::sink());
    let size = io::copy(&mut file, &mut hashing)?;
    file.rewind()?;
    let export = read_export(&name, &mut file, sender, &Options { layout, ..Options::default() })?;
    Ok((File { id: Uuid::now_v7(), name, size, sha256: hashing.finish() }, export))
}
