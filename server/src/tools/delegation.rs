//! Hands a task to another agent or to an app, as a run of the asker's, and waits for its result.

use std::time::Duration;

use cothread_app::wire::{AppFields, BuiltIn, Cause, InputType, RunStatus, ToolUse, Values};
use cothread_llm::Tool;
use serde_json::{Value, json};

use super::{Arguments, Outcome, Output, Toolbox, failure, offers};
use crate::agents::Agent;
use crate::apps::App;
use crate::db::Db;
use crate::id::Id;
use crate::problem::Result;
use crate::runs::{self, Occasion, Work};
use crate::viewer::Caller;
use crate::{attachments, input};

const MOST_DEPTH: usize = 3;
const MOST_PER_REPLY: usize = 5;
/// Of agents, and of apps.
const MOST_LISTED: usize = 20;
const POLL: Duration = Duration::from_millis(100);

pub(super) struct Delegate {
    id: Id,
    name: String,
    description: String,
    app: Option<AppFields>,
}

/// Only the asker's and the admins', since a delegate is told some of the conversation.
pub(super) async fn open_to(db: &Db, agent: &Agent, asker: Id, is_private: bool) -> Result<Vec<Delegate>> {
    if agent.confinement.reports_to().len() >= MOST_DEPTH || !agent.fields.tools.contains(&BuiltIn::Delegate) {
        return Ok(Vec::new());
    }
    let agents = Agent::all(db).await?.into_iter().filter(|other| other.id != agent.id && other.is_trusted_by(asker));
    let of_agent =
        |Agent { id, fields, .. }| Delegate { id, name: fields.name, description: fields.description, app: None };
    let apps = App::trusted_by(db, asker, is_private && agent.is_trusted_by(asker), MOST_LISTED).await?;
    let of_app = |App { id, fields, .. }| Delegate {
        id,
        name: fields.name.clone(),
        description: fields.description.clone(),
        app: Some(fields),
    };
    Ok(agents.take(MOST_LISTED).map(of_agent).chain(apps.into_iter().map(of_app)).collect())
}

pub(super) fn tool(delegates: &[Delegate]) -> Tool {
    let line = |Delegate { name, description, app, .. }: &Delegate| match app {
        None => format!("\n- agent {name}: {description}"),
        Some(app) => {
            let inputs: Vec<String> = app.inputs.iter().map(crate::apps::inputs::signature).collect();
            format!("\n- app {name}: {description} Inputs: {}", inputs.join("; "))
        }
    };
    let description = format!(
        "Hand work to an agent (with a `task`) or an app (with `inputs`) that suits it better, and get its result. It \
        sees nothing of this conversation but that, and the attached `files` that you name.{}",
        delegates.iter().map(line).collect::<String>()
    );
    let pair = json!({"type": "object", "properties": {"name": {"type": "string"}, "value": {"type": "string"}}});
    let properties = json!({
        "to": {"type": "string"},
        "task": {"type": "string"},
        "inputs": {"type": "array", "items": pair},
        "files": {"type": "array", "items": {"type": "string"}},
    });
    offers::tool(BuiltIn::Delegate.name(), &description, properties, &["to"])
}

pub(super) fn within_limit(earlier: &[ToolUse]) -> Outcome<()> {
    match earlier.iter().filter(|call| call.name == BuiltIn::Delegate.name()).count() {
        ..MOST_PER_REPLY => Ok(()),
        _ => Err(failure(format!("A reply can delegate {MOST_PER_REPLY} times. Do the rest yourself."))),
    }
}

/// Models give them as pairs, as asked, or as an object.
fn values(given: Option<&Value>) -> Values {
    let pair = |pair: &Value| Some((pair["name"].as_str()?.to_owned(), pair["value"].clone()));
    match given {
        Some(Value::Array(pairs)) => pairs.iter().filter_map(pair).collect(),
        Some(Value::Object(members)) => members.clone().into_iter().collect(),
        _ => Values::new(),
    }
}

impl Toolbox<'_> {
    pub(super) async fn delegate(&self, arguments: &Arguments, reply: i64, number: usize) -> Outcome {
        let (site, asker) = (self.site(), Caller::absent(&self.site().db, self.asker).await?);
        let occasion = Occasion {
            key: Some(runs::delegation_key(self.conversation, reply, number)),
            source: Some(self.conversation),
            delegated_by: Some(reply),
            files_of: Some(self.conversation),
            ..Occasion::of(Cause::Delegation)
        };
        let (id, _) = runs::start(self.turns, &asker, self.work(arguments).await?, occasion).await?;
        while runs::is_open(&site.db, id).await? {
            tokio::time::sleep(POLL).await;
        }
        let run = runs::describe(&site.db, asker.id, id).await?;
        let mut files = Vec::new();
        for file in &run.files {
            let bytes = site.files.copy(file.id.parse()?).await?;
            files.push(attachments::stage(site, self.conversation, self.asker, &file.name, bytes).await?);
        }
        let text = match (run.status, run.error) {
            (RunStatus::Completed, _) => run.output,
            (_, error) => {
                format!("{}\n[It did not finish. {}]", run.output, error.as_deref().unwrap_or("It was cancelled."))
            }
        };
        Ok(Output { failed: run.status != RunStatus::Completed, files, outside: true, ..text.into() })
    }

    async fn work(&self, arguments: &Arguments) -> Outcome<Work> {
        let (name, mut inputs) = (arguments.text("to")?, values(arguments.0.get("inputs")));
        let mut named = self.delegates.iter().filter(|it| input::fold(&it.name) == input::fold(name));
        // An agent and an app may share a name.
        let fitting = named.clone().find(|it| it.app.is_none() == arguments.optional("task").is_some());
        let to = fitting.or_else(|| named.next()).ok_or_else(|| failure(format!("You can't delegate to {name}.")))?;
        let inherited = self.agent.handed_down(self.conversation, self.asker, self.is_askers_alone().await?);
        let mut work = Work { inherited, ..Work::default() };
        for name in arguments.0.get("files").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str) {
            work.attachments.push(self.file_called(name).await?.0.to_string());
        }
        let Some(app) = &to.app else {
            return Ok(Work {
                instruction: Some(arguments.text("task")?.to_owned()),
                agent_id: Some(to.id.to_string()),
                ..work
            });
        };
        for input in app.inputs.iter().filter(|input| input.kind == InputType::File) {
            if let Some(Value::String(name)) = inputs.get_mut(&input.name) {
                *name = self.file_called(name).await?.0.to_string();
            }
        }
        Ok(Work { app_id: Some(to.id.to_string()), inputs, ..work })
    }
}
