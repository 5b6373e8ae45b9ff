//! The form for an app or its next version, whether someone writes it or the builder proposes it.

use leptos::prelude::*;

use super::differences::differences;
use super::input_rows;
use crate::api;
use crate::pages::agents::subset;
use crate::pages::workspace::Workspace;
use crate::texts::agent_pages::agent_pages;
use crate::texts::apps::apps;
use crate::texts::{fill, tool_name};
use crate::widgets::input::{Input, group, pick, tick};
use crate::widgets::{Fields, dialog, foresight, form, load_all, loaded};
use crate::wire::{Agent, App, AppFields, AppSharing, BuiltIn, Choice, List};

pub const DIALOG_CLASS: &str = "medium building";

#[derive(Clone, Default)]
pub struct Draft {
    pub fields: AppFields,
    /// The app that it would be the next version of.
    pub of: Option<App>,
}

/// Agents and connections.
type Offered = (List<Agent>, List<Choice>);

pub fn in_dialog(title: &'static str, draft: Draft, saved: Callback<App>, dismiss: Callback<()>) -> AnyView {
    dialog(DIALOG_CLASS, title, dismiss, editor(draft, saved))
}

pub fn editor(draft: Draft, saved: Callback<App>) -> AnyView {
    let offered = load_all(|| vec!["/agents".into(), "/connections".into()]);
    loaded(offered, api::Error::line, move |offered| filled(draft.clone(), offered, saved))
}

/// A select named `agent`, which gives nothing for the default agent unless that was chosen by its id.
pub fn agent_choice(agents: &[Agent], chosen: Option<String>) -> AnyView {
    let chosen = chosen.filter(|id| agents.iter().any(|agent| agent.id == *id)).unwrap_or_default();
    let option = |agent: &Agent| {
        let named = agent.owner.is_some() || agent.id == chosen;
        (if named { agent.id.clone() } else { String::new() }, agent.fields.name.clone())
    };
    pick(agent_pages().agent, "agent", agents.iter().map(option).collect(), RwSignal::new(chosen.clone()))
}

fn filled(Draft { fields, of }: Draft, (agents, connections): Offered, saved: Callback<App>) -> AnyView {
    let (a, p, workspace) = (apps(), agent_pages(), Workspace::get());
    let tool =
        |tool: BuiltIn| Choice { id: tool.name().into(), name: tool_name(tool.name()), description: String::new() };
    let tools = fields.tools.map(|tools| tools.iter().map(|tool| tool.name().to_owned()).collect());
    let controls = vec![
        Input::text(a.name, "name").value(fields.name).view(),
        Input::lines(p.description, "description").maybe(Some(fields.description)).view(),
        input_rows::input_rows(fields.inputs),
        Input::lines(a.prompt, "prompt").value(fields.prompt).note(a.prompt_note).view(),
        agent_choice(&agents.items, fields.agent_id),
        subset(p.tools, a.all_tools, "tools", tools, BuiltIn::ALL.map(tool).into()),
        subset(p.connections, a.all_connections, "connections", fields.connections, connections.items),
        group(a.sharing, vec![tick(a.colleagues_can_run, "shared", "on", of.as_ref().is_some_and(|app| app.shared))]),
    ];
    let label = if of.is_some() { a.save_version } else { a.save_app };
    let base = of.map(|app| RwSignal::new((app.id, app.version)));
    let save = move |fields: Fields| async move {
        let app = store(base, read(&fields)).await?;
        let (path, shared) = (format!("/apps/{}", app.id), fields.has("shared"));
        // The app is saved by now, so a failure here must not invite saving it again.
        if shared != app.shared
            && let Err(error) = api::patch::<App>(&path, &AppSharing { shared }).await
        {
            workspace.actions.error.try_set(Some(error.explain()));
        }
        saved.try_run(app);
        Ok(())
    };
    // The dialog opened before there was a field to focus.
    Effect::new(|| request_animation_frame(|| crate::browser::focus("dialog [name=name]")));
    form(label, view! { <div class="app-editor">{base.map(changes)}<div>{controls}</div></div> }.into_any(), save)
}

/// An app's id, and the version that the reader has been shown the changes from.
type Base = RwSignal<(String, i64)>;

fn changes(base: Base) -> AnyView {
    let path = Signal::derive(move || base.with(|(id, version)| format!("/apps/{id}/comparison?from={version}")));
    let title = move || fill(apps().changes_from, &base.read().1.to_string());
    view! { <section class="changes" tabindex="0" aria-label=title><h3>{title}</h3>{foresight(path, read, differences)}</section> }.into_any()
}

async fn store(base: Option<Base>, fields: AppFields) -> api::Result<App> {
    let Some(base) = base else { return api::post("/apps", &fields).await };
    let (id, version) = base.get_untracked();
    match api::put(&format!("/apps/{id}?from={version}"), &fields).await {
        Err(error) if error.status == 409 => {
            let newest: App = api::get(&format!("/apps/{id}")).await?;
            base.try_set((id, newest.version));
            Err(if newest.version == version {
                error
            } else {
                api::Error { detail: apps().saved_meanwhile.into(), ..error }
            })
        }
        stored => stored,
    }
}

fn read(fields: &Fields) -> AppFields {
    let subset = |name| fields.has(&format!("only-{name}")).then(|| fields.all(name));
    let tools = |names: Vec<String>| {
        BuiltIn::ALL.into_iter().filter(|tool| names.iter().any(|name| name == tool.name())).collect()
    };
    AppFields {
        name: fields.get("name"),
        description: fields.get("description"),
        inputs: input_rows::read(fields),
        prompt: fields.get("prompt"),
        agent_id: fields.given("agent"),
        tools: subset("tools").map(tools),
        connections: subset("connections"),
    }
}
