//! Renaming, deleting and leaving a conversation.

use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::Workspace;
use crate::api;
use crate::boot::my_id;
use crate::texts::{fill, texts, title_or_default};
use crate::widgets::{confirm, dialog, field, form};
use crate::wire::{Conversation, ConversationFields};

#[derive(Clone)]
pub enum Managing {
    Rename(Conversation),
    Delete(Conversation),
    Leave(Conversation),
}

pub fn dialog_for(workspace: Workspace, managing: Managing, open: Memo<Option<String>>) -> AnyView {
    let t = texts();
    let dismiss = Callback::new(move |()| workspace.managing.set(None));
    let depart = |title, consequence, verb, conversation: Conversation, path: String| {
        let navigate = use_navigate();
        confirm(title, fill(consequence, &title_or_default(&conversation.title)), verb, dismiss, move || {
            let (navigate, path) = (navigate.clone(), format!("/conversations/{}{path}", conversation.id));
            let was_open = open.get_untracked().as_ref() == Some(&conversation.id);
            async move {
                api::delete(path).await?;
                workspace.sidebar_stale.notify();
                if was_open {
                    navigate("/", Default::default());
                }
                Ok(())
            }
        })
    };
    match managing {
        Managing::Delete(conversation) => {
            depart(t.delete_conversation, t.delete_conversation_warning, t.delete, conversation, String::new())
        }
        Managing::Leave(conversation) => {
            depart(t.leave_conversation, t.leave_warning, t.leave, conversation, format!("/members/{}", my_id()))
        }
        Managing::Rename(Conversation { id, title, .. }) => {
            let form = form(t.save, field(t.title, "title", title, "off"), move |fields| {
                let path = format!("/conversations/{id}");
                async move {
                    let _: Conversation = api::patch(
                        &path,
                        &ConversationFields { title: Some(fields.get("title")), ..Default::default() },
                    )
                    .await?;
                    workspace.sidebar_stale.notify();
                    workspace.managing.set(None);
                    Ok(())
                }
            });
            dialog("narrow", t.rename, dismiss, form)
        }
    }
}
