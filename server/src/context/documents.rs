//! The layer of passages from knowledge documents.

use super::room::{cost, fitting};
use super::{Asking, Contexts};
use crate::clock;
use crate::db::{args, for_rows};
use crate::problem::Result;
use crate::viewer::documents::reads_document;
use crate::viewer::outside::{Readers, Reference};

pub const DOCUMENTS: &str = "[From the team's knowledge documents. Use what bears on the question, and cite its link.]";
const RECALLED: usize = 3;
/// Some turn out to be closed to someone here.
const CANDIDATES: usize = 24;
/// A passage's link and date.
const LABEL_TOKENS: usize = 40;
const LEAST_TOKENS: usize = 60;

impl Contexts {
    /// Those that bear on `question`, that fit in `room`, and that everyone here may read, as may the agent's author.
    pub(super) async fn choose_documents(
        &self,
        asking: Asking<'_>,
        question: &str,
        room: usize,
    ) -> Result<Vec<Reference>> {
        let here = asking.conversation;
        let hits = self.search.recall_documents(here, question, CANDIDATES).await?;
        if hits.is_empty() {
            return Ok(Vec::new());
        }
        let text = format!(
            "SELECT v.column1, COALESCE(d.title, c.title), p.text
             FROM ({{rows}}) v CROSS JOIN documents d CROSS JOIN conversations c CROSS JOIN document_pieces p
             WHERE d.conversation = v.column2 AND c.id = v.column2 AND p.conversation = v.column2 AND p.number = v.column3
                AND p.text <> '' AND {} AND (v.column2 = v.column4 OR v.column5 IS NULL OR {})",
            Readers::AllOf(here).can_read_document("v.column4", "v.column2", "v.column6"),
            reads_document("v.column2", "v.column5", "v.column6")
        );
        let author = asking.agent.untrusted_author(asking.private_to);
        let rows: Vec<_> = hits
            .iter()
            .zip(0_i64..)
            .map(|(&(id, piece), rank)| args![rank, id, piece, here, author, clock::now()])
            .collect();
        let mut found: Vec<(i64, String, String)> = for_rows(text, rows).all(&self.hub.site.db).await?;
        found.sort();
        found.truncate(RECALLED.min(room / (LABEL_TOKENS + LEAST_TOKENS)));
        let (each, mut chosen) = (room.saturating_sub(cost(DOCUMENTS)) / found.len().max(1), Vec::new());
        for (rank, title, text) in found {
            let (tokens, (id, piece)) = (each.saturating_sub(LABEL_TOKENS + cost(&title)), hits[rank as usize]);
            let start = if cost(&text) > tokens { self.search.passage_in(&text, question).await? } else { 0 };
            let length = fitting(&text[text.floor_char_boundary(start)..], tokens).len();
            chosen.extend((length > 0).then(|| Reference::to_document(id, piece, start, length)));
        }
        Ok(chosen)
    }
}
