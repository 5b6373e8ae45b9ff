//! Gets model files, from a local folder or through the user's Hugging Face cache.

mod cache;
mod download;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use cache::CachedRepo;

/// Bytes over all the files of one [`fetch`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("Could not get the model {model}: {cause}.")]
pub struct Error {
    model: String,
    cause: String,
}

/// Returns the folder that holds the files of `source`, a local folder or a Hugging Face repository's name.
///
/// Honours `HF_HOME`, `HF_HUB_CACHE`, `HF_ENDPOINT`, `HF_TOKEN` and `HF_HUB_OFFLINE`. When the files are cached it
/// makes no request and never calls `progress`. An optional file that the model lacks is simply not in the folder.
pub async fn fetch(
    source: &str,
    required: &[&str],
    optional: &[&str],
    progress: impl Fn(Progress) + Send + Sync + 'static,
) -> Result<PathBuf, Error> {
    let fetched = Hub::from_environment().fetch(source, required, optional, &progress).await;
    fetched.map_err(|cause| Error { model: source.to_owned(), cause })
}

/// A folder inside the Hugging Face cache for files that Cothread derives. It may not exist yet.
pub fn derived_dir() -> PathBuf {
    // Dot folders are the only additions that Hugging Face's own layout has, as with `.locks`.
    hf_hub::resolve_cache_dir().join(".cothread")
}

struct Hub {
    cache: PathBuf,
    /// `None` leaves the choice to hf-hub, which reads `HF_ENDPOINT`.
    endpoint: Option<String>,
    offline: bool,
}

impl Hub {
    fn from_environment() -> Self {
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default().to_ascii_lowercase();
        Self {
            cache: hf_hub::resolve_cache_dir(),
            endpoint: None,
            offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
        }
    }

    async fn fetch(
        &self,
        source: &str,
        required: &[&str],
        optional: &[&str],
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<PathBuf, String> {
        // Names can come from a model's own index of shards.
        if let Some(file) = required.iter().chain(optional).find(|file| !stays_inside_folder(file)) {
            return Err(format!("{file:?} is not a file inside the model"));
        }
        if Path::new(source).is_dir() {
            return holding(source.into(), required);
        }
        if !is_repo_name(source) {
            return Err("it is neither a folder nor a Hugging Face name such as owner/model".into());
        }

        let repo = CachedRepo::new(&self.cache, source);
        let snapshot = repo.snapshot();
        let wanted: Vec<_> = (required.iter().map(|name| download::File { name, required: true }))
            .chain(optional.iter().map(|name| download::File { name, required: false }))
            .filter(|file| {
                !snapshot.as_ref().is_some_and(|it| it.has(file.name) || (!file.required && it.lacks(file.name)))
            })
            .collect();

        let outcome = if wanted.is_empty() {
            Ok(Vec::new())
        } else if self.offline {
            Err("it is not in the cache, and HF_HUB_OFFLINE forbids downloads".into())
        } else {
            // Staying on the cached commit keeps one model's files from mixing with its next version's.
            let commit = snapshot.as_ref().map(|it| it.commit.as_str());
            download::files(self, source, commit, &wanted, progress).await
        };

        match (outcome, snapshot) {
            (Ok(absent), _) => {
                let snapshot = repo.snapshot().ok_or("Hugging Face has no such model")?;
                absent.iter().for_each(|file| snapshot.note_lack(file));
                holding(snapshot.folder(), required)
            }
            // A cache filled by another tool may say nothing about the optional files.
            (Err(_), Some(snapshot)) if wanted.iter().all(|file| !file.required) => Ok(snapshot.folder()),
            (Err(cause), _) => Err(cause),
        }
    }
}

fn holding(folder: PathBuf, required: &[&str]) -> Result<PathBuf, String> {
    match required.iter().find(|file| !folder.join(file).is_file()) {
        Some(file) => Err(format!("its folder has no {file}")),
        None => Ok(folder),
    }
}

fn stays_inside_folder(file: &str) -> bool {
    Path::new(file).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}

fn is_repo_name(source: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    source.splitn(2, '/').all(is_part)
}
