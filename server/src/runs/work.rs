//! What a run is to do, and the instruction that this comes to.

use cothread_app::wire::{Attachment, InputType, MAX_MESSAGE_BYTES, Values};
use serde::{Deserialize, Serialize};

use crate::agents::{self, Agent, Confinement};
use crate::apps::{self, App, inputs};
use crate::attachments::MAX_PER_MESSAGE;
use crate::db::Db;
use crate::id::Id;
use crate::input;
use crate::problem::{Problem, Result};
use crate::uploads::AtHand;

/// An app with its inputs, or an instruction for an agent.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub app_id: Option<String>,
    pub inputs: Values,
    pub instruction: Option<String>,
    pub agent_id: Option<String>,
    pub attachments: Vec<String>,
    /// From whatever started it. An app narrows this further.
    pub inherited: Confinement,
}

pub struct Plan {
    pub app: Option<App>,
    pub instruction: String,
    pub agent: Id,
    pub files: Vec<Attachment>,
    pub confinement: Confinement,
}

impl Work {
    /// Checks it, against the app's newest version. Unless `whole`, required inputs may be missing.
    pub async fn plan(&self, db: &Db, at_hand: AtHand, whole: bool) -> Result<Plan> {
        input::at_most("attachments", self.attachments.len(), MAX_PER_MESSAGE)?;
        let (mut files, mut confinement) = (Vec::new(), self.inherited.clone());
        let (app, instruction, agent) =
            match (&self.app_id, self.instruction.clone().and_then(input::filled), &self.agent_id) {
                (Some(id), None, None) => {
                    let app = App::named(db, at_hand.person, id).await?;
                    let mut values = inputs::values(&app.fields.inputs, &self.inputs, whole)?;
                    for (input, value) in app.fields.inputs.iter().zip(&mut values) {
                        if input.kind == InputType::File && !value.is_empty() {
                            let file = at_hand.find(db, &format!("The input “{}”", input.caption()), value).await?;
                            value.clone_from(&file.name);
                            files.push(file);
                        }
                    }
                    confinement.narrow(app.fields.tools.as_deref(), app.fields.connections.as_deref());
                    if !app.is_trusted_by(at_hand.person) {
                        confinement.add_author(app.owner);
                    }
                    let agent = app.fields.agent_id.as_deref().map_or(Ok(agents::DEFAULT), str::parse)?;
                    // The default agent might have more rights than the one that was chosen.
                    if Agent::or_default(db, agent).await?.id != agent {
                        return Err(Problem::invalid(
                            "no_agent",
                            "The app's agent was deleted. Its owner must choose another.",
                        ));
                    }
                    let instruction = apps::fill(&app.fields, &values, MAX_MESSAGE_BYTES);
                    (Some(app), instruction, agent)
                }
                (None, Some(instruction), None) if self.inputs.is_empty() => (None, instruction, agents::DEFAULT),
                (None, Some(instruction), Some(agent)) if self.inputs.is_empty() => {
                    (None, instruction, agents::existing(db, agent).await?)
                }
                (None, None, _) => return Err(Problem::invalid("empty", "The instruction is empty.")),
                _ => {
                    return Err(Problem::invalid(
                        "bad_request",
                        "Give an app with its inputs, or an instruction for an agent, not both.",
                    ));
                }
            };
        if instruction.len() > MAX_MESSAGE_BYTES {
            let limit = MAX_MESSAGE_BYTES >> 20;
            return Err(Problem::too_large(format!(
                "The instruction and its inputs are over {limit} MiB. Send long text as a file."
            )));
        }
        if whole && instruction.trim().is_empty() {
            return Err(Problem::invalid("empty", "With these inputs the prompt is empty. Fill one in."));
        }
        for id in &self.attachments {
            files.push(at_hand.find(db, "An attachment", id).await?);
        }
        Ok(Plan { app, instruction, agent, files, confinement })
    }
}
