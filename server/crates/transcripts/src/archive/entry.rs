//! One file in a zip archive. Its name is only ever a label: nothing is unpacked to a path.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::limits::{Excess, MAX_DIRECTORY_BYTES, MAX_ENTRIES};
use crate::error::Cause;
use crate::span::Span;

const SLACK_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Entry {
    archive: ZipArchive<Metered>,
    index: usize,
    pub size: u64,
    pub packed_size: u64,
}

/// Why an entry cannot be unpacked. It travels inside an `io::Error` of the kind `InvalidData`.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Damage {
    #[error("It is protected by a password. Unpack the archive and zip it again without one.")]
    Encrypted,
    #[error("It is packed by a method other than Deflate. Unpack the archive and zip it again with default settings.")]
    Method,
    #[error("It is damaged in the archive. Download the archive again.")]
    Corrupt,
    #[error("It unpacks to more than the archive says.")]
    Overrun,
}

/// The archive's files with their names, which have `/` between folders.
pub fn list(span: Span) -> Result<Vec<(String, Entry)>, Cause> {
    let mut unclaimed = span.size();
    let allowance = Arc::new(AtomicU64::new(MAX_DIRECTORY_BYTES));
    let opened = ZipArchive::new(Metered { span, allowance: allowance.clone() });
    if allowance.swap(u64::MAX, Ordering::Relaxed) == 0 || opened.as_ref().is_ok_and(|zip| zip.len() > MAX_ENTRIES) {
        return Err(Excess::Entries.into());
    }
    let archive = opened.map_err(|error| match error {
        ZipError::Io(error) if is_from_disk(&error) => Cause::Io(error),
        _ => Cause::BrokenArchive,
    })?;
    let files = (0..archive.len()).filter_map(|index| {
        let listed = archive.by_index_data(index).ok().filter(|listed| !listed.is_dir())?;
        // macOS writes UTF-8 names without saying so.
        let name = str::from_utf8(listed.name_raw()).map(Into::into).or_else(|_| listed.name()).unwrap_or_default();
        // Entries that share their bytes, or overstate them, must not seem to be packed less tightly.
        let packed_size = listed.compressed_size().min(unclaimed);
        unclaimed -= packed_size;
        let entry = Entry { archive: archive.clone(), index, size: listed.size(), packed_size };
        Some((name.replace('\\', "/"), entry))
    });
    Ok(files.collect())
}

impl Entry {
    /// What the directory alone shows to be wrong.
    pub fn obstacle(&self) -> Option<Damage> {
        let listed = self.archive.by_index_data(self.index).ok()?;
        let known = matches!(listed.compression(), CompressionMethod::Stored | CompressionMethod::Deflated);
        if listed.encrypted() { Some(Damage::Encrypted) } else { (!known).then_some(Damage::Method) }
    }

    pub fn unpack<T, E: From<io::Error>>(&self, with: impl FnOnce(&mut dyn Read) -> Result<T, E>) -> Result<T, E> {
        if let Some(damage) = self.obstacle() {
            return Err(io::Error::from(damage).into());
        }
        let mut archive = self.archive.clone();
        // The zip crate's own reader reports a false size and a damaged entry alike.
        let packed = archive.by_index_raw(self.index).map_err(|error| match error {
            ZipError::Io(error) => blame(error),
            _ => Damage::Corrupt.into(),
        })?;
        let (checksum, is_stored) = (packed.crc32(), packed.compression() == CompressionMethod::Stored);
        let bytes: Box<dyn Read> = if is_stored { Box::new(packed) } else { Box::new(DeflateDecoder::new(packed)) };
        with(&mut Exact { bytes: CrcReader::new(bytes), checksum, size: self.size, left: self.size })
    }
}

impl From<Damage> for io::Error {
    fn from(damage: Damage) -> Self {
        Self::new(io::ErrorKind::InvalidData, damage)
    }
}

fn is_from_disk(error: &io::Error) -> bool {
    error.raw_os_error().is_some()
}

fn blame(error: io::Error) -> io::Error {
    if is_from_disk(&error) { error } else { Damage::Corrupt.into() }
}

/// Holds an entry to its checksum, and to the size in the directory, on which the limits were checked.
struct Exact<R> {
    bytes: CrcReader<R>,
    checksum: u32,
    size: u64,
    left: u64,
}

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer).map_err(blame)?;
        if count == 0 && !buffer.is_empty() && (self.left > 0 || self.bytes.crc().sum() != self.checksum) {
            return Err(Damage::Corrupt.into());
        }
        if count as u64 > self.left {
            // A few changed bits can make an entry a little longer, but not several times as long.
            let slack = self.size.saturating_add(SLACK_BYTES);
            let goes_on =
                io::copy(&mut self.bytes.by_ref().take(slack), &mut io::sink()).is_ok_and(|more| more == slack);
            return Err(if goes_on { Damage::Overrun } else { Damage::Corrupt }.into());
        }
        self.left -= count as u64;
        Ok(count)
    }
}

/// The directory is loaded whole before its entries can be counted, so the reading of it is rationed.
#[derive(Clone)]
struct Metered {
    span: Span,
    allowance: Arc<AtomicU64>,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.span.read(buffer)?;
        let left = self.allowance.load(Ordering::Relaxed).saturating_sub(count as u64);
        self.allowance.store(left, Ordering::Relaxed);
        if left == 0 { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
    }
}

impl Seek for Metered {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.span.seek(to)
    }
}
