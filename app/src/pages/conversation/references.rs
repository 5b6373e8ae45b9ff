//! References to messages: a preview on pointing or focusing, and going there without loading the page again.

use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use leptos_router::hooks::use_navigate;
use web_sys::{DomRect, Event};

use super::session::Session;
use super::{panel, scroll};
use crate::texts::{review, texts, title_or_default};
use crate::widgets::{hint, named, set_if_changed, time};
use crate::wire::{Conversation, Message};
use crate::{api, browser, markdown, paths};

/// The message that the link under an event names, if it is on this site, and where the link is.
fn reference(session: Session, event: &Event) -> Option<((String, i64), DomRect)> {
    let link = browser::closest(event, "main a.reference")?;
    let href = link.get_attribute("href")?;
    let named = match href.strip_prefix("#m") {
        Some(position) => (session.id(), position.parse().ok()?),
        None => {
            let (id, position) = paths::parse_conversation(href.strip_prefix(&browser::absolute("")).unwrap_or(&href))?;
            // It goes into an address, so it must be an id and nothing more.
            (id.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(id)?, position?)
        }
    };
    Some((named, link.get_bounding_client_rect()))
}

pub fn references(session: Session) -> AnyView {
    let (card, navigate) = (NodeRef::<Div>::new(), use_navigate());
    let (pointed, anchor) = (RwSignal::new(None), StoredValue::new(None::<send_wrapper::SendWrapper<DomRect>>));
    Effect::new(move || {
        for name in ["pointerover", "focusin", "scroll"] {
            browser::listen(name, move |event| {
                let (named, at) = reference(session, event).unzip();
                anchor.set_value(at.map(send_wrapper::SendWrapper::new));
                set_if_changed(pointed, named);
            });
        }
        let navigate = navigate.clone();
        browser::listen("click", move |event| {
            let Some(((id, position), _)) = reference(session, event) else { return };
            event.prevent_default();
            pointed.set(None);
            if panel::covers_messages() {
                session.panel.set(None);
            }
            match session.target.get_untracked() == Some(position) && id == session.id() {
                true => scroll::reveal(session, position),
                false => navigate(&paths::message(&id, position), Default::default()),
            }
        });
    });
    // Asked for each time, as the reader, so it shows nothing that they can't read now.
    let found = RwSignal::new(None::<api::Result<(Conversation, Message)>>);
    Effect::new(move || {
        found.set(None);
        let Some((id, position)) = pointed.get() else { return };
        let base = format!("/conversations/{id}");
        let both = futures::future::try_join(api::get(&base), api::get(&format!("{base}/messages/{position}")));
        spawn_local_scoped_with_cancellation(async move {
            found.set(Some(both.await));
            request_animation_frame(move || {
                let placed = card.try_get_untracked().flatten().zip(anchor.try_get_value().flatten());
                placed.inspect(|(card, anchor)| browser::place(card, anchor, true));
            });
        });
    });
    let content = move |found: api::Result<(Conversation, Message)>| match found {
        Err(error) if error.is_passing() => error.line(),
        Err(_) => hint(review().reference_unseen),
        Ok((_, message)) if message.deleted => hint(texts().deleted),
        Ok((conversation, Message { author, created_at, content, position, .. })) => view! {
            {hint(format!("{} · #{position}", title_or_default(&conversation.title)))}
            <p><strong>{named(&author.name, author.guest)}</strong>" "{time(created_at)}</p>
            <p class="words">{markdown::plain(&content.chars().take(1000).collect::<String>())}</p>
        }
        .into_any(),
    };
    view! { <div class="reference-card" role="status" node_ref=card>{move || found.get().map(content)}</div> }
        .into_any()
}
