use std::fmt::Display;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The search index is in use by another process.")]
    Locked,
    #[error("The search index failed: {0}")]
    Index(#[from] tantivy::TantivyError),
    #[error("Search could not read or write a file: {0}.")]
    File(#[from] std::io::Error),
    #[error("The stored vectors are damaged or come from another version.")]
    DamagedVectors,
    #[error("The vector has {given} dimensions, but those in the index have {held}.")]
    Dimensions { given: usize, held: usize },
    #[error(transparent)]
    Download(#[from] cothread_hub::Error),
    #[error("ONNX Runtime could not be loaded: {0}. Set ORT_DYLIB_PATH to a library of version 1.24 or later.")]
    Runtime(String),
    #[error("The embedding model can't be used: {0}.")]
    Model(String),
    #[error("The embeddings endpoint failed: {0}.")]
    Service(String),
    #[error("The embeddings endpoint refused the request: {0}.")]
    Refused(String),
}

impl Error {
    pub(crate) fn model(cause: impl Display) -> Self {
        Self::Model(cause.to_string().trim_end_matches('.').to_owned())
    }
}
