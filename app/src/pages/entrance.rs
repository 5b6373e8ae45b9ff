//! The pages that lead in: signing in, and a one-time link.

use icondata_lu::LuMessagesSquare;
use leptos::prelude::*;
use leptos_router::hooks::{use_params_map, use_query_map};

use super::settings::language_choice;
use crate::texts::{fill, texts};
use crate::widgets::{failed_page, field, form, icon, load, loaded, page_title, password_field};
use crate::wire::{Credentials, InvitationKind, Welcome};
use crate::{api, browser, paths};

pub fn frame(content: AnyView) -> AnyView {
    view! {
        <main class="entrance">
            <div class="card">
                <p class="brand">{icon(LuMessagesSquare)}"Cothread"</p>
                {content}
            </div>
            {language_choice()}
        </main>
    }
    .into_any()
}

pub fn heading(title: &'static str, lead: String) -> AnyView {
    view! {
        {page_title(move || title.to_owned())}
        <h1>{title}</h1>
        <p class="quiet">{lead}</p>
    }
    .into_any()
}

pub fn token() -> String {
    paths::encode(&use_params_map().read_untracked().get("token").unwrap_or_default())
}

fn next_page() -> String {
    paths::within_site(&use_query_map().read_untracked().get("next").unwrap_or_default()).to_owned()
}

pub fn sign_in() -> AnyView {
    let t = texts();
    let next = next_page();
    let lead = if next.starts_with("/s/") { t.sign_in_to_join } else { t.tagline };
    let fields = (field(t.name, "name", String::new(), "username"), password_field(t.password, "password", false));
    let form = form(t.sign_in, fields.into_any(), move |fields| {
        let next = next.clone();
        async move {
            let credentials = Credentials { name: fields.get("name"), password: fields.get("password") };
            api::post("/session", &credentials).await.map(|()| browser::load(&next))
        }
    });
    frame(view! { {heading(t.sign_in, lead.into())} {form} <p class="hint">{t.no_account}</p> }.into_any())
}

pub fn welcome() -> AnyView {
    let (path, next) = (format!("/welcome/{}", token()), StoredValue::new(next_page()));
    frame(loaded(load(path.clone()), failed_page, move |welcome: Welcome| {
        let (t, path) = (texts(), path.clone());
        let (title, lead, verb) = match welcome.kind {
            InvitationKind::Setup => (t.set_up, t.set_up_lead.into(), t.create_account),
            InvitationKind::Member | InvitationKind::Admin => (t.invited, t.invited_lead.into(), t.create_account),
            InvitationKind::Reset => {
                (t.new_password, fill(t.reset_lead, welcome.name.as_deref().unwrap_or_default()), t.save)
            }
        };
        let name = welcome.name.is_none().then(|| field(t.name, "name", String::new(), "username"));
        let form = form(verb, (name, password_field(t.choose_password, "password", true)).into_any(), move |fields| {
            let path = path.clone();
            async move {
                let credentials = Credentials { name: fields.get("name"), password: fields.get("password") };
                api::post(&path, &credentials).await.map(|()| browser::load(&next.read_value()))
            }
        });
        (heading(title, lead), form).into_any()
    }))
}
