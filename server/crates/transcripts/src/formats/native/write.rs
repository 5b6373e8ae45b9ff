//! Each function appends one record. A file is `begin`, any number of the others, then `end`.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::VERSION;
use crate::{Annotation, Details, Message};

const PIECE_BYTES: usize = 3 << 18;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Record<'a> {
    Conversation {
        cothread: u32,
        id: &'a str,
        title: Option<&'a str>,
        #[serde(flatten)]
        details: &'a Details,
    },
    File {
        id: &'a str,
        data: String,
    },
    Message(&'a Message),
    Annotation(&'a Annotation),
}

fn append(out: &mut Vec<u8>, before: &str, record: &Record) {
    out.extend_from_slice(before.as_bytes());
    serde_json::to_writer(out, record).expect("records have only strings as keys");
}

pub fn begin(out: &mut Vec<u8>, id: &str, title: Option<&str>, details: &Details) {
    append(out, "[\n", &Record::Conversation { cothread: VERSION, id, title, details });
}

/// The next bytes of a file. All of a file comes together, before the message that lists it.
pub fn file(out: &mut Vec<u8>, id: &str, bytes: &[u8]) {
    for piece in bytes.chunks(PIECE_BYTES).chain(bytes.is_empty().then_some(bytes)) {
        append(out, ",\n", &Record::File { id, data: BASE64_STANDARD.encode(piece) });
    }
}

pub fn message(out: &mut Vec<u8>, message: &Message) {
    append(out, ",\n", &Record::Message(message));
}

pub fn annotation(out: &mut Vec<u8>, annotation: &Annotation) {
    append(out, ",\n", &Record::Annotation(annotation));
}

pub fn end(out: &mut Vec<u8>) {
    out.extend_from_slice(b"\n]\n");
}
