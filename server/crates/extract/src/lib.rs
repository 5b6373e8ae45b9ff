//! Turns an attached file into text, in a child process with limits on memory and time. See `docs/files.md`.

mod archive;
mod child;
mod error;
mod header;
mod kinds;
mod limits;
mod office;
mod output;
mod parent;
mod pdf;
mod picture;
mod plain;
mod source;
mod table;
mod wording;

use serde::{Deserialize, Serialize};

pub use child::inside;
pub use error::Error;
pub use limits::MAX_FILE_BYTES;
pub use parent::{extract, extract_within, picture_for_model};
pub use picture::image_type;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extracted {
    pub kind: Kind,
    /// One line for the model and for people. It may quote the file, as with a table's columns.
    pub about: String,
    pub text_bytes: u64,
    /// The text reached its limit, and the rest of the file is left out.
    pub cut: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Text,
    Table,
    Pdf,
    Document,
    Sheet,
    Slides,
    Image,
    Archive,
    Other,
}
