//! Turns a leading `<think>` block, which open models write into their text, into reasoning.

use std::mem::take;

use crate::Piece;

pub const OPEN: &str = "<think>";
const CLOSE: &str = "</think>";

#[derive(Default)]
pub struct ThinkSplitter {
    place: Place,
    /// Text that may yet turn out to be part of a tag.
    held: String,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    BlockStart,
    Block,
    AfterBlock,
    Answer,
}

impl ThinkSplitter {
    pub fn push(&mut self, piece: Piece, out: &mut Vec<Piece>) {
        match piece {
            Piece::Text(text) if self.place != Place::Answer => {
                self.held.push_str(&text);
                while self.advance(out) {}
            }
            Piece::End(_) => out.extend(self.flush().into_iter().chain([piece])),
            _ => out.push(piece),
        }
    }

    /// What is still held when the text ends.
    pub fn flush(&mut self) -> Option<Piece> {
        let held = Some(take(&mut self.held)).filter(|held| !held.is_empty());
        held.map(if self.place == Place::Block { Piece::Reasoning } else { Piece::Text })
    }

    /// Returns whether the place changed, so that the held text needs another look.
    fn advance(&mut self, out: &mut Vec<Piece>) -> bool {
        let trimmed = self.held.trim_start();
        let (used, next) = match self.place {
            _ if self.held.is_empty() => return false,
            Place::Start if trimmed.starts_with(OPEN) => {
                (self.held.len() - trimmed.len() + OPEN.len(), Place::BlockStart)
            }
            Place::Start if OPEN.starts_with(trimmed) => return false,
            Place::Start => (0, Place::Answer),
            Place::BlockStart | Place::AfterBlock if trimmed.is_empty() => (self.held.len(), self.place),
            Place::BlockStart => (self.held.len() - trimmed.len(), Place::Block),
            Place::AfterBlock => (self.held.len() - trimmed.len(), Place::Answer),
            Place::Block => {
                let close = self.held.find(CLOSE);
                let partial_close = || self.held.rfind('<').filter(|&at| CLOSE.starts_with(&self.held[at..]));
                let end = close.or_else(partial_close).unwrap_or(self.held.len());
                if end > 0 {
                    out.push(Piece::Reasoning(self.held[..end].into()));
                }
                if close.is_some() { (end + CLOSE.len(), Place::AfterBlock) } else { (end, Place::Block) }
            }
            Place::Answer => {
                out.push(Piece::Text(take(&mut self.held)));
                return false;
            }
        };
        self.held.drain(..used);
        std::mem::replace(&mut self.place, next) != next
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Ending;

    #[test]
    fn splits_alike_wherever_the_chunks_fall() {
        for (reply, expected_reasoning, expected_text) in [
            ("\n<think>\n1 < 2，对</th ink></think>\n\n是 <think>", "1 < 2，对</th ink>", "是 <think>"),
            ("<think>\n\n</think>\n\nHi", "", "Hi"),
            ("<think>cut </thi", "cut </thi", ""),
            (" <thinker>", "", " <thinker>"),
            ("<thi", "", "<thi"),
            ("Use <think>x</think>", "", "Use <think>x</think>"),
        ] {
            let chars: Vec<char> = reply.chars().collect();
            for size in 1..=chars.len() {
                let (mut splitter, mut out) = (ThinkSplitter::default(), Vec::new());
                chars.chunks(size).for_each(|chunk| splitter.push(Piece::Text(chunk.iter().collect()), &mut out));
                splitter.push(Piece::End(Ending::Complete), &mut out);

                assert_eq!(out.pop(), Some(Piece::End(Ending::Complete)));
                let (mut reasoning, mut text) = (String::new(), String::new());
                for piece in out {
                    match piece {
                        Piece::Reasoning(part) if !part.is_empty() => reasoning += &part,
                        Piece::Text(part) if !part.is_empty() => text += &part,
                        other => panic!("unexpected {other:?}"),
                    }
                }
                assert_eq!((&*reasoning, &*text), (expected_reasoning, expected_text), "{reply:?} by {size}");
            }
        }
    }
}
