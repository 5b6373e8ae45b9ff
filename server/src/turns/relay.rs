//! Passes one answer of the model's to the reply's readers, and counts its tokens.

use cothread_app::wire::{MAX_MESSAGE_BYTES, Progress, Trouble};
use cothread_llm::{Call, Failure, FailureKind, Piece, Pieces, estimate_tokens};
use futures::StreamExt;

use super::ending::Ending;
use super::{Running, Turns};
use crate::db::storable;
use crate::usage::Tokens;

/// An answer that calls tools.
#[derive(Default)]
pub(super) struct Step {
    pub calls: Vec<Call>,
    pub reasoning: String,
    pub kept: Option<String>,
}

pub(super) enum Answer {
    Calls(Step),
    Last(Ending),
}

/// Each step's text is a paragraph of its own. `start` is where the earlier steps' ends.
fn extend(text: &mut String, start: usize, more: &str) {
    if start > 0 && text.len() == start {
        text.push_str("\n\n");
    }
    text.push_str(more);
}

impl Turns {
    /// `input` is an estimate of the prompt, for a provider that reports no usage.
    pub(super) async fn relay(&self, running: &Running, pieces: Pieces, input: usize) -> Result<Answer, Failure> {
        let starts = {
            let text = running.reply.text.lock();
            (text.content.len(), text.reasoning.len())
        };
        let before = running.tokens();
        running.unsaved.lock().calling = Some((input, starts.0, starts.1));
        let mut reported = None;
        let answer = self.pass_on(running, pieces, starts, &mut reported).await;
        let mut estimated = running.tokens();
        if let Ok(Answer::Calls(step)) = &answer {
            estimated.input = before.input + input as i64;
            estimated.output += step.calls.iter().map(|call| estimate_tokens(&call.arguments) as i64).sum::<i64>();
        }
        let mut unsaved = running.unsaved.lock();
        (unsaved.tokens, unsaved.calling) = (reported.map_or(estimated, |reported| before + reported), None);
        answer
    }

    async fn pass_on(
        &self,
        running: &Running,
        mut pieces: Pieces,
        (text_start, reasoning_start): (usize, usize),
        reported: &mut Option<Tokens>,
    ) -> Result<Answer, Failure> {
        let mut step = Step::default();
        while let Some(piece) = pieces.next().await {
            let mut text = running.reply.text.lock();
            match piece? {
                _ if text.frozen => return Ok(Answer::Last(Ending::Stopped)),
                Piece::Text(more) | Piece::Reasoning(more)
                    if text.content.len() + text.reasoning.len() + more.len() + 2 > MAX_MESSAGE_BYTES =>
                {
                    return Ok(Answer::Last(Ending::Answered(Some(Trouble::Length))));
                }
                Piece::Text(more) => extend(&mut text.content, text_start, &storable(more)),
                Piece::Reasoning(more) => {
                    let more = storable(more);
                    extend(&mut text.reasoning, reasoning_start, &more);
                    step.reasoning += &more;
                }
                Piece::Call(call) => step.calls.push(call),
                Piece::Kept(kept) => step.kept = Some(kept),
                Piece::Usage { input, output } => {
                    let believable = |tokens: u64| tokens.min(u32::MAX.into()) as i64;
                    *reported = Some(Tokens { input: believable(input), output: believable(output) });
                }
                Piece::Loading(progress) => {
                    text.loading = Some(Progress { done: progress.done, total: progress.total })
                }
                Piece::End(cothread_llm::Ending::Complete) if !step.calls.is_empty() => return Ok(Answer::Calls(step)),
                Piece::End(ending) => return Ok(Answer::Last(ending_of(ending, &text.content))),
            }
            drop(text);
            self.hub.text_grew(running.conversation);
        }
        let kind = FailureKind::Passing { retry_after: None };
        Err(Failure { kind, message: "The model's reply broke off.".to_owned() })
    }
}

fn ending_of(ending: cothread_llm::Ending, text: &str) -> Ending {
    let (trouble, cause) = match ending {
        cothread_llm::Ending::Complete => (None, "The model ended without writing a reply."),
        cothread_llm::Ending::Length => {
            (Some(Trouble::Length), "The model reached its length limit before writing a reply.")
        }
        cothread_llm::Ending::Filtered => (Some(Trouble::Filtered), "The provider's content filter refused to answer."),
    };
    match text.trim() {
        "" => Ending::Failed(trouble.unwrap_or(Trouble::Empty), cause.to_owned()),
        _ => Ending::Answered(trouble),
    }
}
