//! Links to the conversations that are about the same as one.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use crate::texts::{search, title_or_default};
use crate::wire::{List, Related};
use crate::{api, paths};

/// Draws nothing while there are none. The browser asks for them, so the page never waits.
pub fn related_conversations(conversation: &str) -> AnyView {
    let (path, found) = (format!("/conversations/{conversation}/related"), RwSignal::new(Vec::new()));
    Effect::new(move || {
        let answer = api::get::<List<Related>>(&path);
        spawn_local_scoped_with_cancellation(async move { drop(answer.await.map(|all| found.set(all.items))) });
    });
    let link = |other: Related| {
        view! { <a href=paths::conversation(&other.conversation_id)>{title_or_default(&other.title)}</a> }.into_any()
    };
    let links = move || {
        let (label, links): (_, Vec<_>) = (search().related, found.get().into_iter().map(link).collect());
        (!links.is_empty())
            .then(|| view! { <nav class="related" aria-label=label><h2>{label}</h2>{links}</nav> }.into_any())
    };
    links.into_any()
}
