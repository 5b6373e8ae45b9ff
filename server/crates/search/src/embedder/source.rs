//! Finds a model's files, and reads how the model wants to be used.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use cothread_hub::Progress;
use fastembed::{EmbeddingModel, ModelInfo, OutputKey, Pooling, TextEmbedding};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::convert::{self, Bert};
use crate::{Error, Result};

/// Raise it when the same files would give other vectors, and every message is embedded again.
const METHOD: u8 = 1;
/// Longer pieces cost more for each token and blur what they say.
const LONGEST_WINDOW: u64 = 256;
const SHORTEST_WINDOW: u64 = 16;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const POOLING: &str = "1_Pooling/config.json";
const LIMITS: &str = "sentence_bert_config.json";
const PROMPTS: &str = "config_sentence_transformers.json";
const SAFETENSORS: &str = "model.safetensors";
const ONNX: [&str; 2] = ["onnx/model.onnx", "model.onnx"];

pub(super) struct ModelFiles {
    /// The last part of the source, for people to recognise.
    label: String,
    folder: PathBuf,
    weights: Weights,
    listing: Option<&'static ModelInfo<EmbeddingModel>>,
}

enum Weights {
    Safetensors(Bert),
    /// The graph, then any files that hold its tensors.
    Onnx(Vec<String>),
}

pub(super) struct Settings {
    pub window: usize,
    pub pooling: Pooling,
    pub output: Option<OutputKey>,
    pub query_prompt: String,
    pub message_prompt: String,
}

impl ModelFiles {
    pub async fn fetch(source: &str, progress: Arc<dyn Fn(Progress) + Send + Sync>) -> Result<Self> {
        let listing = fastembed_listing(source);
        let source = listing.map_or(source, |listing| &listing.model_code);
        let fetch = async |required: &[&str], optional: &[&str]| {
            let progress = progress.clone();
            cothread_hub::fetch(source, required, optional, move |step| progress(step)).await
        };
        let folder = fetch(&[CONFIG, TOKENIZER], &[POOLING, LIMITS, PROMPTS]).await?;
        let label = Path::new(source).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let with = |weights| Ok(Self { label, folder: folder.clone(), weights, listing });

        if let Some(listing) = listing {
            let files: Vec<_> = [&listing.model_file].into_iter().chain(&listing.additional_files).cloned().collect();
            fetch(&files.iter().map(String::as_str).collect::<Vec<_>>(), &[]).await?;
            return with(Weights::Onnx(files));
        }
        if let Some(bert) = Bert::from_config(read_json(&folder.join(CONFIG))?)
            && fetch(&[], &[SAFETENSORS]).await?.join(SAFETENSORS).is_file()
        {
            return with(Weights::Safetensors(bert));
        }
        for graph in ONNX {
            let files = [graph.to_owned(), format!("{graph}_data")];
            if fetch(&[], &[&files[0], &files[1]]).await?.join(graph).is_file() {
                return with(Weights::Onnx(files.into_iter().filter(|file| folder.join(file).is_file()).collect()));
            }
        }
        Err(Error::model(format!("{source} is not a BERT model with {SAFETENSORS}, and has no {}", ONNX.join(" or "))))
    }

    /// The label, and a digest of what decides the vectors.
    pub fn name(&self) -> Result<String> {
        let settings = self.settings()?;
        let mut digest = Sha256::new_with_prefix([METHOD]);
        digest.update(format!("{} {:?} {:?}", settings.window, settings.pooling, settings.message_prompt));
        let weights = match &self.weights {
            Weights::Safetensors(_) => vec![SAFETENSORS],
            Weights::Onnx(files) => files.iter().map(String::as_str).collect(),
        };
        for file in [CONFIG, TOKENIZER].into_iter().chain(weights) {
            digest.update(samples(&self.folder.join(file))?);
        }
        let digest: String = digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(format!("{}@{digest}", self.label))
    }

    /// The ONNX file to run, which is made now if need be.
    pub fn graph(&self, name: &str) -> Result<PathBuf> {
        let derived = cothread_hub::derived_dir().join(name);
        match &self.weights {
            Weights::Safetensors(bert) => convert::to_onnx(bert, &self.folder.join(SAFETENSORS), &derived),
            // ONNX Runtime won't follow a symbolic link to tensors, and the Hugging Face cache is made of them.
            Weights::Onnx(files) if files[1..].iter().any(|file| self.folder.join(file).is_symlink()) => {
                for file in files {
                    hard_link(&self.folder.join(file), &derived.join(file))?;
                }
                Ok(derived.join(&files[0]))
            }
            Weights::Onnx(files) => Ok(self.folder.join(&files[0])),
        }
    }

    pub fn safetensors(&self) -> Option<PathBuf> {
        matches!(self.weights, Weights::Safetensors(_)).then(|| self.folder.join(SAFETENSORS))
    }

    pub fn tokenizer(&self) -> PathBuf {
        self.folder.join(TOKENIZER)
    }

    pub fn settings(&self) -> Result<Settings> {
        let [config, pooling, limits, prompts] = [CONFIG, POOLING, LIMITS, PROMPTS].map(|file| self.folder.join(file));
        let lengths = [&read_json(&limits)?["max_seq_length"], &read_json(&config)?["max_position_embeddings"]]
            .map(|length| length.as_u64().unwrap_or(LONGEST_WINDOW));
        let takes_first_token = read_json(&pooling)?["pooling_mode_cls_token"] == true;
        let listed_pooling = self.listing.and_then(|listing| TextEmbedding::get_default_pooling_method(&listing.model));
        let prompts = &read_json(&prompts)?["prompts"];
        // The E5 family needs its prompts but does not declare them.
        let is_e5 = self.label.split('-').any(|part| part == "e5");
        let prompt = |names: &[&str]| {
            let declared = names.iter().find_map(|name| prompts[*name].as_str()).map(str::to_owned);
            declared.unwrap_or_else(|| if is_e5 { format!("{}: ", names[0]) } else { String::new() })
        };
        Ok(Settings {
            window: lengths[0].min(lengths[1]).clamp(SHORTEST_WINDOW, LONGEST_WINDOW) as usize,
            pooling: listed_pooling.unwrap_or(if takes_first_token { Pooling::Cls } else { Pooling::Mean }),
            output: self.listing.and_then(|listing| listing.output_key.clone()),
            query_prompt: prompt(&["query"]),
            message_prompt: prompt(&["passage", "document"]),
        })
    }
}

/// Finds a model by fastembed's name for it, or by the repository that fastembed takes it from.
fn fastembed_listing(source: &str) -> Option<&'static ModelInfo<EmbeddingModel>> {
    static LISTINGS: LazyLock<Vec<ModelInfo<EmbeddingModel>>> = LazyLock::new(TextEmbedding::list_supported_models);
    if Path::new(source).is_dir() {
        return None;
    }
    let named = source.parse::<EmbeddingModel>().ok();
    let is_meant = |listing: &&ModelInfo<_>| named.as_ref() == Some(&listing.model) || listing.model_code == source;
    // A repository can be listed twice; the plain model has the shorter file name.
    LISTINGS.iter().filter(is_meant).min_by_key(|listing| listing.model_file.len())
}

fn hard_link(original: &Path, link: &Path) -> io::Result<()> {
    fs::create_dir_all(link.parent().unwrap_or(link))?;
    match fs::hard_link(fs::canonicalize(original)?, link) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        outcome => outcome,
    }
}

/// A file that the model lacks reads as `null`.
fn read_json(path: &Path) -> Result<Value> {
    if !path.is_file() {
        return Ok(Value::Null);
    }
    serde_json::from_slice(&fs::read(path)?).map_err(|error| Error::model(format!("{}: {error}", path.display())))
}

/// A file's length and blocks from all over it. Training changes every weight, and reading them all would slow each start.
fn samples(path: &Path) -> io::Result<Vec<u8>> {
    const BLOCKS: u64 = 128;
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut samples = length.to_le_bytes().to_vec();
    let step = length.div_ceil(BLOCKS);
    for block in 0..BLOCKS {
        file.seek(SeekFrom::Start(block * step))?;
        (&file).take(step.min(4096)).read_to_end(&mut samples)?;
    }
    Ok(samples)
}
