//! One attempt at one turn: call the model and its tools by turns, until it answers or reaches a limit.

use std::sync::Arc;
use std::time::Duration;

use cothread_app::wire::{AgentFields, Trouble};
use cothread_llm::{ChatMessage, Failure, FailureKind, Image, Role};

use super::dispatch::MAX_ATTEMPTS;
use super::ending::Ending;
use super::journal::Journal;
use super::relay::Answer;
use super::{Answerer, Running, Turns};
use crate::connections::Sessions;
use crate::context::Asking;
use crate::context::steps::{self, RESULT_TOKENS, tokens_of};
use crate::problem::{Result, contained};
use crate::tools::Toolbox;
use crate::viewer::outside::Readers;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

type Outcome<T = Ending> = std::result::Result<T, Failure>;

fn limited(trouble: Trouble, what: String) -> Ending {
    Ending::Limited(trouble, format!("The agent {what}. Ask it to go on, or raise that in its settings."))
}

impl Turns {
    pub(super) async fn work(self, running: Arc<Running>) {
        let Answerer { agent, model, .. } = &*running.answerer;
        let seconds = agent.fields.timeout_seconds;
        let answering = async {
            tokio::select! {
                outcome = contained(self.answer(&running)) => outcome,
                // The starter may first have to be downloaded, and runs no tools.
                () = tokio::time::sleep(Duration::from_secs(seconds.into())), if model.is_capable() => {
                    Ok(Ok(limited(Trouble::Timeout, format!("reached its time limit of {seconds} seconds"))))
                }
            }
        };
        // On an error of our own the turn is left as it is, and starts again when its lease runs out.
        if let Some(Ok(outcome)) = running.halted.run_until_cancelled(answering).await {
            let _ = contained(self.conclude(&running, outcome)).await;
        }
        self.release(&running);
        self.wake([running.conversation]);
    }

    async fn answer(&self, running: &Arc<Running>) -> Result<Outcome> {
        let AgentFields { max_steps, token_budget, .. } = running.answerer.agent.fields;
        let (mut journal, mut sessions) = (Journal::open(self, running).await?, Sessions::default());
        loop {
            let pictures = match self.run_calls(running, &mut journal, &mut sessions).await? {
                Ok(pictures) => pictures,
                Err(waiting) => return Ok(Ok(waiting)),
            };
            if journal.steps >= max_steps.into() {
                return Ok(Ok(limited(Trouble::Steps, format!("reached its limit of {max_steps} steps"))));
            }
            if journal.steps > 0 && running.tokens().total() >= token_budget.into() {
                return Ok(Ok(limited(Trouble::Budget, format!("used up its budget of {token_budget} tokens"))));
            }
            let toolbox = self.toolbox(running).await?;
            if let Some(notice) =
                toolbox.standing.overdrawn(&self.hub.site.db, running.conversation, running.asker).await?
            {
                return Ok(Ok(Ending::Failed(Trouble::Allowance, notice)));
            }
            match self.call_model(running, &journal, &toolbox, pictures).await? {
                Ok(Answer::Calls(step)) => journal.add(step).await?,
                Ok(Answer::Last(ending)) => return Ok(Ok(ending)),
                Err(failure) => return Ok(Err(failure)),
            }
        }
    }

    /// The context is gathered for each step, so that what is deleted meanwhile is not sent again.
    async fn call_model(
        &self,
        running: &Running,
        journal: &Journal<'_>,
        toolbox: &Toolbox<'_>,
        pictures: Vec<Image>,
    ) -> Result<Outcome<Answer>> {
        let (&Running { conversation, question, asker, .. }, Answerer { agent, model, builder }) =
            (running, &*running.answerer);
        if let Some(builder) = builder.as_ref().filter(|builder| builder.was_asked_for && !model.is_capable()) {
            let pieces = builder.answer_unaided(&self.hub.site.db, journal.steps).await?;
            return Ok(self.relay(running, pieces, 0).await);
        }
        let (private_to, has_files) = (toolbox.standing.is_private().then_some(asker), toolbox.standing.has_files);
        let asking = Asking { conversation, question, agent, private_to, has_files };
        let replies = if journal.steps > 0 { vec![running.reply.position] } else { Vec::new() };
        let calls = steps::load(&self.hub.site.db, Readers::AllOf(conversation), conversation, replies).await?;
        let before = running.reply.text.lock().clone();
        let (mut model, mut budget) = (model.clone(), model.prompt_budget());
        loop {
            let (tools, tool_tokens) = toolbox.described(if model.is_capable() { budget / 3 } else { 0 });
            let (mut own, _) = steps::replay(&calls, &before.content, RESULT_TOKENS, (budget - tool_tokens) * 3 / 5);
            if !pictures.is_empty() {
                own.push(ChatMessage {
                    images: pictures.clone(),
                    ..ChatMessage::new(Role::User, "[Pictures from the tools]".into())
                });
            }
            let taken = tool_tokens + own.iter().map(tokens_of).sum::<usize>();
            let context = self.contexts.gather(asking, &model, budget.saturating_sub(taken)).await?;
            let (mut messages, record) = context.for_a_turn()?;
            running.unsaved.lock().snapshot = Some(record);
            let by_recall = context.snapshot.documents.iter().any(|passage| passage.conversation != conversation.0);
            if by_recall || !context.learnt.is_empty() {
                journal.note_outside(by_recall).await?;
            }
            let input = taken + messages.iter().map(tokens_of).sum::<usize>();
            let can_shrink = context.can_shrink() || input <= budget && taken > 0;
            messages.extend(own);
            let answer = self.relay(running, model.stream(messages, tools), input).await;
            let wrote = running.reply.so_far().bytes() > before.content.len() + before.reasoning.len();
            match &answer {
                // Sending the same again can't work, but less can, and that costs no attempt.
                Err(Failure { kind: FailureKind::Overflow { window }, .. }) if can_shrink && !wrote => {
                    budget = self.contexts.models.shrunk_budget(&model, *window, input);
                    model.narrow_to(*window);
                }
                _ => return Ok(answer),
            }
        }
    }

    async fn conclude(&self, running: &Running, outcome: Outcome) -> Result<()> {
        let Some((mut edit, turn)) = self.hold(running).await? else { return Ok(()) };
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
