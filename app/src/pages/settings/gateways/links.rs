//! A person's linked accounts.

use futures::FutureExt;
use icondata_lu::LuRadioTower;
use leptos::prelude::*;

use super::{LIST, keep_current};
use crate::api;
use crate::pages::settings::section;
use crate::pages::workspace::Workspace;
use crate::texts::fill;
use crate::texts::gateways::{bot_name, gateways};
use crate::widgets::input::switch;
use crate::widgets::{button, confirm, copyable, entry, hint, load, loaded, rows};
use crate::wire::{GatewayLink, GatewayLinkFields, LinkCode, List};

const OWN: &str = "/me/gateways";

/// A link's address in the API, and the code that was made for it.
type Code = RwSignal<Option<(String, String)>>;

/// Nothing while the workspace has no gateway.
pub fn linked_accounts() -> AnyView {
    let (g, links) = (gateways(), load::<List<GatewayLink>>(OWN));
    let (code, unlinking): (Code, _) = (RwSignal::new(None), RwSignal::new(None::<String>));
    let is_waiting = Memo::new(move |_| code.read().is_some());
    Effect::new(move || {
        if is_waiting.get() {
            keep_current(OWN, links);
        }
    });
    let list = loaded(links, api::Error::line, move |links: List<GatewayLink>| {
        let listed: Vec<AnyView> = links.items.into_iter().map(|link| row(link, code, unlinking)).collect();
        if listed.is_empty() { ().into_any() } else { section(g.linked_accounts, g.linked_lead, rows(listed, "")) }
    });
    let close = Callback::new(move |()| {
        unlinking.set(None);
        code.set(None);
        links.refetch();
    });
    let ask = move |path: String| {
        confirm(g.unlink, g.unlink_warning.into(), g.unlink, close, move || api::delete(path.clone()))
    };
    (list, move || unlinking.get().map(ask)).into_any()
}

fn row(link: GatewayLink, code: Code, unlinking: RwSignal<Option<String>>) -> AnyView {
    let (g, task, name) = (gateways(), Workspace::get().actions, bot_name(link.kind, link.bot.as_deref()));
    let path = format!("{LIST}/{}/link", link.gateway_id);
    let own = path.clone();
    let Some(linked_as) = link.linked_as else {
        let begin = move || {
            let path = path.clone();
            task.run(async move {
                api::post(&path, &()).await.map(|made: LinkCode| drop(code.try_set(Some((path.clone(), made.code)))))
            });
        };
        let shown = move || {
            let (_, code) = code.try_get()?.filter(|(path, _)| *path == own)?;
            Some((hint(g.send_code), copyable(g.code, format!("/link {code}"))))
        };
        return entry(
            LuRadioTower,
            name,
            vec![g.not_linked.into()],
            vec![button("plain", g.link, begin)],
            vec![shown.into_any()],
        );
    };
    let save = move |mentions| {
        let path = path.clone();
        async move { api::patch::<()>(&path, &GatewayLinkFields { mentions }).await }.boxed_local()
    };
    let unlink = button("link", g.unlink, move || unlinking.set(Some(own.clone())));
    let mentions = switch(g.send_mentions.into_any(), link.mentions, task, Box::new(save));
    entry(LuRadioTower, name, vec![fill(g.linked_as, &linked_as)], vec![unlink], vec![mentions])
}
