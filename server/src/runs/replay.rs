//! A run's timeline: what the model thought, wrote and called, and what came back.

use axum::extract::State;
use cothread_app::wire::{BuiltIn, List, Moment, MomentKind};

use crate::clock;
use crate::db::{record, sql};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::Result;
use crate::site::Site;
use crate::viewer::{Caller, Viewer, collaborates};

const SHOWN_BYTES: usize = 8 << 10;

record! {
    struct Call {
        number: i64,
        failed: bool,
        text_end: Option<i64>,
        /// Set on a step's first call.
        reasoning: Option<String>,
        asked_at: Option<i64>,
        ended_at: Option<i64>,
    }
}

struct Timeline {
    start: i64,
    moments: Vec<Moment>,
}

impl Timeline {
    fn moment(&self, kind: MomentKind, at: Option<i64>, text: &str) -> Moment {
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        let (at_ms, failed) = (at.map(|at| (at - self.start).max(0)), kind == MomentKind::Error);
        Moment {
            kind,
            at_ms,
            text: shown.to_owned(),
            cut: shown.len() < text.len(),
            tool: None,
            number: None,
            failed,
            run_id: None,
        }
    }

    fn say(&mut self, kind: MomentKind, at: Option<i64>, text: &str) {
        if !text.trim().is_empty() {
            self.moments.push(self.moment(kind, at, text.trim()));
        }
    }
}

/// Replay a run, step by step.
#[utoipa::path(get, path = "/runs/{id}/replay", tag = "runs", responses((status = 200, body = List<Moment>)))]
pub(super) async fn replay_run(
    State(site): State<Site>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<Json<List<Moment>>> {
    const CALLS: &str = "SELECT number, failed, text_end, reasoning, asked_at, ended_at FROM tool_calls
        WHERE conversation = $1 AND position = $2 ORDER BY number";
    const TIMES: &str = "SELECT created_at, finished_at FROM runs WHERE conversation = $1";
    let delegated = format!(
        "SELECT occasion, conversation FROM runs WHERE source = $1 AND delegated_by IS NOT NULL AND delegated_by = $2 AND {}",
        collaborates("runs.conversation", "$3", "$4")
    );
    let run = super::describe(&site.db, caller.id, id).await?;
    let viewer = Viewer::find(&site.db, &caller.token_hash, id).await?.collaborator()?;
    let (start, finish): (i64, Option<i64>) = sql!(TIMES, id).one(&site.db).await?;
    let mut timeline = Timeline { start, moments: Vec::new() };
    timeline.say(MomentKind::Instruction, Some(start), &run.instruction);
    if let Some(position) = run.reply {
        let calls: Vec<Call> = sql!(CALLS, id, position).all(&site.db).await?;
        let delegated: Vec<(String, Id)> = sql!(delegated, id, position, caller.id, clock::now()).all(&site.db).await?;
        let reply = viewer.message(&site, position).await?;
        let (mut written, mut thoughts, mut at) = (0, reply.reasoning.as_str(), None);
        for Call { number, failed, text_end, reasoning, asked_at, ended_at } in calls {
            // A step's calls run one after another.
            at = at.max(asked_at);
            if let Some(reasoning) = reasoning {
                let end = reply.content.floor_char_boundary(text_end.unwrap_or(0) as usize).max(written);
                timeline.say(MomentKind::Reasoning, at, &reasoning);
                timeline.say(MomentKind::Text, at, &reply.content[written..end]);
                (written, thoughts) = (end, thoughts.trim_start().strip_prefix(reasoning.trim()).unwrap_or_default());
            }
            let Some(call) = viewer.tool_calls(&site, position, number..=number).await?.pop() else { continue };
            let key =
                (call.name == BuiltIn::Delegate.name()).then(|| super::delegation_key(id, position, number as usize));
            let run_id =
                delegated.iter().find(|(occasion, _)| Some(occasion) == key.as_ref()).map(|(_, run)| run.to_string());
            let asked = Moment {
                tool: Some(call.name),
                number: Some(number),
                run_id,
                ..timeline.moment(MomentKind::Call, at, &call.input)
            };
            let result = call.output.map(|output| Moment {
                tool: asked.tool.clone(),
                number: asked.number,
                failed,
                ..timeline.moment(MomentKind::Result, ended_at, &output)
            });
            timeline.moments.extend([asked].into_iter().chain(result));
            at = at.max(ended_at);
        }
        timeline.say(MomentKind::Reasoning, finish, thoughts);
        timeline.say(MomentKind::Text, finish, &reply.content[written..]);
    }
    timeline.say(MomentKind::Error, finish, run.error.as_deref().unwrap_or_default());
    Ok(Json(List { items: timeline.moments }))
}
