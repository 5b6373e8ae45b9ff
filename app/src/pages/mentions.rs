//! Suggests names after `@` in a text area.

use icondata_lu::LuSparkles;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::status_bar::Equipped;
use crate::boot::{is_guest, my_name};
use crate::texts::{fill, review};
use crate::widgets::{avatar, icon, set_if_changed};
use crate::wire::{List, Member, Role, User};
use crate::{api, paths};

const MOST_TYPED_UNITS: u32 = 24;
const MOST_SUGGESTED: usize = 6;

/// Who can be mentioned: the members, and every account if it is open to the workspace.
#[derive(Clone, Copy)]
pub struct Circle {
    pub members: RwSignal<Vec<Member>>,
    pub workspace: Signal<bool>,
    /// Where a question is written, agents too.
    pub agents: Option<Equipped>,
}

#[derive(Clone, Copy)]
pub struct Mentions {
    input: NodeRef<Textarea>,
    /// What stands between the `@` and the caret.
    typed: RwSignal<Option<String>>,
    names: RwSignal<Vec<String>>,
    chosen: RwSignal<usize>,
    agents: Option<Equipped>,
}

impl Mentions {
    pub fn new(input: NodeRef<Textarea>, circle: Circle) -> Self {
        let this = Self {
            input,
            typed: RwSignal::default(),
            names: RwSignal::default(),
            chosen: RwSignal::default(),
            agents: circle.agents,
        };
        Effect::new(move || {
            this.chosen.set(0);
            let Some(typed) = this.typed.get().map(|typed| typed.to_lowercase()) else {
                return this.names.set(Vec::new());
            };
            let members = circle.members.get_untracked().into_iter().filter(|member| member.role != Role::Visitor);
            let fits = |name: &String| name.to_lowercase().contains(&typed);
            this.offer(members.map(|member| member.name).chain(this.agents()).filter(fits).collect());
            if circle.workspace.get_untracked() && !is_guest() {
                let found = api::get::<List<User>>(&format!("/users?q={}", paths::encode(&typed)));
                spawn_local_scoped_with_cancellation(async move {
                    let users = found.await.into_iter().flat_map(|users| users.items).map(|user| user.name);
                    this.offer(this.names.get_untracked().into_iter().chain(users).collect());
                });
            }
        });
        this
    }

    fn agents(self) -> Vec<String> {
        self.agents.map(Equipped::other_agents).unwrap_or_default()
    }

    fn offer(self, candidates: Vec<String>) {
        let mut names = Vec::new();
        for name in candidates {
            if name != my_name() && !names.contains(&name) && names.len() < MOST_SUGGESTED {
                names.push(name);
            }
        }
        self.names.set(names);
    }

    /// Looks only at the text just before the caret, so a long draft costs nothing more.
    pub fn on_input(self) {
        let typed = self.input.get_untracked().and_then(|input| {
            let caret = input.selection_start().ok()??;
            let text = js_sys::JsString::from(js_sys::Reflect::get(&input, &"value".into()).ok()?);
            let near = String::from(text.slice(caret.saturating_sub(MOST_TYPED_UNITS), caret));
            let (before, typed) = near.rsplit_once('@')?;
            let is_mention = !before.ends_with(|letter: char| letter.is_ascii_alphanumeric());
            (is_mention && !typed.starts_with(' ') && !typed.contains('\n')).then(|| typed.to_owned())
        });
        set_if_changed(self.typed, typed);
    }

    /// Returns whether the key was for the suggestions.
    pub fn on_key(self, key: &KeyboardEvent) -> bool {
        let count = self.names.read_untracked().len();
        match key.key().as_str() {
            _ if count == 0 => return false,
            "ArrowDown" => self.chosen.update(|chosen| *chosen = (*chosen + 1) % count),
            "ArrowUp" => self.chosen.update(|chosen| *chosen = (*chosen + count - 1) % count),
            "Enter" | "Tab" => self.take(self.chosen.get_untracked()),
            "Escape" => self.close(),
            "ArrowLeft" | "ArrowRight" | "Home" | "End" => return (self.close(), false).1,
            _ => return false,
        }
        key.prevent_default();
        true
    }

    pub fn close(self) {
        self.typed.try_maybe_update(|typed| (typed.take().is_some(), ()));
    }

    fn take(self, index: usize) {
        let (name, typed) = (self.names.read_untracked().get(index).cloned(), self.typed.get_untracked());
        let Some(((name, typed), input)) = name.zip(typed).zip(self.input.get_untracked()) else { return };
        let caret = input.selection_start().ok().flatten().unwrap_or(0);
        let (start, text) = (caret.saturating_sub(typed.encode_utf16().count() as u32), name + " ");
        let _ = input.set_range_text_with_start_and_end_and_mode(&text, start, caret, "end");
        let _ = web_sys::Event::new("input").map(|event| input.dispatch_event(&event));
        self.close();
    }

    pub fn view(self) -> AnyView {
        let option = move |(index, name): (usize, String)| {
            let take = move |event: leptos::ev::MouseEvent| (event.prevent_default(), self.take(index)).1;
            let face = match self.agents().contains(&name) {
                true => view! { <span class="avatar model">{icon(LuSparkles)}</span> }.into_any(),
                false => avatar(&name),
            };
            view! { <li class:chosen=move || self.chosen.get() == index on:mousedown=take>{face}{name}</li> }
        };
        let spoken =
            move || self.names.read().get(self.chosen.get()).map(|name| fill(review().mention_suggested, name));
        view! {
            <ul class="mentions" aria-hidden="true">{move || self.names.get().into_iter().enumerate().map(option).collect_view()}</ul>
            <span class="unseen" role="status">{spoken}</span>
        }
        .into_any()
    }
}
