//! The first page: an empty composer. The conversation is made when its first message is sent.

use futures::future::try_join3;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::composer::{Composer, Extras, remember_audience};
use super::mentions::Circle;
use super::status_bar::{Equipped, status_bar};
use super::workspace::{Workspace, top_bar};
use crate::boot::is_guest;
use crate::texts::{sharing, texts};
use crate::widgets::{failed_page, load, loaded, page_title, set_if_changed};
use crate::wire::{
    Agent, Choice, Connection, Conversation, CurrentModel, Draft, Equipment, List, Message, NewConversation, Skill,
};
use crate::{api, browser, paths};

pub fn home() -> AnyView {
    let t = texts();
    Workspace::get().follow_sidebar();
    if is_guest() {
        let welcome = view! { <section class="empty"><h1>{sharing().guest_title}</h1><p class="quiet">{sharing().guest_lead}</p></section> };
        return (page_title(|| sharing().guest_title.to_owned()), top_bar(().into_any()), welcome).into_any();
    }
    let page = loaded(load("/model"), failed_page, move |model: CurrentModel| {
        view! {
            <section class="home">
                <h1>{t.home_title}</h1>
                <p class="quiet">{t.home_lead}" "<a href=paths::IMPORT>{t.home_import}</a></p>
                {first_message(&model)}
            </section>
        }
        .into_any()
    });
    (page_title(|| t.new_conversation.to_owned()), top_bar(().into_any()), page).into_any()
}

fn first_message(model: &CurrentModel) -> AnyView {
    let composer = Composer::new("new");
    let (workspace, chosen) = (Workspace::get(), RwSignal::new(None::<String>));
    let equipped = foresee(chosen);
    // Kept after a failure, so that trying again makes no second conversation and no second message.
    let made = StoredValue::new(None::<(String, Draft)>);
    let send = move |content: String, ask: bool| {
        let (earlier, new) =
            (made.get_value(), NewConversation { agent_id: chosen.get_untracked(), ..Default::default() });
        let draft = Draft { client_id: browser::random_id(), content, ask, ..Draft::default() };
        composer.task.run(async move {
            let (id, draft) = match earlier {
                Some((id, tried)) if tried.content == draft.content => (id, tried),
                Some((id, _)) => (id, draft),
                None => (api::post::<Conversation>("/conversations", &new).await?.id, draft),
            };
            made.try_set_value(Some((id.clone(), draft.clone())));
            api::post::<Message>(&format!("/conversations/{id}/messages"), &draft).await?;
            composer.clear();
            remember_audience(&id, ask);
            remember_audience("new", true);
            if !made.is_disposed() {
                workspace.go(paths::conversation(&id));
            }
            Ok(())
        });
    };
    // A conversation that a failed try left behind has the agent that was chosen then.
    let choose = Callback::new(move |id| (made.set_value(None), chosen.set(Some(id))).1);
    let circle = Circle { members: RwSignal::default(), workspace: Signal::stored(false), agents: Some(equipped) };
    let status = Some(status_bar(equipped, choose, None));
    composer.view(model, send, Extras { status, circle: Some(circle), ..Extras::default() })
}

/// What a conversation with the chosen agent will have.
fn foresee(chosen: RwSignal<Option<String>>) -> Equipped {
    let equipped = Equipped::default();
    Effect::new(move || {
        equipped.stale.track();
        let (id, lists) = (chosen.get(), try_join3(api::get("/agents"), api::get("/skills"), api::get("/connections")));
        spawn_local_scoped_with_cancellation(async move {
            if let Ok(lists) = lists.await {
                set_if_changed(equipped.now, equipment(id, lists));
            }
        });
    });
    equipped
}

fn equipment(
    id: Option<String>,
    (agents, skills, connections): (List<Agent>, List<Skill>, List<Connection>),
) -> Option<Equipment> {
    let agent = agents.items.iter().find(|agent| Some(&agent.id) == id.as_ref()).or(agents.items.first())?;
    let choice = |Agent { id, fields, .. }: &Agent| Choice {
        id: id.clone(),
        name: fields.name.clone(),
        description: fields.description.clone(),
    };
    let allows = |ids: &Option<Vec<String>>, id: &String| ids.as_ref().is_none_or(|ids| ids.contains(id));
    let skills = skills.items.into_iter().filter(|skill| skill.enabled && allows(&agent.fields.skills, &skill.id));
    Some(Equipment {
        agent: choice(agent),
        agents: agents.items.iter().map(choice).collect(),
        tools: agent.fields.tools.clone(),
        skills: skills.map(|Skill { id, name, description, .. }| Choice { id, name, description }).collect(),
        connections: connections.items.into_iter().filter(|one| allows(&agent.fields.connections, &one.id)).collect(),
        guest_tools: false,
        guest_budget: 0,
    })
}
