//! Cothread's own format: an array of records, so that a conversation of any length is written and read as a stream.

pub mod write;

pub const VERSION: u32 = 1;
