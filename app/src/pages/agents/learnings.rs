//! What an agent has learnt, and from where.

use icondata_lu::{LuPencil, LuTrash2};
use leptos::prelude::*;

use crate::texts::agent_pages::agent_pages;
use crate::texts::gateways::gateways;
use crate::texts::{fill, texts, title_or_default};
use crate::widgets::input::Input;
use crate::widgets::{Fields, confirm, dialog, form, hint, icon_button, load, loaded, rows, time};
use crate::wire::{Agent, Learning, LearningFields, List};
use crate::{api, paths};

#[derive(Clone)]
enum Doing {
    Correcting(Learning),
    Deleting(Learning),
}

pub fn learnings(agent: &Agent, close: Callback<()>) -> AnyView {
    let (t, a, doing) = (texts(), agent_pages(), RwSignal::new(None));
    let learnt = load(format!("/agents/{}/learnings", agent.id));
    let none = if agent.fields.memory { a.nothing_learnt } else { a.memory_off };
    let list = loaded(learnt, api::Error::line, move |learnt: List<Learning>| {
        rows(learnt.items.into_iter().map(|learning| row(learning, doing)).collect(), none)
    });
    let back = Callback::new(move |()| {
        doing.set(None);
        learnt.refetch();
    });
    let inner = move |doing| match doing {
        Doing::Correcting(Learning { id, text, .. }) => {
            let save = move |fields: Fields| {
                let (path, fields) = (format!("/learnings/{id}"), LearningFields { text: fields.get("text") });
                async move { api::patch(&path, &fields).await.map(|()| back.try_run(()).unwrap_or_default()) }
            };
            let text = Input::lines(a.learning, "text").value(text).view();
            dialog("medium", a.edit_learning, back, form(t.save, text, save))
        }
        Doing::Deleting(Learning { id, text, .. }) => {
            confirm(a.delete_learning, fill(a.delete_learning_warning, &text), t.delete, back, move || {
                api::delete(format!("/learnings/{id}"))
            })
        }
    };
    let content = (hint(fill(a.memory_lead, &agent.fields.name)), list).into_any();
    (dialog("medium", a.memory, close, content), move || doing.get().map(inner)).into_any()
}

fn row(learning: Learning, doing: RwSignal<Option<Doing>>) -> AnyView {
    let begin = |picture, label, what: fn(Learning) -> Doing| {
        let learning = learning.clone();
        icon_button(picture, label, move |_| doing.set(Some(what(learning.clone()))))
    };
    let actions =
        vec![begin(LuPencil, texts().edit, Doing::Correcting), begin(LuTrash2, texts().delete, Doing::Deleting)];
    let Learning { text, personal, channel, conversation_id, position, title, created_at, .. } = learning;
    let scope = personal.then_some(agent_pages().personal).or(channel.then_some(gateways().channel_memory));
    view! {
        <li>
            <span class="stacked">
                {text}
                <span class="hint">
                    <a href=paths::message(&conversation_id, position)>{format!("{} #{position}", title_or_default(&title))}</a>
                    " · "{time(created_at)}{scope.map(|scope| format!(" · {scope}"))}
                </span>
            </span>
            {actions}
        </li>
    }
    .into_any()
}
