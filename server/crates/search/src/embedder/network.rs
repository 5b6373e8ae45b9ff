//! Runs a model through fastembed, on tokens that we supply.
//!
//! fastembed would load a whole tokenizer for each copy of the model, at hundreds of megabytes for a multilingual one.
//! It gets the ids written out as words instead, with a vocabulary of just those words.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use fastembed::{InitOptionsUserDefined, TextEmbedding, TokenizerFiles, UserDefinedEmbeddingModel};
use ort::environment::Environment;
use serde_json::json;
use tokenizers::models::wordlevel::WordLevel;

use super::source::Settings;
use crate::{Error, Result};

pub(super) struct Network(Mutex<TextEmbedding>);

impl Network {
    pub fn new(environment: &Environment, graph: &Path, settings: &Settings) -> Result<Self> {
        let tokenizer = json!({
            "pre_tokenizer": { "type": "WhitespaceSplit" },
            "model": { "type": "WordLevel", "vocab": {}, "unk_token": "" },
        });
        let files = TokenizerFiles {
            tokenizer_file: tokenizer.to_string().into(),
            config_file: "{}".into(),
            special_tokens_map_file: "{}".into(),
            tokenizer_config_file: json!({ "model_max_length": settings.window, "pad_token": "" }).to_string().into(),
        };
        let mut model = UserDefinedEmbeddingModel::new(fs::read(graph)?, files).with_pooling(settings.pooling.clone());
        model.output_key = settings.output.clone();
        // Weights beside the graph are mapped, so the word table costs only the rows that are read.
        let folder = fs::canonicalize(graph.parent().unwrap_or(graph))?;
        let options = InitOptionsUserDefined::new()
            .with_environment(environment.clone())
            .with_max_length(settings.window)
            .with_intra_threads(1)
            .with_session_config("session.model_external_initializers_file_folder_path", folder.to_string_lossy());
        Ok(Self(Mutex::new(TextEmbedding::try_new_from_user_defined(model, options).map_err(Error::model)?)))
    }

    /// One text at a time: in a batch, each would change how the others are quantised.
    pub fn embed(&self, ids: &[u32]) -> Result<Vec<f32>> {
        let words: Vec<String> = ids.iter().map(u32::to_string).collect();
        let text = words.join(" ");
        let vocabulary = WordLevel::builder().vocab(words.into_iter().zip(ids.iter().copied()).collect()).build();
        let mut model = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        model.tokenizer.with_model(vocabulary.map_err(Error::model)?);
        model.embed([text], None).map_err(Error::model)?.pop().ok_or_else(|| Error::model("it returned no vector"))
    }
}
