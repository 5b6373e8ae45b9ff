//! Presence, the shared draft and the notes.

mod attendance;
mod desk;
mod draft;
mod module;
mod pad;
mod people;
mod sheet;

use attendance::Attendance;
pub use desk::Desk;
use leptos::prelude::*;
use pad::Pad;

use super::session::Session;
use crate::boot::my_id;
use crate::texts::together::together;
use crate::wire::{Event, TextName};

/// One handle, because every closure on the page holds a copy of the [`Session`].
#[derive(Clone, Copy)]
pub struct Together(StoredValue<Parts>);

#[derive(Clone, Copy)]
struct Parts {
    attendance: Attendance,
    draft: Pad,
    notes: Pad,
    draft_is_open: RwSignal<bool>,
}

impl Together {
    pub fn new() -> Self {
        let attendance = Attendance::default();
        let [draft, notes] = [TextName::Draft, TextName::Notes].map(|name| Pad::new(name, attendance));
        Self(StoredValue::new(Parts { attendance, draft, notes, draft_is_open: RwSignal::default() }))
    }

    fn parts(self) -> Parts {
        self.0.get_value()
    }

    /// Runs once, on the server too, under the owner of the live page.
    pub fn start(self, session: Session) {
        let (path, locked) = (session.path(""), session.locked);
        Effect::new(move || {
            let Parts { attendance, draft, notes, .. } = self.parts();
            attendance.attend(path.clone());
            [draft, notes].into_iter().for_each(|pad| pad.follow(locked));
        });
    }

    /// Gets every event of the page's stream.
    pub fn hear(self, _session: Session, event: &Event) {
        let Parts { attendance, draft, notes, .. } = self.parts();
        match event {
            Event::Presence(presence) => attendance.hear(presence.clone()),
            Event::Written(written) => {
                [draft, notes].into_iter().for_each(|pad| pad.take(written));
            }
            Event::Message(message) if message.is_by(&my_id()) => attendance.stopped_typing(),
            Event::Ready {} => {
                attendance.report();
                [draft, notes].into_iter().for_each(Pad::resync);
            }
            _ => {}
        }
    }

    /// The reader changed the text of their private composer.
    pub fn typed(self, _session: Session) {
        self.parts().attendance.typed(None);
    }

    /// For the header.
    pub fn faces(self, _session: Session) -> AnyView {
        people::faces(self.parts().attendance)
    }

    pub fn above_composer(self, session: Session) -> AnyView {
        let Parts { attendance, draft, draft_is_open, .. } = self.parts();
        let draft = move || draft_is_open.get().then(|| untrack(|| draft::draft(session, draft, draft_is_open)));
        (people::activity(attendance, draft_is_open), draft.into_any()).into_any()
    }

    pub fn composer_button(self, _session: Session) -> AnyView {
        draft::toggle(self.parts().draft_is_open)
    }

    /// The body of the side panel's Notes tab.
    pub fn notes(self, session: Session) -> AnyView {
        let (t, notes) = (together(), self.parts().notes);
        let footer = (sheet::status(notes, session.locked), people::company(notes));
        let parts = (
            view! { <p class="hint">{t.notes_audience}</p> }.into_any(),
            sheet::sheet(notes, t.notes, t.notes_placeholder),
            view! { <footer>{footer}</footer> }.into_any(),
        );
        view! { <div class="pad shared-notes">{parts}</div> }.into_any()
    }
}
