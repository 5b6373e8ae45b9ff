//! Who is in the conversation, and the link that lets colleagues in.

use icondata_lu::{LuInfo, LuX};
use leptos::prelude::*;

use super::session::Session;
use crate::boot::{is_admin, my_id};
use crate::texts::{fill, texts};
use crate::widgets::{Task, avatar, button, copyable, dialog, icon_button, load, loaded, notice};
use crate::wire::{Invitation, List, Member, NewInvitation, NewShare, Role, Share, ShareRole};
use crate::{api, paths};

pub fn share_dialog(session: Session, dismiss: Callback<()>) -> AnyView {
    let (t, task, owns) = (texts(), Task::default(), session.is_owner());
    let content = view! {
        {owns.then(|| links(session, task))}
        {task.error_line()}
        <h3>{t.people_here}</h3>
        <ul class="rows">{move || session.members.get().into_iter().map(|member| person(session, task, member)).collect_view()}</ul>
    };
    dialog("medium", if owns { t.share } else { t.people }, dismiss, content.into_any())
}

fn links(session: Session, task: Task) -> AnyView {
    let t = texts();
    let shares = load::<List<Share>>(session.path("shares"));
    let create = move || {
        let path = session.path("shares");
        let new = NewShare { role: ShareRole::Collaborator, ..Default::default() };
        task.run(async move { api::post::<Share>(&path, &new).await.map(|_| shares.refetch()) });
    };
    let link = move |share: Share| {
        let (path, sure) = (session.path(&format!("shares/{}", share.id)), RwSignal::new(false));
        let revoke = Callback::new(move |()| {
            let revoked = api::delete(path.clone());
            task.run(async move { revoked.await.map(|()| shares.refetch()) });
        });
        let ending = move || match sure.get() {
            false => button("link", t.revoke_link, move || sure.set(true)),
            true => (t.revoke_warning, " ", button("danger", t.revoke, move || revoke.run(()))).into_any(),
        };
        view! {
            {copyable(t.link, share.url)}
            <p class="hint">{ending}</p>
        }
    };
    view! {
        <p class="quiet">{t.share_lead}</p>
        {loaded(shares, api::Error::line, move |shares| match shares.items.is_empty() {
            true => view! { <div>{button("primary", t.create_link, create)}</div> }.into_any(),
            false => {
                let local = ["//127.", "//localhost", "//[::1]"].iter().any(|host| shares.items[0].url.contains(host));
                let caveat = local.then(|| notice(LuInfo, t.only_this_computer.into_any()));
                let newcomer = newcomer(task, &shares.items[0].token);
                (shares.items.into_iter().map(link).collect_view(), caveat, newcomer).into_any()
            }
        })}
    }
    .into_any()
}

/// One link for a colleague with no account: an invitation that leads on to the share.
fn newcomer(task: Task, share_token: &str) -> AnyView {
    let (t, made) = (texts(), RwSignal::new(None::<String>));
    if !is_admin() {
        return view! { <p class="hint">{t.admin_can_invite}</p> }.into_any();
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
        Some(url) => {
            view! { {copyable(t.invite, format!("{url}?next={next}"))}<p class="hint">{t.newcomer_link}</p> }.into_any()
        }
    })
    .into_any()
}

fn person(session: Session, task: Task, member: Member) -> AnyView {
    let (t, sure) = (texts(), RwSignal::new(false));
    let (role, removable) = match member.role {
        Role::Owner => (t.owner, false),
        Role::Collaborator | Role::Visitor => (t.collaborator, session.is_owner()),
    };
    let name = if member.id == my_id() { fill(t.you, &member.name) } else { member.name.clone() };
    let path = session.path(&format!("members/{}", member.id));
    let remove = Callback::new(move |()| task.run(api::delete(path.clone())));
    let removal = move || match sure.get() {
        false => icon_button(LuX, t.remove, move |_| sure.set(true)),
        true => button("danger", t.remove, move || remove.run(())),
    };
    view! { <li>{avatar(&member.name)}<span>{name}</span><span class="hint">{role}</span>{removable.then_some(removal)}</li> }.into_any()
}
