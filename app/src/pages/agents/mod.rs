//! The workspace's agents, and their skills.

mod editor;
mod learnings;
mod skills;

pub use editor::subset;
use icondata_lu::{LuBot, LuBrain, LuPencil, LuTrash2};
use leptos::prelude::*;
pub use skills::skills;

use super::settings::{section, tabbed};
use super::workspace::Workspace;
use crate::texts::agent_pages::agent_pages;
use crate::texts::{fill, memory, texts};
use crate::widgets::input::disclosure;
use crate::widgets::{button, confirm, entry, failed_page, icon_button, load, loaded, rows};
use crate::wire::{Agent, AgentFields, Conversation, List, NewConversation};
use crate::{api, paths};

#[derive(Clone)]
enum Doing {
    Creating,
    Changing(Agent),
    Recalling(Agent),
    Deleting(Agent),
}

fn frame(title: &'static str, content: AnyView) -> AnyView {
    let a = agent_pages();
    tabbed(a.agents, &[(paths::AGENTS, a.agents), (paths::SKILLS, a.skills)], title, content)
}

pub fn agents() -> AnyView {
    let (t, a, doing, agents) = (texts(), agent_pages(), RwSignal::new(None), load("/agents"));
    let content = loaded(agents, failed_page, move |agents: List<Agent>| {
        let create = button("primary", a.new_agent, move || doing.set(Some(Doing::Creating)));
        let list = rows(agents.items.into_iter().map(|agent| row(agent, doing)).collect(), "");
        section(a.workspace_agents, a.agents_lead, view! { <div>{create}</div>{list} }.into_any())
    });
    let close = Callback::new(move |()| {
        doing.set(None);
        agents.refetch();
    });
    let dialog = move |doing| match doing {
        Doing::Creating => editor::editor(None, AgentFields::default(), close),
        Doing::Changing(agent) => editor::editor(Some(agent.id), agent.fields, close),
        Doing::Recalling(agent) => learnings::learnings(&agent, close),
        Doing::Deleting(Agent { id, fields, .. }) => {
            confirm(a.delete_agent, fill(a.delete_agent_warning, &fields.name), t.delete, close, move || {
                api::delete(format!("/agents/{id}"))
            })
        }
    };
    frame(a.agents, (content, move || doing.get().map(dialog)).into_any())
}

fn row(agent: Agent, doing: RwSignal<Option<Doing>>) -> AnyView {
    let (t, a, workspace, id) = (texts(), agent_pages(), Workspace::get(), agent.id.clone());
    let start = move || {
        let new = NewConversation { agent_id: Some(id.clone()), ..Default::default() };
        if !workspace.actions.busy.get_untracked() {
            workspace.actions.run(async move {
                let made: Conversation = api::post("/conversations", &new).await?;
                workspace.sidebar_stale.notify();
                workspace.go(paths::conversation(&made.id));
                Ok(())
            });
        }
    };
    let begin = |picture, label, what: fn(Agent) -> Doing| {
        let agent = agent.clone();
        icon_button(picture, label, move |_| doing.set(Some(what(agent.clone()))))
    };
    let mut actions = vec![button("link", a.start_conversation, start), begin(LuBrain, a.memory, Doing::Recalling)];
    actions.extend(agent.editable.then(|| begin(LuPencil, t.edit, Doing::Changing)));
    actions.extend((agent.editable && agent.owner.is_some()).then(|| begin(LuTrash2, t.delete, Doing::Deleting)));
    let Agent { owner, editable, fields: AgentFields { name, description, instructions, .. }, .. } = agent;
    let owner = owner.map_or(a.default_agent.to_owned(), |owner| fill(a.made_by, &owner));
    // Whoever uses another's agent should know what it is told.
    let told =
        (!editable && !instructions.is_empty()).then(|| disclosure(memory().instructions, vec![sample(instructions)]));
    entry(LuBot, name, vec![description, owner], actions, told.into_iter().collect())
}

pub fn sample(text: String) -> AnyView {
    view! { <pre class="sample">{text}</pre> }.into_any()
}
