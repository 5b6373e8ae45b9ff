//! The formats that can be read, and the first pass over a file, which checks it and picks one.

use std::cell::Cell;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use crate::error::Cause;
use crate::item::Emit;
use crate::json::{Fields, Flaw, Layout, Opening, Record, Records};
use crate::{chatgpt, plain};

#[derive(Clone, Copy)]
pub enum Format {
    ChatGpt,
    Plain,
}

/// Turns one format's records into items.
pub trait Reader {
    fn record(&mut self, record: Record, emit: Emit) -> ControlFlow<()>;

    /// Yields whatever was held back.
    fn finish(&mut self, _emit: Emit) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl Format {
    pub fn reader(self) -> Box<dyn Reader> {
        match self {
            Self::ChatGpt => Box::<chatgpt::ChatGpt>::default(),
            Self::Plain => Box::<plain::Plain>::default(),
        }
    }

    /// The format of a record, or why a record that is meant to be in a known format cannot be read.
    fn of(json: &str) -> Option<Result<Self, String>> {
        let fields = Fields::parse(json)?;
        if chatgpt::recognises(&fields) {
            Some(Ok(Self::ChatGpt))
        } else if plain::recognises(&fields) {
            Some(plain::check(&fields).map(|()| Self::Plain))
        } else {
            None
        }
    }
}

pub fn check(file: &mut (impl Read + Seek)) -> Result<(Format, Layout), Cause> {
    let opening = Opening::of(file)?;
    // Clean JSON Lines is also a run of JSON values. Reading it as one lets any of its objects span lines.
    match check_as(file, opening.values()) {
        Err(Cause::Syntax { .. } | Cause::CutOff(_)) if opening.may_be_lines => check_as(file, opening.lines()),
        outcome => outcome,
    }
}

fn check_as(file: &mut (impl Read + Seek), layout: Layout) -> Result<(Format, Layout), Cause> {
    let bytes_read = Cell::new(0);
    let mut records = Records::open(file, layout, &bytes_read)?;
    let (mut format, mut first_problem, mut empty) = (None, None, true);
    while let Some(Record { line, json }) = records.next()? {
        empty = false;
        if format.is_some() {
            continue;
        }
        let problem = match json.map(Format::of) {
            Ok(Some(Ok(found))) => {
                format = Some(found);
                continue;
            }
            Ok(None) | Err(Flaw::NotJson) => continue,
            Ok(Some(Err(reason))) => Cause::NothingReadable { line, reason },
            Err(Flaw::Syntax { at, fault }) => Cause::Syntax { at, fault },
            Err(Flaw::Unfinished(at)) if records.at_end()? => Cause::CutOff(at),
            Err(flaw) => Cause::NothingReadable { line, reason: flaw.to_string() },
        };
        first_problem.get_or_insert(problem);
    }
    match format {
        Some(format) => Ok((format, layout)),
        None if empty => Err(Cause::Empty),
        None => Err(first_problem.unwrap_or(Cause::UnknownFormat)),
    }
}
