//! The scrolling list of messages.
//!
//! The scroller's flow is reversed, so it opens at the end with no script, and stays there as a reply grows until the
//! reader scrolls up. Its `scrollTop` is 0 at the end and negative above it.

use icondata_lu::{LuArrowDown, LuCornerDownRight};
use leptos::prelude::*;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};

use super::session::Session;
use super::{outbox, row};
use crate::api;
use crate::texts::{fill, review, texts};
use crate::transcript::Transcript;
use crate::widgets::{Task, icon, set_if_changed};

/// How near an edge, in pixels, the next page starts to load.
const LOAD_MARGIN: i32 = 1000;
const PAGE: i64 = 50;

#[derive(Clone, Copy)]
enum Edge {
    Older,
    Newer,
}

impl Edge {
    fn is_open(self, session: Session) -> bool {
        let has_more = match self {
            Self::Older => Transcript::has_older,
            Self::Newer => Transcript::has_newer,
        };
        session.review.only.read().is_none() && session.with_transcript(has_more)
    }
}

fn scroller() -> Option<Element> {
    document().get_element_by_id("scroller")
}

pub fn row_at(position: i64) -> Option<Element> {
    document().get_element_by_id(&format!("m{position}"))
}

pub fn transcript(session: Session) -> AnyView {
    let (t, paging) = (texts(), Task::default());
    Effect::new(move || {
        if let Some(position) = session.target.get() {
            untrack(|| reveal(session, position));
        }
    });
    let on_scroll = move |_| {
        let Some(scroller) = scroller() else { return };
        let from_end = -scroller.scroll_top();
        let from_start = scroller.scroll_height() - scroller.client_height() - from_end;
        set_if_changed(session.away_from_end, from_end > 80);
        for (edge, distance) in [(Edge::Older, from_start), (Edge::Newer, from_end)] {
            if distance < LOAD_MARGIN {
                load_page(session, paging, edge);
            }
        }
    };
    let edge_button = move |edge: Edge, label: &'static str| {
        let open = Memo::new(move |_| edge.is_open(session));
        let load = move |_| load_page(session, paging, edge);
        move || {
            open.get().then(|| {
                view! { <div class="edge"><button type="button" class="link" class:busy=paging.busy on:click=load>{label}</button>{paging.error_line()}</div> }
            })
        }
    };
    let is_empty = Memo::new(move |_| session.layout.read().is_empty() && session.outbox.read().is_empty());
    view! {
        <section id="scroller" tabindex="0" aria-label=t.messages_label on:scroll=on_scroll>
            <div class="column">
                {edge_button(Edge::Older, t.load_older)}
                {move || is_empty.get().then(|| view! { <p class="empty quiet">{if session.review.only.read().is_some() { review().none_pass } else { t.no_messages }}</p> })}
                <ol class="transcript">
                    <For each=move || session.layout.get() key=Clone::clone children=move |slot| row::row(session, slot) />
                    {outbox::echoes(session)}
                </ol>
                {edge_button(Edge::Newer, t.load_newer)}
            </div>
        </section>
    }
    .into_any()
}

fn load_page(session: Session, paging: Task, edge: Edge) {
    let window = untrack(|| edge.is_open(session).then(|| session.with_transcript(Transcript::window)));
    let Some(window) = window.filter(|_| !paging.busy.get_untracked()) else { return };
    let (side, position) = match edge {
        Edge::Older => ("before", window.start()),
        Edge::Newer => ("after", window.end()),
    };
    let page = api::get(&session.path(&format!("messages?html=true&annotations=true&limit={PAGE}&{side}={position}")));
    let reloads = session.reloads.get_value();
    paging.run(async move {
        let page = page.await?;
        if session.reloads.try_get_value() != Some(reloads) {
            return Ok(());
        }
        let anchor = first_visible_row().map(|row| (row.id(), row.get_bounding_client_rect().top()));
        session.extend(page);
        // Browsers hold the place themselves, except at the very end and where a row is drawn anew.
        request_animation_frame(move || {
            let moved = anchor
                .and_then(|(id, top)| Some(document().get_element_by_id(&id)?.get_bounding_client_rect().top() - top));
            if let Some((scroller, moved)) = scroller().zip(moved.filter(|moved| moved.abs() >= 1.0)) {
                scroller.scroll_by_with_x_and_y(0.0, moved);
            }
        });
        Ok(())
    });
}

fn first_visible_row() -> Option<Element> {
    let first = scroller()?.query_selector(".message").ok()?;
    std::iter::successors(first, Element::next_element_sibling).find(|row| row.get_bounding_client_rect().top() > 0.0)
}

/// The message that the reader is at: the linked one while it is in sight, the last at the end, else the middle one.
pub fn position_in_view(session: Session) -> Option<i64> {
    let view = scroller()?.get_bounding_client_rect();
    let in_sight = |row: Element| {
        let row = row.get_bounding_client_rect();
        row.bottom() > view.top() && row.top() < view.bottom()
    };
    untrack(|| match session.target.get().filter(|target| row_at(*target).is_some_and(in_sight)) {
        None if !session.away_from_end.get() && !session.with_transcript(Transcript::has_newer) => Some(i64::MAX),
        None => [0.0, 24.0].into_iter().find_map(|lower| {
            let middle = document().element_from_point(
                (view.left() + view.width() / 2.0) as f32,
                (view.top() + view.height() / 2.0 + lower) as f32,
            )?;
            middle.closest(".message").ok()??.id().strip_prefix('m')?.parse().ok()
        }),
        target => target,
    })
}

/// Scrolls to a message, after loading the page around it if need be.
pub fn reveal(session: Session, position: i64) {
    let filtered = session.review.only.read_untracked().is_some();
    let passes = filtered && session.layout.read_untracked().iter().any(|slot| slot.position == position);
    if filtered && !passes {
        session.review.only.set(None);
    }
    session.peek.set(Some(position));
    let error = session.composer.task.error;
    error.set(None);
    let loaded = passes || untrack(|| session.with_transcript(|transcript| transcript.window().contains(&position)));
    session.workspace.actions.run(async move {
        if !loaded {
            session.reload(Some(position)).await?;
        }
        request_animation_frame(move || {
            let Some(row) = row_at(position) else {
                return drop(error.try_set(Some(fill(texts().no_such_message, &position.to_string()))));
            };
            let fits = scroller().is_some_and(|scroller| row.client_height() < scroller.client_height());
            let options = ScrollIntoViewOptions::new();
            options.set_block(if fits { ScrollLogicalPosition::Center } else { ScrollLogicalPosition::Start });
            row.scroll_into_view_with_scroll_into_view_options(&options);
        });
        Ok(())
    });
}

/// Steps off the very end, where whatever grows would push what the reader is looking at upwards.
pub fn hold_place() {
    scroller().iter().filter(|scroller| scroller.scroll_top() == 0).for_each(|scroller| scroller.set_scroll_top(-2));
}

pub fn to_end(session: Session) {
    session.review.only.maybe_update(|only| only.take().is_some());
    let behind = untrack(|| session.with_transcript(Transcript::has_newer));
    session.workspace.actions.run(async move {
        if behind {
            session.reload(None).await?;
        }
        request_animation_frame(|| scroller().iter().for_each(|scroller| scroller.set_scroll_top(0)));
        Ok(())
    });
}

/// The buttons that lead to the end, and to a reply that arrived in a thread out of sight.
pub fn ways_down(session: Session) -> AnyView {
    let (t, unseen) = (texts(), RwSignal::new(None));
    Effect::new(move || match session.in_thread.get() {
        Some((position, true)) => untrack(|| reveal(session, position)),
        Some((position, false)) => request_animation_frame(move || {
            let (row, view) = (row_at(position), scroller());
            let hidden = row.zip(view).is_some_and(|(row, view)| {
                let (row, view) = (row.get_bounding_client_rect(), view.get_bounding_client_rect());
                row.bottom() < view.top() || row.top() > view.bottom()
            });
            unseen.try_set(hidden.then_some(position));
        }),
        None => {}
    });
    let to_thread = move |position| {
        let author =
            untrack(|| session.with_message(position, |message| message.author.name.clone())).unwrap_or_default();
        let go = move |_| {
            unseen.set(None);
            reveal(session, position);
        };
        view! { <button type="button" on:click=go>{icon(LuCornerDownRight)}{fill(t.replied_in_thread, &author)}</button> }
    };
    let away = Memo::new(move |_| session.away_from_end.get() || session.with_transcript(Transcript::has_newer));
    view! {
        <div class="ways-down">
            {move || unseen.get().map(to_thread)}
            {move || away.get().then(|| view! { <button type="button" on:click=move |_| to_end(session)>{icon(LuArrowDown)}{t.to_latest}</button> })}
        </div>
    }
    .into_any()
}
