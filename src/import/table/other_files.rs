//! Files that hold no table, each refused with what to send instead.

use crate::import::Unusable;

pub const NVIDIA_SMI_COMMAND: &str =
    "nvidia-smi --query-gpu=timestamp,index,utilization.gpu,memory.used --format=csv -l 60";
/// What a file starts with, and what to do instead of sending it.
const NOT_TABLES: [(&[u8], &str); 10] = [
    (b"\x1F\x8B", "This file is compressed with gzip. Unpack it first"),
    (b"\xFD7zXZ", "This file is compressed with xz. Unpack it first"),
    (b"\x28\xB5\x2F\xFD", "This file is compressed with Zstandard. Unpack it first"),
    (b"BZh9", "This file is compressed with bzip2. Unpack it first"),
    (b"7z\xBC\xAF", "This is a 7-Zip archive. Unpack it first"),
    (b"PAR1", "This is a Parquet file. Export the same data as CSV"),
    (b"%PDF", "This is a PDF. Export the table as CSV or as a workbook"),
    (b"\xFF\xFE\0\0", "This text is in UTF-32. Save it as UTF-8"),
    (b"\0\0\xFE\xFF", "This text is in UTF-32. Save it as UTF-8"),
    (b"\x89PNG", "This is a picture. Export the table as CSV or as a workbook"),
];

pub fn refuse_by_bytes(start: &[u8]) -> Result<(), Unusable> {
    if start.get(257..262) == Some(b"ustar") {
        return Err(Unusable::because("This is a tar archive. Unpack it first"));
    }
    match NOT_TABLES.iter().find(|(signature, _)| start.starts_with(signature)) {
        Some((_, advice)) => Err(Unusable::because(*advice)),
        None => Ok(()),
    }
}

/// `start` is the first lines that are not empty.
pub fn refuse_by_lines(start: &[String]) -> Result<(), Unusable> {
    refuse_nvidia_screens(start)?;
    Err(Unusable::because(match start.first().map(|line| line.to_lowercase()) {
        None => "The file is empty",
        Some(line) if ["<?xml", "<html", "<!doctype", "<table"].iter().any(|tag| line.starts_with(tag)) => {
            "This is a web page or XML, whatever its name. Open it in a spreadsheet, and save it as xlsx or CSV"
        }
        Some(line) if line.starts_with("{\"") || line.starts_with("[{") || line == "{" || line == "[" => {
            "This is JSON, but neither from sacct nor the answer to a Prometheus range query. Export the table as CSV"
        }
        Some(_) => return Ok(()),
    }))
}

fn refuse_nvidia_screens(start: &[String]) -> Result<(), Unusable> {
    let is_monitor = |line: &String| {
        line.starts_with('#') && ["gpu", "sm", "enc"].iter().all(|it| line.split(' ').any(|word| word == *it))
    };
    let is_summary = |line: &String| line.starts_with("| NVIDIA-SMI") || line.starts_with("==============NVSMI");
    if start.iter().any(|line| is_summary(line) || is_monitor(line)) {
        let problem = "This is what nvidia-smi shows on a screen, and no log of it";
        return Err(Unusable::because(format!("{problem}. Record one with: {NVIDIA_SMI_COMMAND}")));
    }
    Ok(())
}
