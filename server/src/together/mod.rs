//! Presence, and what people write together.

mod document;
mod encoding;
mod presence;
mod rooms;
mod sending;
mod texts;
mod writing;

pub use document::{Document, Letter, Stamp, plain_text};
pub use presence::MAX_ID_BYTES;
use rooms::Rooms;
use sending::Sender;
use texts::Texts;
pub use texts::{document_state, erase, start_notes, store_document};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::turns::Turns;

pub fn routes(turns: Turns) -> OpenApiRouter {
    let (rooms, texts) = (Rooms::new(turns.hub.clone()), Texts::start(turns.hub.clone()));
    let presence = OpenApiRouter::new().routes(routes!(presence::report_presence, presence::end_presence));
    let writing = OpenApiRouter::new()
        .routes(routes!(writing::get_text))
        .routes(routes!(writing::sync_text))
        .routes(routes!(writing::update_text));
    let sending = OpenApiRouter::new().routes(routes!(sending::send_draft));
    presence
        .with_state(rooms)
        .merge(writing.with_state(texts.clone()))
        .merge(sending.with_state(Sender { texts, turns }))
}
