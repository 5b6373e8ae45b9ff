//! Cuts a file of any size into records: the elements of a top-level array, top-level objects, or lines.

mod fields;
mod opening;
mod records;
mod scanner;
mod syntax;

pub use fields::Fields;
pub use opening::{Layout, Opening};
pub use records::{Record, Records};
pub use scanner::Position;
pub use syntax::{Flaw, fault_of};
