//! Reads chat exports as a stream of conversations, and writes Cothread's own.

mod archive;
mod content;
mod conversation;
mod error;
mod formats;
mod item;
mod json;
mod key;
mod left_out;
mod limits;
mod markdown;
mod output;
mod span;
mod spool;
mod time;
mod tree;
mod turns;

use std::fs::File;
use std::ops::ControlFlow;
use std::path::Path;

use error::Cause;
use output::Output;
use span::Span;

pub use content::Content;
pub use error::Error;
pub use formats::native::write;
pub use item::{Annotation, Attachment, Details, Item, Message, Part, Quote, Role, Skipped, Stage, State, ToolCall};
pub use limits::{
    MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MAX_CALLS, MAX_CALLS_BYTES, MAX_MESSAGE_BYTES, MAX_TOOL_BYTES,
};

/// The most JSON in one conversation or line, which is held in memory whole. A larger one is skipped.
pub const MAX_RECORD_BYTES: usize = 64 << 20;

/// Reads an export, or a zip archive of exports, telling the format from the content.
///
/// The whole file is checked first, so a broken one is an error before anything is yielded; after that only I/O can
/// fail. `each` gets every item with the progress, from 0 to the file's size, and may stop the reading. Nameless
/// temporary files are made in `scratch`.
pub fn read(file: File, scratch: &Path, mut each: impl FnMut(Item, u64) -> ControlFlow<()>) -> Result<(), Error> {
    match read_into(file, &mut Output::new(&mut each, scratch)) {
        Ok(()) | Err(Cause::Stopped) => Ok(()),
        Err(cause) => Err(cause.into()),
    }
}

fn read_into(file: File, out: &mut Output) -> Result<(), Cause> {
    let file = Span::whole(file)?;
    if archive::recognises(&file)? {
        return archive::read(file, out);
    }
    out.measure(file.size(), file.size());
    let content = Content::on_disk(file);
    formats::check(&content)?.read(&content, out)
}
