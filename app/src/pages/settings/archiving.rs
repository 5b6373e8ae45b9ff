//! When idle conversations are archived (admins).

use icondata_lu::LuCheck;
use leptos::prelude::*;

use super::{frame, section};
use crate::api;
use crate::texts::library::library;
use crate::texts::texts;
use crate::widgets::input::Input;
use crate::widgets::{Fields, failed_page, form, load, loaded, notice};
use crate::wire::{ArchiveSettings, MAX_IDLE_DAYS};

pub fn archiving() -> AnyView {
    let content = loaded(load("/archive-settings"), failed_page, |settings: ArchiveSettings| {
        let (t, saved) = (library(), RwSignal::new(false));
        let days = Input::whole(t.idle_days, "days", 1, MAX_IDLE_DAYS).maybe(settings.idle_days).note(t.idle_days_note);
        let save = move |fields: Fields| async move {
            saved.try_set(false);
            api::put::<ArchiveSettings>("/archive-settings", &ArchiveSettings { idle_days: fields.whole("days") })
                .await?;
            saved.try_set(true);
            Ok(())
        };
        let state =
            view! { <div role="status">{move || saved.get().then(|| notice(LuCheck, t.saved.into_any()))}</div> };
        section(t.idle_conversations, t.idle_lead, (form(texts().save, days.view(), save), state).into_any())
    });
    frame(library().archiving, content)
}
