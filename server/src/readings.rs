//! Reads attached files into text, once each, and makes that searchable.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::Bytes;
use cothread_app::wire::FileText;
use cothread_extract::Kind;
use cothread_llm::Image;
use quick_cache::sync::Cache;

use crate::db::{record, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::passages::{self, Source};
use crate::problem::{Result, contained};
use crate::site::Site;

/// Of a longer text, only the start is searched. `read_file` looks through all of it.
const SEARCHED_BYTES: u64 = 4 << 20;
const EMBEDDED_PASSAGES: usize = 200;

/// These also keep two tasks from doing the same work at once.
static READINGS: LazyLock<Cache<Id, Arc<Reading>>> = LazyLock::new(|| Cache::new(1000));
static PICTURES: LazyLock<Cache<Id, Option<Image>>> = LazyLock::new(|| Cache::new(16));

record! {
    pub struct Reading {
        /// What kind of file it is, or why it could not be read.
        pub about: String,
        pub text_bytes: i64,
        pub is_image: bool,
        is_table: bool,
    }
}

/// Where a file's text is stored. No file's own id is negative.
pub fn text_of(file: Id) -> Id {
    Id(!file.0)
}

/// Who may have it is for the caller to check.
pub async fn read(site: &Site, file: Id, name: &str) -> Result<Arc<Reading>> {
    const STORED: &str = "SELECT about, text_bytes, is_image, is_table FROM readings WHERE file = $1";
    let mut is_passing = false;
    let load = async {
        match sql!(STORED, file).optional(&site.db).await? {
            Some(stored) => Ok(Arc::new(stored)),
            None => extract(site, file, name, &mut is_passing).await.map(Arc::new),
        }
    };
    let reading = READINGS.get_or_insert_async(&file, load).await;
    if is_passing {
        READINGS.remove(&file);
    }
    reading
}

/// A failure that is the server's and not the file's `is_passing`, and is not stored.
async fn extract(site: &Site, file: Id, name: &str, is_passing: &mut bool) -> Result<Reading> {
    const STORE: &str = "INSERT INTO readings (file, about, text_bytes, is_image, is_table) VALUES ($1, $2, $3, $4, $5)
        ON CONFLICT DO NOTHING";
    let (copy, text) = (site.files.copy(file).await?, tempfile::tempfile_in(site.files.scratch())?);
    let reading = match cothread_extract::extract(&crate::own_program(), name, &copy, &text).await {
        Ok(read) => Reading {
            about: if read.cut { format!("{}; only its start was read", read.about) } else { read.about },
            text_bytes: read.text_bytes as i64,
            is_image: read.kind == Kind::Image,
            is_table: matches!(read.kind, Kind::Table | Kind::Sheet),
        },
        Err(error) => {
            *is_passing = matches!(error, cothread_extract::Error::System(_));
            Reading { about: error.to_string(), text_bytes: 0, is_image: false, is_table: false }
        }
    };
    if *is_passing {
        tracing::error!("a file could not be read. {}", reading.about);
        return Ok(reading);
    }
    if reading.text_bytes > 0 {
        site.files.put(text_of(file), text).await?;
    }
    sql!(STORE, file, &reading.about, reading.text_bytes, reading.is_image, reading.is_table).run(&site.db).await?;
    if !sql!("SELECT EXISTS (SELECT 1 FROM attachments WHERE id = $1)", file).one::<bool>(&site.db).await? {
        erase(site, file).await?;
    }
    Ok(reading)
}

pub async fn erase(site: &Site, file: Id) -> Result<()> {
    READINGS.remove(&file);
    PICTURES.remove(&file);
    site.files.erase(text_of(file)).await?;
    sql!("DELETE FROM readings WHERE file = $1", file).run(&site.db).await?;
    Ok(())
}

/// About `length` bytes of its text from `offset`, in whole characters.
pub async fn stretch(site: &Site, file: Id, name: &str, offset: u64, length: u64) -> Result<FileText> {
    let reading = read(site, file, name).await?;
    let (size, about) = (reading.text_bytes as u64, reading.about.clone());
    let range = offset.min(size)..offset.saturating_add(length).min(size);
    let bytes = if range.is_empty() { Bytes::new() } else { site.files.range(text_of(file), range.clone()).await? };
    let skipped = bytes.iter().take_while(|byte| *byte & 0xC0 == 0x80).count();
    let text = bytes[skipped..].utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let end = range.start + (skipped + text.len()) as u64;
    Ok(FileText { about, text: text.to_owned(), next: (end < size).then_some(end as i64) })
}

/// A picture as a model takes it, unless it can't be read.
pub async fn picture(site: &Site, file: Id) -> Result<Option<Image>> {
    let load = async {
        let scaled = cothread_extract::picture_for_model(&crate::own_program(), &site.files.copy(file).await?).await;
        Ok(scaled.ok().map(|(media_type, bytes)| Image { media_type, bytes: bytes.into() }))
    };
    PICTURES.get_or_insert_async(&file, load).await
}

/// Gives a file that a message lists its passages, unless it has them.
pub async fn index(hub: &Hub, conversation: Id, file: Id, name: &str) -> Result<()> {
    const CLAIM: &str = "UPDATE attachments SET indexed = TRUE
        WHERE id = $1 AND conversation = $2 AND NOT indexed AND expires_at IS NULL RETURNING position";
    let embedded = if read(&hub.site, file, name).await?.is_table { 1 } else { EMBEDDED_PASSAGES };
    let FileText { text, .. } = stretch(&hub.site, file, name, 0, SEARCHED_BYTES).await?;
    let mut edit = Edit::begin(hub, [conversation]).await?;
    let claimed = sql!(CLAIM, file, conversation).optional(&mut edit.tx).await?;
    if let Some(position) = claimed.filter(|_| edit.holds_even_trashed(conversation)) {
        passages::add(&mut edit, Source { conversation, position, file: Some(file), name, embedded }, &text).await?;
    }
    edit.commit().await
}

/// Indexes files as they are posted, made, forked or imported.
pub async fn keep_indexing(hub: Hub) {
    // At random, so that one that fails doesn't hold up the rest.
    const WAITING: &str = "SELECT * FROM (SELECT conversation, id, name FROM attachments
        WHERE NOT indexed AND expires_at IS NULL LIMIT 100) a ORDER BY random()";
    let round = async || {
        let waiting: Vec<(Id, Id, String)> = sql!(WAITING).all(&hub.site.db).await?;
        for (conversation, file, name) in &waiting {
            index(&hub, *conversation, *file, name).await?;
        }
        Ok(!waiting.is_empty())
    };
    loop {
        if !contained(round()).await.unwrap_or(false) {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
}
