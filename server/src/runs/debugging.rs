//! Opens a finished run as an ordinary conversation, and leaves its record as it is.

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use cothread_app::Language;
use cothread_app::wire::{AuthorType, Conversation};

use crate::conversations::{self, titles};
use crate::db::sql;
use crate::feed::{Change, Edit, Hub};
use crate::forks;
use crate::id::Id;
use crate::input::{self, Json, Path};
use crate::problem::{Problem, Result};
use crate::viewer::{Caller, MessageRow};

/// Fork a finished run, with its instruction, files, output, tool calls and error, to go on with it in a chat.
#[utoipa::path(post, path = "/runs/{id}/debug", tag = "runs", responses((status = 201, body = Conversation)))]
pub(super) async fn debug_run(
    State(hub): State<Hub>,
    caller: Caller,
    Path(id): Path<Id>,
    headers: HeaderMap,
) -> Result<(StatusCode, Json<Conversation>)> {
    // The model is not given a reply that failed.
    const KEEP_PARTIAL: &str = "UPDATE messages SET status = 'stopped'
        WHERE conversation = $1 AND position = $2 AND status = 'failed' AND content <> ''";
    let run = super::describe(&hub.site.db, caller.id, id).await?;
    if run.status.is_open() {
        return Err(Problem::conflict("unfinished", "This run has not finished. Wait for it, or cancel it."));
    }
    let mut edit = Edit::of(&hub, id).await?;
    let fork = forks::copy(&mut edit, id, run.reply.unwrap_or(run.question), None, caller.id).await?;
    sql!(KEEP_PARTIAL, fork, run.reply).run(&mut edit.tx).await?;
    if let Some(error) = run.error {
        let in_chinese = input::language(&headers) == Language::Chinese;
        let (title, failed) =
            if in_chinese { ("调试：", "这次运行失败了：\n") } else { ("Debug: ", "This run failed:\n") };
        // Indented, so that the provider's words stay text. It is a message, so that the model reads it too.
        let content = error.lines().fold(failed.to_owned(), |text, line| format!("{text}\n    {line}"));
        let mut note = MessageRow {
            author_id: Some(caller.id),
            ..MessageRow::new(AuthorType::Human, caller.name.clone(), content)
        };
        edit.append(fork, &mut note, Change::Text, None);
        if run.app_id.is_some() {
            titles::rename(
                &mut edit,
                fork,
                &input::shortened(&format!("{title}{}", run.title), titles::MAX_TITLE_CHARS),
            )
            .await?;
        }
    }
    edit.commit().await?;
    Ok((StatusCode::CREATED, Json(conversations::describe_one(&hub.site, &caller, fork).await?)))
}
