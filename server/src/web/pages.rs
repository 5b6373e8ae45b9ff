//! Renders pages. They get their data by calling the API in-process as their reader, so they can show nothing more.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{ConnectInfo, FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use cothread_app::api::Backend;
use cothread_app::{Boot, Theme, paths};
use futures::FutureExt;
use futures::future::BoxFuture;
use leptos::prelude::{provide_context, use_context, use_nonce};
use leptos_axum::ResponseOptions;

use super::assets;
use crate::input::{self, cookie_value};
use crate::problem::{Problem, Result};
use crate::site::{BaseUrl, Site, state_with_site};
use crate::viewer::{Anyone, Link};
use crate::{accounts, in_process, shares};

#[derive(Clone)]
struct Pages {
    site: Site,
    api: Router,
}
state_with_site!(Pages, |pages| pages.site);

pub fn routes(site: Site, api: Router) -> Router {
    // Fails only if it was done before.
    let _ = any_spawner::Executor::init_tokio();
    Router::new().route("/s/{token}", get(page).post(unlock)).fallback(page).with_state(Pages { site, api })
}

/// Takes a link's password from a plain form, and leads back to the link's page.
async fn unlock(
    State(site): State<Site>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    base: BaseUrl,
    mut request: Parts,
    form: Bytes,
) -> Response {
    let password = url::form_urlencoded::parse(&form).find(|(name, _)| name == "password").unwrap_or_default().1;
    // A form can't send the header that a change needs. This changes nothing, so the session counts as for a read.
    request.method = Method::GET;
    let link = Link::from_request_parts(&mut request, &site).await;
    let back = |query: &str| Redirect::to(&format!("{}{query}", request.uri.path()));
    let Ok(link) = link else { return back("").into_response() };
    match shares::unlock(&site, &link, peer, password.into_owned(), &base).await {
        Ok(cookie) => (cookie, back("")).into_response(),
        Err(problem) => back(&format!("?refused={}", problem.status.as_u16())).into_response(),
    }
}

async fn page(State(pages): State<Pages>, caller: Result<Anyone>, request: Request) -> Result<Response> {
    let path = request.uri().path();
    if !request.method().is_safe() || ["/api/", "/assets/", "/favicon.ico"].iter().any(|start| path.starts_with(start))
    {
        return Err(Problem::new(StatusCode::NOT_FOUND, "not_found", "There is nothing at this address."));
    }
    let caller = match caller {
        Ok(Anyone(caller)) if !(caller.guest && paths::needs_account(path)) => Some(caller),
        Err(problem) if problem.status != StatusCode::UNAUTHORIZED => return Err(problem),
        Err(_) if paths::is_public(path) => None,
        _ => return Ok(Redirect::to(&paths::sign_in(path)).into_response()),
    };
    if let Some(caller) = &caller {
        accounts::renew_session(&pages.site.db, caller).await?;
    }
    let headers = request.headers();
    let boot = Boot {
        user: caller.map(|caller| caller.user()),
        language: input::language(headers),
        theme: Theme::named(&cookie_value(headers, Theme::COOKIE).unwrap_or_default()),
        public_url: pages.site.public_url.as_deref().map(str::to_owned),
    };
    let mut headers = headers.clone();
    headers.remove(header::CONTENT_LENGTH);
    let (api, holds_token) = (pages.api, paths::holds_token(path));
    let provide = move || {
        let response = use_context::<ResponseOptions>().unwrap_or_default();
        response.insert_header(header::CONTENT_SECURITY_POLICY, policy());
        if holds_token {
            response.insert_header(header::REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
        }
        let backend: Arc<dyn Backend> = Arc::new(InProcess { api: api.clone(), headers: headers.clone(), response });
        provide_context(backend);
    };
    let render =
        leptos_axum::render_app_async_with_context(provide, move || cothread_app::shell(boot.clone(), assets::BASE));
    Ok(render(request).await)
}

fn policy() -> HeaderValue {
    let nonce = use_nonce().map(|nonce| format!(" 'nonce-{nonce}'")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'{nonce}; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    HeaderValue::try_from(policy).unwrap_or(HeaderValue::from_static("default-src 'none'"))
}

struct InProcess {
    api: Router,
    headers: HeaderMap,
    response: ResponseOptions,
}

impl Backend for InProcess {
    fn get(&self, path: &str) -> BoxFuture<'static, Option<(u16, Vec<u8>)>> {
        let (api, headers, path) = (self.api.clone(), self.headers.clone(), path.to_owned());
        async move {
            let (status, body) = in_process::call(api, Method::GET, &path, headers, Body::empty()).await.ok()?;
            Some((status.as_u16(), body.into()))
        }
        .boxed()
    }

    fn set_status(&self, status: u16) {
        self.response.set_status(StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR));
    }
}
