//! Keeps what the conversation's agent has current, and changes it.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;

use super::memory;
use super::session::Session;
use crate::api;
use crate::pages::status_bar::{Equipped, status_bar};
use crate::widgets::set_if_changed;
use crate::wire::EquipmentFields;

pub fn follow(session: Session) {
    let Equipped { now, stale } = session.equipped;
    Effect::new(move || {
        stale.track();
        let fresh = api::get(&session.path("equipment"));
        spawn_local_scoped_with_cancellation(async move { drop(fresh.await.map(|fresh| set_if_changed(now, fresh))) });
    });
}

pub fn change(session: Session, fields: EquipmentFields) -> impl Future<Output = api::Result<()>> {
    let (path, now) = (session.path("equipment"), session.equipped.now);
    async move { api::patch(&path, &fields).await.map(|fresh| drop(now.try_set(fresh))) }
}

pub fn bar(session: Session) -> AnyView {
    let choose = move |id| {
        session.workspace.actions.run(change(session, EquipmentFields { agent_id: Some(id), ..Default::default() }));
    };
    status_bar(session.equipped, Callback::new(choose), Some(memory::meter(session)))
}
