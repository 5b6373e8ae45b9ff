use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn};
use axum::response::Response;
use cothread_connect::Http;
use rmcp::model::*;
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{RoleServer, ServerHandler};
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;

/// Its signs are escaped in JSON and in URLs.
pub const TOKEN: &str = "tok/en+Zq81xv==";

/// What a mock has seen.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    pub fn add(&self, entry: impl Into<String>) {
        self.0.lock().unwrap().push(entry.into());
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    pub fn count(&self, entry: &str) -> usize {
        self.all().iter().filter(|seen| *seen == entry).count()
    }
}

pub fn http() -> Http {
    http_refusing(|_| false)
}

pub fn http_refusing(refuses: impl Fn(&str) -> bool + Send + Sync + 'static) -> Http {
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let client = client.tls_certs_only([]).build().unwrap();
    Http { client, check: Arc::new(move |url| if refuses(url) { Err("Not permitted.".into()) } else { Ok(()) }) }
}

/// Serves on loopback, and gives the origin and the paths that were asked for.
pub async fn serve(routes: impl FnOnce(&str) -> Router) -> (String, Log) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (origin, paths) = (format!("http://{}", listener.local_addr().unwrap()), Log::default());
    let log = paths.clone();
    let router = routes(&origin).layer(from_fn(move |request: Request, next: Next| {
        log.add(request.uri().path());
        next.run(request)
    }));
    tokio::spawn(async move { axum::serve(listener, router).await });
    (origin, paths)
}

pub async fn until(condition: impl Fn() -> bool) {
    let waiting = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), waiting).await.expect("the condition never held");
}

pub fn object(value: Value) -> Map<String, Value> {
    value.as_object().unwrap().clone()
}

/// Lets `answer` reply to an MCP request, by its method, in the server's place.
pub fn intercept(router: Router, answer: impl Fn(&str) -> Option<Response> + Clone + Send + Sync + 'static) -> Router {
    router.layer(from_fn(move |request: Request, next: Next| {
        let answer = answer.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
            let message: Value = serde_json::from_slice(&body).unwrap_or_default();
            match answer(message["method"].as_str().unwrap_or_default()) {
                Some(response) => response,
                None => next.run(Request::from_parts(head, body.into())).await,
            }
        }
    }))
}

/// An MCP server that lists its tools two to a page, and logs their calls.
#[derive(Clone, Default)]
pub struct Tools {
    pub listed: Vec<Tool>,
    pub calls: Log,
}

impl Tools {
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let listed = names.into_iter().map(|name| Tool::new(name.into(), "A tool.", Map::new())).collect();
        Self { listed, calls: Log::default() }
    }

    pub fn router(&self) -> Router {
        let (tools, sessions) = (self.clone(), Arc::new(LocalSessionManager::default()));
        let service =
            StreamableHttpService::new(move || Ok(tools.clone()), sessions, StreamableHttpServerConfig::default());
        Router::new().route_service("/mcp", service)
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let start = page.and_then(|page| page.cursor).map_or(0, |cursor| cursor.parse().unwrap());
        let mut result = ListToolsResult::with_all_items(self.listed.iter().skip(start).take(2).cloned().collect());
        result.next_cursor = (start + 2 < self.listed.len()).then(|| (start + 2).to_string());
        Ok(result)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.calls.add(call.name.clone());
        let headers = &context.extensions.get::<Parts>().unwrap().headers;
        let header = |name: &str| headers.get(name).map_or("none", |value| value.to_str().unwrap()).to_owned();
        let text = |text: String| json!({ "content": [{ "type": "text", "text": text }] });
        let result = match &*call.name {
            "header" => text(header(call.arguments.unwrap()["name"].as_str().unwrap())),
            "refuse" => return Err(ErrorData::invalid_params(format!("Not for {}", header("authorization")), None)),
            "fail" => json!({ "content": [], "structuredContent": { "left": 0 }, "isError": true }),
            "large" => text("x".repeat(9 << 20)),
            "mixed" => json!({ "content": [
                { "type": "image", "mimeType": "image/png", "data": "AQID" },
                { "type": "image", "mimeType": "image/svg+xml", "data": "AQID" },
                { "type": "resource", "resource": { "uri": "note:1", "text": "A note" } },
                { "type": "resource_link", "uri": "note:2", "name": "Another" },
            ] }),
            "wait" => {
                context.ct.cancelled().await;
                self.calls.add("cancelled");
                text(String::new())
            }
            name => text(format!("{name} {}", json!(call.arguments))),
        };
        Ok(serde_json::from_value::<CallToolResult>(result)
            .map(|parsed| {
                let mut result = CallToolResult::success(parsed.content);
                (result.is_error, result.structured_content) = (parsed.is_error, parsed.structured_content);
                result.into()
            })
            .unwrap())
    }
}
