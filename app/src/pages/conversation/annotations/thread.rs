//! One thread of annotations.

use icondata_lu::{LuCheck, LuPencil, LuTrash2};
use leptos::prelude::*;

use super::form;
use crate::boot::my_id;
use crate::pages::conversation::session::Session;
use crate::pages::conversation::{Overlay, panel, scroll};
use crate::texts::{fill, review, texts};
use crate::widgets::{avatar, button, icon, item, menu, named, time};
use crate::wire::{Annotation, AnnotationFields, NewAnnotation};
use crate::{api, browser, markdown};

pub fn thread(session: Session, position: i64, id: String) -> AnyView {
    let (t, id, answered) = (review(), StoredValue::new(id), session.review.replying);
    let replying = Memo::new(move |_| answered.read().as_ref().is_some_and(|(_, thread)| *thread == *id.read_value()));
    let all = Memo::new(move |_| {
        let all = session.with_threads(position, |threads| {
            let thread = threads.into_iter().find(|thread| thread.head.id == *id.read_value())?;
            Some(std::iter::once(thread.head).chain(thread.replies).cloned().collect::<Vec<_>>())
        });
        all.flatten().unwrap_or_default()
    });
    let resolved_by = Memo::new(move |_| all.read().first()?.resolved_by.clone());
    let go = move |_| {
        if panel::covers_messages() {
            session.panel.set(None);
        }
        scroll::reveal(session, position);
    };
    let anchor = move || match all.read().first().and_then(|head| head.quote.clone()) {
        Some(quote) if quote.is_empty() => t.passage_gone.to_owned(),
        Some(quote) => quote,
        None => t.whole_message.to_owned(),
    };
    let resolve = move || {
        let path = session.path(&format!("annotations/{}", id.read_value()));
        let fields = AnnotationFields { content: None, resolved: Some(resolved_by.read_untracked().is_none()) };
        session.workspace.actions.run(async move { api::patch::<Annotation>(&path, &fields).await.map(drop) });
    };
    let back_to_thread = move |_| {
        browser::focus(&format!("#a{} .anchor", id.read_value()));
        answered.set(None);
    };
    let foot = move || match (session.locked.get(), replying.get()) {
        (true, _) => ().into_any(),
        (_, true) => {
            let draft = move || NewAnnotation { reply_to: Some(id.get_value()), ..NewAnnotation::default() };
            untrack(|| form::new(session, position, &id.get_value(), t.reply, draft, back_to_thread))
        }
        (_, false) => view! {
            <p class="thread-actions">
                {button("link", t.reply, move || answered.set(Some((position, id.get_value()))))}
                <button type="button" class="link" on:click=move |_| resolve()>
                    {move || if resolved_by.read().is_some() { t.reopen } else { t.resolve }}
                </button>
            </p>
        }
        .into_any(),
    };
    let key = |one: &Annotation| (one.id.clone(), one.edited_at.clone(), one.deleted);
    view! {
        <li id=format!("a{}", id.read_value()) class="thread" class:resolved=move || resolved_by.read().is_some()>
            <button type="button" class="anchor" on:click=go><strong>{format!("#{position}")}</strong><span>{anchor}</span></button>
            <For each=move || all.get() key=key children=move |one| annotation(session, one) />
            {move || all.read().is_empty().then(|| view! { <p class="note" role="status">{t.annotation_deleted}</p> })}
            {move || resolved_by.get().map(|by| view! { <p class="resolution">{icon(LuCheck)}{fill(t.resolved_by, &by)}</p> })}
            {foot}
        </li>
    }
    .into_any()
}

fn annotation(session: Session, annotation: Annotation) -> AnyView {
    let (t, editing, author) = (texts(), RwSignal::new(false), annotation.author.clone());
    if annotation.deleted {
        return view! { <p class="note">{review().annotation_deleted}</p> }.into_any();
    }
    let (mine, id) = (author.id == Some(my_id()), i64::from_str_radix(&annotation.id, 16).unwrap_or_default());
    let items = move || {
        let edit = item(LuPencil, t.edit, move || editing.set(true)).filter(|_| mine && !session.locked.get());
        vec![edit, item(LuTrash2, t.delete, move || session.overlay.set(Some(Overlay::DeleteAnnotation(id))))]
    };
    let actions = (session.is_owner() || mine && !session.locked.get_untracked())
        .then(|| menu(format!("more-a{id}"), t.more, Box::new(items)));
    let (created_at, edited) = (annotation.created_at.clone(), annotation.edited_at.is_some());
    let body = move || match editing.get() {
        true => untrack(|| form::edit(session, &annotation, move |_| editing.set(false))),
        false => view! { <div class="prose" inner_html=markdown::render(&annotation.content, None)></div> }.into_any(),
    };
    view! {
        <article>
            <header>
                {avatar(&author.name)}<strong>{named(&author.name, author.guest)}</strong>{time(created_at)}
                <span class="state">{edited.then_some(t.edited)}</span>{actions}
            </header>
            {body}
        </article>
    }
    .into_any()
}
