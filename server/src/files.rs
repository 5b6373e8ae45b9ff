//! The bytes of files, by id. Who may have them is for the caller to check.

use std::io::Seek;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::io::{AsyncBufRead, AsyncWriteExt};
use tokio_util::io::StreamReader;

use crate::id::Id;
use crate::problem::{Problem, Result};

/// A multiple of three, so that pieces can be turned into Base64 one by one.
pub const PIECE_BYTES: usize = 3 << 18;

pub type Pieces = BoxStream<'static, Result<Bytes>>;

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

    /// The folder for nameless temporary files.
    pub fn scratch(&self) -> &Path {
        &self.uploads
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
        let file = tokio::fs::File::from_std(tempfile::tempfile_in(self.scratch())?);
        let mut file = tokio::io::BufWriter::with_capacity(1 << 20, file);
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
        let mut file = file.into_inner().into_std().await;
        file.rewind()?;
        Ok((file, total))
    }

    pub async fn put(&self, id: Id, mut file: std::fs::File) -> Result<()> {
        file.rewind()?;
        let mut writer = BufWriter::new(self.store.clone(), id.to_string().into());
        let mut reader = tokio::io::BufReader::with_capacity(1 << 20, tokio::fs::File::from_std(file));
        tokio::io::copy_buf(&mut reader, &mut writer).await?;
        Ok(writer.shutdown().await?)
    }

    /// Every piece but the last has [`PIECE_BYTES`].
    pub async fn pieces(&self, id: Id) -> Result<Pieces> {
        let (store, path) = (self.store.clone(), object_store::path::Path::from(id.to_string()));
        let size = store.head(&path).await?.size;
        let piece = move |start: u64| {
            let (store, path) = (store.clone(), path.clone());
            async move { Ok(store.get_range(&path, start..size.min(start + PIECE_BYTES as u64)).await?) }
        };
        Ok(stream::iter((0..size).step_by(PIECE_BYTES)).then(piece).boxed())
    }

    pub async fn range(&self, id: Id, range: std::ops::Range<u64>) -> Result<Bytes> {
        Ok(self.store.get_range(&id.to_string().into(), range).await?)
    }

    pub async fn reader(&self, id: Id) -> Result<impl AsyncBufRead + Unpin + use<>> {
        Ok(StreamReader::new(self.pieces(id).await?.map_err(std::io::Error::other)))
    }

    /// A nameless copy on this machine.
    pub async fn copy(&self, id: Id) -> Result<std::fs::File> {
        Ok(self.spool(Body::from_stream(self.pieces(id).await?), u64::MAX).await?.0)
    }

    /// For a file that was found to be text when it came.
    pub async fn text(&self, id: Id) -> Result<String> {
        let bytes = self.store.get(&id.to_string().into()).await?.bytes().await?;
        String::from_utf8(bytes.into()).map_err(Problem::internal)
    }

    pub async fn erase(&self, id: Id) -> Result<()> {
        match self.store.delete(&id.to_string().into()).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}
