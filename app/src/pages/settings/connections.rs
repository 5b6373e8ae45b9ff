//! Connections to outside services: the reader's own, and the shared ones.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use icondata_lu::{LuPlug, LuRefreshCw, LuTrash2};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::connection_form::{connection_dialog, kind_label, redirect_address};
use super::{frame, section};
use crate::boot::is_admin;
use crate::pages::workspace::Workspace;
use crate::texts::agent_pages::agent_pages;
use crate::texts::connections::connections as words;
use crate::texts::{count, fill, texts};
use crate::widgets::input::{disclosure, switch};
use crate::widgets::{Data, button, confirm, entry, hint, icon_button, load, loaded, rows};
use crate::wire::{Authorising, Connection, ConnectionFields, ConnectionKind, ConnectionTool, List, Redirection};
use crate::{api, browser};

#[derive(Clone)]
enum Doing {
    Adding(ConnectionKind),
    Removing { id: String, name: String },
}

pub fn connections() -> AnyView {
    let (t, c, doing, saved) = (texts(), words(), RwSignal::new(None), load("/connections"));
    let (query, refreshed) = (use_query_map(), RwSignal::new(String::new()));
    let failure = move || {
        query
            .read()
            .get("failed")
            .map(|cause| view! { <p class="error" role="alert">{fill(c.not_authorised_because, &cause)}</p> })
    };
    let list = loaded(saved, api::Error::line, move |connections: List<Connection>| {
        rows(connections.items.into_iter().map(|connection| row(connection, saved, doing, refreshed)).collect(), c.none)
    });
    let list = view! { {failure}{list}<p class="hint" role="status">{refreshed}</p> };
    let kinds =
        [ConnectionKind::Mcp, ConnectionKind::Oauth].into_iter().chain(is_admin().then_some(ConnectionKind::Command));
    let kinds = kinds.map(|kind| button("plain", kind_label(kind), move || doing.set(Some(Doing::Adding(kind)))));
    let adding = view! { <div class="presets">{kinds.collect_view()}</div>{redirect_address()} };
    let close = Callback::new(move |()| {
        doing.set(None);
        saved.refetch();
    });
    let dialog = move |doing| match doing {
        Doing::Adding(kind) => connection_dialog(kind, close),
        Doing::Removing { id, name } => confirm(c.remove, fill(c.remove_warning, &name), t.remove, close, move || {
            api::delete(format!("/connections/{id}"))
        }),
    };
    let sections = vec![section(c.yours, c.lead, list.into_any()), section(c.add, c.add_lead, adding.into_any())];
    frame(agent_pages().connections, (sections, move || doing.get().map(dialog)).into_any())
}

fn row(
    connection: Connection,
    saved: Data<List<Connection>>,
    doing: RwSignal<Option<Doing>>,
    refreshed: RwSignal<String>,
) -> AnyView {
    let (t, c, task, for_everyone) = (texts(), words(), Workspace::get().actions, agent_pages().for_everyone);
    let Connection { id, name, description, kind, address, shared, editable, authorised, tools } = connection;
    let path = StoredValue::new(format!("/connections/{id}"));
    let authorise = move || {
        let path = path.get_value() + "/grant";
        task.run(async move {
            api::post(&path, &Authorising::default()).await.map(|to: Redirection| browser::load(&to.url))
        });
    };
    let revoke = move || {
        let revoked = api::delete(path.get_value() + "/grant");
        task.run(async move { revoked.await.map(|()| saved.refetch()) });
    };
    let done = fill(c.refreshed, &name);
    let refresh = move |_| {
        let (listed, done) = (api::act(path.get_value() + "/refresh"), done.clone());
        refreshed.set(String::new());
        task.run(async move { listed.await.map(|()| (refreshed.try_set(done), saved.refetch()).1) });
    };
    let (mut facts, mut actions, mut below) = (vec![kind_label(kind)], Vec::new(), Vec::new());
    if let Some(granted) = authorised {
        facts.push(if granted { c.authorised } else { c.not_authorised });
        actions.push(if granted { button("link", t.revoke, revoke) } else { button("plain", c.authorise, authorise) });
    }
    if kind != ConnectionKind::Oauth && authorised != Some(false) {
        actions.push(icon_button(LuRefreshCw, c.refresh, refresh));
    }
    if editable {
        let removing = Doing::Removing { id, name: name.clone() };
        actions.push(icon_button(LuTrash2, t.remove, move |_| doing.set(Some(removing.clone()))));
    }
    if is_admin() {
        let share = move |on| change(path.get_value(), ConnectionFields { shared: Some(on), read_only: None });
        below.push(switch(for_everyone.into_any(), shared, task, Box::new(share)));
    } else if shared {
        facts.push(for_everyone);
    }
    below.extend((!tools.is_empty()).then(|| tool_list(path, tools)));
    entry(LuPlug, name, vec![facts.join(" · "), address.unwrap_or_default(), description], actions, below)
}

fn change(path: String, fields: ConnectionFields) -> LocalBoxFuture<'static, api::Result<()>> {
    async move { api::patch(&path, &fields).await }.boxed_local()
}

fn tool_list(path: StoredValue<String>, tools: Vec<ConnectionTool>) -> AnyView {
    let c = words();
    let marked =
        StoredValue::new(tools.iter().filter(|tool| tool.read_only).map(|tool| tool.name.clone()).collect::<Vec<_>>());
    let mark = move |name: &String, on: bool| {
        marked.try_update_value(|marked| {
            marked.retain(|other| other != name);
            marked.extend(on.then(|| name.clone()));
            marked.clone()
        })
    };
    let summary = count(tools.len(), c.one_tool, c.tools);
    let tool = |ConnectionTool { name, description, read_only }| {
        let own = name.clone();
        let save = move |on| {
            let (saved, own) =
                (change(path.get_value(), ConnectionFields { shared: None, read_only: mark(&own, on) }), own.clone());
            async move { saved.await.inspect_err(|_| drop(mark(&own, !on))) }.boxed_local()
        };
        let state = if is_admin() {
            let label = view! { <span class="unseen">{format!("{name}: ")}</span>{c.only_reads} };
            Some(switch(label.into_any(), read_only, Workspace::get().actions, Box::new(save)))
        } else {
            read_only.then(|| hint(c.only_reads))
        };
        view! { <li><div class="stacked"><code>{name}</code>{hint(description)}</div>{state}</li> }.into_any()
    };
    disclosure(summary, vec![hint(c.approval_note), rows(tools.into_iter().map(tool).collect(), "")])
}
