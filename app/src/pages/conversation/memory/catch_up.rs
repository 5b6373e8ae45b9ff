//! "Catch me up". Extracts come at once, and the model's summary takes their place.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::prose;
use crate::api;
use crate::pages::conversation::session::Session;
use crate::texts::{fill, memory};
use crate::transcript::Transcript;
use crate::widgets::hint;
use crate::wire::{CatchUp, CatchingUp, STAGE};

pub fn catch_up(session: Session) -> AnyView {
    let (t, kept) = (memory(), session.memory.caught_up);
    let (interim, failure) = (RwSignal::new(None::<CatchUp>), RwSignal::new(None::<api::Error>));
    let last = untrack(|| session.with_transcript(Transcript::last_position));
    kept.update(|kept| drop(kept.take_if(|kept| kept.last < last)));
    Effect::new(move || {
        if kept.read().is_some() {
            return;
        }
        interim.set(None);
        // Someone who has read it all gets the latest stretch.
        let (path, after) =
            (session.path("catch-up"), Some(session.left_off.get_value().unwrap_or((last - STAGE).max(0))));
        spawn_local_scoped_with_cancellation(async move {
            interim.set(api::post(&path, &CatchingUp { after, extract: true }).await.ok());
            failure.set(
                api::post(&path, &CatchingUp { after, extract: false }).await.map(|whole| kept.set(Some(whole))).err(),
            );
        });
    });
    let state = move || match (kept.get(), failure.get()) {
        (Some(whole), _) if whole.text.is_empty() => Some(hint(t.nothing_to_sum_up)),
        (Some(whole), _) => whole.extract.then(|| hint(t.only_extracts)),
        (None, Some(error)) => Some(error.line()),
        (None, None) => Some(view! { <p class="note thinking">{t.summing_up}</p> }.into_any()),
    };
    let text =
        |CatchUp { text, first, last, .. }| (hint(fill(t.catch_up_range, &format!("{first}–{last}"))), prose(&text));
    view! {
        <div class="panel-title catching-up"><h2>{t.catch_up}</h2></div>
        <div role="status">{state}</div>
        {move || kept.get().or_else(|| interim.get()).filter(|found| !found.text.is_empty()).map(text)}
    }
    .into_any()
}
