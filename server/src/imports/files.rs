//! Stores a batch's attached files ahead of its transaction, so that no other writer waits for them.

use std::collections::HashMap;
use std::io::{BufWriter, ErrorKind, Read, Seek};

use cothread_app::wire::Attachment;
use cothread_transcripts::{Content, Part};
use futures::{StreamExt, TryStreamExt, stream};

use super::store::import_key;
use crate::attachments;
use crate::clock::{self, DAY};
use crate::db::{args, for_rows, list_from};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;

const AT_ONCE: usize = 8;

pub struct StagedFile {
    pub listed: Attachment,
    pub id: Id,
    pub is_text: bool,
}

/// By the keys of the conversation and the message: all of its files, or `None` for one that is damaged.
pub type Staged = HashMap<(String, String), Vec<Option<StagedFile>>>;

/// Stages the files of each message that is new, or has more files than the stored one.
/// Those that no message comes to list are erased a day later.
pub async fn stage(site: &Site, owner: Id, parts: &[Part], mirror: bool) -> Result<Staged> {
    const STORED: &str =
        "SELECT v.column1, v.column2, m.deleted, m.attachments FROM ({rows}) v CROSS JOIN conversations c
        CROSS JOIN messages m WHERE c.import_key = v.column1 AND m.conversation = c.id AND m.import_key = v.column2";
    const ANNOUNCE: &str =
        "INSERT INTO attachments (id, conversation, uploader, name, size, is_text, expires_at) {rows}";
    let messages = parts.iter().flat_map(|part| part.messages.iter().map(move |message| (part, message)));
    let mut messages: Vec<_> = messages.filter(|(_, message)| !message.attachments.is_empty()).collect();
    let keys: Vec<_> = messages.iter().map(|(part, message)| args![import_key(owner, part), &message.key]).collect();
    let stored = for_rows(STORED, keys).all::<((String, String), (bool, Option<String>))>(&site.db).await?;
    let stored: HashMap<_, _> = stored.into_iter().collect();
    messages.retain(|(part, message)| match stored.get(&(import_key(owner, part), message.key.clone())) {
        Some((deleted, files)) => {
            !deleted && (mirror || list_from::<Attachment>(files.as_deref()).len() < message.attachments.len())
        }
        None => true,
    });

    let mut wanted = Vec::new();
    for (part, message) in messages {
        for file in &message.attachments {
            let (id, name) = (Id::random(), attachments::usable_name(&file.name));
            wanted.push(((part.key.clone(), message.key.clone()), id, name, file.content.clone()));
        }
    }
    // The rows come first, so that a crash leaves no bytes that nothing would erase.
    let rows = wanted.iter().map(|(_, id, name, _)| args![*id, Id(0), owner, name, 0, false, clock::after(DAY)]);
    for_rows(ANNOUNCE, rows).run(&site.db).await?;
    let store = |(key, id, name, content)| {
        let site = site.clone();
        async move { put(site, id, name, content).await.map(|file| (key, file)) }
    };
    let files: Vec<_> = stream::iter(wanted).map(store).buffered(AT_ONCE).try_collect().await?;
    let mut staged = Staged::new();
    for (key, file) in files {
        staged.entry(key).or_default().push(file);
    }
    Ok(staged)
}

async fn put(site: Site, id: Id, mut name: String, content: Content) -> Result<Option<StagedFile>> {
    let scratch = site.files.scratch().to_owned();
    let unpack = move || {
        let mut writer = BufWriter::with_capacity(1 << 18, tempfile::tempfile_in(scratch)?);
        content.write_to(&mut writer)?;
        let mut file = writer.into_inner()?;
        let size = file.stream_position()?;
        file.rewind()?;
        let mut start = Vec::new();
        (&file).take(16).read_to_end(&mut start)?;
        file.rewind()?;
        attachments::is_text(&file).map(|is_text| (file, size as i64, is_text, cothread_extract::image_type(&start)))
    };
    let (file, size, is_text, image) = match tokio::task::spawn_blocking(unpack).await? {
        Err(error) if error.kind() == ErrorKind::InvalidData => return Ok(None),
        unpacked => unpacked?,
    };
    // ChatGPT exports pictures as `.dat`, and its table of their names can be missing.
    if let Some((stem, (_, extension))) = name.strip_suffix(".dat").zip(image) {
        name = format!("{stem}.{extension}");
    }
    site.files.put(id, file).await?;
    Ok(Some(StagedFile { listed: Attachment { id: id.to_string(), name, size }, id, is_text }))
}
