//! The numbered lines of a text, whether they end in LF, CRLF or a bare CR.

use std::{
    io::{self, BufRead, BufReader, Read},
    mem,
};

use encoding_rs::Encoding;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::import::Unusable;

const MAX_LINE_BYTES: usize = 8 << 20;
/// The most lines that one row may run over.
const MAX_LINES: usize = 20_000;
/// How many times over a file may be read in looking ahead. Without a limit, the work could grow with its square.
const MAX_LOOKS: u64 = 8;

#[derive(Debug, Clone, Default)]
pub struct TextLine {
    pub number: u32,
    pub text: String,
    /// What ended the line before, which a quoted cell keeps.
    break_before: &'static str,
}

impl TextLine {
    /// What handling it costs, in bytes.
    fn weight(&self) -> u64 {
        self.text.len() as u64 + 64
    }
}

pub struct Lines<'a> {
    source: BufReader<DecodeReaderBytes<Box<dyn Read + 'a>, Vec<u8>>>,
    /// The lines so far in which bytes had to be replaced.
    pub garbled: usize,
    number: u32,
    after_cr: bool,
    /// Lines that were looked at too early, the next one last.
    put_back: Vec<TextLine>,
    /// The weight of the lines that may yet be put back.
    allowance: u64,
}

impl<'a> Lines<'a> {
    pub fn new(source: impl Read + 'a, encoding: &'static Encoding) -> Self {
        let text = DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(Box::new(source) as Box<dyn Read>);
        let source = BufReader::with_capacity(128 << 10, text);
        Self { source, garbled: 0, number: 0, after_cr: false, put_back: Vec::new(), allowance: 1 << 26 }
    }

    /// Reads the next line into the memory of the last. False at the end.
    pub fn next(&mut self, line: &mut TextLine) -> Result<bool, Unusable> {
        if let Some(earlier) = self.put_back.pop() {
            *line = earlier;
            return Ok(true);
        }
        line.break_before = self.finish_break()?;
        let mut bytes = mem::take(&mut line.text).into_bytes();
        bytes.clear();
        if !self.read_to_break(&mut bytes)? {
            return Ok(false);
        }
        // Joined files have a byte-order mark at the start of each part.
        if bytes.starts_with("\u{FEFF}".as_bytes()) {
            bytes.drain(..3);
        }
        self.number += 1;
        line.number = self.number;
        line.text = String::from_utf8(bytes).map_err(io::Error::other)?;
        self.garbled += usize::from(!line.text.is_ascii() && line.text.contains(char::REPLACEMENT_CHARACTER));
        self.allowance += MAX_LOOKS * line.weight();
        Ok(true)
    }

    /// Appends the next line to a row's text and to the lines `joined` to it. Returns where it starts in the text, or
    /// none if the file or the room of a row has run out.
    pub fn join_next(&mut self, text: &mut String, joined: &mut Vec<TextLine>) -> Result<Option<usize>, Unusable> {
        let mut line = TextLine::default();
        if text.len() > MAX_LINE_BYTES || joined.len() == MAX_LINES || !self.next(&mut line)? {
            return Ok(None);
        }
        let start = text.len();
        text.extend([line.break_before, &line.text]);
        joined.push(line);
        Ok(Some(start))
    }

    pub fn put_back(&mut self, lines: Vec<TextLine>) -> Result<(), Unusable> {
        let left = self.allowance.checked_sub(lines.iter().map(TextLine::weight).sum());
        self.allowance = left.ok_or_else(|| {
            Unusable::because(format!("Too many rows up to line {} are cut short, so this is no table", self.number))
        })?;
        self.put_back.extend(lines.into_iter().rev());
        Ok(())
    }

    fn finish_break(&mut self) -> Result<&'static str, Unusable> {
        if !mem::take(&mut self.after_cr) {
            return Ok("\n");
        }
        let has_lf = self.source.fill_buf()?.first() == Some(&b'\n');
        self.source.consume(has_lf.into());
        Ok(if has_lf { "\r\n" } else { "\r" })
    }

    fn read_to_break(&mut self, bytes: &mut Vec<u8>) -> Result<bool, Unusable> {
        loop {
            let ahead = self.source.fill_buf()?;
            let end = memchr::memchr2(b'\n', b'\r', ahead);
            if bytes.len() + end.unwrap_or(ahead.len()) > MAX_LINE_BYTES {
                let line = self.number + 1;
                let most = MAX_LINE_BYTES >> 20;
                return Err(Unusable::because(format!("Line {line} is longer than {most} MB, so this is no table")));
            }
            if let Some(at) = end {
                bytes.extend_from_slice(&ahead[..at]);
                self.after_cr = ahead[at] == b'\r';
                self.source.consume(at + 1);
                return Ok(true);
            }
            let length = ahead.len();
            if length == 0 {
                return Ok(!bytes.is_empty());
            }
            bytes.extend_from_slice(ahead);
            self.source.consume(length);
        }
    }
}
