//! A small model that runs in this process, so that Cothread answers before any provider is set up.

mod config;
mod files;
mod generate;
mod prompt;
mod sampling;
mod transformer;
mod worker;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cothread_hub::Progress;
use futures::StreamExt;
use tokio::sync::watch;

use self::files::ModelFiles;
use self::worker::Worker;
use crate::history::History;
use crate::{Failure, Piece, Pieces, Prompt};

const BETWEEN_LOADING_PIECES: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Starter(Arc<Shared>);

struct Shared {
    source: String,
    download: Mutex<Option<Download>>,
    worker: Worker,
}

/// One attempt to get the files, shared by every reply that waits for it.
#[derive(Clone)]
struct Download {
    progress: watch::Receiver<Option<Progress>>,
    outcome: watch::Receiver<Option<Result<ModelFiles, Failure>>>,
}

impl Starter {
    pub const DEFAULT_MODEL: &str = "HuggingFaceTB/SmolLM2-135M-Instruct";
    /// The longest prompt, in tokens. It is set by how long a CPU takes to read one, not by the model.
    pub const WINDOW: u32 = 1024;

    /// `source` is a Hugging Face name or a folder. Nothing happens until the first reply.
    pub fn new(source: String) -> Self {
        Self(Arc::new(Shared { source, download: Mutex::default(), worker: Worker::default() }))
    }

    /// Variables for `main` to set before it starts any thread, since candle takes these settings no other way.
    ///
    /// Without them the model still works, but candle reads `/proc/cpuinfo` for every matrix product and keeps a
    /// spinning thread on every core.
    pub fn environment() -> [(&'static str, String); 2] {
        [("RAYON_NUM_THREADS", worker::thread_count().to_string()), ("CANDLE_NUM_THREADS", "1".into())]
    }

    /// Replies are made one at a time, in order. Only the prompt's messages and temperature are used:
    /// calls and results become plain text, and an image becomes a note.
    pub fn stream(&self, prompt: Prompt) -> Pieces {
        let shared = self.0.clone();
        let pieces = async_stream::try_stream! {
            let history = History::new(prompt.messages)?.without_calls().without_images().alternating();
            let mut download = shared.join_download();
            let mut shown = None;
            let files = loop {
                if let Ok(finished) = tokio::time::timeout(BETWEEN_LOADING_PIECES, download.finished()).await {
                    break finished?;
                }
                let progress = *download.progress.borrow();
                if let Some(now) = progress.filter(|_| progress != shown) {
                    shown = progress;
                    yield Piece::Loading(now);
                }
            };

            let mut reply = shared.worker.submit(files, history, prompt.temperature);
            loop {
                match reply.recv().await.ok_or_else(crashed)?? {
                    end @ Piece::End(_) => break yield end,
                    piece => yield piece,
                }
            }
        };
        pieces.boxed()
    }
}

impl Shared {
    /// Joins the running attempt or starts one, which is quick once the files are cached. It outlives its replies.
    fn join_download(&self) -> Download {
        let mut current = self.download.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(running) = current.as_ref().filter(|download| download.is_running()) {
            return running.clone();
        }
        let ((report, progress), (finish, outcome)) = (watch::channel(None), watch::channel(None));
        let source = self.source.clone();
        tokio::spawn(async move {
            let files = ModelFiles::fetch(&source, move |now| _ = report.send_replace(Some(now))).await;
            finish.send_replace(Some(files));
        });
        current.insert(Download { progress, outcome }).clone()
    }
}

impl Download {
    fn is_running(&self) -> bool {
        self.outcome.has_changed().is_ok() && self.outcome.borrow().is_none()
    }

    async fn finished(&mut self) -> Result<ModelFiles, Failure> {
        let outcome = self.outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(crashed()))
    }
}

fn crashed() -> Failure {
    Failure::lasting("The starter model stopped unexpectedly. The server's log may say why.")
}

/// Something is wrong with the model's own files.
fn unusable(cause: impl std::fmt::Display) -> Failure {
    // candle puts a backtrace on the following lines.
    let cause = cause.to_string();
    Failure::lasting(format!("The starter model can't be used: {}.", cause.lines().next().unwrap_or_default()))
}
