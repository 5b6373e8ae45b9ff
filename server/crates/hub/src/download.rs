//! Downloads files side by side and adds up their progress.

use std::time::Duration;

use futures::future::try_join_all;
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFError};
use tokio::sync::watch;

use crate::{Hub, Progress};

/// hf-hub sets no timeouts. This one is long because a mirror may fetch a whole file before it answers.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

pub struct File<'a> {
    pub name: &'a str,
    pub required: bool,
}

/// Each file's progress, once its size is known.
type Tally = Vec<Option<Progress>>;

/// Puts `files` in the cache and returns the optional ones that the model lacks.
pub async fn files(
    hub: &Hub,
    model: &str,
    commit: Option<&str>,
    files: &[File<'_>],
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Vec<String>, String> {
    let mut builder = HFClient::builder().cache_dir(&hub.cache);
    if let Some(endpoint) = &hub.endpoint {
        builder = builder.endpoint(endpoint);
    }
    let client = tokio::task::spawn_blocking(|| builder.build()).await.map_err(|error| error.to_string())?;
    let client = client.map_err(explain)?;

    let (tally, mut changes) = watch::channel(vec![None; files.len()]);
    let mut downloads = Vec::new();
    for (index, file) in files.iter().enumerate() {
        downloads.push(download(&client, model, commit, file, Meter { tally: tally.clone(), index }));
    }
    let mut downloads = try_join_all(downloads);
    loop {
        tokio::select! {
            outcome = &mut downloads => {
                let absent = outcome.map_err(explain)?;
                report(&changes.borrow(), progress);
                return Ok(absent.into_iter().flatten().collect());
            }
            change = tokio::time::timeout(LONGEST_SILENCE, changes.changed()) => match change {
                Ok(_) => report(&changes.borrow_and_update(), progress),
                Err(_) => return Err("the download stalled".into()),
            },
        }
    }
}

/// Returns the file's name if it is optional and the model lacks it.
async fn download(
    client: &HFClient,
    model: &str,
    commit: Option<&str>,
    file: &File<'_>,
    meter: Meter,
) -> Result<Option<String>, HFError> {
    let (owner, name) = hf_hub::split_id(model);
    let repo = client.model(owner, name);
    loop {
        let request = repo.download_file().filename(file.name).maybe_revision(commit).progress(meter.clone());
        let absent = match request.send().await {
            Ok(_) => None,
            Err(HFError::EntryNotFound { .. }) if !file.required => Some(file.name.to_owned()),
            // Another process is downloading this file; hf-hub waits only ten seconds for it.
            Err(HFError::CacheLockTimeout { .. }) => continue,
            Err(error) => return Err(error),
        };
        meter.finish();
        return Ok(absent);
    }
}

/// Says nothing until every size is known, so that the total never moves.
fn report(tally: &Tally, progress: &(dyn Fn(Progress) + Sync)) {
    let sum = tally.iter().try_fold(Progress::default(), |sum, file| {
        file.map(|file| Progress { done: sum.done + file.done, total: sum.total + file.total })
    });
    if let Some(sum) = sum.filter(|sum| sum.total > 0) {
        progress(sum);
    }
}

#[derive(Clone)]
struct Meter {
    tally: watch::Sender<Tally>,
    index: usize,
}

impl Meter {
    fn advance(&self, done: u64) {
        self.tally.send_if_modified(|tally| match &mut tally[self.index] {
            Some(file) if done > file.done => {
                *file = Progress { done, total: file.total.max(done) };
                true
            }
            _ => false,
        });
    }

    fn finish(&self) {
        self.tally.send_modify(|tally| {
            let file = tally[self.index].get_or_insert_default();
            file.done = file.total;
        });
    }
}

impl ProgressHandler for Meter {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => {
                self.tally.send_modify(|tally| tally[self.index] = Some(Progress { done: 0, total: *total_bytes }));
            }
            DownloadEvent::Progress { files } => files.iter().for_each(|file| self.advance(file.bytes_completed)),
            DownloadEvent::AggregateProgress { bytes_completed, .. } => self.advance(*bytes_completed),
            DownloadEvent::Complete => {}
        }
    }
}

fn explain(error: HFError) -> String {
    match error {
        HFError::EntryNotFound { path, .. } => format!("Hugging Face has no such model, or the model has no {path}"),
        // The hub answers 401 for a name that doesn't exist, so as not to reveal private ones.
        HFError::AuthRequired { .. } | HFError::Forbidden { .. } | HFError::RepoNotFound { .. } => {
            "Hugging Face has no such model, or it is private or gated and needs HF_TOKEN".into()
        }
        HFError::Request { source, .. } => {
            let chain = std::iter::successors(Some(&source as &dyn std::error::Error), |error| error.source());
            format!("the connection to Hugging Face failed ({})", chain.last().unwrap_or(&source))
        }
        HFError::Io(error) => format!("the Hugging Face cache could not be written ({error})"),
        other => format!("the download failed ({other})"),
    }
}
