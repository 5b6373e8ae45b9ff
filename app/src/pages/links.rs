//! A list of links, each with its terms, its uses and the way to end it.

use icondata_lu::{LuCopy, LuLink, LuScissors};
use leptos::prelude::*;

use crate::texts::{count, sharing, texts, title_or_default};
use crate::widgets::{Task, button, copy_button, icon, time};
use crate::wire::{Share, ShareRole};
use crate::{api, paths};

/// What it gives.
pub fn describe(share: &Share) -> String {
    let t = sharing();
    let size = share.messages.map(|size| count(size as usize, texts().one_message, texts().messages));
    match share.role {
        ShareRole::Collaborator => t.can_continue.to_owned(),
        ShareRole::Visitor => {
            let kind = if share.live { t.live_excerpt } else { t.excerpt };
            size.map_or_else(|| kind.to_owned(), |size| format!("{kind}{}{size}", t.comma))
        }
    }
}

pub fn list(shares: RwSignal<Vec<Share>>, with_titles: bool) -> AnyView {
    let task = Task::default();
    let row = move |share| row(shares, task, share, with_titles);
    view! { <ul class="rows links"><For each=move || shares.get() key=|share| share.id.clone() children=row /></ul>{task.error_line()} }.into_any()
}

fn row(shares: RwSignal<Vec<Share>>, task: Task, share: Share, with_title: bool) -> AnyView {
    let (t, sure, id) = (sharing(), RwSignal::new(false), StoredValue::new(share.id.clone()));
    let path = StoredValue::new(format!("/conversations/{}/shares/{}", share.conversation_id, share.id));
    let revoke = move || {
        let (revoked, id) = (api::delete(path.get_value()), id.get_value());
        task.run(
            async move { revoked.await.map(|()| shares.try_update(|all| all.retain(|one| one.id != id))).map(drop) },
        );
    };
    let (url, expired) = (share.url.clone(), share.expired);
    let controls = move || match sure.get() {
        _ if expired => button("link", texts().remove, revoke),
        false => {
            let url = url.clone();
            (
                copy_button(LuCopy, texts().copy_link, move || url.clone()),
                button("link", texts().revoke, move || sure.set(true)),
            )
                .into_any()
        }
        true => view! {
            <span class="hint warning" role="alert">{t.revoke_warning}</span>
            {button("link", texts().cancel, move || sure.set(false))}{button("danger", texts().revoke, revoke)}
        }
        .into_any(),
    };
    let mut terms = vec![if share.anonymous { t.anyone } else { t.signed_in }.to_owned()];
    terms.extend(share.has_password.then(|| t.has_password.to_owned()));
    terms.push(if share.uses == 0 { t.no_use.to_owned() } else { count(share.uses as usize, t.one_use, t.n_uses) });
    let ends = share.expires_at.clone().map(|at| (" · ", if expired { t.expired } else { t.expires }, " ", time(at)));
    let title = with_title
        .then(|| view! { <a href=paths::conversation(&share.conversation_id)>{title_or_default(&share.title)}</a> });
    view! {
        <li>
            {icon(if share.role == ShareRole::Visitor { LuScissors } else { LuLink })}
            <div class="stacked">{title}<span>{describe(&share)}</span><span class="hint">{terms.join(" · ")}{ends}</span></div>
            {controls}
        </li>
    }
    .into_any()
}
