//! One run: what it was given, its output as that is written, and its replay.

use icondata_lu::{LuCircleAlert, LuMessageSquare, LuMessagesSquare, LuTrash2};
use leptos::prelude::*;

use super::brief::{action, facts, status};
use super::replay::replay;
use super::{gone, path_id};
use crate::pages::agents::sample;
use crate::pages::conversation::RunRecord;
use crate::pages::workspace::{Workspace, top_bar};
use crate::texts::runs::runs;
use crate::texts::texts;
use crate::widgets::input::disclosure;
use crate::widgets::{bar_button, button, confirm, hint, icon, item, load_all, loaded, menu, page_title};
use crate::wire::{Conversation, MessagePage, Role, Run, RunStatus};
use crate::{api, paths};

type Opening = (Run, Conversation, MessagePage);

pub fn run() -> AnyView {
    let id = path_id();
    let opening = load_all::<Opening>(move || {
        let base = format!("/conversations/{}", id.read());
        vec![format!("/runs/{}", id.read()), base.clone(), format!("{base}/messages?html=true&limit=5")]
    });
    // A closure is drawn anew where a view would be patched, so the next run starts from a clean page.
    loaded(opening, gone, |opened| (move || untrack(|| page(opened.clone()))).into_any())
}

fn page((first, conversation, messages): Opening) -> AnyView {
    let (t, r, workspace) = (texts(), runs(), Workspace::get());
    let owns = conversation.role == Role::Owner;
    let (record, run) = (RunRecord::follow(conversation, messages), RwSignal::new(first.clone()));
    workspace.keep_fresh(run, format!("/runs/{}", first.id), move || record.track());
    let (id, state) = (StoredValue::new(first.id.clone()), Memo::new(move |_| run.read().status));
    let (replaying, deleting) = (RwSignal::new(false), RwSignal::new(false));
    let to_chat = move || {
        let path = format!("/runs/{}/debug", id.read_value());
        if !workspace.actions.busy.get_untracked() {
            workspace.actions.run(async move {
                let chat: Conversation = api::post(&path, &()).await?;
                workspace.sidebar_stale.notify();
                workspace.go(paths::conversation(&chat.id));
                Ok(())
            });
        }
    };
    let actions = move || {
        let went_well = matches!(state.get(), RunStatus::Completed | RunStatus::Cancelled);
        let (picture, label, act) = action(&run.read_untracked());
        (
            went_well.then(|| bar_button(LuMessageSquare, r.continue_in_chat, to_chat)),
            owns.then(|| bar_button(picture, label, act)),
        )
    };
    let more = move || {
        vec![
            item(LuMessagesSquare, r.as_conversation, move || workspace.go(paths::conversation(&id.read_value()))),
            item(LuTrash2, t.delete, move || deleting.set(true)).filter(|_| owns),
        ]
    };
    let has_begun = Memo::new(move |_| run.read().reply.is_some());
    let ending = move || match state.get() {
        RunStatus::Waiting if !has_begun.get() => hint(r.not_started),
        RunStatus::Cancelled => hint(r.was_cancelled),
        RunStatus::Failed => failure(run.read_untracked().error.clone(), to_chat),
        RunStatus::Waiting | RunStatus::Running | RunStatus::Completed => ().into_any(),
    };
    let tab = move |replays: bool, label: &'static str| {
        view! { <button type="button" aria-pressed=move || (replaying.get() == replays).to_string() on:click=move |_| replaying.set(replays)>{label}</button> }
    };
    let delete = move || {
        let dismiss = Callback::new(move |()| deleting.set(false));
        confirm(r.delete_run, r.delete_run_warning.into(), t.delete, dismiss, move || {
            let deleted = api::delete(format!("/conversations/{}", id.read_value()));
            async move { deleted.await.map(|()| workspace.go(paths::RUNS.into())) }
        })
    };
    let title = first.title.clone();
    view! {
        {top_bar(view! { <h1>{title.clone()}</h1>{actions}{menu("more-here".into(), t.more, Box::new(more))} }.into_any())}
        {page_title(move || title.clone())}
        <div class="page broad">
            <section>
                <p class="run-facts"><span role="status">{move || status(&run.read())}</span>{move || facts(&run.read())}{links(&first)}</p>
                {given(&first)}
                {record.files(first.question)}
                {record.overlays()}
            </section>
            <section>
                <div><div class="segments" role="group" aria-label=r.show>{tab(false, r.result)}{tab(true, r.replay)}</div></div>
                <div class="run-output" hidden=replaying>
                    {record.reply(first.question, Signal::derive(move || state.get() == RunStatus::Failed))}
                </div>
                {move || replaying.get().then(|| untrack(|| replay(run, record)))}
                {ending}
            </section>
        </div>
        {move || deleting.get().then(|| untrack(delete))}
    }
    .into_any()
}

fn links(run: &Run) -> AnyView {
    let app = run.app_id.as_ref().map(|id| (paths::app(id), runs().open_app));
    let source = run.source_id.as_ref().map(|id| (paths::conversation(id), runs().source));
    app.into_iter()
        .chain(source)
        .map(|(href, label)| view! { <a class="link" href=href>{label}</a> })
        .collect_view()
        .into_any()
}

/// A task's instruction, or an app's inputs with its prompt folded away.
fn given(run: &Run) -> AnyView {
    if run.version.is_none() {
        return view! { <p class="given verbatim" tabindex="0">{run.instruction.clone()}</p> }.into_any();
    }
    let input = |(name, value): (String, String)| view! { <dt>{name}</dt><dd class="verbatim">{value}</dd> };
    let inputs: Vec<_> = run.inputs.clone().into_iter().filter(|(_, value)| !value.is_empty()).map(input).collect();
    let inputs = (!inputs.is_empty()).then(|| view! { <dl class="given" tabindex="0">{inputs}</dl> });
    (inputs, disclosure(runs().instruction, vec![sample(run.instruction.clone())])).into_any()
}

fn failure(error: Option<String>, debug: impl Fn() + 'static) -> AnyView {
    let r = runs();
    view! {
        <div class="trouble run-failure">
            {icon(LuCircleAlert)}
            <div>
                <strong>{r.has_failed}</strong>
                <p>{error}</p>
                <p class="choices">{button("primary", r.debug, debug)}<span class="hint">{r.debug_note}</span></p>
            </div>
        </div>
    }
    .into_any()
}
