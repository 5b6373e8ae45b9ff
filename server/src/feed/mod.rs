//! Each conversation's change feed: how it is written, read, and pushed to open streams.

mod edit;
mod events;
mod hub;
mod live;
mod stream;
mod topic;

pub use edit::{Change, Edit, call_subject};
pub use hub::Hub;
pub use live::{LiveReply, ReplyText};
pub use stream::routes;
