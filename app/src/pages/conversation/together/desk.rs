//! The knowledge document's editor, which is on a page of its own.

use leptos::prelude::*;

use super::attendance::Attendance;
use super::pad::Pad;
use super::{people, sheet};
use crate::wire::{Event, TextName};

#[derive(Clone, Copy)]
pub struct Desk {
    pad: Pad,
    locked: Memo<bool>,
}

impl Desk {
    /// It lasts as long as the calling owner.
    pub fn open(conversation: &str, locked: Memo<bool>) -> Self {
        let (pad, path) =
            (Pad::new(TextName::Document, Attendance::default()), format!("/conversations/{conversation}/"));
        Effect::new(move || {
            pad.attendance.attend(path.clone());
            pad.follow(locked);
        });
        Self { pad, locked }
    }

    /// Gets every event of the conversation's stream.
    pub fn hear(self, event: &Event) {
        match event {
            Event::Presence(presence) => self.pad.attendance.hear(presence.clone()),
            Event::Written(written) => self.pad.take(written),
            // The server has changed the text itself.
            Event::Memory {} => self.pad.resync(),
            Event::Ready {} => {
                self.pad.attendance.report();
                self.pad.resync();
            }
            _ => {}
        }
    }

    pub fn editor(self, label: &'static str) -> AnyView {
        let state = (sheet::status(self.pad, self.locked), people::company(self.pad));
        view! { <div class="pad shared-notes"><footer>{state}</footer>{sheet::sheet(self.pad, label, "")}</div> }
            .into_any()
    }
}
