//! The tools that a model called. A message lists them in brief; their input and output, which can be long, are kept apart.

use std::ops::RangeInclusive;

use axum::extract::State;
use cothread_app::wire::ToolCall;
use serde::Deserialize;
use serde_json::Value;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::db::{Arg, Tx, args, for_rows, sql};
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::Collaborator;

const SUMMARY_CHARS: usize = 120;
/// The arguments that say most about a call, as tools commonly name them.
const TELLING: [&str; 10] =
    ["command", "cmd", "query", "q", "url", "pattern", "file_path", "path", "title", "description"];

pub fn routes(site: Site) -> OpenApiRouter {
    OpenApiRouter::new().routes(routes!(get_tool_call)).with_state(site)
}

/// One line that says what a call was about.
pub fn summary(input: &str) -> String {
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

pub async fn erase(tx: &mut Tx, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
    const TEXT: &str = "DELETE FROM tool_calls WHERE conversation = $1 AND position BETWEEN $2 AND $3";
    sql!(TEXT, conversation, *positions.start(), *positions.end()).run(tx).await?;
    Ok(())
}

#[derive(Deserialize)]
struct CallPath {
    position: i64,
    number: i64,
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
