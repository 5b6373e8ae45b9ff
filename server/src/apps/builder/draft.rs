//! A proposal as a model writes it, and what the conversation adds to that.

use cothread_app::wire::{AppFields, AppInput, BuiltIn, InputType, PROPOSE_APP, Proposal};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::Agent;
use crate::apps::{App, checked, inputs, slots};
use crate::db::{Db, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::tool_calls::{PLAN, SKILL};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Draft {
    pub name: String,
    pub description: String,
    pub prompt: String,
    pub inputs: Vec<AppInput>,
    pub tools: Vec<String>,
    pub connections: bool,
    pub updates: Option<String>,
    /// No model wrote it.
    pub from_questions: bool,
}

pub fn schema() -> Value {
    let (text, texts) = (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    let input = json!({"type": "object", "required": ["name", "type"], "properties": {
        "name": text, "type": {"type": "string", "enum": ["text", "number", "choice", "file"]}, "label": text,
        "required": {"type": "boolean"}, "choices": texts, "default": text,
    }});
    json!({"type": "object", "required": ["name", "prompt"], "properties": {
        "name": text, "description": text, "prompt": text, "inputs": {"type": "array", "items": input},
        "tools": texts, "connections": {"type": "boolean"}, "updates": text,
    }})
}

/// For a model that is to change it.
pub fn shown(app: &App) -> String {
    let AppFields { name, description, inputs, prompt, .. } = &app.fields;
    let app = json!({"updates": app.id.to_string(), "name": name, "description": description, "inputs": inputs, "prompt": prompt});
    format!("\nThe app to change: {app}\n")
}

impl Draft {
    /// Forgives what models often get wrong: nulls, fields of their own, and numbers for strings.
    pub fn read(mut object: Value) -> Result<Self> {
        for input in object.get_mut("inputs").and_then(Value::as_array_mut).into_iter().flatten() {
            let kind = serde_json::from_value(input["type"].clone()).unwrap_or_default();
            *input = json!(AppInput {
                label: inputs::text_of(&input["label"]),
                required: input["required"].as_bool().unwrap_or(true),
                choices: input["choices"].as_array().into_iter().flatten().map(inputs::text_of).collect(),
                default: inputs::text_of(&input["default"]),
                ..AppInput::new(inputs::text_of(&input["name"]), kind)
            });
        }
        object.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
        serde_json::from_value(object)
            .map_err(|error| Problem::invalid("bad_request", format!("This is not an app: {error}.")))
    }

    /// It gets the tools that it asks for and those that the conversation used, and a next version keeps what it had.
    pub async fn proposal(self, db: &Db, conversation: Id, person: Id) -> Result<Proposal> {
        const USED: &str = "SELECT DISTINCT name FROM tool_calls WHERE conversation = $1 AND step IS NOT NULL";
        let Self { name, description, prompt, inputs, mut tools, connections, updates, from_questions } = self;
        let app = match updates.and_then(|id| id.parse().ok()) {
            Some(id) => App::owned(db, person, id).await.ok(),
            None => None,
        };
        let used: Vec<String> = sql!(USED, conversation).all(db).await?;
        let mut own = BuiltIn::ALL.map(BuiltIn::name).to_vec();
        own.extend([PLAN, SKILL, PROPOSE_APP]);
        let is_connected = connections || used.iter().any(|name| !own.contains(&name.as_str()));
        tools.extend(used);
        tools.extend(
            inputs.iter().any(|input| input.kind == InputType::File).then(|| BuiltIn::ReadFile.name().to_owned()),
        );
        let (had_tools, had_connections) = match &app {
            Some(app) => (app.fields.tools.clone(), app.fields.connections.clone()),
            None => (Some(Vec::new()), Some(Vec::new())),
        };
        let needed = BuiltIn::ALL.into_iter().filter(|tool| tools.iter().any(|name| name == tool.name()));
        let agent = match app.as_ref().and_then(|app| app.fields.agent_id.as_ref()?.parse().ok()) {
            Some(id) => Agent::or_default(db, id).await?,
            None => Agent::of(db, conversation).await?,
        };
        let mut fields = AppFields {
            name,
            description,
            inputs,
            prompt,
            agent_id: Some(agent.id.to_string()),
            tools: had_tools.map(|had| had.into_iter().chain(needed).collect()),
            connections: had_connections.filter(|had| !(is_connected && had.is_empty())),
        };
        fields.inputs.extend(slots::unfilled(&fields).into_iter().map(|name| AppInput::new(name, InputType::Text)));
        let app_id = app.map(|app| app.id.to_string());
        Ok(Proposal { fields: checked(db, fields).await?, app_id, by_model: !from_questions })
    }
}
