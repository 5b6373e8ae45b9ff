//! Who answers each turn that is about to be claimed.

use std::collections::HashMap;
use std::sync::Arc;

use super::queue::Turn;
use super::{Answerer, Turns};
use crate::agents::Agent;
use crate::apps::builder::Builder;
use crate::db::{args, for_rows, record};
use crate::id::Id;
use crate::problem::Result;

/// A conversation, a question and its asker.
type Key = (Id, i64, Id);

record! {
    struct Asked {
        agent: Id,
        by_guest: bool,
        confinement: Option<String>,
        /// The question, if it might name an agent.
        with_mention: Option<String>,
        /// Its start, unless it is a run's instruction.
        opening: Option<String>,
        follows_a_proposal: bool,
    }
}

impl Turns {
    /// Each with whether a guest asked. A guest can't call on another agent, or on the builder.
    pub(super) async fn answerers(&self, turns: &[Turn]) -> Result<HashMap<Key, (Arc<Answerer>, bool)>> {
        const TEXT: &str = "SELECT t.conversation, t.question, t.asker, COALESCE(t.agent, c.agent),
                (SELECT guest FROM users WHERE id = t.asker), c.confinement,
                CASE WHEN t.agent IS NULL AND (m.content LIKE '%@%' OR m.content LIKE '%＠%') THEN m.content END,
                CASE WHEN NOT c.run THEN substr(m.content, 1, 1000) END,
                (SELECT 1 FROM tool_calls WHERE conversation = t.conversation
                    AND position BETWEEN t.question - 4 AND t.question AND name = 'propose_app' LIMIT 1) IS NOT NULL
            FROM ({rows}) v CROSS JOIN turns t CROSS JOIN conversations c CROSS JOIN messages m
            WHERE t.conversation = v.column1 AND t.question = v.column2 AND c.id = v.column1
                AND m.conversation = v.column1 AND m.position = v.column2";
        let db = &self.hub.site.db;
        let rows = for_rows(TEXT, turns.iter().map(|turn| args![turn.conversation, turn.question]));
        let (mut usual, mut by_turn) = (HashMap::<Id, Arc<Answerer>>::new(), HashMap::new());
        for (key, asked) in rows.all::<(Key, Asked)>(db).await? {
            let id = match asked.with_mention.filter(|_| !asked.by_guest) {
                Some(question) => Agent::mentioned_in(db, &question, key.2).await?.unwrap_or(asked.agent),
                None => asked.agent,
            };
            let builder = match asked.opening.filter(|_| !asked.by_guest) {
                Some(opening) => Builder::woken(db, key, &opening, asked.follows_a_proposal).await?,
                None => None,
            };
            let is_usual = asked.confinement.is_none() && builder.is_none();
            let answerer = match usual.get(&id).filter(|_| is_usual) {
                Some(known) => known.clone(),
                None => {
                    let agent = Agent::or_default(db, id).await?.confined_by(asked.confinement.as_deref())?;
                    Arc::new(Answerer { model: self.contexts.models.of(&agent.fields).await?, agent, builder })
                }
            };
            usual.extend(is_usual.then(|| (id, answerer.clone())));
            by_turn.insert(key, (answerer, asked.by_guest));
        }
        Ok(by_turn)
    }
}
