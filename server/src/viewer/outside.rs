//! What a conversation may draw from others: only what every one of its readers can read there.

use serde::{Deserialize, Serialize};

use super::collaborates;
use crate::clock;
use crate::db::{Db, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::Result;

/// The SQL condition that everyone who can read the conversation `here`, now or by a link that it has, can read `there`.
/// A guest, a visitor, an open link or a gateway's channel is a stranger, who can read nothing else. Each argument is
/// an SQL expression.
pub fn read_by_all_of(here: &str, there: &str, now: &str) -> String {
    let on_the_web = read_on_the_web(here, there, now, "TRUE");
    format!("({there} = {here} OR (SELECT channel FROM conversations WHERE id = {here}) IS NULL AND {on_the_web})")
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

/// Of the members `r`, only those who are `counted` matter.
fn read_on_the_web(here: &str, there: &str, now: &str, counted: &str) -> String {
    let link = |which: &str| {
        format!("(SELECT 1 FROM shares WHERE conversation = {here} AND NOT expired AND {which} LIMIT 1) IS NOT NULL")
    };
    format!(
        "(NOT {strangers} AND (SELECT 1 FROM members r WHERE r.conversation = {here} AND r.expires_at > {now} AND {counted}
                AND (r.role = 'visitor' OR (SELECT guest FROM users WHERE id = r.user_id) OR NOT {reads}) LIMIT 1) IS NULL
            AND ((SELECT open FROM conversations WHERE id = {there})
                OR NOT (SELECT open FROM conversations WHERE id = {here}) AND NOT {any_link}))",
        strangers = link("(anonymous OR role = 'visitor')"),
        any_link = link("TRUE"),
        reads = collaborates(there, "r.user_id", now),
    )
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
}

/// A stretch of a message, or of a passage of one of its files.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Reference {
    pub conversation: i64,
    pub position: i64,
    pub passage: Option<i64>,
    pub start: usize,
    pub length: usize,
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
    let text = format!(
        "SELECT v.column1, (SELECT title FROM conversations WHERE id = v.column2), COALESCE(p.name, m.author_name),
            m.created_at, COALESCE(p.text, m.content)
         FROM ({{rows}}) v CROSS JOIN messages m LEFT JOIN passages p ON p.conversation = v.column2 AND p.id = v.column4
         WHERE m.conversation = v.column2 AND m.position = v.column3 AND NOT m.deleted AND {}",
        readers.can_read("v.column5", "v.column2", "v.column6")
    );
    let row = |(it, index): (&Reference, i64)| {
        args![index, it.conversation, it.position, it.passage, readers.id(), clock::now()]
    };
    let rows: Vec<_> = references.iter().zip(0..).map(row).collect();
    let mut found: Vec<Referred> = for_rows(text, rows).all(db).await?;
    found.sort_by_key(|it| it.index);
    let mut out = String::new();
    for Referred { index, title, author, created_at, text } in &found {
        let Reference { conversation, position, start, length, .. } = references[*index as usize];
        let (link, day) =
            (cothread_app::paths::message(&Id(conversation).to_string(), position), clock::rfc3339(*created_at));
        let stretch = &text[text.floor_char_boundary(start)..text.floor_char_boundary(start + length)];
        out += &format!("\n\n[{title} #{position}]({link}), {author}, {day:.10}:\n{stretch}");
    }
    if found.len() < references.len() {
        out += "\n\n[Some results are no longer available here.]";
    }
    Ok(out)
}
