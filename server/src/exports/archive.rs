//! Everything that someone owns as one zip: a folder for each conversation, with its JSON, its Markdown and its files.

use std::io::{Read, Seek, Write};
use std::sync::Arc;

use async_stream::try_stream;
use axum::http::StatusCode;
use cothread_app::wire::Attachment;
use cothread_transcripts::write;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tempfile::SpooledTempFile;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::source::Source;
use super::words::Words;
use super::{CHUNK_BYTES, file_name, json, markdown};
use crate::db::sql;
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::viewer::{Caller, Viewer};

/// Conversations that are opened while an earlier one is written.
const OPENED_AHEAD: usize = 4;
const HELD_IN_MEMORY: usize = 4 << 20;

pub async fn everything(
    site: Site,
    caller: Caller,
    words: &'static Words,
) -> Result<impl Stream<Item = Result<Vec<u8>>>> {
    const OWNED: &str = "SELECT c.id FROM members m CROSS JOIN conversations c
        WHERE m.user_id = $1 AND m.role = 'owner' AND c.id = m.conversation AND c.trashed_at IS NULL ORDER BY c.created_at, c.id";
    let owned: Vec<Id> = sql!(OWNED, caller.id).all(&site.db).await?;
    let scratch = site.files.scratch().to_owned();
    let opening = stream::iter(owned).map(move |id| tokio::spawn(open(site.clone(), caller.token_hash.clone(), id)));
    let mut sources = opening.buffered(OPENED_AHEAD);
    Ok(try_stream! {
        let mut zip = Zip::new();
        while let Some(source) = sources.next().await {
            let Some(mut source) = source?? else { continue };
            let folder = format!("{} {}", file_name(&source.title, words), source.id());
            // Entries go one after another, so the Markdown waits here while the JSON is written.
            let mut readable = SpooledTempFile::new_in(HELD_IN_MEMORY, &scratch);
            let (mut out, mut text, mut files) = (Vec::new(), markdown::head(&source, words), Vec::new());
            zip.start(format!("{folder}/conversation.json"), true)?;
            json::begin(&mut out, &source);
            while let Some(entry) = source.next().await? {
                files.extend(entry.message.attachments.iter().cloned());
                markdown::entry(&mut text, &entry, words, |file| Some(path_of(file, words)));
                write::message(&mut out, &json::message(entry, |file| path_of(file, words)));
                if out.len() >= CHUNK_BYTES {
                    readable.write_all(std::mem::take(&mut text).as_bytes())?;
                    yield zip.add(&std::mem::take(&mut out))?;
                }
            }
            while let Some(annotations) = source.next_annotations().await? {
                json::annotations(&mut out, annotations);
                yield zip.add(&std::mem::take(&mut out))?;
            }
            write::end(&mut out);
            yield zip.add(&out)?;

            zip.start(format!("{folder}/conversation.md"), true)?;
            readable.write_all(text.as_bytes())?;
            readable.rewind()?;
            out.clear();
            while (&mut readable).take(CHUNK_BYTES as u64).read_to_end(&mut out)? > 0 {
                yield zip.add(&std::mem::take(&mut out))?;
            }
            for file in files {
                let mut pieces = source.file(&file).await?;
                zip.start(format!("{folder}/{}", path_of(&file, words)), false)?;
                while let Some(piece) = pieces.try_next().await? {
                    yield zip.add(&piece)?;
                }
            }
        }
        yield zip.finish()?;
    }
    .try_filter(|chunk: &Vec<u8>| std::future::ready(!chunk.is_empty())))
}

/// `None` for one that was deleted or handed over meanwhile.
async fn open(site: Site, token_hash: String, id: Id) -> Result<Option<Source>> {
    match Viewer::find(&site.db, &token_hash, id).await {
        Err(problem) if problem.status == StatusCode::NOT_FOUND => Ok(None),
        viewer => Source::open(site, viewer?, false).await.map(Some),
    }
}

fn path_of(file: &Attachment, words: &Words) -> String {
    let (stem, extension) = file.name.rsplit_once('.').unwrap_or((&file.name, ""));
    let extension: String = extension.chars().take_while(char::is_ascii_alphanumeric).take(16).collect();
    let dot = if extension.is_empty() { "" } else { "." };
    format!("files/{}-{}{dot}{extension}", file.id, file_name(stem, words))
}

/// What the zip library has written and the reader has yet to get.
#[derive(Clone, Default)]
struct Pending(Arc<Mutex<Vec<u8>>>);

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub struct Zip {
    writer: ZipWriter<StreamWriter<Pending>>,
    pending: Pending,
    options: SimpleFileOptions,
}

impl Zip {
    pub fn new() -> Self {
        let (pending, now) = (Pending::default(), jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()));
        let [month, day, hour, minute] = [now.month(), now.day(), now.hour(), now.minute()].map(|part| part as u8);
        let time =
            zip::DateTime::from_date_and_time(now.year() as u16, month, day, hour, minute, 0).unwrap_or_default();
        let options = SimpleFileOptions::default().last_modified_time(time).large_file(true);
        Self { writer: ZipWriter::new_stream(pending.clone()), pending, options }
    }

    /// Attached files are mostly compressed already, and are stored as they are.
    pub fn start(&mut self, path: String, compressed: bool) -> Result<()> {
        let options = match compressed {
            true => self.options.compression_method(CompressionMethod::Deflated).compression_level(Some(1)),
            false => self.options.compression_method(CompressionMethod::Stored),
        };
        self.writer.start_file(path, options).map_err(Problem::internal)
    }

    /// Returns what is ready to send, once that is worth a write to the socket.
    pub fn add(&mut self, bytes: &[u8]) -> Result<Vec<u8>> {
        self.writer.write_all(bytes)?;
        let mut pending = self.pending.0.lock();
        Ok(if pending.len() >= CHUNK_BYTES { std::mem::take(&mut *pending) } else { Vec::new() })
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        self.writer.finish().map_err(Problem::internal)?;
        Ok(std::mem::take(&mut *self.pending.0.lock()))
    }
}
