//! The bytes of files, by id. Who may have them is for the caller to check.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use futures::StreamExt;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::{GetResult, ObjectStore, ObjectStoreExt};
use tokio::io::AsyncWriteExt;

use crate::id::Id;
use crate::problem::{Problem, Result};

#[derive(Clone)]
pub struct Files {
    store: Arc<dyn ObjectStore>,
    /// The system's temporary folder may be in memory, so uploads wait in the data folder.
    uploads: Arc<PathBuf>,
}

impl Files {
    pub fn open(data_dir: &Path) -> anyhow::Result<Self> {
        let folder = data_dir.join("files");
        std::fs::create_dir_all(&folder)?;
        let store = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        Ok(Self { store: Arc::new(store), uploads: Arc::new(data_dir.to_owned()) })
    }

    /// Takes an upload into a nameless file, and returns that and its size.
    pub async fn spool(&self, body: Body, most_bytes: u64) -> Result<(std::fs::File, u64)> {
        let limit = match most_bytes >> 30 {
            0 => format!("{} MiB", most_bytes >> 20),
            gibibytes => format!("{gibibytes} GiB"),
        };
        let too_large = || Problem::too_large(format!("The file is larger than {limit}. Split it."));
        if body.size_hint().lower() > most_bytes {
            return Err(too_large());
        }
        let mut file = tokio::fs::File::from_std(tempfile::tempfile_in(&*self.uploads)?);
        let (mut chunks, mut total) = (body.into_data_stream(), 0);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Problem::invalid("bad_file", "The upload broke off. Nothing was stored."))?;
            total += chunk.len() as u64;
            if total > most_bytes {
                return Err(too_large());
            }
            file.write_all(&chunk).await?;
        }
        file.flush().await?;
        let mut file = file.into_std().await;
        file.rewind()?;
        Ok((file, total))
    }

    pub async fn put(&self, id: Id, file: std::fs::File) -> Result<()> {
        let mut writer = BufWriter::new(self.store.clone(), id.to_string().into());
        let mut reader = tokio::io::BufReader::with_capacity(1 << 20, tokio::fs::File::from_std(file));
        tokio::io::copy_buf(&mut reader, &mut writer).await?;
        Ok(writer.shutdown().await?)
    }

    pub async fn get(&self, id: Id) -> Result<GetResult> {
        Ok(self.store.get(&id.to_string().into()).await?)
    }

    /// For a file that was found to be text when it came.
    pub async fn text(&self, id: Id) -> Result<String> {
        String::from_utf8(self.get(id).await?.bytes().await?.into()).map_err(Problem::internal)
    }

    pub async fn erase(&self, id: Id) -> Result<()> {
        match self.store.delete(&id.to_string().into()).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}
