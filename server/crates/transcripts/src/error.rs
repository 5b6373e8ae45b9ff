//! Why a whole file was refused.

use std::io;

use crate::json::Position;

/// Displays as plain sentences for the person who chose the file: the cause, the place and what to do.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(#[from] Cause);

impl Error {
    /// Whether reading failed, rather than the file's content being at fault.
    pub fn is_io(&self) -> bool {
        matches!(self.0, Cause::Io(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("The file could not be read: {0}. Try again.")]
    Io(#[from] io::Error),
    #[error("The file is empty. Export the conversations again and choose the new file.")]
    Empty,
    #[error(
        "The file is a zip archive: unpack it and choose conversations.json (or conversations-000.json and the files \
         numbered after it, one at a time)."
    )]
    Zip,
    #[error("The file is not UTF-8 text at {0}. If it is a chat export, save it as UTF-8 and import it again.")]
    NotUtf8(Position),
    #[error("The file is not valid JSON at {at}: {fault}. Correct it there, or export it again.")]
    Syntax { at: Position, fault: String },
    #[error("The file ends at {0}, in the middle of its JSON. It may have been cut off: download it again.")]
    CutOff(Position),
    #[error("Nothing in the file can be imported. The first problem is on line {line}. {reason}")]
    NothingReadable { line: u64, reason: String },
    #[error(
        "The file's format is not recognised. Choose conversations.json from a ChatGPT export, or a JSON Lines file \
         with \"conversation\", \"author\" and \"text\" on each line."
    )]
    UnknownFormat,
}
