//! The account of what one conversation had that is not imported.

use std::collections::BTreeMap;

use crate::archive::MAX_UNPACKED_BYTES;
use crate::limits::{MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS, MAX_MESSAGE_BYTES, MAX_TOOL_BYTES};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    OtherBranch,
    OtherBranchOrCutOff,
    SideChain,
    System,
    Context,
    Command,
    Failure,
    StrayResult,
    HeldBack,
    ReasoningAhead,
    Unreadable,
    UnreadablePart,
    AbsentFile,
    LargeFile,
    ExtraFile,
    FileOverTotal,
    TextEnd,
    ReasoningEnd,
    ToolEnd,
}

impl Loss {
    /// The words for one, the words for several, and what follows either.
    fn words(self) -> (&'static str, &'static str, String) {
        let over = |bytes: u64| format!(" longer than the limit of {} MiB", bytes >> 20);
        let larger = || format!(" larger than the limit of {} MiB", MAX_ATTACHMENT_BYTES >> 20);
        let (one, several, detail) = match self {
            Self::OtherBranch => ("message", "messages", " on other branches"),
            Self::OtherBranchOrCutOff => ("message", "messages", " on other branches or cut off by a broken link"),
            Self::SideChain => ("message", "messages", " of sub-agents"),
            Self::System => ("system message", "system messages", ""),
            Self::Context => ("passage", "passages", " of context that the program added"),
            Self::Command => ("command or its output", "commands and their outputs", ""),
            Self::Failure => ("error notice", "error notices", ""),
            Self::StrayResult => ("tool result", "tool results", " with no call"),
            Self::HeldBack => ("message", "messages", " after a tool call that has no result yet"),
            Self::ReasoningAhead => ("passage of reasoning", "passages of reasoning", " with no reply yet"),
            Self::Unreadable => ("message", "messages", " in a form that cannot be read"),
            Self::UnreadablePart => ("part of a message", "parts of messages", " in a form that cannot be read"),
            Self::AbsentFile => ("attached file", "attached files", " that the export does not hold"),
            Self::LargeFile => return ("file", "files", larger()),
            Self::ExtraFile => return ("file", "files", format!(" past the limit of {MAX_ATTACHMENTS} on a message")),
            Self::FileOverTotal => {
                return ("file", "files", format!(" past the limit of {} GiB in one import", MAX_UNPACKED_BYTES >> 30));
            }
            Self::TextEnd => return ("text", "texts", over(MAX_MESSAGE_BYTES as u64)),
            Self::ReasoningEnd => {
                return ("passage of reasoning", "passages of reasoning", over(MAX_MESSAGE_BYTES as u64));
            }
            Self::ToolEnd => return ("tool input or result", "tool inputs and results", over(MAX_TOOL_BYTES as u64)),
        };
        (one, several, detail.to_owned())
    }

    fn phrase(self, count: usize) -> String {
        let (one, several, detail) = self.words();
        let part = if matches!(self, Self::TextEnd | Self::ReasoningEnd | Self::ToolEnd) { "the end of " } else { "" };
        format!("{part}{count} {}{detail}", if count == 1 { one } else { several })
    }
}

#[derive(Default)]
pub struct LeftOut(BTreeMap<Loss, usize>);

impl LeftOut {
    pub fn count(&mut self, loss: Loss) {
        self.add(loss, 1);
    }

    pub fn add(&mut self, loss: Loss, count: usize) {
        if count > 0 {
            *self.0.entry(loss).or_default() += count;
        }
    }

    pub fn reason(&self, imported: bool) -> Option<String> {
        let listed: Vec<_> = self.0.iter().map(|(loss, count)| loss.phrase(*count)).collect();
        match (imported, listed.join(", ")) {
            (false, listed) if listed.is_empty() => Some("It has no messages.".to_owned()),
            (false, listed) => Some(format!("It has no messages that can be imported, only {listed}.")),
            (true, listed) if listed.is_empty() => None,
            (true, listed) => Some(format!("Imported without {listed}.")),
        }
    }
}
