//! The event streams. Each catches up from the feed, then follows its topic, and does both again if it is dropped.

use std::convert::Infallible;
use std::time::Duration;

use async_stream::stream;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use cothread_app::wire::Event;
use futures::{Stream, StreamExt};
use serde::Deserialize;
use tokio::sync::mpsc;
use tokio::time::{Instant, Interval, MissedTickBehavior};
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Hub;
use super::events::{Batch, encode};
use super::live::Sent;
use super::topic::Frame;
use crate::input::Query;
use crate::problem::{Problem, Result};
use crate::viewer::{Anyone, Caller, Viewer};

const HEARTBEAT: Duration = Duration::from_secs(15);
const MAILBOX_FRAMES: usize = 64;

pub fn routes(hub: Hub) -> OpenApiRouter {
    OpenApiRouter::new()
        .routes(routes!(follow_conversation))
        .routes(routes!(follow_excerpt))
        .routes(routes!(follow_sidebar))
        .with_state(hub)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Following {
    /// The cursor to continue from. `Last-Event-ID` outranks it; with neither, events start now.
    after: Option<i64>,
    /// Send `reset` instead of catching up, if more changes than this were missed.
    within: Option<i64>,
    /// Render finished messages that hold code or maths.
    #[serde(default)]
    html: bool,
    /// Also send the caller's `sidebar`, `model` and `import` events.
    #[serde(default)]
    sidebar: bool,
    /// End after `ready`, for a client with no connection to spare.
    #[serde(default)]
    once: bool,
}

/// Follow a conversation as server-sent events.
///
/// The events are `message`, `text`, `reasoning`, `loading`, `tool_start`, `tool_result`, `done`, `conversation`, `annotation`, `presence`,
/// `written`, `ready`, `reset` and `ping`. Visitors get only `message`, `conversation` and the last three.
#[utoipa::path(get, path = "/conversations/{id}/events", tag = "events", params(Following),
    responses((status = 200, content_type = "text/event-stream", body = String)))]
async fn follow_conversation(
    State(hub): State<Hub>,
    viewer: Viewer,
    Query(mut following): Query<Following>,
    headers: HeaderMap,
) -> Result<Response> {
    if let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) {
        let id = id.to_str().ok().and_then(|id| id.trim().parse().ok());
        following.after = Some(id.ok_or_else(|| Problem::invalid("bad_request", "`Last-Event-ID` is not a number."))?);
    }
    hub.site.limits.another_stream(hub.open_streams(viewer.holder()))?;
    Ok(respond(conversation_events(hub, viewer, following)))
}

/// Follow a visitor link's excerpt, without joining.
#[utoipa::path(get, path = "/shares/{token}/events", tag = "events", security((), ("token" = [])), params(Following),
    responses((status = 200, content_type = "text/event-stream", body = String)))]
async fn follow_excerpt(
    hub: State<Hub>,
    viewer: Viewer,
    following: Query<Following>,
    headers: HeaderMap,
) -> Result<Response> {
    follow_conversation(hub, viewer, following, headers).await
}

/// Follow the caller's own `sidebar`, `model` and `import` events, when no conversation is open.
#[utoipa::path(get, path = "/events", tag = "events",
    responses((status = 200, content_type = "text/event-stream", body = String)))]
async fn follow_sidebar(State(hub): State<Hub>, Anyone(caller): Anyone) -> Result<Response> {
    hub.site.limits.another_stream(hub.open_streams(caller.id))?;
    Ok(respond(stream! {
        let (sender, mut mailbox) = mpsc::channel(MAILBOX_FRAMES);
        hub.listen(caller.id, Some(&caller), &sender, true);
        let mut heartbeat = heartbeat();
        yield encode(None, &Event::Ready {});
        while !hub.is_closing() {
            if let Some(Some(Frame::Passing(bytes))) = next_or_beat(&mut mailbox, &mut heartbeat).await {
                yield bytes;
            } else if Box::pin(Caller::find(&hub.site.db, &caller.token_hash)).await.is_ok() {
                yield encode(None, &Event::Ping {});
            } else {
                break;
            }
        }
    }))
}

fn conversation_events(hub: Hub, mut viewer: Viewer, following: Following) -> impl Stream<Item = Bytes> {
    let audience = viewer.audience(following.html);
    let earliest = following.within.map_or(0, |within| viewer.cursor.saturating_sub(within).max(0));
    let resumed = following.after.filter(|after| (earliest..=viewer.cursor).contains(after));
    let mut cursor = resumed.unwrap_or(viewer.cursor);
    // Database calls are boxed throughout: their futures are large, and an idle stream should be small.
    stream! {
        let db = &hub.site.db;
        if resumed != following.after {
            yield encode(Some(cursor), &Event::Reset {});
        }
        // A client that started from now learns its cursor from `ready`.
        let mut ready = Some(encode(following.after.is_none().then_some(cursor), &Event::Ready {}));
        let mut heartbeat = heartbeat();
        loop {
            let (sender, mut mailbox) = mpsc::channel(MAILBOX_FRAMES);
            hub.listen(viewer.holder(), viewer.caller(), &sender, following.sidebar);
            let (head, text_so_far) = if following.once {
                let live = hub.live_for(audience);
                (viewer.cursor, live.map(|live| live.events_between(Sent::default(), live.so_far())).unwrap_or_default())
            } else {
                hub.join(audience, viewer.cursor, sender)
            };
            if following.after.is_none() && let Some(ready) = ready.take() {
                yield ready;
            }
            loop {
                let Ok(batch) = Box::pin(Batch::read(&hub.site, audience, cursor, head)).await else { return };
                // Checked after reading, so nothing that was written once access had ended can be in the batch.
                let Ok(checked) = Box::pin(viewer.again(db)).await else { return };
                viewer = checked;
                cursor = batch.through;
                let more = batch.may_have_more;
                yield batch.bytes;
                if !more {
                    break;
                }
            }
            yield text_so_far;
            match ready.take() {
                Some(ready) => yield ready,
                // What is not in the feed may have been missed, and this tells a page to read it again.
                None if following.sidebar => yield encode(None, &Event::Ready {}),
                None => {}
            }
            if following.once || hub.is_closing() {
                return;
            }
            loop {
                match next_or_beat(&mut mailbox, &mut heartbeat).await {
                    _ if viewer.has_expired() => break,
                    Some(Some(Frame::Passing(bytes))) => yield bytes,
                    Some(Some(Frame::Changes(batch))) if batch.through <= cursor => {}
                    Some(Some(Frame::Changes(batch))) if batch.after == cursor => {
                        cursor = batch.through;
                        yield batch.bytes;
                    }
                    Some(Some(Frame::Changes(_) | Frame::Rejoin) | None) => break,
                    None if Box::pin(viewer.again(db)).await.is_err() => return,
                    None => yield encode(None, &Event::Ping {}),
                }
            }
            let Ok(checked) = Box::pin(viewer.again(db)).await else { return };
            viewer = checked;
        }
    }
}

fn heartbeat() -> Interval {
    let mut interval = tokio::time::interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
    interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
    interval
}

/// What the mailbox gives, or `None` when a heartbeat is due.
async fn next_or_beat(mailbox: &mut mpsc::Receiver<Frame>, heartbeat: &mut Interval) -> Option<Option<Frame>> {
    tokio::select! {
        biased;
        frame = mailbox.recv() => Some(frame),
        _ = heartbeat.tick() => None,
    }
}

fn respond(events: impl Stream<Item = Bytes> + Send + 'static) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/event-stream"),
        // Without this nginx holds events back until its buffer fills.
        (header::HeaderName::from_static("x-accel-buffering"), "no"),
    ];
    (headers, Body::from_stream(events.map(Ok::<_, Infallible>))).into_response()
}
