//! Presence, the shared draft and the notes.

mod attendance;
mod draft;
mod module;
mod pad;
mod people;
mod sheet;

use attendance::Attendance;
use leptos::prelude::*;
use pad::Pad;

use super::session::Session;
use crate::boot::my_id;
use crate::texts::together::together;
use crate::wire::{Event, TextName};

#[derive(Clone, Copy)]
pub struct Together {
    attendance: Attendance,
    draft: Pad,
    notes: Pad,
    draft_is_open: RwSignal<bool>,
}

impl Together {
    pub fn new() -> Self {
        let attendance = Attendance::default();
        let [draft, notes] = [TextName::Draft, TextName::Notes].map(|name| Pad::new(name, attendance));
        Self { attendance, draft, notes, draft_is_open: RwSignal::default() }
    }

    /// Runs once, on the server too, under the owner of the live page.
    pub fn start(self, session: Session) {
        Effect::new(move || {
            self.attendance.attend(session.path(""));
            [self.draft, self.notes].into_iter().for_each(|pad| pad.follow(session.locked));
        });
    }

    /// Gets every event of the page's stream.
    pub fn hear(self, _session: Session, event: &Event) {
        match event {
            Event::Presence(presence) => self.attendance.hear(presence.clone()),
            Event::Written(written) => {
                let pad = if written.text == TextName::Draft { self.draft } else { self.notes };
                pad.editor().inspect(|editor| editor.hear(written.version as f64, &written.update));
            }
            Event::Message(message) if message.is_by(&my_id()) => self.attendance.stopped_typing(),
            Event::Ready {} => {
                self.attendance.report();
                [self.draft, self.notes].into_iter().for_each(Pad::resync);
            }
            _ => {}
        }
    }

    /// The reader changed the text of their private composer.
    pub fn typed(self, _session: Session) {
        self.attendance.typed(None);
    }

    /// For the header.
    pub fn faces(self, _session: Session) -> AnyView {
        people::faces(self.attendance)
    }

    pub fn above_composer(self, session: Session) -> AnyView {
        let is_open = self.draft_is_open;
        let draft = move || is_open.get().then(|| untrack(|| draft::draft(session, self.draft, is_open)));
        (people::activity(self.attendance, is_open), draft).into_any()
    }

    pub fn composer_button(self, _session: Session) -> AnyView {
        draft::toggle(self.draft_is_open)
    }

    /// The body of the side panel's Notes tab.
    pub fn notes(self, session: Session) -> AnyView {
        let t = together();
        let parts = (
            view! { <p class="hint">{t.notes_audience}</p> }.into_any(),
            sheet::sheet(self.notes, t.notes, t.notes_placeholder),
            view! { <footer>{sheet::status(self.notes, session.locked)}{people::company(self.notes)}</footer> }
                .into_any(),
        );
        view! { <div class="pad shared-notes">{parts}</div> }.into_any()
    }
}
