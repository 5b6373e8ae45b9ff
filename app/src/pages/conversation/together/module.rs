//! The editor's WebAssembly module, which is fetched when it is first needed. The `editor` crate explains each call.

use std::cell::{Cell, RefCell};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::HtmlElement;

#[wasm_bindgen]
extern "C" {
    /// A relative address starts from the bundle's own.
    fn import(address: &str) -> Promise;

    pub type Module;
    #[wasm_bindgen(method, js_name = default)]
    fn instantiate(this: &Module) -> Promise;
    #[wasm_bindgen(method)]
    pub fn open(this: &Module, url: &str, max_length: u32, kept: &str, tell: &JsValue) -> Editor;

    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn element(this: &Editor) -> HtmlElement;
    #[wasm_bindgen(method)]
    pub fn hear(this: &Editor, version: f64, update: &str);
    #[wasm_bindgen(method)]
    pub fn resync(this: &Editor);
    #[wasm_bindgen(method)]
    pub fn lock(this: &Editor, locked: bool);
    #[wasm_bindgen(method)]
    pub fn show_cursors(this: &Editor, others: &str);
    #[wasm_bindgen(method)]
    pub fn snapshot(this: &Editor, client_id: &str) -> String;
    #[wasm_bindgen(method)]
    pub fn free(this: &Editor);
}

thread_local! {
    /// A browser remembers that an import failed, so each new attempt has an address of its own.
    static FAILURES: Cell<u32> = const { Cell::new(0) };
    /// Shared, because a second instantiation would replace the first one's memory.
    static INSTANTIATION: RefCell<Option<Promise>> = const { RefCell::new(None) };
}

pub async fn load() -> Option<Module> {
    let attempt = FAILURES.get();
    let loaded = async {
        let module: Module = JsFuture::from(import(&format!("./editor.js?{attempt}"))).await.ok()?.unchecked_into();
        let instantiation =
            INSTANTIATION.with_borrow_mut(|shared| shared.get_or_insert_with(|| module.instantiate()).clone());
        JsFuture::from(instantiation).await.ok().map(|_| module)
    };
    let module = loaded.await;
    if module.is_none() && FAILURES.get() == attempt {
        FAILURES.set(attempt + 1);
        INSTANTIATION.take();
    }
    module
}
