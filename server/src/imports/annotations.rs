//! Adds the annotations that a conversation doesn't hold yet. Their authors are labels too.

use std::collections::HashMap;

use cothread_app::wire::{MAX_ANNOTATION_CHARS, MAX_QUOTE_CHARS};
use cothread_transcripts::Annotation;

use super::report::{Loss, Report};
use super::store::{MAX_LABEL_CHARS, Target};
use crate::annotations::MAX_PER_MESSAGE;
use crate::clock;
use crate::db::{args, for_rows};
use crate::feed::{Change, Edit};
use crate::id::Id;
use crate::input::shortened;
use crate::problem::Result;

const MESSAGES: &str = "SELECT m.conversation, m.import_key, m.position, m.deleted,
        (SELECT COUNT(*) FROM annotations WHERE conversation = m.conversation AND position = m.position)
    FROM ({rows}) v CROSS JOIN messages m WHERE m.conversation = v.column1 AND m.import_key = v.column2";
const KNOWN: &str = "SELECT a.conversation, a.import_key, COALESCE(a.reply_to, a.id), a.position
    FROM ({rows}) v CROSS JOIN annotations a WHERE a.conversation = v.column1 AND a.import_key = v.column2";
const INSERT: &str = "INSERT INTO annotations (conversation, id, position, reply_to, author_name, author_guest,
    import_key, content, quote, occurrence, resolved_by, deleted, created_at, edited_at) {rows}";

pub async fn store(edit: &mut Edit, report: &mut Report, annotations: Vec<(Target, Annotation)>) -> Result<()> {
    let beside = annotations.iter().map(|(target, annotation)| args![target.id, &annotation.message]);
    let messages = for_rows(MESSAGES, beside).all::<((Id, String), (i64, bool, i64))>(&mut edit.tx).await?;
    let keys = annotations
        .iter()
        .flat_map(|(target, it)| it.reply_to.iter().chain([&it.key]).map(|key| args![target.id, key]));
    let known: Vec<((Id, String), (Id, i64))> = for_rows(KNOWN, keys.collect::<Vec<_>>()).all(&mut edit.tx).await?;
    let (mut messages, mut known): (HashMap<_, _>, HashMap<_, _>) =
        (messages.into_iter().collect(), known.into_iter().collect());

    let mut rows = Vec::new();
    for (Target { id: conversation, entry, closed, .. }, it) in annotations {
        let too_long = it.text.chars().count() > MAX_ANNOTATION_CHARS
            || it.quote.as_ref().is_some_and(|quote| quote.chars().count() > MAX_QUOTE_CHARS);
        match messages.get_mut(&(conversation, it.message)) {
            _ if known.contains_key(&(conversation, it.key.clone())) => {}
            _ if closed => report.lose(entry, Loss::Shared),
            Some((position, message_deleted, count)) if !too_long && *count < MAX_PER_MESSAGE as i64 => {
                let parent = it.reply_to.and_then(|key| known.get(&(conversation, key)).copied());
                let thread = parent.filter(|(_, beside)| beside == position).map(|(thread, _)| thread);
                let id = Id(edit.next_seq(conversation));
                // A passage of a message that was deleted here must not come back.
                let quote =
                    it.quote.filter(|_| !it.deleted).map(|quote| if *message_deleted { String::new() } else { quote });
                rows.push(args![
                    conversation,
                    id,
                    *position,
                    thread,
                    shortened(&it.author, MAX_LABEL_CHARS),
                    it.guest,
                    &it.key,
                    if it.deleted { "" } else { &it.text },
                    quote,
                    i64::from(it.occurrence),
                    it.resolved_by.map(|name| shortened(&name, MAX_LABEL_CHARS)),
                    it.deleted,
                    it.time.unwrap_or_else(clock::now),
                    it.edited,
                ]);
                edit.record(conversation, Change::Annotation, id.0);
                known.insert((conversation, it.key), (thread.unwrap_or(id), *position));
                report.conversations[entry].annotations += 1;
                *count += 1;
            }
            _ => report.lose(entry, Loss::Annotation),
        }
    }
    for_rows(INSERT, rows).run(&mut edit.tx).await?;
    Ok(())
}
