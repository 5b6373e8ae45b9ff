//! Connections to outside services. Each person authorises one for themselves, and no token leaves this module.

mod authorising;
mod calling;
mod routes;

use std::sync::Arc;

pub use calling::{Refusal, Sessions};
use cothread_app::wire::{self, ConnectionKind, ConnectionTool};
use cothread_connect::{Http, OAuthClient, Tool};
pub use routes::routes;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::db::{list_from, record, sql};
use crate::id::Id;
use crate::network::Network;
use crate::problem::{Problem, Result};
use crate::site::Site;

#[derive(Default, Serialize, Deserialize)]
struct Secrets {
    address: String,
    /// With the address that the service sends the browser back to.
    oauth: Option<(OAuthClient, String)>,
    token: Option<String>,
    environment: Vec<(String, String)>,
    /// The hosts that an admin typed, which may be private ones.
    own_hosts: Vec<String>,
}

/// A connection, as one person has it.
pub struct Connection {
    pub id: Id,
    pub name: String,
    pub description: String,
    kind: ConnectionKind,
    owner: Id,
    shared: bool,
    secrets: Secrets,
    person: Id,
    granted: bool,
    /// Empty until someone who may has listed them.
    pub tools: Vec<Tool>,
    read_only: Vec<String>,
}

record! {
    struct Row {
        id: Id,
        name: String,
        description: String,
        kind: ConnectionKind,
        owner: Id,
        shared: bool,
        sealed: String,
        granted: bool,
        tools: Option<String>,
        read_only: Option<String>,
    }
}

impl Connection {
    /// Their own and the shared ones.
    pub async fn all_of(site: &Site, person: Id) -> Result<Vec<Self>> {
        const TEXT: &str =
            "SELECT c.id, c.name, c.description, c.kind, c.owner, c.shared, c.sealed, g.user_id IS NOT NULL,
                COALESCE(g.tools, c.tools), c.read_only
            FROM connections c LEFT JOIN grants g ON g.connection = c.id AND g.user_id = $1
            WHERE c.owner = $1 OR c.shared ORDER BY c.name, c.id";
        let connection = |Row { id, name, description, kind, owner, shared, sealed, granted, tools, read_only }| Self {
            // Under another secret key it has no address, so it can be listed and deleted but not used.
            secrets: site.vault.unseal_json(&sealed).unwrap_or_default(),
            tools: if kind == ConnectionKind::Oauth { web_api_tools() } else { list_from(tools.as_deref()) },
            read_only: list_from(read_only.as_deref()),
            id,
            name,
            description,
            kind,
            owner,
            shared,
            person,
            granted,
        };
        Ok(sql!(TEXT, person).all(&site.db).await?.into_iter().map(connection).collect())
    }

    async fn find(site: &Site, person: Id, id: Id) -> Result<Self> {
        Self::all_of(site, person)
            .await?
            .into_iter()
            .find(|connection| connection.id == id)
            .ok_or_else(Problem::not_found)
    }

    pub fn needs_authorising(&self) -> bool {
        self.secrets.oauth.is_some() && !self.granted
    }

    pub fn only_reads(&self, tool: &str) -> bool {
        self.read_only.iter().any(|name| name == tool)
    }

    /// `admin` says whether its person is one.
    pub fn describe(&self, admin: bool) -> wire::Connection {
        let editable = admin || self.owner == self.person;
        let tool = |tool: &Tool| ConnectionTool {
            name: tool.name.clone(),
            description: crate::input::shortened(&tool.description, 200),
            read_only: self.only_reads(&tool.name),
        };
        wire::Connection {
            id: self.id.to_string(),
            name: self.name.clone(),
            description: self.description.clone(),
            kind: self.kind,
            address: editable.then(|| self.secrets.address.clone()),
            shared: self.shared,
            editable,
            authorised: self.secrets.oauth.is_some().then_some(self.granted),
            tools: self.tools.iter().map(tool).collect(),
        }
    }
}

impl Secrets {
    async fn http(&self, site: &Site) -> Result<Http> {
        let guard = Network::load(site).await?.guard(&self.own_hosts)?;
        let client = guard.client().map_err(Problem::internal)?;
        Ok(Http { client, check: Arc::new(move |url| guard.check(url).map(drop).map_err(|error| error.to_string())) })
    }
}

const GET: &str = "get";

/// Two, so that an admin can mark the one as only reading.
fn web_api_tools() -> Vec<Tool> {
    let path = json!({"type": "string", "description": "Under the API's base, with any query, such as /items?q=x"});
    let method = json!({"type": "string", "enum": ["POST", "PUT", "PATCH", "DELETE"]});
    let tool = |name: &str, description: &str, properties, required| Tool {
        name: name.into(),
        description: description.into(),
        parameters: json!({"type": "object", "properties": properties, "required": required}),
    };
    vec![
        tool(GET, "Send a GET request to this web API.", json!({"path": path}), json!(["path"])),
        tool(
            "send",
            "Send a request that changes something to this web API.",
            json!({"method": method, "path": path, "body": {"type": "string", "description": "JSON"}}),
            json!(["method", "path"]),
        ),
    ]
}

fn service_failed(cause: impl ToString) -> Problem {
    Problem::invalid("service", cause.to_string())
}
