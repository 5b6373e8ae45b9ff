//! The decoder that Llama, Qwen2 and Qwen3 share. Qwen2 adds biases and Qwen3 adds norms, as their weights show.
//!
//! candle-transformers has these among a hundred other models, but can't rewind a cache to reuse a prompt's start.

use std::collections::HashMap;
use std::path::PathBuf;

use candle_core::{DType, Device, Error, Module, Result, Tensor};
use candle_nn::Linear;
use candle_nn::ops::{rms_norm, softmax_last_dim};
use candle_nn::rotary_emb::rope;

use super::config::Config;

const CPU: &Device = &Device::Cpu;

pub struct Transformer {
    config: Config,
    embeddings: Tensor,
    layers: Vec<Layer>,
    norm: Tensor,
    output: Linear,
    cos: Tensor,
    sin: Tensor,
    /// The tokens whose keys and values the layers hold.
    seen: Vec<u32>,
}

struct Layer {
    attention_norm: Tensor,
    query: Linear,
    key: Linear,
    value: Linear,
    query_norm: Option<Tensor>,
    key_norm: Option<Tensor>,
    attention_out: Linear,
    mlp_norm: Tensor,
    gate: Linear,
    up: Linear,
    down: Linear,
    /// Both are (key-value heads, capacity, head size).
    keys: Tensor,
    values: Tensor,
}

/// Where a run of tokens sits in the sequence.
struct Span {
    start: usize,
    length: usize,
    cos: Tensor,
    sin: Tensor,
    /// Hides later tokens from earlier ones. A lone token needs none.
    mask: Option<Tensor>,
}

impl Transformer {
    pub fn load(config: Config, files: &[PathBuf], capacity: usize) -> Result<Self> {
        let mut weights = Weights(HashMap::new());
        for file in files {
            weights.0.extend(candle_core::safetensors::load(file, CPU)?);
        }
        let embeddings = weights.take("model.embed_tokens.weight")?;
        let output = weights.optional("lm_head.weight")?.unwrap_or_else(|| embeddings.clone());
        let layers = (0..config.layers).map(|index| Layer::load(&mut weights, index, &config, capacity));
        let layers = layers.collect::<Result<_>>()?;

        let frequencies = Tensor::new(config.rotary_frequencies.as_slice(), CPU)?;
        let angles = Tensor::arange(0.0, capacity as f64, CPU)?.unsqueeze(1)?.broadcast_mul(&frequencies)?;
        Ok(Self {
            config,
            embeddings,
            layers,
            norm: weights.take("model.norm.weight")?,
            output: Linear::new(output, None),
            cos: angles.cos()?.to_dtype(DType::F32)?,
            sin: angles.sin()?.to_dtype(DType::F32)?,
            seen: Vec::new(),
        })
    }

    /// Forgets all but the start that it shares with `prompt`, and returns the rest, which is never empty.
    pub fn rewind_for<'a>(&mut self, prompt: &'a [u32]) -> &'a [u32] {
        let shared = self.seen.iter().zip(prompt).take_while(|(seen, new)| seen == new).count();
        self.seen.truncate(shared.min(prompt.len().saturating_sub(1)));
        &prompt[self.seen.len()..]
    }

    /// Reads more tokens, and returns the logits of the one that follows.
    pub fn read(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let span = self.span(tokens.len())?;
        let mut hidden = self.embeddings.index_select(&Tensor::new(tokens, CPU)?, 0)?;
        for layer in &self.layers {
            hidden = (&hidden + layer.attend(&hidden, &span, &self.config)?)?;
            hidden = (&hidden + layer.feed_forward(&hidden, &self.config)?)?;
        }
        self.seen.extend(tokens);
        let last = rms_norm(&hidden.narrow(0, span.length - 1, 1)?, &self.norm, self.config.norm_epsilon)?;
        self.output.forward(&last)?.squeeze(0)?.to_vec1()
    }

    fn span(&self, length: usize) -> Result<Span> {
        let start = self.seen.len();
        let end = start + length;
        let mask = (length > 1).then(|| {
            let mut mask = vec![0.0; length * end];
            for (row, scores) in mask.chunks_mut(end).enumerate() {
                scores[start + row + 1..].fill(f32::NEG_INFINITY);
            }
            Tensor::from_vec(mask, (length, end), CPU)
        });
        let (cos, sin) = (self.cos.narrow(0, start, length)?, self.sin.narrow(0, start, length)?);
        Ok(Span { start, length, cos, sin, mask: mask.transpose()? })
    }
}

impl Layer {
    fn load(weights: &mut Weights, index: usize, config: &Config, capacity: usize) -> Result<Self> {
        let name = |part: &str| format!("model.layers.{index}.{part}");
        let cache = || Tensor::zeros((config.key_value_heads, capacity, config.head_size), DType::F32, CPU);
        Ok(Self {
            attention_norm: weights.take(&name("input_layernorm.weight"))?,
            query: weights.linear(&name("self_attn.q_proj"))?,
            key: weights.linear(&name("self_attn.k_proj"))?,
            value: weights.linear(&name("self_attn.v_proj"))?,
            query_norm: weights.optional(&name("self_attn.q_norm.weight"))?,
            key_norm: weights.optional(&name("self_attn.k_norm.weight"))?,
            attention_out: weights.linear(&name("self_attn.o_proj"))?,
            mlp_norm: weights.take(&name("post_attention_layernorm.weight"))?,
            gate: weights.linear(&name("mlp.gate_proj"))?,
            up: weights.linear(&name("mlp.up_proj"))?,
            down: weights.linear(&name("mlp.down_proj"))?,
            keys: cache()?,
            values: cache()?,
        })
    }

    fn attend(&self, hidden: &Tensor, span: &Span, config: &Config) -> Result<Tensor> {
        let Config { heads, key_value_heads, head_size, norm_epsilon, .. } = *config;
        let (length, end) = (span.length, span.start + span.length);
        let input = rms_norm(hidden, &self.attention_norm, norm_epsilon)?;
        let by_head = |projection: &Linear| {
            projection.forward(&input)?.reshape((length, (), head_size))?.transpose(0, 1)?.contiguous()
        };
        let position = |heads: Tensor, norm: &Option<Tensor>| {
            let heads = match norm {
                Some(norm) => rms_norm(&heads, norm, norm_epsilon)?,
                None => heads,
            };
            rope(&heads.unsqueeze(0)?, &span.cos, &span.sin)?.squeeze(0)
        };

        self.keys.slice_set(&position(by_head(&self.key)?, &self.key_norm)?, 1, span.start)?;
        self.values.slice_set(&by_head(&self.value)?, 1, span.start)?;
        let queries = (position(by_head(&self.query)?, &self.query_norm)? / (head_size as f64).sqrt())?;

        // Stacking the queries that share a key-value head saves copying the cache for each of them.
        let queries = queries.reshape((key_value_heads, (), head_size))?;
        let mut scores = queries.matmul(&self.keys.narrow(1, 0, end)?.t()?)?;
        if let Some(mask) = &span.mask {
            scores = scores.reshape((heads, length, end))?.broadcast_add(mask)?.reshape(scores.shape())?;
        }
        let mixed = softmax_last_dim(&scores)?.matmul(&self.values.narrow(1, 0, end)?)?;
        self.attention_out.forward(&mixed.reshape((heads, length, head_size))?.transpose(0, 1)?.reshape((length, ()))?)
    }

    fn feed_forward(&self, hidden: &Tensor, config: &Config) -> Result<Tensor> {
        let input = rms_norm(hidden, &self.mlp_norm, config.norm_epsilon)?;
        self.down.forward(&(self.gate.forward(&input)?.silu()? * self.up.forward(&input)?)?)
    }
}

/// Widens each tensor as it is taken, so that the model is never held twice.
struct Weights(HashMap<String, Tensor>);

impl Weights {
    fn optional(&mut self, name: &str) -> Result<Option<Tensor>> {
        self.0.remove(name).map(|tensor| tensor.to_dtype(DType::F32)).transpose()
    }

    fn take(&mut self, name: &str) -> Result<Tensor> {
        self.optional(name)?.ok_or_else(|| Error::Msg(format!("its weights have no {name}")))
    }

    fn linear(&mut self, name: &str) -> Result<Linear> {
        Ok(Linear::new(self.take(&format!("{name}.weight"))?, self.optional(&format!("{name}.bias"))?))
    }
}
