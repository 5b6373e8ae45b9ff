//! Turns messages and queries into vectors.

mod convert;
mod local;
mod network;
mod onnx;
mod pieces;
mod remote;
mod runtime;
mod source;
mod thesaurus;
mod unigram;
mod vocabulary;
mod weights;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use cothread_hub::Progress;
use tokio::runtime::Handle;

use crate::{Error, QueryVector, Result, Synonyms};
use local::Local;
pub use remote::Endpoint;
use remote::Remote;
use source::ModelFiles;

/// More text than the longest piece has room for.
const LONGEST_QUERY: usize = 4096;
const LONGEST_AUTHOR: usize = 64;
/// A name helps "what did Ada say about…", but would drown the meaning of a text that is not this many times as long.
const TEXT_PER_AUTHOR_TOKEN: usize = 4;

/// Texts with nothing in common. Some models give such texts a cosine near 0, and others 0.7.
const UNRELATED_QUERIES: [&str; 3] = ["tax return deadline", "how do whales sleep", "guitar chords"];
const UNRELATED_MESSAGES: [&str; 3] =
    ["The build fails on the second step.", "Add two eggs and stir well.", "Our train leaves from platform nine."];

/// Its methods block, so they must not be called from async code.
pub struct Embedder {
    name: String,
    model: Model,
    pub(crate) unrelated: f32,
}

enum Model {
    Local(Box<Local>),
    Remote(Remote),
}

impl Embedder {
    pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// `source` is a Hugging Face name, one of fastembed's models (such as `BGESmallENV15`), or a folder.
    ///
    /// A BERT model with safetensors weights is converted to 8 bits on first use. Any other needs an ONNX file.
    pub async fn load(source: &str, progress: impl Fn(Progress) + Send + Sync + 'static) -> Result<Self> {
        let files = ModelFiles::fetch(source, Arc::new(progress)).await?;
        let load = move || {
            let name = files.name()?;
            let local = Local::new(&files, &name)?;
            let queries = UNRELATED_QUERIES.map(|text| local.query(text)).into_iter().collect::<Result<Vec<_>>>()?;
            let messages =
                UNRELATED_MESSAGES.map(|text| local.passage(text)).into_iter().collect::<Result<Vec<_>>>()?;
            Ok(Self { name, model: Model::Local(Box::new(local)), unrelated: mean_cosine(&queries, &messages) })
        };
        tokio::task::spawn_blocking(load).await.map_err(Error::model)?
    }

    /// Fails unless the endpoint answers.
    pub async fn connect(endpoint: Endpoint) -> Result<Self> {
        let runtime = Handle::current();
        let connect = move || {
            let model = endpoint.model.clone();
            let remote = Remote::new(endpoint, runtime)?;
            let vectors = remote.texts(&[UNRELATED_QUERIES, UNRELATED_MESSAGES].concat())?;
            let (queries, messages) = vectors.split_at(UNRELATED_QUERIES.len());
            let name = format!("{model}@remote-{}", vectors[0].len());
            Ok(Self { name, model: Model::Remote(remote), unrelated: mean_cosine(queries, messages) })
        };
        tokio::task::spawn_blocking(connect).await.map_err(Error::model)?
    }

    /// Differs whenever vectors would not be comparable.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Never waits behind [`Self::messages`].
    pub fn query(&self, text: &str) -> Result<QueryVector> {
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY)];
        let (values, is_opaque) = match &self.model {
            Model::Local(local) => (local.query(text)?, local.is_opaque(text)?),
            Model::Remote(remote) => (remote.query(text)?, false),
        };
        let mut vector = QueryVector::new(&values);
        (vector.unrelated, vector.is_opaque) = (self.unrelated, is_opaque);
        Ok(vector)
    }

    /// Only a local BERT model with a SentencePiece vocabulary, such as the default, knows any.
    pub fn synonyms(&self, text: &str) -> Synonyms {
        let Model::Local(local) = &self.model else { return Synonyms::default() };
        let synonyms = local.synonyms(&text[..text.floor_char_boundary(LONGEST_QUERY)]);
        synonyms.inspect_err(|error| tracing::warn!("a search went without synonyms. {error}")).unwrap_or_default()
    }

    /// How many messages it pays to give [`Self::messages`] together.
    pub fn messages_at_once(&self) -> usize {
        if matches!(self.model, Model::Local(_)) { 1 } else { 32 }
    }

    /// For each author and text, the vectors of overlapping pieces, for [`Index::put_vectors`](crate::Index::put_vectors).
    /// A text too long for 32 pieces gets 32 spread over its length. A local model computes on the calling thread alone.
    ///
    /// A message that can't be embedded gets `None`, so that it holds up no other. After an error, try again later.
    pub fn messages(&self, messages: &[(&str, &str)]) -> Result<Vec<Option<Vec<u8>>>> {
        let messages = messages.iter().map(|(name, text)| (&name[..name.floor_char_boundary(LONGEST_AUTHOR)], *text));
        let messages: Vec<_> = messages.collect();
        let passed_over = |error: &Error| tracing::warn!("a message could not be embedded. {error}");
        let remote = match &self.model {
            Model::Remote(remote) => remote,
            Model::Local(local) => {
                let embed = |(author, text)| local.message(author, text).inspect_err(passed_over).ok();
                return Ok(messages.into_iter().map(embed).collect());
            }
        };
        match remote.messages(&messages) {
            Err(Error::Refused(_)) => {}
            outcome => return Ok(outcome?.into_iter().map(Some).collect()),
        }
        // Some services refuse everything in this way, as when a key has run out.
        remote.texts(&UNRELATED_MESSAGES)?;
        let alone = |message| match remote.messages(&[message]) {
            Err(error @ Error::Refused(_)) => {
                passed_over(&error);
                Ok(None)
            }
            outcome => Ok(outcome?.pop()),
        };
        messages.into_iter().map(alone).collect()
    }
}

fn mean_cosine(queries: &[Vec<f32>], messages: &[Vec<f32>]) -> f32 {
    let pairs = queries.iter().flat_map(|query| messages.iter().map(move |message| (query, message)));
    let total: f32 = pairs.map(|(query, message)| QueryVector::new(query).likeness(&QueryVector::new(message))).sum();
    (total / (queries.len() * messages.len()) as f32).clamp(0.0, 0.95)
}

/// Makes a file unless it exists. Neither a crash nor a second process can leave half of one.
fn write_once(path: &Path, write: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    if path.is_file() {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let lock = File::create(folder.join(".lock"))?;
    lock.lock()?;
    if !path.is_file() {
        let partial = path.with_added_extension("partial");
        let file = File::create(&partial)?;
        let mut writer = BufWriter::new(&file);
        write(&mut writer)?;
        writer.flush()?;
        file.sync_all()?;
        fs::rename(partial, path)?;
    }
    Ok(())
}
