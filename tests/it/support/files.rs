//! Files to send and files that came back.

use std::io::{Cursor, Read, Write};

use flate2::{Compression, write::GzEncoder};
use tempfile::NamedTempFile;
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

pub fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

pub fn gzipped(content: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn zipped<T: AsRef<[u8]>>(members: &[(&str, T)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// All that a download holds, unpacked if it is a ZIP file.
pub fn unpacked(bytes: &[u8]) -> String {
    let Ok(mut zip) = ZipArchive::new(Cursor::new(bytes)) else { return String::from_utf8_lossy(bytes).into() };
    let mut all = Vec::new();
    for position in 0..zip.len() {
        let mut file = zip.by_index(position).unwrap();
        all.extend(file.name_raw());
        file.read_to_end(&mut all).unwrap();
    }
    String::from_utf8_lossy(&all).into()
}
