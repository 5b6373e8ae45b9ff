//! The account of an import, kept as it goes.

use std::collections::BTreeMap;

use cothread_app::wire::{ImportReport, ImportedConversation, Skipped};

/// Past this many, skipped parts are counted and not listed, so that a file of junk can't fill memory.
const MAX_SKIPPED: usize = 10_000;

/// Something of a conversation that the file has and the store didn't take.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Loss {
    Deleted,
    Shared,
    /// The file has left the branch that was imported before.
    Course,
    DamagedFile,
    Summary,
    Pin,
    Annotation,
    Tag,
    Notes,
    Memory,
}

impl Loss {
    fn reason(self, count: usize) -> String {
        match self {
            Self::Deleted => format!("It was deleted during the import, so the rest ({count}) was left out."),
            Self::Shared => format!(
                "It has been shared or locked, so what is new in it ({count}) was not added. \
                 To add that, make it private, unlock it and import again."
            ),
            Self::Course => {
                "It has been rewound or changed since it was imported. What it said then is still here, and \
                what it says now follows that. To get it only as it is now, delete the conversation and import again."
                    .into()
            }
            Self::DamagedFile => format!("Attached files that are damaged were left out ({count})."),
            Self::Summary => format!("Summaries were left out ({count}), because the messages' numbers have changed."),
            Self::Pin => format!("Pins beyond the limit were left out ({count})."),
            Self::Annotation => {
                format!("Annotations that are past a limit, or whose message is missing, were left out ({count}).")
            }
            Self::Tag => format!("Tags that are empty, too long or too many were left out ({count})."),
            Self::Notes => "Its notes are too long, and were left out.".into(),
            Self::Memory => "Its memory's corrections or folding are past their limits, and were left out.".into(),
        }
    }
}

#[derive(Default)]
pub struct Report {
    pub conversations: Vec<ImportedConversation>,
    skipped: Vec<Skipped>,
    unlisted: usize,
    /// By the conversation's place in the report.
    losses: BTreeMap<(usize, Loss), usize>,
    /// For each conversation, the position of the last message that the file has named.
    reached: Vec<i64>,
}

impl Report {
    pub fn skip(&mut self, title: Option<String>, place: &str, reason: String) {
        if self.skipped.len() < MAX_SKIPPED {
            self.skipped.push(Skipped { title, place: place.to_owned(), reason });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn lose(&mut self, entry: usize, loss: Loss) {
        *self.losses.entry((entry, loss)).or_default() += 1;
    }

    /// Notes where the file's next message is stored, if it is. Returns where the one before it was.
    pub fn follow(&mut self, entry: usize, position: Option<i64>) -> i64 {
        self.reached.resize(self.conversations.len(), 0);
        std::mem::replace(&mut self.reached[entry], position.unwrap_or(i64::MAX))
    }

    pub fn finish(mut self) -> ImportReport {
        for ((entry, loss), count) in std::mem::take(&mut self.losses) {
            let title = Some(self.conversations[entry].title.clone()).filter(|title| !title.is_empty());
            self.skip(title, "while storing", loss.reason(count));
        }
        if self.unlisted > 0 {
            let reason = format!("{} more parts were skipped.", self.unlisted);
            self.skipped.push(Skipped { title: None, place: "the rest of the file".into(), reason });
        }
        ImportReport { conversations: self.conversations, skipped: self.skipped }
    }
}
