//! The tools that a model called. A message lists them in brief; their input and output, which can be long, are kept apart.

use std::ops::RangeInclusive;

use axum::extract::State;
use cothread_app::wire::{PlanStep, Positions, ToolCall, ToolState, ToolUse};
use serde::Deserialize;
use serde_json::Value;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::{Arg, Tx, args, for_rows, list_from, sql, stored_list};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Collaborator;

const SUMMARY_CHARS: usize = 120;
/// The arguments that say most about a call, as tools commonly name them.
const TELLING: [&str; 10] =
    ["command", "cmd", "query", "q", "url", "pattern", "file_path", "path", "name", "description"];

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(get_tool_call)).routes(routes!(list_outside_replies)).with_state(site)
}

pub const PLAN: &str = "update_plan";
pub const SKILL: &str = "load_skill";

pub fn brief(name: &str, input: &str, at: usize, state: ToolState) -> ToolUse {
    #[derive(Default, Deserialize)]
    struct Plan {
        steps: Vec<PlanStep>,
    }
    let Plan { steps } = (name == PLAN).then(|| serde_json::from_str(input).ok()).flatten().unwrap_or_default();
    let step = |step: PlanStep| PlanStep { title: input::shortened(&step.title, SUMMARY_CHARS * 2), ..step };
    let plan: Vec<_> = steps.into_iter().take(30).map(step).collect();
    let summary = if plan.is_empty() { summary(input) } else { String::new() };
    ToolUse { name: input::shortened(name, SUMMARY_CHARS), summary, state, at: at as u32, request: None, plan }
}

/// Gives a reply its list of calls. The caller records the change.
pub async fn list(tx: &mut Tx, conversation: Id, position: i64, calls: &[ToolUse]) -> Result<()> {
    const TEXT: &str = "UPDATE messages SET tools = $3 WHERE conversation = $1 AND position = $2";
    sql!(TEXT, conversation, position, stored_list(calls)).run(tx).await?;
    Ok(())
}

/// For a reply that has no turn any more: the calls that were still to run never will.
pub async fn close(tx: &mut Tx, conversation: Id, position: i64, stored: Option<&str>) -> Result<()> {
    let mut calls: Vec<ToolUse> = list_from(stored);
    let closed =
        calls.iter_mut().filter(|call| call.state.is_open()).map(|call| call.state = ToolState::Unanswered).count();
    if closed > 0 { list(tx, conversation, position, &calls).await } else { Ok(()) }
}

/// The same, for a fork's copies of the replies that are still being written in its original.
pub async fn close_all(tx: &mut Tx, origin: Id, fork: Id) -> Result<()> {
    const OPEN: &str = "SELECT m.position, m.tools FROM turns t CROSS JOIN messages m
        WHERE t.conversation = $1 AND m.conversation = $2 AND m.position = t.reply";
    for (position, stored) in sql!(OPEN, origin, fork).all::<(i64, Option<String>)>(&mut *tx).await? {
        close(tx, fork, position, stored.as_deref()).await?;
    }
    Ok(())
}

/// Notes that a reply drew on something from outside its conversation.
pub async fn drew_on_outside(tx: &mut Tx, conversation: Id, position: i64) -> Result<()> {
    const TEXT: &str = "INSERT INTO outside_replies (conversation, position) VALUES ($1, $2) ON CONFLICT DO NOTHING";
    sql!(TEXT, conversation, position).run(tx).await?;
    Ok(())
}

/// List the replies that drew on other conversations, an agent's memory or a connection, to look at before sharing.
#[utoipa::path(get, path = "/conversations/{id}/outside-replies", tag = "sharing", responses((status = 200, body = Positions)))]
async fn list_outside_replies(State(site): State<Site>, viewer: Collaborator) -> Result<Json<Positions>> {
    const TEXT: &str = "SELECT position FROM outside_replies o WHERE conversation = $1
        AND (SELECT NOT deleted FROM messages WHERE conversation = $1 AND position = o.position) ORDER BY position";
    Ok(Json(Positions { items: sql!(TEXT, viewer.conversation()).all(&site.db).await? }))
}

/// One line that says what a call was about.
fn summary(input: &str) -> String {
    let arguments = serde_json::from_str(input).unwrap_or(Value::Null);
    let words = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => Some(items.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(" ")),
        _ => None,
    };
    let telling = TELLING.iter().find_map(|name| words(arguments.get(name)?));
    let text = telling.as_deref().unwrap_or(if input.trim() == "{}" { "" } else { input });
    input::shortened(&text[..text.floor_char_boundary(SUMMARY_CHARS * 8)], SUMMARY_CHARS)
}

/// Calls on their way to the store. One that is there already is replaced.
#[derive(Default)]
pub struct Calls(Vec<Vec<Arg>>);

impl Calls {
    pub fn add(&mut self, conversation: Id, position: i64, number: usize, ToolCall { name, input, output }: ToolCall) {
        self.0.push(args![conversation, position, number as i64, name, input, output]);
    }

    pub async fn store(self, tx: &mut Tx) -> Result<()> {
        const TEXT: &str = "INSERT INTO tool_calls (conversation, position, number, name, input, output) {rows}
            ON CONFLICT (conversation, position, number)
            DO UPDATE SET name = excluded.name, input = excluded.input, output = excluded.output";
        for_rows(TEXT, self.0).run(tx).await?;
        Ok(())
    }
}

/// Erases these messages' calls, and what other calls read out of their files.
pub async fn erase(tx: &mut Tx, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    const OWN: &str = "DELETE FROM tool_calls WHERE conversation = $1 AND position BETWEEN $2 AND $3";
    const READ: &str = "UPDATE tool_calls SET output = '[The file was deleted.]' WHERE conversation = $1
        AND file IN (SELECT id FROM attachments WHERE conversation = $1 AND position BETWEEN $2 AND $3)";
    for text in [OWN, READ] {
        sql!(text, conversation, *positions.start(), *positions.end()).run(&mut *tx).await?;
    }
    Ok(())
}

#[derive(Deserialize)]
pub struct CallPath {
    pub position: i64,
    pub number: i64,
}

/// Read the whole input and output of one of a reply's `tools`, counted from 0.
#[utoipa::path(get, path = "/conversations/{id}/messages/{position}/tools/{number}", tag = "messages",
    responses((status = 200, body = ToolCall)))]
async fn get_tool_call(
    State(site): State<Site>,
    viewer: Collaborator,
    Path(CallPath { position, number }): Path<CallPath>,
) -> Result<Json<ToolCall>> {
    viewer.tool_calls(&site, position, number..=number).await?.pop().map(Json).ok_or_else(Problem::not_found)
}
