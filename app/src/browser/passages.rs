//! Passages of a drawn message: the one that is selected, and where a quoted one is.

use leptos::prelude::{document, window};
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Range};

use crate::markdown::{counts_in_a_passage, squeezed};

pub struct Selected {
    /// The `.prose` element that it starts in. What lies outside that is left out.
    pub prose: Element,
    pub range: Range,
}

/// The text nodes that the message's own words are in, which leaves out code's headers, tool calls and typeset maths.
fn text_nodes(parent: &Node, found: &mut Vec<Node>) {
    for child in std::iter::successors(parent.first_child(), Node::next_sibling) {
        match child.node_name().as_str() {
            "#text" => found.push(child),
            "FIGCAPTION" | "DETAILS" | "FOOTER" | "math" => {}
            _ => text_nodes(&child, found),
        }
    }
}

/// The selection, if it starts in an element that `prose` selects.
pub fn selected(prose: &str) -> Option<Selected> {
    let range = window().get_selection().ok()??.get_range_at(0).ok().filter(|range| !range.collapsed())?;
    let start = range.start_container().ok()?;
    let element = start.dyn_ref::<Element>().cloned().or_else(|| start.parent_element())?;
    Some(Selected { prose: element.closest(prose).ok()??, range })
}

impl Selected {
    /// Its text, and how often that occurs before it.
    pub fn passage(&self) -> (String, u32) {
        let (mut nodes, mut before, mut text) = (Vec::new(), String::new(), String::new());
        text_nodes(&self.prose, &mut nodes);
        let range = &self.range;
        for node in nodes {
            let data = node.node_value().unwrap_or_default();
            if range.intersects_node(&node) == Ok(true) {
                let units: Vec<u16> = data.encode_utf16().collect();
                let own =
                    |end: Result<Node, _>, offset: Result<u32, _>| offset.ok().filter(|_| end.as_ref() == Ok(&node));
                let start = own(range.start_container(), range.start_offset()).unwrap_or(0) as usize;
                let end = own(range.end_container(), range.end_offset()).map_or(units.len(), |end| end as usize);
                before += &String::from_utf16_lossy(&units[..start]);
                text += &String::from_utf16_lossy(&units[start..end]);
            } else if text.is_empty() {
                before += &data;
            }
        }
        let passage = squeezed(&text);
        let occurrence = if passage.is_empty() { 0 } else { squeezed(&before).matches(&passage).count() };
        (text.trim().to_owned(), occurrence as u32)
    }
}

pub fn clear_selection() {
    let _ = window().get_selection().map(|selection| selection.map(|selection| selection.remove_all_ranges()));
}

/// A message's drawn text, in which passages can be found.
pub struct Drawn {
    nodes: Vec<Node>,
    text: String,
    /// For each letter: where it is in `text`, its node, and its place there in UTF-16 units.
    letters: Vec<(usize, usize, u32)>,
}

impl Drawn {
    pub fn new(prose: &Element) -> Self {
        let mut drawn = Self { nodes: Vec::new(), text: String::new(), letters: Vec::new() };
        text_nodes(prose, &mut drawn.nodes);
        for (index, node) in drawn.nodes.iter().enumerate() {
            let mut offset = 0;
            for letter in node.node_value().unwrap_or_default().chars() {
                if counts_in_a_passage(letter) {
                    drawn.letters.push((drawn.text.len(), index, offset));
                    drawn.text.push(letter);
                }
                offset += letter.len_utf16() as u32;
            }
        }
        drawn
    }

    /// If the message now has fewer occurrences, the last one.
    pub fn find(&self, passage: &str, occurrence: usize) -> Option<Range> {
        let passage = squeezed(passage);
        let last_letter = passage.chars().next_back()?;
        let (start, _) = self.text.match_indices(&passage).take(occurrence.saturating_add(1)).last()?;
        let letter_at = |byte: usize| self.letters[self.letters.partition_point(|letter| letter.0 < byte)];
        let (first, last) = (letter_at(start), letter_at(start + passage.len() - last_letter.len_utf8()));
        let range = document().create_range().ok()?;
        range.set_start(&self.nodes[first.1], first.2).ok()?;
        range.set_end(&self.nodes[last.1], last.2 + last_letter.len_utf16() as u32).ok()?;
        Some(range)
    }
}
