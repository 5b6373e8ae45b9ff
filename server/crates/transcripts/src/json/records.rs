//! Hands out a file's records one at a time, holding only that one in memory.

use std::cell::Cell;
use std::fmt;

use super::scanner::{Scanner, decode};
use super::syntax::{self, STRAY_COMMA};
use super::{Flaw, Layout, Outline, Position};
use crate::Content;
use crate::error::Cause;

const CODE_FENCE: &[u8] = b"```";

pub struct Record<'a> {
    pub place: Place,
    pub json: Result<&'a str, Flaw>,
}

impl<'a> Record<'a> {
    pub fn outline(self) -> Result<Outline<'a>, Flaw> {
        self.json.and_then(Outline::of_object)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    pub line: u64,
    /// It counts the file's records from 1.
    pub number: u64,
    pub shares_line: bool,
}

impl Place {
    fn advance(&mut self, line: u64) -> Self {
        *self = Self { line, number: self.number + 1, shares_line: line == self.line };
        *self
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}", self.line)?;
        if self.shares_line { write!(formatter, ", record {}", self.number) } else { Ok(()) }
    }
}

pub struct Records<'a> {
    scanner: Scanner<'a>,
    by_line: bool,
    within: Within,
    record: Vec<u8>,
    place: Place,
}

#[derive(Clone, Copy)]
enum Within {
    File,
    ArrayStart,
    ArrayAfterValue,
    ArrayAfterComma(Position),
}

impl Records<'_> {
    /// Makes one pass over the file.
    pub fn of<T>(
        file: &Content,
        layout: Layout,
        bytes_read: &Cell<u64>,
        pass: impl FnOnce(&mut Records) -> Result<T, Cause>,
    ) -> Result<T, Cause> {
        file.read(|bytes| {
            let mut scanner = Scanner::new(decode(bytes, bytes_read));
            scanner.skip(layout.heading)?;
            let (by_line, within) = (layout.by_line, Within::File);
            pass(&mut Records { scanner, by_line, within, record: Vec::new(), place: Place::default() })
        })
    }

    pub fn next(&mut self) -> Result<Option<Record<'_>>, Cause> {
        if self.by_line { self.next_line() } else { self.next_value() }
    }

    pub fn at_end(&mut self) -> Result<bool, Cause> {
        Ok(self.scanner.peek()?.is_none())
    }

    fn next_line(&mut self) -> Result<Option<Record<'_>>, Cause> {
        let start = loop {
            if self.at_end()? {
                return Ok(None);
            }
            let start = self.scanner.position;
            if !self.take_line_is_fence()? {
                break start;
            }
        };
        // People who type one object a line often separate them as in an array.
        if self.record.trim_ascii_end().ends_with(b"},") {
            self.record.truncate(self.record.trim_ascii_end().len() - 1);
        }
        let is_object = self.record.starts_with(b"{");
        let json = syntax::check(&mut self.record, start)?;
        Ok(Some(Record {
            place: self.place.advance(start.line),
            json: if is_object { json } else { Err(Flaw::NotJson) },
        }))
    }

    fn take_line_is_fence(&mut self) -> Result<bool, Cause> {
        self.record.clear();
        self.scanner.take_line(&mut self.record)?;
        Ok(self.record.trim_ascii_end() == CODE_FENCE)
    }

    fn next_value(&mut self) -> Result<Option<Record<'_>>, Cause> {
        if !self.seek_value()? {
            return Ok(None);
        }
        let start = self.scanner.position;
        self.record.clear();
        self.scanner.take_value(&mut self.record)?;
        match syntax::check(&mut self.record, start)? {
            Err(Flaw::Syntax { at, fault }) => Err(Cause::Syntax { at, fault }),
            Err(Flaw::Unfinished(at)) if self.scanner.peek()?.is_none() => Err(Cause::CutOff(at)),
            Err(Flaw::Unfinished(at)) => Err(Cause::Syntax { at, fault: "expected a value".to_owned() }),
            json => Ok(Some(Record { place: self.place.advance(start.line), json })),
        }
    }

    /// Passes the punctuation between records. False at the end of the file.
    fn seek_value(&mut self) -> Result<bool, Cause> {
        loop {
            let next = self.scanner.peek()?;
            let here = self.scanner.position;
            let wrong = |at, fault: &str| Err(Cause::Syntax { at, fault: fault.to_owned() });
            self.within = match (self.within, next) {
                (Within::File, None) => return Ok(false),
                (_, None) => return Err(Cause::CutOff(here)),
                (Within::File, Some(b'{')) => return Ok(true),
                (Within::File, Some(b'[')) => Within::ArrayStart,
                (Within::ArrayAfterValue, Some(b',')) => Within::ArrayAfterComma(here),
                (Within::ArrayStart | Within::ArrayAfterValue, Some(b']')) => Within::File,
                (Within::ArrayAfterComma(comma), Some(b']')) => return wrong(comma, STRAY_COMMA),
                (_, Some(b',')) => return wrong(here, STRAY_COMMA),
                (Within::ArrayAfterValue, _) => return wrong(here, "expected `,` or `]`"),
                (Within::File, _) if self.take_line_is_fence()? => continue,
                (Within::File, _) => return wrong(here, "text outside any object or array"),
                (Within::ArrayStart | Within::ArrayAfterComma(_), _) => {
                    self.within = Within::ArrayAfterValue;
                    return Ok(true);
                }
            };
            self.scanner.skip(1)?;
        }
    }
}
