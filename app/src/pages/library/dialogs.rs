//! What a document's owner is asked before its readers or its text change for good.

use icondata_lu::LuInfo;
use leptos::prelude::*;

use super::document::Open;
use crate::pages::conversation::outside_replies;
use crate::texts::library::library;
use crate::texts::texts;
use crate::widgets::{confirm, dialog, form, notice};
use crate::wire::SummaryState;

#[derive(Clone, Copy)]
pub enum Asking {
    Publish,
    Rebuild,
    Delete,
}

pub fn dialog_for(open: Open, asking: Asking) -> AnyView {
    let (t, dismiss) = (library(), Callback::new(move |()| open.asking.set(None)));
    let (title, lead, verb) = match asking {
        Asking::Publish => (t.publish_title, t.publish_lead, t.publish),
        Asking::Rebuild => (t.republish_title, t.republish_warning, t.rebuild),
        Asking::Delete => {
            return confirm(t.delete_title, t.delete_warning.into(), texts().delete, dismiss, move || open.delete());
        }
    };
    let is_first = matches!(asking, Asking::Publish);
    let pending = move || {
        let is_pending = open.now.read().source.is_some_and(|source| source.summary == SummaryState::Pending);
        (is_first && is_pending).then(|| notice(LuInfo, t.publish_pending.into_any()))
    };
    let fields = view! { <p>{lead}</p>{pending}{outside_replies(open.id(), dismiss)} };
    let go_ahead = move |_| async move {
        if is_first { open.publish(true).await } else { open.rebuild().await }?;
        dismiss.try_run(());
        Ok(())
    };
    dialog("narrow", title, dismiss, form(verb, fields.into_any(), go_ahead))
}
