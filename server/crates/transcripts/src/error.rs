//! Why a whole file was refused.

use std::io;

use crate::archive::{Damage, Excess};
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

    /// Whether the file is an archive that is past a limit.
    pub fn is_too_large(&self) -> bool {
        matches!(self.0, Cause::TooLarge(_))
    }

    /// Whether there is nothing in the file yet: it is empty, or a transcript with no message so far.
    pub fn is_empty(&self) -> bool {
        matches!(self.0, Cause::Empty | Cause::NoMessageYet | Cause::HalfALine(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("The file could not be read: {0}. Try again.")]
    Io(io::Error),
    #[error("The reading was stopped.")]
    Stopped,
    #[error("The file is empty. Export the conversations again and choose the new file.")]
    Empty,
    #[error("The transcript has no messages yet.")]
    NoMessageYet,
    #[error("The archive is too large to import. {0} Unpack it and import its files in smaller groups.")]
    TooLarge(#[from] Excess),
    #[error("The zip archive is damaged, or was cut off before its end. Download it again.")]
    BrokenArchive,
    #[error(
        "The archive has no .json or .jsonl file in a format that is recognised. Choose the archive that the export gave you."
    )]
    NoExportInArchive,
    #[error("Nothing in the archive can be imported. The first problem is in {0}. {1}")]
    Entry(String, Box<Cause>),
    #[error(transparent)]
    Damaged(Damage),
    #[error("The file is in version {0} of Cothread's format, which is newer than this server. Upgrade Cothread.")]
    NewerVersion(f64),
    #[error("The file is not UTF-8 text at {0}. If it is a chat export, save it as UTF-8 and import it again.")]
    NotUtf8(Position),
    #[error("The file is not valid JSON at {at}: {fault}. Correct it there, or export it again.")]
    Syntax { at: Position, fault: String },
    #[error("The file ends at {0}, in the middle of its JSON. It may have been cut off: download it again.")]
    CutOff(Position),
    #[error("The file ends at {0}, in the middle of its first line. It is still being written, or was cut off.")]
    HalfALine(Position),
    #[error("Nothing in the file can be imported. The first problem is on line {line}. {reason}")]
    NothingReadable { line: u64, reason: String },
    #[error(
        "The file's format is not recognised. Choose an export from Cothread, ChatGPT, Claude.ai, Open WebUI or \
         LibreChat, a ShareGPT file, a Claude Code or Codex transcript, or a JSON Lines file with \"conversation\", \
         \"author\" and \"text\" on each line."
    )]
    UnknownFormat,
}

impl Cause {
    /// The outer error is one that concerns the whole archive, and not only the entry where it was met.
    pub fn of_one_entry(self) -> Result<Self, Self> {
        if matches!(self, Self::Io(_) | Self::TooLarge(_)) { Err(self) } else { Ok(self) }
    }
}

impl From<io::Error> for Cause {
    fn from(error: io::Error) -> Self {
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(Damage::Overrun) => Excess::Overrun.into(),
            Some(damage) => Self::Damaged(*damage),
            None => Self::Io(error),
        }
    }
}
