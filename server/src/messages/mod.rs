//! Posting, reading, editing and deleting messages.

mod change;
mod post;
mod poster;
mod read;
mod rewrite;

use cothread_app::wire::MAX_MESSAGE_BYTES;
pub use post::{Post, Stored, append_all};
pub use rewrite::{erase, follow_new_text};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::storable;
use crate::problem::{Problem, Result};
use crate::turns::Turns;

pub fn routes(turns: Turns) -> OpenApiRouter {
    let posting = OpenApiRouter::new().routes(routes!(poster::post_message)).with_state(poster::Poster::start(&turns));
    OpenApiRouter::new()
        .routes(routes!(read::list_messages))
        .routes(routes!(read::list_excerpt))
        .routes(routes!(read::get_message, change::edit_message, change::delete_message))
        .with_state(turns)
        .merge(posting)
}

fn checked_content(content: String) -> Result<String> {
    if content.len() > MAX_MESSAGE_BYTES {
        let (bytes, limit) = (content.len(), MAX_MESSAGE_BYTES >> 20);
        return Err(Problem::too_large(format!("The message has {bytes} bytes; the limit is {limit} MiB. Split it.")));
    }
    if content.trim().is_empty() {
        return Err(Problem::invalid("empty", "The message's `content` is empty."));
    }
    Ok(storable(content))
}
