//! The first page: an empty composer. The conversation is made when its first message is sent.

use leptos::prelude::*;

use super::composer::{Composer, Extras, remember_audience};
use super::workspace::{Workspace, top_bar};
use crate::boot::is_guest;
use crate::texts::{sharing, texts};
use crate::widgets::{failed_page, load, loaded, page_title};
use crate::wire::{Conversation, CurrentModel, Draft, Message, NewConversation};
use crate::{api, browser, paths};

pub fn home() -> AnyView {
    let t = texts();
    Workspace::get().follow_sidebar();
    if is_guest() {
        let welcome = view! { <section class="empty"><h1>{sharing().guest_title}</h1><p class="quiet">{sharing().guest_lead}</p></section> };
        return (page_title(|| sharing().guest_title.to_owned()), top_bar(().into_any()), welcome).into_any();
    }
    let page = loaded(load("/model"), failed_page, move |model: CurrentModel| {
        view! {
            <section class="home">
                <h1>{t.home_title}</h1>
                <p class="quiet">{t.home_lead}" "<a href=paths::IMPORT>{t.home_import}</a></p>
                {first_message(&model)}
            </section>
        }
        .into_any()
    });
    (page_title(|| t.new_conversation.to_owned()), top_bar(().into_any()), page).into_any()
}

fn first_message(model: &CurrentModel) -> AnyView {
    let composer = Composer::new("new");
    let workspace = Workspace::get();
    // Kept after a failure, so that trying again makes no second conversation and no second message.
    let made = StoredValue::new(None::<(String, Draft)>);
    let send = move |content: String, ask: bool| {
        let earlier = made.get_value();
        let draft = Draft { client_id: browser::random_id(), content, ask, ..Draft::default() };
        composer.task.run(async move {
            let (id, draft) = match earlier {
                Some((id, tried)) if tried.content == draft.content => (id, tried),
                Some((id, _)) => (id, draft),
                None => (api::post::<Conversation>("/conversations", &NewConversation::default()).await?.id, draft),
            };
            made.try_set_value(Some((id.clone(), draft.clone())));
            api::post::<Message>(&format!("/conversations/{id}/messages"), &draft).await?;
            composer.clear();
            remember_audience(&id, ask);
            remember_audience("new", true);
            if !made.is_disposed() {
                workspace.go(paths::conversation(&id));
            }
            Ok(())
        });
    };
    composer.view(model, send, Extras::default())
}
