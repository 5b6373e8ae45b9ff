use serde::{Deserialize, Serialize};

use crate::limits::{MAX_ENTRIES, MAX_FILE_BYTES, MAX_PIXELS, MAX_UNPACKED_BYTES};
use crate::wording::grouped;

/// Why a file has no text, in sentences for the person who attached it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    #[error("The file is encrypted. Save a copy with no password and attach that.")]
    Encrypted,
    #[error("The file is damaged or incomplete. Save or download it again.")]
    Damaged,
    #[error("The file is not UTF-8 text (see line {line}). Save it as UTF-8 and attach it again.")]
    Encoding { line: u64 },
    #[error("The archive is compressed by a method that can't be read. Make it again as a standard zip.")]
    Compression,
    #[error("Reading the file took too long. Split it into smaller files.")]
    TooSlow,
    #[error("Reading the file took too much memory. Split it into smaller files.")]
    OutOfMemory,
    #[error("The file is larger than {} MiB. Split it into smaller files.", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("The file unpacks to more than {} GiB. Attach only the parts that you need.", MAX_UNPACKED_BYTES >> 30)]
    UnpacksTooLarge,
    #[error("The file holds more than {} entries. Attach only the parts that you need.", grouped(MAX_ENTRIES))]
    TooManyEntries,
    #[error("The image has more than {} million pixels. Scale it down and attach it again.", MAX_PIXELS / 1_000_000)]
    TooManyPixels,
    #[error("The file is not a PNG, JPEG, GIF or WebP image. Save it as one of those.")]
    NotPicture,
    #[error("The server could not read the file: {0}.")]
    System(String),
}

impl Error {
    pub(crate) fn system(cause: impl std::fmt::Display) -> Self {
        Self::System(cause.to_string())
    }
}

/// For errors met in reading. Only the system's carry a code; the rest come from decoders.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ if error.raw_os_error().is_some() => Self::system(error),
            _ => Self::Damaged,
        }
    }
}

pub(crate) fn damaged<Cause>(_: Cause) -> Error {
    Error::Damaged
}
