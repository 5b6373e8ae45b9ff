//! Runs the calls that a reply has open, one after another.

use cothread_app::wire::{BuiltIn, RequestKind, ToolState, ToolUse, Verdict};
use cothread_llm::Image;

use super::ending::Ending;
use super::journal::Journal;
use super::{Running, Turns, requests};
use crate::connections::Sessions;
use crate::problem::Result;
use crate::readings;
use crate::tools::{Hindrance, Output, Toolbox};

/// Why a call that was found open must not run.
fn refusal(call: &mut ToolUse) -> Option<String> {
    // A delegation is safe to repeat: it finds the run that it began.
    if call.state == ToolState::Running && call.name != BuiltIn::Delegate.name() {
        return Some("The server restarted during this call, so it may or may not have taken effect.".to_owned());
    }
    let request = call.request.as_mut()?;
    if request.verdict.is_none() {
        requests::settle(request, Verdict::Expired);
    }
    let what = match (request.verdict?, request.kind) {
        (Verdict::Granted, _) => return None,
        (Verdict::Expired, _) => "did not answer in time",
        (Verdict::Declined, RequestKind::Authorise) => "skipped authorising the connection",
        (Verdict::Declined, _) => "declined this call",
    };
    Some(format!("{} {what}, so it did not run. Go on without it.", request.asker))
}

impl Turns {
    pub(super) async fn toolbox<'a>(&'a self, running: &'a Running) -> Result<Toolbox<'a>> {
        let toolbox = Toolbox::load(self, &running.answerer.agent, running.conversation, running.asker).await?;
        Ok(toolbox.with_builder(running.answerer.builder.as_ref()))
    }

    /// Gives the pictures that the model should see next, or the ending if a call has to wait for its asker.
    pub(super) async fn run_calls(
        &self,
        running: &Running,
        journal: &mut Journal<'_>,
        sessions: &mut Sessions,
    ) -> Result<std::result::Result<Vec<Image>, Ending>> {
        let mut pictures = Vec::new();
        while let Some(number) = journal.calls.iter().position(|call| call.state.is_open()) {
            let toolbox = self.toolbox(running).await?;
            let cleared = match refusal(&mut journal.calls[number]) {
                Some(cause) => Err(Hindrance::Failed(cause)),
                None => toolbox.clear(&journal.calls, number, &journal.input(number).await?).await,
            };
            let outcome = match cleared {
                Ok(cleared) => {
                    journal.start(number).await?;
                    toolbox.run(cleared, sessions, running.reply.position, &journal.files).await
                }
                Err(hindrance) => Err(hindrance),
            };
            let output = match outcome {
                Ok(output) => output,
                Err(Hindrance::Failed(cause)) => Output { failed: true, ..cause.into() },
                Err(Hindrance::Ask(request)) => return Ok(Err(Ending::Waiting(number, request))),
            };
            let shown = if output.to_look_at { output.files.clone() } else { Vec::new() };
            journal.finish(number, output).await?;
            for file in shown.iter().take(4_usize.saturating_sub(pictures.len())) {
                pictures.extend(readings::picture(&self.hub.site, file.id.parse()?).await?);
            }
        }
        Ok(Ok(pictures))
    }
}
