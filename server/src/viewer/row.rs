//! A message as it is stored, and as a collaborator sees it.

use cothread_app::wire::{Attachment, Author, AuthorType, Mark, Message, Quote, Status, Trouble};

use crate::clock;
use crate::db::{Statement, args, for_rows, list_from, record};
use crate::id::Id;

pub(super) const COLUMNS: &str = "m.position, m.author_type, m.author_id, m.author_name, m.author_guest, m.client_id,
    m.reply_to, COALESCE(CASE t.state WHEN 'waiting' THEN 'dispatching' ELSE t.state END, m.status), t.priority, m.ask, m.deleted, m.replaced, m.attempt, m.model, m.trouble,
    m.last_error, m.created_at, m.edited_at, m.edited_seq, m.mark, m.marked_by, m.quote_position, m.quote_text,
    m.attachments, m.tools, m.pinned, m.context, m.content, m.reasoning";
pub(super) const TABLES: &str =
    "messages m LEFT JOIN turns t ON t.conversation = m.conversation AND t.question = m.position";

record! {
    #[derive(Clone)]
    pub struct MessageRow {
        pub position: i64,
        pub author_type: AuthorType,
        pub author_id: Option<Id>,
        pub author_name: String,
        pub author_guest: bool,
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
        pub edited_seq: i64,
        pub mark: Option<Mark>,
        pub marked_by: Option<String>,
        pub quote_position: Option<i64>,
        pub quote_text: Option<String>,
        /// JSON.
        pub attachments: Option<String>,
        /// JSON.
        pub tools: Option<String>,
        pub pinned: bool,
        /// JSON.
        pub context: Option<String>,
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
            author_guest: false,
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
            edited_seq: 0,
            mark: None,
            marked_by: None,
            quote_position: None,
            quote_text: None,
            attachments: None,
            tools: None,
            pinned: false,
            context: None,
            content,
            reasoning: String::new(),
        }
    }

    /// Selects these messages, in no particular order.
    pub(super) fn each(conversation: Id, positions: impl IntoIterator<Item = i64>) -> Statement {
        let text = format!(
            "SELECT {COLUMNS} FROM ({{rows}}) v CROSS JOIN {TABLES}
             WHERE m.conversation = v.column1 AND m.position = v.column2"
        );
        for_rows(text, positions.into_iter().map(|position| args![conversation, position]))
    }

    /// For a model's reply, the position of the question that it answers.
    pub fn question(&self) -> Option<i64> {
        self.reply_to.filter(|_| self.author_type == AuthorType::Agent)
    }

    pub fn attachments(&self) -> Vec<Attachment> {
        list_from(self.attachments.as_deref())
    }

    pub(super) fn into_message(self, conversation: Id) -> Message {
        Message {
            id: format!("{conversation}-{}", self.position),
            attachments: self.attachments(),
            tools: list_from(self.tools.as_deref()),
            pinned: self.pinned,
            // A checkpoint stores it with no event, so it shows once the reply ends.
            context: self
                .context
                .filter(|_| self.status != Status::Streaming)
                .and_then(|json| serde_json::from_str(&json).ok()),
            position: self.position,
            author_type: self.author_type,
            author: Author {
                id: self.author_id.map(|id| id.to_string()),
                name: self.author_name,
                guest: self.author_guest,
            },
            content: self.content,
            html: None,
            reasoning: self.reasoning,
            created_at: clock::rfc3339(self.created_at),
            edited_at: self.edited_at.map(clock::rfc3339),
            reply_to: self.reply_to,
            status: self.status,
            ask: self.ask,
            deleted: self.deleted,
            replaced: self.replaced,
            attempt: self.attempt,
            model: self.model,
            last_error: self.last_error,
            trouble: self.trouble,
            priority: self.priority,
            client_id: self.client_id,
            mark: self.mark,
            marked_by: self.marked_by,
            quote: self.quote_position.map(|position| Quote { position, text: self.quote_text.unwrap_or_default() }),
        }
    }
}
