//! The embedded browser bundle and styles. Their address holds a hash of them all, so they are cached for good.

use axum::Router;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

pub const BASE: &str = env!("COTHREAD_ASSETS");
const ASSETS: &[Asset] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

struct Asset {
    name: &'static str,
    bytes: &'static [u8],
    /// Compressed copies, the smallest first.
    encodings: &'static [(&'static str, &'static [u8])],
}

pub fn routes() -> Router {
    ASSETS.iter().fold(Router::new(), |router, asset| {
        router.route(&format!("{BASE}/{}", asset.name), get(async |headers: HeaderMap| asset.respond(&headers)))
    })
}

impl Asset {
    fn respond(&self, request: &HeaderMap) -> Response {
        let content_type = match self.name.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("js") => "text/javascript; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("wasm") => "application/wasm",
            _ => "application/octet-stream",
        };
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
            (header::VARY, "accept-encoding"),
        ];
        let accepted = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
        match self.encodings.iter().find(|(name, _)| accepted.split(',').any(|known| known.trim() == *name)) {
            Some((name, packed)) => {
                (headers, [(header::CONTENT_ENCODING, HeaderValue::from_static(name))], *packed).into_response()
            }
            None => (headers, self.bytes).into_response(),
        }
    }
}
