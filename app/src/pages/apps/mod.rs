//! Apps: the gallery, each one's page, their editor and the builder.

mod builder;
mod differences;
mod editor;
mod gallery;
mod input_rows;
mod page;
pub mod values;
mod versions;

pub use builder::{Building, builder, proposal_card};
pub use editor::agent_choice;
pub use gallery::gallery;
pub use page::app;
