//! Which tools a turn has, and how the model is told of them.

use cothread_app::wire::{BuiltIn, PROPOSE_APP};
use cothread_connect::model_name;
use cothread_llm::Tool;
use serde_json::{Value, json};

use super::Standing;
use super::delegation::{self, Delegate};
use crate::agents::Agent;
use crate::apps::builder::Builder;
use crate::connections::Connection;
use crate::context::room::cost;
use crate::id::Id;
use crate::network::Network;
use crate::problem::Result;
use crate::site::Site;
use crate::skills::{self, Skill};
use crate::tool_calls::{PLAN, SKILL};
use crate::turns::Turns;

/// Stands in for an MCP server's tools until it is authorised and lists them.
const CONNECT: &str = "connect";
/// Providers refuse more.
const MOST_TOOLS: usize = 128;

#[derive(Clone, Copy)]
pub(super) enum Offer<'a> {
    BuiltIn(BuiltIn),
    Skill,
    Plan,
    Proposal,
    /// With no tool, it only asks for the connection to be authorised.
    Outside(&'a Connection, Option<&'a str>),
}

/// It is loaded again for each step and each call, so that a permission that is taken away holds at once.
pub struct Toolbox<'a> {
    pub(super) turns: &'a Turns,
    pub(super) agent: &'a Agent,
    pub(super) conversation: Id,
    pub(super) asker: Id,
    pub standing: Standing,
    pub(super) network: Network,
    pub(super) built_in: Vec<BuiltIn>,
    pub(super) skills: Vec<Skill>,
    pub(super) connections: Vec<Connection>,
    pub(super) delegates: Vec<Delegate>,
    builder: Option<&'a Builder>,
}

impl<'a> Toolbox<'a> {
    pub async fn load(turns: &'a Turns, agent: &'a Agent, conversation: Id, asker: Id) -> Result<Self> {
        let site = &turns.hub.site;
        let mut standing = Standing::of(&site.db, conversation, asker).await?;
        for audience in agent.confinement.reports_to() {
            standing.also_read_in(Standing::of(&site.db, audience, asker).await?);
        }
        let network = Network::unsealed(site, standing.sealed_network.as_deref());
        let (is_member, can_run) = (standing.present && !standing.guest, turns.sandboxes.work().await);
        let may_act = is_member || standing.present && standing.guest_tools;
        let delegates = match is_member && standing.has_delegates {
            true => delegation::open_to(&site.db, agent, asker, standing.is_private()).await?,
            false => Vec::new(),
        };
        let is_allowed = |tool: &BuiltIn| match tool {
            BuiltIn::RunCommand => may_act && can_run,
            BuiltIn::FetchUrl => may_act,
            BuiltIn::RenderPage => may_act && super::web::CHROMIUM.is_some(),
            BuiltIn::SearchWeb => may_act && network.search_engine().is_some(),
            BuiltIn::SearchHistory => is_member,
            BuiltIn::ReadFile => standing.present && standing.has_files,
            BuiltIn::Delegate => !delegates.is_empty(),
        };
        let built_in = agent.fields.tools.iter().copied().filter(is_allowed).collect();
        let skills =
            if may_act && standing.has_skills { skills::of(&site.db, agent, asker).await? } else { Vec::new() };
        let mut connections =
            if is_member && standing.has_connections { Connection::all_of(site, asker).await? } else { Vec::new() };
        connections
            .retain(|it| agent.fields.connections.as_ref().is_none_or(|listed| listed.contains(&it.id.to_string())));
        Ok(Self {
            turns,
            agent,
            conversation,
            asker,
            standing,
            network,
            built_in,
            skills,
            connections,
            delegates,
            builder: None,
        })
    }

    pub fn with_builder(self, builder: Option<&'a Builder>) -> Self {
        Self { builder: builder.filter(|_| self.standing.present), ..self }
    }

    /// The conversations whose readers get what this turn finds.
    pub(super) fn audiences(&self) -> Vec<Id> {
        self.agent.confinement.reports_to().chain([self.conversation]).collect()
    }

    pub(super) fn site(&self) -> &Site {
        &self.turns.hub.site
    }

    pub(super) fn find(&self, name: &str) -> Option<Offer<'_>> {
        if let Some(tool) = self.built_in.iter().find(|tool| tool.name() == name) {
            return Some(Offer::BuiltIn(*tool));
        }
        match name {
            SKILL => (!self.skills.is_empty()).then_some(Offer::Skill),
            PROPOSE_APP => self.builder.map(|_| Offer::Proposal),
            PLAN => self.agent.fields.plan.then_some(Offer::Plan),
            _ => self.connections.iter().find_map(|connection| {
                let mut tools = connection.tools.iter().map(|tool| Some(tool.name.as_str())).chain([None]);
                tools
                    .find(|tool| outside_name(connection, tool.unwrap_or(CONNECT)) == name)
                    .map(|tool| Offer::Outside(connection, tool))
            }),
        }
    }

    /// Those that fit in `room` tokens, the built-in ones first, and what they cost.
    pub fn described(&self, room: usize) -> (Vec<Tool>, usize) {
        let plan = self.agent.fields.plan.then(plan_tool);
        let skills = (!self.skills.is_empty()).then(|| skill_tool(&self.skills));
        let built_in = self.built_in.iter().map(|tool| built_in_tool(*tool, &self.delegates));
        let builder = self.builder.map(|builder| builder.tool(self.agent.is_trusted_by(self.asker)));
        let all = plan
            .into_iter()
            .chain(builder)
            .chain(built_in)
            .chain(skills)
            .chain(self.connections.iter().flat_map(outside_tools));
        let mut spent = 0;
        let fits = |tool: &Tool| {
            let total = spent + cost(&tool.description) + cost(&tool.parameters.to_string());
            (total <= room).then(|| spent = total).is_some()
        };
        let tools = all.filter(fits).take(MOST_TOOLS).collect();
        (tools, spent)
    }
}

fn outside_name(connection: &Connection, tool: &str) -> String {
    model_name(&connection.id.to_string(), &connection.name, tool)
}

pub(super) fn tool(name: &str, description: &str, properties: Value, required: &[&str]) -> Tool {
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    Tool { name: name.to_owned(), description: description.to_owned(), parameters }
}

fn built_in_tool(which: BuiltIn, delegates: &[Delegate]) -> Tool {
    let (argument, description) = match which {
        BuiltIn::Delegate => return delegation::tool(delegates),
        BuiltIn::RunCommand => (
            "command",
            "Run a shell command in this conversation's Linux sandbox, which may have python3, node, pip and npm. The \
            attached files are in its working folder. Files that you save there are given to the people here, and PNG \
            images are shown, so don't link them. Nothing keeps running after the command.",
        ),
        BuiltIn::FetchUrl => ("url", "Fetch a web page as text, or download a file."),
        BuiltIn::RenderPage => {
            ("url", "Open a web page in a browser, for a screenshot or for text that scripts write.")
        }
        BuiltIn::SearchWeb => ("query", "Search the web."),
        BuiltIn::SearchHistory => {
            ("query", "Search the team's conversations, documents and files by word and meaning. Cite the links.")
        }
        BuiltIn::ReadFile => {
            ("name", "Read an attached file's text from a byte `offset`, or `find` the lines that hold some text.")
        }
    };
    let mut properties = json!({argument: {"type": "string"}});
    if which == BuiltIn::ReadFile {
        (properties["offset"], properties["find"]) = (json!({"type": "integer"}), json!({"type": "string"}));
    }
    tool(which.name(), description, properties, &[argument])
}

fn plan_tool() -> Tool {
    let fields = json!({"title": {"type": "string"}, "done": {"type": "boolean"}});
    let steps = json!({"type": "array", "items": {"type": "object", "properties": fields, "required": ["title"]}});
    tool(PLAN, "Show your whole plan, and which of its steps are done.", json!({"steps": steps}), &["steps"])
}

fn skill_tool(skills: &[Skill]) -> Tool {
    let listed: String = skills.iter().map(|skill| format!("\n- {}: {}", skill.name, skill.description)).collect();
    let description =
        format!("Load a skill's instructions before a task that it fits, or one `file` of it. The skills:{listed}");
    tool(SKILL, &description, json!({"name": {"type": "string"}, "file": {"type": "string"}}), &["name"])
}

fn outside_tools(connection: &Connection) -> Vec<Tool> {
    let about = format!("{}. {}", connection.name, connection.description);
    if connection.tools.is_empty() && connection.needs_authorising() {
        return vec![tool(
            &outside_name(connection, CONNECT),
            &format!("Connect, to get the tools of {about}"),
            json!({}),
            &[],
        )];
    }
    let tool = |tool: &cothread_connect::Tool| Tool {
        name: outside_name(connection, &tool.name),
        description: format!("{}\n{}", about.trim_end(), tool.description),
        parameters: tool.parameters.clone(),
    };
    connection.tools.iter().map(tool).collect()
}
