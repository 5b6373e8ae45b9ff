//! Mentions, replies and invitations.

use leptos::prelude::*;

use super::workspace::{Workspace, top_bar};
use crate::texts::{fill, review, texts, title_or_default};
use crate::widgets::{avatar, button, failed_page, load, loaded, named, page_title, time};
use crate::wire::{Notice, NoticeKind, NoticePage, Seen};
use crate::{api, paths};

pub fn inbox() -> AnyView {
    let (t, workspace) = (review(), Workspace::get());
    workspace.follow_sidebar();
    let content = loaded(load("/inbox"), failed_page, move |first: NoticePage| {
        let page = RwSignal::new(first);
        let refresh = move |(): &(), _: Option<&()>, _| {
            let fresh = api::get(&format!("/inbox?limit={}", page.read_untracked().items.len().clamp(50, 200)));
            leptos::task::spawn_local(async move { drop(fresh.await.map(|fresh| page.try_set(fresh))) });
        };
        Effect::watch(move || workspace.sidebar_stale.track(), refresh, false);
        let more = move |next: String| {
            button("link", texts().show_more, move || {
                let older = api::get::<NoticePage>(&format!("/inbox?before={next}"));
                let add = move |older: NoticePage| {
                    page.try_update(|page| (page.items.extend(older.items), page.next = older.next))
                };
                workspace.actions.run(async move { older.await.map(add).map(drop) });
            })
        };
        let any_unseen = Memo::new(move |_| page.read().items.iter().any(|notice| !notice.seen));
        view! {
            <section>
                {move || any_unseen.get().then(|| view! { <p class="buttons">{button("link", t.mark_all_seen, move || mark_seen(workspace, None))}</p> })}
                <ul class="notices">
                    <For each=move || page.read().items.clone() key=|notice| (notice.id.clone(), notice.seen, notice.snippet.clone())
                        children=move |notice| entry(workspace, notice) />
                </ul>
                {move || page.read().items.is_empty().then(|| view! { <p class="empty quiet">{t.inbox_empty}</p> })}
                {move || page.read().next.clone().map(more)}
            </section>
        }
        .into_any()
    });
    view! { {page_title(|| t.inbox.to_owned())}{top_bar(view! { <h1>{t.inbox}</h1> }.into_any())}<div class="page">{content}</div> }.into_any()
}

fn mark_seen(workspace: Workspace, ids: Option<Vec<String>>) {
    workspace
        .actions
        .run(async move { api::post("/inbox/seen", &Seen { ids }).await.map(|()| workspace.sidebar_stale.notify()) });
}

fn entry(workspace: Workspace, notice: Notice) -> AnyView {
    let (t, Notice { id, actor, conversation_id, seen, .. }) = (review(), notice.clone());
    let deed = match notice.kind {
        NoticeKind::Mention => t.mentioned_you,
        NoticeKind::Reply => t.replied_to_you,
        NoticeKind::Annotation => t.annotated_yours,
        NoticeKind::Invitation => t.invited_you,
        NoticeKind::Handover => t.handed_you,
        NoticeKind::Request => t.waits_for_you,
        NoticeKind::RunFailed => t.run_failed_notice,
        NoticeKind::Todo => crate::texts::todos::todos().gave_you,
    };
    let href = match (notice.position, notice.annotation_id) {
        _ if notice.kind == NoticeKind::Todo => paths::todo(&id),
        _ if notice.kind == NoticeKind::RunFailed => paths::run(&conversation_id),
        (Some(position), Some(annotation)) => {
            format!("{}?annotation={annotation}", paths::message(&conversation_id, position))
        }
        (Some(position), None) => paths::message(&conversation_id, position),
        (None, _) => paths::conversation(&conversation_id),
    };
    view! {
        <li class:new=!seen>
            <a href=href on:click=move |_| if !seen { mark_seen(workspace, Some(vec![id.clone()])) }>
                {avatar(&actor.name)}
                <span class="stacked">
                    <span>{(!seen).then(|| view! { <span class="unseen">{texts().unread}" "</span> })}{fill(deed, &named(&actor.name, actor.guest))}" "<strong>{title_or_default(&notice.title)}</strong></span>
                    <span class="hint">{notice.snippet}</span>
                </span>
                {time(notice.created_at)}
            </a>
        </li>
    }
    .into_any()
}
