//! The panel's list of annotations: one message's, or the whole conversation's.

mod form;
mod thread;

use icondata_lu::{LuArrowLeft, LuQuote};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::review::filter;
use super::session::Session;
use crate::api;
use crate::texts::{fill, review, texts};
use crate::widgets::{button, check, chip, hint, icon_button};
use crate::wire::{AnnotationPage, NewAnnotation};

/// Hundreds of threads would make the panel slow to open.
const SHOWN_AT_ONCE: usize = 40;

pub fn annotations(session: Session) -> AnyView {
    let focus = Memo::new(move |_| session.review.focus.get());
    let body = move || match focus.get() {
        Some(position) => untrack(|| of_message(session, position)),
        None => untrack(|| of_conversation(session)),
    };
    body.into_any()
}

fn list(session: Session, threads: Memo<Vec<(i64, String)>>) -> AnyView {
    let card = move |(position, id)| thread::thread(session, position, id);
    let each = move || {
        let (mut threads, focus) = (threads.get(), session.review.focus.get());
        if let Some(held) =
            session.review.replying.get().filter(|(position, _)| focus.is_none_or(|focus| focus == *position))
            && let Err(index) = threads.binary_search(&held)
        {
            threads.insert(index, held);
        }
        threads
    };
    view! { <ol class="threads"><For each=each key=Clone::clone children=card /></ol> }.into_any()
}

fn of_message(session: Session, position: i64) -> AnyView {
    let (t, passage) = (review(), session.review.passage);
    let threads = Memo::new(move |_| {
        let keys =
            session.with_threads(position, |all| all.iter().map(|one| (position, one.head.id.clone())).collect());
        keys.unwrap_or_default()
    });
    let quoted = move || passage.get().map(|(text, _)| chip(LuQuote, text.into_any(), move || passage.set(None)));
    let draft = move || {
        let (quote, occurrence) = passage.get_untracked().unzip();
        NewAnnotation { quote, occurrence: occurrence.unwrap_or(0), ..NewAnnotation::default() }
    };
    let writing = move || match session.locked.get() {
        true => hint(t.locked_for_annotating),
        false => untrack(|| {
            let form = form::new(session, position, "new", t.annotate, draft, move |_| passage.set(None));
            view! { <div class="new-annotation">{quoted}{form}</div> }.into_any()
        }),
    };
    view! {
        <div class="panel-title">
            {icon_button(LuArrowLeft, t.all_annotations, move |_| session.review.focus.set(None))}
            <h2>{fill(t.on_message, &position.to_string())}</h2>
        </div>
        {list(session, threads)}
        {writing}
    }
    .into_any()
}

fn of_conversation(session: Session) -> AnyView {
    let (t, with_resolved, most) = (review(), RwSignal::new(false), RwSignal::new(SHOWN_AT_ONCE));
    let outcome = RwSignal::new(None::<api::Result<()>>);
    Effect::new(move || {
        session.review.emptied.track();
        session.workspace.offline.track();
        spawn_local_scoped_with_cancellation(async move { outcome.set(Some(load_all(session).await)) });
    });
    let all = Memo::new(move |_| {
        session.review.annotated.track();
        let with_resolved = with_resolved.get();
        untrack(|| {
            session.with_transcript(|transcript| {
                let threads = transcript.threads(1..=i64::MAX).into_iter().map(|thread| thread.head);
                let threads = threads.filter(|head| with_resolved || !head.resolved);
                threads.map(|head| (head.position, head.id.clone())).collect::<Vec<_>>()
            })
        })
    });
    let loaded = move || outcome.read().is_some();
    let shown = Memo::new(move |_| all.read().iter().take(if loaded() { most.get() } else { 0 }).cloned().collect());
    let foot = move || match (outcome.get(), all.read().len()) {
        (None, _) => hint(texts().loading),
        (Some(Err(error)), _) => {
            (error.line(), button("link", texts().retry, move || session.review.emptied.notify())).into_any()
        }
        (_, 0) => hint(if with_resolved.get() { t.no_annotations } else { t.no_open_annotations }),
        (_, all) if all > most.get() => button("link", texts().show_more, move || *most.write() += SHOWN_AT_ONCE),
        _ => ().into_any(),
    };
    view! {
        <div class="panel-tools">
            {filter(session)}
            {check(t.with_resolved.into_any(), with_resolved.into(), move |on| with_resolved.set(on))}
        </div>
        {list(session, shown)}
        {foot}
    }
    .into_any()
}

async fn load_all(session: Session) -> api::Result<()> {
    let mut after = Some("0".to_owned());
    while let Some(id) = after {
        let page: AnnotationPage = api::get(&session.path(&format!("annotations?after={id}"))).await?;
        after = page.next;
        session.remember(page.items);
    }
    Ok(())
}
