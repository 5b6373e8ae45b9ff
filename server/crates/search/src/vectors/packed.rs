//! A message's vectors as bytes.
//!
//! A version byte and the dimensions (u16), then for each piece its start and end in the text (u32) and a signed byte
//! for each dimension. Numbers are little-endian. Only a vector's direction matters, so its scale is not kept.

use std::ops::Range;

use super::QueryVector;
use crate::{Error, Result};

const VERSION: u8 = 1;

pub(crate) struct Piece<'a> {
    pub range: Range<u32>,
    pub values: &'a [u8],
}

/// Packs the vectors of a message's pieces, which must be of one length, for [`Index::put_vectors`].
///
/// [`Index::put_vectors`]: crate::Index::put_vectors
pub fn pack_vectors(pieces: &[(Range<usize>, Vec<f32>)]) -> Vec<u8> {
    let dimensions = pieces.first().map_or(0, |(_, values)| values.len());
    let mut bytes = vec![VERSION];
    bytes.extend((dimensions as u16).to_le_bytes());
    for (range, values) in pieces {
        bytes.extend([range.start, range.end].into_iter().flat_map(|offset| (offset as u32).to_le_bytes()));
        let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, value| value.abs().max(largest));
        bytes.extend(values.iter().map(|value| ((value / largest * 127.0).round() as i8).cast_unsigned()));
    }
    bytes
}

/// One vector of unit length for a whole message. `None` if the bytes hold none.
pub fn message_vector(bytes: &[u8]) -> Option<Vec<f32>> {
    let floats = |piece: Piece| piece.values.iter().map(|value| f32::from(value.cast_signed())).collect();
    QueryVector::mean(unpack(bytes).ok()?.into_iter().map(floats)).map(|mean| mean.values)
}

pub(crate) fn unpack(bytes: &[u8]) -> Result<Vec<Piece<'_>>> {
    let [VERSION, low, high, body @ ..] = bytes else { return Err(Error::DamagedVectors) };
    let dimensions = usize::from(u16::from_le_bytes([*low, *high]));
    let pieces = body.chunks(8 + dimensions).map(|piece| {
        let (start, rest) = piece.split_first_chunk()?;
        let (end, values) = rest.split_first_chunk()?;
        let range = u32::from_le_bytes(*start)..u32::from_le_bytes(*end);
        (dimensions > 0 && values.len() == dimensions).then_some(Piece { range, values })
    });
    pieces.collect::<Option<_>>().ok_or(Error::DamagedVectors)
}
