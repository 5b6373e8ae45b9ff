//! Turns a stretch of the feed into the bytes of an event stream.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use bytes::Bytes;
use cothread_app::wire::{Done, Event, Message, Retitled};

use super::Change;
use crate::db::{Db, how_many_at_once, sql};
use crate::problem::Result;
use crate::viewer::Audience;

const CHANGES_AT_ONCE: usize = 128;

/// The changes numbered after `after`, up to `through`.
#[derive(Clone)]
pub struct Batch {
    pub after: i64,
    pub through: i64,
    pub bytes: Bytes,
    pub access_changed: bool,
    pub may_have_more: bool,
}

impl Batch {
    /// Reads the next changes, none past `until`. Each event shows its subject as it is now.
    pub async fn read(db: &Db, audience: Audience, after: i64, until: i64) -> Result<Self> {
        // As a join, PostgreSQL may read the whole conversation for each change.
        const TEXT: &str = "SELECT c.seq, c.kind, c.subject,
                (SELECT CAST(octet_length(content) AS BIGINT) FROM messages WHERE conversation = $1 AND position = c.subject)
            FROM changes c WHERE c.conversation = $1 AND c.seq > $2 AND c.seq <= $3 ORDER BY c.seq LIMIT $4";
        let mut changes: Vec<(i64, Change, i64, Option<i64>)> =
            sql!(TEXT, audience.conversation(), after, until, CHANGES_AT_ONCE as i64).all(db).await?;
        let (taken, may_have_more) = how_many_at_once(changes.iter().map(|change| change.3), CHANGES_AT_ONCE);
        changes.truncate(taken);
        let positions: BTreeSet<i64> = changes.iter().map(|change| change.2).filter(|subject| *subject > 0).collect();
        let messages = audience.each(db, positions).await?;
        let messages: HashMap<i64, Message> = messages.into_iter().map(|message| (message.position, message)).collect();

        let (mut out, mut through, mut access_changed) = (Vec::new(), after, false);
        for (seq, change, subject, _) in changes {
            through = seq;
            match change {
                Change::Text | Change::Import | Change::State => {
                    let Some(message) = messages.get(&subject) else { continue };
                    write(&mut out, Some(seq), &Event::Message(Box::new(message.clone())));
                }
                Change::Done => {
                    let Some(reply) = messages.get(&subject) else { continue };
                    write(&mut out, Some(seq), &Event::Done(Done { position: subject, status: reply.status }));
                }
                Change::Details | Change::Access => {
                    access_changed |= change == Change::Access;
                    write(&mut out, Some(seq), &Event::Conversation(Retitled { title: audience.title(db).await? }));
                }
            }
        }
        Ok(Self { after, through, bytes: out.into(), access_changed, may_have_more })
    }
}

pub fn write(out: &mut Vec<u8>, id: Option<i64>, event: &Event) {
    // Neither a Vec nor these types can fail, and JSON holds no line break that could end the event.
    if let Some(id) = id {
        let _ = writeln!(out, "id: {id}");
    }
    let _ = write!(out, "event: {}\ndata: ", event.name());
    let _ = serde_json::to_writer(&mut *out, event);
    out.extend_from_slice(b"\n\n");
}

pub fn encode(id: Option<i64>, event: &Event) -> Bytes {
    let mut out = Vec::new();
    write(&mut out, id, event);
    out.into()
}
