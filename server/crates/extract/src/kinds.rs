//! Tells a file's kind, from its content first and then its name, and hands it to that kind's reader.

use crate::archive::{self, Budget};
use crate::limits::MAX_DEPTH;
use crate::office::{self, Package};
use crate::output::Output;
use crate::source::{Source, first_bytes};
use crate::{Error, Kind, image_type, pdf, picture, plain};

pub const START_BYTES: u64 = 8 << 10;
const TEXT_EXTENSIONS: [&str; 9] = ["txt", "md", "csv", "tsv", "json", "jsonl", "xml", "yaml", "yml"];
const BINARY_EXTENSIONS: [&str; 12] =
    ["pdf", "docx", "xlsx", "pptx", "zip", "gz", "tgz", "png", "jpg", "jpeg", "gif", "webp"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Pdf,
    Image,
    Zip,
    Gzip,
    Tar,
    /// The container of Office 97 to 2003, and of any Office file with a password.
    Compound,
    Unknown,
}

pub fn extension(name: &str) -> String {
    let (_, last) = name.rsplit_once('.').unwrap_or_default();
    if last.len() <= 10 && last.bytes().all(|b| b.is_ascii_alphanumeric()) {
        last.to_lowercase()
    } else {
        String::new()
    }
}

pub fn format(start: &[u8], extension: &str) -> Format {
    match start {
        [b'%', b'P', b'D', b'F', b'-', ..] => Format::Pdf,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Zip,
        [0x1f, 0x8b, 8, ..] => Format::Gzip,
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Compound,
        _ if image_type(start).is_some() => Format::Image,
        _ if matches!(start.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) => Format::Tar,
        // PDF readers allow a few bytes before the header.
        _ if extension == "pdf" && memchr::memmem::find(start, b"%PDF-").is_some() => Format::Pdf,
        _ if plain::is_text(start) => Format::Text,
        _ => Format::Unknown,
    }
}

/// Writes the file's text, and returns its kind and a line about it. `depth` counts the archives around it.
pub fn read(
    source: &mut dyn Source,
    extension: &str,
    depth: u8,
    budget: &mut Budget,
    out: &mut Output,
) -> Result<(Kind, String), Error> {
    let start = first_bytes(&mut *source, START_BYTES)?;
    source.rewind()?;
    let too_deep = || Ok((Kind::Archive, "archive nested too deep, not opened".into()));
    match format(&start, extension) {
        Format::Text => plain::read(source, extension, out),
        Format::Pdf => Ok((Kind::Pdf, pdf::read(source, out)?)),
        Format::Image => Ok((Kind::Image, picture::describe(source)?)),
        Format::Zip => {
            let mut package = Package::open(source)?;
            match package.main_part() {
                Some((kind, part)) => {
                    budget.spend(package.unpacked_bytes())?;
                    Ok((kind, office::read(package, kind, &part, out)?))
                }
                None if depth > MAX_DEPTH => too_deep(),
                None => Ok((Kind::Archive, archive::read_zip(package.into_zip(), depth, budget, out)?)),
            }
        }
        Format::Gzip | Format::Tar if depth > MAX_DEPTH => too_deep(),
        Format::Gzip => Ok((Kind::Archive, archive::read_gzip(source, depth, budget, out)?)),
        Format::Tar => Ok((Kind::Archive, archive::read_tar(source, false, depth, budget, out)?)),
        Format::Compound if cfb::CompoundFile::open(source)?.exists("/EncryptedPackage") => Err(Error::Encrypted),
        Format::Compound => Ok((Kind::Other, "older Office file, not read (save it as docx, xlsx or pptx)".into())),
        Format::Unknown if TEXT_EXTENSIONS.contains(&extension) => Err(Error::Encoding { line: 1 }),
        Format::Unknown if BINARY_EXTENSIONS.contains(&extension) && !is_heif(&start) => Err(Error::Damaged),
        Format::Unknown => Ok((Kind::Other, "binary file, not read".into())),
    }
}

/// Phones and sites often give a sound HEIC or AVIF image the name of a JPEG.
fn is_heif(start: &[u8]) -> bool {
    start.get(4..8) == Some(b"ftyp")
}
