//! One document: reading it, editing it together, and what its owner can do.

use gloo_timers::future::TimeoutFuture;
use icondata_lu::{LuDownload, LuEyeOff, LuInfo, LuLibrary, LuMessagesSquare, LuRefreshCw, LuTrash2};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use leptos_router::hooks::use_params_map;

use super::dialogs::{self, Asking};
use super::{badge, title_of};
use crate::boot::is_guest;
use crate::browser::stream::{self, News};
use crate::pages::conversation::Desk;
use crate::pages::workspace::{Workspace, top_bar};
use crate::texts::library::library;
use crate::texts::texts;
use crate::widgets::{
    Item, button, failed_page, hint, icon, item, load_all, loaded, menu, notice, page_title, set_if_changed, time,
};
use crate::wire::{Document, DocumentFields, DocumentSource, Event, SummaryState, TextName};
use crate::{api, browser, paths};

/// Changes that come within this time are read together.
const GATHER_MS: u32 = 200;

#[derive(Clone, Copy)]
pub struct Open {
    pub workspace: Workspace,
    pub now: RwSignal<Document>,
    pub asking: RwSignal<Option<Asking>>,
    source: Memo<Option<DocumentSource>>,
    published: Memo<bool>,
    editing: RwSignal<bool>,
    rebuilt: RwSignal<bool>,
    stale: Trigger,
}

fn address(id: &str) -> String {
    format!("/documents/{}", paths::encode(id))
}

async fn build(id: &str) -> api::Result<Document> {
    api::post(&format!("/conversations/{id}/document"), &()).await
}

/// Goes to a conversation's document, which is made first if there is none.
pub fn open_document(workspace: Workspace, id: String) {
    workspace.actions.run(async move {
        match api::get::<Document>(&address(&id)).await {
            Err(error) if error.status == 404 => build(&id).await,
            other => other,
        }?;
        workspace.go(paths::document(&id));
        Ok(())
    });
}

impl Open {
    pub fn id(self) -> String {
        self.now.with_untracked(|now| now.conversation_id.clone())
    }

    pub fn rebuild(self) -> impl Future<Output = api::Result<()>> {
        let id = self.id();
        async move { build(&id).await.map(|_| _ = self.rebuilt.try_set(true)) }
    }

    pub fn publish(self, published: bool) -> impl Future<Output = api::Result<()>> {
        let address = address(&self.id());
        async move { api::patch::<Document>(&address, &DocumentFields { published }).await.map(|_| self.stale.notify()) }
    }

    pub fn delete(self) -> impl Future<Output = api::Result<()>> {
        let deleted = api::delete(address(&self.id()));
        async move { deleted.await.map(|()| self.workspace.go(paths::LIBRARY.into())) }
    }

    fn may_rebuild(self) -> bool {
        !is_guest() && self.source.get().is_some_and(|source| source.owned || !source.locked && !self.published.get())
    }

    fn ask_to_rebuild(self) {
        match self.published.get_untracked() {
            true => self.asking.set(Some(Asking::Rebuild)),
            false => self.workspace.actions.run(self.rebuild()),
        }
    }
}

pub fn document() -> AnyView {
    let params = use_params_map();
    let data = load_all(move || vec![address(&params.read().get("id").unwrap_or_default()) + "?html=true"]);
    loaded(data, failed_page, |first| untrack(|| page(first)))
}

fn page(first: Document) -> AnyView {
    let (id, is_member, now) = (first.conversation_id.clone(), first.source.is_some(), RwSignal::new(first));
    let (source, published) = (Memo::new(move |_| now.read().source), Memo::new(move |_| now.read().published));
    let (asking, editing, rebuilt, stale) = Default::default();
    let open = Open { workspace: Workspace::get(), now, asking, source, published, editing, rebuilt, stale };
    let (gone, locked) = (RwSignal::new(None), Memo::new(move |_| source.get().is_none_or(|source| source.locked)));
    let desk = is_member.then(|| Desk::open(&id, locked));
    match desk {
        Some(desk) => follow(open, desk),
        None => open.workspace.follow_sidebar(),
    }
    Effect::new(move |before: Option<()>| {
        open.stale.track();
        let address = address(&id) + "?html=true";
        if before.is_some() {
            spawn_local_scoped_with_cancellation(async move {
                TimeoutFuture::new(GATHER_MS).await;
                match api::get(&address).await {
                    Ok(fresh) => set_if_changed(now, fresh),
                    Err(error) if !error.is_passing() => set_if_changed(gone, Some(error)),
                    Err(_) => {}
                }
            });
        }
    });
    let content = move || gone.get().map_or_else(|| untrack(|| content(open, desk)), failed_page);
    (content, move || open.asking.get().map(|asking| untrack(|| dialogs::dialog_for(open, asking)))).into_any()
}

fn follow(open: Open, desk: Desk) {
    Effect::new(move || {
        let events = format!("{}/conversations/{}/events?sidebar=true", api::BASE, open.id());
        let hear = move |news: News| {
            open.workspace.hear(&news);
            // A stream can't say why it broke, so ask.
            let News::Event(_, event) = news else { return open.stale.notify() };
            desk.hear(&event);
            match event {
                Event::Written(it) if it.text == TextName::Document && !open.editing.get() => open.stale.notify(),
                Event::Ready {} | Event::Memory {} | Event::Conversation(_) | Event::Message(_) => open.stale.notify(),
                _ => {}
            }
        };
        stream::follow(move |once| Some(format!("{events}&once={once}")), move |news| untrack(|| hear(news)));
    });
}

fn content(open: Open, desk: Option<Desk>) -> AnyView {
    let (t, Open { now, source, published, editing, .. }) = (library(), open);
    let title = move || now.try_with(|now| title_of(&now.title)).unwrap_or_default();
    let (may_edit, may_publish) = (
        Memo::new(move |_| source.get().is_some_and(|source| !source.locked) || editing.get()),
        Memo::new(move |_| source.get().is_some_and(|source| source.owned) && !published.get()),
    );
    let toggle = move |_| {
        editing.update(|editing| *editing = !*editing);
        open.stale.notify();
    };
    let edit = move || view! { <button type="button" class="plain" on:click=toggle>{move || if editing.get() { t.done } else { texts().edit }}</button> };
    let bar = view! {
        <a class="icon-button" href=paths::LIBRARY aria-label=t.library title=t.library>{icon(LuLibrary)}</a>
        <h1>{title}</h1>
        {move || may_edit.get().then(edit)}
        {move || may_publish.get().then(|| button("plain", t.publish, move || open.asking.set(Some(Asking::Publish))))}
        {menu("more-of-document".into(), t.actions, Box::new(move || more(open)))}
    };
    let (html, updated_at) = (
        Memo::new(move |_| now.read().html.clone().unwrap_or_default()),
        Memo::new(move |_| now.read().updated_at.clone()),
    );
    let is_at_desk = Memo::new(move |_| editing.get() && source.with(Option::is_some));
    let text = move || match desk.filter(|_| is_at_desk.get()) {
        Some(desk) => untrack(|| desk.editor(t.document_text)),
        None if html.read().is_empty() => hint(t.empty),
        None => view! { <article class="prose" inner_html=html.get()></article> }.into_any(),
    };
    let readers = move || match (source.get(), published.get()) {
        (None, _) => t.only_document,
        (_, true) => t.for_everyone,
        (_, false) => t.for_members,
    };
    view! {
        {page_title(title)}
        {top_bar(bar.into_any())}
        <div class="page document" tabindex="0">
            <p class="about">{move || badge(published.get())}<span>{readers}</span>{move || time(updated_at.get())}</p>
            <div role="status">{move || state(open)}</div>
            {text}
        </div>
    }
    .into_any()
}

fn state(open: Open) -> Option<AnyView> {
    let (t, source) = (library(), open.source.get()?);
    let (text, offers) = match source.summary {
        _ if source.outdated => (t.outdated, true),
        SummaryState::Pending => (t.summary_pending, false),
        _ if open.rebuilt.get() => (t.rebuilt, false),
        SummaryState::Extract if open.may_rebuild() && !open.published.get() => (t.summary_extract, true),
        _ => return None,
    };
    let rebuild = (offers && open.may_rebuild()).then(|| button("link", t.rebuild, move || open.ask_to_rebuild()));
    Some(notice(LuInfo, (text, " ", rebuild).into_any()))
}

fn more(open: Open) -> Vec<Option<Item>> {
    let (t, source) = (library(), open.source.get());
    let owns = source.is_some_and(|source| source.owned);
    vec![
        item(LuMessagesSquare, t.conversation, move || open.workspace.go(paths::conversation(&open.id())))
            .filter(|_| source.is_some()),
        item(LuRefreshCw, t.rebuild, move || open.ask_to_rebuild()).filter(|_| open.may_rebuild()),
        item(LuDownload, t.download, move || browser::load(&format!("{}{}/export", api::BASE, address(&open.id())))),
        item(LuEyeOff, t.unpublish, move || open.workspace.actions.run(open.publish(false)))
            .filter(|_| owns && open.published.get()),
        item(LuTrash2, texts().delete, move || open.asking.set(Some(Asking::Delete))).filter(|_| owns),
    ]
}
