//! Files that are text already.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;

use crate::limits::MAX_PLAIN_TEXT_BYTES;
use crate::output::Output;
use crate::source::{Source, first_bytes};
use crate::wording::count;
use crate::{Error, Kind, table};

const PIECE_BYTES: u64 = 64 << 10;
const SAMPLE_BYTES: u64 = 256 << 10;

/// The file as UTF-8 without a byte-order mark.
pub fn decode(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// Text has few control characters, if any. A tenth of random bytes are such.
pub fn is_text(start: &[u8]) -> bool {
    let start = first_bytes(decode(start), u64::MAX).unwrap_or_default();
    let controls = start.iter().filter(|byte| matches!(byte, 0..=6 | 14..=26 | 28..=31)).count();
    controls <= 1 + start.len() / 50
}

pub fn read(source: &mut dyn Source, extension: &str, out: &mut Output) -> Result<(Kind, String), Error> {
    out.set_limit(MAX_PLAIN_TEXT_BYTES);
    copy(source, out)?;
    if out.bytes() == 0 {
        return Ok((Kind::Text, "empty file".into()));
    }
    source.rewind()?;
    let sample = first_bytes(decode(&mut *source), SAMPLE_BYTES)?;
    let lines = count(out.lines(), "line");
    let label = match extension {
        _ if is_json(&sample) => "JSON",
        _ if sample.starts_with(b"<?xml") => "XML",
        "csv" | "tsv" | "txt" | "xls" | "" => match table::delimiter(&sample, extension) {
            Some(delimiter) => return Ok((Kind::Table, table::describe(source, delimiter, &lines)?)),
            None => "text",
        },
        "json" | "jsonl" | "ndjson" => "text that is not valid JSON",
        "xml" => "XML",
        "yaml" | "yml" => "YAML",
        "md" | "markdown" => "Markdown",
        "html" | "htm" => "HTML",
        _ => "text",
    };
    Ok((Kind::Text, format!("{label}, {lines}")))
}

pub fn copy(file: &mut dyn Read, out: &mut Output) -> Result<(), Error> {
    let lines_before = out.ended_lines();
    let mut file = decode(file);
    let mut piece = Vec::new();
    while !out.is_cut() {
        let ended = (&mut file).take(PIECE_BYTES).read_to_end(&mut piece)? == 0;
        let valid = match std::str::from_utf8(&piece) {
            Ok(text) => text,
            Err(error) => piece[..error.valid_up_to()].utf8_chunks().next().map_or("", |chunk| chunk.valid()),
        };
        out.push(valid)?;
        piece.drain(..valid.len());
        // Up to three bytes may begin a character that the next piece ends.
        if piece.len() > if ended { 0 } else { 3 } {
            return Err(Error::Encoding { line: out.ended_lines() - lines_before + 1 });
        }
        if ended {
            break;
        }
    }
    Ok(())
}

/// One object or array, or one on each line, as far as the sample goes.
fn is_json(sample: &[u8]) -> bool {
    let mut values = serde_json::Deserializer::from_slice(sample).into_iter::<IgnoredAny>();
    matches!(sample.trim_ascii_start(), [b'{' | b'[', ..])
        && values.find_map(Result::err).is_none_or(|error| error.is_eof() && sample.len() as u64 == SAMPLE_BYTES)
}
