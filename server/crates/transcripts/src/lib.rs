//! Reads other products' chat exports as a stream of conversations.

mod chatgpt;
mod content;
mod error;
mod format;
mod item;
mod json;
mod key;
mod native;
mod plain;
mod time;

use std::cell::Cell;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

pub use content::Content;
pub use error::Error;
pub use item::{Annotation, Attachment, Details, Item, Message, Part, Quote, Role, Skipped, Stage, State, ToolCall};
pub use native::write;

/// A longer message is skipped.
pub const MAX_MESSAGE_BYTES: usize = 2 << 20;
/// The most JSON in one conversation or line, which is held in memory whole. A larger one is skipped.
pub const MAX_RECORD_BYTES: usize = 64 << 20;
/// How deep arrays and objects may nest in one conversation or line. A deeper one is skipped.
pub const MAX_NESTING: usize = 100;

/// Reads an export from its start, telling the format from the content.
///
/// The whole file is checked first, so a broken one is an error before anything is yielded; after that only I/O can
/// fail. `each` gets every item with the number of the file's bytes read so far, and may stop the reading.
pub fn read(mut file: impl Read + Seek, mut each: impl FnMut(Item, u64) -> ControlFlow<()>) -> Result<(), Error> {
    let (format, layout) = format::check(&mut file)?;
    let bytes_read = Cell::new(0);
    let mut records = json::Records::open(&mut file, layout, &bytes_read)?;
    let mut emit = |item| each(item, bytes_read.get());
    let mut reader = format.reader();
    while let Some(record) = records.next()? {
        if reader.record(record, &mut emit).is_break() {
            return Ok(());
        }
    }
    let _ = reader.finish(&mut emit);
    Ok(())
}
