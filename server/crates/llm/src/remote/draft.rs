//! A reply as it arrives. Text passes straight through; calls and usage wait for the ending.

use rand::distr::{Alphanumeric, SampleString};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::kept::{Kept, Thought};
use crate::{Call, Ending, Failure, Piece};

const MOST_CALLS: usize = 128;
/// Of calls and what is kept with them.
const MOST_MEBIBYTES: usize = 4;
/// The only length that Mistral takes.
pub const SHORT_ID: usize = 9;

#[derive(Default)]
pub struct Draft {
    /// Text and reasoning not yet passed on.
    pub fresh: Vec<Piece>,
    pub ending: Option<Ending>,
    calls: Vec<Fragment>,
    thoughts: Vec<Thought>,
    text_bytes: usize,
    held_bytes: usize,
    input_tokens: u64,
    output_tokens: u64,
}

/// A call, or any part of one.
#[derive(Default)]
pub struct Fragment {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub arguments: String,
    pub signature: String,
}

impl Fragment {
    fn len(&self) -> usize {
        self.id.len() + self.name.len() + self.arguments.len() + self.signature.len()
    }

    fn has_whole_arguments(&self) -> bool {
        serde_json::from_str::<IgnoredAny>(&self.arguments).is_ok()
    }

    /// Some servers send a call again once it is whole.
    fn repeats(&self, call: &Self) -> bool {
        !self.id.is_empty()
            && (&self.id, &self.name, &self.arguments) == (&call.id, &call.name, &call.arguments)
            && call.has_whole_arguments()
    }

    /// An index doesn't settle this, since some servers give none, or the same to every call.
    fn continues(&self, call: &Self) -> bool {
        let other_id = !self.id.is_empty() && !call.id.is_empty() && self.id != call.id;
        let other_arguments = || self.arguments.starts_with('{') && call.has_whole_arguments() && !self.repeats(call);
        self.name.is_empty() || call.name.is_empty() || !(other_id || self.name != call.name || other_arguments())
    }
}

impl Draft {
    pub fn text(&mut self, text: String) {
        self.text_bytes += text.len();
        self.fresh.extend((!text.is_empty()).then_some(Piece::Text(text)));
    }

    pub fn reasoning(&mut self, text: String) {
        self.fresh.extend((!text.is_empty()).then_some(Piece::Reasoning(text)));
    }

    pub fn end(&mut self, ending: Ending) {
        self.ending = self.ending.filter(|&earlier| earlier != Ending::Complete).or(Some(ending));
    }

    /// Counts are running totals, and a later event may leave one out.
    pub fn usage(&mut self, input: u64, output: u64) {
        (self.input_tokens, self.output_tokens) = (self.input_tokens.max(input), self.output_tokens.max(output));
    }

    pub fn call(&mut self, call: Fragment) {
        self.held_bytes += call.len();
        if self.calls.len() <= MOST_CALLS {
            self.calls.push(call);
        }
    }

    /// Adds to the call that the fragment belongs to, or starts one.
    pub fn call_fragment(&mut self, fragment: Fragment) {
        let calls = &self.calls;
        let found = match fragment.index {
            _ if fragment.len() == 0 => return,
            Some(_) => calls.iter().rposition(|call| call.index == fragment.index || call.index.is_none()),
            // Of calls made together, it is the first that is signed.
            None if fragment.len() == fragment.signature.len() => {
                calls.iter().position(|call| call.signature.is_empty() || call.signature == fragment.signature)
            }
            None => {
                let same_id = calls.iter().rposition(|call| !call.id.is_empty() && call.id == fragment.id);
                same_id.or(calls.len().checked_sub(1))
            }
        };
        let Some(call) = found.map(|at| &mut self.calls[at]).filter(|call| fragment.continues(call)) else {
            return self.call(fragment);
        };
        let before = call.len();
        if !fragment.repeats(call) {
            call.arguments.push_str(&fragment.arguments);
        }
        call.index = call.index.or(fragment.index);
        let fields = [&mut call.id, &mut call.name, &mut call.signature];
        for (field, value) in fields.into_iter().zip([fragment.id, fragment.name, fragment.signature]) {
            if field.is_empty() {
                *field = value;
            }
        }
        self.held_bytes += call.len() - before;
    }

    pub fn thought(&mut self, value: Value) {
        self.held_bytes += value.to_string().len();
        self.thoughts.push(Thought { calls_before: self.calls.len(), bytes_before: self.text_bytes, value });
    }

    pub fn last_thought(&self) -> Option<&Value> {
        self.thoughts.last().map(|thought| &thought.value)
    }

    /// Adds to these text fields of the last thought.
    pub fn extend_thought(&mut self, delta: &Value, fields: &[&str]) {
        let Some(Thought { value: Value::Object(thought), .. }) = self.thoughts.last_mut() else { return };
        for (field, more) in fields.iter().filter_map(|&field| Some((field, delta[field].as_str()?))) {
            self.held_bytes += more.len();
            match thought.entry(field).or_insert(Value::Null) {
                Value::String(text) => text.push_str(more),
                absent => *absent = more.into(),
            }
        }
    }

    pub fn check_limits(&self) -> Result<(), Failure> {
        let excess = if self.calls.len() > MOST_CALLS {
            format!("{MOST_CALLS} tool calls")
        } else if self.held_bytes > MOST_MEBIBYTES << 20 {
            format!("{MOST_MEBIBYTES} MiB of tool calls and reasoning")
        } else {
            return Ok(());
        };
        Err(Failure::lasting(format!("The model wrote more than {excess} at once. Ask for the work in smaller steps.")))
    }

    /// The pieces that waited for the ending.
    pub fn finish(mut self, origin: String) -> Vec<Piece> {
        self.calls.retain(|call| !call.name.is_empty());
        match self.ending {
            Some(Ending::Complete) => {}
            Some(Ending::Length) => {
                let whole = self.calls.iter().take_while(|call| call.has_whole_arguments()).count();
                self.calls.truncate(whole);
                self.thoughts.retain(|thought| thought.calls_before < whole);
            }
            Some(Ending::Filtered) | None => self.calls.clear(),
        }

        let (mut calls, mut signatures) = (Vec::<Call>::new(), Vec::new());
        for Fragment { mut id, name, arguments, signature, .. } in self.calls {
            if id.trim().is_empty() || calls.iter().any(|earlier| earlier.id == id) {
                id = Alphanumeric.sample_string(&mut rand::rng(), SHORT_ID);
            }
            calls.push(Call { id, name, arguments: if arguments.trim().is_empty() { "{}".into() } else { arguments } });
            signatures.push(signature);
        }
        let needed = !calls.is_empty() && (!self.thoughts.is_empty() || signatures.iter().any(|it| !it.is_empty()));
        let kept = needed.then_some(Kept { origin, signatures, thoughts: self.thoughts });
        let kept = kept.and_then(|kept| serde_json::to_string(&kept).ok()).map(Piece::Kept);
        let (input, output) = (self.input_tokens, self.output_tokens);
        let usage = (input > 0 || output > 0).then_some(Piece::Usage { input, output });
        calls.into_iter().map(Piece::Call).chain(kept).chain(usage).collect()
    }
}
