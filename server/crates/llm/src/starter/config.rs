//! A model's `config.json`, and whether it describes something that `transformer` can run.

use std::f64::consts::TAU;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::files::{CONFIG, read_json};
use super::unusable;
use crate::Failure;

const MODEL_TYPES: [&str; 3] = ["llama", "qwen2", "qwen3"];
const DEFAULT_ROPE_THETA: f64 = 10_000.0;

#[derive(Deserialize)]
struct Sizes {
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: std::num::NonZeroUsize,
    num_key_value_heads: Option<usize>,
    head_dim: Option<usize>,
    max_position_embeddings: usize,
    rms_norm_eps: f32,
}

pub struct Config {
    pub layers: usize,
    pub heads: usize,
    pub key_value_heads: usize,
    pub head_size: usize,
    pub positions: usize,
    pub norm_epsilon: f32,
    /// How far each pair of a head's values turns from one position to the next, in radians.
    pub rotary_frequencies: Vec<f64>,
    /// A token's id or a list of them.
    pub end_tokens: Value,
}

impl Config {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let json: Value = read_json(folder, CONFIG)?;
        let model_type = json["model_type"].as_str().unwrap_or("unknown");
        if !MODEL_TYPES.contains(&model_type) {
            return Err(unusable(format!(
                "it is a {model_type} model, and only these kinds run here: {}. Serve it with Ollama or llama.cpp and \
                 add that as a provider",
                MODEL_TYPES.join(", ")
            )));
        }
        let unsupported = [
            (!json["quantization_config"].is_null(), "quantised weights"),
            (json["use_sliding_window"] == true, "sliding-window attention"),
            (json["hidden_act"].as_str().is_some_and(|name| name != "silu"), "an activation other than SiLU"),
        ];
        if let Some((_, feature)) = unsupported.iter().find(|(used, _)| *used) {
            return Err(unusable(format!("it has {feature}")));
        }

        let sizes = Sizes::deserialize(&json).map_err(|error| unusable(format!("{CONFIG}: {error}")))?;
        let heads = sizes.num_attention_heads.get();
        let head_size = sizes.head_dim.unwrap_or(sizes.hidden_size / heads);
        Ok(Self {
            layers: sizes.num_hidden_layers,
            heads,
            key_value_heads: sizes.num_key_value_heads.unwrap_or(heads),
            head_size,
            positions: sizes.max_position_embeddings,
            norm_epsilon: sizes.rms_norm_eps,
            rotary_frequencies: rotary_frequencies(&json, head_size)?,
            end_tokens: json["eos_token_id"].clone(),
        })
    }
}

fn rotary_frequencies(json: &Value, head_size: usize) -> Result<Vec<f64>, Failure> {
    // Transformers 5 gathered `rope_theta` and `rope_scaling` into `rope_parameters`.
    let rope = json.get("rope_parameters").filter(|it| !it.is_null()).unwrap_or(&json["rope_scaling"]);
    let theta = rope["rope_theta"].as_f64().or(json["rope_theta"].as_f64()).unwrap_or(DEFAULT_ROPE_THETA);
    let plain = (0..head_size / 2).map(|pair| theta.powf(-2.0 * pair as f64 / head_size as f64));
    let number = |name: &str| rope[name].as_f64().ok_or_else(|| unusable(format!("its rope scaling has no {name}")));

    match rope["rope_type"].as_str().or(rope["type"].as_str()) {
        // Dynamic scaling starts only beyond the model's own window.
        None | Some("default" | "dynamic") => Ok(plain.collect()),
        Some("linear") => number("factor").map(|factor| plain.map(|frequency| frequency / factor).collect()),
        Some("llama3") => {
            let (factor, low, high) = (number("factor")?, number("low_freq_factor")?, number("high_freq_factor")?);
            let trained_window = number("original_max_position_embeddings")?;
            let scale = |frequency: f64| {
                let kept = ((trained_window * frequency / TAU - low) / (high - low)).clamp(0.0, 1.0);
                frequency * (kept + (1.0 - kept) / factor)
            };
            Ok(plain.map(scale).collect())
        }
        Some(other) => Err(unusable(format!("it has {other} rope scaling"))),
    }
}
