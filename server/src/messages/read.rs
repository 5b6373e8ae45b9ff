//! Pages of messages. A page is a stretch of an index, so it costs the same anywhere.

use axum::extract::State;
use cothread_app::wire::{Message, MessagePage, Only};
use serde::Deserialize;
use utoipa::IntoParams;

use crate::feed::Hub;
use crate::input::{self, Json, Path, Query};
use crate::problem::{Problem, Result};
use crate::viewer::{MessagePath, Stretch, Viewer};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    before: Option<i64>,
    /// 0 reads from the start.
    after: Option<i64>,
    around: Option<i64>,
    /// 100 by default, up to 1,000.
    #[param(minimum = 1, maximum = 1000)]
    limit: Option<i64>,
    /// Render finished messages that hold code or maths.
    #[serde(default)]
    html: bool,
    /// Only messages with this mark, or with an open annotation.
    #[param(inline)]
    only: Option<Only>,
    /// Also give the annotations beside these messages.
    #[serde(default)]
    annotations: bool,
}

/// Read a page of messages: the newest, or those before, after or around a position.
#[utoipa::path(get, path = "/conversations/{id}/messages", tag = "messages", params(Paging),
    responses((status = 200, body = MessagePage)))]
pub async fn list_messages(
    State(hub): State<Hub>,
    viewer: Viewer,
    Query(paging): Query<Paging>,
) -> Result<Json<MessagePage>> {
    let (site, audience) = (&hub.site, viewer.audience(paging.html));
    let (limit, newest) = (input::limit(paging.limit, 100, 1000)?, viewer.last_position);
    let before = |position: i64, limit: i64| Stretch::Before { position: position.min(newest + 1), limit };
    let read = async |stretch| match paging.only {
        Some(only) => audience.each(site, viewer.clone().collaborator()?.positions(site, only, stretch).await?).await,
        None => audience.stretch(site, stretch).await,
    };
    let mut items = match (paging.before, paging.after, paging.around) {
        (None, None, None) => read(before(i64::MAX, limit)).await?,
        (Some(position), None, None) => read(before(position, limit)).await?,
        (None, Some(position), None) => read(Stretch::After { position, limit }).await?,
        (None, None, Some(around)) => {
            let mut items = read(before(around.saturating_add(1), limit - limit / 2)).await?;
            items.extend(read(Stretch::After { position: around, limit: limit - items.len() as i64 }).await?);
            // Near the end, earlier messages make up the number.
            if let Some(first) = items.first().filter(|_| (items.len() as i64) < limit) {
                let earlier = read(before(first.position, limit - items.len() as i64)).await?;
                items.splice(0..0, earlier);
            }
            items
        }
        _ => return Err(Problem::invalid("bad_request", "Give only one of `before`, `after` and `around`.")),
    };
    items.retain(|message| message.position <= newest);
    if let Some(live) = hub.live_for(audience) {
        items.iter_mut().for_each(|message| live.overlay(message));
    }
    let Viewer { cursor, first_position, .. } = viewer;
    let positions = || items.iter().map(|message| message.position).collect::<Vec<_>>();
    let annotations = match paging.annotations.then(|| viewer.collaborator()) {
        Some(Ok(collaborator)) => collaborator.annotations_beside(&site.db, &positions()).await?,
        _ => Vec::new(),
    };
    Ok(Json(MessagePage { items, cursor, first_position, last_position: newest, annotations }))
}

/// Read a page of a visitor link's excerpt, without joining.
#[utoipa::path(get, path = "/shares/{token}/messages", tag = "sharing", security((), ("token" = [])), params(Paging),
    responses((status = 200, body = MessagePage)))]
pub async fn list_excerpt(hub: State<Hub>, viewer: Viewer, paging: Query<Paging>) -> Result<Json<MessagePage>> {
    list_messages(hub, viewer, paging).await
}

/// Read one message.
#[utoipa::path(get, path = "/conversations/{id}/messages/{position}", tag = "messages",
    responses((status = 200, body = Message)))]
pub async fn get_message(State(hub): State<Hub>, viewer: Viewer, Path(at): Path<MessagePath>) -> Result<Json<Message>> {
    let mut message = viewer.audience(false).one(&hub.site, at.position).await?;
    hub.live_for(viewer.audience(false)).inspect(|live| live.overlay(&mut message));
    Ok(Json(message))
}
