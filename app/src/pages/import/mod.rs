//! The import page: choose or drop files, watch them go in, and read what came of it.

mod outcome;

use leptos::prelude::*;
use outcome::Outcome;
use web_sys::File;

use super::workspace::{Workspace, top_bar};
use crate::api;
use crate::browser::upload::upload;
use crate::texts::{fill, texts, transfer};
use crate::widgets::{Task, drop_zone, hint, page_title, progress_bar};
use crate::wire::Progress;

const NONE_YET: Progress = Progress { done: 0, total: 0 };

pub fn import() -> AnyView {
    let (t, workspace, task) = (transfer(), Workspace::get(), Task::default());
    workspace.follow_sidebar();
    let (uploaded, turn) = (RwSignal::new(NONE_YET), RwSignal::new((0, 0)));
    let outcome = RwSignal::new(None::<Outcome>);
    let start = move |files: Vec<File>| {
        outcome.set(None);
        task.run(async move {
            let mut gathered = Outcome::default();
            for (file, number) in files.iter().zip(1..) {
                turn.try_set((number, files.len()));
                uploaded.try_set(NONE_YET);
                workspace.import_progress.try_set(None);
                let url = format!("{}/imports", api::BASE);
                let answer = api::read(upload(&url, file, move |progress| _ = uploaded.try_set(progress)).await);
                match files.len() {
                    1 => gathered.add(None, Ok(answer?)),
                    _ => gathered.add(Some(file.name()), answer),
                }
            }
            outcome.try_set(Some(gathered));
            workspace.sidebar_stale.notify();
            Ok(())
        });
    };
    let progress = move || {
        let (number, of) = turn.get();
        let bar = match workspace.import_progress.get() {
            None if uploaded.get().percent() < 100 => progress_bar(texts().uploading, uploaded.get()),
            stored => progress_bar(t.importing, stored.unwrap_or(NONE_YET)),
        };
        ((of > 1).then(|| hint(fill(&fill(t.file_of, &number.to_string()), &of.to_string()))), bar)
    };
    view! {
        {page_title(|| texts().import.to_owned())}
        {top_bar(view! { <h1>{texts().import}</h1> }.into_any())}
        <div class="page">
            <section>
                <p class="quiet">{t.import_lead}</p>
                {drop_zone(t.choose_files, t.import_formats, task.busy, Box::new(start))}
                {move || task.busy.get().then_some(progress)}
                {task.error_line()}
                <div role="status">{move || outcome.get().map(Outcome::view)}</div>
            </section>
            {sources()}
        </div>
    }
    .into_any()
}

fn sources() -> AnyView {
    let t = transfer();
    let products = [
        ("ChatGPT", t.from_chatgpt),
        ("Claude.ai", t.from_claude),
        ("Claude Code", t.from_claude_code),
        ("Codex", t.from_codex),
        ("Open WebUI", t.from_open_webui),
        ("LibreChat", t.from_librechat),
        ("ShareGPT", t.from_sharegpt),
        ("Cothread", t.from_cothread),
    ];
    view! {
        <section>
            <h2>{t.sources}</h2>
            <dl class="sources">{Vec::from(products.map(|(name, steps)| view! { <dt>{name}</dt><dd>{steps}</dd> }))}</dl>
            <h2>{t.plain_format}</h2>
            <p class="quiet">{t.plain_format_lead}</p>
            <pre class="sample" tabindex="0">{t.plain_format_sample}</pre>
        </section>
    }
    .into_any()
}
