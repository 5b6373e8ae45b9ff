//! Who gets a todo, and telling them.

use cothread_app::wire::NoticeKind;

use super::Place;
use crate::clock;
use crate::db::{On, args, for_rows, record, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::{Caller, collaborates};

record! {
    /// Someone who could be given a todo, because of a conversation that they read.
    pub(super) struct Candidate {
        /// 0 if they are responsible for one of its tags, 1 for its owner, 2 for another member.
        rank: i64,
        place: i64,
        tag: String,
        pub user: Id,
        pub conversation: Id,
    }
}

/// The best first, and of equals those of the earlier `places`.
pub(super) async fn candidates(on: On<'_>, places: &[Place]) -> Result<Vec<Candidate>> {
    let text = format!(
        "WITH v AS ({{rows}}) SELECT c.rank, c.place, c.tag, c.person, c.conversation FROM (
            SELECT CAST(0 AS BIGINT) AS rank, v.column1 AS place, r.folded AS tag, r.user_id AS person,
                v.column2 AS conversation, v.column3 AS at
            FROM v CROSS JOIN tags g CROSS JOIN responsibilities r WHERE g.conversation = v.column2 AND r.folded = g.folded
            UNION ALL SELECT CASE WHEN m.role = 'owner' THEN 1 ELSE 2 END, v.column1, '', m.user_id, v.column2, v.column3
            FROM v CROSS JOIN members m WHERE m.conversation = v.column2) c
         WHERE (SELECT NOT guest AND NOT disabled FROM users WHERE id = c.person) AND {}",
        collaborates("c.conversation", "c.person", "c.at")
    );
    let rows: Vec<_> =
        places.iter().zip(0..).map(|(it, place): (_, i64)| args![place, it.conversation, clock::now()]).collect();
    let mut found: Vec<Candidate> = for_rows(text, rows).all(on).await?;
    found.sort_by(|a, b| (a.rank, a.place, &a.tag, a.user).cmp(&(b.rank, b.place, &b.tag, b.user)));
    Ok(found)
}

/// The newest occurrence that someone reads. Their notice is shown for as long as they read that one.
pub(super) async fn anchor(edit: &mut Edit, todo: Id, user: Id) -> Result<Option<(Id, i64)>> {
    let text = format!(
        "SELECT o.conversation, o.position FROM occurrences o WHERE o.todo = $1 AND {}
         ORDER BY o.asked_at DESC, o.position DESC LIMIT 1",
        collaborates("o.conversation", "$2", "$3")
    );
    Ok(sql!(text, todo, user, clock::now()).optional(&mut edit.tx).await?)
}

/// A todo has one notice at most, which has its id.
pub(super) async fn withdraw(edit: &mut Edit, todo: Id) -> Result<()> {
    let told = sql!("DELETE FROM notices WHERE id = $1 RETURNING user_id", todo).all(&mut edit.tx).await?;
    edit.refresh_sidebars(told);
    Ok(())
}

/// Tells the assignee, unless they are the `actor`.
pub(super) async fn tell(edit: &mut Edit, todo: Id, assignee: Id, actor: Option<&Caller>) -> Result<()> {
    // The todo's id in place of an annotation's keeps this apart from other notices of the same message.
    const NOTICE: &str = "INSERT INTO notices
            (id, user_id, conversation, position, annotation, kind, actor_name, actor_guest, created_at)
        VALUES ($1, $2, $3, $4, $1, $5, $6, $7, $8)";
    withdraw(edit, todo).await?;
    edit.refresh_sidebars([assignee]);
    if actor.is_none_or(|actor| actor.id != assignee)
        && let Some((conversation, position)) = anchor(edit, todo, assignee).await?
    {
        let (name, guest) = actor.map_or(("Cothread", false), |actor| (actor.name.as_str(), actor.guest));
        sql!(NOTICE, todo, assignee, conversation, position, NoticeKind::Todo, name, guest, clock::now())
            .run(&mut edit.tx)
            .await?;
    }
    Ok(())
}
