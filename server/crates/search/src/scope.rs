use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

use crate::words::{Segment, Visible};

/// The conversations that a searcher may read. Keeping one between searches saves working out what it covers.
#[derive(Default)]
pub struct Scope {
    conversations: HashSet<i64>,
    visible: Mutex<Vec<Arc<Visible>>>,
}

impl FromIterator<i64> for Scope {
    fn from_iter<I: IntoIterator<Item = i64>>(conversations: I) -> Self {
        Self { conversations: conversations.into_iter().collect(), visible: Mutex::default() }
    }
}

impl Scope {
    #[inline]
    pub fn contains(&self, conversation: i64) -> bool {
        self.conversations.contains(&conversation)
    }

    pub fn without(&self, conversation: i64) -> Self {
        self.conversations.iter().copied().filter(|other| *other != conversation).collect()
    }

    /// The conversations, when looking each one up beats reading through all of `rows`.
    pub(crate) fn if_narrow(&self, rows: usize) -> Option<impl Iterator<Item = i64>> {
        (self.conversations.len() <= 1 + rows / 500).then(|| self.conversations.iter().copied())
    }

    /// What this scope covers of each segment.
    pub(crate) fn visible(&self, segments: &[Segment]) -> Vec<Arc<Visible>> {
        let mut cached = self.visible.lock().unwrap_or_else(PoisonError::into_inner);
        let current = segments.iter().map(|segment| {
            let known = cached.iter().find(|visible| visible.describes(segment));
            known.cloned().unwrap_or_else(|| Arc::new(Visible::new(segment, self)))
        });
        *cached = current.collect();
        cached.clone()
    }
}
