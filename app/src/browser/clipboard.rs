//! Copying, which must also work over plain HTTP.

use gloo_timers::callback::Timeout;
use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlDocument, HtmlElement, HtmlTextAreaElement};

/// Copies `text`, and lets `button` show for a moment that it did.
pub fn copy(text: &str, button: &Element) {
    if window().is_secure_context() {
        let _ = window().navigator().clipboard().write_text(text);
    } else if copy_by_selecting(text, button) != Some(true) {
        return;
    }
    let _ = button.class_list().add_1("copied");
    let button = button.clone();
    Timeout::new(1500, move || drop(button.class_list().remove_1("copied"))).forget();
}

/// Browsers offer the clipboard only to HTTPS and localhost.
fn copy_by_selecting(text: &str, button: &Element) -> Option<bool> {
    let field: HtmlTextAreaElement = document().create_element("textarea").ok()?.unchecked_into();
    field.set_class_name("unseen");
    field.set_read_only(true);
    field.set_value(text);
    // Beside the button, because everything outside an open dialog is inert.
    button.after_with_node_1(&field).ok()?;
    field.select();
    let copied = document().unchecked_into::<HtmlDocument>().exec_command("copy").ok();
    let _ = button.unchecked_ref::<HtmlElement>().focus();
    field.remove();
    copied
}
