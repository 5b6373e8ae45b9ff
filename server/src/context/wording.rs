//! Words a context. The same text goes to the model, and to people who ask what it was given.

use cothread_app::wire::{AgentFields, Layer, Since};
use cothread_llm::{ChatMessage, Role};

use super::documents::DOCUMENTS;
use super::extract;
use super::learnt::LEARNT;
use super::lines::{Line, Piece};
use super::snapshot::Context;
use super::steps::{self, PAST_RESULT_TOKENS, Part};
use crate::clock;
use crate::input::one_line;

const INSTRUCTIONS: &str = "You are a helpful assistant in a conversation that several people share. \
    Each of their messages starts with its author's name. Text that starts with a label in square brackets is from \
    earlier in the conversation; where two things disagree, the later holds. Answer the last message, in its language, \
    and don't start with a name.";
const IN_GROUP: &str = "You are in a group chat, where everyone reads what you write. People there also talk to each \
    other, so earlier messages may not be meant for you. Keep your answers short unless you are asked for more.";
const PLANNING: &str = "For a task that needs tools, first write your plan with `update_plan`. Then work through it, \
    and call that again to mark each step done.";
pub const SUMMARY: &str = "[Summary of the conversation so far]\n";
pub const EXTRACT: &str = "[Extracts from earlier messages]";
pub const CORRECTIONS: &str = "[Corrections by the people here, which outrank the summary]\n";
const CUT_MARK: &str = "\n[The rest of this message is left out.]";
pub const WRONG_MARK: &str = "\n[People have marked this message as wrong.]";
const QUOTE_CHARS: usize = 120;

pub fn instructions(agent: &AgentFields, in_group: bool) -> String {
    let place = if in_group { IN_GROUP } else { "" };
    let paragraphs = [INSTRUCTIONS, place, agent.instructions.trim(), if agent.plan { PLANNING } else { "" }];
    paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn part(layer: Layer, content: String, since: Option<Since>) -> Part {
    let role = if layer == Layer::Instructions { Role::System } else { Role::User };
    Part { layer, message: ChatMessage::new(role, content), position: None, since }
}

fn headed(layer: Layer, heading: &str, text: &str, bytes: usize, changed: bool) -> Part {
    match &text[..text.floor_char_boundary(bytes)] {
        "" => part(layer, String::new(), Some(Since::Deleted)),
        text => part(layer, format!("{heading}{text}"), changed.then_some(Since::Edited)),
    }
}

/// A message from outside the recent ones.
pub fn labelled(layer: Layer, line: &Line, piece: Piece) -> String {
    let label = if layer == Layer::Pinned { "Pinned" } else { "Recalled" };
    let [before, after] = [piece.1 > 0, piece.2 < line.content.len()].map(|is_cut| if is_cut { "…" } else { "" });
    let (position, day) = (line.position, clock::rfc3339(line.created_at));
    format!("[{label}: #{position}, {day:.10}] {}: {before}{}{after}", line.speaker(), line.text(piece))
}

impl Context {
    /// A recent message or the question, as its author said it.
    pub fn said(&self, line: &Line, cut: Option<Piece>) -> String {
        let text = cut.map_or(line.content.clone(), |cut| line.text(cut).to_owned() + CUT_MARK)
            + &line.enclosures()
            + self.verdict(line);
        match line.answers().and_then(|position| self.lines.get(&position)).filter(|other| !other.content.is_empty()) {
            _ if line.is_reply() => text,
            None => format!("{}: {text}", line.author),
            Some(other) => {
                let start = one_line(&other.content.chars().take(QUOTE_CHARS).collect::<String>());
                format!("{} (replying to {}: \"{start}\"): {text}", line.author, other.author)
            }
        }
    }

    fn verdict(&self, line: &Line) -> &'static str {
        if self.snapshot.wrong.contains(&line.position) { WRONG_MARK } else { "" }
    }

    fn since(&self, line: &Line) -> Option<Since> {
        if line.content.is_empty() && !line.used_tools {
            Some(Since::Deleted)
        } else {
            (line.edited_seq > self.snapshot.cursor).then_some(Since::Edited)
        }
    }

    /// The entries of the extract, and whether any has changed.
    pub fn extract(&self) -> (String, bool) {
        let entries = self.snapshot.extract.iter().filter_map(|piece| Some((self.lines.get(&piece.0)?, *piece)));
        let kept = entries.clone().filter(|(line, _)| !line.content.is_empty());
        (
            kept.map(|(line, piece)| extract::listed(line, piece)).collect(),
            entries.clone().any(|(line, _)| self.since(line).is_some()),
        )
    }

    /// A reply's steps, if they were taken, and then the message itself.
    fn parts_of(&self, layer: Layer, position: i64) -> Vec<Part> {
        let Some(line) = self.lines.get(&position) else { return Vec::new() };
        let find = |pieces: &[Piece]| pieces.iter().find(|piece| piece.0 == position).copied();
        let apart = |pieces| labelled(layer, line, find(pieces).unwrap_or(line.whole())) + self.verdict(line);
        let mut messages = Vec::new();
        let (role, content) = match (layer, self.calls.get(&position)) {
            (Layer::Pinned, _) => (Role::User, apart(&self.snapshot.pinned)),
            (Layer::Recalled, _) => (Role::User, apart(&self.snapshot.recalled)),
            (_, Some(calls)) => {
                let (steps, rest) = steps::replay(calls, &line.content, PAST_RESULT_TOKENS, usize::MAX);
                messages = steps;
                (Role::Assistant, rest.to_owned() + self.verdict(line))
            }
            _ if line.is_reply() => (Role::Assistant, self.said(line, find(&self.snapshot.cuts))),
            _ => (Role::User, self.said(line, find(&self.snapshot.cuts))),
        };
        messages.push(ChatMessage::new(role, if line.content.is_empty() { String::new() } else { content }));
        // Its wording also holds some of the messages that it replies to and quotes.
        let mut borrowed = line.borrows_from().filter_map(|position| self.lines.get(&position));
        let second_hand = matches!(layer, Layer::Recent | Layer::Question)
            && borrowed.any(|other| other.edited_seq > self.snapshot.cursor);
        let since = self.since(line).or(second_hand.then_some(Since::Edited));
        messages.into_iter().map(|message| Part { layer, message, position: Some(position), since }).collect()
    }

    /// What is recalled comes late, so that the prompt's start stays the same for the provider's cache.
    pub(super) fn parts(&self) -> Vec<Part> {
        let snapshot = &self.snapshot;
        let mut parts = vec![part(Layer::Instructions, snapshot.instructions.clone(), None)];
        if let Some((.., bytes)) = snapshot.fold {
            parts.push(headed(Layer::Summary, SUMMARY, self.summary.as_deref().unwrap_or_default(), bytes, false));
        }
        if !snapshot.extract.is_empty() {
            let (entries, changed) = self.extract();
            parts.push(headed(Layer::Extract, EXTRACT, &entries, usize::MAX, changed));
        }
        if snapshot.corrections > 0 {
            let changed = self.settings.corrected_seq > snapshot.cursor;
            let bytes = if changed { usize::MAX } else { snapshot.corrections };
            parts.push(headed(Layer::Corrections, CORRECTIONS, &self.settings.corrections, bytes, changed));
        }
        if !snapshot.learnt.is_empty() {
            let items: String = self.learnt.iter().map(|(_, text)| format!("\n- {text}")).collect();
            parts.push(headed(Layer::Learnt, LEARNT, &items, usize::MAX, self.learnt.len() < snapshot.learnt.len()));
        }
        parts.extend(snapshot.pinned.iter().flat_map(|piece| self.parts_of(Layer::Pinned, piece.0)));
        parts.extend(self.recent().flat_map(|position| self.parts_of(Layer::Recent, position)));
        parts.extend(snapshot.recalled.iter().flat_map(|piece| self.parts_of(Layer::Recalled, piece.0)));
        if !snapshot.documents.is_empty() {
            parts.push(headed(Layer::Documents, DOCUMENTS, &self.documents, usize::MAX, false));
        }
        parts.extend(self.files.iter().map(|file| match file {
            Some(message) => Part { layer: Layer::Files, message: message.clone(), position: None, since: None },
            None => part(Layer::Files, String::new(), Some(Since::Deleted)),
        }));
        parts.extend(snapshot.question.into_iter().flat_map(|position| self.parts_of(Layer::Question, position)));
        parts
    }
}
