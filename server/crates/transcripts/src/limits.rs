//! The limits on one message, and how a message is brought within them.

use std::mem::take;

use crate::left_out::{LeftOut, Loss};
use crate::output::Output;
use crate::{Message, ToolCall, key};

/// For a message's text, and again for its reasoning.
pub const MAX_MESSAGE_BYTES: usize = 2 << 20;
/// For a tool call's input, and again for its output.
pub const MAX_TOOL_BYTES: usize = 1 << 20;
pub const MAX_CALLS: usize = 200;
pub const MAX_CALLS_BYTES: usize = 8 << 20;
pub const MAX_ATTACHMENT_BYTES: u64 = 200 << 20;
pub const MAX_ATTACHMENTS: usize = 50;
/// For a title, and for the name of an author, a model, a tool or a file.
pub const MAX_NAME_CHARS: usize = 1000;

/// Cuts the text to the limit, ending it with a note that says so. True if it was too long.
pub fn cut(text: &mut String, limit: usize) -> bool {
    let too_long = text.len() > limit;
    if too_long {
        let note = format!("\n\n[Cut here: longer than the limit of {} MiB.]", limit >> 20);
        text.truncate(text.floor_char_boundary(limit - note.len()));
        text.push_str(&note);
        text.shrink_to_fit();
    }
    too_long
}

pub fn shorten(name: &mut String) {
    if name.len() > MAX_NAME_CHARS {
        *name = name.chars().take(MAX_NAME_CHARS).collect();
    }
}

/// Returns the further messages that take the calls for which this one has no room.
pub fn enforce(message: &mut Message, left_out: &mut LeftOut, out: &mut Output) -> Vec<Message> {
    left_out.add(Loss::TextEnd, cut(&mut message.text, MAX_MESSAGE_BYTES).into());
    left_out.add(Loss::ReasoningEnd, cut(&mut message.reasoning, MAX_MESSAGE_BYTES).into());
    [&mut message.author].into_iter().chain(&mut message.model).for_each(shorten);
    for call in &mut message.tools {
        shorten(&mut call.name);
        for text in [&mut call.input].into_iter().chain(&mut call.output) {
            left_out.add(Loss::ToolEnd, cut(text, MAX_TOOL_BYTES).into());
        }
        call.at = message.text.floor_char_boundary(call.at);
    }
    let mut kept = 0;
    message.attachments.retain_mut(|file| {
        shorten(&mut file.name);
        let loss = match &file.content {
            content if content.size() > MAX_ATTACHMENT_BYTES => Loss::LargeFile,
            _ if kept == MAX_ATTACHMENTS => Loss::ExtraFile,
            content if !out.has_room_for(content) => Loss::FileOverTotal,
            _ => {
                kept += 1;
                return true;
            }
        };
        left_out.count(loss);
        false
    });
    spill_calls(message)
}

fn spill_calls(message: &mut Message) -> Vec<Message> {
    let mut further = Vec::<Message>::new();
    // By number alone: a result that comes late must not move a call that was imported already.
    for (index, call) in take(&mut message.tools).into_iter().enumerate() {
        if index > 0 && index % MAX_CALLS == 0 {
            further.push(continuation(message, further.len() + 1));
        }
        match further.last_mut() {
            Some(last) => last.tools.push(ToolCall { at: 0, ..call }),
            None => message.tools.push(call),
        }
    }
    further
}

fn continuation(first: &Message, number: usize) -> Message {
    Message {
        key: key::numbered(&format!("{} continued", first.key), number as u64),
        role: first.role,
        author: first.author.clone(),
        time: first.time,
        reply_to: first.reply_to.clone(),
        model: first.model.clone(),
        ..Message::default()
    }
}
