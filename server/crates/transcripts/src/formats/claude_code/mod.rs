//! Claude Code's transcript of a session: records linked to their parents, with a response spread over several.

mod record;
mod survey;

use super::transcript::Agent;
use crate::error::Cause;
use crate::json::Json;
use crate::left_out::Loss;
use crate::output::Output;
use crate::turns::{Draft, Piece, Turns};
use crate::{Role, key};
pub use survey::Survey;

pub fn recognises(record: Json) -> bool {
    match &*record.get("type").word() {
        "" => false,
        "user" | "assistant" if record.get("message").is_object() => true,
        "file-history-snapshot" | "queue-operation" => true,
        _ => ["sessionId", "parentUuid", "leafUuid"].iter().any(|key| record.get(key).exists()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Active,
    OtherBranch,
    SideChain,
    /// A resumed session writes some records again.
    Repeat,
}

#[derive(Default)]
struct ClaudeCode {
    /// By the record's number.
    standings: Vec<Standing>,
    /// For each standing, the response that had the latest text.
    last_groups: [Option<String>; 4],
    /// The response that made the latest call.
    calling: Option<String>,
}

impl Agent for ClaudeCode {
    fn record(&mut self, number: u64, record: Json, turns: &mut Turns, out: &mut Output) -> Result<(), Cause> {
        let standing = self.standings.get(number as usize).copied().unwrap_or(Standing::Repeat);
        let Some(mut draft) = record::draft(record).filter(|_| standing != Standing::Repeat) else { return Ok(()) };
        let last_group = &mut self.last_groups[standing as usize];
        let is_new_text = draft.has_text() && (draft.group.is_none() || draft.group != *last_group);
        if is_new_text {
            last_group.clone_from(&draft.group);
        }
        if standing != Standing::Active {
            let loss = if standing == Standing::SideChain { Loss::SideChain } else { Loss::OtherBranch };
            turns.left_out().add(loss, is_new_text.into());
            // The result of a parallel call hangs off the branch.
            draft.pieces.retain(|piece| matches!(piece, Piece::Result { id, .. } if turns.is_waiting_for(id)));
        } else if is_new_text && draft.role == Role::Assistant && (draft.group.is_none() || draft.group != self.calling)
        {
            // The model is asked again only when every call has its result, so one that is missing will not come.
            turns.stop_waiting();
        } else if draft.pieces.iter().any(|piece| matches!(piece, Piece::Lost(Loss::Command))) {
            turns.end_turn();
        }
        if draft.pieces.iter().any(|piece| matches!(piece, Piece::Call { .. })) {
            self.calling.clone_from(&draft.group);
        }
        let key = record.get("uuid").trimmed().map_or_else(|| key::numbered("record", number), |id| key::from_id(&id));
        turns.add(Draft { key, ..draft }, out)
    }
}
