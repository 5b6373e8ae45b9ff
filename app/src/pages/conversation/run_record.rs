//! The conversation under a run, for the run's page to draw parts of.

use leptos::prelude::*;

use super::body::body;
use super::session::Session;
use super::{files, overlay_dialog, requests, row, status};
use crate::api;
use crate::wire::{Conversation, Message, MessagePage};

#[derive(Clone, Copy)]
pub struct RunRecord(StoredValue<Session>);

impl RunRecord {
    /// Follows its events for as long as the calling owner lives.
    pub fn follow(conversation: Conversation, page: MessagePage) -> Self {
        let session = Session::new(conversation, Vec::new(), page, Memo::new(|_| Default::default()));
        session.follow();
        Self(StoredValue::new(session))
    }

    /// Runs the caller again when anything but streaming text changes.
    pub fn track(self) {
        self.0.try_get_value().inspect(|session| session.with_transcript(|_| ()));
    }

    pub fn files(self, position: i64) -> AnyView {
        let session = self.0.get_value();
        (move || files::list(session, position)).into_any()
    }

    /// The reply to `question` as it is written, with its calls, requests and files. A failure is the caller's to show.
    pub fn reply(self, question: i64, failed: Signal<bool>) -> AnyView {
        let session = self.0.get_value();
        let answers = move |message: &&Message| message.question() == Some(question) && !message.replaced;
        let position =
            Memo::new(move |_| session.with_transcript(|all| Some(all.messages().rev().find(answers)?.position)));
        let reply = move |position| {
            let state = move || (!failed.get()).then(|| status::under_text(session, position)).flatten();
            vec![
                row::reasoning(session, position),
                body(session, position),
                requests::cards(session, position),
                self.files(position),
                state.into_any(),
            ]
        };
        (move || position.get().map(|position| untrack(|| reply(position)))).into_any()
    }

    /// Its dialogs, and the news that it is gone.
    pub fn overlays(self) -> AnyView {
        let session = self.0.get_value();
        let dialog = move || session.overlay.get().map(|overlay| untrack(|| overlay_dialog(session, overlay)));
        (dialog, move || session.lost.get().map(api::Error::line)).into_any()
    }
}
