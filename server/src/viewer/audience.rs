//! Messages, as a group of viewers who all get the same bytes sees them.

use std::ops::RangeInclusive;

use cothread_app::wire::{Author, AuthorType, Message, Status, Trouble};

use super::Viewer;
use crate::db::{Db, args, for_rows, record, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::{clock, typeset};

const SELECT: &str = "SELECT m.position, m.author_type, m.author_id, m.author_name, m.client_id, m.reply_to,
    COALESCE(t.state, m.status), t.priority, m.ask, m.deleted, m.replaced, m.attempt, m.model, m.trouble,
    m.last_error, m.created_at, m.edited_at, m.content, m.reasoning";
const TURN: &str = "LEFT JOIN turns t ON t.conversation = m.conversation AND t.question = m.position";

record! {
    #[derive(Clone)]
    pub struct MessageRow {
        pub position: i64,
        pub author_type: AuthorType,
        pub author_id: Option<Id>,
        pub author_name: String,
        pub client_id: Option<String>,
        pub reply_to: Option<i64>,
        pub status: Status,
        pub priority: Option<i64>,
        pub ask: bool,
        pub deleted: bool,
        pub replaced: bool,
        pub attempt: i64,
        pub model: Option<String>,
        pub trouble: Option<Trouble>,
        pub last_error: Option<String>,
        pub created_at: i64,
        pub edited_at: Option<i64>,
        pub content: String,
        pub reasoning: String,
    }
}

impl MessageRow {
    /// A finished message, made now. Its position is given when it is appended.
    pub fn new(author_type: AuthorType, author_name: String, content: String) -> Self {
        Self {
            position: 0,
            author_type,
            author_id: None,
            author_name,
            client_id: None,
            reply_to: None,
            status: Status::Sent,
            priority: None,
            ask: false,
            deleted: false,
            replaced: false,
            attempt: 0,
            model: None,
            trouble: None,
            last_error: None,
            created_at: clock::now(),
            edited_at: None,
            content,
            reasoning: String::new(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Audience {
    conversation: Id,
    html: bool,
}

impl Viewer {
    /// With `html`, finished messages that hold code or maths also come rendered.
    pub fn audience(&self, html: bool) -> Audience {
        Audience { conversation: self.conversation, html }
    }
}

impl Audience {
    pub fn conversation(self) -> Id {
        self.conversation
    }

    pub async fn range(self, db: &Db, positions: RangeInclusive<i64>) -> Result<Vec<Message>> {
        let text = format!(
            "{SELECT} FROM messages m {TURN} WHERE m.conversation = $1 AND m.position BETWEEN $2 AND $3 ORDER BY m.position"
        );
        self.show(sql!(text, self.conversation, *positions.start(), *positions.end()).all(db).await?).await
    }

    /// In no particular order.
    pub async fn each(self, db: &Db, positions: impl IntoIterator<Item = i64>) -> Result<Vec<Message>> {
        let text = format!(
            "{SELECT} FROM ({{rows}}) v CROSS JOIN messages m {TURN}
             WHERE m.conversation = v.column1 AND m.position = v.column2"
        );
        let wanted = for_rows(text, positions.into_iter().map(|position| args![self.conversation, position]));
        self.show(wanted.all(db).await?).await
    }

    pub async fn one(self, db: &Db, position: i64) -> Result<Message> {
        self.range(db, position..=position).await?.pop().ok_or_else(Problem::not_found)
    }

    pub async fn title(self, db: &Db) -> Result<String> {
        Ok(sql!("SELECT title FROM conversations WHERE id = $1", self.conversation).one(db).await?)
    }

    async fn show(self, rows: Vec<MessageRow>) -> Result<Vec<Message>> {
        let messages = rows.into_iter().map(|row| self.message(row)).collect();
        if self.html { typeset::add_html(messages).await } else { Ok(messages) }
    }

    pub fn message(self, row: MessageRow) -> Message {
        Message {
            id: format!("{}-{}", self.conversation, row.position),
            position: row.position,
            author_type: row.author_type,
            author: Author { id: row.author_id.map(|id| id.to_string()), name: row.author_name },
            content: row.content,
            html: None,
            reasoning: row.reasoning,
            created_at: clock::rfc3339(row.created_at),
            edited_at: row.edited_at.map(clock::rfc3339),
            reply_to: row.reply_to,
            status: row.status,
            ask: row.ask,
            deleted: row.deleted,
            replaced: row.replaced,
            attempt: row.attempt,
            model: row.model,
            last_error: row.last_error,
            trouble: row.trouble,
            priority: row.priority,
            client_id: row.client_id,
        }
    }
}
