//! Apps, their versions, and what the builder proposes.

use super::BuiltIn;

/// The tool by which a reply proposes an app.
pub const PROPOSE_APP: &str = "propose_app";

wire! {
    #[derive(Copy, Eq, Default)]
    #[serde(rename_all = "snake_case")]
    pub enum InputType {
        #[default]
        Text,
        Number,
        Choice,
        File,
    }

    #[serde(deny_unknown_fields)]
    pub struct AppInput {
        /// Letters, digits, spaces, `_` and `-`. The prompt's `{{name}}` stands for its value.
        pub name: String,
        #[serde(rename = "type", default)]
        pub kind: InputType,
        /// What the form calls it; by default, its name.
        #[serde(default)]
        pub label: String,
        #[serde(default = "required_by_default")]
        pub required: bool,
        /// For a choice.
        #[serde(default)]
        pub choices: Vec<String>,
        /// Its value when none is given. A file has none.
        #[serde(default)]
        pub default: String,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct AppFields {
        pub name: String,
        #[serde(default)]
        pub description: String,
        #[serde(default)]
        pub inputs: Vec<AppInput>,
        /// An input that has no `{{name}}` here is added at the end. Write `\{{` for the braces themselves.
        pub prompt: String,
        /// By default, the default agent.
        #[serde(default)]
        pub agent_id: Option<String>,
        /// Those of the agent's tools that a run may use. By default, all.
        #[serde(default)]
        pub tools: Option<Vec<BuiltIn>>,
        /// The ids of the connections that a run may use. By default, all that the agent and the person running it have.
        #[serde(default)]
        pub connections: Option<Vec<String>>,
    }

    pub struct App {
        pub id: String,
        /// Its owner's name.
        pub owner: String,
        /// The caller owns it.
        pub editable: bool,
        /// Every account can run it.
        pub shared: bool,
        /// From 1.
        pub version: i64,
        pub fields: AppFields,
        pub updated_at: String,
    }

    pub struct AppPage {
        /// The most recently changed first.
        pub items: Vec<App>,
        /// Pass as `before` for the next page.
        pub next: Option<String>,
    }

    #[serde(deny_unknown_fields)]
    pub struct AppSharing {
        pub shared: bool,
    }

    pub struct AppVersion {
        pub version: i64,
        /// The version that this one brought back.
        pub restored_from: Option<i64>,
        pub name: String,
        pub created_at: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum AppPart {
        Name,
        Description,
        Inputs,
        Prompt,
        Agent,
        Tools,
        Connections,
    }

    /// A part of an app that differs between two versions. For tools and connections, `*` stands for all.
    pub struct Difference {
        pub part: AppPart,
        pub lines: Vec<ComparedLine>,
    }

    pub struct ComparedLine {
        pub change: LineChange,
        pub text: String,
    }

    #[derive(Copy, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum LineChange {
        Same,
        Removed,
        Added,
    }

    #[derive(Default)]
    #[serde(deny_unknown_fields, default)]
    pub struct ProposalRequest {
        /// One of the caller's apps, to propose its next version.
        pub app_id: Option<String>,
        /// A reply that called `propose_app`, to get what it proposed.
        pub position: Option<i64>,
    }

    /// Nothing is saved until someone sends its `fields` to `/apps`.
    pub struct Proposal {
        pub fields: AppFields,
        /// The app that it would be the next version of.
        pub app_id: Option<String>,
        /// Otherwise it was put together from the conversation's questions.
        pub by_model: bool,
    }
}

fn required_by_default() -> bool {
    true
}

impl AppInput {
    /// A required one.
    pub fn new(name: String, kind: InputType) -> Self {
        Self { name, kind, label: String::new(), required: true, choices: Vec::new(), default: String::new() }
    }

    pub fn caption(&self) -> &str {
        if self.label.is_empty() { &self.name } else { &self.label }
    }
}
