//! The bar above the composer: the agent, its skills and its connections, each of which opens to its list.

use icondata_core::Icon;
use icondata_lu::{LuBookOpen, LuBot, LuCheck, LuPlug};
use leptos::prelude::*;

use crate::boot::is_guest;
use crate::texts::{equipment, fill, tool_name, turn};
use crate::widgets::{Task, button, dialog, hint, icon};
use crate::wire::{Authorising, Choice, Connection, Equipment, Redirection};
use crate::{api, browser, paths};

/// What the reader's next turn would have.
#[derive(Clone, Copy, Default)]
pub struct Equipped {
    pub now: RwSignal<Option<Equipment>>,
    pub stale: Trigger,
}

impl Equipped {
    /// The names of the agents that can be mentioned.
    pub fn other_agents(self) -> Vec<String> {
        let Some(now) = &*self.now.read_untracked() else { return Vec::new() };
        now.agents.iter().filter(|agent| agent.id != now.agent.id).map(|agent| agent.name.clone()).collect()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Agents,
    Skills,
    Connections,
}

/// `choose` gets an agent's id. `end` stands at the far side.
pub fn status_bar(equipped: Equipped, choose: Callback<String>, end: Option<AnyView>) -> AnyView {
    let (t, open) = (equipment(), RwSignal::new(None));
    let opener = move |listing: Listing, picture: Icon, text: String, label: Option<String>| {
        let show = move |_| (equipped.stale.notify(), open.set(Some(listing))).1;
        view! { <button type="button" aria-haspopup="dialog" aria-label=label on:click=show>{icon(picture)}<span>{text}</span></button> }
            .into_any()
    };
    let openers = move || {
        let Some(Equipment { agent, skills, connections, .. }) = &*equipped.now.read() else { return Vec::new() };
        let mut all = vec![
            opener(Listing::Agents, LuBot, agent.name.clone(), Some(fill(t.agent_named, &agent.name))),
            opener(Listing::Skills, LuBookOpen, format!("{} {}", t.skills, skills.len()), None),
        ];
        if !is_guest() {
            all.push(opener(Listing::Connections, LuPlug, format!("{} {}", t.connections, connections.len()), None));
        }
        all
    };
    let dismiss = Callback::new(move |()| open.set(None));
    view! {
        <div class="status-bar" role="group" aria-label=t.bar>{openers}{end}</div>
        {move || open.get().map(|listing| untrack(|| list(listing, equipped, choose, dismiss)))}
    }
    .into_any()
}

fn list(listing: Listing, equipped: Equipped, choose: Callback<String>, dismiss: Callback<()>) -> AnyView {
    let (t, task) = (equipment(), Task::default());
    let (title, href, manage) = match listing {
        Listing::Agents => (t.agent, paths::AGENTS, t.manage_agents),
        Listing::Skills => (t.skills, paths::SKILLS, t.manage_skills),
        Listing::Connections => (t.connections, paths::CONNECTIONS, t.manage_connections),
    };
    let content = move || {
        let now = equipped.now.get()?;
        Some(match listing {
            Listing::Agents => agents(now, choose, dismiss),
            Listing::Skills => {
                let skill = |skill: Choice| described(skill.name, skill.description);
                rows(t.skills_lead, t.no_skills, now.skills.into_iter().map(skill).collect())
            }
            Listing::Connections => {
                let all = now.connections.into_iter().map(|one| connection(task, one)).collect();
                rows(t.connections_lead, t.no_connections, all)
            }
        })
    };
    let manage = (!is_guest()).then(|| view! { <a class="link" href=href>{manage}</a> });
    dialog("medium equipment", title, dismiss, (content, task.error_line(), manage).into_any())
}

fn agents(now: Equipment, choose: Callback<String>, dismiss: Callback<()>) -> AnyView {
    let t = equipment();
    let option = |Choice { id, name, description }| {
        let chosen = id == now.agent.id;
        let take = move |_| (choose.run(id.clone()), dismiss.run(())).1;
        view! {
            <button type="button" aria-pressed=chosen.to_string() data-first=chosen on:click=take>
                {described(name, description)}{chosen.then(|| icon(LuCheck))}
            </button>
        }
        .into_any()
    };
    let choice = match now.agents.is_empty() {
        true => described(now.agent.name.clone(), now.agent.description.clone()),
        false => rows(t.agent_lead, "", now.agents.into_iter().map(option).collect()),
    };
    let tools: Vec<_> = now.tools.iter().map(|tool| tool_name(tool.name())).collect();
    (choice, (!tools.is_empty()).then(|| hint(fill(t.its_tools, &tools.join(" · "))))).into_any()
}

fn connection(task: Task, Connection { id, name, description, authorised, .. }: Connection) -> AnyView {
    let state = authorised.map(|authorised| match authorised {
        true => hint(equipment().authorised),
        false => button("link", turn().authorise, move || authorise(task, &id)),
    });
    (described(name, description), state).into_any()
}

fn described(name: String, description: String) -> AnyView {
    view! { <span class="stacked"><strong>{name}</strong><span class="hint">{description}</span></span> }.into_any()
}

fn rows(lead: &str, if_none: &str, rows: Vec<AnyView>) -> AnyView {
    let lead = hint(if rows.is_empty() { if_none } else { lead });
    view! { {lead}<ul class="rows">{rows.into_iter().map(|row| view! { <li>{row}</li> }).collect_view()}</ul> }
        .into_any()
}

/// Leaves for the connection's service, which leads back to this page.
pub fn authorise(task: Task, connection: &str) {
    let (path, back) = (format!("/connections/{connection}/grant"), window().location().pathname().ok());
    task.run(
        async move { api::post(&path, &Authorising { back }).await.map(|to: Redirection| browser::load(&to.url)) },
    );
}
