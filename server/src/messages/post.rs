//! Storing new messages. Every way to post ends here.

use std::collections::HashMap;

use cothread_app::wire::{AuthorType, Draft, NoticeKind, Status};
use cothread_redact::Secret;

use super::checked_content;
use crate::conversations::titles;
use crate::db::{args, for_rows, sql};
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::notices::Subject;
use crate::problem::{Problem, Result};
use crate::quoting::Passage;
use crate::viewer::{Caller, Collaborator, MessageRow, collaborates, excerpt};
use crate::{attachments, clock, input, turns};

pub struct Post {
    pub conversation: Id,
    author: Caller,
    client_id: String,
    message: MessageRow,
    /// A refusal waits until the post is known not to be a resend, whose quote may have been edited away since.
    quote: Result<Option<Passage>>,
    attachments: Vec<String>,
    secrets: Option<Vec<Secret>>,
}

pub enum Stored {
    New(Box<MessageRow>),
    /// The position that this `client_id` already has.
    Again(i64),
}

impl Post {
    /// Does the checks that need no transaction.
    pub async fn new(hub: &Hub, author: &Collaborator, mut draft: Draft) -> Result<Self> {
        let quote = draft.quote.take();
        let mut post = Self::plain(author.conversation(), author.caller.clone(), draft)?;
        if let Some(quote) = quote {
            post.quote = Passage::find(hub, author, quote.position, quote.text).await.map(Some);
        }
        post.secrets = excerpt::scan_ahead(&hub.site.db, post.conversation, &post.message).await?;
        Ok(post)
    }

    /// One that quotes nothing. Its author's access is checked when it is appended.
    pub fn plain(conversation: Id, author: Caller, draft: Draft) -> Result<Self> {
        let client_id = input::client_id(&draft.client_id)?;
        let message = MessageRow {
            author_id: Some(author.id),
            author_guest: author.guest,
            client_id: Some(client_id.clone()),
            reply_to: draft.reply_to,
            ask: draft.ask,
            status: if draft.ask { Status::Pending } else { Status::Sent },
            priority: draft.ask.then_some(0),
            ..MessageRow::new(AuthorType::Human, author.name.clone(), checked_content(draft.content)?)
        };
        let (quote, attachments) = (Ok(None), draft.attachments);
        Ok(Self { conversation, author, client_id, message, quote, attachments, secrets: None })
    }

    /// Appends this one alone. Wake its conversation after the commit.
    pub async fn store(self, edit: &mut Edit) -> Result<Stored> {
        append_all(edit, vec![self]).await?.0.remove(0)
    }

    /// The inner error refuses this post alone, before it has changed anything.
    async fn append(self, edit: &mut Edit) -> Result<Result<MessageRow>> {
        const AUTHOR: &str =
            "SELECT author_id FROM messages WHERE conversation = $1 AND position = $2 AND author_id IS NOT NULL";
        let Self { conversation, author, mut message, .. } = self;
        if edit.is_locked(conversation) {
            return Ok(Err(Problem::locked()));
        }
        if let Some(to) = message.reply_to.filter(|to| !(1..=edit.last_position(conversation)).contains(to)) {
            let detail = format!("`reply_to` is {to}, but there is no message at that position.");
            return Ok(Err(Problem::invalid("bad_request", detail)));
        }
        let quote = match self.quote {
            Ok(Some(quote)) => quote.still_stands(&mut edit.tx).await?.map(|()| Some(quote)),
            other => other,
        };
        let files = attachments::unsent(&mut edit.tx, conversation, author.id, &self.attachments).await?;
        let (quote, files) = match (quote, files) {
            (Ok(quote), Ok(files)) => (quote, files),
            (Err(refusal), _) | (_, Err(refusal)) => return Ok(Err(refusal)),
        };
        (message.quote_position, message.quote_text) = quote.map(|quote| (quote.position, quote.text)).unzip();
        message.attachments = crate::db::stored_list(&files);

        edit.append(conversation, &mut message, Change::Text, None);
        if let Some(secrets) = self.secrets {
            edit.for_excerpts(conversation).secrets.insert(message.position, secrets);
        }
        edit.revive(conversation).await?;
        attachments::attach(&mut edit.tx, conversation, message.position, &files).await?;
        titles::follow(edit, conversation, message.position, &message.content).await?;
        let answered = match message.reply_to {
            Some(to) => sql!(AUTHOR, conversation, to).optional(&mut edit.tx).await?,
            None => None,
        };
        let answered = Vec::from_iter(answered.map(|user| (user, NoticeKind::Reply)));
        Subject::message(conversation, message.position).announce(edit, &author, &message.content, answered).await?;
        Ok(Ok(message))
    }
}

/// Adds posts to an edit that holds their conversations, and queues their turns. Returns each one's outcome, and the
/// conversations to wake after the commit.
pub async fn append_all(edit: &mut Edit, posts: Vec<Post>) -> Result<(Vec<Result<Stored>>, Vec<Id>)> {
    // Access is checked again because it may have ended while the post waited.
    let text = format!(
        "SELECT v.column1, v.column2, v.column3,
            (SELECT position FROM messages WHERE conversation = v.column1 AND author_id = v.column2 AND client_id = v.column3)
         FROM ({{rows}}) v WHERE {}",
        collaborates("v.column1", "v.column2", "v.column4")
    );
    let now = clock::now();
    let keys = posts.iter().map(|post| args![post.conversation, post.author.id, &post.client_id, now]);
    let allowed: Vec<((Id, Id, String), Option<i64>)> = for_rows(text, keys).all(&mut edit.tx).await?;
    let mut allowed: HashMap<_, _> = allowed.into_iter().collect();

    let (mut outcomes, mut questions) = (Vec::new(), Vec::new());
    for post in posts {
        let (conversation, author) = (post.conversation, post.author.id);
        outcomes.push(match allowed.get_mut(&(conversation, author, post.client_id.clone())) {
            None => Err(Problem::not_found()),
            Some(Some(position)) => Ok(Stored::Again(*position)),
            Some(stored_at) => post.append(edit).await?.map(|message| {
                *stored_at = Some(message.position);
                questions.extend(message.ask.then_some((conversation, message.position, author)));
                Stored::New(Box::new(message))
            }),
        });
    }
    turns::enqueue(edit, &questions).await?;
    Ok((outcomes, questions.into_iter().map(|(conversation, ..)| conversation).collect()))
}
