//! What the editor tells the page that opened it, as calls of `tell(topic, value)`.

use js_sys::Function;
use wasm_bindgen::JsValue;

use super::server::encode;
use crate::selection::Selection;

pub struct Page(Function);

impl Page {
    pub fn new(tell: Function) -> Self {
        Self(tell)
    }

    /// The edits to keep in case the page closes. Empty once the server has them all.
    pub fn unsent(&self, update: Option<Vec<u8>>) {
        self.tell("unsent", &update.as_deref().map(encode).unwrap_or_default());
    }

    /// "saving", "saved" or "offline".
    pub fn status(&self, status: &str) {
        self.tell("status", status);
    }

    /// The problem document with which the server refused.
    pub fn refused(&self, problem: &str) {
        self.tell("refused", problem);
    }

    /// An edit was taken back because it made the text too long.
    pub fn full(&self) {
        self.tell("full", "");
    }

    pub fn typing(&self) {
        self.tell("typing", "");
    }

    pub fn cursor(&self, selection: Selection) {
        self.tell("cursor", &selection.to_string());
    }

    /// Whether the text holds anything but spaces: "yes", or empty.
    pub fn written(&self, written: bool) {
        self.tell("written", if written { "yes" } else { "" });
    }

    fn tell(&self, topic: &str, value: &str) {
        let _ = self.0.call2(&JsValue::NULL, &topic.into(), &value.into());
    }
}
