//! Moves files in and out. The server opens no path here: the helper does, where the host's files can't be reached.

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::unix::pipe::pipe;

use super::Sandbox;
use super::call::Call;
use super::wire::Request;
use crate::{Error, MOST_NEW_FILES, NewFile};

const CHUNK_BYTES: usize = 64 << 10;
const MOST_PATH_BYTES: usize = 2048;

impl Sandbox {
    /// Writes a file in the working folder, whole or not at all. `name` may lead through folders, which are made.
    pub async fn put(&self, name: &str, mut content: impl AsyncRead + Unpin + Send) -> Result<(), Error> {
        let request = Request::Put { path: checked(name)?.into() };
        let (mut sender, receiver) = pipe()?;
        let mut call = Call::open(&self.0.process, &request, Some(receiver.into_blocking_fd()?)).await?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let length = content.read(&mut chunk).await?;
            if length == 0 {
                drop(sender);
                call.say(&"whole").await?;
                return call.answer().await;
            }
            if call.patience.wait(sender.write_all(&chunk[..length])).await?.is_err() {
                call.answer::<()>().await?;
                return Err(self.0.process.give_up());
            }
        }
    }

    /// Copies a regular file out of the working folder and returns its size. Of one that is too large, nothing is
    /// written.
    pub async fn get(
        &self,
        path: &str,
        mut into: impl AsyncWrite + Unpin + Send,
        most_bytes: u64,
    ) -> Result<u64, Error> {
        let request = Request::Get { path: checked(path)?.into() };
        let (sender, receiver) = pipe()?;
        let mut call = Call::open(&self.0.process, &request, Some(sender.into_blocking_fd()?)).await?;
        let size = call.answer().await?;
        if size > most_bytes {
            return Err(Error::FileTooLarge { size, most: most_bytes });
        }
        let mut content = receiver.take(size);
        let mut chunk = vec![0; CHUNK_BYTES];
        while content.limit() > 0 {
            match call.patience.wait(content.read(&mut chunk)).await?? {
                0 => return Err(Error::Refused("the file ended early".into())),
                length => into.write_all(&chunk[..length]).await?,
            }
        }
        into.flush().await?;
        Ok(size)
    }

    /// The regular files that commands have made or changed in the working folder since the last call, oldest first.
    pub async fn new_files(&self) -> Result<Vec<NewFile>, Error> {
        let mut files: Vec<NewFile> = Call::open(&self.0.process, &Request::NewFiles, None).await?.answer().await?;
        files.retain(|file| checked(&file.path).is_ok_and(|plain| plain == file.path));
        files.truncate(MOST_NEW_FILES);
        Ok(files)
    }
}

fn checked(path: &str) -> Result<&str, Error> {
    let path = path.strip_prefix("./").unwrap_or(path);
    let is_name = |part: &str| !matches!(part, "" | "." | "..") && !part.contains('\0');
    if path.len() <= MOST_PATH_BYTES && path.split('/').all(is_name) { Ok(path) } else { Err(Error::BadPath) }
}
