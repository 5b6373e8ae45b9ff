//! The tools that a model called while it wrote a reply.

wire! {
    /// A call in brief, as its message lists it.
    pub struct ToolUse {
        pub name: String,
        /// The start of its input, on one line.
        pub summary: String,
        pub state: ToolState,
        /// How many UTF-8 bytes of the reply's text came before it.
        pub at: u32,
        /// What its asker was asked before it could run, and their answer.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub request: Option<Box<Request>>,
        /// For `update_plan`.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub plan: Vec<PlanStep>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ToolState {
        Queued,
        Running,
        /// For its asker's answer to its `request`.
        Waiting,
        Done,
        Failed,
        /// It has no result.
        Unanswered,
    }

    pub struct Request {
        pub kind: RequestKind,
        pub asker_id: String,
        pub asker: String,
        pub connection_id: String,
        pub connection: String,
        /// The tool as its service names it; for a web API, the method and the whole address.
        pub action: String,
        /// The others who will see the result.
        pub seen_by: Vec<String>,
        /// It is also open to the workspace, has a link, or is read in a gateway's channel.
        pub seen_more_widely: bool,
        pub expires_at: String,
        pub verdict: Option<Verdict>,
        pub decided_at: Option<String>,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum RequestKind {
        /// To approve a call that may change something.
        Write,
        /// To approve a call that only reads.
        Read,
        /// To authorise the connection.
        Authorise,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum Verdict {
        Granted,
        Declined,
        Expired,
    }

    #[serde(deny_unknown_fields)]
    pub struct Decision {
        /// False also skips an authorisation.
        pub approve: bool,
    }

    pub struct PlanStep {
        pub title: String,
        #[serde(default)]
        pub done: bool,
    }

    /// A call has started, or has its result. Long texts are cut; `tools/{number}` gives them whole.
    pub struct ToolNews {
        pub position: i64,
        pub number: i64,
        pub name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub input: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub output: Option<String>,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub failed: bool,
    }

    pub struct ToolCall {
        pub name: String,
        /// Usually JSON.
        pub input: String,
        pub output: Option<String>,
    }
}

impl ToolState {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Waiting)
    }
}

impl ToolCall {
    /// The input's members by name, if it is a JSON object, so that a command or a file reads as it was written.
    pub fn arguments(&self) -> Vec<(String, String)> {
        let as_text = |value: serde_json::Value| match value {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        match serde_json::from_str(&self.input) {
            Ok(serde_json::Value::Object(members)) => {
                members.into_iter().map(|(name, value)| (name, as_text(value))).collect()
            }
            _ if self.input.is_empty() => Vec::new(),
            _ => vec![(String::new(), self.input.clone())],
        }
    }
}
