//! An outside service on loopback: a page, a search engine, an MCP server and a web API, with OAuth.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{any, get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use parking_lot::Mutex;
use serde_json::{Value, json};

/// Every access token and refresh token starts so, as does the client's secret.
pub const SECRET: &str = "zqsecret";

#[derive(Clone)]
pub struct Service {
    pub url: String,
    tools: Vec<String>,
    books: Arc<Mutex<Books>>,
}

#[derive(Default)]
struct Books {
    connections: usize,
    done: Vec<String>,
    /// Only the access token with this number is good.
    token: usize,
}

impl Service {
    /// `tools` are those of its MCP server.
    pub async fn start(tools: &[&str]) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let metadata = json!({
            "issuer": url, "authorization_endpoint": format!("{url}/authorize"), "token_endpoint": format!("{url}/token"),
            "code_challenge_methods_supported": ["S256"],
        });
        let found = json!({"results": [{"title": "Walruses", "url": format!("{url}/page"), "content": "On tusks"}]});
        let service = Self { url, tools: tools.iter().map(|name| name.to_string()).collect(), books: Arc::default() };
        let router = Router::new()
            .route("/page", get(Html("<title>Walruses</title><p>A walrus has <b>two</b> tusks.</p>")))
            .route("/redirect", get(async |uri: Uri| Redirect::to(uri.query().unwrap())))
            .route("/search", get(Json(found)))
            .route("/.well-known/oauth-authorization-server", get(Json(metadata)))
            .route("/token", post(token))
            .route("/revoke", post(async |State(service): State<Self>| service.note("revoke".into())))
            .route("/mcp", post(mcp))
            .route("/guarded/mcp", post(mcp))
            .route("/api/{*path}", any(api))
            .with_state(service.clone());
        let books = service.books.clone();
        tokio::spawn(axum::serve(listener.tap_io(move |_| books.lock().connections += 1), router).into_future());
        service
    }

    /// With the port.
    pub fn host(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    pub fn connections(&self) -> usize {
        self.books.lock().connections
    }

    /// The calls, API requests and revocations that it has carried out.
    pub fn done(&self) -> Vec<String> {
        self.books.lock().done.clone()
    }

    pub fn expire_token(&self) {
        self.books.lock().token += 1;
    }

    /// The fields of a shared connection to its open MCP server.
    pub fn as_mcp(&self) -> Value {
        json!({"name": "Notes", "address": format!("{}/mcp", self.url), "shared": true})
    }

    pub fn as_guarded_mcp(&self) -> Value {
        json!({"name": "Notes", "address": format!("{}/guarded/mcp", self.url), "shared": true, "client_id": "cothread"})
    }

    pub fn as_web_api(&self) -> Value {
        let at = |path: &str| format!("{}/{path}", self.url);
        json!({
            "kind": "oauth", "name": "Mail", "address": at("api"), "client_id": "cothread",
            "client_secret": format!("{SECRET}-client"), "authorize_url": at("authorize"), "token_url": at("token"),
            "revoke_url": at("revoke"),
        })
    }

    fn note(&self, deed: String) {
        self.books.lock().done.push(deed);
    }

    fn admitted(&self, headers: &HeaderMap) -> Result<String, StatusCode> {
        let good = format!("Bearer {SECRET}-access-{}", self.books.lock().token);
        headers.get("authorization").filter(|given| **given == good).map(|_| good).ok_or(StatusCode::UNAUTHORIZED)
    }
}

async fn token(State(service): State<Service>) -> Json<Value> {
    service.expire_token();
    let [access, refresh] = ["access", "refresh"].map(|kind| format!("{SECRET}-{kind}-{}", service.books.lock().token));
    Json(json!({"token_type": "bearer", "access_token": access, "refresh_token": refresh}))
}

/// It repeats the token in its answer, as a careless service would.
async fn api(
    State(service): State<Service>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: String,
) -> Result<Json<Value>, StatusCode> {
    let token = service.admitted(&headers)?;
    service.note(format!("{method} {uri} {body}").trim_end().to_owned());
    Ok(Json(json!({"subject": "Lunch", "for": token})))
}

async fn mcp(State(service): State<Service>, uri: Uri, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    if uri.path().starts_with("/guarded") && service.admitted(&headers).is_err() {
        return (StatusCode::UNAUTHORIZED, [("www-authenticate", "Bearer")]).into_response();
    }
    let (id, parameters) = (&request["id"], &request["params"]);
    let result = match request["method"].as_str().unwrap() {
        _ if id.is_null() => return StatusCode::ACCEPTED.into_response(),
        "initialize" => json!({
            "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"},
        }),
        "tools/list" => {
            let tool =
                |name| json!({"name": name, "description": format!("Does {name}."), "inputSchema": {"type": "object"}});
            json!({"tools": service.tools.iter().map(tool).collect::<Vec<_>>()})
        }
        "tools/call" => {
            let deed = format!("{} {}", parameters["name"].as_str().unwrap(), parameters["arguments"]);
            service.note(deed.clone());
            json!({"content": [{"type": "text", "text": format!("Did {deed}")}]})
        }
        _ => {
            let error = json!({"code": -32601, "message": "Method not found"});
            return Json(json!({"jsonrpc": "2.0", "id": id, "error": error})).into_response();
        }
    };
    Json(json!({"jsonrpc": "2.0", "id": id, "result": result})).into_response()
}
