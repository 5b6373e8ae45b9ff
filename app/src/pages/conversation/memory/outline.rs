//! The summary tree, in the sidebar. It grows with the conversation and follows the scroll.

use gloo_timers::future::TimeoutFuture;
use icondata_core::Icon;
use icondata_lu::{LuChevronRight, LuDot, LuFlag, LuUndo2};
use leptos::prelude::*;
use leptos::task::spawn_local;
use send_wrapper::SendWrapper;
use wasm_bindgen::JsCast;

use crate::pages::conversation::panel;
use crate::pages::conversation::scroll;
use crate::pages::conversation::session::Session;
use crate::pages::search::related_conversations;
use crate::texts::{fill, memory, review};
use crate::transcript::Transcript;
use crate::widgets::{Task, button, hint, icon, set_if_changed};
use crate::wire::{Outline, STAGE, Stage, Turning, TurningPoint, stage_start};
use crate::{api, browser, paths};

const STAGES_AT_ONCE: i64 = 20;
const MOST_STAGES: i64 = 200;
/// Changes gather for this long, since every reader asks for the outline after each.
const REFRESH_PAUSE_MS: u32 = 1000;
const FOLLOW_PAUSE_MS: u32 = 120;

#[derive(Clone, Copy)]
struct Tree {
    session: Session,
    stages: RwSignal<Vec<Stage>>,
    /// The first position of what is loaded, once anything is.
    loaded_from: RwSignal<Option<i64>>,
    /// The message that the reader is at.
    reading: RwSignal<i64>,
    loading: Task,
}

/// The sidebar outlives the page, so the tree is put there only in the browser, and leaves with the calling owner.
pub fn outline(session: Session) {
    Effect::new(move || {
        let Some(place) = document().get_element_by_id("outline") else { return };
        let mounted =
            SendWrapper::new(untrack(|| leptos::mount::mount_to(place.unchecked_into(), move || view(session))));
        on_cleanup(|| drop(mounted));
    });
}

impl Tree {
    /// Loads the stages that hold these positions, or the newest of them if they are too many.
    async fn load(self, low: i64, high: i64) -> api::Result<()> {
        let (end, count) =
            (stage_start(high) + STAGE, ((stage_start(high) - stage_start(low)) / STAGE + 1).clamp(1, MOST_STAGES));
        let fresh: Outline = api::get(&self.session.path(&format!("outline?before={end}&limit={count}"))).await?;
        let start = fresh.next.unwrap_or(1);
        self.stages.try_update(|held| {
            let [from, to] = [start, end].map(|position| held.partition_point(|stage| stage.position < position));
            held.splice(from..to, fresh.items);
        });
        self.loaded_from.try_update(|from| *from = Some(from.unwrap_or(start).min(start)));
        Ok(())
    }

    fn keep_current(self) {
        let Self { session, reading, loading, loaded_from, .. } = self;
        let last = move || untrack(|| session.with_transcript(Transcript::last_position));
        Effect::new(move || {
            session.review.emptied.track();
            loading
                .run(self.load(loaded_from.get_untracked().unwrap_or(last() - (STAGES_AT_ONCE - 1) * STAGE), last()));
        });
        let (changed, waiting) = (session.memory.changed, Memo::new(move |_| session.memory.changed.read().is_some()));
        Effect::new(move || {
            if waiting.get() {
                spawn_local(async move {
                    TimeoutFuture::new(REFRESH_PAUSE_MS).await;
                    let span =
                        changed.try_update(Option::take).flatten().zip(loaded_from.try_get_untracked().flatten());
                    if let Some(((low, high), from)) = span.filter(|((_, high), from)| high >= from) {
                        loading.run(self.load(low.max(from), high));
                    }
                });
            }
        });
        Effect::new(move || {
            let above = loaded_from
                .get()
                .filter(|from| reading.get() < *from && !loading.busy.get() && loading.error.read().is_none());
            above.inspect(|from| loading.run(self.load(reading.get_untracked(), from - 1)));
        });
        let due = StoredValue::new(false);
        let follow = move || {
            if due.try_update_value(|due| std::mem::replace(due, true)) == Some(false) {
                spawn_local(async move {
                    TimeoutFuture::new(FOLLOW_PAUSE_MS).await;
                    if due.try_set_value(false).is_none() {
                        scroll::position_in_view(session).inspect(|at| set_if_changed(reading, *at));
                    }
                });
            }
        };
        Effect::new(move || (session.target.with(|_| ()), follow()).1);
        browser::listen("scroll", move |_| follow());
    }
}

fn view(session: Session) -> AnyView {
    let (t, reading) = (memory(), RwSignal::new(i64::MAX));
    let tree = Tree {
        session,
        reading,
        stages: RwSignal::default(),
        loaded_from: RwSignal::default(),
        loading: Task::default(),
    };
    tree.keep_current();
    // The stage that the reader is in, and the last turning point that they have passed there.
    let current = Memo::new(move |_| {
        let (stages, at) = (tree.stages.read(), reading.get());
        let stage = stages.iter().rfind(|stage| stage.position <= at)?;
        Some((stage.position, stage.children.iter().map(|point| point.position).rfind(|point| *point <= at)))
    });
    Effect::new(move || {
        current.with(|_| ());
        request_animation_frame(|| {
            let node = document().query_selector(".outline [aria-current]").ok().flatten();
            let list = document().query_selector(".outline > div").ok().flatten();
            let Some((node, list)) = node.zip(list) else { return };
            let (row, frame) = (node.get_bounding_client_rect(), list.get_bounding_client_rect());
            list.scroll_by_with_x_and_y(
                0.0,
                (row.top() - frame.top()).min(0.0) + (row.bottom() - frame.bottom()).max(0.0),
            );
        });
    });
    let earlier = move |from: i64| {
        button("link", t.earlier_stages, move || tree.loading.run(tree.load(from - STAGES_AT_ONCE * STAGE, from - 1)))
    };
    let starts = move || tree.stages.read().iter().map(|stage| stage.position).collect::<Vec<_>>();
    view! {
        {related_conversations(&session.id())}
        <section class="outline" aria-label=t.outline>
            <h2>{t.outline}</h2>
            <div>
                {move || tree.loaded_from.get().filter(|from| *from > 1).map(earlier)}
                {tree.loading.error_line()}
                <ol><For each=starts key=Clone::clone children=move |stage| branch(tree, stage, current) /></ol>
                {move || (tree.loaded_from.read().is_some() && tree.stages.read().is_empty()).then(|| hint(t.no_outline))}
            </div>
        </section>
    }
    .into_any()
}

/// It stays in place while its stage grows, and so keeps the keyboard's focus.
fn branch(tree: Tree, position: i64, current: Memo<Option<(i64, Option<i64>)>>) -> AnyView {
    let stage = Memo::new(move |_| {
        let stages = tree.stages.read();
        stages.binary_search_by_key(&position, |stage| stage.position).ok().map(|index| stages[index].clone())
    });
    let words = Signal::derive(move || {
        stage.get().map(|stage| (stage.title, format!("{position}–{}", stage.last))).unwrap_or_default()
    });
    let (t, points) = (memory(), move || stage.get().map(|stage| stage.children).unwrap_or_default());
    let is_here = Memo::new(move |_| current.get().is_some_and(|(stage, _)| stage == position));
    let toggled = RwSignal::new(None);
    let is_open = Memo::new(move |_| toggled.get().unwrap_or(is_here.get()));
    let leaf = move |TurningPoint { position, title, kind, .. }| {
        let (picture, name): (Icon, _) = match kind {
            Turning::Topic => (LuDot, t.topic),
            Turning::Decision => (LuFlag, review().decision),
            Turning::Correction => (LuUndo2, t.correction),
        };
        let label = view! { {icon(picture)}<span class="unseen">{name}": "</span> };
        let here = Signal::derive(move || current.get().is_some_and(|(_, point)| point == Some(position)));
        view! { <li>{node(tree, position, label.into_any(), Signal::stored((title, format!("#{position}"))), here)}</li> }
    };
    let here = Signal::derive(move || is_here.get() && (!is_open.get() || current.get() == Some((position, None))));
    view! {
        <li>
            <div class="stage">
                <button type="button" class="icon-button" aria-label=move || fill(t.stage, &words.get().1) disabled=move || points().is_empty()
                    aria-expanded=move || is_open.get().to_string() on:click=move |_| toggled.set(Some(!is_open.get_untracked()))>{icon(LuChevronRight)}</button>
                {node(tree, position, ().into_any(), words, here)}
            </div>
            <ol><For each=move || if is_open.get() { points() } else { Vec::new() } key=|point| (point.position, point.kind as u8, point.title.clone()) children=leaf /></ol>
        </li>
    }
    .into_any()
}

/// `words` are its title and its positions.
fn node(tree: Tree, position: i64, label: AnyView, words: Signal<(String, String)>, here: Signal<bool>) -> AnyView {
    let session = tree.session;
    let go = move |_| {
        if session.target.get_untracked() == Some(position) {
            scroll::reveal(session, position);
        }
        tree.reading.set(position);
        // Where the panel would cover the message, the message's menu leads to its context.
        if !panel::covers_messages() {
            super::show(session, Some(position));
        }
    };
    view! {
        <a class="row" href=paths::message(&session.id(), position) title=move || words.get().0 aria-current=move || here.get().then_some("location") on:click=go>
            {label}<span>{move || words.get().0}</span><small>{move || words.get().1}</small>
        </a>
    }
    .into_any()
}
