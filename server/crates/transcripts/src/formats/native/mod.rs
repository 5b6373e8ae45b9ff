//! Cothread's own format: an array of records, so that a conversation of any length is written and read as a stream.

mod read;
pub mod write;

pub use read::{Native, check_version, recognises};

pub const VERSION: u32 = 1;
