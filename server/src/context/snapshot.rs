//! The context snapshot. It holds references, and the same function words it for the model and for people.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use cothread_app::wire::{ContextMessage, ContextRole, Folding, Layer, ReplyContext, Since, Usage};
use cothread_llm::{ChatMessage, Role};
use serde::{Deserialize, Serialize};

use super::folding::Settings;
use super::lines::{self, Line, Piece};
use super::{extract, room};
use crate::clock;
use crate::db::{Db, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::input::one_line;
use crate::problem::Result;

pub const INSTRUCTIONS: &str = "You are a helpful assistant in a conversation that several people share. \
    Each of their messages starts with its author's name. Text that starts with a label in square brackets is from \
    earlier in the conversation; where two things disagree, the later holds. Answer the last message, in its language, \
    and don't start with a name.";
pub const SUMMARY: &str = "[Summary of the conversation so far]\n";
pub const EXTRACT: &str = "[Extracts from earlier messages]";
pub const CORRECTIONS: &str = "[Corrections by the people here, which outrank the summary]\n";
const CUT_MARK: &str = "\n[The rest of this message is left out.]";
pub const WRONG_MARK: &str = "\n[People have marked this message as wrong.]";
const QUOTE_CHARS: usize = 120;

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub cursor: i64,
    pub model: String,
    pub temperature: Option<f64>,
    pub window: u32,
    pub folding: Folding,
    pub instructions: String,
    pub folded_through: i64,
    /// The fold's `through` and `seq`, and how many of its bytes fitted.
    pub fold: Option<(i64, i64, usize)>,
    pub extract: Vec<Piece>,
    /// How many bytes of them fitted.
    pub corrections: usize,
    pub pinned: Vec<Piece>,
    /// Runs of neighbouring positions, first and last, in the order that they were read.
    pub recent: Vec<(i64, i64)>,
    /// The recent messages that only fitted in part.
    pub cuts: Vec<Piece>,
    pub recalled: Vec<Piece>,
    pub question: Option<i64>,
    /// Those that were marked wrong then.
    pub wrong: Vec<i64>,
}

/// A snapshot, and the texts that it refers to as they are now.
pub struct Context {
    pub snapshot: Snapshot,
    pub settings: Settings,
    pub lines: HashMap<i64, Line>,
    /// Missing once a message that it covers was edited or deleted.
    pub summary: Option<String>,
}

/// What is stored of a context, as JSON.
#[derive(Clone, PartialEq)]
pub struct Record {
    pub snapshot: String,
    pub usage: String,
}

fn positions(pieces: &[Piece]) -> Vec<i64> {
    pieces.iter().map(|piece| piece.0).collect()
}

/// A message from outside the recent ones.
pub fn labelled(layer: Layer, line: &Line, piece: Piece) -> String {
    let label = if layer == Layer::Pinned { "Pinned" } else { "Recalled" };
    let [before, after] = [piece.1 > 0, piece.2 < line.content.len()].map(|is_cut| if is_cut { "…" } else { "" });
    let (position, day) = (line.position, clock::rfc3339(line.created_at));
    format!("[{label}: #{position}, {day:.10}] {}: {before}{}{after}", line.speaker(), line.text(piece))
}

impl Context {
    pub async fn load(db: &Db, conversation: Id, reply: i64) -> Result<Option<Self>> {
        const FOLD: &str = "SELECT text FROM folds WHERE conversation = $1 AND through = $2 AND seq = $3";
        let stored = sql!("SELECT snapshot FROM snapshots WHERE conversation = $1 AND reply = $2", conversation, reply);
        let Some(stored) = stored.optional::<String>(db).await? else { return Ok(None) };
        let snapshot: Snapshot = serde_json::from_str(&stored)?;
        let singles =
            [&snapshot.extract, &snapshot.pinned, &snapshot.recalled].into_iter().flatten().map(|piece| piece.0);
        let runs: Vec<_> = singles.chain(snapshot.question).map(|at| (at, at)).chain(snapshot.recent.clone()).collect();
        let mut lines: Vec<Line> = lines::in_runs(conversation, runs, None).all(db).await?;
        let answered: Vec<i64> = lines.iter().flat_map(Line::borrows_from).collect();
        lines.extend(lines::at(conversation, answered).all::<Line>(db).await?);
        let summary = match snapshot.fold {
            Some((through, seq, _)) => sql!(FOLD, conversation, through, seq).optional(db).await?,
            None => None,
        };
        let (settings, lines) =
            (Settings::of(db.into(), conversation).await?, lines.into_iter().map(|line| (line.position, line)));
        Ok(Some(Self { snapshot, settings, lines: lines.collect(), summary }))
    }

    fn recent(&self) -> impl Iterator<Item = i64> {
        self.snapshot.recent.iter().flat_map(|&(first, last)| first..=last)
    }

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
        if line.content.is_empty() {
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

    /// What is recalled comes late, so that the prompt's start stays the same for the provider's cache.
    fn parts(&self) -> Vec<ContextMessage> {
        let snapshot = &self.snapshot;
        let part = |layer, content: String, since| ContextMessage {
            layer,
            role: if layer == Layer::Instructions { ContextRole::System } else { ContextRole::User },
            tokens: room::cost(&content) as u32,
            content,
            position: None,
            since,
        };
        let headed = |layer, heading: &str, text: &str, bytes: usize, changed: bool| match &text
            [..text.floor_char_boundary(bytes)]
        {
            "" => part(layer, String::new(), Some(Since::Deleted)),
            text => part(layer, format!("{heading}{text}"), changed.then_some(Since::Edited)),
        };
        let of_line = |layer, position: i64| {
            let line = self.lines.get(&position)?;
            let find = |pieces: &[Piece]| pieces.iter().find(|piece| piece.0 == position).copied();
            let (role, content) = match layer {
                Layer::Pinned => {
                    (ContextRole::User, labelled(layer, line, find(&snapshot.pinned)?) + self.verdict(line))
                }
                Layer::Recalled => {
                    (ContextRole::User, labelled(layer, line, find(&snapshot.recalled)?) + self.verdict(line))
                }
                _ if line.is_reply() => (ContextRole::Assistant, self.said(line, find(&snapshot.cuts))),
                _ => (ContextRole::User, self.said(line, find(&snapshot.cuts))),
            };
            let content = if line.content.is_empty() { String::new() } else { content };
            // Its wording also holds some of the messages that it replies to and quotes.
            let mut borrowed = line.borrows_from().filter_map(|position| self.lines.get(&position));
            let second_hand = matches!(layer, Layer::Recent | Layer::Question)
                && borrowed.any(|other| other.edited_seq > snapshot.cursor);
            let since = self.since(line).or(second_hand.then_some(Since::Edited));
            Some(ContextMessage { role, position: Some(position), ..part(layer, content, since) })
        };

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
        parts.extend(snapshot.pinned.iter().filter_map(|piece| of_line(Layer::Pinned, piece.0)));
        parts.extend(self.recent().filter_map(|position| of_line(Layer::Recent, position)));
        parts.extend(snapshot.recalled.iter().filter_map(|piece| of_line(Layer::Recalled, piece.0)));
        parts.extend(snapshot.question.and_then(|position| of_line(Layer::Question, position)));
        parts
    }

    /// What to send, and what to store of it.
    pub fn for_a_turn(&self) -> Result<(Vec<ChatMessage>, Record)> {
        let (parts, Snapshot { window, recalled, .. }) = (self.parts(), &self.snapshot);
        let usage = Usage {
            tokens: parts.iter().map(|part| part.tokens).sum(),
            window: *window,
            recalled: positions(recalled),
        };
        let record = Record { snapshot: serde_json::to_string(&self.snapshot)?, usage: serde_json::to_string(&usage)? };
        let message = |ContextMessage { role, content, .. }| match role {
            ContextRole::System => ChatMessage { role: Role::System, content },
            ContextRole::User => ChatMessage { role: Role::User, content },
            ContextRole::Assistant => ChatMessage { role: Role::Assistant, content },
        };
        Ok((parts.into_iter().map(message).collect(), record))
    }

    pub fn tokens(&self) -> usize {
        self.parts().iter().map(|part| part.tokens as usize).sum()
    }

    /// Whether it holds more than the instructions and the question.
    pub fn can_shrink(&self) -> bool {
        self.parts().len() > 2
    }

    pub fn describe(self, reconstructed: bool) -> ReplyContext {
        let (messages, recent) = (self.parts(), self.recent().chain(self.snapshot.question).collect());
        let summing_up =
            messages.iter().filter(|part| matches!(part.layer, Layer::Summary | Layer::Extract | Layer::Corrections));
        let summary: Vec<&str> = summing_up.map(|part| part.content.as_str()).filter(|text| !text.is_empty()).collect();
        let Snapshot { model, temperature, window, folding, folded_through, pinned, recalled, .. } = self.snapshot;
        ReplyContext {
            summary: (!summary.is_empty()).then(|| summary.join("\n\n")),
            tokens: messages.iter().map(|part| part.tokens).sum(),
            pinned: positions(&pinned),
            recalled: positions(&recalled),
            reconstructed,
            model,
            temperature,
            folding,
            window,
            messages,
            recent,
            folded_through,
        }
    }
}

pub async fn forget_snapshots(edit: &mut Edit, conversation: Id, replies: &RangeInclusive<i64>) -> Result<()> {
    const DELETE: &str = "DELETE FROM snapshots WHERE conversation = $1 AND reply BETWEEN $2 AND $3";
    sql!(DELETE, conversation, *replies.start(), *replies.end()).run(&mut edit.tx).await?;
    Ok(())
}
