//! Which messages are folded, and the stored versions of the rolling summary.

use cothread_app::wire::{Folding, FoldingUnit};

use super::lines::{Line, USABLE, columns};
use crate::db::{Db, On, Tx, record, sql};
use crate::id::Id;
use crate::problem::{Problem, Result};

const MAX_UNFOLDED: i64 = 500;

record! {
    pub struct Fold {
        pub through: i64,
        pub seq: i64,
        pub text: String,
    }
}

impl Fold {
    /// The newest that is in use and ends before `position`.
    pub async fn before(db: &Db, conversation: Id, position: i64) -> Result<Option<Self>> {
        const TEXT: &str = "SELECT through, seq, text FROM folds
            WHERE conversation = $1 AND through < $2 AND NOT outdated ORDER BY through DESC LIMIT 1";
        Ok(sql!(TEXT, conversation, position).optional(db).await?)
    }
}

/// What people have set, and the end of the feed when that was read.
pub struct Settings {
    pub cursor: i64,
    pub folding: Folding,
    pub corrections: String,
    pub corrected_by: Option<String>,
    pub corrected_seq: i64,
    /// It is a group's chat on a service.
    pub in_group: bool,
}

impl Settings {
    pub async fn of(on: On<'_>, conversation: Id) -> Result<Self> {
        const TEXT: &str = "SELECT c.last_seq, COALESCE(m.folding, (SELECT folding FROM agents WHERE id = c.agent)),
            COALESCE(m.corrections, ''), m.corrected_by,
            COALESCE(m.corrected_seq, 0),
            c.channel IS NOT NULL AND (SELECT person FROM gateway_chats WHERE conversation = c.id) IS NULL FROM conversations c LEFT JOIN memories m ON m.conversation = c.id WHERE c.id = $1";
        let (cursor, folding, corrections, corrected_by, (corrected_seq, in_group)): (_, Option<String>, _, _, _) =
            sql!(TEXT, conversation).one(on).await?;
        let folding = folding.map_or(Ok(Folding::USUAL), |json| serde_json::from_str(&json))?;
        Ok(Self { cursor, folding, corrections, corrected_by, corrected_seq, in_group })
    }

    /// Without `folding`, the conversation keeps what it had, which may be its agent's.
    pub async fn store(self, tx: &mut Tx, conversation: Id, folding: Option<Folding>) -> Result<()> {
        const TEXT: &str = "INSERT INTO memories (conversation, folding, corrections, corrected_by, corrected_seq)
            VALUES ($1, $2, $3, $4, $5) ON CONFLICT (conversation) DO UPDATE SET folding = COALESCE(excluded.folding, memories.folding),
            corrections = excluded.corrections, corrected_by = excluded.corrected_by, corrected_seq = excluded.corrected_seq";
        let folding = folding.as_ref().map(serde_json::to_string).transpose()?;
        let Self { corrections, corrected_by, corrected_seq, .. } = self;
        sql!(TEXT, conversation, folding, corrections, corrected_by, corrected_seq).run(tx).await?;
        Ok(())
    }
}

pub fn checked(folding: Folding) -> Result<Folding> {
    let Folding { after, keep, unit } = folding;
    let (most, unit) = match unit {
        FoldingUnit::Turns => (after.saturating_sub(2) / 2, "turns"),
        FoldingUnit::Messages => (after.saturating_sub(2), "messages"),
    };
    let fault = if !(4..=MAX_UNFOLDED).contains(&after) {
        format!("Folding can start after 4 to {MAX_UNFOLDED} messages, not {after}.")
    } else if !(1..=most).contains(&keep) {
        format!("A fold after {after} messages can keep 1 to {most} {unit}, not {keep}.")
    } else {
        return Ok(folding);
    };
    Err(Problem::invalid("bad_folding", fault))
}

/// The newest `limit` usable lines between two positions, by rising position.
pub async fn unfolded(
    db: &Db,
    conversation: Id,
    (after, before): (i64, i64),
    limit: i64,
    chars: Option<usize>,
) -> Result<Vec<Line>> {
    let text = format!(
        "SELECT {} FROM messages m WHERE m.conversation = $1 AND m.position > $2 AND m.position < $3 AND {USABLE}
         ORDER BY m.position DESC LIMIT $4",
        columns(chars)
    );
    let mut lines: Vec<Line> = sql!(text, conversation, after, before, limit).all(db).await?;
    lines.reverse();
    Ok(lines)
}

/// The first position that a fold leaves, of more than `folding.after` unfolded lines.
pub fn first_kept(folding: Folding, lines: &[Line]) -> i64 {
    let from_end = |count: i64| &lines[lines.len().saturating_sub(count as usize)];
    match folding.unit {
        FoldingUnit::Messages => from_end(folding.keep).position,
        FoldingUnit::Turns => {
            // People may talk at length between turns, and a fold must still make room.
            let at_most = from_end((folding.after * 3 / 4).max(folding.keep * 2)).position;
            let mut questions: Vec<i64> = lines.iter().filter_map(Line::question).collect();
            questions.sort_unstable();
            questions.dedup();
            questions.iter().rev().nth(folding.keep as usize - 1).map_or(at_most, |question| at_most.max(*question))
        }
    }
}
