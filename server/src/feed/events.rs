//! Turns a stretch of the feed into the bytes of an event stream.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;

use bytes::Bytes;
use cothread_app::wire::{Done, Event, Message, Retitled, ToolNews};

use super::Change;
use super::edit::CALL_BITS;
use crate::db::{how_many_at_once, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::site::Site;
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
    pub async fn read(site: &Site, audience: Audience, after: i64, until: i64) -> Result<Self> {
        // As a join, PostgreSQL may read the whole conversation for each change.
        const SIZE: &str = "SELECT CAST(octet_length(content) AS BIGINT) FROM messages WHERE conversation = $1";
        const STRETCH: &str = "c.seq > $3 AND c.seq <= $4 ORDER BY c.seq LIMIT $5";
        let text = match audience.excerpt() {
            None => format!(
                "SELECT c.seq, c.kind, c.subject, ({SIZE} AND position = c.subject)
                 FROM changes c WHERE c.conversation = $2 AND {STRETCH}"
            ),
            Some(_) => format!(
                "SELECT c.seq, CASE c.position WHEN 0 THEN 'access' ELSE 'state' END, c.position,
                    ({SIZE} AND position = c.position)
                 FROM excerpt_entries c WHERE c.share_id = $2 AND {STRETCH}"
            ),
        };
        let (conversation, feed) = (audience.conversation(), audience.excerpt().unwrap_or(audience.conversation()));
        let mut changes: Vec<(i64, Change, i64, Option<i64>)> =
            sql!(text, conversation, feed, after, until, CHANGES_AT_ONCE as i64).all(&site.db).await?;
        let (taken, may_have_more) = how_many_at_once(changes.iter().map(|change| change.3), CHANGES_AT_ONCE);
        changes.truncate(taken);
        let subjects = |kinds: &[Change]| {
            let changes = changes.iter().filter(|change| kinds.contains(&change.1));
            changes.map(|change| change.2).filter(|subject| *subject > 0).collect::<BTreeSet<_>>().into_iter()
        };
        let call = |subject: i64| (subject >> CALL_BITS, subject & ((1 << CALL_BITS) - 1));
        let calls =
            audience.tool_news(site, subjects(&[Change::ToolStart, Change::ToolResult]).map(call).collect()).await?;
        // For visitors this fails once their link is gone, which drops them.
        let messages = audience
            .each(site, subjects(&[Change::Text, Change::Import, Change::State, Change::Done]).collect())
            .await?;
        let messages: HashMap<i64, Message> = messages.into_iter().map(|message| (message.position, message)).collect();
        let annotations = audience.annotations(&site.db, subjects(&[Change::Annotation]).map(Id)).await?;

        let (mut out, mut through, mut access_changed) = (Vec::new(), after, false);
        for (seq, change, subject, _) in changes {
            through = seq;
            let event = match change {
                Change::Text | Change::Import | Change::State => {
                    messages.get(&subject).map(|message| Event::Message(Box::new(message.clone())))
                }
                Change::Done => {
                    messages.get(&subject).map(|reply| Event::Done(Done { position: subject, status: reply.status }))
                }
                Change::Annotation => {
                    let id = Id(subject).to_string();
                    annotations
                        .iter()
                        .find(|annotation| annotation.id == id)
                        .cloned()
                        .map(Box::new)
                        .map(Event::Annotation)
                }
                Change::ToolStart | Change::ToolResult => {
                    calls.iter().find(|news| (news.position, news.number) == call(subject)).cloned().map(|news| {
                        match change {
                            Change::ToolStart => {
                                Event::ToolStart(Box::new(ToolNews { output: None, failed: false, ..news }))
                            }
                            _ => Event::ToolResult(Box::new(ToolNews { input: None, ..news })),
                        }
                    })
                }
                Change::Passage | Change::Words => None,
                Change::Memory => Some(Event::Memory {}),
                Change::Details | Change::Access => {
                    access_changed |= change == Change::Access;
                    Some(Event::Conversation(Retitled { title: audience.title(site).await? }))
                }
            };
            event.inspect(|event| write(&mut out, Some(seq), event));
        }
        // An excerpt's rows are renumbered, which leaves gaps, and may have moved a change of access past this batch.
        access_changed |= may_have_more && audience.excerpt().is_some();
        if !may_have_more && until < i64::MAX {
            through = through.max(until);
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
