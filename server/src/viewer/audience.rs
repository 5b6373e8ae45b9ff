//! Messages, as a group of viewers who all get the same bytes sees them.

use std::ops::RangeInclusive;

use cothread_app::wire::{Message, Only, ToolCall, ToolNews};

use super::annotations::OPEN_THREAD;
use super::outside::{self, Readers};
use super::row::{COLUMNS, TABLES};
use super::{Collaborator, MessageRow, Viewer, excerpt};
use crate::db::{Arg, args, for_rows, list_from, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::typeset;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Audience {
    conversation: Id,
    excerpt: Option<Id>,
    html: bool,
}

/// Up to `limit` of the messages that a viewer can read, on one side of a position.
#[derive(Clone, Copy)]
pub enum Stretch {
    Before { position: i64, limit: i64 },
    After { position: i64, limit: i64 },
}

impl Stretch {
    /// The end of a query on `column`, which takes the two numbers as `$2` and `$3`.
    fn clause(self, column: &str) -> (String, i64, i64) {
        match self {
            Self::Before { position, limit } => {
                (format!("{column} > 0 AND {column} < $2 ORDER BY {column} DESC LIMIT $3"), position, limit)
            }
            Self::After { position, limit } => {
                (format!("{column} > $2 ORDER BY {column} LIMIT $3"), position.max(0), limit)
            }
        }
    }
}

impl Viewer {
    /// With `html`, finished messages that hold code or maths also come rendered.
    pub fn audience(&self, html: bool) -> Audience {
        Audience { conversation: self.conversation, excerpt: self.excerpt, html }
    }
}

impl Collaborator {
    /// A message that was just stored, as they see it.
    pub fn sees(&self, row: MessageRow) -> Message {
        row.into_message(self.conversation())
    }

    /// Those of a reply's calls that have these numbers, in order. Visitors get none.
    pub async fn tool_calls(&self, site: &Site, position: i64, numbers: RangeInclusive<i64>) -> Result<Vec<ToolCall>> {
        const TEXT: &str = "SELECT name, input, output, sources FROM tool_calls
            WHERE conversation = $1 AND position = $2 AND number BETWEEN $3 AND $4 ORDER BY number";
        let rows = sql!(TEXT, self.conversation(), position, *numbers.start(), *numbers.end());
        let mut calls = Vec::new();
        for (name, input, output, sources) in rows.all::<(_, _, Option<String>, Option<String>)>(&site.db).await? {
            let quoted =
                outside::quoted(&site.db, Readers::One(self.caller.id), &list_from(sources.as_deref())).await?;
            calls.push(ToolCall { name, input, output: output.map(|output| output + &quoted) });
        }
        Ok(calls)
    }

    /// The positions of the messages that have a mark, or an open annotation.
    pub async fn positions(&self, site: &Site, only: Only, stretch: Stretch) -> Result<Vec<i64>> {
        let (clause, position, limit) = stretch.clause("a.position");
        let query = match only.mark() {
            Some(mark) => sql!(
                format!("SELECT a.position FROM messages a WHERE a.conversation = $1 AND a.mark = $4 AND {clause}"),
                self.conversation(),
                position,
                limit,
                Arg::name_of(Some(mark))
            ),
            None => sql!(
                format!(
                    "SELECT DISTINCT a.position FROM annotations a WHERE a.conversation = $1 AND {OPEN_THREAD} AND {clause}"
                ),
                self.conversation(),
                position,
                limit
            ),
        };
        Ok(query.all(&site.db).await?)
    }
}

impl Audience {
    /// Those who read a conversation on a service, unless it is in the trash or is private to an account that has lost
    /// it or is no longer linked.
    pub async fn on_service(site: &Site, conversation: Id) -> Result<Option<Self>> {
        let text = format!(
            "SELECT g.conversation FROM gateway_chats g WHERE g.conversation = $1
             AND (SELECT trashed_at IS NULL FROM conversations WHERE id = $1)
             AND (g.account IS NULL OR {} AND NOT (SELECT disabled FROM users WHERE id = g.account)
                AND g.account = (SELECT account FROM gateway_people WHERE gateway = g.gateway AND person = g.person))",
            super::collaborates("$1", "g.account", "$2")
        );
        let found = sql!(text, conversation, crate::clock::now()).optional(&site.db).await?;
        Ok(found.map(|conversation| Self { conversation, excerpt: None, html: false }))
    }

    pub fn conversation(self) -> Id {
        self.conversation
    }

    /// The link whose excerpt they read, if they are visitors.
    pub fn excerpt(self) -> Option<Id> {
        self.excerpt
    }

    /// By rising position.
    pub async fn stretch(self, site: &Site, stretch: Stretch) -> Result<Vec<Message>> {
        if let Some(share) = self.excerpt {
            let (clause, position, limit) = stretch.clause("position");
            let text = format!("SELECT position FROM excerpt_entries WHERE share_id = $1 AND {clause}");
            return self.each(site, sql!(text, share, position, limit).all(&site.db).await?).await;
        }
        let (clause, position, limit) = stretch.clause("m.position");
        let text = format!("SELECT {COLUMNS} FROM {TABLES} WHERE m.conversation = $1 AND {clause}");
        self.whole(sql!(text, self.conversation, position, limit).all(&site.db).await?).await
    }

    /// Those that they can read, by rising position.
    pub async fn each(self, site: &Site, positions: Vec<i64>) -> Result<Vec<Message>> {
        match self.excerpt {
            Some(share) => self.finish(excerpt::read(site, self.conversation, share, positions).await?).await,
            None => self.whole(MessageRow::each(self.conversation, positions).all(&site.db).await?).await,
        }
    }

    pub async fn one(self, site: &Site, position: i64) -> Result<Message> {
        self.each(site, vec![position]).await?.pop().ok_or_else(Problem::not_found)
    }

    /// The start of each call's input and output, by position and number. Nothing from another conversation is in it.
    pub async fn tool_news(self, site: &Site, calls: Vec<(i64, i64)>) -> Result<Vec<ToolNews>> {
        const TEXT: &str =
            "SELECT t.position, t.number, t.name, substr(t.input, 1, 16000), substr(t.output, 1, 16000), t.failed
            FROM ({rows}) v CROSS JOIN tool_calls t
            WHERE t.conversation = v.column1 AND t.position = v.column2 AND t.number = v.column3";
        let wanted = calls.into_iter().filter(|_| self.excerpt.is_none());
        let rows = for_rows(TEXT, wanted.map(|(position, number)| args![self.conversation, position, number]));
        let news = |((position, number, name), (input, output, failed))| ToolNews {
            position,
            number,
            name,
            input,
            output,
            failed,
        };
        Ok(rows.all(&site.db).await?.into_iter().map(news).collect())
    }

    pub async fn title(self, site: &Site) -> Result<String> {
        match self.excerpt {
            Some(share) => excerpt::title(site, self.conversation, share).await,
            None => Ok(sql!("SELECT title FROM conversations WHERE id = $1", self.conversation).one(&site.db).await?),
        }
    }

    async fn whole(self, rows: Vec<MessageRow>) -> Result<Vec<Message>> {
        self.finish(rows.into_iter().map(|row| row.into_message(self.conversation)).collect()).await
    }

    async fn finish(self, mut messages: Vec<Message>) -> Result<Vec<Message>> {
        messages.sort_unstable_by_key(|message| message.position);
        if self.html { typeset::add_html(messages).await } else { Ok(messages) }
    }
}
