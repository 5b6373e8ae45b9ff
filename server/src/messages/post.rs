//! Posting. Posts that arrive together share one transaction, and so one wait for the disk.

use std::collections::{HashMap, HashSet};

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{AuthorType, Draft, Message, Status};
use tokio::sync::{mpsc, oneshot};

use super::checked_content;
use crate::conversations::titles;
use crate::db::{args, for_rows, storable};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::Json;
use crate::problem::{Problem, Result, contained};
use crate::site::{Site, state_with_site};
use crate::turns::{self, Turns};
use crate::viewer::{MessageRow, Viewer};

const MAX_CLIENT_ID_BYTES: usize = 512;
const POSTS_AT_ONCE: usize = 128;

#[derive(Clone)]
pub struct Poster {
    site: Site,
    queue: mpsc::Sender<(Post, oneshot::Sender<Result<Stored>>)>,
}
state_with_site!(Poster, |poster| poster.site);

struct Post {
    conversation: Id,
    author: Id,
    client_id: String,
    message: MessageRow,
}

enum Stored {
    New(Box<MessageRow>),
    /// The position that this `client_id` already has.
    Again(i64),
}

pub enum Posted {
    New(Message),
    Again(Message),
}

impl Poster {
    pub fn start(turns: &Turns) -> Self {
        let (queue, mut arrivals) = mpsc::channel(POSTS_AT_ONCE);
        let poster = Self { site: turns.hub.site.clone(), queue };
        let turns = turns.clone();
        tokio::spawn(async move {
            let mut batch = Vec::new();
            while arrivals.recv_many(&mut batch, POSTS_AT_ONCE).await > 0 {
                let (posts, waiting): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
                let outcomes = contained(store(&turns, posts)).await;
                let outcomes =
                    outcomes.unwrap_or_else(|problem| waiting.iter().map(|_| Err(problem.clone())).collect());
                for (caller, outcome) in waiting.into_iter().zip(outcomes) {
                    let _ = caller.send(outcome);
                }
            }
        });
        poster
    }

    /// Returns once the message is on disk.
    pub async fn post(&self, author: &Viewer, draft: Draft) -> Result<Posted> {
        if draft.client_id.is_empty() || draft.client_id.len() > MAX_CLIENT_ID_BYTES {
            let detail = format!("`client_id` must have from 1 to {MAX_CLIENT_ID_BYTES} bytes.");
            return Err(Problem::invalid("bad_request", detail));
        }
        let client_id = storable(draft.client_id);
        let message = MessageRow {
            author_id: Some(author.caller.id),
            client_id: Some(client_id.clone()),
            reply_to: draft.reply_to,
            ask: draft.ask,
            status: if draft.ask { Status::Pending } else { Status::Sent },
            priority: draft.ask.then_some(0),
            ..MessageRow::new(AuthorType::Human, author.caller.name.clone(), checked_content(draft.content)?)
        };
        let post = Post { conversation: author.conversation(), author: author.caller.id, client_id, message };
        let (answer, answered) = oneshot::channel();
        self.queue.send((post, answer)).await.map_err(Problem::internal)?;
        let audience = author.audience(false);
        Ok(match answered.await.map_err(Problem::internal)?? {
            Stored::New(row) => Posted::New(audience.message(*row)),
            Stored::Again(position) => Posted::Again(audience.one(&self.site.db, position).await?),
        })
    }
}

async fn store(turns: &Turns, posts: Vec<Post>) -> Result<Vec<Result<Stored>>> {
    // Membership is checked again because it may have ended while the post waited.
    const MEMBERS_AND_RESENDS: &str = "SELECT v.column1, v.column2, v.column3,
            (SELECT position FROM messages WHERE conversation = v.column1 AND author_id = v.column2 AND client_id = v.column3)
        FROM ({rows}) v CROSS JOIN members r
        WHERE r.conversation = v.column1 AND r.user_id = v.column2";
    let mut edit = Edit::begin(&turns.hub, posts.iter().map(|post| post.conversation)).await?;
    let keys = posts.iter().map(|post| args![post.conversation, post.author, &post.client_id]);
    let (mut members, mut known) = (HashSet::new(), HashMap::new());
    for (conversation, author, client_id, position) in for_rows(MEMBERS_AND_RESENDS, keys).all(&mut edit.tx).await? {
        members.insert((conversation, author));
        known.extend(Option::map(position, |position| ((conversation, author, client_id), position)));
    }

    let (mut outcomes, mut questions) = (Vec::new(), Vec::new());
    for Post { conversation, author, client_id, mut message } in posts {
        let key = (conversation, author, client_id);
        outcomes.push(if !members.contains(&(conversation, author)) {
            Err(Problem::not_found())
        } else if let Some(position) = known.get(&key) {
            Ok(Stored::Again(*position))
        } else if let Some(to) = message.reply_to.filter(|to| !(1..=edit.last_position(conversation)).contains(to)) {
            Err(Problem::invalid(
                "bad_request",
                format!("`reply_to` is {to}, but there is no message at that position."),
            ))
        } else {
            edit.append(conversation, &mut message, Change::Text, None);
            titles::follow(&mut edit, conversation, message.position, &message.content).await?;
            known.insert(key, message.position);
            questions.extend(message.ask.then_some((conversation, message.position, author)));
            Ok(Stored::New(Box::new(message)))
        });
    }
    turns::enqueue(&mut edit, &questions).await?;
    edit.commit().await?;
    turns.wake(questions.into_iter().map(|(conversation, ..)| conversation));
    Ok(outcomes)
}

/// Post a message. Unless `ask` is false it also queues a turn.
#[utoipa::path(post, path = "/conversations/{id}/messages", tag = "messages", request_body = Draft, responses(
    (status = 201, body = Message, description = "Stored"),
    (status = 200, body = Message, description = "This `client_id` was stored before")))]
pub async fn post_message(
    State(poster): State<Poster>,
    author: Viewer,
    Json(draft): Json<Draft>,
) -> Result<(StatusCode, Json<Message>)> {
    Ok(match poster.post(&author, draft).await? {
        Posted::New(message) => (StatusCode::CREATED, Json(message)),
        Posted::Again(message) => (StatusCode::OK, Json(message)),
    })
}
