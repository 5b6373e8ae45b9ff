//! Where the reader left off.

use gloo_timers::callback::Timeout;
use icondata_lu::{LuArrowUp, LuListChecks};
use leptos::prelude::*;

use super::panel::Tab;
use super::scroll;
use super::session::Session;
use crate::texts::{memory, review};
use crate::widgets::icon;
use crate::wire::Bookmark;
use crate::{api, browser};

/// Each report is a write, so a busy conversation gets one for several messages.
const REPORT_PAUSE_MS: u32 = 1500;

/// More messages than this between two reports came while the reader was away.
const MISSED: i64 = 10;

/// Counts the messages as read while the end of the conversation is in sight.
pub fn keep_place(session: Session) {
    let (seen, visible) = (ArcRwSignal::new(session.conversation.read_untracked().read_position), RwSignal::new(true));
    Effect::new(move || {
        visible.set(!document().hidden());
        browser::listen("visibilitychange", move |_| visible.set(!document().hidden()));
    });
    let (path, reported) = (session.path("bookmark"), ArcRwSignal::new(seen.get_untracked()));
    Effect::new(move |ran: Option<()>| {
        let end = session.with_transcript(|all| (!all.has_newer()).then(|| *all.window().end()));
        let in_sight = visible.get() && !session.away_from_end.get() && session.review.only.read().is_none();
        if end.is_some_and(|end| end - reported.get_untracked() > MISSED) {
            session.left_off.set_value(Some(reported.get_untracked()));
        }
        let Some(end) = end.filter(|end| in_sight && *end > seen.get_untracked()) else { return };
        let (is_due, pause) =
            (seen.get_untracked() == reported.get_untracked(), if ran.is_some() { REPORT_PAUSE_MS } else { 0 });
        seen.set(end);
        let (seen, reported, path) = (seen.clone(), reported.clone(), path.clone());
        // It outlives the page, so leaving at once still counts.
        let report = move || {
            reported.set(seen.get_untracked());
            let bookmark = Bookmark { pinned: None, read_position: Some(seen.get_untracked()) };
            leptos::task::spawn_local(async move { drop(api::patch::<()>(&path, &bookmark).await) });
        };
        if is_due {
            Timeout::new(pause, report).forget();
        }
    });
}

/// A button that leads up to the first new message, if that starts out of sight.
pub fn way_up(session: Session) -> AnyView {
    let offered = RwSignal::new(None);
    Effect::new(move || {
        let in_sight =
            |position: &i64| scroll::row_at(*position).is_some_and(|row| row.get_bounding_client_rect().top() > 50.0);
        offered.set(
            session.first_unread.filter(|position| !in_sight(position) && session.target.read_untracked().is_none()),
        );
    });
    let button = move |position| {
        let go = move |_| (offered.set(None), scroll::reveal(session, position)).1;
        let open = move |_| (offered.set(None), session.panel.set(Some(Tab::CatchUp))).1;
        let catch_up = view! { <button type="button" on:click=open>{icon(LuListChecks)}{memory().catch_up}</button> };
        view! { <div class="ways-down way-up"><button type="button" on:click=go>{icon(LuArrowUp)}{review().to_first_unread}</button>{catch_up}</div> }
    };
    (move || offered.get().map(button)).into_any()
}
