//! A prompt, less what the model is known to refuse.

use super::Wire;
use crate::history::History;
use crate::remote::allowances::Allowances;
use crate::remote::draft::SHORT_ID;
use crate::remote::kept::Kept;
use crate::{Call, ChatMessage, Prompt, Role, Tool};

/// What Google's guide says to send with a call that Gemini didn't make.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub struct Chat<'a> {
    pub(super) model: &'a str,
    pub(super) history: History,
    pub(super) tools: &'a [Tool],
    pub(super) temperature: Option<f64>,
    pub(super) window: u32,
    pub(super) reply_tokens: u32,
    pub(super) allowed: Allowances,
    origin: &'a str,
}

/// A user's or an assistant's message, with all that belongs to its calls.
pub(super) struct Step<'a> {
    pub message: &'a ChatMessage,
    pub kept: Kept,
    results: &'a [ChatMessage],
}

impl<'a> Step<'a> {
    pub fn results(&self) -> impl Iterator<Item = (&'a Call, &'a ChatMessage)> + use<'a> {
        self.message.calls.iter().zip(self.results)
    }
}

impl<'a> Chat<'a> {
    pub fn new(wire: &dyn Wire, prompt: &'a Prompt, history: &History, origin: &'a str, allowed: Allowances) -> Self {
        let tools = if allowed.tools { &prompt.tools[..] } else { &[] };
        let is_short = |id: &str| id.len() == SHORT_ID && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let mut history =
            history.clone().with_ids_that(|id| if allowed.long_ids { wire.takes_id(id) } else { is_short(id) });
        // Some providers refuse calls in a request that offers no tools.
        if tools.is_empty() {
            history = history.without_calls();
        }
        if !allowed.images {
            history = history.without_images();
        }
        if !allowed.user_after_result {
            history = history.with_results_acknowledged();
        }
        if !allowed.repeated_roles {
            history = history.alternating();
        }
        Self {
            model: &prompt.model,
            history,
            tools,
            temperature: prompt.temperature.filter(|_| allowed.temperature),
            window: prompt.window,
            reply_tokens: prompt.reply_tokens,
            allowed,
            origin,
        }
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        let asked = self.history.steps().enumerate().filter(|(_, (message, _))| message.role == Role::User);
        let turn_start = asked.last().map_or(0, |(at, _)| at);
        self.history.steps().enumerate().map(move |(at, (message, results))| {
            let mut kept = Kept::of(message, self.origin).filter(|_| self.allowed.kept).unwrap_or_default();
            // A thought may be bound to all that came before it, which changes from turn to turn.
            if at < turn_start {
                kept.thoughts.clear();
            }
            if !self.allowed.unsigned_calls && kept.signature(0).is_none() {
                kept.signatures.splice(..kept.signatures.len().min(1), [NO_SIGNATURE.to_owned()]);
            }
            Step { message, kept, results }
        })
    }

    /// The tools in a provider's form, or `None` if there are none.
    pub(super) fn tools_as<T>(&self, form: impl Fn(&Tool) -> T) -> Option<Vec<T>> {
        (!self.tools.is_empty()).then(|| self.tools.iter().map(form).collect())
    }

    pub(super) fn estimated_tokens(&self) -> usize {
        self.history.estimated_tokens() + self.tools.iter().map(Tool::estimated_tokens).sum::<usize>()
    }
}
