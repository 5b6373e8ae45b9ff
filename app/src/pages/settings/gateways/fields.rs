//! The form that adds or changes a gateway.

use leptos::prelude::*;

use super::LIST;
use crate::api;
use crate::boot::{Language, boot};
use crate::texts::gateways::gateways;
use crate::texts::{equipment, texts};
use crate::widgets::input::{Input, disclosure, group, inputs, side_by_side, tick};
use crate::widgets::{Fields, form, hint, labelled_select, load, loaded};
use crate::wire::{
    Agent, DEFAULT_GUEST_BUDGET, Gateway, GatewayFields, GatewayKind, GatewayLanguage, GatewayScope, GatewayTrigger,
    List,
};

/// A select whose options stand for values, and what reads the one that is chosen.
fn choice<T: Copy + PartialEq, const N: usize>(
    label: &'static str,
    options: [(T, &'static str); N],
    now: T,
) -> (AnyView, impl Fn() -> T) {
    let chosen = RwSignal::new(options.iter().find(|option| option.0 == now).unwrap_or(&options[0]).1.to_owned());
    let read = move || options.iter().find(|option| option.1 == chosen.get_untracked()).map_or(now, |option| option.0);
    (labelled_select(label, &options.map(|(_, name)| (name, name)), chosen), read)
}

fn secrets(kind: GatewayKind, now: Option<&GatewayFields>) -> Vec<AnyView> {
    let g = gateways();
    let secret = |label, name| Input::secret(label, name).placeholder(if now.is_some() { g.kept } else { "" });
    let address =
        Input::address(g.api_url, "api_url").maybe(now.and_then(|now| now.api_url.as_ref())).note(g.api_url_note);
    let own = match kind {
        GatewayKind::Slack => vec![secret(g.bot_token, "token"), secret(g.app_token, "app_token")],
        GatewayKind::Telegram => vec![secret(g.bot_token, "token")],
        GatewayKind::Feishu => {
            let app_id = now.and_then(|now| now.app_id.clone()).unwrap_or_default();
            let more = vec![
                address.view(),
                tick(g.webhook, "webhook", "on", now.is_some_and(|now| now.webhook)),
                side_by_side(vec![
                    Input::secret(g.encrypt_key, "encrypt_key"),
                    Input::secret(g.verification_token, "verification_token"),
                ]),
            ];
            return vec![
                side_by_side(vec![Input::text(g.app_id, "app_id").value(app_id), secret(g.app_secret, "token")]),
                tick(g.lark, "lark", "on", now.is_some_and(|now| now.lark)),
                disclosure(g.more, more),
            ];
        }
    };
    vec![side_by_side(own), disclosure(g.other_address, vec![address.view()])]
}

fn access(now: Option<&GatewayFields>) -> AnyView {
    let g = gateways();
    let list = |label, name, ids: fn(&GatewayFields) -> &Vec<String>| {
        Input::lines(label, name).maybe(now.map(|now| ids(now).join("\n")))
    };
    let budget = now.map_or(DEFAULT_GUEST_BUDGET, |now| now.guest_budget);
    let for_guests = vec![
        tick(equipment().guest_tools, "guest_tools", "on", now.is_some_and(|now| now.guest_tools)),
        Input::whole(g.daily_budget, "guest_budget", 0, 1_000_000_000).value(budget).view(),
    ];
    let controls = vec![
        inputs(vec![
            list(g.allowed_users, "allowed_users", |now| &now.allowed_users).note(g.allowed_users_note),
            list(g.blocked_users, "blocked_users", |now| &now.blocked_users),
            list(g.allowed_channels, "allowed_channels", |now| &now.allowed_channels).note(g.allowed_channels_note),
            list(g.blocked_channels, "blocked_channels", |now| &now.blocked_channels),
        ]),
        tick(g.workspace, "workspace", "on", now.is_some_and(|now| now.workspace)),
        group(g.guests, for_guests),
    ];
    disclosure(g.access, controls)
}

fn agents(chosen: RwSignal<String>) -> AnyView {
    loaded(load("/agents"), api::Error::line, move |agents: List<Agent>| {
        // The default one comes first, and stands in for one that was deleted.
        let mut options: Vec<(&str, &str)> =
            agents.items.iter().map(|it| (it.id.as_str(), it.fields.name.as_str())).collect();
        options[0].0 = "";
        if options.iter().all(|(id, _)| *id != chosen.get_untracked()) {
            chosen.update_untracked(String::clear);
        }
        view! { <div class="field">{labelled_select(gateways().agent, &options, chosen)}{hint(gateways().agent_note)}</div> }.into_any()
    })
}

pub fn gateway_form(kind: GatewayKind, gateway: Option<Gateway>, done: Callback<()>) -> AnyView {
    use {GatewayLanguage as L, GatewayScope as S, GatewayTrigger as T};
    let (g, (id, now)) = (gateways(), gateway.map(|gateway| (gateway.id, gateway.fields)).unzip());
    let own_language = if boot().language == Language::Chinese { L::Zh } else { L::En };
    let (trigger, scope, language, paused) = now
        .as_ref()
        .map_or((T::Smart, S::All, own_language, false), |now| (now.trigger, now.scope, now.language, now.paused));
    let agent = RwSignal::new(now.as_ref().and_then(|now| now.agent_id.clone()).unwrap_or_default());
    let (triggers, trigger) =
        choice(g.trigger, [(T::Smart, g.smart), (T::All, g.all_messages), (T::Mentions, g.mentions_only)], trigger);
    let (scopes, scope) =
        choice(g.scope, [(S::All, g.everywhere), (S::Direct, g.direct_only), (S::Groups, g.groups_only)], scope);
    let (languages, language) = choice(g.language, [(L::En, "English"), (L::Zh, "简体中文")], language);
    let mut controls = secrets(kind, now.as_ref());
    let pair = view! { <div class="field-row">{scopes}{languages}</div> }.into_any();
    controls.extend([agents(agent), triggers, pair, access(now.as_ref())]);
    let verb = if id.is_some() { texts().save } else { g.connect };
    let save = move |fields: Fields| {
        let new = GatewayFields {
            kind,
            token: fields.given("token"),
            api_url: fields.given("api_url"),
            app_token: fields.given("app_token"),
            app_id: fields.given("app_id"),
            lark: fields.has("lark"),
            webhook: fields.has("webhook"),
            encrypt_key: fields.given("encrypt_key"),
            verification_token: fields.given("verification_token"),
            paused,
            agent_id: Some(agent.get_untracked()).filter(|id| !id.is_empty()),
            trigger: trigger(),
            scope: scope(),
            allowed_users: fields.words("allowed_users"),
            blocked_users: fields.words("blocked_users"),
            allowed_channels: fields.words("allowed_channels"),
            blocked_channels: fields.words("blocked_channels"),
            workspace: fields.has("workspace"),
            guest_tools: fields.has("guest_tools"),
            guest_budget: fields.whole("guest_budget").unwrap_or(DEFAULT_GUEST_BUDGET),
            language: language(),
        };
        let id = id.clone();
        async move {
            let _: Gateway = match id {
                Some(id) => api::put(&format!("{LIST}/{id}"), &new).await?,
                None => api::post(&format!("{LIST}?test=true"), &new).await?,
            };
            done.try_run(());
            Ok(())
        }
    };
    form(verb, controls.into_any(), save)
}
