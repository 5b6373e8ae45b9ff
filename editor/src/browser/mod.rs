//! What a page sees of the editor.

mod alarm;
mod binding;
mod cursors;
mod exchange;
mod field;
mod page;
mod server;

use std::rc::Rc;

use binding::Binding;
use exchange::Exchange;
use futures::FutureExt;
use futures::future::{AbortHandle, abortable};
use gloo_events::EventListener;
use js_sys::Function;
use page::Page;
use serde_json::json;
use server::{Server, decode, encode};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

/// It goes on saving while its element is off the page, until it is freed.
#[wasm_bindgen]
pub struct Editor {
    binding: Rc<Binding>,
    exchange: Rc<Exchange>,
    saving: AbortHandle,
    _listeners: Vec<EventListener>,
}

/// Opens the text whose routes are under `url`. `kept` holds what earlier editors told as `unsent`, joined by spaces.
/// See [`Page`] for the calls that `tell` gets.
#[wasm_bindgen]
pub fn open(url: String, max_length: u32, kept: &str, tell: Function) -> Result<Editor, JsValue> {
    console_error_panic_hook::set_once();
    let binding = Rc::new(Binding::new(Page::new(tell), max_length)?);
    kept.split(' ').filter_map(decode).for_each(|update| binding.adopt(update));
    let exchange = Rc::new(Exchange::new(Server { url }, binding.clone()));
    let (task, saving) = abortable(exchange.clone().run());
    wasm_bindgen_futures::spawn_local(task.map(drop));
    Ok(Editor { _listeners: binding.listen(), binding, exchange, saving })
}

#[wasm_bindgen]
impl Editor {
    /// The `<textarea>` with the cursors behind it, for the page to place and label.
    pub fn element(&self) -> HtmlElement {
        self.binding.field.root.clone()
    }

    /// Takes an update that the server has stored as this version.
    pub fn hear(&self, version: f64, update: &str) {
        self.exchange.hear(version as u64, decode(update));
    }

    /// For when updates may have been missed.
    pub fn resync(&self) {
        self.exchange.resync();
    }

    /// Unlocking also offers again what the lock refused.
    pub fn lock(&self, locked: bool) {
        if self.binding.lock(locked) && !locked {
            self.exchange.resync();
        }
    }

    /// Takes a JSON array of `[name, hue, cursor, typing]`.
    pub fn show_cursors(&self, others: &str) {
        self.binding.show_cursors(serde_json::from_str(others).unwrap_or_default());
    }

    /// The text as this person sees it, as the JSON of a request to send it somewhere.
    pub fn snapshot(&self, client_id: &str) -> String {
        self.binding.take_typing();
        let replica = self.binding.replica.borrow();
        let snapshot = json!({
            "client_id": client_id,
            "content": replica.text(),
            "version": self.binding.shown_version(),
            "state_vector": encode(&replica.state_vector()),
            "update": self.binding.unsent.borrow().all().as_deref().map(encode),
        });
        snapshot.to_string()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.saving.abort();
    }
}
