//! One address guard for every outgoing request that a user or a model can cause, and the tools that go through it.

mod address;
mod allow;
mod body;
mod client;
mod error;
mod fetch;
mod guard;
mod html;
mod policy;
mod proxy;
mod render;
mod search;
mod upstream;

pub use address::is_public;
pub use error::Error;
pub use fetch::Page;
pub use guard::Guard;
pub use render::{Rendered, find_chromium};
pub use search::{Found, SearchEngine, search};
pub use upstream::Upstream;
