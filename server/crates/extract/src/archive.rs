//! Zip, tar and gzip: a listing, and then the text of each file under its path. Nothing is unpacked to disk.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use crate::child::catching_panics;
use crate::kinds::{self, Format, START_BYTES};
use crate::limits::{MAX_ENTRIES, MAX_FILE_BYTES, MAX_UNPACKED_BYTES};
use crate::output::Output;
use crate::source::{Source, first_bytes};
use crate::wording::{count, one_line};
use crate::{Error, plain};

const MAX_PATH_CHARS: usize = 500;
/// A tar's own records: a header, padding and perhaps a long name for each entry.
const TAR_RECORD_BYTES: u64 = MAX_ENTRIES * 4096;

/// What a file and all the archives in it have unpacked to so far.
#[derive(Default)]
pub struct Budget {
    bytes: u64,
    entries: u64,
    /// The path of the archive being read, if it is in another.
    folder: String,
}

impl Budget {
    pub fn spend(&mut self, bytes: u64) -> Result<(), Error> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes > MAX_UNPACKED_BYTES { Err(Error::UnpacksTooLarge) } else { Ok(()) }
    }

    fn admit(&mut self, bytes: u64) -> Result<(), Error> {
        self.entries += 1;
        if self.entries > MAX_ENTRIES { Err(Error::TooManyEntries) } else { self.spend(bytes) }
    }

    fn path(&self, name: &str) -> String {
        self.folder.chars().chain(one_line(name).chars().take(MAX_PATH_CHARS)).collect()
    }
}

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Self::Encrypted,
            _ => Self::Damaged,
        }
    }
}

/// The zip library fails an entry that outgrows its stated size, so the stated sizes can be trusted.
pub fn read_zip(
    mut zip: ZipArchive<&mut dyn Source>,
    depth: u8,
    budget: &mut Budget,
    out: &mut Output,
) -> Result<String, Error> {
    let (mut files, mut encrypted) = (Vec::new(), 0);
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index)?;
        budget.admit(entry.size())?;
        if entry.is_file() {
            let path = budget.path(&entry.name()?);
            list(&path, entry.size(), out)?;
            encrypted += usize::from(entry.encrypted());
            files.push((index, path));
        }
    }
    if encrypted > 0 && encrypted == files.len() {
        return Err(Error::Encrypted);
    }
    for (index, path) in &files {
        match zip.by_index(*index) {
            Ok(entry) if !matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated) => {
                explain(path, &Error::Compression, out)?;
            }
            Ok(mut entry) => read_entry(&mut entry, path, depth, budget, out)?,
            Err(error) => explain(path, &error.into(), out)?,
        }
    }
    Ok(format!("zip, {}", count(files.len() as u64, "file")))
}

pub fn read_gzip(source: &mut dyn Source, depth: u8, budget: &mut Budget, out: &mut Output) -> Result<String, Error> {
    let start = first_bytes(MultiGzDecoder::new(&mut *source), START_BYTES)?;
    if kinds::format(&start, "") == Format::Tar {
        return read_tar(source, true, depth, budget, out);
    }
    // Gzip states no size that can be trusted, so it is measured.
    source.rewind()?;
    let bytes = io::copy(&mut MultiGzDecoder::new(&mut *source).take(MAX_UNPACKED_BYTES + 1), &mut io::sink())?;
    budget.admit(bytes)?;
    source.rewind()?;
    let mut file = MultiGzDecoder::new(source);
    let name = file.header().and_then(|header| header.filename()).unwrap_or(b"(unnamed)");
    let path = budget.path(&String::from_utf8_lossy(name));
    list(&path, bytes, out)?;
    read_entry(&mut file, &path, depth, budget, out)?;
    Ok("gzip, 1 file".into())
}

/// A tar has no index, so it is read once for the listing and again for the text.
pub fn read_tar(
    source: &mut dyn Source,
    gzipped: bool,
    depth: u8,
    budget: &mut Budget,
    out: &mut Output,
) -> Result<String, Error> {
    let mut paths = Vec::new();
    let mut tar = open_tar(source, gzipped)?;
    for entry in tar.entries()? {
        let entry = entry?;
        budget.admit(entry.size())?;
        if entry.header().entry_type().is_file() {
            let path = budget.path(&String::from_utf8_lossy(&entry.path_bytes()));
            list(&path, entry.size(), out)?;
            paths.push(path);
        }
    }
    // Gzip's checksum comes after the tar's padding.
    io::copy(&mut tar.into_inner().take(1 << 20), &mut io::sink())?;

    let mut tar = open_tar(source, gzipped)?;
    let files = tar.entries()?.flatten().filter(|entry| entry.header().entry_type().is_file());
    for (path, mut entry) in paths.iter().zip(files) {
        read_entry(&mut entry, path, depth, budget, out)?;
    }
    Ok(format!("{}, {}", if gzipped { "tar.gz" } else { "tar" }, count(paths.len() as u64, "file")))
}

fn open_tar<'a>(source: &'a mut dyn Source, gzipped: bool) -> Result<tar::Archive<impl Read + 'a>, Error> {
    source.rewind()?;
    let bytes: Box<dyn Read> = if gzipped { Box::new(MultiGzDecoder::new(source)) } else { Box::new(source) };
    Ok(tar::Archive::new(bytes.take(MAX_UNPACKED_BYTES + TAR_RECORD_BYTES)))
}

fn list(path: &str, bytes: u64, out: &mut Output) -> Result<(), Error> {
    out.line(&format!("- {path} ({})", count(bytes, "byte")))
}

fn explain(path: &str, error: &Error, out: &mut Output) -> Result<(), Error> {
    out.heading(&format!("# File: {path}"))?;
    out.line(&format!("[Not read. {error}]"))
}

/// A file that can't be read gets a note, and the others are still read.
fn read_entry(entry: &mut dyn Read, path: &str, depth: u8, budget: &mut Budget, out: &mut Output) -> Result<(), Error> {
    if out.is_cut() {
        return Ok(());
    }
    out.end_line()?;
    let before = out.bytes();
    let folder = std::mem::replace(&mut budget.folder, format!("{path}/"));
    let result = catching_panics(|| write_entry(entry, path, depth + 1, budget, out));
    budget.folder = folder;
    match result {
        Ok(()) | Err(Error::UnpacksTooLarge | Error::TooManyEntries | Error::System(_)) => result,
        Err(error) => {
            out.keep(before);
            explain(path, &error, out)
        }
    }
}

fn write_entry(
    entry: &mut dyn Read,
    path: &str,
    depth: u8,
    budget: &mut Budget,
    out: &mut Output,
) -> Result<(), Error> {
    let start = first_bytes(&mut *entry, START_BYTES)?;
    let extension = kinds::extension(path);
    let format = kinds::format(&start, &extension);
    if start.is_empty() || matches!(format, Format::Image | Format::Unknown) {
        return Ok(());
    }
    out.heading(&format!("# File: {path}"))?;
    let mut whole = start.as_slice().chain(entry);
    if format == Format::Text {
        return plain::copy(&mut whole, out);
    }
    let bytes = first_bytes(whole, MAX_FILE_BYTES + 1)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::TooLarge);
    }
    let before = out.bytes();
    let (_, about) = kinds::read(&mut Cursor::new(bytes), &extension, depth, budget, out)?;
    if out.bytes() == before { out.line(&format!("[{about}]")) } else { Ok(()) }
}
