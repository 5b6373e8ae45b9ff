//! The HTML-like elements that some products write into a message's text.

use std::borrow::Cow;

use html_escape::decode_html_entities;

pub struct Element<'a> {
    attributes: &'a str,
    pub inside: &'a str,
}

pub enum Stretch<'a> {
    Text(&'a str),
    Element(Element<'a>),
}

impl Element<'_> {
    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let (_, rest) = self.attributes.split_once(&format!(" {name}=\""))?;
        Some(decode_html_entities(rest.split_once('"')?.0))
    }
}

/// Cuts the text at each whole element with the name whose attributes are `wanted`.
pub fn split<'a>(text: &'a str, name: &str, wanted: impl Fn(&Element) -> bool) -> Vec<Stretch<'a>> {
    let (opening, closing) = (format!("<{name}"), format!("</{name}>"));
    let (mut stretches, mut taken, mut at) = (Vec::new(), 0, 0);
    while let Some(found) = text[at..].find(&opening) {
        let start = at + found;
        let Some((attributes, rest)) = text[start + opening.len()..].split_once('>') else { break };
        at = text.len() - rest.len();
        if attributes.starts_with(|next: char| !next.is_whitespace()) || !wanted(&Element { attributes, inside: "" }) {
            continue;
        }
        let Some((inside, rest)) = rest.split_once(&closing) else { break };
        stretches.extend([Stretch::Text(&text[taken..start]), Stretch::Element(Element { attributes, inside })]);
        at = text.len() - rest.len();
        taken = at;
    }
    stretches.push(Stretch::Text(&text[taken..]));
    stretches
}

/// Whether the text begins with an element that has one of the names.
pub fn opens_with(text: &str, names: &[&str]) -> bool {
    let name = text.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next());
    name.is_some_and(|name| names.contains(&name))
}
