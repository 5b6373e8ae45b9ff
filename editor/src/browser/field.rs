//! The `<textarea>`, and the layer behind it that wraps the same text in the same way.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Document, HtmlElement, HtmlTextAreaElement};

use crate::splice::Splice;

pub struct Field {
    pub document: Document,
    pub root: HtmlElement,
    pub input: HtmlTextAreaElement,
    pub backdrop: HtmlElement,
}

impl Field {
    pub fn new() -> Result<Self, JsValue> {
        let document = web_sys::window().and_then(|window| window.document()).ok_or("there is no document")?;
        let root: HtmlElement = document.create_element("div")?.unchecked_into();
        let backdrop: HtmlElement = document.create_element("div")?.unchecked_into();
        let input: HtmlTextAreaElement = document.create_element("textarea")?.unchecked_into();
        root.set_class_name("shared-text");
        backdrop.set_attribute("aria-hidden", "true")?;
        input.set_read_only(true);
        root.append_with_node_2(&backdrop, &input)?;
        Ok(Self { document, root, input, backdrop })
    }

    pub fn has_focus(&self) -> bool {
        self.document.active_element().is_some_and(|active| active == **self.input)
    }

    /// The selection's fixed end, then the end that has the caret.
    pub fn selection(&self) -> (u32, u32) {
        let [start, end] =
            [self.input.selection_start(), self.input.selection_end()].map(|end| end.ok().flatten().unwrap_or(0));
        let backward = self.input.selection_direction().ok().flatten().is_some_and(|way| way == "backward");
        if backward { (end, start) } else { (start, end) }
    }

    pub fn select(&self, tail: u32, head: u32) {
        // Setting it needlessly would interrupt a drag, and forget the column that the arrow keys keep to.
        if self.selection() != (tail, head) {
            let way = if head < tail { "backward" } else { "forward" };
            let _ = self.input.set_selection_range_with_direction(tail.min(head), tail.max(head), way);
        }
    }

    /// Replaces only what differs, and returns that.
    pub fn show(&self, text: &str) -> Option<Splice> {
        let splice = Splice::between(&self.input.value(), text, 0)?;
        let _ =
            self.input.set_range_text_with_start_and_end(&splice.inserted, splice.start, splice.start + splice.removed);
        Some(splice)
    }
}
