//! Search by meaning: vectors as the database stores them, and the nearest ones to a query.

mod packed;
mod store;

pub use packed::pack_vectors;
pub(crate) use packed::unpack;
pub(crate) use store::VectorStore;

#[derive(Clone, Debug, PartialEq)]
pub struct QueryVector {
    /// Of unit length.
    values: Vec<f32>,
    /// The cosine that the model gives to texts that have nothing in common.
    pub(crate) unrelated: f32,
    /// The model knew no word of the query and had to spell it out.
    pub(crate) is_opaque: bool,
}

impl QueryVector {
    /// For a vector that does not come from an [`Embedder`](crate::Embedder).
    pub fn new(values: &[f32]) -> Self {
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        Self { values: values.iter().map(|value| value / length).collect(), unrelated: 0.0, is_opaque: false }
    }

    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// Puts every model on one scale: 0 for unrelated texts, 1 for the same.
    fn similarity(&self, cosine: f32) -> f32 {
        (cosine - self.unrelated) / (1.0 - self.unrelated)
    }
}
