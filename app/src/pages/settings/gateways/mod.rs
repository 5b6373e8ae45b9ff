//! Gateways: all of them or one service's, with that service's set-up (admins).

mod fields;
mod links;
mod row;
mod steps;

use std::time::Duration;

use leptos::prelude::*;
use leptos_router::hooks::use_location;
pub use links::linked_accounts;

use super::{frame, section};
use crate::texts::gateways::{bot_name, gateways as words, service};
use crate::texts::{fill, texts};
use crate::widgets::{Data, confirm, dialog, failed_page, load, loaded, rows};
use crate::wire::{Gateway, GatewayKind, List};
use crate::{api, paths};

const LIST: &str = "/gateways";

#[derive(Clone)]
enum Doing {
    Editing(Box<Gateway>),
    Removing { id: String, name: String },
}

pub fn gateways() -> AnyView {
    let (g, doing, saved) = (words(), RwSignal::new(None), load::<List<Gateway>>(LIST));
    let path = use_location().pathname.get_untracked();
    let kind = GatewayKind::ALL.into_iter().find(|kind| path.ends_with(kind.name()));
    keep_current(LIST, saved);
    let list = loaded(saved, failed_page, move |all: List<Gateway>| {
        let listed = all.items.into_iter().filter(|gateway| kind.is_none_or(|kind| kind == gateway.fields.kind));
        let listed: Vec<AnyView> = listed.map(|gateway| row::row(gateway, saved, doing)).collect();
        match kind {
            Some(_) if listed.is_empty() => ().into_any(),
            Some(kind) => section(service(kind), "", rows(listed, "")),
            None => (section(g.gateways, g.lead, rows(listed, g.none)), section(g.add, "", services())).into_any(),
        }
    });
    let close = Callback::new(move |()| {
        doing.set(None);
        saved.refetch();
    });
    // The steps stay once a gateway is added, since some come after connecting. The form goes, with its secrets.
    let added = RwSignal::new(false);
    let done = Callback::new(move |()| {
        added.set(true);
        saved.refetch();
        let _ = document().query_selector(".page").ok().flatten().inspect(|page| page.set_scroll_top(0));
    });
    let setting_up = kind.map(|kind| {
        let form = move || (!added.get()).then(|| untrack(|| fields::gateway_form(kind, None, done)));
        steps::set_up(kind, form.into_any())
    });
    let overlay = move |doing| match doing {
        Doing::Editing(it) => dialog("medium", g.edit, close, fields::gateway_form(it.fields.kind, Some(*it), close)),
        Doing::Removing { id, name } => {
            confirm(g.remove, fill(g.remove_warning, &name), texts().remove, close, move || {
                api::delete(format!("{LIST}/{id}"))
            })
        }
    };
    frame(g.gateways, (list, setting_up, move || doing.get().map(overlay)).into_any())
}

fn services() -> AnyView {
    let link = |kind: GatewayKind| view! { <a class="plain" href=format!("{}/{}", paths::GATEWAYS, kind.name())>{service(kind)}</a> };
    view! { <div class="presets">{GatewayKind::ALL.into_iter().map(link).collect_view()}</div> }.into_any()
}

fn name_of(gateway: &Gateway) -> String {
    bot_name(gateway.fields.kind, gateway.bot.as_deref())
}

/// Looks every other second while the page is seen, and draws `data` again only if it has changed.
fn keep_current<T: 'static>(path: &'static str, data: Data<T>) {
    let last = StoredValue::new(String::new());
    let look = move || {
        if document().hidden() {
            return;
        }
        leptos::task::spawn_local(async move {
            if let Ok(now) = api::get_text(path).await
                && last.try_update_value(|last| std::mem::replace(last, now) != *last) == Some(true)
            {
                data.refetch();
            }
        });
    };
    Effect::new(move || {
        if let Ok(timer) = set_interval_with_handle(look, Duration::from_secs(2)) {
            on_cleanup(move || timer.clear());
        }
    });
}
