//! What goes with the next message besides its text: the message it answers, a quoted passage, and files.

use icondata_lu::{LuCornerDownRight, LuPaperclip, LuQuote};
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{File, FileList};

use super::review;
use super::session::Session;
use crate::browser::upload::upload;
use crate::browser::{passages, storage};
use crate::texts::{fill, texts};
use crate::widgets::{chip, icon_button};
use crate::wire::{Attachment, Draft, MAX_ATTACHMENT_BYTES, Message, Quote};
use crate::{api, markdown, paths};

#[derive(Clone, Copy, Default)]
pub struct Enclosures {
    pub replying_to: RwSignal<Option<i64>>,
    quote: RwSignal<Option<Quote>>,
    files: RwSignal<Vec<Upload>>,
}

#[derive(Clone)]
struct Upload {
    name: String,
    /// Its percentage, and then its id. Its identity tells uploads apart.
    state: ArcRwSignal<Result<String, u64>>,
}

impl Enclosures {
    /// Moves them into `draft`, unless a file is still on its way.
    pub fn take(self, draft: Draft) -> Option<Draft> {
        let attachments =
            self.files.read_untracked().iter().map(|file| file.state.get_untracked().ok()).collect::<Option<_>>()?;
        self.files.set(Vec::new());
        Some(Draft {
            reply_to: self.replying_to.write().take(),
            quote: self.quote.write().take(),
            attachments,
            ..draft
        })
    }

    pub fn restore(self, draft: &Draft) {
        self.replying_to.set(draft.reply_to);
        self.quote.set(draft.quote.clone());
        let upload =
            |id: &String| Upload { name: texts().attached_file.into(), state: ArcRwSignal::new(Ok(id.clone())) };
        self.files.write().extend(draft.attachments.iter().map(upload));
    }

    fn drop_file(self, state: &ArcRwSignal<Result<String, u64>>) {
        self.files.try_update(|files| files.retain(|file| file.state != *state));
    }
}

/// Keeps them in the browser beside the composer's text.
pub fn keep(session: Session) {
    let (key, Enclosures { replying_to, quote, files }) = (format!("enclosures:{}", session.id()), session.enclosures);
    Effect::new(move |ran: Option<()>| {
        if let Some(kept) = ran.is_none().then(|| serde_json::from_str(&storage::get(&key)?).ok()).flatten() {
            session.enclosures.restore(&kept);
        }
        let attachments = files.read().iter().filter_map(|file| file.state.get().ok()).collect();
        let draft = Draft { reply_to: replying_to.get(), quote: quote.get(), attachments, ..Draft::default() };
        storage::set(
            &key,
            &if draft == Draft::default() { String::new() } else { serde_json::to_string(&draft).unwrap_or_default() },
        );
    });
}

/// Quotes the selected passage, if the selection is in this message, else all of it.
pub fn quote(session: Session, position: i64) {
    let text = review::selected_in(position).map(|(text, _)| text).unwrap_or_default();
    session.enclosures.quote.set(Some(Quote { position, text }));
    passages::clear_selection();
    session.composer.focus();
}

/// Returns whether there were any.
pub fn attach(session: Session, files: Option<FileList>) -> bool {
    let files: Vec<File> =
        files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index))).collect();
    let (any, error) = (!files.is_empty(), session.composer.task.error);
    for file in files {
        if file.size() > MAX_ATTACHMENT_BYTES as f64 {
            error.set(Some(fill(texts().file_too_large, &(MAX_ATTACHMENT_BYTES >> 20).to_string())));
            continue;
        }
        let state = ArcRwSignal::new(Err(0));
        session.enclosures.files.write().push(Upload { name: file.name(), state: state.clone() });
        let url = format!("{}{}?name={}", api::BASE, session.path("attachments"), paths::encode(&file.name()));
        leptos::task::spawn_local(async move {
            let told = state.clone();
            match api::read::<Attachment>(upload(&url, &file, move |progress| told.set(Err(progress.percent()))).await)
            {
                Ok(stored) => state.set(Ok(stored.id)),
                Err(refusal) => {
                    session.enclosures.drop_file(&state);
                    error.try_set(Some(refusal.explain()));
                }
            }
        });
    }
    any
}

pub fn attach_button(session: Session) -> AnyView {
    let picker = NodeRef::<Input>::new();
    view! {
        {icon_button(LuPaperclip, texts().attach, move |_| picker.get_untracked().map_or((), |picker| picker.click()))}
        <input type="file" multiple hidden node_ref=picker
            on:change:target=move |event| { attach(session, event.target().files()); event.target().set_value(""); } />
    }
    .into_any()
}

pub fn chips(session: Session) -> AnyView {
    let (t, Enclosures { replying_to, quote, files }) = (texts(), session.enclosures);
    let about = move |position, template, passage: String| {
        let words = |message: &Message| {
            let start = || markdown::plain(&message.content.chars().take(400).collect::<String>());
            (fill(template, &message.author.name), if passage.is_empty() { start() } else { passage })
        };
        let (whom, words) = session
            .with_message(position, words)
            .unwrap_or_else(|| (fill(template, &format!("#{position}")), String::new()));
        view! { <strong>{whom}</strong>" "{words} }.into_any()
    };
    let file = move |Upload { name, state }| {
        let progress = state.clone();
        let label = move || progress.get().map_or_else(|percent| format!("{name} · {percent}%"), |_| name.clone());
        chip(LuPaperclip, label.into_any(), move || session.enclosures.drop_file(&state))
    };
    let all = move || {
        let reply = replying_to
            .get()
            .map(|to| chip(LuCornerDownRight, about(to, t.replying_to, String::new()), move || replying_to.set(None)));
        let quoted =
            quote.get().map(|from| chip(LuQuote, about(from.position, t.quoting, from.text), move || quote.set(None)));
        reply.into_iter().chain(quoted).chain(files.get().into_iter().map(file)).collect::<Vec<_>>()
    };
    view! { <div class="chips enclosures">{all}</div> }.into_any()
}
