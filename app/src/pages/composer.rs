//! Where people write. The text is never lost: it survives a reload, and comes back if it can't be sent.

use gloo_timers::callback::Timeout;
use icondata_lu::{LuArrowUp, LuInfo, LuSparkles, LuSquare, LuUsers};
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;

use super::mentions::{Circle, Mentions};
use super::status_bar::Equipped;
use super::workspace::Workspace;
use crate::boot::is_admin;
use crate::browser::{is_touch_screen, storage};
use crate::texts::{fill, texts};
use crate::widgets::{Task, icon, is_live, notice, set_if_changed};
use crate::wire::{CurrentModel, MAX_MESSAGE_BYTES, ModelSource};
use crate::{api, paths};

/// Saving more than this at every key would slow typing, so it waits for a pause.
const SAVE_AT_ONCE_BYTES: usize = 20_000;

#[derive(Clone, Copy)]
pub struct Composer {
    input: NodeRef<Textarea>,
    /// A conversation's id, or "new". The draft, and whom it is for, are kept under it.
    place: StoredValue<String>,
    is_empty: RwSignal<bool>,
    edits: StoredValue<u32>,
    pub task: Task,
}

/// What a page adds to its composer.
#[derive(Default)]
pub struct Extras {
    pub above: Option<AnyView>,
    /// Buttons for the bar.
    pub tools: Option<AnyView>,
    /// Stands just above the box.
    pub status: Option<AnyView>,
    /// Offered while it is `Some` and nothing is typed.
    pub stop: Signal<Option<Callback<()>>>,
    /// Runs at each change that the reader makes.
    pub typed: Option<Callback<()>>,
    pub circle: Option<Circle>,
}

impl Composer {
    pub fn new(place: &str) -> Self {
        Self {
            input: NodeRef::new(),
            place: StoredValue::new(place.to_owned()),
            is_empty: RwSignal::new(true),
            edits: StoredValue::new(0),
            task: Task::default(),
        }
    }

    pub fn focus(self) {
        let _ = self.input.get_untracked().map(|input| input.focus());
    }

    pub fn clear(self) {
        if let Some(input) = self.input.try_get_untracked().flatten() {
            input.set_value("");
            self.changed();
        }
    }

    /// Puts text that could not be sent back, before anything typed since.
    pub fn restore(self, text: &str) {
        let Some(input) = self.input.try_get_untracked().flatten() else { return };
        let typed = input.value();
        input.set_value(&if typed.is_empty() { text.to_owned() } else { format!("{text}\n\n{typed}") });
        self.changed();
    }

    fn draft_key(self) -> String {
        format!("draft:{}", self.place.read_value())
    }

    fn text(self) -> String {
        self.input.try_get_untracked().flatten().map(|input| input.value()).unwrap_or_default()
    }

    fn changed(self) {
        let (text, key) = (self.text(), self.draft_key());
        let empty = text.trim().is_empty();
        set_if_changed(self.is_empty, empty);
        self.edits.update_value(|edits| *edits += 1);
        let edit = self.edits.get_value();
        if text.len() <= SAVE_AT_ONCE_BYTES {
            return storage::set(&key, &text);
        }
        let save_if_latest = move || {
            if self.edits.try_get_value().is_none_or(|latest| latest == edit) {
                storage::set(&key, &text);
            }
        };
        Timeout::new(400, save_if_latest).forget();
    }

    /// `send` gets the text and whether to ask the model, and clears the composer once the text is safe elsewhere.
    pub fn view(self, model: &CurrentModel, send: impl Fn(String, bool) + Copy + 'static, extras: Extras) -> AnyView {
        let Extras { above, tools, status, stop, typed, circle } = extras;
        let mentions = circle.map(|circle| Mentions::new(self.input, circle));
        let (t, live, ask, model) =
            (texts(), is_live(), RwSignal::new(true), following(model, circle.and_then(|circle| circle.agents)));
        Effect::new(move || {
            let Some(input) = self.input.get() else { return };
            // What was typed before the browser took the page over follows the saved draft.
            let (draft, typed) = (storage::get(&self.draft_key()).unwrap_or_default(), input.value());
            if !typed.starts_with(&draft) {
                input.set_value(&(draft + &typed));
            }
            self.changed();
            ask.set(storage::get(&audience_key(&self.place.read_value())).is_none());
            if !is_touch_screen() && document().query_selector(".message.target, dialog").ok().flatten().is_none() {
                self.focus();
            }
        });
        let submit = move || {
            let text = self.text();
            if text.len() > MAX_MESSAGE_BYTES {
                self.task.error.set(Some(fill(t.message_too_long, &(MAX_MESSAGE_BYTES >> 20).to_string())));
            } else if !text.trim().is_empty() && !self.task.busy.get_untracked() {
                self.task.error.set(None);
                send(text, ask.get_untracked());
            }
            self.focus();
        };
        let on_key = move |key: KeyboardEvent| {
            if !mentions.is_some_and(|mentions| mentions.on_key(&key)) && sends(&key) {
                key.prevent_default();
                submit();
            }
        };
        let on_input = move |_| {
            self.changed();
            mentions.inspect(|mentions| mentions.on_input());
            typed.inspect(|typed| typed.run(()));
        };
        let stopping = Memo::new(move |_| self.is_empty.get() && stop.read().is_some());
        let on_button = move |_| match stop.get_untracked().filter(|_| stopping.get_untracked()) {
            Some(stop) => stop.run(()),
            None => submit(),
        };
        let mode = move |asks: bool, picture, label: &'static str, hint: &'static str| {
            let choose = move |_| {
                ask.set(asks);
                remember_audience(&self.place.read_value(), asks);
                self.focus();
            };
            view! {
                <button type="button" title=hint aria-pressed=move || (ask.get() == asks).to_string() on:click=choose>
                    {icon(picture)}{label}
                </button>
            }
        };
        let verb = move || if stopping.get() { t.stop } else { t.send };
        view! {
            <div class="composer">
                {above}
                {self.task.error_line()}
                {status}
                <div class="composer-box">
                    {mentions.map(Mentions::view)}
                    <textarea
                        rows="2"
                        aria-label=t.message
                        placeholder=move || if ask.get() { t.ask_placeholder } else { t.say_placeholder }
                        readonly=self.task.busy
                        node_ref=self.input
                        on:input=on_input
                        on:blur=move |_| mentions.map_or((), Mentions::close)
                        on:keydown=on_key
                    ></textarea>
                    <div class="composer-bar">
                        <div class="segments" role="group" aria-label=t.audience>
                            {mode(true, LuSparkles, t.ask_model, t.ask_model_hint)}
                            {mode(false, LuUsers, t.say_to_team, t.say_to_team_hint)}
                        </div>
                        {tools}
                        <span class="model">{move || model.get().name}</span>
                        <button
                            type="button"
                            class="send"
                            class:busy=self.task.busy
                            aria-label=verb
                            title=verb
                            disabled=move || !live.get() || self.is_empty.get() && !stopping.get()
                            on:click=on_button
                        >
                            {move || icon(if stopping.get() { LuSquare } else { LuArrowUp })}
                        </button>
                    </div>
                </div>
                {move || (model.read().source == ModelSource::Starter).then(starter_notice)}
            </div>
        }
        .into_any()
    }
}

fn audience_key(place: &str) -> String {
    format!("team:{place}")
}

/// Words meant for the team must not go to the model because a page was loaded in between.
pub fn remember_audience(place: &str, ask: bool) {
    storage::set(&audience_key(place), if ask { "" } else { "yes" });
}

/// The model that answers, kept current as admins change it and as people choose an agent.
fn following(model: &CurrentModel, equipped: Option<Equipped>) -> ReadSignal<CurrentModel> {
    let ((current, set_current), stale) = (signal(model.clone()), Workspace::get().model_stale);
    let agent = Memo::new(move |_| Some(equipped?.now.read().as_ref()?.agent.id.clone()));
    Effect::new(move |before: Option<()>| {
        stale.track();
        let path = agent.get().map(|id| format!("/model?agent={id}")).or(before.map(|()| "/model".to_owned()));
        if let Some(path) = path {
            leptos::task::spawn_local_scoped_with_cancellation(async move {
                drop(api::get(&path).await.map(|model| set_current.try_set(model)));
            });
        }
    });
    current
}

/// Enter sends and Shift+Enter breaks the line. A phone has no Shift+Enter, so there only the button sends.
pub fn sends(key: &KeyboardEvent) -> bool {
    key.key() == "Enter" && !key.shift_key() && (key.ctrl_key() || key.meta_key() || !is_touch_screen())
}

fn starter_notice() -> AnyView {
    let t = texts();
    let next = match is_admin() {
        true => view! { <a href=paths::MODELS>{t.connect_model}</a> }.into_any(),
        false => t.ask_admin_for_model.into_any(),
    };
    notice(LuInfo, (t.starter_notice, next).into_any())
}
