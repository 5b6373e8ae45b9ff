//! What a conversation may draw from others: only what every one of its readers can read there.

use cothread_app::paths;
use serde::{Deserialize, Serialize};

use super::collaborates;
use super::documents::{is_published, reads_document};
use crate::clock;
use crate::db::{Db, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;

fn has_link(here: &str, which: &str) -> String {
    format!("(SELECT 1 FROM shares WHERE conversation = {here} AND NOT expired AND {which} LIMIT 1) IS NOT NULL")
}

/// The SQL condition that no guest, visitor or open link reads the conversation `here` on the web, and that each member
/// `r` `reads` something. Only the members who are `counted` matter.
fn members_read(here: &str, now: &str, reads: &str, counted: &str) -> String {
    format!(
        "NOT {} AND (SELECT 1 FROM members r WHERE r.conversation = {here} AND r.expires_at > {now} AND {counted}
            AND (r.role = 'visitor' OR (SELECT guest FROM users WHERE id = r.user_id) OR NOT {reads}) LIMIT 1) IS NULL",
        has_link(here, "(anonymous OR role = 'visitor')")
    )
}

fn in_no_channel(here: &str) -> String {
    format!("(SELECT channel FROM conversations WHERE id = {here}) IS NULL")
}

/// The SQL condition that no stranger can read the conversation `here`. A guest, a visitor, an open link or a gateway's
/// channel is a stranger, who can read nothing else.
fn among_accounts(here: &str, now: &str) -> String {
    format!("{} AND {}", in_no_channel(here), members_read(here, now, "TRUE", "TRUE"))
}

fn read_on_the_web(here: &str, there: &str, now: &str, counted: &str) -> String {
    format!(
        "({} AND ((SELECT open FROM conversations WHERE id = {there})
            OR NOT (SELECT open FROM conversations WHERE id = {here}) AND NOT {}))",
        members_read(here, now, &collaborates(there, "r.user_id", now), counted),
        has_link(here, "TRUE"),
    )
}

/// The SQL condition that everyone who can read the conversation `here`, now or by a link that it has, can read `there`.
/// Each argument is an SQL expression.
pub fn read_by_all_of(here: &str, there: &str, now: &str) -> String {
    format!("({there} = {here} OR {} AND {})", in_no_channel(here), read_on_the_web(here, there, now, "TRUE"))
}

/// The same for two conversations of one channel, whose own people have read both on their service.
pub fn read_within_channel(here: &str, there: &str, now: &str) -> String {
    let others = read_on_the_web(here, there, now, &format!("NOT {}", by_speaking("r")));
    format!("((SELECT trashed_at IS NULL FROM conversations WHERE id = {there}) AND {others})")
}

/// The SQL condition that a row of `members` was given for speaking in a gateway's chat. No other ends without a link.
pub fn by_speaking(member: &str) -> String {
    format!("({member}.share_id IS NULL AND {member}.expires_at <> {})", clock::NEVER)
}

/// The conversations whose published documents a turn may read, when the readers of all of these get what it finds.
pub async fn published_within_reach(db: &Db, audiences: &[Id]) -> Result<Vec<Id>> {
    for audience in audiences {
        if !sql!(format!("SELECT {}", among_accounts("$1", "$2")), *audience, clock::now()).one::<bool>(db).await? {
            return Ok(Vec::new());
        }
    }
    let text =
        format!("SELECT d.conversation FROM documents d WHERE d.published AND {}", is_published("d.conversation"));
    Ok(sql!(text).all(db).await?)
}

/// The conversations that a turn in this one may read. `author` is whoever else has a say in what its agent does, and
/// must be able to read the others too.
pub async fn within_reach(db: &Db, conversation: Id, author: Option<Id>) -> Result<Vec<Id>> {
    let text = format!(
        "SELECT o.id FROM (SELECT conversation AS id FROM members
                WHERE user_id = (SELECT user_id FROM members WHERE conversation = $1 AND role = 'owner')
            UNION SELECT id FROM conversations WHERE open) o WHERE {} AND (o.id = $1 OR $3 = CAST(0 AS BIGINT) OR {})",
        read_by_all_of("$1", "o.id", "$2"),
        collaborates("o.id", "$3", "$2")
    );
    Ok(sql!(text, conversation, clock::now(), author.unwrap_or(Id(0))).all(db).await?)
}

/// The SQL condition that the conversation `$1` holds a message by anyone but the person `$2`.
pub const OTHERS_WROTE: &str = "EXISTS (SELECT 1 FROM messages
    WHERE conversation = $1 AND author_type = 'human' AND COALESCE(author_id, 0) <> $2 AND NOT deleted)";

/// For whom something from another conversation is loaded.
#[derive(Clone, Copy)]
pub enum Readers {
    /// Everyone in this conversation, and so its model.
    AllOf(Id),
    One(Id),
}

impl Readers {
    pub fn id(self) -> Id {
        let (Self::AllOf(id) | Self::One(id)) = self;
        id
    }

    /// `own` is the SQL expression that holds [`Self::id`].
    pub fn can_read(self, own: &str, there: &str, now: &str) -> String {
        match self {
            Self::AllOf(_) => read_by_all_of(own, there, now),
            Self::One(_) => collaborates(there, own, now),
        }
    }

    pub fn can_read_document(self, own: &str, there: &str, now: &str) -> String {
        match self {
            Self::AllOf(_) => {
                let (as_members, as_accounts) = (read_by_all_of(own, there, now), among_accounts(own, now));
                format!("({as_members} OR {} AND {as_accounts})", is_published(there))
            }
            Self::One(_) => reads_document(there, own, now),
        }
    }
}

/// A stretch of a message, of a passage of one of its files, or at position 0 of a piece of the knowledge document.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reference {
    pub conversation: i64,
    pub position: i64,
    pub passage: Option<i64>,
    pub start: usize,
    pub length: usize,
    /// For a document, whose pieces are cut afresh when it changes: when this one was read.
    pub read_at: Option<i64>,
}

impl Reference {
    pub fn to_document(conversation: Id, piece: i64, start: usize, length: usize) -> Self {
        Self {
            conversation: conversation.0,
            position: 0,
            passage: Some(piece),
            start,
            length,
            read_at: Some(clock::now()),
        }
    }
}

record! {
    struct Referred {
        index: i64,
        title: String,
        author: String,
        created_at: i64,
        text: String,
    }
}

/// The texts as they are now, without those that are gone or that these readers may not read.
pub async fn quoted(db: &Db, readers: Readers, references: &[Reference]) -> Result<String> {
    if references.is_empty() {
        return Ok(String::new());
    }
    let text = format!(
        "SELECT v.column1, (SELECT title FROM conversations WHERE id = v.column2), COALESCE(p.name, m.author_name),
            m.created_at, COALESCE(p.text, m.content)
         FROM ({{rows}}) v CROSS JOIN messages m LEFT JOIN passages p ON p.conversation = v.column2 AND p.id = v.column4
         WHERE m.conversation = v.column2 AND m.position = v.column3 AND NOT m.deleted AND {}",
        readers.can_read("v.column5", "v.column2", "v.column6")
    );
    let of_documents = format!(
        "SELECT v.column1, COALESCE(d.title, c.title), 'a knowledge document', d.updated_at, p.text
         FROM ({{rows}}) v CROSS JOIN documents d CROSS JOIN conversations c CROSS JOIN document_pieces p
         WHERE d.conversation = v.column2 AND c.id = v.column2 AND p.conversation = v.column2 AND p.number = v.column4
            AND p.text <> '' AND {}",
        readers.can_read_document("v.column5", "v.column2", "v.column6")
    );
    let row = |(it, index): (&Reference, i64)| {
        args![index, it.conversation, it.position, it.passage, readers.id(), clock::now()]
    };
    let mut found: Vec<Referred> = Vec::new();
    for (text, is_document) in [(text, false), (of_documents, true)] {
        let rows: Vec<_> =
            references.iter().zip(0..).filter(|(it, _)| (it.position == 0) == is_document).map(row).collect();
        found.extend(for_rows(text, rows).all::<Referred>(db).await?);
    }
    found.retain(|it| references[it.index as usize].read_at.is_none_or(|read_at| it.created_at <= read_at));
    found.sort_by_key(|it| it.index);
    let mut out = String::new();
    for Referred { index, title, author, created_at, text } in &found {
        let Reference { conversation, position, start, length, .. } = references[*index as usize];
        let (id, day) = (Id(conversation).to_string(), clock::rfc3339(*created_at));
        let link = match position {
            0 => format!("[{title}]({})", paths::document(&id)),
            _ => format!("[{title} #{position}]({})", paths::message(&id, position)),
        };
        let stretch = &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + length)];
        out += &format!("\n\n{link}, {author}, {day:.10}:\n{stretch}");
    }
    if found.len() < references.len() {
        out += "\n\n[Some results are no longer available here.]";
    }
    Ok(out)
}
