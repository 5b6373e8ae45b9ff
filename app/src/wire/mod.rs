//! What travels between the server and its clients. The OpenAPI document is derived from these types.

/// Gives each item the derives that every wire type needs.
macro_rules! wire {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
        $item
    )*};
}

mod account;
mod agent;
mod annotation;
mod app;
mod connection;
mod context;
mod conversation;
mod document;
mod event;
mod gateway;
mod inbox;
mod message;
mod model;
mod run;
mod search;
mod share;
mod skill;
mod todo;
mod together;
mod tool;
mod transfer;
mod usage;
mod webhook;

pub use account::*;
pub use agent::*;
pub use annotation::*;
pub use app::*;
pub use connection::*;
pub use context::*;
pub use conversation::*;
pub use document::*;
pub use event::*;
pub use gateway::*;
pub use inbox::*;
pub use message::*;
pub use model::*;
pub use run::*;
pub use search::*;
pub use share::*;
pub use skill::*;
pub use todo::*;
pub use together::*;
pub use tool::*;
pub use transfer::*;
pub use usage::*;
pub use webhook::*;

/// A request signed by the browser's cookie must carry this header to change anything.
pub const CSRF_HEADER: &str = "x-requested-with";

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "ssr", derive(utoipa::ToSchema))]
pub struct List<T> {
    pub items: Vec<T>,
}

wire! {
    /// An RFC 9457 problem document.
    pub struct Problem {
        pub title: String,
        pub status: u16,
        /// The cause, in a sentence.
        pub detail: String,
        /// A stable name for the cause.
        pub code: String,
    }

    /// Bytes or items done, out of a total.
    #[derive(Copy)]
    pub struct Progress {
        pub done: u64,
        pub total: u64,
    }
}

impl Progress {
    pub fn percent(self) -> u64 {
        (self.done * 100).checked_div(self.total).unwrap_or(0).min(100)
    }
}
