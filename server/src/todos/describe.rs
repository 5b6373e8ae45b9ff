//! Todos as one person may see them.

use cothread_app::markdown;
use cothread_app::wire::{Author, Occurrence, Todo};

use super::{Place, sees};
use crate::db::{Db, record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::collaborates;
use crate::{clock, input};

pub(super) const MOST_OCCURRENCES: i64 = 1000;
const SNIPPET_CHARS: usize = 200;

record! {
    pub(super) struct Row {
        pub id: Id,
        note: Option<String>,
        done: bool,
        assignee: (Id, String),
        maker: (Option<Id>, Option<String>, Option<bool>),
        count: i64,
    }
}

/// Selects the [`Row`]s that the user `$1` sees at the time `$2`. Further conditions on `t` may follow.
pub(super) fn select() -> String {
    format!(
        "SELECT t.id, t.note, t.done, t.assignee, (SELECT name FROM users WHERE id = t.assignee),
            t.maker, (SELECT name FROM users WHERE id = t.maker), (SELECT guest FROM users WHERE id = t.maker),
            (SELECT COUNT(*) FROM (SELECT 1 FROM occurrences o WHERE o.todo = t.id AND {} LIMIT {MOST_OCCURRENCES}) n)
         FROM todos t WHERE {}",
        collaborates("o.conversation", "$1", "$2"),
        sees("$1", "$2")
    )
}

/// With up to `most` of its occurrences. `None` unless `user` sees it.
pub async fn describe(db: &Db, user: Id, todo: Id, most: i64) -> Result<Option<Todo>> {
    match sql!(format!("{} AND t.id = $3", select()), user, clock::now(), todo).optional::<Row>(db).await? {
        Some(row) => row.complete(db, user, most).await,
        None => Ok(None),
    }
}

impl Row {
    pub(super) async fn complete(self, db: &Db, user: Id, most: i64) -> Result<Option<Todo>> {
        let text = format!(
            "SELECT o.conversation, o.position, o.asked_at, (SELECT title FROM conversations WHERE id = o.conversation),
                m.author_name, m.author_guest, substr(m.content, 1, 1000)
             FROM occurrences o CROSS JOIN messages m
             WHERE o.todo = $1 AND m.conversation = o.conversation AND m.position = o.position AND {}
             ORDER BY o.asked_at, o.position LIMIT $4",
            collaborates("o.conversation", "$2", "$3")
        );
        let occurrence = |(place, title, name, guest, start): (Place, String, String, bool, String)| Occurrence {
            conversation_id: place.conversation.to_string(),
            title,
            position: place.position,
            author: Author { id: None, name, guest },
            snippet: input::shortened(&markdown::plain(&start), SNIPPET_CHARS),
            created_at: clock::rfc3339(place.asked_at),
        };
        let rows = sql!(text, self.id, user, clock::now(), most).all(db).await?;
        let occurrences: Vec<Occurrence> = rows.into_iter().map(occurrence).collect();
        let Self { id, note, done, assignee, maker: (maker, name, guest), count } = self;
        let person = |(id, name): (Id, String), guest| Author { id: Some(id.to_string()), name, guest };
        let title = occurrences.first().map(|first| first.snippet.clone());
        Ok(title.map(|title| Todo {
            id: id.to_string(),
            title,
            note,
            made_by: maker.zip(name).map(|maker| person(maker, guest == Some(true))),
            assignee: person(assignee, false),
            done,
            count,
            occurrences,
        }))
    }
}
