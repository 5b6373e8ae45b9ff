//! Todos: made by a person from a message, or from a question that keeps coming up.
//!
//! A todo rests on its founding occurrences, and tells nothing to anyone who can't read all of them.

mod assigning;
mod describe;
mod finder;
mod forgetting;
mod recurring;
mod routes;
mod rules;

use cothread_app::wire::WebhookEvent;
pub use describe::describe;
pub use finder::keep_finding;
pub use forgetting::{follow_edit, forget};
pub use routes::routes;

use crate::db::{args, for_rows, record, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::{Caller, collaborates};
use crate::{announcements, clock};

record! {
    /// A message.
    #[derive(Clone, Copy, PartialEq)]
    struct Place {
        conversation: Id,
        position: i64,
        asked_at: i64,
    }
}

/// The SQL condition that a user reads all that the todo `t` rests on. Each argument is an SQL expression.
fn reads_foundation(user: &str, now: &str) -> String {
    let reads = collaborates("f.conversation", user, now);
    format!("(SELECT COUNT(*) FROM occurrences f WHERE f.todo = t.id AND f.founding AND {reads}) >= t.needed")
}

/// The SQL condition that a user sees the todo `t`.
fn sees(user: &str, now: &str) -> String {
    format!(
        "({} OR (SELECT 1 FROM todo_readers k WHERE k.todo = t.id AND k.user_id = {user}) IS NOT NULL
            AND (SELECT 1 FROM occurrences f WHERE f.todo = t.id AND {} LIMIT 1) IS NOT NULL)",
        reads_foundation(user, now),
        collaborates("f.conversation", user, now),
    )
}

struct Making<'a> {
    /// None for a recurring question.
    maker: Option<&'a Caller>,
    note: Option<String>,
    assignee: Id,
    /// In conversations that the edit holds. The first `founding` of them are those that it rests on.
    places: &'a [Place],
    founding: usize,
}

impl Making<'_> {
    async fn make(self, edit: &mut Edit) -> Result<Id> {
        const TODO: &str =
            "INSERT INTO todos (id, maker, note, needed, assignee, created_at) VALUES ($1, $2, $3, $4, $5, $6)";
        const OCCURRENCES: &str = "INSERT INTO occurrences (todo, conversation, position, asked_at, founding) {rows}";
        let Self { maker, note, assignee, places, founding } = self;
        let (id, now, first) = (Id::random(), clock::now(), places[0].conversation);
        sql!(TODO, id, maker.map(|maker| maker.id), note, founding as i64, assignee, now).run(&mut edit.tx).await?;
        let row =
            |(at, place): (usize, &Place)| args![id, place.conversation, place.position, place.asked_at, at < founding];
        for_rows(OCCURRENCES, places.iter().enumerate().map(row)).run(&mut edit.tx).await?;
        if founding > 1 {
            let readers = format!(
                "INSERT INTO todo_readers (todo, user_id) SELECT t.id, u.id FROM todos t CROSS JOIN (
                    SELECT user_id AS id FROM members WHERE conversation = $2 UNION SELECT id FROM users
                    WHERE folded_name IS NOT NULL AND (SELECT open FROM conversations WHERE id = $2)) u
                 WHERE t.id = $1 AND {}",
                reads_foundation("u.id", "$3")
            );
            sql!(readers, id, first, now).run(&mut edit.tx).await?;
        }
        assigning::tell(edit, id, assignee, maker).await?;
        announcements::announce(&mut edit.tx, WebhookEvent::TodoCreated, id, first).await?;
        Ok(id)
    }
}
