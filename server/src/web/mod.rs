//! The HTTP surface: every feature's routes, the pages, and what wraps them all.

mod assets;
mod guard;
mod openapi;
mod pages;
mod reference;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{Method, StatusCode};
use axum::routing::get;
use tower_http::CompressionLevel;
use tower_http::compression::CompressionLayer;
use tower_http::compression::predicate::{DefaultPredicate, NotForContentType, Predicate, SizeAbove};
use utoipa_axum::router::OpenApiRouter;

use crate::context::{self, Contexts};
use crate::gateways::{self, Gateways};
use crate::problem::Problem;
use crate::shares::{self, Shares};
use crate::summaries::{self, Summaries};
use crate::turns::{self, Turns};
use crate::{
    accounts, agents, annotations, apps, attachments, connections, conversations, exports, feed, forks, imports, inbox,
    input, learning, mcp, messages, models, outline, runs, search, skills, together, tool_calls, tools, trash,
    triggers, uploads, usage,
};

pub const API: &str = cothread_app::api::BASE;

pub fn router(contexts: Contexts, turns: &Turns, summaries: Summaries, shares: Shares, gateways: Gateways) -> Router {
    let Contexts { hub, models, search } = contexts.clone();
    let features = OpenApiRouter::new()
        .merge(accounts::routes(hub.clone()))
        .merge(conversations::routes(hub.clone()))
        .merge(trash::routes(turns.clone()))
        .merge(forks::routes(hub.clone()))
        .merge(annotations::routes(hub.clone()))
        .merge(exports::routes(hub.site.clone()))
        .merge(tool_calls::routes(hub.site.clone()))
        .merge(inbox::routes(hub.clone()))
        .merge(crate::archiving::routes(hub.site.clone()))
        .merge(crate::documents::routes(contexts.clone()))
        .merge(crate::todos::routes(hub.clone()))
        .merge(crate::webhooks::routes(hub.site.clone()))
        .merge(together::routes(turns.clone()))
        .merge(messages::routes(turns.clone()))
        .merge(turns::routes(turns.clone()))
        .merge(tools::routes(turns.clone()))
        .merge(connections::routes(turns.clone()))
        .merge(agents::routes(hub.site.clone()))
        .merge(skills::routes(hub.site.clone()))
        .merge(apps::routes(contexts.clone()))
        .merge(runs::routes(turns.clone()))
        .merge(triggers::routes(turns.clone()))
        .merge(learning::routes(hub.site.clone()))
        .merge(usage::routes(hub.site.clone()))
        .merge(outline::routes(contexts.clone()))
        .merge(context::routes(contexts))
        .merge(summaries::routes(summaries))
        .merge(feed::routes(hub.clone()))
        .merge(shares::routes(shares))
        .merge(gateways::routes(gateways))
        .merge(search::routes(search))
        .merge(models::routes(models))
        .route_layer(axum::middleware::from_fn(guard::body_first))
        // These take files, which are too large to wait in memory.
        .merge(attachments::routes(hub.clone()))
        .merge(uploads::routes(hub.site.clone()))
        .merge(imports::routes(hub.clone()));
    let (api, document) = OpenApiRouter::new().nest(API, features).split_for_parts();
    let document = openapi::complete(document);
    let api = api.merge(openapi::route(&document)).method_not_allowed_fallback(wrong_method);
    let compression = CompressionLayer::new().quality(CompressionLevel::Precise(2)).compress_when(
        DefaultPredicate::new().and(SizeAbove::new(2048)).and(NotForContentType::const_new("application/zip")),
    );
    api.clone()
        .route("/healthz", get("ok"))
        .merge(reference::route(document))
        .merge(mcp::route(hub.site.clone(), api.clone()))
        .merge(pages::routes(hub.site.clone(), api))
        .layer(compression)
        .merge(assets::routes())
        .layer(DefaultBodyLimit::max(input::MAX_JSON_BYTES))
        .layer(axum::middleware::from_fn(guard::guard))
}

async fn wrong_method(method: Method) -> Problem {
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, "bad_request", format!("This address doesn't take {method}."))
}
