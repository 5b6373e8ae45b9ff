//! The form that adds a connection, with the fields of its kind.

use icondata_lu::LuCopy;
use leptos::prelude::*;

use crate::boot::{boot, is_admin};
use crate::texts::agent_pages::agent_pages;
use crate::texts::connections::connections;
use crate::texts::texts;
use crate::widgets::input::{Input, disclosure, inputs, side_by_side, tick};
use crate::widgets::{Fields, copy_button, dialog, form, hint};
use crate::wire::{Connection, ConnectionKind, NewConnection};
use crate::{api, browser};

pub fn kind_label(kind: ConnectionKind) -> &'static str {
    match kind {
        ConnectionKind::Mcp => connections().mcp,
        ConnectionKind::Command => connections().command_kind,
        ConnectionKind::Oauth => connections().web_api,
    }
}

pub fn redirect_address() -> AnyView {
    let (c, address) = (connections(), RwSignal::new(String::new()));
    // Without a public address, only the browser knows by which one it came.
    Effect::new(move || {
        let base = boot().public_url.clone().unwrap_or_else(|| browser::absolute(""));
        address.set(format!("{base}{}/oauth/callback", api::BASE));
    });
    view! {
        <div>
            {hint(c.redirect_note)}
            <p class="redirect"><code class="sample">{address}</code>{copy_button(LuCopy, c.copy_redirect, move || address.get_untracked())}</p>
        </div>
    }
    .into_any()
}

pub fn connection_dialog(kind: ConnectionKind, close: Callback<()>) -> AnyView {
    let (t, a, c) = (texts(), agent_pages(), connections());
    let (name, description) = (Input::text(t.name, "name"), Input::text(a.description, "description").optional());
    let (client_id, client_secret) =
        (Input::text(c.client_id, "client_id"), Input::secret(c.client_secret, "client_secret"));
    let mut controls = match kind {
        ConnectionKind::Mcp => vec![
            inputs(vec![
                name,
                Input::address(t.address, "address").placeholder("https://example.com/mcp").note(c.mcp_note),
                description,
            ]),
            disclosure(
                c.credentials,
                vec![
                    Input::secret(c.token, "token").note(c.token_note).view(),
                    side_by_side(vec![client_id.optional(), client_secret]),
                    redirect_address(),
                ],
            ),
        ],
        ConnectionKind::Command => vec![inputs(vec![
            name,
            Input::text(c.command, "address").note(c.command_note),
            Input::lines(c.environment, "environment").optional().placeholder("NAME=value").note(c.environment_note),
            description,
        ])],
        ConnectionKind::Oauth => vec![
            inputs(vec![
                name,
                Input::address(t.address, "address").placeholder("https://api.example.com/v1"),
                Input::lines(a.description, "description").optional().note(c.web_api_note),
            ]),
            redirect_address(),
            side_by_side(vec![client_id, client_secret]),
            inputs(vec![
                Input::address(c.authorize_url, "authorize_url"),
                Input::address(c.token_url, "token_url"),
                Input::address(c.revoke_url, "revoke_url").optional().placeholder(c.optional),
                Input::text(c.scopes, "scopes").optional().placeholder(c.scopes_placeholder),
            ]),
        ],
    };
    controls.extend(is_admin().then(|| tick(a.for_everyone, "shared", "on", false)));
    let add = move |fields: Fields| async move {
        let new = NewConnection {
            kind,
            name: fields.get("name"),
            description: fields.get("description"),
            address: fields.get("address"),
            shared: fields.has("shared"),
            token: fields.given("token"),
            environment: fields.get("environment").lines().map(str::to_owned).collect(),
            client_id: fields.given("client_id"),
            client_secret: fields.given("client_secret"),
            authorize_url: fields.given("authorize_url"),
            token_url: fields.given("token_url"),
            revoke_url: fields.given("revoke_url"),
            scopes: fields.words("scopes"),
        };
        api::post("/connections", &new).await.map(|_: Connection| close.try_run(()).unwrap_or_default())
    };
    dialog("medium", kind_label(kind), close, form(c.add_it, controls.into_any(), add))
}
