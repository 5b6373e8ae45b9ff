//! Gets a model's files, settings first, so that a model that can't run is refused before its weights are downloaded.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use cothread_hub::Progress;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::config::Config;
use super::unusable;
use crate::Failure;

pub const CONFIG: &str = "config.json";
pub const GENERATION_CONFIG: &str = "generation_config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
pub const CHAT_TEMPLATE: &str = "chat_template.jinja";
const SHARD_INDEX: &str = "model.safetensors.index.json";
const UNSHARDED: &str = "model.safetensors";

#[derive(Clone, PartialEq)]
pub struct ModelFiles {
    pub folder: PathBuf,
    pub weights: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct ShardIndex {
    weight_map: HashMap<String, String>,
}

impl ModelFiles {
    pub async fn fetch(source: &str, progress: impl Fn(Progress) + Send + Sync + 'static) -> Result<Self, Failure> {
        let optional = [GENERATION_CONFIG, CHAT_TEMPLATE, SHARD_INDEX];
        let folder = cothread_hub::fetch(source, &[CONFIG, TOKENIZER_CONFIG], &optional, |_| ()).await;
        let folder = folder.map_err(unavailable)?;
        Config::read(&folder)?;

        let shards: BTreeSet<String> = match read_optional_json::<ShardIndex>(&folder, SHARD_INDEX)? {
            Some(index) => index.weight_map.into_values().collect(),
            None => [UNSHARDED.to_owned()].into(),
        };
        let large: Vec<&str> = shards.iter().map(String::as_str).chain([TOKENIZER]).collect();
        let folder = cothread_hub::fetch(source, &large, &[], progress).await.map_err(unavailable)?;
        Ok(Self { weights: shards.iter().map(|shard| folder.join(shard)).collect(), folder })
    }
}

fn unavailable(error: cothread_hub::Error) -> Failure {
    Failure::lasting(format!(
        "{error} Retry once that is put right, point the starter model at a folder that holds it, or add a provider."
    ))
}

pub fn read_json<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<T, Failure> {
    let bytes = std::fs::read(folder.join(file)).map_err(|error| unusable(format!("{file}: {error}")))?;
    serde_json::from_slice(&bytes).map_err(|error| unusable(format!("{file}: {error}")))
}

pub fn read_optional_json<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<Option<T>, Failure> {
    folder.join(file).exists().then(|| read_json(folder, file)).transpose()
}
