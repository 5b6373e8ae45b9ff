//! A loaded model, and the making of one reply.

use std::time::Instant;

use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::config::Config;
use super::files::{GENERATION_CONFIG, ModelFiles, read_optional_json};
use super::prompt::PromptEncoder;
use super::transformer::Transformer;
use super::{Starter, sampling, unusable};
use crate::history::History;
use crate::think::{self, ThinkSplitter};
use crate::{Ending, Failure, Piece};

const LONGEST_REPLY: usize = 512;
const DEFAULT_TEMPERATURE: f64 = 0.4;
/// The prompt is read in runs, to bound memory and to notice a cancelled reply.
const TOKENS_PER_RUN: usize = 128;
/// Text that is longer than this for each token of the window isn't worth tokenizing.
const MOST_BYTES_PER_TOKEN: usize = 32;

/// Unbounded, so that a slow reader can't hold up the next reply; a reply's length bounds it.
pub type Reply = UnboundedSender<Result<Piece, Failure>>;

pub struct Model {
    pub files: ModelFiles,
    encoder: PromptEncoder,
    transformer: Transformer,
    end_tokens: Vec<u32>,
    /// The most tokens in a prompt and its reply together.
    capacity: usize,
}

impl Model {
    pub fn load(files: ModelFiles) -> Result<Self, Failure> {
        let started = Instant::now();
        let config = Config::read(&files.folder)?;
        let encoder = PromptEncoder::load(&files.folder)?;
        let generation: Value = read_optional_json(&files.folder, GENERATION_CONFIG)?.unwrap_or_default();
        let end_tokens = [&config.end_tokens, &generation["eos_token_id"]]
            .into_iter()
            .flat_map(|ids| ids.as_array().map_or(std::slice::from_ref(ids), Vec::as_slice))
            .filter_map(|id| id.as_u64()?.try_into().ok())
            .chain(encoder.end_token())
            .collect();
        let capacity = config.positions.min(Starter::WINDOW as usize + LONGEST_REPLY);
        let transformer = Transformer::load(config, &files.weights, capacity).map_err(unusable)?;
        tracing::info!(took = ?started.elapsed(), "loaded the starter model");
        Ok(Self { files, encoder, transformer, end_tokens, capacity })
    }

    /// Sends the reply's pieces, and stops early if nobody is listening.
    pub fn answer(&mut self, history: &History, temperature: Option<f64>, reply: &Reply) -> Result<(), Failure> {
        let window = self.capacity.min(Starter::WINDOW as usize);
        if history.named_messages().map(|(_, text)| text.len()).sum::<usize>() > window * MOST_BYTES_PER_TOKEN {
            return Err(Failure::overflow(window as u32));
        }
        let prompt = self.encoder.encode(history)?;
        if prompt.tokens.len() > window {
            return Err(Failure::overflow(window as u32));
        }

        let mut logits = Vec::new();
        for run in self.transformer.rewind_for(&prompt.tokens).chunks(TOKENS_PER_RUN) {
            if reply.is_closed() {
                return Ok(());
            }
            logits = self.transformer.read(run).map_err(unusable)?;
        }

        let (mut splitter, mut ready) = (ThinkSplitter::default(), Vec::new());
        let mut send = |piece| {
            splitter.push(piece, &mut ready);
            ready.drain(..).for_each(|piece| _ = reply.send(Ok(piece)));
        };
        if prompt.thinking {
            send(Piece::Text(think::OPEN.into()));
        }

        let temperature = temperature.unwrap_or(DEFAULT_TEMPERATURE) as f32;
        let longest = LONGEST_REPLY.min(self.capacity - prompt.tokens.len());
        let mut decoder = self.encoder.tokenizer.decode_stream(true);
        let mut tokens = Vec::new();
        let ending = loop {
            let token = sampling::pick(logits, &tokens, temperature, rand::random());
            let token = token.ok_or_else(|| unusable("its weights give no usable result"))?;
            if self.end_tokens.contains(&token) {
                break Ending::Complete;
            }
            tokens.push(token);
            // A token that ends inside a character gives no text until the next one.
            if let Some(text) = decoder.step(token).map_err(unusable)?.filter(|text| !text.is_empty()) {
                send(Piece::Text(text));
            }
            if tokens.len() >= longest || sampling::is_looping(&tokens) || reply.is_closed() {
                break Ending::Length;
            }
            logits = self.transformer.read(&[token]).map_err(unusable)?;
        };
        send(Piece::Usage { input: prompt.tokens.len() as u64, output: tokens.len() as u64 });
        send(Piece::End(ending));
        Ok(())
    }
}
