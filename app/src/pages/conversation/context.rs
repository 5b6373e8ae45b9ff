//! Shows what the model was given for a reply.

use leptos::prelude::*;

use super::session::Session;
use crate::texts::{count, texts};
use crate::widgets::{dialog, load, loaded};
use crate::wire::{ContextMessage, ContextRole, ReplyContext, Since};
use crate::{api, paths};

pub fn context_dialog(session: Session, reply: i64, dismiss: Callback<()>) -> AnyView {
    let (t, id) = (texts(), session.id());
    let content = loaded(
        load(session.path(&format!("messages/{reply}/context"))),
        api::Error::line,
        move |context: ReplyContext| {
            let temperature =
                context.temperature.map(|value| format!(" · {} {value}", t.temperature)).unwrap_or_default();
            let summary =
                format!("{} · {}{temperature}", context.model, count(context.recent.len(), t.one_message, t.messages));
            view! {
            <p class="hint">{summary}</p>
            <ol class="context" tabindex="0">{context.messages.into_iter().map(|message| part(&id, message, dismiss)).collect_view()}</ol>
        }
        .into_any()
        },
    );
    dialog("wide", t.context_title, dismiss, content)
}

fn part(conversation: &str, message: ContextMessage, dismiss: Callback<()>) -> AnyView {
    let t = texts();
    let role = match message.role {
        ContextRole::System => t.instructions,
        ContextRole::User => t.person,
        ContextRole::Assistant => t.model,
    };
    let since = message.since.map(|since| match since {
        Since::Edited => t.edited_since,
        Since::Deleted => t.deleted_since,
    });
    let link = message.position.map(|position| {
        view! { <a href=paths::message(conversation, position) on:click=move |_| dismiss.run(())>{format!("#{position}")}</a> }
    });
    view! {
        <li>
            <header><strong>{role}</strong>{link}<span class="hint">{since}</span></header>
            <p class="verbatim">{message.content}</p>
        </li>
    }
    .into_any()
}
