//! One shared text on this page: loads its editor, and keeps what that could not send.

use leptos::prelude::*;
use leptos::task::spawn_local;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;

use super::attendance::Attendance;
use super::module::{self, Editor};
use super::people::name_of;
use crate::api;
use crate::browser::{self, storage};
use crate::texts::together::together;
use crate::widgets::{Task, hue, set_if_changed};
use crate::wire::{MAX_SHARED_TEXT_LENGTH, TextName, Written};

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Unopened,
    Loading,
    /// The editor's module could not be fetched.
    Unavailable,
    Saving,
    Saved,
    Offline,
    Refused,
}

#[derive(Clone, Copy)]
pub struct Pad {
    pub name: TextName,
    pub attendance: Attendance,
    pub status: RwSignal<Status>,
    pub task: Task,
    pub has_text: RwSignal<bool>,
    /// It stays when its view closes, so that it goes on saving and keeps its undo history.
    editor: RwSignal<Option<SendWrapper<Open>>>,
}

struct Open {
    editor: Editor,
    _tell: Closure<dyn Fn(String, String)>,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.editor.free();
    }
}

impl Pad {
    pub fn new(name: TextName, attendance: Attendance) -> Self {
        Self {
            name,
            attendance,
            status: RwSignal::new(Status::Unopened),
            task: Task::default(),
            has_text: RwSignal::default(),
            editor: RwSignal::default(),
        }
    }

    pub fn editor(self) -> Option<Editor> {
        self.editor.try_with(|open| Some(open.as_ref()?.editor.clone()))?
    }

    /// Passes the lock and others' cursors on to the editor, for as long as the calling owner lives.
    pub fn follow(self, locked: Memo<bool>) {
        Effect::new(move || {
            let Some(editor) = self.editor() else { return };
            let cursors = self.attendance.others(|person| {
                let cursor = person.at.cursor.clone().filter(|_| person.at.text == Some(self.name))?;
                Some((name_of(person), hue(&person.name), cursor, person.at.typing))
            });
            editor.show_cursors(&serde_json::to_string(&cursors).unwrap_or_default());
            editor.lock(locked.get());
        });
    }

    /// Takes a change, if it is to this text.
    pub fn take(self, written: &Written) {
        if let Some(editor) = self.editor().filter(|_| written.text == self.name) {
            editor.hear(written.version as f64, &written.update);
        }
    }

    /// For when updates may have been missed. It also delivers what an earlier visit left unsent.
    pub fn resync(self) {
        match self.editor() {
            Some(editor) => editor.resync(),
            None if self.status.get_untracked() == Status::Unavailable || !self.kept_keys().is_empty() => self.load(),
            None => {}
        }
    }

    pub fn load(self) {
        if !matches!(self.status.get_untracked(), Status::Unopened | Status::Unavailable) {
            return;
        }
        self.status.set(Status::Loading);
        spawn_local(async move {
            let module = module::load().await;
            if self.status.is_disposed() {
                return;
            }
            let path = self.path();
            let Some(module) = module else { return self.status.set(Status::Unavailable) };
            // One key for each editor, so that tabs don't overwrite each other's.
            let (own_key, kept_keys) = (format!("unsent:{path}:{}", browser::random_id()), self.kept_keys());
            let kept: Vec<String> = kept_keys.iter().filter_map(|key| storage::get(key)).collect();
            let tell =
                Closure::<dyn Fn(String, String)>::new(move |topic: String, value: String| match topic.as_str() {
                    "unsent" => storage::set(&own_key, &value),
                    _ => self.hear(&topic, value),
                });
            let editor =
                module.open(&format!("{}{path}", api::BASE), MAX_SHARED_TEXT_LENGTH, &kept.join(" "), tell.as_ref());
            // The editor has told all of that again, under its own key.
            kept_keys.iter().for_each(|key| storage::set(key, ""));
            self.editor.set(Some(SendWrapper::new(Open { editor, _tell: tell })));
        });
    }

    fn path(self) -> String {
        self.attendance.path("texts/") + self.name.as_str()
    }

    fn kept_keys(self) -> Vec<String> {
        storage::keys(&format!("unsent:{}:", self.path()))
    }

    fn hear(self, topic: &str, value: String) {
        let Some(status) = self.status.try_get_untracked() else { return };
        match (topic, value.as_str()) {
            ("status", "offline") => self.status.set(Status::Offline),
            ("status", "saving") if !matches!(status, Status::Offline | Status::Refused) => {
                self.status.set(Status::Saving)
            }
            ("status", "saved") => {
                self.status.set(Status::Saved);
                if status == Status::Refused {
                    self.task.error.set(None);
                }
            }
            ("refused", problem) => {
                let error = serde_json::from_str(problem).unwrap_or_else(|_| api::Error::unreachable(413));
                self.status.set(Status::Refused);
                self.task.error.set(Some(error.explain()));
            }
            ("full", _) => self.task.error.set(Some(together().too_long.into())),
            ("typing", _) => {
                self.task.error.maybe_update(|problem| status != Status::Refused && problem.take().is_some());
                self.attendance.typed(Some(self.name));
            }
            ("cursor", _) => self.attendance.moved(self.name, value),
            ("written", written) => set_if_changed(self.has_text, !written.is_empty()),
            _ => {}
        }
    }
}
