//! From a conversation to an app: choosing which, waiting for the proposal, and reviewing it.

use icondata_lu::{LuLayoutGrid, LuWandSparkles};
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::editor::{DIALOG_CLASS, Draft, editor};
use super::gallery::{listing, search_box};
use crate::pages::workspace::Workspace;
use crate::texts::apps::apps;
use crate::texts::{fill, texts};
use crate::widgets::{button, dialog, hint, icon, load_all, loaded, notice, rows};
use crate::wire::{App, AppPage, Conversation, Proposal, ProposalRequest, Run};
use crate::{api, paths};

#[derive(Clone, Copy, PartialEq)]
pub enum Building {
    New,
    Existing,
    /// By the reply at this position.
    Proposed(i64),
}

/// Stands under the call by which a reply proposed an app.
pub fn proposal_card(review: impl Fn() + 'static) -> AnyView {
    let a = apps();
    view! {
        <footer class="proposed">
            {icon(LuWandSparkles)}
            <span class="stacked"><strong>{a.proposed}</strong><span class="hint">{a.proposed_note}</span></span>
            {button("primary", a.review_app, review)}
        </footer>
    }
    .into_any()
}

pub fn builder(conversation: Conversation, building: Building, dismiss: Callback<()>) -> AnyView {
    let (a, path) = (apps(), format!("/conversations/{}/app-proposal", conversation.id));
    let (title, request) = match building {
        Building::New => (a.save_as_app, Some(ProposalRequest::default())),
        Building::Existing => (a.save_into_app, None),
        Building::Proposed(at) => (a.review_app, Some(ProposalRequest { position: Some(at), app_id: None })),
    };
    let (request, origin) = (RwSignal::new(request), conversation.forked_from.map(|origin| origin.conversation_id));
    let content = move || {
        let asked = request.get();
        untrack(|| asked.map_or_else(|| chooser(origin.clone(), request), |asked| review(path.clone(), asked)))
    };
    dialog(DIALOG_CLASS, title, dismiss, content.into_any())
}

/// The reader's apps. If the conversation was forked from a run, that run's app comes first.
fn chooser(origin: Option<String>, request: RwSignal<Option<ProposalRequest>>) -> AnyView {
    let (a, words, debugged) = (apps(), RwSignal::new(String::new()), RwSignal::new(None::<App>));
    spawn_local_scoped_with_cancellation(async move {
        debugged.try_set(app_of_run(origin).await.filter(|app| app.editable));
    });
    let choice = move |app: App, note: String| {
        let note = format!("{} · {note}", fill(a.version, &app.version.to_string()));
        let choose = move |_| request.set(Some(ProposalRequest { app_id: Some(app.id.clone()), position: None }));
        view! {
            <li>
                <button type="button" class="app-choice" on:click=choose>
                    {icon(LuLayoutGrid)}
                    <span class="stacked"><strong>{app.fields.name}</strong><span class="hint">{note.trim_end_matches([' ', '·']).to_owned()}</span></span>
                </button>
            </li>
        }
        .into_any()
    };
    let own = load_all(move || vec![listing(&words.read(), true, "")]);
    let list = loaded(own, api::Error::line, move |page: AppPage| {
        let first = debugged.get().filter(|_| words.read_untracked().is_empty());
        let others = page.items.into_iter().filter(|app| first.as_ref().is_none_or(|first| first.id != app.id));
        let others = others.map(|app| choice(app.clone(), app.fields.description));
        rows(
            first.clone().map(|app| choice(app, a.debugged_here.into())).into_iter().chain(others).collect(),
            a.none_of_yours,
        )
    });
    vec![hint(a.which_app), search_box(move |typed| words.set(typed)), list].into_any()
}

async fn app_of_run(id: Option<String>) -> Option<App> {
    let run: Run = api::get(&format!("/runs/{}", id?)).await.ok()?;
    api::get(&format!("/apps/{}", run.app_id?)).await.ok()
}

/// Closing the dialog gives up the request.
fn review(path: String, request: ProposalRequest) -> AnyView {
    let (a, workspace, again, answer) = (apps(), Workspace::get(), Trigger::new(), RwSignal::new(None));
    Effect::new(move || {
        again.track();
        answer.set(None);
        let proposed = propose(path.clone(), request.clone());
        spawn_local_scoped_with_cancellation(async move { answer.set(Some(proposed.await)) });
    });
    let saved = Callback::new(move |app: App| workspace.go(paths::app(&app.id)));
    let content = move || match answer.get() {
        None => view! { <p class="waiting thinking" role="status">{a.proposing}</p> }.into_any(),
        Some(Err(error)) => (error.line(), button("plain", texts().retry, move || again.notify())).into_any(),
        Some(Ok((draft, by_model))) => {
            let origin = notice(LuWandSparkles, if by_model { a.by_model } else { a.by_questions }.into_any());
            (origin, untrack(|| editor(draft, saved))).into_any()
        }
    };
    content.into_any()
}

async fn propose(path: String, request: ProposalRequest) -> api::Result<(Draft, bool)> {
    let Proposal { fields, app_id, by_model } = api::post(&path, &request).await?;
    let of = match app_id {
        Some(id) => Some(api::get::<App>(&format!("/apps/{id}")).await?),
        None => None,
    };
    Ok((Draft { fields, of: of.filter(|app| app.editable) }, by_model))
}
