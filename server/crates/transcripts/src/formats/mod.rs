//! The formats that can be read, and how each is told from a record.

mod blocks;
mod chatgpt;
mod check;
mod claude_ai;
mod claude_code;
mod codex;
mod document;
mod librechat;
pub mod native;
mod open_webui;
mod plain;
mod responses;
mod sharegpt;
mod tags;
mod transcript;

use crate::error::Cause;
use crate::json::{Json, Record};
use crate::output::Output;
pub use check::check;
use document::Documents;
use transcript::Survey;

/// Turns one format's records into items.
trait Reader {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause>;

    /// Yields whatever was held back.
    fn finish(self: Box<Self>, _out: &mut Output) -> Result<(), Cause> {
        Ok(())
    }
}

enum Format {
    Native,
    Plain,
    Documents(Documents),
    Transcript(Box<dyn Survey>),
}

impl Format {
    /// The format of a record, or why a record that is meant to be in a known format cannot be read.
    fn of(record: Json) -> Option<Result<Self, String>> {
        // The plain format ignores keys that it does not know, so one of its lines may have any other format's.
        let plain = plain::recognises(record).then(|| plain::check(record).map(|()| Self::Plain));
        Some(Ok(match record {
            _ if matches!(plain, Some(Ok(_))) => Self::Plain,
            _ if native::recognises(record) => Self::Native,
            _ if chatgpt::recognises(record) => Self::Documents(chatgpt::READER),
            _ if claude_ai::recognises(record) => Self::Documents(claude_ai::READER),
            _ if open_webui::recognises(record) => Self::Documents(open_webui::READER),
            _ if librechat::recognises(record) => Self::Documents(librechat::READER),
            _ if sharegpt::recognises(record) => Self::Documents(sharegpt::READER),
            _ if codex::recognises(record) => Self::Transcript(Box::<codex::Survey>::default()),
            _ if claude_code::recognises(record) => Self::Transcript(Box::<claude_code::Survey>::default()),
            _ => return plain,
        }))
    }
}
