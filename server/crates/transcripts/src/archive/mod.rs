//! Zip archives: every export inside one is read, and its other files are there to be attached.

mod directory;
mod entry;
mod limits;
mod names;

use std::io::Read;

use crate::Content;
use crate::error::Cause;
use crate::formats;
use crate::output::Output;
use crate::span::Span;
pub use directory::Directory;
pub use entry::{Damage, Entry};
pub use limits::{Excess, MAX_UNPACKED_BYTES};
use names::Kind;
pub use names::split;

const NAMES_SHOWN: usize = 5;

pub fn recognises(file: &Span) -> Result<bool, Cause> {
    let mut start = Vec::new();
    file.clone().take(4).read_to_end(&mut start)?;
    Ok(start == b"PK\x03\x04" || start == b"PK\x05\x06")
}

/// Every entry is checked before any is read, so that a refusal comes before anything is yielded.
pub fn read(file: Span, out: &mut Output) -> Result<(), Cause> {
    let file_size = file.size();
    let mut directory = Directory::open(file, &mut out.spool)?;
    let mut problems = std::mem::take(&mut directory.problems);
    let mut exports = Vec::new();
    for file in directory.files.iter_mut().filter(|file| file.kind == Kind::Json) {
        let content = Content::packed(file.entry.clone());
        match formats::check(&content) {
            Ok(plan) => exports.push((file.name.clone(), content, plan)),
            Err(Cause::UnknownFormat) => file.kind = Kind::Other,
            Err(cause) => problems.push((file.name.clone(), cause.of_one_entry()?)),
        }
    }
    if exports.is_empty() {
        let first = problems.into_iter().next();
        return Err(first.map_or(Cause::NoExportInArchive, |(name, cause)| Cause::Entry(name, cause.into())));
    }
    out.directory = directory;
    for (name, cause) in problems {
        out.skip(None, name, cause.to_string())?;
    }
    let total = exports.iter().map(|(_, content, _)| content.size()).sum();
    out.measure(total, file_size);
    for (name, content, plan) in exports {
        out.enter(name);
        plan.read(&content, out)?;
        out.leave(content.size());
    }
    report_unused(out)
}

fn report_unused(out: &mut Output) -> Result<(), Cause> {
    let unused = out.directory.files.iter().filter(|file| matches!(file.kind, Kind::Other | Kind::Zip));
    let names: Vec<_> = unused.filter(|file| !file.attached.get()).map(|file| file.name.as_str()).collect();
    let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
    let reason = match names.len() {
        0 => return Ok(()),
        1 => format!("1 file is neither a conversation nor attached to an imported message: {shown}."),
        count => {
            let more = if count > NAMES_SHOWN { format!(" and {} more", count - NAMES_SHOWN) } else { String::new() };
            format!("{count} files are neither conversations nor attached to an imported message: {shown}{more}.")
        }
    };
    out.skip(None, "the archive".to_owned(), reason)
}
