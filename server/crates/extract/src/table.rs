//! Describes CSV and TSV. Their text is copied as it is, so a wrong guess here can't change it.

use std::collections::HashMap;
use std::io::Read;

use csv::{ByteRecord, Reader, ReaderBuilder};

use crate::error::damaged;
use crate::header::Rows;
use crate::source::Source;
use crate::{Error, plain};

/// Rarer ones come first and win a tie, since cells often hold commas.
const DELIMITERS: [u8; 4] = *b"\t;,|";
const SAMPLE_ROWS: usize = 200;
/// A longer row is most likely the rest of the file, after a quote that was never closed.
const MAX_ROW_BYTES: u64 = 4 << 20;

/// The delimiter that splits most rows alike. A file not named as a table must be split alike in every row.
pub fn delimiter(sample: &[u8], extension: &str) -> Option<u8> {
    let named = matches!(extension, "csv" | "tsv");
    let scores = DELIMITERS.into_iter().filter_map(|delimiter| {
        let rows: Vec<_> = reader(sample, delimiter).into_byte_records().flatten().take(SAMPLE_ROWS).collect();
        let mut widths = HashMap::<usize, usize>::new();
        for row in rows.iter().filter(|row| row.len() > 1) {
            *widths.entry(row.len()).or_default() += 1;
        }
        let alike = widths.into_values().max()?;
        // Prose has a space after its commas, and code starts with its tabs or ends with its semicolons.
        let bare = |row: &ByteRecord| row.iter().all(|cell| !cell.starts_with(b" "));
        let plainly =
            alike > 2 && alike == rows.len() && rows.iter().all(bare) && !rows[0].iter().any(<[u8]>::is_empty);
        (plainly || named && alike * 4 > rows.len()).then_some((delimiter, alike))
    });
    let best = scores.rev().max_by_key(|&(_, alike)| alike).map(|(delimiter, _)| delimiter);
    best.or(named.then_some(if extension == "tsv" { b'\t' } else { b',' }))
}

pub fn describe(source: &mut dyn Source, delimiter: u8, lines: &str) -> Result<String, Error> {
    let label = match delimiter {
        b'\t' => "TSV",
        b';' => "CSV with semicolons",
        b'|' => "CSV with vertical bars",
        _ => "CSV",
    };
    source.rewind()?;
    // The line after the text shows whether the last quote was closed: if not, it becomes part of a cell.
    let mut reader = reader(plain::decode(source).chain(&b"\n\0"[..]).take(MAX_ROW_BYTES), delimiter);
    let (mut row, mut rows, mut closed) = (ByteRecord::new(), Rows::default(), false);
    while reader.read_byte_record(&mut row).map_err(damaged)? {
        closed = row.as_slice() == b"\0";
        if reader.get_ref().limit() == 0 {
            break;
        }
        reader.get_mut().set_limit(MAX_ROW_BYTES);
        if !closed {
            rows.add(row.iter());
        }
    }
    Ok(if closed { format!("{label}, {}", rows.describe()) } else { format!("{label}, {lines}") })
}

fn reader<R: Read>(text: R, delimiter: u8) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}
