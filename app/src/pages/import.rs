//! The import page: choose or drop a file, watch it go in, and read what came of it.

use icondata_lu::LuUpload;
use leptos::ev::DragEvent;
use leptos::prelude::*;
use web_sys::FileList;

use super::workspace::{Workspace, top_bar};
use crate::browser::upload::upload;
use crate::texts::{count, fill, texts, title_or_default};
use crate::widgets::{Task, icon, is_live, page_title, progress_bar};
use crate::wire::{ImportReport, ImportedConversation, Progress, Skipped};
use crate::{api, paths};

/// A whole history can have thousands; the sidebar and search lead to the rest.
const MOST_LISTED: usize = 100;

pub fn import() -> AnyView {
    let (t, workspace, task, live) = (texts(), Workspace::get(), Task::default(), is_live());
    workspace.follow_sidebar();
    let uploaded = RwSignal::new(Progress { done: 0, total: 0 });
    let (report, hovering) = (RwSignal::new(None::<ImportReport>), RwSignal::new(false));
    let start = move |files: Option<FileList>| {
        let Some(file) = files.and_then(|files| files.get(0)).filter(|_| !task.busy.get_untracked()) else { return };
        report.set(None);
        uploaded.set(Progress { done: 0, total: 0 });
        workspace.import_progress.set(None);
        task.run(async move {
            let url = format!("{}/imports", api::BASE);
            let answer = upload(&url, &file, move |progress| {
                uploaded.try_set(progress);
            })
            .await;
            report.try_set(Some(api::read(answer)?));
            workspace.sidebar_stale.notify();
            Ok(())
        });
    };
    let on_drop = move |event: DragEvent| {
        event.prevent_default();
        hovering.set(false);
        start(event.data_transfer().and_then(|dropped| dropped.files()));
    };
    let progress = move || match workspace.import_progress.get() {
        None if uploaded.get().percent() < 100 => progress_bar(t.uploading, uploaded.get()),
        stored => progress_bar(t.importing, stored.unwrap_or(Progress { done: 0, total: 0 })),
    };
    view! {
        {page_title(|| t.import.to_owned())}
        {top_bar(view! { <h1>{t.import}</h1> }.into_any())}
        <div class="page">
            <section>
                <p class="quiet">{t.import_lead}</p>
                <label
                    class="drop"
                    class:hovering=hovering
                    on:dragover=move |event| { event.prevent_default(); hovering.set(true); }
                    on:dragleave=move |_| hovering.set(false)
                    on:drop=on_drop
                >
                    {icon(LuUpload)}
                    <strong>{t.choose_file}</strong>
                    <span class="hint">{t.import_formats}</span>
                    <input
                        type="file"
                        class="unseen"
                        disabled=move || !live.get() || task.busy.get()
                        on:change:target=move |event| { start(event.target().files()); event.target().set_value(""); }
                    />
                </label>
                {move || task.busy.get().then_some(progress)}
                {task.error_line()}
                <div role="status">{move || report.get().map(outcome)}</div>
            </section>
            <section>
                <h2>{t.from_chatgpt}</h2>
                <p class="quiet">{t.from_chatgpt_steps}</p>
                <h2>{t.plain_format}</h2>
                <p class="quiet">{t.plain_format_lead}</p>
                <pre class="sample" tabindex="0">{t.plain_format_sample}</pre>
            </section>
        </div>
    }
    .into_any()
}

fn outcome(ImportReport { conversations, skipped }: ImportReport) -> AnyView {
    let t = texts();
    let added: usize = conversations.iter().map(|conversation| conversation.added as usize).sum();
    let changed = conversations.iter().filter(|conversation| conversation.added > 0).count();
    let summary = match added {
        0 if conversations.is_empty() => t.nothing_imported.to_owned(),
        0 => t.nothing_new.to_owned(),
        _ => fill(
            &fill(t.imported, &count(added, t.one_message, t.messages)),
            &count(changed, t.one_conversation, t.n_conversations),
        ),
    };
    let rest = |total: usize| {
        (total > MOST_LISTED)
            .then(|| view! { <li class="hint">{fill(t.and_more, &(total - MOST_LISTED).to_string())}</li> })
    };
    let imported = |item: &ImportedConversation| {
        view! {
            <li>
                <a href=paths::conversation(&item.id)>{title_or_default(&item.title)}</a>
                <span class="hint">{count(item.messages as usize, t.one_message, t.messages)}</span>
            </li>
        }
    };
    let left_out = |item: &Skipped| {
        let name = item.title.as_ref().map_or(item.place.clone(), |title| format!("{title} ({})", item.place));
        view! { <li class="stacked"><span>{name}</span><span class="hint">{item.reason.clone()}</span></li> }
    };
    let skipped = (!skipped.is_empty()).then(|| {
        view! {
            <h2>{t.left_out}</h2>
            <ul class="rows">{skipped.iter().take(MOST_LISTED).map(left_out).collect_view()}{rest(skipped.len())}</ul>
        }
    });
    view! {
        <h2>{summary}</h2>
        <ul class="rows">{conversations.iter().take(MOST_LISTED).map(imported).collect_view()}{rest(conversations.len())}</ul>
        {skipped}
    }
    .into_any()
}
