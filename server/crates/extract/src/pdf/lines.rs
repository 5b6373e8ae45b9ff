//! Joins a page's glyphs into words and lines, in the order in which they are drawn.

use std::io::Read;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict};
use hayro_interpret::kurbo::{Affine, BezPath, Point};
use hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use unicode_normalization::UnicodeNormalization;

use crate::plain;

// Distances are in a glyph's own space, where the font's size is `EM`.
const EM: f64 = 1000.0;
const WORD_GAP: f64 = 0.15 * EM;
const COLUMN_GAP: f64 = 1.2 * EM;
/// Enough to tell columns by, on a page that draws its spaces.
const NARROW_COLUMN_GAP: f64 = 0.3 * EM;
const RAISED: f64 = 0.25 * EM;
const LINE_STEP: f64 = 0.7 * EM;
const OVERPRINT: f64 = 0.08 * EM;

#[derive(Default)]
pub struct Lines {
    text: String,
    /// From the page to the space of the last glyph, and that glyph's width.
    last_glyph: Option<(Affine, f64)>,
    /// From the page to the space of the last run's first glyph, and that run's character codes.
    last_run: Option<(Affine, Vec<u32>)>,
    /// For each open span, the text that stands for its glyphs, if it has any.
    spans: Vec<Option<String>>,
    draws_spaces: bool,
    glyphs: usize,
    unmapped: usize,
}

impl Lines {
    /// Most glyphs are shapes that the font gives no character for.
    pub fn is_unmapped(&self) -> bool {
        self.unmapped * 2 > self.glyphs
    }

    pub fn text(&self) -> &str {
        if self.is_unmapped() { "" } else { &self.text }
    }

    fn separate(&mut self, place: Affine, vertical: bool) {
        let Some((to_last, width)) = self.last_glyph else { return };
        let relative = to_last * place;
        let Point { x, y } = relative * Point::ZERO;
        let (along, across, width) = if vertical { (-y, x, EM) } else { (x, y, width) };
        let separator = match along - width {
            _ if across.abs() > LINE_STEP => '\n',
            gap if gap > COLUMN_GAP => '\t',
            gap if gap > NARROW_COLUMN_GAP && self.draws_spaces && !self.text.ends_with(' ') => '\t',
            gap if gap > WORD_GAP || along < -EM => ' ',
            // Smaller and higher: 10² must not read as 102.
            _ if !vertical && across > RAISED && relative.determinant() < 0.8 => return self.text.push('^'),
            _ => return,
        };
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push(separator);
    }

    fn add(&mut self, glyph: &Glyph<'_>) {
        self.glyphs += 1;
        let text = match (self.spans.iter_mut().flatten().next(), glyph.as_unicode()) {
            (Some(actual), _) => std::mem::take(actual),
            (None, Some(BfString::String(text))) => text,
            (None, Some(BfString::Char(letter))) if letter != '\0' => letter.into(),
            (None, _) => {
                self.unmapped += 1;
                char::REPLACEMENT_CHARACTER.into()
            }
        };
        self.draws_spaces |= text == " ";
        for letter in text.chars() {
            match letter {
                // Fonts map glyphs to radicals and ligatures that look right, but that no search would match.
                '\u{2e80}'..='\u{2fdf}' | '\u{f900}'..='\u{fb06}' => self.text.extend(letter.nfkc()),
                _ => self.text.push(letter),
            }
        }
    }

    /// Outlined text and imitation bold draw a run twice in one place.
    fn repeats_last_run(&mut self, place: Affine, codes: Vec<u32>) -> bool {
        let repeats = self.last_run.as_ref().is_some_and(|(to_last, last_codes)| {
            *last_codes == codes && (*to_last * (place * Point::ZERO)).to_vec2().hypot() < OVERPRINT
        });
        self.last_run = Some((place.inverse(), codes));
        repeats
    }
}

impl Device<'_> for Lines {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        let Some(first) = run.glyphs().first() else { return };
        let codes = run.glyphs().iter().map(|glyph| glyph.char_code()).collect();
        if self.repeats_last_run(props.transform * first.transform(), codes) {
            return;
        }
        for glyph in run.glyphs() {
            let place = props.transform * glyph.transform();
            self.separate(place, run.writing_mode() == WritingMode::Vertical);
            self.add(glyph);
            let width = match &**glyph {
                Glyph::Outline(outline) => outline.advance_width(),
                Glyph::Type3(drawn) => drawn.advance_width(),
            };
            self.last_glyph = Some((place.inverse(), width.map_or(EM, f64::from)));
        }
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let actual = properties.and_then(|properties| properties.get::<object::String<'_>>("ActualText"));
        self.spans.push(actual.and_then(|actual| {
            let mut text = String::new();
            plain::decode(actual.as_bytes()).read_to_string(&mut text).ok().map(|_| text)
        }));
    }

    fn end_marked_content(&mut self) {
        self.spans.pop();
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {}
    fn push_clip_path(&mut self, _: &ClipPath) {}
    fn pop_clip(&mut self) {}
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode, _: bool, _: bool) {}
    fn pop_transparency_group(&mut self) {}
}
