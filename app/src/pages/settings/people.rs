//! Who is in the workspace, and invitations to it (admins).

use icondata_lu::LuUserPlus;
use leptos::prelude::*;

use super::{frame, section};
use crate::api;
use crate::boot::my_id;
use crate::texts::texts;
use crate::widgets::{Data, Task, avatar, button, copyable, failed_page, icon, load, loaded, time};
use crate::wire::{Invitation, InvitationKind, List, NewInvitation, User, UserFields};

pub fn people() -> AnyView {
    let t = texts();
    let (task, invitations) = (Task::default(), load("/invitations"));
    let person = move |user: User| {
        let (disabled, path) = (RwSignal::new(user.disabled), format!("/users/{}", user.id));
        let switch = move |_| {
            let (path, fields) = (path.clone(), UserFields { disabled: !disabled.get_untracked() });
            task.run(
                async move { api::patch(&path, &fields).await.map(|()| disabled.try_set(fields.disabled)).map(drop) },
            );
        };
        let state = move || if disabled.get() { Some(t.disabled) } else { user.admin.then_some(t.admin) };
        let switch = (user.id != my_id()).then(|| {
            view! { <button type="button" class="link" on:click=switch>{move || if disabled.get() { t.enable } else { t.disable }}</button> }
        });
        view! { <li>{avatar(&user.name)}<span>{user.name}</span><span class="hint">{state}</span>{switch}</li> }
    };
    let content = loaded(load("/users"), failed_page, move |users: List<User>| {
        let list =
            view! { <ul class="rows">{users.items.into_iter().map(person).collect_view()}</ul>{task.error_line()} };
        (section(t.invite, t.invite_lead, inviting(invitations)), section(t.people, t.people_lead, list.into_any()))
            .into_any()
    });
    frame(t.people, content)
}

fn inviting(open: Data<List<Invitation>>) -> AnyView {
    let (t, task) = (texts(), Task::default());
    let (admin, made) = (RwSignal::new(false), RwSignal::new(None::<Invitation>));
    let invite = move || {
        let new = NewInvitation { admin: admin.get_untracked() };
        task.run(
            async move { api::post("/invitations", &new).await.map(|link| (made.try_set(link), open.refetch()).1) },
        );
    };
    let entry = move |invitation: Invitation| {
        let kind = if invitation.kind == InvitationKind::Member { t.open_invitation } else { t.open_admin_invitation };
        let id = invitation.id;
        let withdraw = move || {
            made.update(|made| drop(made.take_if(|made| made.id == id)));
            let withdrawn = api::delete(format!("/invitations/{id}"));
            task.run(async move { withdrawn.await.map(|()| open.refetch()) });
        };
        view! {
            <li>
                {icon(LuUserPlus)}<span>{kind}</span>
                <span class="hint">{t.expires}" "{time(invitation.expires_at)}</span>
                {button("link", t.withdraw, withdraw)}
            </li>
        }
    };
    view! {
        <div class="choices">
            {button("primary", t.create_invitation, invite)}
            <label class="check"><input type="checkbox" bind:checked=admin />{t.as_admin}</label>
        </div>
        {task.error_line()}
        {move || made.get().and_then(|made| made.url).map(|url| view! { {copyable(t.link, url)}<p class="hint">{t.shown_once}</p> })}
        {loaded(open, api::Error::line, move |open| view! { <ul class="rows">{open.items.into_iter().map(entry).collect_view()}</ul> }.into_any())}
    }
    .into_any()
}
