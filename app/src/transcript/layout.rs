//! The order in which messages are drawn: each under the one it answers.

use std::collections::BTreeMap;

use super::Transcript;
use crate::wire::Message;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub position: i64,
    /// Part of a side thread.
    pub threaded: bool,
    /// It answers a message that is not drawn directly above it.
    pub detached: bool,
    /// Every reply to this one's question, when there are several to choose from.
    pub versions: Vec<i64>,
}

impl Transcript {
    /// `peek` names a replaced reply to draw in place of the chosen one.
    pub fn layout(&self, peek: Option<i64>) -> Vec<Slot> {
        let mut roots = Vec::new();
        let mut replies: BTreeMap<i64, Vec<&Message>> = BTreeMap::new();
        let mut threads: BTreeMap<i64, Vec<&Message>> = BTreeMap::new();
        for message in self.messages() {
            match message.reply_to {
                Some(question) if message.is_reply() => {
                    // A question that isn't loaded still gathers its replies, where the first of them is.
                    let first = !self.window().contains(&question) && !replies.contains_key(&question);
                    roots.extend(first.then_some((question, None)));
                    replies.entry(question).or_default().push(message);
                }
                Some(parent) if self.window().contains(&parent) => threads.entry(parent).or_default().push(message),
                _ => roots.push((message.position, Some(message))),
            }
        }

        // Each entry is a position, its message if that is drawn, whether it is in a thread, and its versions.
        let mut stack: Vec<_> = roots.into_iter().rev().map(|(at, drawn)| (at, drawn, false, Vec::new())).collect();
        let mut slots: Vec<Slot> = Vec::new();
        while let Some((position, drawn, threaded, versions)) = stack.pop() {
            if let Some(message) = drawn {
                let above = slots.last().map(|slot| slot.position);
                let follows = message.is_reply() && message.reply_to.is_some_and(|to| self.window().contains(&to));
                let detached = message.reply_to.is_some() && message.reply_to != above && !follows;
                slots.push(Slot { position, threaded, detached, versions });
            }
            let side = threads.remove(&position).unwrap_or_default();
            stack.extend(side.into_iter().rev().map(|child| (child.position, Some(child), true, Vec::new())));

            let answers = replies.remove(&position).unwrap_or_default();
            let kept = || answers.iter().filter(|reply| !(reply.replaced && reply.deleted));
            let versions: Vec<i64> = match kept().any(|reply| reply.replaced) {
                true => kept().map(|reply| reply.position).collect(),
                false => Vec::new(),
            };
            let peek = peek.filter(|peek| versions.contains(peek));
            // The chosen one may lie outside the window.
            let peek = peek.or(versions.last().copied().filter(|_| answers.iter().all(|reply| reply.replaced)));
            // The chosen reply goes first, and threads under hidden ones follow it.
            let is_shown = |reply: &Message| peek.map_or(!reply.replaced, |peek| peek == reply.position);
            for shown in [false, true] {
                let group = answers.iter().rev().filter(|reply| is_shown(reply) == shown);
                stack.extend(group.map(|reply| (reply.position, shown.then_some(*reply), threaded, versions.clone())));
            }
        }
        slots
    }
}
