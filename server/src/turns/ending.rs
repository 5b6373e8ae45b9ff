//! How a turn ends or pauses. The worker, a stop, a cancellation and a deletion all come through here.

use std::ops::RangeInclusive;
use std::time::Duration;

use cothread_app::wire::{Request, RunStatus, Status, Trouble};

use super::queue::{self, Turn};
use super::{Turns, choice, lease, requests};
use crate::db::{Arg, sql};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::problem::Result;
use crate::{clock, runs, summaries, tool_calls};

pub enum Ending {
    /// With why the reply was cut short, if it was.
    Answered(Option<Trouble>),
    Stopped,
    /// Stopped at one of its agent's limits.
    Limited(Trouble, String),
    Failed(Trouble, String),
    /// Aside, until its asker answers the request of the call with this number. Other turns go ahead.
    Waiting(usize, Box<Request>),
    /// Back to the queue, where it holds the turns behind it.
    Backoff(Duration, String),
}

impl Turns {
    /// Call `wake` after the commit.
    pub(super) async fn end(&self, edit: &mut Edit, turn: &Turn, ending: Ending) -> Result<()> {
        const REQUEUE: &str =
            "UPDATE turns SET state = 'pending', lease = NULL, due = $3 WHERE conversation = $1 AND question = $2";
        let Turn { conversation, question, .. } = *turn;
        let running = self.running.lock().get(&conversation).filter(|local| Some(local.lease) == turn.lease).cloned();
        if let Some(running) = running {
            running.reply.text.lock().frozen = true;
            // Other writers are waiting, and the reply's last event holds all its text anyway.
            let _ = tokio::time::timeout(Duration::from_millis(200), self.hub.settle(conversation)).await;
            lease::save(edit, &[&running]).await?;
            self.release(&running);
        }

        let (question_status, reply_status, trouble, error) = match &ending {
            Ending::Answered(trouble) => (Status::Sent, Status::Sent, *trouble, None),
            Ending::Stopped => (Status::Sent, Status::Stopped, None, None),
            Ending::Limited(trouble, notice) => (Status::Sent, Status::Stopped, Some(*trouble), Some(notice.as_str())),
            Ending::Waiting(..) => (Status::Pending, Status::Streaming, None, None),
            Ending::Failed(trouble, error) => (Status::Failed, Status::Failed, Some(*trouble), Some(error.as_str())),
            Ending::Backoff(_, error) => (Status::Pending, Status::Streaming, None, Some(error.as_str())),
        };
        let paused = if let Ending::Backoff(wait, _) = ending {
            sql!(REQUEUE, conversation, question, clock::after(wait)).run(&mut edit.tx).await?;
            true
        } else if let Ending::Waiting(number, request) = &ending {
            requests::open(edit, turn, *number, request.clone()).await?;
            true
        } else {
            const DEQUEUE: &str = "DELETE FROM turns WHERE conversation = $1 AND question = $2";
            sql!(DEQUEUE, conversation, question).run(&mut edit.tx).await?;
            false
        };
        if turn.paused {
            summaries::outdate(edit, conversation, question).await?;
        }
        // The question goes first, so that whoever sees `done` has already seen how it ended.
        let failure = trouble.filter(|_| question_status == Status::Failed);
        set_status(
            edit,
            conversation,
            question,
            question_status,
            failure,
            error.filter(|_| question_status != Status::Sent),
        )
        .await?;
        edit.record(conversation, Change::State, question);
        if let Some(reply) = turn.reply {
            let calls = set_status(edit, conversation, reply, reply_status, trouble, error).await?;
            if paused {
                edit.record(conversation, Change::State, reply);
            } else {
                tool_calls::close(&mut edit.tx, conversation, reply, calls.as_deref()).await?;
                edit.record(conversation, Change::Text, reply);
                edit.record(conversation, Change::Done, reply);
            }
            if matches!(ending, Ending::Stopped | Ending::Limited(..) | Ending::Failed(..)) {
                choice::fall_back_to_earlier_reply(edit, conversation, question).await?;
            }
        }
        if !paused && edit.is_run(conversation) {
            let status = match ending {
                Ending::Answered(None) => RunStatus::Completed,
                Ending::Stopped | Ending::Failed(Trouble::Cancelled, _) => RunStatus::Cancelled,
                _ => RunStatus::Failed,
            };
            runs::finish(edit, conversation, question, turn.reply, status).await?;
        }
        Ok(())
    }

    /// Stops the turns whose question or reply is at one of `positions`.
    pub async fn end_within(&self, edit: &mut Edit, conversation: Id, positions: &RangeInclusive<i64>) -> Result<()> {
        for turn in queue::within(edit, conversation, positions).await? {
            self.end(edit, &turn, Ending::Stopped).await?;
        }
        Ok(())
    }

    /// Stops the running turn, and cancels the waiting ones, which can be asked again.
    pub async fn end_all(&self, edit: &mut Edit, conversation: Id) -> Result<()> {
        for turn in queue::within(edit, conversation, &(1..=i64::MAX)).await? {
            let cancelled = Ending::Failed(Trouble::Cancelled, "Cancelled when the conversation was deleted.".into());
            self.end(edit, &turn, if turn.reply.is_some() { Ending::Stopped } else { cancelled }).await?;
        }
        Ok(())
    }
}

/// Returns the message's list of tool calls.
async fn set_status(
    edit: &mut Edit,
    conversation: Id,
    position: i64,
    status: Status,
    trouble: Option<Trouble>,
    error: Option<&str>,
) -> Result<Option<String>> {
    const TEXT: &str = "UPDATE messages SET status = $3, trouble = $4, last_error = $5
        WHERE conversation = $1 AND position = $2 RETURNING tools";
    Ok(sql!(TEXT, conversation, position, status, Arg::name_of(trouble), error).optional(&mut edit.tx).await?.flatten())
}
