//! Search by meaning: vectors as the database stores them, and the nearest ones to a query.

mod packed;
mod signs;
mod store;

pub(crate) use packed::unpack;
pub use packed::{message_vector, pack_vectors};
pub(crate) use signs::{Signs, bits};
pub(crate) use store::{Sieve, VectorStore};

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

    pub(crate) fn on_scale_of(self, embedder: &crate::Embedder) -> Self {
        Self { unrelated: embedder.unrelated, ..self }
    }

    pub(crate) fn likeness(&self, other: &Self) -> f32 {
        self.similarity(self.values.iter().zip(&other.values).map(|(a, b)| a * b).sum())
    }

    /// The direction that vectors share, however long each is. `None` if there are none.
    fn mean(vectors: impl Iterator<Item = Vec<f32>>) -> Option<Self> {
        let add = |mut sum: Vec<f32>, other: Vec<f32>| {
            sum.iter_mut().zip(other).for_each(|(sum, value)| *sum += value);
            sum
        };
        vectors.map(|values| Self::new(&values).values).reduce(add).map(|sum| Self::new(&sum))
    }

    /// Puts every model on one scale: 0 for unrelated texts, 1 for the same.
    fn similarity(&self, cosine: f32) -> f32 {
        (cosine - self.unrelated) / (1.0 - self.unrelated)
    }
}
