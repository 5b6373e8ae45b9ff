//! The route that posts. Posts that arrive together share one transaction, and so one wait for the disk.

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{Draft, Message};
use tokio::sync::{mpsc, oneshot};

use super::{Post, Stored, append_all};
use crate::feed::{Edit, Hub};
use crate::input::Json;
use crate::problem::{Problem, Result, contained};
use crate::site::state_with_site;
use crate::turns::Turns;
use crate::viewer::Collaborator;

const POSTS_AT_ONCE: usize = 128;

#[derive(Clone)]
pub struct Poster {
    hub: Hub,
    queue: mpsc::Sender<(Post, oneshot::Sender<Result<Stored>>)>,
}
state_with_site!(Poster, |poster| poster.hub.site);

impl Poster {
    pub fn start(turns: &Turns) -> Self {
        let (queue, mut arrivals) = mpsc::channel(POSTS_AT_ONCE);
        let poster = Self { hub: turns.hub.clone(), queue };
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
    async fn post(&self, post: Post) -> Result<Stored> {
        let (answer, answered) = oneshot::channel();
        self.queue.send((post, answer)).await.map_err(Problem::internal)?;
        answered.await.map_err(Problem::internal)?
    }
}

async fn store(turns: &Turns, posts: Vec<Post>) -> Result<Vec<Result<Stored>>> {
    let mut edit = Edit::begin(&turns.hub, posts.iter().map(|post| post.conversation)).await?;
    let (outcomes, asked) = append_all(&mut edit, posts).await?;
    edit.commit().await?;
    turns.wake(asked);
    Ok(outcomes)
}

/// Post a message. Unless `ask` is false it also queues a turn.
#[utoipa::path(post, path = "/conversations/{id}/messages", tag = "messages", request_body = Draft, responses(
    (status = 201, body = Message, description = "Stored"),
    (status = 200, body = Message, description = "This `client_id` was stored before")))]
pub async fn post_message(
    State(poster): State<Poster>,
    author: Collaborator,
    Json(draft): Json<Draft>,
) -> Result<(StatusCode, Json<Message>)> {
    Ok(match poster.post(Post::new(&poster.hub, &author, draft).await?).await? {
        Stored::New(row) => (StatusCode::CREATED, Json(author.sees(*row))),
        Stored::Again(position) => (StatusCode::OK, Json(author.message(&poster.hub.site, position).await?)),
    })
}
