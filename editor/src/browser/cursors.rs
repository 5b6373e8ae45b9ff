//! Draws other people's cursors and selections behind the text.

use js_sys::Date;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::HtmlElement;

use super::field::Field;
use crate::selection::Selection;

/// A name, a hue, a selection, and whether they are typing.
pub type Report = (String, u32, String, bool);

#[derive(Default)]
pub struct Cursors(Vec<Cursor>);

struct Cursor {
    name: String,
    hue: u32,
    selection: Selection,
    typing: bool,
    /// The name shows for a while after this, and then stops hiding the line above.
    moved_at: f64,
}

impl Cursors {
    pub fn replace(&mut self, reports: Vec<Report>) {
        let cursor = |(name, hue, selection, typing): Report| {
            let selection = Selection::parse(&selection)?;
            let unmoved = self.0.iter().find(|old| old.name == name && old.selection == selection && !old.typing);
            Some(Cursor { moved_at: unmoved.map_or_else(Date::now, |old| old.moved_at), name, hue, selection, typing })
        };
        self.0 = reports.into_iter().filter_map(cursor).collect();
    }

    /// `locate` gives a selection's tail and head in `text`.
    pub fn draw(
        &self,
        field: &Field,
        text: &str,
        locate: impl Fn(Selection) -> Option<(u32, u32)>,
    ) -> Result<(), JsValue> {
        let units: Vec<u16> = text.encode_utf16().collect();
        let within = |offset: u32| units.len().min(offset as usize);
        let located = self.0.iter().filter_map(|cursor| Some((cursor, locate(cursor.selection)?)));
        let placed: Vec<_> = located.map(|(cursor, (tail, head))| (cursor, within(tail), within(head))).collect();
        let mut cuts: Vec<usize> = placed.iter().flat_map(|&(_, tail, head)| [tail, head]).collect();
        cuts.push(units.len());
        cuts.sort_unstable();
        cuts.dedup();

        field.backdrop.set_text_content(None);
        let (mut start, mut carets) = (0, Vec::new());
        for cut in cuts {
            let piece = String::from_utf16_lossy(&units[start..cut]);
            match placed.iter().find(|&&(_, tail, head)| (tail.min(head)..tail.max(head)).contains(&start)) {
                Some((cursor, ..)) => cursor.append_span(field, "selected")?.set_text_content(Some(&piece)),
                None => field.backdrop.append_with_str_1(&piece)?,
            }
            for (others_here, (cursor, ..)) in placed.iter().filter(|(.., head)| *head == cut).enumerate() {
                carets.push(cursor.append_caret(field, others_here)?);
            }
            start = cut;
        }
        // Without this a last, empty line would have no height.
        field.backdrop.append_with_str_1("\u{200b}")?;
        let on_the_right: Vec<_> =
            carets.iter().filter(|caret| caret.offset_left() * 3 > field.root.offset_width() * 2).collect();
        on_the_right.into_iter().try_for_each(|caret| caret.class_list().add_1("leftward"))
    }
}

impl Cursor {
    fn append_span(&self, field: &Field, class: &str) -> Result<HtmlElement, JsValue> {
        let span: HtmlElement = field.document.create_element("span")?.unchecked_into();
        span.set_class_name(class);
        span.set_attribute("data-hue", &self.hue.to_string())?;
        field.backdrop.append_with_node_1(&span)?;
        Ok(span)
    }

    fn append_caret(&self, field: &Field, others_here: usize) -> Result<HtmlElement, JsValue> {
        let caret = self.append_span(field, if self.typing { "caret typing" } else { "caret" })?;
        caret.set_attribute("data-name", &self.name)?;
        caret.style().set_property("--age", &format!("{}ms", (Date::now() - self.moved_at) as u64))?;
        caret.style().set_property("--others-here", &others_here.to_string())?;
        Ok(caret)
    }
}
