//! Agents, their built-in tools and what they have learnt.

use super::Folding;

wire! {
    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum BuiltIn {
        RunCommand,
        FetchUrl,
        RenderPage,
        SearchWeb,
        SearchHistory,
        ReadFile,
        Delegate,
    }

    #[serde(deny_unknown_fields, default)]
    pub struct AgentFields {
        pub name: String,
        pub description: String,
        pub instructions: String,
        /// One of `/models`. By default, the workspace's.
        pub provider_id: Option<String>,
        pub temperature: Option<f64>,
        pub tools: Vec<BuiltIn>,
        /// Their ids. By default, all that the asker has.
        pub skills: Option<Vec<String>>,
        /// Their ids. By default, all that the asker has.
        pub connections: Option<Vec<String>>,
        /// For conversations that have none of their own.
        pub folding: Option<Folding>,
        /// Whether folded messages are recalled.
        pub recall: bool,
        /// The most tokens in one request, if less than the model's window.
        pub window: Option<u32>,
        /// The tokens that one turn may use, over all its steps.
        pub token_budget: u32,
        /// How often the model may be called in one turn.
        pub max_steps: u32,
        /// Waiting for the asker doesn't count.
        pub timeout_seconds: u32,
        /// It writes a plan before it uses any other tool.
        pub plan: bool,
        /// It learns from conversations when they end, and remembers that in others.
        pub memory: bool,
    }

    pub struct Agent {
        pub id: String,
        /// Missing for the default agent.
        pub owner: Option<String>,
        /// The caller owns it, or is an admin.
        pub editable: bool,
        pub fields: AgentFields,
    }

    /// Something that has a name and can be chosen.
    pub struct Choice {
        pub id: String,
        pub name: String,
        pub description: String,
    }

    /// What a turn of the caller's would have in a conversation.
    pub struct Equipment {
        pub agent: Choice,
        /// Every agent. Empty for a guest.
        pub agents: Vec<Choice>,
        pub tools: Vec<BuiltIn>,
        pub skills: Vec<Choice>,
        pub connections: Vec<super::Connection>,
        pub guest_tools: bool,
        pub guest_budget: i64,
    }

    /// Any collaborator with an account can choose the agent; the rest is for the owner.
    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct EquipmentFields {
        pub agent_id: Option<String>,
        /// Whether guests' turns may run commands and use the web.
        pub guest_tools: Option<bool>,
        /// The tokens that guests' turns may use in all.
        pub guest_budget: Option<u32>,
    }

    pub struct Learning {
        pub id: String,
        pub text: String,
        /// It is about the caller, and used only in their private conversations.
        pub personal: bool,
        /// It was learnt in a gateway's chat, and is used only in that channel.
        pub channel: bool,
        /// Its source.
        pub conversation_id: String,
        pub position: i64,
        pub title: String,
        pub created_at: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct LearningFields {
        pub text: String,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct NetworkFields {
        /// Private hosts, addresses or ranges that tools may reach, each with an optional port.
        pub allowed_addresses: Vec<String>,
        /// A SearXNG server's address. It outranks Brave.
        pub searxng_url: Option<String>,
        /// Left out, the stored key stays. It is never given back.
        pub brave_key: Option<String>,
    }

    pub struct ToolSettings {
        pub allowed_addresses: Vec<String>,
        pub searxng_url: Option<String>,
        pub has_brave_key: bool,
        /// Why commands can't be run, if they can't.
        pub sandbox_trouble: Option<String>,
        /// Those of Python, Node, pip and npm that the sandbox has.
        pub sandbox_programs: Vec<String>,
        pub has_chromium: bool,
    }
}

impl BuiltIn {
    pub const ALL: [Self; 7] = [
        Self::RunCommand,
        Self::FetchUrl,
        Self::RenderPage,
        Self::SearchWeb,
        Self::SearchHistory,
        Self::ReadFile,
        Self::Delegate,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::RunCommand => "run_command",
            Self::FetchUrl => "fetch_url",
            Self::RenderPage => "render_page",
            Self::SearchWeb => "search_web",
            Self::SearchHistory => "search_history",
            Self::ReadFile => "read_file",
            Self::Delegate => "delegate",
        }
    }
}

impl Default for AgentFields {
    fn default() -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            instructions: String::new(),
            provider_id: None,
            temperature: None,
            tools: BuiltIn::ALL.into(),
            skills: None,
            connections: None,
            folding: None,
            recall: true,
            window: None,
            token_budget: 1_000_000,
            max_steps: 25,
            timeout_seconds: 900,
            plan: false,
            memory: false,
        }
    }
}
