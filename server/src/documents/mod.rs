//! Knowledge documents: what a conversation came to, as a text that is built from it and that people edit together.

mod batches;
mod building;
mod choosing;
mod export;
mod library;
mod reading;
mod routes;
mod summarising;
mod weave;
mod withdrawing;
mod wording;

pub use batches::request_after_import;
pub use building::{Occasion, build, erase, follow, follow_corrections, is_published, was_continued};
pub use reading::one as read;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;
pub use withdrawing::Fate;

use crate::context::Contexts;
use crate::feed::Hub;
use crate::models::Models;
use crate::polling::keep_doing;

pub fn routes(contexts: Contexts) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(library::list_documents))
        .routes(routes!(reading::get_document, routes::publish_document, routes::delete_document))
        .routes(routes!(routes::build_document))
        .routes(routes!(batches::get_builds, batches::request_builds))
        .routes(routes!(export::export_documents))
        .routes(routes!(export::export_document))
        .with_state(contexts)
}

pub fn start(hub: Hub, models: Models) {
    let for_batches = hub.clone();
    keep_doing(move || batches::build_some(for_batches.clone()));
    keep_doing(move || summarising::write_one(hub.clone(), models.clone()));
}
