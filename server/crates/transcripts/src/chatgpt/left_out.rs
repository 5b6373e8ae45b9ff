//! The account of what one conversation had that is not imported.

use crate::item::over_message_limit;

#[derive(Default)]
pub struct LeftOut {
    pub other_branches: usize,
    pub broken_links: bool,
    pub tool_messages: usize,
    pub system_messages: usize,
    pub unreadable: usize,
    pub too_long: usize,
    pub reasoning_too_long: usize,
    pub reasoning_unanswered: usize,
}

impl LeftOut {
    pub fn reason(&self, imported: usize) -> Option<String> {
        let elsewhere =
            if self.broken_links { " on other branches or cut off by a broken link" } else { " on other branches" };
        let too_long = format!(" {}", over_message_limit());
        let counts = [
            (self.other_branches, "message", "messages", elsewhere),
            (self.tool_messages, "tool call or result", "tool calls and results", ""),
            (self.system_messages, "system message", "system messages", ""),
            (self.unreadable, "message", "messages", " in a form that cannot be read"),
            (self.too_long, "message", "messages", &too_long),
            (self.reasoning_too_long, "passage of reasoning", "passages of reasoning", &too_long),
            (self.reasoning_unanswered, "passage of reasoning", "passages of reasoning", " with no reply"),
        ];
        let listed: Vec<_> = counts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, one, many, detail)| format!("{count} {}{detail}", if *count == 1 { one } else { many }))
            .collect();
        match (imported, listed.join(", ")) {
            (0, listed) if listed.is_empty() => Some("It has no messages.".to_owned()),
            (0, listed) => Some(format!("It has no messages that can be imported, only {listed}.")),
            (_, listed) if listed.is_empty() => None,
            (_, listed) => Some(format!("Imported without {listed}.")),
        }
    }
}
