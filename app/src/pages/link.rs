//! The page of a share link: a visitor's excerpt, or the way in for a collaborator.

use icondata_lu::LuMessagesSquare;
use leptos::prelude::*;
use leptos_meta::Meta;
use leptos_router::components::Redirect;
use leptos_router::hooks::use_query_map;

use super::entrance::{frame, heading, token};
use super::excerpt::{excerpt, paging, title_of};
use crate::boot::boot;
use crate::texts::{fill, sharing, texts, title_or_default};
use crate::widgets::{failed_page, field, form, icon, load_all, loaded, page_title, password_field};
use crate::wire::{Joined, Joining, MessagePage, SharePreview, ShareRole};
use crate::{api, browser, markdown, paths};

const MESSAGES_AT_ONCE: usize = 300;
const UNFURLED_CHARS: usize = 200;

pub fn link() -> AnyView {
    let base = format!("/shares/{}", token());
    let paging = paging(&use_query_map().read_untracked()).unwrap_or("after=0".into());
    let paths = vec![base.clone(), format!("?{base}/messages?html=true&limit={MESSAGES_AT_ONCE}&{paging}")];
    let data = load_all::<(SharePreview, Option<MessagePage>)>(move || paths.clone());
    let failed = |error: api::Error| match error.status {
        401 => {
            view! { <Redirect path=paths::sign_in(&format!("/s/{}", token())) />{frame(failed_page(error))} }.into_any()
        }
        _ => frame(failed_page(error)),
    };
    loaded(data, failed, move |(preview, page)| match (page, preview.conversation_id.clone()) {
        (Some(page), _) => {
            let title = preview.title.unwrap_or_default();
            view! {
                {unfurling(&title, &page)}
                <main class="sheet whole">
                    {excerpt(base.clone(), title, page, Callback::new(move |()| data.refetch()))}
                    <p class="brand">{icon(LuMessagesSquare)}"Cothread"</p>
                </main>
            }
            .into_any()
        }
        (_, Some(id)) => view! { <Redirect path=paths::conversation(&id) /> }.into_any(),
        _ if preview.role == ShareRole::Visitor => frame(unlocking()),
        _ => frame(joining(base.clone(), preview)),
    })
}

/// What a chat app shows for the link. It is made from what the visitor gets, so it can hold nothing more.
fn unfurling(title: &str, page: &MessagePage) -> AnyView {
    let first = page.items.iter().find(|message| !message.deleted).map_or("", |message| &message.content);
    let start = markdown::plain(&first[..first.floor_char_boundary(UNFURLED_CHARS * 20)]);
    let start: String = start.replace('\n', " ").chars().take(UNFURLED_CHARS).collect();
    let tags = [
        ("og:type", "article".into()),
        ("og:site_name", "Cothread".into()),
        ("og:title", title_of(title)),
        ("og:description", start),
    ];
    tags.into_iter()
        .map(|(property, content)| view! { <Meta property=property content=content /> })
        .collect_view()
        .into_any()
}

/// A plain form, which the server answers with a cookie, so it needs no script.
fn unlocking() -> AnyView {
    let t = sharing();
    let refusal = use_query_map().read_untracked().get("refused");
    let refusal = refusal.map(|status| if status == "429" { t.too_many_tries } else { t.wrong_password });
    view! {
        {heading(t.shared_excerpt, t.password_lead.into())}
        <form class="form" method="post" action=format!("/s/{}", token())>
            {password_field(texts().password, "password", false)}
            {refusal.map(|refusal| view! { <p class="error" role="alert">{refusal}</p> })}
            <button class="primary">{t.open}</button>
        </form>
    }
    .into_any()
}

fn joining(base: String, preview: SharePreview) -> AnyView {
    let (t, stranger) = (texts(), boot().user.is_none());
    let name = stranger.then(|| field(sharing().your_name, "name", String::new(), "name"));
    let password = preview.needs_password.then(|| password_field(t.password, "password", false));
    let form = form(t.join, (name, password).into_any(), move |fields| {
        let given = |name| Some(fields.get(name)).filter(|value| !value.is_empty());
        let (path, joining) = (format!("{base}/join"), Joining { name: given("name"), password: given("password") });
        async move {
            api::post(&path, &joining)
                .await
                .map(|joined: Joined| browser::load(&paths::conversation(&joined.conversation_id)))
        }
    });
    let title = preview.title.map_or_else(|| t.join.to_owned(), |title| title_or_default(&title));
    let lead = preview.owner.map_or_else(|| sharing().password_lead.to_owned(), |owner| fill(t.join_lead, &owner));
    let sign_in = paths::sign_in(&format!("/s/{}", token()));
    view! {
        {page_title(|| t.join.to_owned())}
        <h1>{title}</h1>
        <p class="quiet">{lead}</p>
        {form}
        {stranger.then(|| view! { <p class="hint"><a href=sign_in>{sharing().sign_in_instead}</a></p> })}
    }
    .into_any()
}
