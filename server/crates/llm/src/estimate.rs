//! Guesses at token counts, for when no tokenizer is at hand.

use crate::history::History;
use crate::{Call, ChatMessage, Image, Prompt, Tool, schema};

/// What a chat template adds around a message.
const TOKENS_PER_TURN: usize = 4;
/// The same around a call or a tool, with a call's id.
const TOKENS_PER_CALL: usize = 16;

impl Image {
    /// Providers scale a large image down, most of them to about this many tokens or fewer.
    pub const ESTIMATED_TOKENS: usize = 1600;
}

impl Call {
    pub fn estimated_tokens(&self) -> usize {
        TOKENS_PER_CALL + estimate_tokens(&self.name) + estimate_tokens(&self.arguments)
    }
}

impl Tool {
    pub fn estimated_tokens(&self) -> usize {
        let parameters = schema::plain(&self.parameters).to_string();
        TOKENS_PER_CALL
            + [&self.name, &self.description, &parameters].map(|it| estimate_tokens(it)).iter().sum::<usize>()
    }
}

impl ChatMessage {
    pub fn estimated_tokens(&self) -> usize {
        let calls: usize = self.calls.iter().map(Call::estimated_tokens).sum();
        let reasoning = if self.calls.is_empty() { 0 } else { estimate_tokens(&self.reasoning) };
        TOKENS_PER_TURN
            + estimate_tokens(&self.content)
            + calls
            + reasoning
            + self.images.len() * Image::ESTIMATED_TOKENS
    }
}

impl Prompt {
    pub fn estimated_tokens(&self) -> usize {
        self.messages
            .iter()
            .map(ChatMessage::estimated_tokens)
            .chain(self.tools.iter().map(Tool::estimated_tokens))
            .sum()
    }
}

impl History {
    pub fn estimated_tokens(&self) -> usize {
        let system = self.system.iter().map(|system| estimate_tokens(system) + TOKENS_PER_TURN);
        system.chain(self.turns.iter().map(ChatMessage::estimated_tokens)).sum()
    }
}

/// Guesses how many tokens `text` takes, erring high for prose, code and Chinese.
pub fn estimate_tokens(text: &str) -> usize {
    text.bytes().map(quarter_tokens).sum::<usize>().div_ceil(4)
}

fn quarter_tokens(byte: u8) -> usize {
    match byte {
        b'a'..=b'z' | b' ' => 1,
        b'A'..=b'Z' => 2,
        // Many tokenizers give each digit a token.
        b'0'..=b'9' | b'\n' => 4,
        0x00..=0x7f => 3,
        // A longer character is counted at its first byte: two bytes for most alphabets, three for CJK, four for emoji.
        0x80..=0xbf => 0,
        0xc0..=0xdf => 3,
        0xe0..=0xef => 6,
        0xf0..=0xff => 12,
    }
}
