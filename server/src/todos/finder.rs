//! Follows the search log for new questions, and finds the earlier ones that are like each.

use std::sync::Arc;
use std::time::Duration;

use cothread_search::{Asked, Comparer, Key, LONGEST_QUESTION, Recent, Sketch};

use super::Place;
use super::recurring::{self, Asking, Rule};
use crate::clock;
use crate::db::{args, for_rows, record, sql};
use crate::feed::Hub;
use crate::problem::{Result, contained};
use crate::search::{Search, at_lowest_priority};

const ENTRIES_AT_ONCE: i64 = 500;
/// With no question among them, the cursor is stored only after this many numbers, which spares posts the writes.
const NUMBERS_BETWEEN_SAVES: i64 = 1_000_000;
/// A message that has no vectors by then is compared by its words.
const PATIENCE: Duration = Duration::from_secs(3600);
/// So many of the questions that are like a new one are tried as the middle of a group.
const MIDDLES: usize = 3;

record! {
    struct Posted {
        asking: Asking,
        text: String,
        vectors: Option<Vec<u8>>,
    }
}

const COLUMNS: &str = "m.conversation, m.position, m.created_at, m.edited_seq, m.content, e.vectors";

/// The SQL condition that the search entry `e` is for the message `m` in `c`, which may be a question. Only what was
/// posted here has a client id, so imports and forks' copies are left out.
fn may_be_a_question() -> String {
    format!(
        "m.conversation = e.conversation AND m.position = e.position AND c.id = e.conversation AND NOT c.run
         AND m.author_type = 'human' AND m.client_id IS NOT NULL AND NOT m.deleted AND m.edited_seq <= c.logged_seq
         AND m.attachments IS NULL AND m.quote_position IS NULL AND octet_length(m.content) <= {LONGEST_QUESTION}"
    )
}

#[derive(Clone)]
struct Question {
    asking: Asking,
    asked: Arc<Asked>,
}

impl Question {
    fn read(Posted { asking, text, vectors }: Posted) -> Option<Self> {
        Some(Self { asking, asked: Arc::new(Asked::read(text, vectors.as_deref())?) })
    }

    fn key(&self) -> Key {
        Key { conversation: self.asking.place.conversation.0, position: self.asking.place.position }
    }
}

/// Each node has its own, and does the same work.
struct Finder {
    hub: Hub,
    search: Search,
    comparer: Arc<Comparer>,
    recent: Recent,
    cursor: i64,
    saved: i64,
}

pub async fn keep_finding(hub: Hub, search: Search) {
    loop {
        // After a failure it starts again from what is stored.
        if let Ok(mut finder) = contained(Finder::load(hub.clone(), search.clone())).await {
            while let Ok(more) = contained(finder.examine_some()).await {
                if !more {
                    tokio::time::sleep(Duration::from_millis(500)).await;
                }
            }
        }
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}

impl Finder {
    async fn load(hub: Hub, search: Search) -> Result<Self> {
        const NEWEST: &str = "SELECT conversation, position, sketch FROM questions ORDER BY asked_at DESC LIMIT $1";
        let (db, mut recent) = (&hub.site.db, Recent::default());
        let cursor = sql!("SELECT examined FROM recurrence").one(db).await?;
        let newest: Vec<(i64, i64, Vec<u8>)> = sql!(NEWEST, Recent::MOST as i64).all(db).await?;
        for (conversation, position, sketch) in newest.into_iter().rev() {
            recent.push(Key { conversation, position }, Sketch::from_bytes(&sketch));
        }
        Ok(Self { hub, search, comparer: Arc::new(Comparer::new(None)), recent, cursor, saved: cursor })
    }

    /// Returns whether more is ready.
    async fn examine_some(&mut self) -> Result<bool> {
        const SPAN: &str = "SELECT MAX(text_number), COUNT(*) FROM (
            SELECT text_number FROM search_entries WHERE text_number > $1 ORDER BY text_number LIMIT $2) e";
        let db = &self.hub.site.db.clone();
        let (last, count): (Option<i64>, i64) = sql!(SPAN, self.cursor, ENTRIES_AT_ONCE).one(db).await?;
        let Some(mut last) = last else { return Ok(false) };
        let text = format!(
            "SELECT e.text_number, COALESCE(m.edited_at, m.created_at) > $3, e.waiting IS NOT NULL, {COLUMNS}
             FROM search_entries e CROSS JOIN messages m CROSS JOIN conversations c
             WHERE e.text_number > $1 AND e.text_number <= $2 AND {} ORDER BY e.text_number",
            may_be_a_question()
        );
        let mut rows: Vec<(i64, bool, bool, Posted)> =
            sql!(text, self.cursor, last, clock::now() - PATIENCE.as_millis() as i64).all(db).await?;
        let mut more = count == ENTRIES_AT_ONCE;
        if !rows.is_empty() {
            let embedder = self.search.settled_embedder();
            let waits = |&(_, is_fresh, is_queued, _): &(i64, bool, bool, Posted)| {
                is_fresh && embedder.as_ref().is_none_or(|embedder| embedder.is_some() && is_queued)
            };
            if let Some(first) = rows.iter().position(waits) {
                (last, more) = (rows[first].0 - 1, false);
                rows.truncate(first);
            }
            if let Some(embedder) = embedder.flatten().filter(|_| !self.comparer.has_model()) {
                self.comparer = Arc::new(Comparer::new(Some(embedder)));
            }
        }
        let mut questions = Vec::new();
        if !rows.is_empty() {
            questions =
                at_lowest_priority(|| rows.into_iter().filter_map(|row| Question::read(row.3)).collect()).await?;
        }
        for question in &questions {
            self.examine(question).await?;
        }
        self.cursor = last;
        if !questions.is_empty() || last - self.saved >= NUMBERS_BETWEEN_SAVES {
            self.save(&questions).await?;
        }
        Ok(more)
    }

    async fn examine(&mut self, new: &Question) -> Result<()> {
        let rule: Rule = sql!("SELECT enabled, times, days FROM recurrence").one(&self.hub.site.db).await?;
        self.recent.push(new.key(), Sketch::of(&new.asked));
        let alike = if rule.enabled { self.alike(new).await? } else { Vec::new() };
        let askings = |questions: &[Question]| questions.iter().map(|it| it.asking).collect::<Vec<_>>();
        let (own, group) = (new.asking.place, [&[new.asking], &askings(&alike)[..]].concat());
        recurring::join(&self.hub, new.asking, &group[1..]).await?;
        if recurring::make(&self.hub, rule, &[own], &group).await? {
            return Ok(());
        }
        // Two wordings can each be like a third and not like each other, and the third may have come first.
        for middle in alike.iter().take(MIDDLES) {
            let group = [&[middle.asking], &askings(&self.alike(middle).await?)[..]].concat();
            if recurring::make(&self.hub, rule, &[own, middle.asking.place], &group).await? {
                break;
            }
        }
        Ok(())
    }

    /// Newest first.
    async fn alike(&self, question: &Question) -> Result<Vec<Question>> {
        let text = format!(
            "SELECT {COLUMNS} FROM ({{rows}}) v CROSS JOIN search_entries e CROSS JOIN messages m CROSS JOIN conversations c
             WHERE e.conversation = v.column1 AND e.position = v.column2 AND {}",
            may_be_a_question()
        );
        let near = self.recent.near(question.key(), &Sketch::of(&question.asked));
        let near: Vec<Posted> =
            for_rows(text, near.iter().map(|key| args![key.conversation, key.position])).all(&self.hub.site.db).await?;
        if near.is_empty() {
            return Ok(Vec::new());
        }
        let (comparer, asked) = (self.comparer.clone(), question.asked.clone());
        at_lowest_priority(move || {
            let others = near.into_iter().filter_map(Question::read);
            let mut alike: Vec<Question> = others.filter(|other| comparer.are_same(&asked, &other.asked)).collect();
            alike.sort_by_key(|other| -other.asking.place.asked_at);
            alike
        })
        .await
    }

    async fn save(&mut self, questions: &[Question]) -> Result<()> {
        const KEEP: &str = "INSERT INTO questions (conversation, position, asked_at, sketch)
            SELECT m.conversation, m.position, m.created_at, v.column4 FROM ({rows}) v CROSS JOIN messages m
            WHERE m.conversation = v.column1 AND m.position = v.column2 AND m.edited_seq = v.column3
            ON CONFLICT (conversation, position) DO UPDATE SET sketch = excluded.sketch";
        let row = |Question { asking, asked }: &Question| {
            let Place { conversation, position, .. } = asking.place;
            args![conversation, position, asking.edited_seq, Some(Sketch::of(asked).to_bytes())]
        };
        let mut tx = self.hub.site.db.write().await?;
        sql!("UPDATE recurrence SET examined = CASE WHEN examined < $1 THEN $1 ELSE examined END", self.cursor)
            .run(&mut tx)
            .await?;
        for_rows(KEEP, questions.iter().map(row).collect::<Vec<_>>()).run(&mut tx).await?;
        self.saved = self.cursor;
        Ok(tx.commit().await?)
    }
}
