//! The Share dialog: who is in the conversation, and the links that lead to it.

mod agent;
mod excerpt;
mod people;
mod picker;
mod terms;

pub use agent::outside_replies;
pub use excerpt::excerpt_dialog;
use icondata_lu::LuInfo;
use leptos::prelude::*;
use terms::Terms;

use super::Overlay;
use super::session::Session;
use crate::boot::is_admin;
use crate::pages::links;
use crate::texts::{sharing, texts};
use crate::widgets::{Task, button, copyable, dialog, hint, notice};
use crate::wire::{Invitation, List, NewInvitation, NewShare, Share, ShareRole};
use crate::{api, paths};

pub fn share_dialog(session: Session, dismiss: Callback<()>) -> AnyView {
    let (t, shares) = (sharing(), RwSignal::new(Vec::new()));
    let owns = Memo::new(move |_| (session.conversation.track(), session.is_owner()).1);
    let content = move || match owns.get() {
        true => untrack(|| {
            vec![
                agent::outside_replies(session.id(), dismiss),
                people::adding(session, shares),
                people::list(session, shares),
                link_section(session, shares),
                agent::guests(session),
            ]
            .into_any()
        }),
        false => untrack(|| people::list(session, shares)),
    };
    dialog("medium", if owns.get_untracked() { t.share } else { texts().people }, dismiss, content.into_any())
}

fn link_section(session: Session, shares: RwSignal<Vec<Share>>) -> AnyView {
    let (t, task, terms, made) = (sharing(), Task::default(), Terms::default(), RwSignal::new(None::<Share>));
    let listed = api::get::<List<Share>>(&session.path("shares"));
    task.run(async move { listed.await.map(|listed| drop(shares.try_set(listed.items))) });
    let create = move || {
        let (path, new) =
            (session.path("shares"), terms.apply(NewShare { role: ShareRole::Collaborator, ..Default::default() }));
        task.run(async move {
            let share: Share = api::post(&path, &new).await?;
            shares.try_update(|shares| shares.insert(0, share.clone()));
            made.try_set(Some(share));
            Ok(())
        });
    };
    let fresh = move || made.get().filter(|made| shares.read().contains(made)).map(|made| fresh_link(&made));
    let for_colleagues = Memo::new(move |_| {
        let fits = |share: &&Share| share.role == ShareRole::Collaborator && !share.anonymous && !share.expired;
        shares.read().iter().find(fits).map(|share| share.token.clone())
    });
    view! {
        <h3>{t.links}</h3>
        {hint(t.link_lead)}
        {terms.view()}
        <div class="choices">
            {button("primary", t.create_link, create)}
            {button("plain", t.share_excerpt, move || session.overlay.set(Some(Overlay::Excerpt(None))))}
        </div>
        {task.error_line()}
        {fresh}
        {links::list(shares, false)}
        {move || for_colleagues.get().map(|token| untrack(|| newcomer(task, &token)))}
    }
    .into_any()
}

fn fresh_link(share: &Share) -> AnyView {
    let local = ["//127.", "//localhost", "//[::1]"].iter().any(|host| share.url.contains(host));
    let caveat = local.then(|| notice(LuInfo, sharing().only_this_computer.into_any()));
    (copyable(texts().link, share.url.clone()), caveat).into_any()
}

/// One link for a colleague with no account: an invitation that leads on to the share.
fn newcomer(task: Task, share_token: &str) -> AnyView {
    let (t, made) = (sharing(), RwSignal::new(None::<String>));
    if !is_admin() {
        return hint(t.admin_can_invite);
    }
    let invite = move || {
        task.run(async move {
            let invitation: Invitation = api::post("/invitations", &NewInvitation { admin: false }).await?;
            made.try_set(invitation.url);
            Ok(())
        });
    };
    let next = paths::encode(&format!("/s/{share_token}"));
    (move || match made.get() {
        None => view! { <p>{button("link", t.invite_them, invite)}</p> }.into_any(),
        Some(url) => (copyable(texts().invite, format!("{url}?next={next}")), hint(t.newcomer_link)).into_any(),
    })
    .into_any()
}
