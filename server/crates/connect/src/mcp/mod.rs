//! A client of one MCP server, in the revision of 2026-07-28 or with the older handshake.

mod child;
mod outcome;
mod transport;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use child::Child;
use rmcp::model::{
    CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation, PaginatedRequestParams, ProtocolVersion,
};
use rmcp::service::{ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::{RoleClient, ServiceError};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::secrets::Secrets;
use crate::{Answer, Error, Http};

/// A program may install itself on its first start.
const OPEN_TIME: Duration = Duration::from_secs(60);
const LIST_TIME: Duration = Duration::from_secs(30);
const CALL_TIME: Duration = Duration::from_secs(600);
const CANCEL_TIME: Duration = Duration::from_secs(2);
const MAX_TOOLS: usize = 500;
const MAX_PAGES: usize = 100;
const MAX_NAME_BYTES: usize = 512;
const MAX_DESCRIPTION_CHARS: usize = 8000;
const MAX_SCHEMA_BYTES: usize = 64 << 10;

pub enum Server {
    Http {
        url: String,
        token: Option<String>,
    },
    /// The program gets `PATH`, `HOME` and `environment`, and no other variable.
    Stdio {
        command: Vec<String>,
        environment: Vec<(String, String)>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

/// It never reconnects, since that could repeat a call: open another after an error.
/// Dropping it kills the server's program, with its children.
pub struct Session {
    service: Arc<RunningService<RoleClient, ClientConfig>>,
    secrets: Secrets,
    /// Over HTTP the new revision repeats some arguments in headers, and only the list of tools says which.
    must_list: AtomicBool,
    _child: Option<Child>,
}

impl Session {
    pub async fn open(http: &Http, server: &Server) -> Result<Self, Error> {
        let secrets = match server {
            Server::Http { token, .. } => Secrets::new(token.as_deref())?,
            Server::Stdio { environment, .. } => child::secrets(environment)?,
        };
        let either =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        let opening = async {
            match Self::start(http, server, &secrets, either).await {
                // Some older servers exit or fail on a first message that isn't the handshake.
                Err(error) if !error.is_unauthorised() => {
                    let second = Self::start(http, server, &secrets, ClientLifecycleMode::Initialize).await;
                    second.map_err(|second| if second.is_unauthorised() { second } else { error })
                }
                outcome => outcome,
            }
        };
        within(OPEN_TIME, Box::pin(opening)).await.flatten().map_err(|error| error.hiding(&secrets))
    }

    async fn start(http: &Http, server: &Server, secrets: &Secrets, mode: ClientLifecycleMode) -> Result<Self, Error> {
        let identity = Implementation::new("cothread", env!("CARGO_PKG_VERSION"));
        let client = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let (service, child) = match server {
            Server::Http { url, token } => {
                let transport = transport::new(http, url, token.clone(), secrets)?;
                (client.serve_with_lifecycle(transport, mode).await.map_err(outcome::open_error)?, None)
            }
            Server::Stdio { command, environment } => {
                let (child, transport) = Child::spawn(command, environment)?;
                match client.serve_with_lifecycle(transport, mode).await {
                    Ok(service) => (service, Some(child)),
                    Err(error) => return Err(child.explain(outcome::open_error(error), secrets).await),
                }
            }
        };
        // The cache would answer for a server that has begun to refuse the token.
        service.set_response_cache_config(ClientCacheConfig::disabled()).await;
        let modern = service.peer_info().is_some_and(|peer| !peer.protocol_version.has_initialize());
        let must_list = AtomicBool::new(modern && child.is_none());
        Ok(Self { service: Arc::new(service), secrets: secrets.clone(), must_list, _child: child })
    }

    /// Each tool once, less any whose name or schema is too large to give to a model.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        within(LIST_TIME, self.list()).await.flatten().map_err(|error| error.hiding(&self.secrets))
    }

    async fn list(&self) -> Result<Vec<Tool>, Error> {
        let (mut tools, mut seen, mut cursor) = (Vec::<Tool>::new(), 0, None);
        for _ in 0..MAX_PAGES {
            let page = self.service.list_tools(Some(PaginatedRequestParams::default().with_cursor(cursor))).await;
            let page = page.map_err(outcome::service_error)?;
            seen += page.tools.len();
            if seen > MAX_TOOLS {
                break;
            }
            for tool in page.tools.into_iter().filter_map(|tool| self.usable(tool)) {
                if tools.iter().all(|known| known.name != tool.name) {
                    tools.push(tool);
                }
            }
            cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
            if cursor.is_none() {
                self.must_list.store(false, Ordering::Relaxed);
                return Ok(tools);
            }
        }
        Err(Error::new(format!(
            "The MCP server lists more than {MAX_TOOLS} tools or {MAX_PAGES} pages of them. Set it to offer fewer."
        )))
    }

    fn usable(&self, tool: rmcp::model::Tool) -> Option<Tool> {
        let name = self.secrets.hide(&tool.name);
        let mut schema = Map::clone(&tool.input_schema);
        schema.entry("type").or_insert("object".into());
        let parameters = self.secrets.hide_in_json(schema.into());
        if name.len() > MAX_NAME_BYTES || parameters.to_string().len() > MAX_SCHEMA_BYTES {
            tracing::warn!("The MCP tool {:?} is too large and was left out", &name[..name.floor_char_boundary(64)]);
            return None;
        }
        let description = self.secrets.hide(tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default());
        Some(Tool { name, description: description.chars().take(MAX_DESCRIPTION_CHARS).collect(), parameters })
    }

    /// Sends the call once. Dropping the future tells the server to cancel it.
    pub async fn call(&self, tool: &str, arguments: Map<String, Value>) -> Result<Answer, Error> {
        if self.must_list.load(Ordering::Relaxed) {
            self.tools().await?;
        }
        let call = CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments);
        match within(CALL_TIME, self.service.call_tool_once(call)).await? {
            Ok(response) => Ok(outcome::answer(response, &self.secrets)),
            Err(ServiceError::McpError(refusal)) => Ok(outcome::failure(&refusal.message, &self.secrets)),
            Err(error) => Err(outcome::service_error(error).hiding(&self.secrets)),
        }
    }
}

impl Drop for Session {
    /// Closing at once would lose the cancellation of a call that is dropped with the session.
    fn drop(&mut self) {
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let service = self.service.clone();
            runtime.spawn(async move {
                tokio::time::sleep(CANCEL_TIME).await;
                drop(service);
            });
        }
    }
}

async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Result<T, Error> {
    let late = |_| Error::new(format!("The MCP server gave no answer within {} seconds.", time.as_secs()));
    tokio::time::timeout(time, work).await.map_err(late)
}
