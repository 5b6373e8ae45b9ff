//! What a turn and the outline ask of search. Neither checks access: the caller must have.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use cothread_search::{Filter, Key, Kind, Mode, Question};

use super::Search;
use super::sources::NOTES;
use crate::db::sql;
use crate::id::Id;
use crate::problem::Result;

const SHORT_BYTES: usize = 600;

impl Search {
    /// The positions below `before` that bear on a question whose previous exchange is `earlier`, best first; none if
    /// nothing does. A later correction comes just before what it corrects, and summaries are never among them.
    ///
    /// It goes by word until the embedding model is ready. The index may be a moment behind a deletion.
    pub async fn recall(
        &self,
        conversation: Id,
        question: &str,
        earlier: &str,
        before: i64,
        limit: usize,
    ) -> Result<Vec<i64>> {
        if before <= 1 {
            return Ok(Vec::new());
        }
        self.want_embedder();
        let (index, embedder, scope) = (self.index.clone(), self.ready_embedder(), self.scope_of(conversation));
        let (text, earlier) = (question.to_owned(), earlier.to_owned());
        let recall = move || {
            index
                .recall(&Question { text: &text, earlier: &earlier, scope: &scope, before, limit }, embedder.as_deref())
        };
        Ok(tokio::task::spawn_blocking(recall).await??)
    }

    /// The best entries of these kinds in these conversations: each a conversation, and a message's position or `Err` of
    /// a passage's id.
    pub async fn look_up(
        &self,
        conversations: &[Id],
        text: &str,
        kinds: Vec<Kind>,
        limit: usize,
    ) -> Result<Vec<(Id, std::result::Result<i64, i64>)>> {
        self.want_embedder();
        let mode = if self.ready_embedder().is_some() { Mode::Hybrid } else { Mode::Keyword };
        let (scope, filter) =
            (Arc::new(conversations.iter().map(|id| id.0).collect()), Filter { kinds, ..Filter::default() });
        let found = self.find(text[..text.floor_char_boundary(2000)].into(), scope, filter, mode, limit).await?;
        let place = |Key { conversation, position }| {
            (Id(conversation), if position > 0 { Ok(position) } else { Err(NOTES - position) })
        };
        Ok(found.hits.into_iter().map(|hit| place(hit.key)).collect())
    }

    /// Waits a moment for the index to reach a passage that was just made.
    pub async fn wait_for_passage(&self, conversation: Id, id: i64) -> Result<()> {
        const NUMBER: &str = "SELECT text_number FROM search_entries WHERE conversation = $1 AND position = $2";
        for _ in 0..100 {
            let number: Option<i64> = sql!(NUMBER, conversation, NOTES - id).optional(&self.hub.site.db).await?;
            if number.is_some_and(|number| number <= self.text_cursor.load(SeqCst)) {
                break;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    /// The byte from which a long text has most to do with a question.
    pub async fn passage_in(&self, text: &str, question: &str) -> Result<usize> {
        if text.len() <= SHORT_BYTES {
            return Ok(0);
        }
        let (embedder, text) = (self.ready_embedder(), text.to_owned());
        let question = question[..question.floor_char_boundary(SHORT_BYTES)].to_owned();
        let find = move || {
            let synonyms = embedder.map(|embedder| embedder.synonyms(&question)).unwrap_or_default();
            cothread_search::passage_start(&text, &question, &synonyms)
        };
        Ok(tokio::task::spawn_blocking(find).await?)
    }

    /// For each of a stretch of rising positions, its message's unit vector, if it has been embedded. It needs no model to be loaded.
    pub async fn vectors(&self, conversation: Id, positions: &[i64]) -> Result<Vec<Option<Vec<f32>>>> {
        const TEXT: &str = "SELECT position, vectors FROM search_entries
            WHERE conversation = $1 AND position BETWEEN $2 AND $3 AND vectors IS NOT NULL";
        let stretch = sql!(TEXT, conversation, positions.first().copied(), positions.last().copied());
        let stored: HashMap<i64, Vec<u8>> = stretch.all(&self.hub.site.db).await?.into_iter().collect();
        Ok(positions.iter().map(|position| cothread_search::message_vector(stored.get(position)?)).collect())
    }
}
