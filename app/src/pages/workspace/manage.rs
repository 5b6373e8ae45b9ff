//! Renaming, tagging, exporting, deleting and leaving a conversation.

use leptos::prelude::*;

use super::Workspace;
use crate::api;
use crate::boot::my_id;
use crate::texts::{fill, texts, title_or_default, transfer};
use crate::widgets::{confirm, dialog, exports, field, form, hint, text_input};
use crate::wire::{Conversation, ConversationFields};

#[derive(Clone)]
pub enum Managing {
    Rename(Conversation),
    Tag(Conversation),
    Export(Conversation),
    Delete(Conversation),
    Purge(Conversation),
    Leave(Conversation),
}

pub fn dialog_for(workspace: Workspace, managing: Managing, open: Memo<Option<String>>) -> AnyView {
    let t = texts();
    let dismiss = Callback::new(move |()| workspace.managing.set(None));
    let depart = |title, consequence, verb, conversation: Conversation, path: String| {
        confirm(title, fill(consequence, &title_or_default(&conversation.title)), verb, dismiss, move || {
            let (gone, was_open) = (api::delete(path.clone()), open.get_untracked().as_ref() == Some(&conversation.id));
            async move {
                gone.await?;
                workspace.sidebar_stale.notify();
                if was_open {
                    workspace.go("/".into());
                }
                Ok(())
            }
        })
    };
    let change = move |id: &str, fields: ConversationFields| {
        let path = format!("/conversations/{id}");
        async move {
            let _: Conversation = api::patch(&path, &fields).await?;
            workspace.sidebar_stale.notify();
            workspace.managing.set(None);
            Ok(())
        }
    };
    match managing {
        Managing::Delete(it) => {
            let path = format!("/conversations/{}", it.id);
            let relayed = it.channel.is_some().then_some(crate::texts::gateways::gateways().delete_warning);
            depart(t.delete_conversation, relayed.unwrap_or(t.delete_conversation_warning), t.delete, it, path)
        }
        Managing::Purge(it) => {
            let path = format!("/trash/{}", it.id);
            depart(t.purge_conversation, t.purge_warning, t.purge, it, path)
        }
        Managing::Leave(it) => {
            let path = format!("/conversations/{}/members/{}", it.id, my_id());
            depart(t.leave_conversation, t.leave_warning, t.leave, it, path)
        }
        Managing::Export(it) => {
            dialog("narrow", transfer().export, dismiss, exports(&format!("/conversations/{}", it.id)))
        }
        Managing::Rename(Conversation { id, title, .. }) => {
            let form = form(t.save, field(t.title, "title", title, "off"), move |fields| {
                change(&id, ConversationFields { title: Some(fields.get("title")), ..Default::default() })
            });
            dialog("narrow", t.rename, dismiss, form)
        }
        Managing::Tag(Conversation { id, tags, .. }) => {
            let typed = RwSignal::new(tags.join(", "));
            let fields = (text_input(t.tags, Signal::stored(String::new()), typed), hint(t.tags_hint));
            let form = form(t.save, fields.into_any(), move |_| {
                change(
                    &id,
                    ConversationFields { tags: Some(split_tags(&typed.read_untracked())), ..Default::default() },
                )
            });
            dialog("narrow", t.edit_tags, dismiss, form)
        }
    }
}

fn split_tags(typed: &str) -> Vec<String> {
    let parts = typed.split([',', ';', '，', '；', '、']).flat_map(|part| part.split(" #"));
    parts.map(|tag| tag.trim().trim_start_matches('#').to_owned()).filter(|tag| !tag.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn tags_split_as_people_type_them() {
        assert_eq!(super::split_tags("#data #on call，补数、C#;, "), ["data", "on call", "补数", "C#"]);
    }
}
