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
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum ToolState {
        Done,
        Failed,
        /// It has no result.
        Unanswered,
    }

    pub struct ToolCall {
        pub name: String,
        /// Usually JSON.
        pub input: String,
        pub output: Option<String>,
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
