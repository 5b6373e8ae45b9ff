//! The first pass over a file, which checks it and picks its format.

use std::cell::Cell;

use super::transcript::Transcript;
use super::{Format, Reader, native, plain};
use crate::Content;
use crate::error::Cause;
use crate::json::{Flaw, Layout, Opening, Outline, Record, Records};
use crate::output::Output;

/// How to read a file that has been checked.
pub struct Plan {
    reader: Box<dyn Reader>,
    layout: Layout,
}

impl Plan {
    pub fn read(self, file: &Content, out: &mut Output) -> Result<(), Cause> {
        let Self { mut reader, layout } = self;
        Records::of(file, layout, &out.bytes_read.clone(), |records| {
            while let Some(record) = records.next()? {
                reader.record(record, out)?;
            }
            reader.finish(out)
        })
    }
}

pub fn check(file: &Content) -> Result<Plan, Cause> {
    let opening = Opening::of(file)?;
    let pass = |layout| Records::of(file, layout, &Cell::new(0), check_records).map(|format| (format, layout));
    // Clean JSON Lines is also a run of JSON values. Reading it as one lets any of its objects span lines.
    let (format, layout) = match pass(opening.values()) {
        Err(Cause::Syntax { .. } | Cause::CutOff(_)) if opening.may_be_lines => match pass(opening.lines()) {
            Err(Cause::CutOff(at)) if at.line == 1 => return Err(Cause::HalfALine(at)),
            outcome => outcome?,
        },
        outcome => outcome?,
    };
    let (reader, layout): (Box<dyn Reader>, _) = match format {
        Format::Native => (Box::<native::Native>::default(), layout),
        Format::Plain => (Box::<plain::Plain>::default(), layout),
        Format::Documents(reader) => (Box::new(reader), layout),
        Format::Transcript(mut survey) => {
            let layout = if opening.may_be_lines { opening.lines() } else { layout };
            Records::of(file, layout, &Cell::new(0), |records| {
                while let Some(record) = records.next()? {
                    let number = record.place.number;
                    record.outline().iter().for_each(|outline| survey.record(number, outline.root()));
                }
                Ok(())
            })?;
            let (conversation, agent) = survey.finish().ok_or(Cause::NoMessageYet)?;
            (Box::new(Transcript::new(conversation, agent)), layout)
        }
    };
    Ok(Plan { reader, layout })
}

fn check_records(records: &mut Records) -> Result<Format, Cause> {
    let format = recognise(records)?;
    // A transcript's survey checks it.
    while !matches!(format, Format::Transcript(_))
        && let Some(record) = records.next()?
    {
        if matches!(format, Format::Native) && record.json.as_ref().is_ok_and(|json| json.contains("\"cothread\"")) {
            record.outline().iter().try_for_each(|outline| native::check_version(outline.root()))?;
        }
    }
    Ok(format)
}

/// Reads on to the first record that is in a known format.
fn recognise(records: &mut Records) -> Result<Format, Cause> {
    let (mut first_problem, mut empty) = (None, true);
    while let Some(Record { place, json }) = records.next()? {
        empty = false;
        let recognised = match json.and_then(Outline::of_object) {
            Ok(outline) => Ok(native::check_version(outline.root()).map(|()| Format::of(outline.root()))?),
            Err(flaw) => Err(flaw),
        };
        let problem = match recognised {
            Ok(Some(Ok(format))) => return Ok(format),
            Ok(Some(Err(reason))) => Cause::NothingReadable { line: place.line, reason },
            Ok(None) | Err(Flaw::NotJson) => continue,
            Err(Flaw::Syntax { at, fault }) => Cause::Syntax { at, fault },
            Err(Flaw::Unfinished(at)) if records.at_end()? => Cause::CutOff(at),
            Err(flaw) => Cause::NothingReadable { line: place.line, reason: flaw.to_string() },
        };
        first_problem.get_or_insert(problem);
    }
    Err(if empty { Cause::Empty } else { first_problem.unwrap_or(Cause::UnknownFormat) })
}
