//! What the conversation remembers: the context now and at any message, the outline, and catching up.

mod catch_up;
mod context;
mod folding;
mod now;
mod outline;

pub use catch_up::catch_up;
use icondata_lu::{LuHistory, LuLayers};
use leptos::prelude::*;
pub use outline::outline;

use super::panel::Tab;
use super::session::Session;
use crate::markdown;
use crate::texts::{fill, memory};
use crate::widgets::{hint, icon};
use crate::wire::{CatchUp, Event, Status};

#[derive(Clone, Copy, Default)]
pub struct Remembering {
    /// The message whose context the panel shows. With none it shows the context now.
    at: RwSignal<Option<i64>>,
    /// A context may read differently now.
    stale: Trigger,
    /// The lowest and highest position that changed since the outline was loaded.
    changed: RwSignal<Option<(i64, i64)>>,
    caught_up: RwSignal<Option<CatchUp>>,
    /// Corrections that are not saved yet, and the version that they started from.
    correcting: RwSignal<Option<(String, i64)>>,
}

impl Remembering {
    pub fn hear(self, event: &Event) {
        match event {
            Event::Memory {} | Event::Model {} => self.stale.notify(),
            Event::Message(message) if message.status != Status::Streaming => {
                let at = message.position;
                self.changed
                    .update(|span| *span = Some(span.map_or((at, at), |(low, high)| (low.min(at), high.max(at)))));
                // This also starts again a catching up that is under way.
                if message.deleted || message.edited_at.is_some() {
                    self.caught_up.set(None);
                }
            }
            _ => {}
        }
    }
}

/// Opens the panel at the context of a message, or at the context now.
pub fn show(session: Session, position: Option<i64>) {
    session.memory.at.set(position);
    session.panel.set(Some(Tab::Context));
}

pub fn context_tab(session: Session) -> AnyView {
    let at = Memo::new(move |_| session.memory.at.get());
    (move || at.get().map_or_else(|| untrack(|| now::now(session)), |at| untrack(|| context::context(session, at))))
        .into_any()
}

fn percent(tokens: u32, window: u32) -> String {
    (u64::from(tokens) * 100).div_ceil(window.max(1).into()).min(100).to_string()
}

/// How full the last reply's context was.
pub fn meter(session: Session) -> AnyView {
    let full = Memo::new(move |_| {
        session.with_transcript(|all| {
            all.messages()
                .rev()
                .find_map(|reply| reply.context.as_ref().map(|usage| percent(usage.tokens, usage.window)))
        })
    });
    let label = move || full.get().map_or(memory().context_now.to_owned(), |full| fill(memory().fullness, &full));
    view! {
        <button type="button" class="meter" aria-label=label title=label on:click=move |_| show(session, None)>
            {icon(LuLayers)}{move || full.get().map(|full| full + "%")}
        </button>
    }
    .into_any()
}

fn gauge(tokens: u32, window: u32) -> AnyView {
    let figures = fill(&fill(memory().of_window, &tokens.to_string()), &window.to_string());
    view! { <label class="progress"><span>{figures}</span><progress max="100" value=percent(tokens, window)></progress></label> }.into_any()
}

fn prose(text: &str) -> AnyView {
    view! { <div class="prose" inner_html=markdown::render(text, None)></div> }.into_any()
}

fn heading(title: &'static str, lead: Option<String>) -> AnyView {
    view! { <h3>{title}</h3>{lead.map(hint)} }.into_any()
}

fn reference(position: i64) -> AnyView {
    view! { <a class="reference" href=format!("#m{position}") rel="external">{format!("#{position}")}</a> }.into_any()
}

/// The line under a reply that lists what was recalled for it.
pub fn recalled(session: Session, position: i64) -> Option<AnyView> {
    let recalled = session.with_message(position, |reply| reply.context.clone())??.recalled;
    let line = |all: Vec<i64>| view! { <p class="recalled">{icon(LuHistory)}{memory().recalled}{all.into_iter().map(reference).collect_view()}</p> };
    (!recalled.is_empty()).then(|| line(recalled).into_any())
}
