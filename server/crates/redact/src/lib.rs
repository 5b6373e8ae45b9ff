//! Hides chosen text in Markdown however it is spelt, and proposes likely secrets to hide.

mod blot;
mod fold;
mod masks;
mod maths;
mod needles;
mod page;
mod secrets;
mod view;

pub use masks::{Error, Masks};
pub use secrets::{Kind, Secret, find_secrets};

/// What stands for hidden text. Its length is fixed, so it tells nothing of the text's.
pub const MARK: &str = "█████";
