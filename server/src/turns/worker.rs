//! One attempt at one turn: build the context, stream the model's reply, and end the turn.

use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{MAX_MESSAGE_BYTES, Progress, Trouble};
use cothread_llm::{Failure, FailureKind, Piece, Pieces};
use futures::StreamExt;

use super::dispatch::MAX_ATTEMPTS;
use super::ending::Ending;
use super::{Running, Turns, queue};
use crate::db::storable;
use crate::feed::Edit;
use crate::models::Model;
use crate::problem::{Result, contained};

const LONGEST_WAIT: Duration = Duration::from_secs(120);

impl Turns {
    pub(super) async fn work(self, running: Arc<Running>, model: Arc<Model>) {
        // On an error of our own the turn is left as it is, and starts again when its lease runs out.
        if let Some(Ok(outcome)) = running.halted.run_until_cancelled(contained(self.answer(&running, &model))).await {
            let _ = contained(self.conclude(&running, outcome)).await;
        }
        self.release(&running);
        self.wake([running.conversation]);
    }

    async fn answer(&self, running: &Running, model: &Model) -> Result<std::result::Result<Ending, Failure>> {
        let (mut model, mut budget) = (model.clone(), model.prompt_budget());
        loop {
            let context = self.contexts.gather(running.conversation, running.question, &model, budget).await?;
            let (messages, record) = context.for_a_turn()?;
            running.unsaved.lock().snapshot = Some(record);
            let outcome = self.relay(running, model.stream(messages)).await;
            match &outcome {
                // Sending the same again can't work, but less can, and that costs no attempt.
                Err(Failure { kind: FailureKind::Overflow { window }, .. })
                    if context.can_shrink() && running.reply.text.lock().is_empty() =>
                {
                    budget = self.contexts.models.shrunk_budget(&model, *window, context.tokens());
                    model.narrow_to(*window);
                }
                _ => return Ok(outcome),
            }
        }
    }

    async fn relay(&self, running: &Running, mut pieces: Pieces) -> std::result::Result<Ending, Failure> {
        while let Some(piece) = pieces.next().await {
            let mut text = running.reply.text.lock();
            match piece? {
                _ if text.frozen => return Ok(Ending::Stopped),
                Piece::Text(more) | Piece::Reasoning(more)
                    if text.content.len() + text.reasoning.len() + more.len() > MAX_MESSAGE_BYTES =>
                {
                    return Ok(Ending::Answered(Some(Trouble::Length)));
                }
                Piece::Text(more) => text.content.push_str(&storable(more)),
                Piece::Reasoning(more) => text.reasoning.push_str(&storable(more)),
                Piece::Loading(progress) => {
                    text.loading = Some(Progress { done: progress.done, total: progress.total })
                }
                Piece::End(ending) => {
                    let (trouble, cause) = match ending {
                        cothread_llm::Ending::Complete => (None, "The model ended without writing a reply."),
                        cothread_llm::Ending::Length => {
                            (Some(Trouble::Length), "The model reached its length limit before writing a reply.")
                        }
                        cothread_llm::Ending::Filtered => {
                            (Some(Trouble::Filtered), "The provider's content filter refused to answer.")
                        }
                    };
                    return Ok(match text.content.trim() {
                        "" => Ending::Failed(trouble.unwrap_or(Trouble::Empty), cause.to_owned()),
                        _ => Ending::Answered(trouble),
                    });
                }
            }
            drop(text);
            self.hub.text_grew(running.conversation);
        }
        let kind = FailureKind::Passing { retry_after: None };
        Err(Failure { kind, message: "The model's reply broke off.".to_owned() })
    }

    async fn conclude(&self, running: &Running, outcome: std::result::Result<Ending, Failure>) -> Result<()> {
        // Done before the conversation is held, so that readers don't keep other writers waiting.
        self.hub.settle(running.conversation).await;
        let mut edit = Edit::of(&self.hub, running.conversation).await?;
        let turn: Option<queue::Turn> = queue::heads([running.conversation]).optional(&mut edit.tx).await?;
        let Some(turn) = turn.filter(|turn| turn.lease == Some(running.lease)) else { return Ok(()) };
        let ending = outcome.unwrap_or_else(|Failure { kind, message }| match kind {
            FailureKind::Passing { retry_after } if turn.attempts < MAX_ATTEMPTS => {
                let doubling = Duration::from_millis(250 << turn.attempts);
                Ending::Backoff(retry_after.unwrap_or(doubling).min(LONGEST_WAIT), message)
            }
            FailureKind::Passing { .. } | FailureKind::Lasting => Ending::Failed(Trouble::Model, message),
            FailureKind::Overflow { .. } => Ending::Failed(Trouble::TooLong, message),
        });
        self.end(&mut edit, &turn, ending).await?;
        edit.commit().await
    }
}
