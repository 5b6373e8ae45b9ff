//! Adding people by name, and changing their roles.

use icondata_lu::LuX;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use crate::boot::my_id;
use crate::pages::conversation::session::Session;
use crate::pages::links::describe;
use crate::texts::{fill, sharing, texts};
use crate::widgets::{Task, avatar, button, check, hint, icon_button, named, select};
use crate::wire::{ConversationFields, List, Member, MemberFields, NewMember, Role, Share, ShareRole, User};
use crate::{api, paths};

const OWNER: &str = "owner";

/// The value is empty for a collaborator, else the id of the visitor link whose excerpt they read.
fn roles(shares: &[Share]) -> Vec<(String, String)> {
    let excerpts = shares.iter().filter(|share| share.role == ShareRole::Visitor && !share.expired);
    let visitor = |share: &Share| (share.id.clone(), fill(sharing().visitor_of, &describe(share)));
    std::iter::once((String::new(), sharing().collaborator.to_owned())).chain(excerpts.map(visitor)).collect()
}

fn role_of(value: String) -> MemberFields {
    match value.as_str() {
        "" => MemberFields { role: Role::Collaborator, share_id: None },
        OWNER => MemberFields { role: Role::Owner, share_id: None },
        _ => MemberFields { role: Role::Visitor, share_id: Some(value) },
    }
}

pub fn adding(session: Session, shares: RwSignal<Vec<Share>>) -> AnyView {
    let (t, task) = (sharing(), Task::default());
    let (name, role, users) = (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(Vec::new()));
    Effect::new(move || {
        let found = api::get::<List<User>>(&format!("/users?q={}", paths::encode(&name.read())));
        spawn_local_scoped_with_cancellation(async move { drop(found.await.map(|found| users.set(found.items))) });
    });
    let add = move |name_given: String| {
        let (path, MemberFields { role, share_id }) = (session.path("members"), role_of(role.get_untracked()));
        let new = NewMember { name: name_given, role: Some(role), share_id };
        task.run(async move { api::post::<Member>(&path, &new).await.map(|_| drop(name.try_set(String::new()))) });
    };
    let suggestions = move || {
        let members = session.members.read();
        let others = users.get().into_iter().filter(|user| members.iter().all(|member| member.id != user.id));
        let suggest = |User { name, .. }| {
            let (label, face, text) = (fill(t.add_named, &name), avatar(&name), name.clone());
            view! { <button type="button" class="chip" aria-label=label on:click=move |_| add(name.clone())>{face}<span>{text}</span></button> }
        };
        others.take(6).map(suggest).collect_view()
    };
    let role_choice = move || {
        let roles = Some(roles(&shares.read())).filter(|roles| roles.len() > 1)?;
        Some(select(t.role.into(), roles, role.into(), move |value| role.set(value)))
    };
    let on_submit = move |event: SubmitEvent| (event.prevent_default(), add(name.get_untracked())).1;
    let open = Signal::derive(move || session.conversation.read().workspace);
    let set_open = move |open| session.change(ConversationFields { workspace: Some(open), ..Default::default() });
    view! {
        <form class="copyable adding" on:submit=on_submit>
            <input required autocomplete="off" aria-label=t.add_by_name placeholder=t.add_by_name prop:value=name
                on:input=move |event| name.set(event_target_value(&event)) />
            {role_choice}
            <button class="plain" class:busy=task.busy>{t.add}</button>
        </form>
        <div class="chips">{suggestions}</div>
        {task.error_line()}
        {check(t.open_to_workspace.into_any(), open, set_open)}
    }
    .into_any()
}

pub fn list(session: Session, shares: RwSignal<Vec<Share>>) -> AnyView {
    let (t, task) = (sharing(), Task::default());
    let key = |member: &Member| (member.id.clone(), member.role as u8, member.share_id.clone());
    view! {
        <h3>{t.people_here}</h3>
        {move || session.conversation.read().workspace.then(|| hint(t.everyone_collaborates))}
        <ul class="rows people" tabindex="0" aria-label=t.people_here>
            <For each=move || session.members.get() key=key children=move |member| person(session, task, shares, member) />
        </ul>
        {task.error_line()}
    }
    .into_any()
}

#[derive(Clone, Copy)]
enum Asking {
    Remove,
    HandOver,
}

fn person(session: Session, task: Task, shares: RwSignal<Vec<Share>>, member: Member) -> AnyView {
    let (t, asking, name) = (sharing(), RwSignal::new(None), named(&member.name, member.guest));
    let shown_name = if member.id == my_id() { fill(t.you, &name) } else { name.clone() };
    let (face, path) = (avatar(&member.name), StoredValue::new(session.path(&format!("members/{}", member.id))));
    let assign = move |value: String| {
        let (path, fields) = (path.get_value(), role_of(value));
        task.run(async move { api::patch(&path, &fields).await });
    };
    let role = match member.role {
        Role::Owner => t.owner,
        Role::Collaborator => t.collaborator,
        Role::Visitor => t.visitor,
    };
    let label = move || view! { <span class="hint">{role}</span> }.into_any();
    let current = Signal::stored(member.share_id.filter(|_| member.role == Role::Visitor).unwrap_or_default());
    let sure = move |warning, verb, act: Box<dyn Fn()>| {
        let buttons = (button("link", texts().cancel, move || asking.set(None)), button("danger", verb, act));
        view! { <span class="hint warning" role="alert">{warning}</span>{buttons} }.into_any()
    };
    let controls = move || match asking.get() {
        _ if member.role == Role::Owner || !session.is_owner() => label(),
        Some(Asking::HandOver) => sure(t.hand_over_warning, t.hand_over, Box::new(move || assign(OWNER.into()))),
        Some(Asking::Remove) => {
            let warning = if member.guest { t.remove_guest_warning } else { "" };
            sure(warning, texts().remove, Box::new(move || task.run(api::delete(path.get_value()))))
        }
        None => {
            let mut roles = roles(&shares.read());
            roles.push((OWNER.into(), t.make_owner.into()));
            let choose =
                move |value: String| if value == OWNER { asking.set(Some(Asking::HandOver)) } else { assign(value) };
            let role = if member.guest { label() } else { select(fill(t.role_of, &name), roles, current, choose) };
            (role, icon_button(LuX, texts().remove, move |_| asking.set(Some(Asking::Remove)))).into_any()
        }
    };
    view! { <li>{face}<span>{shown_name}</span>{controls}</li> }.into_any()
}
