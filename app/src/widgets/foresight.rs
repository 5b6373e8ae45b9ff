//! What the server would make of a form, shown while it is filled in.

use gloo_timers::future::TimeoutFuture;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Fields, set_if_changed};
use crate::{api, browser};

const PAUSE_MS: u32 = 200;

/// Stands inside the form. Whenever what `read` makes of the form changes, it posts that to `path` and shows the answer.
pub fn foresight<Body, Answer>(path: Signal<String>, read: fn(&Fields) -> Body, show: fn(Answer) -> AnyView) -> AnyView
where
    Body: Serialize + Clone + PartialEq + Send + Sync + 'static,
    Answer: DeserializeOwned + Clone + PartialEq + Send + Sync + 'static,
{
    let (node, body, answer) = (NodeRef::<Div>::new(), RwSignal::new(None), RwSignal::new(None::<api::Result<Answer>>));
    // A frame later, when the controls that a choice brings out are there.
    let look = move || {
        request_animation_frame(move || {
            if let Some(fields) = node.try_get_untracked().flatten().and_then(|node| Fields::around(&node)) {
                set_if_changed(body, Some(read(&fields)));
            }
        })
    };
    Effect::new(move || {
        look();
        ["input", "click"].into_iter().for_each(|name| browser::listen(name, move |_| look()));
    });
    Effect::new(move || {
        let (path, Some(body)) = (path.get(), body.get()) else { return };
        spawn_local_scoped_with_cancellation(async move {
            TimeoutFuture::new(PAUSE_MS).await;
            set_if_changed(answer, Some(api::post(&path, &body).await));
        });
    });
    let failed = |error: api::Error| view! { <p class="error">{error.explain()}</p> }.into_any();
    view! { <div class="foresight" node_ref=node>{move || answer.get().map(|answer| answer.map_or_else(failed, show))}</div> }
        .into_any()
}
