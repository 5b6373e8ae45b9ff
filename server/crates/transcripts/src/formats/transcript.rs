//! What the transcripts of coding agents share: one conversation of any size, a record a line, which may be growing.

use crate::conversation::Conversation;
use crate::error::Cause;
use crate::json::{Flaw, Json, Place, Record};
use crate::left_out::Loss;
use crate::output::Output;
use crate::turns::{Source, Turns};

/// Further broken lines are only counted.
const LINES_NAMED: usize = 100;

/// The first pass, which learns what the second must know from the start.
pub trait Survey {
    fn record(&mut self, number: u64, record: Json);

    /// `None` if there is no message yet.
    fn finish(self: Box<Self>) -> Option<(Conversation, Box<dyn Agent>)>;
}

/// The second pass.
pub trait Agent {
    fn record(&mut self, number: u64, record: Json, turns: &mut Turns, out: &mut Output) -> Result<(), Cause>;
}

pub struct Transcript {
    agent: Box<dyn Agent>,
    title: Option<String>,
    turns: Turns,
    broken_lines: usize,
    /// A line that stops short is only half written, unless another follows it.
    unfinished: Option<(Place, Flaw)>,
}

impl Transcript {
    pub fn new(conversation: Conversation, agent: Box<dyn Agent>) -> Self {
        let (title, turns) = (conversation.title(), Turns::new(conversation, Source::Growing));
        Self { agent, title, turns, broken_lines: 0, unfinished: None }
    }

    fn report(&mut self, place: Place, flaw: &Flaw, out: &mut Output) -> Result<(), Cause> {
        self.broken_lines += 1;
        if self.broken_lines > LINES_NAMED {
            self.turns.left_out().count(Loss::Unreadable);
            return Ok(());
        }
        out.skip(self.title.clone(), place.to_string(), flaw.to_string())
    }
}

impl super::Reader for Transcript {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause> {
        if let Some((place, flaw)) = self.unfinished.take() {
            self.report(place, &flaw, out)?;
        }
        let place = record.place;
        match record.outline() {
            Ok(outline) => self.agent.record(place.number, outline.root(), &mut self.turns, out)?,
            Err(flaw @ Flaw::Unfinished(_)) => self.unfinished = Some((place, flaw)),
            Err(flaw) => self.report(place, &flaw, out)?,
        }
        Ok(())
    }

    fn finish(self: Box<Self>, out: &mut Output) -> Result<(), Cause> {
        self.turns.finish("the transcript".to_owned(), out)
    }
}
