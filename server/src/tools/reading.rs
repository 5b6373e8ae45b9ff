//! The tools that read what the workspace holds: its history, attached files and skills.

use std::collections::HashSet;

use cothread_app::wire::BuiltIn;
use cothread_search::Kind;
use tokio::io::{AsyncBufReadExt, AsyncReadExt};

use super::{Arguments, Outcome, Output, Toolbox, failure};
use crate::context::room::fitting;
use crate::context::steps::RESULT_TOKENS;
use crate::db::sql;
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::outside::{self, Reference};
use crate::{input, readings};

const MOST_HITS: usize = 8;
const MOST_DOCUMENT_HITS: usize = 3;
const DOCUMENT_HIT_BYTES: usize = 2000;
const HIT_BYTES: usize = 1200;
const MOST_LINES: usize = 40;
const PIECE_TOKENS: usize = RESULT_TOKENS - 200;

impl Toolbox<'_> {
    /// The output holds references, not text, so a reader who comes later gets only what they may read.
    pub(super) async fn search_history(&self, query: &str) -> Outcome {
        let sources = self.references(query).await?;
        let outside = sources.iter().any(|source| source.conversation != self.conversation.0);
        let text = match sources.len() {
            0 => "Nothing was found in the conversations that everyone here can read.".to_owned(),
            _ => "Found in the conversations that everyone here can read:".to_owned(),
        };
        Ok(Output { sources, outside, ..text.into() })
    }

    /// The conversations that all of this turn's readers and authors can read.
    async fn within_reach(&self) -> Result<Vec<Id>> {
        let authors = self.agent.other_authors(self.asker).into_iter().map(|author| (self.conversation, Some(author)));
        let mut scope: Option<HashSet<Id>> = None;
        for (audience, author) in self.audiences().into_iter().map(|id| (id, None)).chain(authors).collect::<Vec<_>>() {
            let theirs = outside::within_reach(&self.site().db, audience, author).await?.into_iter();
            scope = Some(theirs.filter(|id| scope.as_ref().is_none_or(|scope| scope.contains(id))).collect());
        }
        Ok(scope.into_iter().flatten().collect())
    }

    async fn references(&self, query: &str) -> Result<Vec<Reference>> {
        // The question itself would be the best hit, and no help.
        const MESSAGE: &str = "SELECT content FROM messages WHERE conversation = $1 AND position = $2 AND NOT replaced
            AND NOT EXISTS (SELECT 1 FROM turns WHERE conversation = $1 AND question = $2) AND COALESCE(mark, '') <> 'wrong'";
        const PASSAGE: &str = "SELECT position, text FROM passages WHERE conversation = $1 AND id = $2";
        let (db, search) = (&self.site().db, &self.turns.contexts.search);
        let scope = self.within_reach().await?;
        let with_published = [&scope[..], &outside::published_within_reach(db, &self.audiences()).await?].concat();
        let pieces = search.look_up_documents(&with_published, query, MOST_DOCUMENT_HITS).await?;
        let mut sources: Vec<_> =
            pieces.into_iter().map(|(id, piece)| Reference::to_document(id, piece, 0, DOCUMENT_HIT_BYTES)).collect();
        for (conversation, place) in
            search.look_up(&scope, query, vec![Kind::Human, Kind::Agent, Kind::File], MOST_HITS).await?
        {
            let found: Option<(i64, String)> = match place {
                Ok(position) => sql!(MESSAGE, conversation, position).optional(db).await?.map(|text| (position, text)),
                Err(passage) => sql!(PASSAGE, conversation, passage).optional(db).await?,
            };
            let Some((position, text)) = found else { continue };
            let start = if text.len() > HIT_BYTES { search.passage_in(&text, query).await? } else { 0 };
            sources.push(Reference {
                conversation: conversation.0,
                position,
                passage: place.err(),
                start,
                length: HIT_BYTES,
                read_at: None,
            });
        }
        Ok(sources)
    }

    pub(super) async fn read_file(&self, arguments: &Arguments) -> Outcome {
        let (name, site) = (arguments.text("name")?, self.site());
        let (file, name) = &self.file_called(name).await?;
        let offset = arguments
            .0
            .get("offset")
            .and_then(|offset| offset.as_u64().or(offset.as_str().and_then(|text| text.parse().ok())));
        let (offset, reading) = (offset.unwrap_or(0), readings::read(site, *file, name).await?);
        if reading.text_bytes == 0 {
            return Err(failure(format!("{name} has no text. {}", reading.about)));
        }
        let copied = |text: String| Output { read_from: Some(*file), ..text.into() };
        if let Some(wanted) = arguments.optional("find") {
            return Ok(copied(self.lines_with(*file, wanted, offset).await?));
        }
        let stretch = readings::stretch(site, *file, name, offset, PIECE_TOKENS as u64 * 4).await?;
        let text = fitting(&stretch.text, PIECE_TOKENS);
        let next = stretch.next.unwrap_or(reading.text_bytes) - (stretch.text.len() - text.len()) as i64;
        Ok(copied(match next < reading.text_bytes {
            true => format!("{text}\n[Read on from offset {next}, of {} bytes.]", reading.text_bytes),
            false => format!("{text}\n[The end of the file.]"),
        }))
    }

    /// The newest attachment of that name.
    pub(super) async fn file_called(&self, name: &str) -> Outcome<(Id, String)> {
        let files = self.attached().await?;
        let named = files
            .iter()
            .rfind(|file| file.1 == name)
            .or_else(|| files.iter().rfind(|file| input::fold(&file.1) == input::fold(name)));
        named.cloned().ok_or_else(|| failure(format!("No file called {name} is attached.")))
    }

    /// Each one's id and name, oldest first.
    pub(super) async fn attached(&self) -> Result<Vec<(Id, String)>> {
        const TEXT: &str =
            "SELECT id, name FROM attachments WHERE conversation = $1 AND expires_at IS NULL ORDER BY position, id";
        Ok(sql!(TEXT, self.conversation).all(&self.site().db).await?)
    }

    async fn lines_with(&self, file: Id, wanted: &str, from: u64) -> Result<String> {
        let (mut reader, wanted) = (self.site().files.reader(readings::text_of(file)).await?, wanted.to_lowercase());
        let (mut found, mut line, mut offset) = (Vec::new(), Vec::new(), 0);
        while (&mut reader).take(1 << 20).read_until(b'\n', &mut line).await? > 0 {
            let text = String::from_utf8_lossy(&line);
            if let Some(at) = (offset >= from).then(|| text.to_lowercase().find(&wanted)).flatten() {
                if found.len() == MOST_LINES {
                    return Ok(format!("{}\n[There are more from offset {offset}.]", found.join("\n")));
                }
                let start = text.floor_char_boundary(at.saturating_sub(100));
                found.push(format!("offset {}: {}", offset + start as u64, fitting(&text[start..], 100).trim_end()));
            }
            offset += line.len() as u64;
            line.clear();
        }
        Ok(if found.is_empty() { "No line holds that.".to_owned() } else { found.join("\n") })
    }

    pub(super) async fn load_skill(&self, arguments: &Arguments) -> Outcome {
        let (name, db) = (arguments.text("name")?, &self.site().db);
        let skill = self
            .skills
            .iter()
            .find(|skill| skill.name == name)
            .ok_or_else(|| failure(format!("There is no skill {name}.")))?;
        let files = skill.files(db).await?;
        if let Some(wanted) = arguments.optional("file").filter(|file| *file != "SKILL.md") {
            let (_, bytes) = files
                .into_iter()
                .find(|file| file.0 == wanted)
                .ok_or_else(|| failure(format!("It has no file {wanted}.")))?;
            return Ok(String::from_utf8(bytes).map_err(|_| failure(format!("{wanted} is not text.")))?.into());
        }
        let mut text = skill.instructions(db).await?;
        if !files.is_empty() {
            let paths: Vec<&str> = files.iter().take(100).map(|(path, _)| path.as_str()).collect();
            text += &format!("\n\n[The skill's files: {}]", paths.join(", "));
            if self.built_in.contains(&BuiltIn::RunCommand) {
                let open = self.turns.sandboxes.open(self.conversation, &self.network, &self.attached().await?).await?;
                for (path, bytes) in &files {
                    open.sandbox.put(&format!(".skills/{name}/{path}"), &bytes[..]).await.map_err(failure)?;
                }
                text += &format!(
                    "\n[They are in the sandbox, under .skills/{name}/. If they have gone, load the skill again.]"
                );
            }
        }
        Ok(text.into())
    }
}
