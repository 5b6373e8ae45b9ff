//! Cuts a file of any size into records: the elements of a top-level array, top-level objects, or lines.

mod opening;
mod outline;
mod records;
mod scanner;
mod syntax;

pub use opening::{Layout, Opening};
pub use outline::{Json, Outline};
pub use records::{Place, Record, Records};
pub use scanner::Position;
pub use syntax::{Flaw, fault_of};
