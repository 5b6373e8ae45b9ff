//! Presence, the shared draft and the notes.

use leptos::prelude::*;

use super::session::Session;
use crate::wire::Event;

#[derive(Clone, Copy)]
pub struct Together {}

impl Together {
    pub fn new() -> Self {
        Self {}
    }

    /// Runs once, on the server too, under the owner of the live page.
    pub fn start(self, _session: Session) {}

    /// Gets every event of the page's stream.
    pub fn hear(self, _session: Session, _event: &Event) {}

    /// The reader changed the text of their private composer.
    pub fn typed(self, _session: Session) {}

    /// For the header.
    pub fn faces(self, _session: Session) -> AnyView {
        ().into_any()
    }

    pub fn above_composer(self, _session: Session) -> AnyView {
        ().into_any()
    }

    pub fn composer_button(self, _session: Session) -> AnyView {
        ().into_any()
    }

    /// The body of the side panel's Notes tab.
    pub fn notes(self, _session: Session) -> AnyView {
        ().into_any()
    }
}
