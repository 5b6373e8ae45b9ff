//! A model that runs in this process.

use super::network::Network;
use super::source::ModelFiles;
use super::thesaurus::Thesaurus;
use super::vocabulary::Vocabulary;
use super::{TEXT_PER_AUTHOR_TOKEN, pieces, runtime};
use crate::{Result, Synonyms, pack_vectors};

pub(super) struct Local {
    vocabulary: Vocabulary,
    thesaurus: Option<Thesaurus>,
    /// Two copies, so that a query never waits for a background thread.
    for_queries: Network,
    for_messages: Network,
    query_prompt: String,
    message_prompt: String,
    /// How many tokens the model reads at once.
    window: usize,
}

impl Local {
    pub fn new(files: &ModelFiles, name: &str) -> Result<Self> {
        let environment = runtime::environment()?;
        let graph = files.graph(name)?;
        let settings = files.settings()?;
        let vocabulary = Vocabulary::read(&files.tokenizer())?;
        let derived = cothread_hub::derived_dir().join(name);
        let thesaurus = files.safetensors().map(|weights| Thesaurus::load(&vocabulary, &weights, &derived));
        Ok(Self {
            thesaurus: thesaurus.transpose()?.flatten(),
            vocabulary,
            for_queries: Network::new(&environment, &graph, &settings)?,
            for_messages: Network::new(&environment, &graph, &settings)?,
            query_prompt: settings.query_prompt,
            message_prompt: settings.message_prompt,
            window: settings.window,
        })
    }

    pub fn query(&self, text: &str) -> Result<Vec<f32>> {
        self.embed_start(&self.query_prompt, text)
    }

    pub fn passage(&self, text: &str) -> Result<Vec<f32>> {
        self.embed_start(&self.message_prompt, text)
    }

    pub fn synonyms(&self, text: &str) -> Result<Synonyms> {
        let Some(thesaurus) = &self.thesaurus else { return Ok(Synonyms::default()) };
        thesaurus.synonyms(text, &self.vocabulary.tokenize(text)?)
    }

    pub fn message(&self, author: &str, text: &str) -> Result<Vec<u8>> {
        let mut heading = self.vocabulary.tokenize(&format!("{}{author}:", self.message_prompt))?.ids;
        heading.truncate(self.room() / 4);
        let pieces = pieces::split(text, self.room() - heading.len(), |text| self.vocabulary.tokenize(text))?;
        let unsigned = self.vocabulary.tokenize(&self.message_prompt)?.ids;
        let vectors = pieces.into_iter().map(|piece| {
            let drowns = heading.len().saturating_sub(unsigned.len()) * TEXT_PER_AUTHOR_TOKEN > piece.ids.len();
            let heading = if drowns || author.is_empty() { &unsigned } else { &heading };
            Ok((piece.range, self.for_messages.embed(&self.vocabulary.frame(&[heading, &piece.ids]))?))
        });
        Ok(pack_vectors(&vectors.collect::<Result<Vec<_>>>()?))
    }

    /// Whether the text falls into tokens of about a letter or two, as `ERR_CONN_42` and `zxqv` do. In other scripts,
    /// real words do too.
    pub fn is_opaque(&self, text: &str) -> Result<bool> {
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
}
