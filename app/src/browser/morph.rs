//! Brings an element to new HTML by changing only what differs, so that selections and scroll positions survive.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{CharacterData, Element, HtmlTemplateElement, Node};

pub fn morph(element: &Element, html: &str) {
    if element.child_element_count() == 0 {
        return element.set_inner_html(html);
    }
    let Ok(template) = document().create_element("template") else { return };
    template.set_inner_html(html);
    morph_children(element, &template.unchecked_into::<HtmlTemplateElement>().content());
}

fn morph_children(parent: &Node, wanted: &Node) {
    let (mut old, mut new) = (parent.first_child(), wanted.first_child());
    while old.is_some() || new.is_some() {
        let next = (old.as_ref().and_then(Node::next_sibling), new.as_ref().and_then(Node::next_sibling));
        match (&old, &new) {
            (Some(old), Some(new)) if old.is_equal_node(Some(new)) || morph_in_place(old, new) => {}
            (Some(old), Some(new)) => drop(parent.replace_child(new, old)),
            (Some(old), None) => drop(parent.remove_child(old)),
            (None, Some(new)) => drop(parent.append_child(new)),
            (None, None) => {}
        }
        (old, new) = next;
    }
}

fn morph_in_place(old: &Node, new: &Node) -> bool {
    if let (Some(old), Some(new)) = (old.dyn_ref::<CharacterData>(), new.dyn_ref::<CharacterData>()) {
        // Code always ends in a line break, so its growth is an insertion before that, not an append.
        let (was, is) = (old.data(), new.data());
        let kept = was.trim_end_matches('\n');
        let kept = if is.starts_with(kept) { kept } else { "" };
        return old.replace_data(kept.encode_utf16().count() as u32, u32::MAX, &is[kept.len()..]).is_ok();
    }
    let same_tag = old.clone_node().is_ok_and(|bare| bare.is_equal_node(new.clone_node().ok().as_ref()));
    if same_tag {
        morph_children(old, new);
    }
    same_tag
}
