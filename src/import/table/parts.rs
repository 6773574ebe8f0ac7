//! The tables inside a file that may be compressed with gzip or be a zip archive. They are unpacked as they are read.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    rc::Rc,
};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::{
    MAX_TEXT_BYTES, MAX_WORKBOOK_BYTES, ReadSeek,
    workbook::{Packed, ZIP},
};
use crate::{domain::text::one_line, import::Unusable};

const GZIP: &[u8] = b"\x1F\x8B";
/// The most that the format can achieve.
const MAX_GZIP_RATIO: u64 = 1_032;
pub const MAX_PARTS: usize = 200;
/// The list of an archive's members is held in memory.
const MAX_DIRECTORY_BYTES: u64 = 2 << 20;

/// Where one table is in a file, and how to get at its bytes.
#[derive(Clone)]
pub struct Part {
    pub name: String,
    /// Unpacked.
    pub size: u64,
    /// A temporary copy of the archive within an archive that holds it.
    inner_archive: Option<Rc<File>>,
    member: Option<usize>,
    is_gzip: bool,
}

impl Part {
    /// A file as it is.
    pub fn whole(name: &str, source: &mut dyn ReadSeek) -> io::Result<Self> {
        let size = source.seek(SeekFrom::End(0))?;
        Ok(Self { name: one_line(name, 200), size, inner_archive: None, member: None, is_gzip: false })
    }

    /// Everything is unpacked once and counted, so that too large a file is refused before any row takes memory.
    pub fn list(name: &str, source: &mut dyn ReadSeek) -> Result<Vec<Self>, Unusable> {
        let mut listing = Listing { parts: Vec::new(), bytes_left: MAX_TEXT_BYTES };
        listing.add_file(Self::whole(name, source)?, source)?;
        Ok(listing.parts)
    }

    /// Gives `work` the unpacked bytes, from their start.
    pub(super) fn read<T>(
        &self,
        source: &mut dyn ReadSeek,
        work: impl FnOnce(&mut dyn Read) -> Result<T, Unusable>,
    ) -> Result<T, Unusable> {
        let mut inner_archive = self.inner_archive.as_deref();
        let source: &mut dyn ReadSeek = match &mut inner_archive {
            Some(file) => file,
            None => source,
        };
        source.rewind()?;
        let unpack = |mut bytes: &mut dyn Read| match self.is_gzip {
            true => work(&mut MultiGzDecoder::new(bytes)),
            false => work(&mut bytes),
        };
        match self.member {
            Some(index) => unpack(&mut ZipArchive::new(source).map_err(damaged)?.by_index(index).map_err(damaged)?),
            None => unpack(source),
        }
    }

    pub fn first_bytes(&self, source: &mut dyn ReadSeek, most: u64) -> Result<Vec<u8>, Unusable> {
        self.read(source, |bytes| {
            let mut start = Vec::new();
            bytes.take(most).read_to_end(&mut start)?;
            Ok(start)
        })
    }
}

struct Listing {
    parts: Vec<Part>,
    bytes_left: u64,
}

impl Listing {
    fn add_file(&mut self, file: Part, source: &mut dyn ReadSeek) -> Result<(), Unusable> {
        let start = file.first_bytes(source, 4)?;
        if start.starts_with(GZIP) {
            check_stated_size(&file, source)?;
            return self.add_packed(Part { is_gzip: true, ..file }, source);
        }
        let members = if start == ZIP { members(&file, source)? } else { None };
        match members {
            Some(members) => members.into_iter().try_for_each(|member| self.add_member(member, source)),
            None => self.push(file),
        }
    }

    fn add_member(&mut self, member: Part, source: &mut dyn ReadSeek) -> Result<(), Unusable> {
        let start = member.first_bytes(source, 4)?;
        if start != ZIP || member.inner_archive.is_some() {
            return self.add_packed(Part { is_gzip: start.starts_with(GZIP), ..member }, source);
        }
        // An archive is read from its end, which a stream cannot do.
        let mut copy = tempfile::tempfile()?;
        let size = self.unpack(&member, source, &mut copy)?;
        let copy = Rc::new(copy);
        self.add_file(Part { size, inner_archive: Some(copy.clone()), member: None, ..member }, &mut &*copy)
    }

    fn add_packed(&mut self, part: Part, source: &mut dyn ReadSeek) -> Result<(), Unusable> {
        let size = self.unpack(&part, source, &mut io::sink())?;
        self.push(Part { size, ..part })
    }

    fn unpack(&mut self, part: &Part, source: &mut dyn ReadSeek, to: &mut dyn io::Write) -> Result<u64, Unusable> {
        let size = part.read(source, |bytes| {
            let mut bytes = io::BufReader::with_capacity(256 << 10, bytes.take(self.bytes_left + 1));
            io::copy(&mut bytes, to).map_err(damaged)
        })?;
        self.bytes_left = self.bytes_left.checked_sub(size).ok_or_else(too_large)?;
        Ok(size)
    }

    fn push(&mut self, part: Part) -> Result<(), Unusable> {
        self.parts.push(part);
        if self.parts.len() > MAX_PARTS { Err(too_many()) } else { Ok(()) }
    }
}

/// A gzip file ends with its unpacked size. It can understate, and in a file that is cut short it is any four bytes.
fn check_stated_size(file: &Part, source: &mut dyn ReadSeek) -> Result<(), Unusable> {
    let mut trailer = [0; 4];
    source.seek(SeekFrom::Start(file.size.saturating_sub(4)))?;
    source.read_exact(&mut trailer).map_err(damaged)?;
    let stated = u64::from(u32::from_le_bytes(trailer));
    if stated > MAX_TEXT_BYTES && stated / MAX_GZIP_RATIO <= file.size {
        return Err(Unusable::because(format!("{}, unless the download was cut short", too_large())));
    }
    Ok(())
}

/// None for a workbook, and for what may be a damaged one: the reader of workbooks says what is wrong with it.
fn members(file: &Part, source: &mut dyn ReadSeek) -> Result<Option<Vec<Part>>, Unusable> {
    let archive = match ZipArchive::new(Metered { source, bytes_left: MAX_DIRECTORY_BYTES }) {
        Ok(archive) => archive,
        Err(_) if file.size <= MAX_WORKBOOK_BYTES => return Ok(None),
        Err(_) => {
            return Err(Unusable::because(format!(
                "This zip archive is damaged, cut short or holds too many files. If it is a workbook, it may be at \
                 most {} MB",
                MAX_WORKBOOK_BYTES >> 20
            )));
        }
    };
    if Packed::of(&archive).is_some() {
        return Ok(None);
    }
    if archive.decompressed_size().is_some_and(|size| size > MAX_TEXT_BYTES.into()) {
        return Err(too_large());
    }
    // Folders, and the hidden files that macOS adds, are nothing that the sender knows of.
    let is_file = |name: &str| name.rsplit('/').next().is_some_and(|last| !last.is_empty() && !last.starts_with('.'));
    let members: Vec<_> = (0..archive.len())
        .filter_map(|index| Some((index, archive.name_for_index(index)?.ok()?)))
        .filter(|(_, name)| is_file(name))
        .map(|(index, name)| Part { name: one_line(&name, 200), member: Some(index), ..file.clone() })
        .collect();
    match members.len() {
        0 => Err(Unusable::because("This zip archive holds no files")),
        1..=MAX_PARTS => Ok(Some(members)),
        _ => Err(too_many()),
    }
}

/// Fails once it has given out so many bytes, wherever they were.
struct Metered<'a> {
    source: &'a mut dyn ReadSeek,
    bytes_left: u64,
}

impl Read for Metered<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        self.bytes_left = self.bytes_left.checked_sub(read as u64).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(read)
    }
}

impl Seek for Metered<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.source.seek(to)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Unusable {
    Unusable::because(format!(
        "This gzip or zip file cannot be unpacked ({cause}). Download it again, or remove its password"
    ))
}

fn too_large() -> Unusable {
    let most = MAX_TEXT_BYTES >> 20;
    Unusable::because(format!("This unpacks to more than {most} MB, which is the most. Export a shorter period"))
}

fn too_many() -> Unusable {
    Unusable::because(format!("An archive may hold at most {MAX_PARTS} files"))
}
