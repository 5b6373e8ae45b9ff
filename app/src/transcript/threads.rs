//! Annotations, gathered into threads, and the messages that a review is narrowed to.

use std::ops::RangeInclusive;

use super::{Slot, Transcript};
use crate::wire::{Annotation, Message, Only};

#[derive(Clone, Debug, PartialEq)]
pub struct Thread<'a> {
    pub head: &'a Annotation,
    /// Those that are not deleted, oldest first.
    pub replies: Vec<&'a Annotation>,
}

impl Transcript {
    /// Adds annotations from a list. Events keep the known ones current.
    pub fn remember(&mut self, annotations: Vec<Annotation>) {
        for annotation in annotations {
            self.annotations.entry((annotation.position, annotation.id.clone())).or_insert(annotation);
        }
    }

    pub fn annotation(&self, position: i64, id: &str) -> Option<&Annotation> {
        self.annotations.get(&(position, id.to_owned()))
    }

    /// By position, then oldest first.
    pub fn threads(&self, positions: RangeInclusive<i64>) -> Vec<Thread<'_>> {
        let within = (*positions.start(), String::new())..(positions.end().saturating_add(1), String::new());
        let mut threads: Vec<Thread<'_>> = Vec::new();
        for (_, annotation) in self.annotations.range(within) {
            match &annotation.reply_to {
                None => threads.push(Thread { head: annotation, replies: Vec::new() }),
                Some(_) if annotation.deleted => {}
                Some(head) => {
                    let thread = threads.iter_mut().rev().find(|thread| thread.head.id == *head);
                    thread.into_iter().for_each(|thread| thread.replies.push(annotation));
                }
            }
        }
        threads.retain(|thread| !thread.head.deleted || !thread.replies.is_empty());
        threads
    }

    /// Every known message that passes the filter, in the window or not.
    pub fn only(&self, only: Only) -> Vec<Slot> {
        let passes = |message: &&Message| match only.mark() {
            Some(mark) => message.mark == Some(mark),
            None => self.threads(message.position..=message.position).iter().any(|thread| !thread.head.resolved),
        };
        let slot = |message: &Message| Slot {
            position: message.position,
            threaded: false,
            detached: true,
            versions: Vec::new(),
        };
        self.messages.values().filter(passes).map(slot).collect()
    }
}
