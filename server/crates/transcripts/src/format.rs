//! The formats that can be read, and the first pass over a file, which checks it and picks one.

use std::cell::Cell;

use crate::error::Cause;
use crate::json::{Flaw, Json, Layout, Opening, Outline, Record, Records};
use crate::output::Output;
use crate::{Content, chatgpt, native, plain};

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Native,
    ChatGpt,
    Plain,
}

/// Turns one format's records into items.
pub trait Reader {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause>;

    /// Yields whatever was held back.
    fn finish(&mut self, _out: &mut Output) -> Result<(), Cause> {
        Ok(())
    }
}

impl Format {
    /// The format of a record, or why a record that is meant to be in a known format cannot be read.
    fn of(record: Json) -> Option<Result<Self, String>> {
        if native::recognises(record) {
            Some(Ok(Self::Native))
        } else if chatgpt::recognises(record) {
            Some(Ok(Self::ChatGpt))
        } else if plain::recognises(record) {
            Some(plain::check(record).map(|()| Self::Plain))
        } else {
            None
        }
    }
}

/// How to read a file that has been checked.
pub struct Plan {
    format: Format,
    layout: Layout,
}

impl Plan {
    pub fn read(self, file: &Content, out: &mut Output) -> Result<(), Cause> {
        let mut reader: Box<dyn Reader> = match self.format {
            Format::Native => Box::<native::Native>::default(),
            Format::ChatGpt => Box::<chatgpt::ChatGpt>::default(),
            Format::Plain => Box::<plain::Plain>::default(),
        };
        Records::of(file, self.layout, &out.bytes_read.clone(), |records| {
            while let Some(record) = records.next()? {
                reader.record(record, out)?;
            }
            reader.finish(out)
        })
    }
}

pub fn check(file: &Content) -> Result<Plan, Cause> {
    let opening = Opening::of(file)?;
    let check_as = |layout| Ok(Plan { format: Records::of(file, layout, &Cell::new(0), check_records)?, layout });
    // Clean JSON Lines is also a run of JSON values. Reading it as one lets any of its objects span lines.
    match check_as(opening.values()) {
        Err(Cause::Syntax { .. } | Cause::CutOff(_)) if opening.may_be_lines => check_as(opening.lines()),
        outcome => outcome,
    }
}

fn check_records(records: &mut Records) -> Result<Format, Cause> {
    let (mut format, mut first_problem, mut empty) = (None, None, true);
    while let Some(Record { place, json }) = records.next()? {
        empty = false;
        let may_have_version =
            format == Some(Format::Native) && json.as_ref().is_ok_and(|json| json.contains("\"cothread\""));
        if format.is_some() && !may_have_version {
            continue;
        }
        let recognised = match json.and_then(Outline::of_object) {
            Ok(outline) => Ok(native::check_version(outline.root()).map(|()| Format::of(outline.root()))?),
            Err(flaw) => Err(flaw),
        };
        let problem = match recognised {
            Ok(Some(Ok(found))) => {
                format.get_or_insert(found);
                continue;
            }
            Ok(Some(Err(reason))) => Cause::NothingReadable { line: place.line, reason },
            Ok(None) | Err(Flaw::NotJson) => continue,
            Err(Flaw::Syntax { at, fault }) => Cause::Syntax { at, fault },
            Err(Flaw::Unfinished(at)) if records.at_end()? => Cause::CutOff(at),
            Err(flaw) => Cause::NothingReadable { line: place.line, reason: flaw.to_string() },
        };
        first_problem.get_or_insert(problem);
    }
    format.ok_or_else(|| if empty { Cause::Empty } else { first_problem.unwrap_or(Cause::UnknownFormat) })
}
