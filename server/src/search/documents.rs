//! Finds pieces of knowledge documents. Nothing here checks access: the caller must load them through the viewer.

use std::collections::HashSet;
use std::sync::Arc;

use cothread_app::wire::Meaning;
use cothread_search::{Filter, Hit, Kind, Mode, Question, Scope, Synonyms};

use super::Search;
use super::finding::MAX_QUERY_CHARS;
use super::sources::shelf;
use crate::db::sql;
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::Caller;
use crate::viewer::documents::WITHIN_SIGHT;
use crate::{clock, input};

/// Several of the best pieces are often from one document.
const PIECES_PER_DOCUMENT: usize = 4;

impl Search {
    /// The best piece of each of the best documents, with its conversation; and the synonyms that were used.
    pub async fn find_documents(
        &self,
        caller: &Caller,
        query: &str,
        only_published: bool,
        limit: usize,
    ) -> Result<(Vec<(Id, Hit)>, Synonyms)> {
        let query = input::label("query", query, MAX_QUERY_CHARS)?;
        self.want_embedder();
        let mut scope = self.document_scope(caller.id, caller.guest, caller.reach).await?;
        if only_published {
            let published: Vec<Id> =
                sql!("SELECT conversation FROM documents WHERE published").all(&self.hub.site.db).await?;
            scope = Arc::new(published.into_iter().map(|id| shelf(id).0).filter(|key| scope.contains(*key)).collect());
        }
        let mode = if self.settled_meaning().await == Meaning::Ready { Mode::Hybrid } else { Mode::Keyword };
        let found = self.find(query.into(), scope, Filter::default(), mode, limit * PIECES_PER_DOCUMENT).await?;
        let mut seen = HashSet::new();
        let best = found.hits.into_iter().filter(|hit| seen.insert(hit.key.conversation)).take(limit);
        Ok((best.map(|hit| (shelf(Id(hit.key.conversation)), hit)).collect(), found.synonyms))
    }

    /// The best pieces of these conversations' documents: each a conversation and a number.
    pub async fn look_up_documents(&self, conversations: &[Id], text: &str, limit: usize) -> Result<Vec<(Id, i64)>> {
        let shelves: Vec<Id> = conversations.iter().copied().map(shelf).collect();
        let found = self.look_up(&shelves, text, vec![Kind::Notes], limit).await?;
        Ok(found.into_iter().filter_map(|(key, number)| Some((shelf(key), number.ok()?))).collect())
    }

    /// The same, for those that surely bear on a question in a conversation, of all that its owner can read.
    pub async fn recall_documents(&self, conversation: Id, question: &str, limit: usize) -> Result<Vec<(Id, i64)>> {
        const OWNER: &str = "SELECT u.id, u.reach + (SELECT reach FROM workspace WHERE only_row) FROM members m CROSS JOIN users u
            WHERE (SELECT 1 FROM documents LIMIT 1) IS NOT NULL AND m.conversation = $1 AND m.role = 'owner' AND u.id = m.user_id";
        let Some((owner, reach)) = sql!(OWNER, conversation).optional(&self.hub.site.db).await? else {
            return Ok(Vec::new());
        };
        self.want_embedder();
        let scope = self.document_scope(owner, false, reach).await?;
        let (index, embedder) = (self.index.clone(), self.ready_embedder());
        let text = question[..question.floor_char_boundary(MAX_QUERY_CHARS)].to_owned();
        let recall = move || {
            let question = Question { text: &text, earlier: "", scope: &scope, before: i64::MAX, limit };
            index.recall_entries(&question, Kind::Notes, embedder.as_deref())
        };
        let found = tokio::task::spawn_blocking(recall).await??;
        Ok(found.into_iter().map(|key| (shelf(Id(key.conversation)), key.position)).collect())
    }

    async fn document_scope(&self, user: Id, guest: bool, reach: i64) -> Result<Arc<Scope>> {
        let load = async {
            let text = format!(
                "SELECT c.id FROM ({WITHIN_SIGHT}) r CROSS JOIN conversations c WHERE c.id = r.id AND c.trashed_at IS NULL"
            );
            let within: Vec<Id> = sql!(text, user, clock::now(), guest).all(&self.hub.site.db).await?;
            Ok(Arc::new(within.into_iter().map(|id| shelf(id).0).collect()))
        };
        self.scopes.get_or_insert_async(&(shelf(user), Some(reach)), load).await
    }
}
