//! One's own settings: appearance, password and API tokens.

use icondata_lu::{LuCheck, LuKeyRound};
use leptos::prelude::*;

use super::{frame, section};
use crate::boot::{boot, my_name};
use crate::browser::{self, storage};
use crate::texts::{fill, texts};
use crate::widgets::{
    Fields, Task, avatar, button, confirm, copyable, field, form, icon, load, loaded, notice, password_field, time,
};
use crate::wire::{ApiToken, List, NewToken, PasswordChange};
use crate::{Language, Theme, api, paths};

pub fn account() -> AnyView {
    let (t, name, task) = (texts(), my_name(), Task::default());
    let sign_out = move || {
        task.run(async {
            api::delete("/session".into()).await?;
            storage::clear();
            browser::load(paths::SIGN_IN);
            Ok(())
        });
    };
    let themes = [(Theme::System, t.theme_system), (Theme::Light, t.theme_light), (Theme::Dark, t.theme_dark)];
    let theme =
        choice(t.theme, Theme::COOKIE, boot().theme.name(), themes.map(|(theme, label)| (theme.name(), label)).into());
    let content = view! {
        <section>
            <div class="whoami">{avatar(&name)}<strong>{name}</strong>{button("plain", t.sign_out, sign_out)}</div>
            {task.error_line()}
        </section>
        {section(t.appearance, "", view! { <div class="choices">{theme}{language_choice()}</div> }.into_any())}
        {section(t.password, t.password_lead, password())}
        {section(t.api_tokens, t.api_tokens_lead, tokens())}
    };
    frame(t.account, content.into_any())
}

pub fn language_choice() -> AnyView {
    let languages = vec![(Language::English.tag(), "English"), (Language::Chinese.tag(), "简体中文")];
    choice(texts().language, Language::COOKIE, boot().language.tag(), languages)
}

fn choice(
    label: &'static str,
    cookie: &'static str,
    current: &str,
    options: Vec<(&'static str, &'static str)>,
) -> AnyView {
    let option = |(value, name): (&'static str, &'static str)| {
        let pressed = (value == current).to_string();
        view! { <button type="button" aria-pressed=pressed on:click=move |_| browser::prefer(cookie, value)>{name}</button> }
    };
    view! { <div class="segments" role="group" aria-label=label>{options.into_iter().map(option).collect_view()}</div> }
        .into_any()
}

fn password() -> AnyView {
    let (t, changes) = (texts(), RwSignal::new(0));
    let submit = move |fields: Fields| async move {
        let change = PasswordChange { current: fields.get("current"), password: fields.get("password") };
        api::put("/me/password", &change).await.map(|()| changes.update(|changes| *changes += 1))
    };
    let fields = move || {
        (password_field(t.current_password, "current", false), password_field(t.new_password, "password", true))
    };
    (move || match changes.get() {
        0 => form(t.change_password, fields().into_any(), submit),
        _ => view! { <div role="status">{notice(LuCheck, t.password_changed.into_any())}</div> }.into_any(),
    })
    .into_any()
}

fn tokens() -> AnyView {
    let (t, tokens) = (texts(), load::<List<ApiToken>>("/tokens"));
    let (made, revoking) = (RwSignal::new(None::<String>), RwSignal::new(None::<ApiToken>));
    let create = move |fields: Fields| async move {
        let token: ApiToken = api::post("/tokens", &NewToken { label: fields.get("label") }).await?;
        made.try_set(token.token);
        tokens.refetch();
        Ok(())
    };
    let entry = move |token: ApiToken| {
        let (label, created) = (token.label.clone(), time(token.created_at.clone()));
        view! { <li>{icon(LuKeyRound)}<span>{label}</span>{created}{button("link", t.revoke, move || revoking.set(Some(token.clone())))}</li> }
    };
    let ask = move |token: ApiToken| {
        confirm(
            t.revoke,
            fill(t.revoke_token_warning, &token.label),
            t.revoke,
            Callback::new(move |()| revoking.set(None)),
            move || {
                let revoked = api::delete(format!("/tokens/{}", token.id));
                async move { revoked.await.map(|()| (made.try_set(None), tokens.refetch()).1) }
            },
        )
    };
    view! {
        {loaded(tokens, api::Error::line, move |tokens| view! { <ul class="rows">{tokens.items.into_iter().map(entry).collect_view()}</ul> }.into_any())}
        {move || made.get().map(|token| view! { {copyable(t.api_tokens, token)}<p class="hint">{t.shown_once}</p> })}
        {form(t.create_token, field(t.token_label, "label", String::new(), "off"), create)}
        {move || revoking.get().map(ask)}
    }
    .into_any()
}
