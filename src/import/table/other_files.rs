//! Files that hold no table, each refused with what to send instead.

use crate::import::Unusable;

pub const NVIDIA_SMI_COMMAND: &str =
    "nvidia-smi --query-gpu=timestamp,index,utilization.gpu,memory.used --format=csv -l 60";

/// Only kinds with a long signature are refused: a table that starts with `BMW` looks like a bitmap.
pub fn refuse_by_bytes(start: &[u8]) -> Result<(), Unusable> {
    Err(Unusable::because(match (infer::get(start).map(|kind| kind.extension()), start) {
        (Some("gz"), _) => "This file is compressed with gzip. Unpack it first",
        (Some("xz"), _) => "This file is compressed with xz. Unpack it first",
        (Some("zst"), _) => "This file is compressed with Zstandard. Unpack it first",
        (Some("bz2"), _) => "This file is compressed with bzip2. Unpack it first",
        (Some("7z"), _) => "This is a 7-Zip archive. Unpack it first",
        (Some("rar"), _) => "This is a RAR archive. Unpack it first",
        (Some("tar"), _) => "This is a tar archive. Unpack it first",
        (Some("pdf"), _) => "This is a PDF. Export the table as CSV or as a workbook",
        (Some("png" | "jpg" | "tif" | "heif"), _) => "This is a picture. Export the table as CSV or as a workbook",
        (_, [b'P', b'A', b'R', b'1', ..]) => "This is a Parquet file. Export the same data as CSV",
        (_, [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..]) => "This text is in UTF-32. Save it as UTF-8",
        _ => return Ok(()),
    }))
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
