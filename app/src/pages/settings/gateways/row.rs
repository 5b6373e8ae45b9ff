//! One gateway in the list: its status, its last error, and those who wait to be allowed.

use icondata_lu::{LuPencil, LuRadioTower, LuTrash2};
use leptos::prelude::*;

use super::{Doing, LIST, name_of};
use crate::boot::boot;
use crate::pages::workspace::Workspace;
use crate::texts::gateways::gateways;
use crate::texts::{count, fill, texts};
use crate::widgets::{Data, Task, button, entry, hint, icon_button, rows, time};
use crate::wire::{Gateway, GatewayFields, GatewayStatus, GatewayTest, List, Stranger};
use crate::{api, browser};

type Change = Callback<GatewayFields>;

pub fn row(gateway: Gateway, saved: Data<List<Gateway>>, doing: RwSignal<Option<Doing>>) -> AnyView {
    let (t, g, name, actions) = (texts(), gateways(), name_of(&gateway), Workspace::get().actions);
    let (editing, removing) =
        (Doing::Editing(Box::new(gateway.clone())), Doing::Removing { id: gateway.id.clone(), name: name.clone() });
    let Gateway { id, status, last_error, last_error_at, waiting, strangers, fields, .. } = gateway;
    let path = StoredValue::new(format!("{LIST}/{id}"));
    let change: Change = Callback::new(move |fields: GatewayFields| {
        let path = path.get_value();
        actions.run(async move { api::put(&path, &fields).await.map(|_: Gateway| saved.refetch()) });
    });
    let (testing, verdict) = (Task::default(), RwSignal::new(String::new()));
    let test = move || {
        let path = path.get_value() + "/test";
        verdict.set(g.testing.into());
        testing.run(async move {
            let tested = api::post::<GatewayTest>(&path, &()).await;
            verdict.try_set(tested.as_ref().map(|tested| fill(g.works, &tested.bot)).unwrap_or_default());
            tested.map(drop)
        });
    };
    let (class, word) = match status {
        GatewayStatus::Connected => ("badge good", g.connected),
        GatewayStatus::Failing => ("badge bad", g.failing),
        GatewayStatus::Connecting => ("badge", g.connecting),
        GatewayStatus::Paused => ("badge", g.paused),
    };
    let toggled = GatewayFields { paused: !fields.paused, ..fields.clone() };
    let controls = vec![
        view! { <span class=class role="status">{word}</span> }.into_any(),
        button("link", g.test, test),
        button("link", if fields.paused { g.resume } else { g.pause }, move || change.run(toggled.clone())),
        icon_button(LuPencil, t.edit, move |_| doing.set(Some(editing.clone()))),
        icon_button(LuTrash2, t.remove, move |_| doing.set(Some(removing.clone()))),
    ];
    let notes = [
        fields.allowed_users.is_empty().then(|| g.nobody_listed.to_owned()),
        (waiting > 0).then(|| count(waiting as usize, g.one_waiting, g.waiting)),
    ];
    let mut below = vec![
        view! { <p class="hint verdict-line" role="status">{move || verdict.try_get()}</p> }.into_any(),
        testing.error_line(),
    ];
    if let Some((error, at)) = last_error.zip(last_error_at) {
        let class = if status == GatewayStatus::Failing { "error" } else { "hint" };
        below.push(view! { <p class=class>{g.last_error}" · "{time(at)}" · "{error}</p> }.into_any());
    }
    below.extend(fields.webhook.then(|| webhook_address(id)));
    if !strangers.is_empty() {
        let listed = strangers.into_iter().map(|stranger| stranger_row(stranger, &fields, change)).collect();
        below.extend([view! { <h3>{g.turned_away}</h3> }.into_any(), rows(listed, "")]);
    }
    entry(LuRadioTower, name, notes.into_iter().flatten().collect(), controls, below)
}

fn webhook_address(id: String) -> AnyView {
    let address = RwSignal::new(String::new());
    // Without a public address, only the browser knows by which one it came.
    Effect::new(move || {
        let base = boot().public_url.clone().unwrap_or_else(|| browser::absolute(""));
        address.try_set(format!("{base}{}{LIST}/{id}/events", api::BASE));
    });
    let shown = view! { <p class="redirect"><code class="sample">{move || address.try_get()}</code></p> };
    (hint(gateways().webhook_address), shown).into_any()
}

fn stranger_row(Stranger { id, name, is_group }: Stranger, fields: &GatewayFields, change: Change) -> AnyView {
    let g = gateways();
    let put_on_list = |class, label, allow| {
        let mut fields = fields.clone();
        let list = match (is_group, allow) {
            (false, true) => &mut fields.allowed_users,
            (false, false) => &mut fields.blocked_users,
            (true, true) => &mut fields.allowed_channels,
            (true, false) => &mut fields.blocked_channels,
        };
        list.push(id.clone());
        button(class, label, move || change.run(fields.clone()))
    };
    let buttons = vec![put_on_list("link", g.block, false), put_on_list("plain", g.allow, true)];
    let about = if is_group { format!("{} · {id}", g.group) } else { id };
    view! { <li><span class="stacked">{name}<span class="hint">{about}</span></span>{buttons}</li> }.into_any()
}
