//! API tokens, and how programs connect with one.

use icondata_lu::LuKeyRound;
use leptos::prelude::*;

use crate::texts::{fill, sharing, texts, transfer};
use crate::widgets::{
    Fields, button, confirm, copyable, field, form, hint, hours_from_now, icon, labelled_select, load, loaded, time,
};
use crate::wire::{ApiToken, List, NewToken};
use crate::{api, browser, paths};

pub fn tokens() -> AnyView {
    let (t, x, s, tokens) = (texts(), transfer(), sharing(), load::<List<ApiToken>>("/tokens"));
    let (made, revoking) = (RwSignal::new(None::<String>), RwSignal::new(None::<ApiToken>));
    let (access, hours) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let create = move |fields: Fields| async move {
        let (read_only, expires_at) = (access.get_untracked() == "read", hours_from_now(&hours.get_untracked()));
        let token: ApiToken =
            api::post("/tokens", &NewToken { label: fields.get("label"), read_only, expires_at }).await?;
        made.try_set(token.token);
        tokens.refetch();
        Ok(())
    };
    let ask = move |token: ApiToken| {
        let dismiss = Callback::new(move |()| revoking.set(None));
        confirm(t.revoke, fill(x.revoke_token_warning, &token.label), t.revoke, dismiss, move || {
            let revoked = api::delete(format!("/tokens/{}", token.id));
            async move { revoked.await.map(|()| (made.try_set(None), tokens.refetch()).1) }
        })
    };
    let list = move |tokens: List<ApiToken>| {
        view! { <ul class="rows">{tokens.items.into_iter().map(|token| entry(token, revoking)).collect_view()}</ul> }
            .into_any()
    };
    let lives = [("", s.never), ("24", s.in_a_day), ("168", s.in_a_week), ("720", s.in_a_month), ("8760", x.in_a_year)];
    let fields = view! {
        {field(x.token_label, "label", String::new(), "off")}
        <div class="pair">
            {labelled_select(x.access, &[("", x.read_and_write), ("read", x.read_only)], access)}
            {labelled_select(s.expires, &lives, hours)}
        </div>
    };
    view! {
        {loaded(tokens, api::Error::line, list)}
        {move || made.get().map(|token| (copyable(x.api_tokens, token), hint(t.shown_once)))}
        {form(x.create_token, fields.into_any(), create)}
        {move || revoking.get().map(ask)}
    }
    .into_any()
}

fn entry(token: ApiToken, revoking: RwSignal<Option<ApiToken>>) -> AnyView {
    let (x, ApiToken { label, read_only, expires_at, expired, created_at, .. }) = (transfer(), token.clone());
    let ending = expires_at.map(|at| (" · ", if expired { x.expired_at } else { x.expires_at }, time(at)));
    let access = if read_only { x.read_only } else { x.read_and_write };
    view! {
        <li>
            {icon(LuKeyRound)}
            <span class="stacked">{label}<span class="hint">{access}" · "{x.made_at}{time(created_at)}{ending}</span></span>
            {button("link", texts().revoke, move || revoking.set(Some(token.clone())))}
        </li>
    }
    .into_any()
}

pub fn connecting() -> AnyView {
    // Only the browser knows by which address it came.
    let (x, origin) = (transfer(), RwSignal::new(String::new()));
    Effect::new(move || origin.set(browser::absolute("")));
    let sample = |label: &'static str, template: &'static str| {
        view! { <h3>{label}</h3><pre class="sample" tabindex="0">{move || fill(template, &origin.read())}</pre> }
    };
    view! {
        {sample(x.terminal, "export COTHREAD_SERVER={} COTHREAD_TOKEN=TOKEN\ncothread share transcript.jsonl --follow")}
        {sample(x.mcp, "{}/mcp\nAuthorization: Bearer TOKEN")}
        <p><a href=paths::API_REFERENCE rel="external">{x.api_reference}</a></p>
    }
    .into_any()
}
