//! Turns messages and queries into vectors.

mod convert;
mod network;
mod onnx;
mod pieces;
mod runtime;
mod source;
mod unigram;
mod vocabulary;
mod weights;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use cothread_hub::Progress;

use crate::{Error, QueryVector, Result, pack_vectors};
use network::Network;
use source::ModelFiles;
use vocabulary::Vocabulary;

/// More text than the longest piece has room for.
const LONGEST_QUERY: usize = 4096;
const LONGEST_AUTHOR: usize = 64;
const TEXT_PER_AUTHOR_TOKEN: usize = 4;

/// Texts with nothing in common. Some models give such texts a cosine near 0, and others 0.7.
const UNRELATED_QUERIES: [&str; 3] = ["tax return deadline", "how do whales sleep", "guitar chords"];
const UNRELATED_MESSAGES: [&str; 3] =
    ["The build fails on the second step.", "Add two eggs and stir well.", "Our train leaves from platform nine."];

pub struct Embedder {
    name: String,
    vocabulary: Vocabulary,
    /// Two copies, so that a query never waits for a background thread.
    for_queries: Network,
    for_messages: Network,
    query_prompt: String,
    message_prompt: String,
    /// How many tokens the model reads at once.
    window: usize,
    unrelated: f32,
}

impl Embedder {
    pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";

    /// `source` is a Hugging Face name, one of fastembed's models (such as `BGESmallENV15`), or a folder.
    ///
    /// A BERT model with safetensors weights is converted to 8 bits on first use. Any other needs an ONNX file.
    pub async fn load(source: &str, progress: impl Fn(Progress) + Send + Sync + 'static) -> Result<Embedder> {
        let files = ModelFiles::fetch(source, Arc::new(progress)).await?;
        tokio::task::spawn_blocking(move || Self::from_files(&files)).await.map_err(Error::model)?
    }

    fn from_files(files: &ModelFiles) -> Result<Self> {
        let environment = runtime::environment()?;
        let name = files.name()?;
        let graph = files.graph(&name)?;
        let settings = files.settings()?;
        let mut embedder = Self {
            name,
            vocabulary: Vocabulary::read(&files.tokenizer())?,
            for_queries: Network::new(&environment, &graph, &settings)?,
            for_messages: Network::new(&environment, &graph, &settings)?,
            query_prompt: settings.query_prompt,
            message_prompt: settings.message_prompt,
            window: settings.window,
            unrelated: 0.0,
        };
        embedder.unrelated = embedder.unrelated_cosine()?;
        Ok(embedder)
    }

    /// Differs whenever vectors would not be comparable.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Blocks, but never behind [`Self::message`].
    pub fn query(&self, text: &str) -> Result<QueryVector> {
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY)];
        let mut vector = QueryVector::new(&self.embed_start(&self.query_prompt, text)?);
        vector.unrelated = self.unrelated;
        vector.is_opaque = self.is_opaque(text)?;
        Ok(vector)
    }

    /// Returns the vectors of overlapping pieces of the text, for [`Index::put_vectors`](crate::Index::put_vectors).
    ///
    /// Blocks, and computes on the calling thread alone. A text too long for 32 pieces gets 32 spread over its length.
    pub fn message(&self, author: &str, text: &str) -> Result<Vec<u8>> {
        let author = &author[..author.floor_char_boundary(LONGEST_AUTHOR)];
        let mut heading = self.vocabulary.tokenize(&format!("{}{author}:", self.message_prompt))?.ids;
        heading.truncate(self.room() / 4);
        let pieces = pieces::split(text, self.room() - heading.len(), |text| self.vocabulary.tokenize(text))?;
        let unsigned = self.vocabulary.tokenize(&self.message_prompt)?.ids;
        let vectors = pieces.into_iter().map(|piece| {
            // A name helps "what did Ada say about…", but would drown the meaning of a short text.
            let drowns = heading.len().saturating_sub(unsigned.len()) * TEXT_PER_AUTHOR_TOKEN > piece.ids.len();
            let heading = if drowns { &unsigned } else { &heading };
            Ok((piece.range, self.for_messages.embed(&self.vocabulary.frame(&[heading, &piece.ids]))?))
        });
        Ok(pack_vectors(&vectors.collect::<Result<Vec<_>>>()?))
    }

    /// Whether the text falls into tokens of about a letter or two, as `ERR_CONN_42` and `zxqv` do. In other scripts,
    /// real words do too.
    fn is_opaque(&self, text: &str) -> Result<bool> {
        if !text.is_ascii() {
            return Ok(false);
        }
        let tokens = self.vocabulary.tokenize(text)?.ids.len();
        Ok(tokens >= 3 && text.bytes().filter(u8::is_ascii_alphabetic).count() < 2 * tokens)
    }

    fn room(&self) -> usize {
        self.window - self.vocabulary.frame_length()
    }

    fn embed_start(&self, prompt: &str, text: &str) -> Result<Vec<f32>> {
        let mut ids = self.vocabulary.tokenize(&format!("{prompt}{text}"))?.ids;
        ids.truncate(self.room());
        self.for_queries.embed(&self.vocabulary.frame(&[&ids]))
    }

    fn unrelated_cosine(&self) -> Result<f32> {
        let total = |prompt: &str, texts: [&str; 3]| {
            let vectors = texts.iter().map(|text| self.embed_start(prompt, text)).collect::<Result<Vec<_>>>()?;
            Ok::<Vec<f32>, Error>((0..vectors[0].len()).map(|at| vectors.iter().map(|it| it[at]).sum()).collect())
        };
        let queries = total(&self.query_prompt, UNRELATED_QUERIES)?;
        let messages = total(&self.message_prompt, UNRELATED_MESSAGES)?;
        let pairs = (UNRELATED_QUERIES.len() * UNRELATED_MESSAGES.len()) as f32;
        Ok((queries.iter().zip(&messages).map(|(a, b)| a * b).sum::<f32>() / pairs).clamp(0.0, 0.95))
    }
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
