//! Connections: outside services whose tools an agent can use.

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum ConnectionKind {
        /// An MCP server, over Streamable HTTP.
        #[default]
        Mcp,
        /// An MCP server that this server starts, outside the sandbox. For admins.
        Command,
        /// A web API behind OAuth 2.
        Oauth,
    }

    pub struct Connection {
        pub id: String,
        pub name: String,
        pub description: String,
        pub kind: ConnectionKind,
        /// For whoever can edit it.
        pub address: Option<String>,
        pub shared: bool,
        pub editable: bool,
        /// Whether the caller has authorised it. Missing if it needs no authorisation.
        pub authorised: Option<bool>,
        pub tools: Vec<ConnectionTool>,
    }

    pub struct ConnectionTool {
        pub name: String,
        pub description: String,
        /// An admin has said that it only reads.
        pub read_only: bool,
    }

    /// Its secrets are stored encrypted, and never given back.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct NewConnection {
        pub kind: ConnectionKind,
        pub name: String,
        /// For the model. For a web API, say which paths it has.
        pub description: String,
        /// The MCP server's address, the command line, or the base of the web API.
        pub address: String,
        /// Offer it to everyone (admins).
        pub shared: bool,
        /// For an MCP server that takes a fixed bearer token in place of OAuth.
        pub token: Option<String>,
        /// For a command: its variables, each as `NAME=value`.
        pub environment: Vec<String>,
        /// An MCP server usually registers a client by itself.
        pub client_id: Option<String>,
        pub client_secret: Option<String>,
        pub authorize_url: Option<String>,
        pub token_url: Option<String>,
        pub revoke_url: Option<String>,
        pub scopes: Vec<String>,
    }

    /// For admins.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct ConnectionFields {
        pub shared: Option<bool>,
        /// The names of the tools that only read. Replaces them all.
        pub read_only: Option<Vec<String>>,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct Authorising {
        /// The page to come back to.
        pub back: Option<String>,
    }

    pub struct Redirection {
        pub url: String,
    }
}
