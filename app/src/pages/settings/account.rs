//! One's own settings: appearance, password, API tokens, and a copy of everything.

use icondata_lu::LuCheck;
use leptos::prelude::*;

use super::tokens::{connecting, tokens};
use super::{frame, section};
use crate::boot::{boot, my_name};
use crate::browser::{self, storage};
use crate::texts::{texts, transfer};
use crate::widgets::{Fields, Task, avatar, button, download, form, notice, password_field};
use crate::wire::PasswordChange;
use crate::{Language, Theme, api, paths};

pub fn account() -> AnyView {
    let (t, x, name, task) = (texts(), transfer(), my_name(), Task::default());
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
        {super::gateways::linked_accounts()}
        {section(x.api_tokens, x.api_tokens_lead, tokens())}
        {section(x.connecting, x.connecting_lead, connecting())}
        {section(x.your_data, "", download("/export", x.export_all, x.export_all_note))}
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
