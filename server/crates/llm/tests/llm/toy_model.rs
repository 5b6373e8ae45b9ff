//! Writes tiny models whose tokens are single bytes, plus one marker that ends a turn.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use serde_json::{Value, json};

pub const END_MARKER: &str = "<|end|>";
pub const END: usize = 256;
pub const POSITIONS: usize = 400;
const VOCABULARY: usize = 257;
const HIDDEN: usize = 260;
const CPU: &Device = &Device::Cpu;

/// Every prompt ends in a colon.
const TEMPLATE: &str = "{% for message in messages %}\n\
    {{ message.role[0] }}{{ message.content.strip() }}{{ eos_token }}{% endfor %}:";

/// A model that follows the colon with `script`, whose tokens must each have one successor.
pub fn write_scripted(folder: &Path, script: &[usize]) {
    let mut successors = vec![0f32; VOCABULARY * HIDDEN];
    for pair in [&[usize::from(b':')], script].concat().windows(2) {
        successors[pair[1] * HIDDEN + pair[0]] = 1.0;
    }
    let mut weights = weights("llama", |shape| Tensor::zeros(shape, DType::F32, CPU).unwrap());
    let one_hot = Tensor::eye(HIDDEN, DType::F32, CPU).unwrap().narrow(0, 0, VOCABULARY).unwrap();
    weights.insert("model.embed_tokens.weight".into(), one_hot);
    weights.insert("lm_head.weight".into(), Tensor::from_vec(successors, (VOCABULARY, HIDDEN), CPU).unwrap());
    write(folder, "llama", weights);
}

/// A model whose reply is nonsense that depends on the whole prompt.
pub fn write_scrambled(folder: &Path, model_type: &str) {
    let mut drawn = 0f64;
    let noise = |shape: &[usize]| {
        let mut draw = || {
            drawn += 1.0;
            (drawn * drawn).sin() as f32 * 0.3
        };
        Tensor::from_vec((0..shape.iter().product()).map(|_| draw()).collect(), shape, CPU).unwrap()
    };
    write(folder, model_type, weights(model_type, noise));
}

fn weights(model_type: &str, mut fill: impl FnMut(&[usize]) -> Tensor) -> HashMap<String, Tensor> {
    let ones = |size| Tensor::ones(size, DType::F32, CPU).unwrap();
    let mut weights = HashMap::from([
        ("model.embed_tokens.weight".to_owned(), fill(&[VOCABULARY, HIDDEN])),
        ("model.norm.weight".to_owned(), ones(HIDDEN)),
    ]);
    for layer in 0..2 {
        let mut add = |name: &str, tensor| weights.insert(format!("model.layers.{layer}.{name}"), tensor);
        for (name, rows) in [("q", 32), ("k", 16), ("v", 16)] {
            add(&format!("self_attn.{name}_proj.weight"), fill(&[rows, HIDDEN]));
            match model_type {
                "qwen2" => add(&format!("self_attn.{name}_proj.bias"), fill(&[rows])),
                "qwen3" if name != "v" => add(&format!("self_attn.{name}_norm.weight"), ones(8)),
                _ => None,
            };
        }
        add("self_attn.o_proj.weight", fill(&[HIDDEN, 32]));
        add("mlp.gate_proj.weight", fill(&[16, HIDDEN]));
        add("mlp.up_proj.weight", fill(&[16, HIDDEN]));
        add("mlp.down_proj.weight", fill(&[HIDDEN, 16]));
        add("input_layernorm.weight", ones(HIDDEN));
        add("post_attention_layernorm.weight", ones(HIDDEN));
    }
    weights
}

fn write(folder: &Path, model_type: &str, weights: HashMap<String, Tensor>) {
    fs::create_dir_all(folder).unwrap();
    let save = |file: &str, json: Value| fs::write(folder.join(file), json.to_string()).unwrap();
    let config = json!({"model_type": model_type, "hidden_size": HIDDEN, "num_hidden_layers": 2, "head_dim": 8,
        "num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": POSITIONS, "rms_norm_eps": 1e-6});
    save("config.json", config);
    save("tokenizer_config.json", json!({"eos_token": {"content": END_MARKER}, "chat_template": TEMPLATE}));

    let mut vocabulary: HashMap<_, _> = (0..256).map(|byte| (format!("<0x{byte:02X}>"), byte)).collect();
    vocabulary.insert(END_MARKER.into(), END);
    let end = json!({"id": END, "content": END_MARKER, "special": true,
        "single_word": false, "lstrip": false, "rstrip": false, "normalized": false});
    let tokenizer = json!({"added_tokens": [end], "decoder": {"type": "ByteFallback"},
        "model": {"type": "BPE", "byte_fallback": true, "vocab": vocabulary, "merges": []}});
    save("tokenizer.json", tokenizer);

    let shard_of = |name: &str| format!("part-{}.safetensors", u8::from(name.contains("mlp")));
    let index: HashMap<_, _> = weights.keys().map(|name| (name, shard_of(name))).collect();
    save("model.safetensors.index.json", json!({"weight_map": index}));
    let mut shards: HashMap<String, HashMap<String, Tensor>> = HashMap::new();
    for (name, tensor) in weights {
        shards.entry(shard_of(&name)).or_default().insert(name, tensor);
    }
    for (file, tensors) in shards {
        candle_core::safetensors::save(&tensors, folder.join(file)).unwrap();
    }
}
