//! The numbered lines of a text, whether they end in LF, CRLF or a bare CR.

use std::io::Read;

use encoding_rs::{Decoder, Encoding};

use crate::import::Unusable;

const CHUNK_BYTES: u64 = 64 << 10;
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

pub struct TextLines<'a> {
    source: Box<dyn Read + 'a>,
    /// None once the source has ended.
    decoder: Option<Decoder>,
    /// The last chunk, as it was read and as text, and how much of the text has been given out.
    bytes: Vec<u8>,
    text: String,
    position: usize,
    has_replaced_bytes: bool,
    /// The lines so far in which bytes had to be replaced.
    pub garbled: usize,
    number: u32,
    after_cr: bool,
    /// Lines that were looked at too early, the next one last.
    put_back: Vec<TextLine>,
    /// The weight of the lines that may yet be put back.
    allowance: u64,
}

impl<'a> TextLines<'a> {
    pub fn new(source: impl Read + 'a, encoding: &'static Encoding) -> Self {
        Self {
            source: Box::new(source),
            decoder: Some(encoding.new_decoder()),
            bytes: Vec::new(),
            text: String::new(),
            position: 0,
            has_replaced_bytes: false,
            garbled: 0,
            number: 0,
            after_cr: false,
            put_back: Vec::new(),
            allowance: 1 << 26,
        }
    }

    /// Reads the next line into the memory of the last. False at the end.
    pub fn next(&mut self, line: &mut TextLine) -> Result<bool, Unusable> {
        if let Some(earlier) = self.put_back.pop() {
            *line = earlier;
            return Ok(true);
        }
        line.break_before = self.finish_break()?;
        line.text.clear();
        if !self.read_to_break(&mut line.text)? {
            return Ok(false);
        }
        // Joined files have a byte-order mark at the start of each part.
        if line.text.starts_with('\u{FEFF}') {
            line.text.remove(0);
        }
        self.number += 1;
        line.number = self.number;
        self.garbled += usize::from(self.has_replaced_bytes && line.text.contains(char::REPLACEMENT_CHARACTER));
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

    /// The text that has not been given out yet. Empty at the end.
    fn ahead(&mut self) -> Result<&str, Unusable> {
        while self.position == self.text.len()
            && let Some(decoder) = &mut self.decoder
        {
            self.bytes.clear();
            let is_last = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.bytes)? == 0;
            self.text.clear();
            self.text.reserve(decoder.max_utf8_buffer_length(self.bytes.len()).unwrap_or_default());
            let (_, _, has_replaced_bytes) = decoder.decode_to_string(&self.bytes, &mut self.text, is_last);
            self.has_replaced_bytes |= has_replaced_bytes;
            self.position = 0;
            self.decoder.take_if(|_| is_last);
        }
        Ok(&self.text[self.position..])
    }

    fn finish_break(&mut self) -> Result<&'static str, Unusable> {
        if !std::mem::take(&mut self.after_cr) {
            return Ok("\n");
        }
        let has_lf = self.ahead()?.starts_with('\n');
        self.position += usize::from(has_lf);
        Ok(if has_lf { "\r\n" } else { "\r" })
    }

    fn read_to_break(&mut self, text: &mut String) -> Result<bool, Unusable> {
        loop {
            let ahead = self.ahead()?;
            let end = memchr::memchr2(b'\n', b'\r', ahead.as_bytes());
            let length = end.unwrap_or(ahead.len());
            text.push_str(&ahead[..length]);
            self.after_cr = ahead[length..].starts_with('\r');
            self.position += length + usize::from(end.is_some());
            if text.len() > MAX_LINE_BYTES {
                let (line, most) = (self.number + 1, MAX_LINE_BYTES >> 20);
                return Err(Unusable::because(format!("Line {line} is longer than {most} MB, so this is no table")));
            }
            if end.is_some() || length == 0 {
                return Ok(end.is_some() || !text.is_empty());
            }
        }
    }
}
