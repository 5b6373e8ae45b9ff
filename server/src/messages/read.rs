//! Pages of messages. Positions have no gaps, so a page is a range and costs the same anywhere.

use axum::extract::State;
use cothread_app::wire::{Message, MessagePage};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::feed::Hub;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::viewer::{MessagePath, Viewer};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    before: Option<i64>,
    /// 0 reads from the start.
    after: Option<i64>,
    around: Option<i64>,
    /// 100 by default, up to 1,000.
    limit: Option<i64>,
    /// Render finished messages that hold code or maths.
    #[serde(default)]
    html: bool,
}

/// Read a page of messages: the newest, or those before, after or around a position.
#[utoipa::path(get, path = "/conversations/{id}/messages", tag = "messages", params(Paging),
    responses((status = 200, body = MessagePage)))]
pub async fn list_messages(
    State(hub): State<Hub>,
    viewer: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<MessagePage>> {
    let (limit, newest) = (input::limit(paging.limit, 100, 1000)?, viewer.last_position);
    let near = |position: i64| position.clamp(0, newest + 1);
    let ending_at = |last: i64| last - limit + 1..=last;
    let positions = match (paging.before, paging.after, paging.around) {
        (None, None, None) => ending_at(newest),
        (Some(before), None, None) => ending_at(near(before) - 1),
        (None, Some(after), None) => near(after) + 1..=(near(after) + limit).min(newest),
        (None, None, Some(around)) => ending_at((near(around) + limit / 2).max(limit).min(newest)),
        _ => return Err(Problem::invalid("bad_request", "Give only one of `before`, `after` and `around`.")),
    };
    let mut items = viewer.audience(paging.html).range(&hub.site.db, positions).await?;
    if let Some(live) = hub.live(viewer.conversation()) {
        items.iter_mut().for_each(|message| live.overlay(message));
    }
    Ok(Json(MessagePage { items, cursor: viewer.cursor, last_position: newest }))
}

/// Read one message.
#[utoipa::path(get, path = "/conversations/{id}/messages/{position}", tag = "messages",
    responses((status = 200, body = Message)))]
pub async fn get_message(State(hub): State<Hub>, viewer: Viewer, Path(at): Path<MessagePath>) -> Result<Json<Message>> {
    let mut message = viewer.audience(false).one(&hub.site.db, at.position).await?;
    hub.live(viewer.conversation()).inspect(|live| live.overlay(&mut message));
    Ok(Json(message))
}
