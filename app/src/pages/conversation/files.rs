//! A message's files, and a look inside one: a picture at full size, or the text that the model gets.

use icondata_lu::LuEye;
use leptos::prelude::*;

use super::Overlay;
use super::session::Session;
use crate::api;
use crate::texts::{fill, texts, turn};
use crate::widgets::{Task, attachments, button, dialog, hint, icon};
use crate::wire::{Attachment, FileText};

pub fn list(session: Session, position: i64) -> Option<AnyView> {
    let look = |index, file: &Attachment| {
        let label = fill(turn().preview_of, &file.name);
        let open = move |_| session.overlay.set(Some(Overlay::File(position, index)));
        view! { <button type="button" class="icon-button" aria-label=label title=turn().preview on:click=open>{icon(LuEye)}</button> }
            .into_any()
    };
    let base = || format!("/conversations/{}", session.id());
    session.with_message(position, |message| {
        (!message.attachments.is_empty()).then(|| attachments(&base(), &message.attachments, &look))
    })?
}

pub fn preview(session: Session, position: i64, index: usize, dismiss: Callback<()>) -> AnyView {
    let file = Memo::new(move |_| session.with_message(position, |message| message.attachments.get(index).cloned())?);
    let content = move || {
        let Some(file) = file.get() else { return hint(texts().deleted) };
        let path = session.path(&format!("attachments/{}", file.id));
        let inside = match file.image_type() {
            Some(_) => view! { <img src=format!("{}{path}", api::BASE) alt=file.name.clone() /> }.into_any(),
            None => untrack(|| text(path)),
        };
        view! { <h3>{file.name}</h3>{inside} }.into_any()
    };
    dialog("file-preview", turn().preview, dismiss, content.into_any())
}

fn text(path: String) -> AnyView {
    let (task, path, read) = (Task::default(), StoredValue::new(path), RwSignal::new(None::<FileText>));
    let more = move || {
        if task.busy.get_untracked() {
            return;
        }
        let offset = read.read_untracked().as_ref().and_then(|read| read.next).unwrap_or(0);
        let stretch = api::get::<FileText>(&format!("{}/text?offset={offset}", path.read_value()));
        task.run(async move {
            let stretch = stretch.await?;
            read.try_update(|read| {
                let text = read.take().map(|read| read.text).unwrap_or_default() + &stretch.text;
                *read = Some(FileText { text, ..stretch });
            });
            Ok(())
        });
    };
    more();
    let content = move || match read.get() {
        None if task.busy.get() => hint(texts().loading),
        None => button("link", texts().retry, more),
        Some(read) if read.text.is_empty() => vec![hint(read.about), hint(turn().no_text)].into_any(),
        Some(FileText { about, text, next }) => {
            view! { {hint(about)}<pre tabindex="0">{text}</pre>{next.map(|_| button("link", texts().show_more, more))} }
                .into_any()
        }
    };
    (content, task.error_line()).into_any()
}
