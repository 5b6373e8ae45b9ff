//! What the formats share in which each record is a whole conversation.

use std::collections::HashSet;

use super::Reader;
use crate::conversation::Conversation;
use crate::error::Cause;
use crate::json::{Json, Record};
use crate::left_out::Loss;
use crate::output::Output;
use crate::tree::{Branches, Node};
use crate::turns::{Draft, Piece, Source, Turns};
use crate::{Details, key};

const MAX_MESSAGES: usize = 200_000;

#[derive(Default)]
pub struct Document<'a> {
    /// Without one, the conversation is recognised by its title and first message.
    pub id: Option<String>,
    pub details: Details,
    pub drafts: Vec<Draft<'a>>,
}

pub struct Documents {
    /// It starts the conversations' keys.
    pub name: &'static str,
    pub title: fn(Json) -> Option<String>,
    pub read: fn(Json) -> Result<Document, String>,
}

/// Checks the number of a conversation's messages, which are all held in memory.
pub fn check_length(messages: usize) -> Result<(), String> {
    if messages > MAX_MESSAGES {
        return Err(format!("It has more messages than the limit of {MAX_MESSAGES} for this format."));
    }
    Ok(())
}

/// The drafts of the active branch with their nodes' ids as keys, and a loss for each message on another.
pub fn drafts<'a>(nodes: &[Node<'a>], branches: Branches, read: impl Fn(Json<'a>) -> Draft<'a>) -> Vec<Draft<'a>> {
    let present = |indexes: Vec<usize>| indexes.into_iter().map(|at| &nodes[at]).filter(|node| !node.message.is_null());
    let elsewhere = if branches.broken { Loss::OtherBranchOrCutOff } else { Loss::OtherBranch };
    let others = present(branches.others).filter(|node| read(node.message).has_text()).map(|_| Draft::lost(elsewhere));
    let mut seen = HashSet::new();
    let active = present(branches.active).zip(0..).map(|(node, place)| {
        let id = node.id.trim();
        let key = if seen.insert(id) { key::from_id(id) } else { key::numbered(&format!("{id} again"), place) };
        Draft { key, ..read(node.message) }
    });
    active.chain(others).collect()
}

impl Reader for Documents {
    fn record(&mut self, record: Record, out: &mut Output) -> Result<(), Cause> {
        let place = format!("conversation {}", record.place.number);
        let outline = match record.outline() {
            Ok(outline) => outline,
            Err(flaw) => return out.skip(None, place, flaw.to_string()),
        };
        let title = (self.title)(outline.root());
        let Document { id, details, mut drafts } = match (self.read)(outline.root()) {
            Ok(document) => document,
            Err(reason) => return out.skip(title, place, reason),
        };
        let id = id.map_or_else(|| key_by_content(title.as_deref(), &mut drafts), |id| key::from_id(&id));
        let details = Some(details).filter(|details| *details != Details::default());
        let mut turns = Turns::new(Conversation::new(format!("{}:{id}", self.name), title, details), Source::Finished);
        drafts.into_iter().try_for_each(|draft| turns.add(draft, out))?;
        turns.finish(place, out)
    }
}

/// Without a conversation id the messages' ids may be mere counters, so their keys cover their content too.
fn key_by_content(title: Option<&str>, drafts: &mut [Draft]) -> String {
    for draft in &mut *drafts {
        let texts =
            draft.pieces.iter().filter_map(|piece| if let Piece::Text(text) = piece { Some(&**text) } else { None });
        let (text, time) = (texts.collect::<Vec<_>>().join("\n\n"), draft.time.unwrap_or_default().to_le_bytes());
        draft.key = key::hex(key::hash(&[draft.key.as_bytes(), text.as_bytes(), &time]));
    }
    let first = drafts.iter().find(|draft| draft.has_content()).map_or("", |draft| &draft.key);
    key::hex(key::hash(&[title.unwrap_or_default().as_bytes(), first.as_bytes()]))
}
