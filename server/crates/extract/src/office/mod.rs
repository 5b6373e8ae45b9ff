//! Word, Excel and PowerPoint files, each a zip of XML parts.

mod document;
mod package;
mod paragraphs;
mod sheets;
mod slides;

pub use self::package::Package;
use crate::output::Output;
use crate::{Error, Kind};

pub fn read(mut package: Package<'_>, kind: Kind, main_part: &str, out: &mut Output) -> Result<String, Error> {
    match kind {
        Kind::Sheet => sheets::read(package, out),
        Kind::Slides => slides::read(&mut package, main_part, out),
        _ => document::read(&mut package, main_part, out),
    }
}
