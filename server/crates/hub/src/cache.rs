//! Reads Hugging Face's cache layout directly, since making an hf-hub client loads the system's certificates.

use std::fs;
use std::path::{Path, PathBuf};

pub struct CachedRepo {
    root: PathBuf,
}

impl CachedRepo {
    pub fn new(cache: &Path, name: &str) -> Self {
        Self { root: cache.join(format!("models--{}", name.replace('/', "--"))) }
    }

    /// The commit of the main branch that was last downloaded.
    pub fn snapshot(&self) -> Option<Snapshot<'_>> {
        let commit = fs::read_to_string(self.root.join("refs/main")).ok()?.trim().to_owned();
        (!commit.is_empty()).then_some(Snapshot { root: &self.root, commit })
    }
}

pub struct Snapshot<'a> {
    root: &'a Path,
    pub commit: String,
}

impl Snapshot<'_> {
    pub fn folder(&self) -> PathBuf {
        self.root.join("snapshots").join(&self.commit)
    }

    pub fn has(&self, file: &str) -> bool {
        self.folder().join(file).is_file()
    }

    /// Whether the model is known not to have this file.
    pub fn lacks(&self, file: &str) -> bool {
        self.lack_marker(file).exists()
    }

    /// hf-hub notes this only when the 404 names a commit, which a mirror's may not.
    pub fn note_lack(&self, file: &str) {
        let marker = self.lack_marker(file);
        // Failing here costs one more request next time.
        let _ = marker.parent().map(fs::create_dir_all);
        let _ = fs::write(marker, "");
    }

    fn lack_marker(&self, file: &str) -> PathBuf {
        self.root.join(".no_exist").join(&self.commit).join(file)
    }
}
