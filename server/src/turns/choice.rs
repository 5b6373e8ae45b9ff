//! Which of a question's replies goes into later context.

use cothread_app::wire::Status;

use crate::db::{record, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;
use crate::summaries;

record! {
    pub struct Reply {
        pub position: i64,
        pub status: Status,
        pub replaced: bool,
        pub deleted: bool,
        pub has_text: bool,
        pub used_tools: bool,
    }
}

impl Reply {
    pub fn is_usable(&self) -> bool {
        self.has_text && self.status == Status::Sent
            || (self.has_text || self.used_tools) && self.status == Status::Stopped
    }
}

/// By rising position.
pub async fn replies(edit: &mut Edit, conversation: Id, question: i64) -> Result<Vec<Reply>> {
    const TEXT: &str = "SELECT position, status, replaced, deleted, content <> '', tools IS NOT NULL FROM messages
        WHERE conversation = $1 AND reply_to = $2 AND author_type = 'agent' ORDER BY position";
    Ok(sql!(TEXT, conversation, question).all(&mut edit.tx).await?)
}

/// Marks every one of `replies` as replaced, except the one at `chosen`.
pub async fn choose(edit: &mut Edit, conversation: Id, replies: &[Reply], chosen: i64) -> Result<()> {
    for reply in replies.iter().filter(|reply| reply.replaced == (reply.position == chosen)) {
        const FLIP: &str =
            "UPDATE messages SET replaced = $3, pinned = FALSE WHERE conversation = $1 AND position = $2";
        sql!(FLIP, conversation, reply.position, !reply.replaced).run(&mut edit.tx).await?;
        edit.record(conversation, Change::State, reply.position);
        summaries::outdate(edit, conversation, reply.position).await?;
    }
    Ok(())
}

/// If the chosen reply has failed, come to nothing or been deleted, chooses the newest good one.
pub async fn fall_back_to_earlier_reply(edit: &mut Edit, conversation: Id, question: i64) -> Result<()> {
    let replies = replies(edit, conversation, question).await?;
    let stands = |reply: &Reply| !reply.replaced && (reply.is_usable() || reply.status == Status::Streaming);
    match replies.iter().rfind(|reply| reply.is_usable()) {
        Some(good) if !replies.iter().any(stands) => choose(edit, conversation, &replies, good.position).await,
        _ => Ok(()),
    }
}
