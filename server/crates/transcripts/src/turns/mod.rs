//! Builds messages from drafts: one for each text, with the tool calls after it and the reasoning before it.

mod draft;
mod file;
mod open;

use std::collections::VecDeque;
use std::mem::take;

use crate::conversation::Conversation;
use crate::error::Cause;
use crate::left_out::{LeftOut, Loss};
use crate::output::Output;
use crate::{Message, Role, key};
pub use draft::{Draft, Piece};
pub use file::File;
use open::Open;
pub use open::add_paragraph;

/// A result that has not come after this many further messages is given up on.
const MAX_OPEN: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A message has the key of its text.
    Finished,
    /// A message has the key of its first record, and only gains as the file grows.
    Growing,
}

pub struct Turns {
    conversation: Conversation,
    source: Source,
    /// The latest message, after any that wait for a tool's result or behind one that does.
    open: VecDeque<Open>,
    /// Whether the latest message is the model's, in a turn that has not ended.
    in_turn: bool,
    /// Reasoning that came after a text, in the message that it would be if no other text follows.
    ahead: Option<Message>,
    /// How many messages the current draft has begun.
    begun: u64,
}

impl Turns {
    pub fn new(conversation: Conversation, source: Source) -> Self {
        Self { conversation, source, open: VecDeque::new(), in_turn: false, ahead: None, begun: 0 }
    }

    pub fn left_out(&mut self) -> &mut LeftOut {
        &mut self.conversation.left_out
    }

    pub fn is_waiting_for(&self, id: &str) -> bool {
        self.open.iter().flat_map(|open| &open.waiting).any(|(waiting, _)| waiting == id)
    }

    pub fn stop_waiting(&mut self) {
        self.open.iter_mut().for_each(|open| open.waiting.clear());
    }

    /// Whatever the model does next goes in a new message.
    pub fn end_turn(&mut self) {
        if let Some(ahead) = self.ahead.take() {
            match self.current() {
                Some(open) => add_paragraph(&mut open.message.reasoning, &ahead.reasoning),
                None => self.open.push_back(Open::new(ahead)),
            }
        }
        self.in_turn = false;
    }

    pub fn add(&mut self, mut draft: Draft, out: &mut Output) -> Result<(), Cause> {
        self.begun = 0;
        let (has_text, has_content) = (draft.has_text(), draft.has_content());
        let mut pieces = take(&mut draft.pieces);
        if draft.role == Role::User {
            for result in pieces.extract_if(.., |piece| matches!(piece, Piece::Result { .. })) {
                self.place(result, &draft, out)?;
            }
            if has_content {
                self.end_turn();
                self.stop_waiting();
                self.begin(&draft);
            }
        } else if has_text {
            self.make_way_for_text(&draft);
        }
        for piece in pieces {
            self.place(piece, &draft, out)?;
            self.release(out)?;
        }
        self.release(out)
    }

    pub fn finish(mut self, place: String, out: &mut Output) -> Result<(), Cause> {
        if self.source == Source::Finished {
            self.end_turn();
            self.stop_waiting();
        }
        while let Some(open) = self.open.pop_front() {
            if open.waiting.is_empty() {
                self.conversation.push(open.close(), out)?;
            } else {
                self.conversation.push_unfinished(open.close(), out)?;
            }
        }
        self.conversation.left_out.add(Loss::ReasoningAhead, self.ahead.is_some().into());
        self.conversation.finish(place, out)
    }

    fn make_way_for_text(&mut self, draft: &Draft) {
        let (ahead, is_finished) = (self.ahead.take(), self.source == Source::Finished);
        let open = match self.current() {
            Some(open) if !open.has_text() => {
                let (heading, message) = (draft.heading(), &mut open.message);
                message.model = heading.model.or(message.model.take());
                if is_finished {
                    (message.key, message.author) = (heading.key, heading.author);
                    message.time = heading.time.or(message.time);
                    self.begun += 1;
                }
                self.latest()
            }
            Some(open) if draft.group.is_some() && open.group == draft.group => self.latest(),
            _ => self.begin(draft),
        };
        open.group.clone_from(&draft.group);
        add_paragraph(&mut open.message.reasoning, &ahead.unwrap_or_default().reasoning);
    }

    fn place(&mut self, piece: Piece, draft: &Draft, out: &mut Output) -> Result<(), Cause> {
        let is_user = draft.role == Role::User;
        match piece {
            Piece::Lost(loss) => self.left_out().count(loss),
            Piece::Text(text) | Piece::Reasoning(text) if text.trim().is_empty() => {}
            Piece::Text(text) => {
                let (open, _) = self.target(draft);
                add_paragraph(&mut open.message.text, &text);
                open.group.clone_from(&draft.group);
            }
            Piece::File(file) => {
                let (open, left_out) = self.target(draft);
                open.attach(file, left_out, out)?;
            }
            Piece::Result { id, output, failed, files } => {
                let left_out = &mut self.conversation.left_out;
                let call = self.open.iter_mut().find_map(|open| {
                    let index = open.waiting.iter().find(|(waiting, _)| *waiting == id)?.1;
                    Some((open, index))
                });
                let Some((open, index)) = call else {
                    left_out.count(Loss::StrayResult);
                    return Ok(());
                };
                open.answer(index, output, failed, left_out);
                files.into_iter().try_for_each(|file| open.attach(file, left_out, out))?;
            }
            _ if is_user => self.left_out().count(Loss::UnreadablePart),
            Piece::Reasoning(text) => self.reason(&text, draft),
            Piece::Call { id, call } => {
                let (open, left_out) = self.target(draft);
                open.add_call(id, call, left_out);
            }
            Piece::Report { tool, output } => {
                let latest = self.open.back_mut().filter(|_| self.in_turn);
                let unclaimed = match latest {
                    Some(open) => open.report(&tool, output, &mut self.conversation.left_out),
                    None => Some(output),
                };
                if unclaimed.is_some() {
                    self.place(Piece::call(String::new(), tool, String::new(), unclaimed), draft, out)?;
                }
            }
        }
        Ok(())
    }

    fn reason(&mut self, text: &str, draft: &Draft) {
        let is_own =
            |open: &Open| open.message.key == draft.key || (draft.group.is_some() && open.group == draft.group);
        let reasoning = if self.ahead.is_some() || self.current().is_some_and(|open| open.has_text() && !is_own(open)) {
            // Its record may also begin a message with a call, so this one has a key of its own.
            let heading = || Message { key: key::numbered(&draft.key, 0), ..draft.heading() };
            &mut self.ahead.get_or_insert_with(heading).reasoning
        } else {
            &mut self.target(draft).0.message.reasoning
        };
        add_paragraph(reasoning, text.trim());
    }

    /// The model's message that is being written, if it has room.
    fn current(&mut self) -> Option<&mut Open> {
        self.open.back_mut().filter(|open| self.in_turn && !open.is_full())
    }

    fn latest(&mut self) -> &mut Open {
        self.open.back_mut().expect("a message was begun")
    }

    fn target(&mut self, draft: &Draft) -> (&mut Open, &mut LeftOut) {
        if draft.role != Role::User && self.current().is_none() {
            self.begin(draft);
        }
        (self.open.back_mut().expect("a message was begun"), &mut self.conversation.left_out)
    }

    fn begin(&mut self, draft: &Draft) -> &mut Open {
        let mut message = draft.heading();
        if self.begun > 0 {
            message.key = key::numbered(&draft.key, self.begun);
        }
        self.begun += 1;
        self.in_turn = draft.role != Role::User;
        self.open.push_back(Open::new(message));
        self.latest()
    }

    fn release(&mut self, out: &mut Output) -> Result<(), Cause> {
        while let count @ 2.. = self.open.len()
            && let Some(open) = self.open.pop_front_if(|first| first.waiting.is_empty() || count > MAX_OPEN)
        {
            self.conversation.push(open.close(), out)?;
        }
        Ok(())
    }
}
