//! Cuts a message into pieces that fit the model.

use std::ops::Range;

use super::vocabulary::Tokens;
use crate::Result;

const MOST_PIECES: usize = 32;
/// Of a text longer than this many bytes for each piece, only that much is even tokenised.
const BYTES_PER_PIECE: usize = 2048;

pub(super) struct Piece {
    /// Bytes in the text.
    pub range: Range<usize>,
    pub ids: Vec<u32>,
}

/// Gives pieces of at most `room` tokens, evenly spread from the text's start to its end.
pub(super) fn split(text: &str, room: usize, tokenize: impl Fn(&str) -> Result<Tokens>) -> Result<Vec<Piece>> {
    if text.len() <= MOST_PIECES * BYTES_PER_PIECE {
        let tokens = tokenize(text)?;
        return Ok(windows(tokens.ids.len(), room).filter_map(|window| piece(&tokens, window, 0)).collect());
    }
    let mut pieces = Vec::new();
    for (number, bytes) in spread(text.len(), BYTES_PER_PIECE, MOST_PIECES).enumerate() {
        let start = text.floor_char_boundary(bytes.start);
        let tokens = tokenize(&text[start..text.floor_char_boundary(bytes.end)])?;
        let length = tokens.ids.len().min(room);
        let skipped = (tokens.ids.len() - length) * number / (MOST_PIECES - 1);
        pieces.extend(piece(&tokens, skipped..skipped + length, start));
    }
    Ok(pieces)
}

/// Windows of one size that overlap by a fifth of the room, so that a sentence is whole in at least one.
fn windows(length: usize, room: usize) -> impl Iterator<Item = Range<usize>> {
    let overlap = room / 5;
    let count = length.saturating_sub(overlap).div_ceil(room - overlap).clamp(1, MOST_PIECES);
    spread(length, (length + (count - 1) * overlap).div_ceil(count).min(room), count)
}

fn spread(length: usize, size: usize, count: usize) -> impl Iterator<Item = Range<usize>> {
    (0..count).map(move |number| (length - size) * number / (count - 1).max(1)).map(move |start| start..start + size)
}

fn piece(tokens: &Tokens, window: Range<usize>, offset: usize) -> Option<Piece> {
    let offsets = &tokens.offsets[window.clone()];
    Some(Piece { range: offset + offsets.first()?.0..offset + offsets.last()?.1, ids: tokens.ids[window].to_vec() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges(text: &str) -> Vec<Range<usize>> {
        let by_character = |text: &str| {
            let offsets = text.char_indices().map(|(at, character)| (at, at + character.len_utf8())).collect();
            Ok(Tokens { ids: text.chars().map(u32::from).collect(), offsets })
        };
        let pieces = split(text, 100, by_character).unwrap();
        assert!(pieces.iter().all(|piece| piece.ids.len() <= 100));
        pieces.into_iter().map(|piece| piece.range).collect()
    }

    #[test]
    fn pieces_overlap_and_cover_the_text() {
        assert!(ranges("").is_empty());
        for length in 1..=2580 {
            let ranges = ranges(&"a".repeat(length));
            assert_eq!((ranges[0].start, ranges[ranges.len() - 1].end), (0, length));
            assert_eq!(ranges.len() == 1, length <= 100);
            assert!(ranges.windows(2).all(|pair| pair[0].end >= pair[1].start + 20), "{ranges:?}");
        }
    }

    #[test]
    fn a_huge_text_is_sampled_from_start_to_end() {
        for text in ["数".repeat(10_000), "数".repeat(700_000)] {
            let ranges = ranges(&text);
            assert_eq!((ranges.len(), ranges[0].start, ranges[MOST_PIECES - 1].end), (MOST_PIECES, 0, text.len()));
        }
    }
}
