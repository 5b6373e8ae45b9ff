//! Moves through a file's text, keeping the line and column, and finds where a value or a line ends.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr2, memchr2_iter};

use crate::MAX_RECORD_BYTES;

const BUFFER_BYTES: usize = 64 << 10;

/// The file as UTF-8 without a byte-order mark.
pub fn decode<'a>(file: &'a mut dyn Read, bytes_read: &'a Cell<u64>) -> Box<dyn Read + 'a> {
    Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(Counted { file, bytes_read }))
}

struct Counted<'a, R> {
    file: R,
    bytes_read: &'a Cell<u64>,
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.bytes_read.update(|total| total + count as u64);
        Ok(count)
    }
}

/// A place as an editor shows it: columns count characters, and CRLF is one line end.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub line: u64,
    pub column: u64,
    after_carriage_return: bool,
}

impl Position {
    #[must_use]
    pub fn after(mut self, text: &[u8]) -> Self {
        let Some(&last) = text.last() else { return self };
        let mut line_start = 0;
        for at in memchr2_iter(b'\n', b'\r', text) {
            let follows_return = if at == 0 { self.after_carriage_return } else { text[at - 1] == b'\r' };
            self.line += u64::from(text[at] == b'\r' || !follows_return);
            self.column = 1;
            line_start = at + 1;
        }
        let starts_character = |byte: &&u8| **byte & 0xC0 != 0x80;
        self.column += text[line_start..].iter().filter(starts_character).count() as u64;
        self.after_carriage_return = last == b'\r';
        self
    }
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}, column {}", self.line, self.column)
    }
}

pub struct Scanner<'a> {
    text: BufReader<Box<dyn Read + 'a>>,
    pub position: Position,
}

impl<'a> Scanner<'a> {
    pub fn new(text: Box<dyn Read + 'a>) -> Self {
        let position = Position { line: 1, column: 1, after_carriage_return: false };
        Self { text: BufReader::with_capacity(BUFFER_BYTES, text), position }
    }

    /// Passes over white space and looks at the byte after it.
    pub fn peek(&mut self) -> io::Result<Option<u8>> {
        self.scan(None, |chunk| chunk.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r')))?;
        Ok(self.text.fill_buf()?.first().copied())
    }

    pub fn skip(&mut self, mut count: usize) -> io::Result<()> {
        self.scan(None, |chunk| {
            let end = (count <= chunk.len()).then_some(count);
            count = count.saturating_sub(chunk.len());
            end
        })
    }

    pub fn take_line(&mut self, into: &mut Vec<u8>) -> io::Result<()> {
        self.scan(Some(into), |chunk| memchr2(b'\n', b'\r', chunk))
    }

    /// Takes one value by its brackets and quotes alone.
    pub fn take_value(&mut self, into: &mut Vec<u8>) -> io::Result<()> {
        let mut brackets = Brackets::default();
        self.scan(Some(into), |chunk| brackets.find_end(chunk))
    }

    /// Consumes text up to where `find_end` says, keeping at most one byte more than a record may have.
    fn scan(
        &mut self,
        mut into: Option<&mut Vec<u8>>,
        mut find_end: impl FnMut(&[u8]) -> Option<usize>,
    ) -> io::Result<()> {
        loop {
            let chunk = self.text.fill_buf()?;
            let end = if chunk.is_empty() { Some(0) } else { find_end(chunk) };
            let length = end.unwrap_or(chunk.len());
            if let Some(kept) = &mut into {
                kept.extend_from_slice(&chunk[..length.min(MAX_RECORD_BYTES + 1 - kept.len())]);
            }
            self.position = self.position.after(&chunk[..length]);
            self.text.consume(length);
            if end.is_some() {
                return Ok(());
            }
        }
    }
}

#[derive(Default)]
struct Brackets {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Brackets {
    fn find_end(&mut self, chunk: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < chunk.len() {
            if self.escaped {
                self.escaped = false;
            } else if self.in_string {
                at += memchr2(b'"', b'\\', &chunk[at..])?;
                self.escaped = chunk[at] == b'\\';
                self.in_string = self.escaped;
            } else {
                match chunk[at] {
                    b'"' => self.in_string = true,
                    b'{' | b'[' => self.depth += 1,
                    b',' | b'}' | b']' if self.depth == 0 => return Some(at),
                    b'}' | b']' if self.depth == 1 => return Some(at + 1),
                    b'}' | b']' => self.depth -= 1,
                    _ => {}
                }
            }
            at += 1;
        }
        None
    }
}
