//! The layer of attached files: small ones whole, large ones by their start and the passages that the question concerns.

use cothread_llm::{ChatMessage, Role, estimate_tokens};
use cothread_search::Kind;
use serde::{Deserialize, Serialize};

use super::Contexts;
use super::room::{cost, fair_share, fitting};
use super::steps::PICTURE_TOKENS;
use crate::db::{args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
use crate::{clock, readings};

const MOST_PICTURES: usize = 4;
/// A file past this is never given whole.
const WHOLE_BYTES: u64 = 64 << 10;
const START_TOKENS: usize = 500;
const RECALLED_PASSAGES: usize = 6;
const FRESH_MS: i64 = 5000;
const PARTLY: &str = "\n[These are only parts of the file.]";

/// What a context held of a file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shown {
    file: i64,
    /// Each a first byte and a length, in its text.
    stretches: Vec<(u64, u64)>,
    picture: bool,
}

record! {
    struct File {
        id: Id,
        name: String,
        position: i64,
        indexed: bool,
        by_person: bool,
    }
}

const SELECT: &str = "SELECT a.id, a.name, a.position, a.indexed,
        (SELECT author_type = 'human' FROM messages WHERE conversation = a.conversation AND position = a.position)
    FROM attachments a WHERE a.conversation = $1 AND a.expires_at IS NULL";

fn heading(file: &File, about: &str) -> String {
    format!("[File: {}, from #{}. {about}]", file.name, file.position)
}

/// Its text as it is now: `None` if the file was deleted.
pub async fn worded(site: &Site, conversation: Id, shown: &Shown) -> Result<Option<ChatMessage>> {
    let found = sql!(format!("{SELECT} AND a.id = $2"), conversation, shown.file).optional::<File>(&site.db).await?;
    let Some(file) = found else { return Ok(None) };
    let reading = readings::read(site, file.id, &file.name).await?;
    let mut message = ChatMessage::new(Role::User, heading(&file, &reading.about));
    for &(start, length) in &shown.stretches {
        message.content += if start == 0 { "\n" } else { "\n…\n" };
        message.content += &readings::stretch(site, file.id, &file.name, start, length).await?.text;
    }
    if (1..reading.text_bytes as u64).contains(&shown.stretches.iter().map(|stretch| stretch.1).sum()) {
        message.content += PARTLY;
    }
    if shown.picture {
        message.images.extend(readings::picture(site, file.id).await?);
    }
    Ok(Some(message))
}

impl Contexts {
    /// Oldest first. What a reply made is only named, since the model knows it.
    pub(super) async fn choose_files(
        &self,
        conversation: Id,
        question: i64,
        asked: &str,
        room: usize,
    ) -> Result<Vec<Shown>> {
        let site = &self.hub.site;
        let newest = format!("{SELECT} AND a.position <= $2 ORDER BY a.position DESC, a.name DESC LIMIT 50");
        let (mut left, mut pictures, mut files) = (room, 0, Vec::new());
        for file in sql!(newest, conversation, question).all::<File>(&site.db).await? {
            let reading = readings::read(site, file.id, &file.name).await?;
            let Some(rest) = left.checked_sub(cost(&heading(&file, &reading.about)) + estimate_tokens(PARTLY)) else {
                break;
            };
            let picture = reading.is_image && file.by_person && pictures < MOST_PICTURES && rest >= PICTURE_TOKENS;
            (left, pictures) = (rest - usize::from(picture) * PICTURE_TOKENS, pictures + usize::from(picture));
            let length = if file.by_person { WHOLE_BYTES } else { 0 };
            let start = readings::stretch(site, file.id, &file.name, 0, length).await?;
            let is_small = start.next.is_none() || !file.by_person;
            files.push((Shown { file: file.id.0, stretches: Vec::new(), picture }, file, start.text, is_small));
        }
        let wanted = |text: &str, is_small: bool| if is_small { estimate_tokens(text) } else { usize::MAX };
        let each = fair_share(files.iter().map(|(.., text, is_small)| wanted(text, *is_small)), left);
        let mut has_large = false;
        for (shown, file, text, is_small) in &mut files {
            let is_whole = *is_small && estimate_tokens(text) <= each;
            let start = if is_whole { text.as_str() } else { fitting(text, START_TOKENS.min(each / 2)) };
            shown.stretches.extend((!start.is_empty()).then_some((0, start.len() as u64)));
            left = left.saturating_sub(estimate_tokens(start));
            has_large |= !is_whole;
            if !is_whole && !file.indexed {
                readings::index(&self.hub, conversation, file.id, &file.name).await?;
            }
        }
        let mut files: Vec<Shown> = files.into_iter().rev().map(|(shown, ..)| shown).collect();
        let passages =
            if has_large && !asked.is_empty() { self.passages_about(conversation, asked).await? } else { Vec::new() };
        for (file, start, text) in passages {
            let Some(shown) = files.iter_mut().find(|shown| shown.file == file) else { continue };
            let held = shown.stretches.first().filter(|first| first.0 == 0).map_or(0, |first| first.1);
            let new = &text[text.ceil_char_boundary(held.saturating_sub(start as u64) as usize)..];
            let taken = fitting(new, left.saturating_sub(cost("")));
            if !taken.is_empty() {
                left = left.saturating_sub(cost(taken));
                shown.stretches.push((start as u64 + (text.len() - new.len()) as u64, taken.len() as u64));
                shown.stretches.sort_unstable();
            }
        }
        Ok(files)
    }

    /// Best first: each one's file, first byte and text.
    async fn passages_about(&self, conversation: Id, asked: &str) -> Result<Vec<(i64, i64, String)>> {
        const LAST: &str = "SELECT id, created_at FROM passages WHERE conversation = $1 AND file IS NOT NULL
            ORDER BY id DESC LIMIT 1";
        const FOUND: &str = "SELECT p.file, p.start, p.text FROM ({rows}) v CROSS JOIN passages p
            WHERE p.conversation = v.column1 AND p.id = v.column2 AND p.file IS NOT NULL ORDER BY v.column3";
        let db = &self.hub.site.db;
        let Some((last, made_at)) = sql!(LAST, conversation).optional::<(i64, i64)>(db).await? else {
            return Ok(Vec::new());
        };
        // An index that is far behind must not hold up every step.
        if clock::now() - made_at < FRESH_MS {
            self.search.wait_for_passage(conversation, last).await?;
        }
        let hits = self.search.look_up(&[conversation], asked, vec![Kind::File], RECALLED_PASSAGES).await?;
        let rows = hits
            .into_iter()
            .filter_map(|(_, place)| place.err())
            .zip(0_i64..)
            .map(|(id, rank)| args![conversation, id, rank]);
        Ok(for_rows(FOUND, rows).all(db).await?)
    }
}
