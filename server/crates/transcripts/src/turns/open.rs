//! A message that can still change.

use super::file::{File, Found};
use crate::error::Cause;
use crate::left_out::{LeftOut, Loss};
use crate::limits::{MAX_ATTACHMENTS, MAX_CALLS, MAX_CALLS_BYTES, MAX_MESSAGE_BYTES, MAX_TOOL_BYTES, cut};
use crate::output::Output;
use crate::{Message, ToolCall};

#[derive(Default)]
pub struct Open {
    pub message: Message,
    /// The group of the record that its text came from.
    pub group: Option<String>,
    /// The ids and indexes of the calls that have no result yet.
    pub waiting: Vec<(String, usize)>,
    /// They go after the text, and do not count as text until then.
    placeholders: String,
    calls_bytes: usize,
}

impl Open {
    pub fn new(message: Message) -> Self {
        Self { message, ..Self::default() }
    }

    pub fn has_text(&self) -> bool {
        !self.message.text.is_empty()
    }

    pub fn is_full(&self) -> bool {
        let Message { tools, attachments, .. } = &self.message;
        tools.len() >= MAX_CALLS || self.calls_bytes >= MAX_CALLS_BYTES || attachments.len() >= MAX_ATTACHMENTS
    }

    pub fn add_call(&mut self, id: String, mut call: ToolCall, left_out: &mut LeftOut) {
        for text in [&mut call.input].into_iter().chain(&mut call.output) {
            left_out.add(Loss::ToolEnd, cut(text, MAX_TOOL_BYTES).into());
        }
        if call.output.is_none() {
            self.waiting.push((id, self.message.tools.len()));
        }
        self.calls_bytes += call.bytes();
        self.message.tools.push(ToolCall { at: self.message.text.len(), ..call });
    }

    pub fn answer(&mut self, index: usize, mut output: String, failed: bool, left_out: &mut LeftOut) {
        left_out.add(Loss::ToolEnd, cut(&mut output, MAX_TOOL_BYTES).into());
        self.waiting.retain(|(_, waiting)| *waiting != index);
        self.calls_bytes += output.len();
        let call = &mut self.message.tools[index];
        (call.output, call.failed) = (Some(output), failed);
    }

    /// Gives the output to the latest call, if it can be that call's. Otherwise it is handed back.
    pub fn report(&mut self, tool: &str, output: String, left_out: &mut LeftOut) -> Option<String> {
        let index = self.message.tools.len().saturating_sub(1);
        match self.message.tools.last_mut() {
            Some(ToolCall { output: None, .. }) => self.answer(index, output, false, left_out),
            Some(ToolCall { name, output: Some(earlier), .. })
                if name == tool && earlier.len() + output.len() < MAX_TOOL_BYTES - 2 =>
            {
                self.calls_bytes += output.len();
                add_paragraph(earlier, &output);
            }
            _ => return Some(output),
        }
        None
    }

    pub fn attach(&mut self, file: File, left_out: &mut LeftOut, out: &mut Output) -> Result<(), Cause> {
        if self.message.attachments.len() >= MAX_ATTACHMENTS {
            left_out.count(Loss::ExtraFile);
            return Ok(());
        }
        match file.find(out)? {
            Found::Attachment(attachment) => self.message.attachments.push(attachment),
            Found::Placeholder(placeholder, loss) => {
                left_out.count(loss);
                add_paragraph(&mut self.placeholders, &placeholder);
            }
        }
        Ok(())
    }

    pub fn close(mut self) -> Message {
        add_paragraph(&mut self.message.text, &self.placeholders);
        self.message
    }
}

/// A text that is already past the limit will be cut, so it need not grow.
pub fn add_paragraph(text: &mut String, paragraph: &str) {
    if paragraph.trim().is_empty() || text.len() > MAX_MESSAGE_BYTES {
        return;
    }
    if !text.is_empty() {
        text.push_str("\n\n");
    }
    text.push_str(paragraph);
}
