//! Tells people that something concerns them. A notice holds no text, and is shown only while they can read its subject.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cothread_app::wire::NoticeKind;

use crate::clock;
use crate::db::{Db, args, for_rows, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::mentions::{mention_tails, named};
use crate::problem::Result;
use crate::viewer::{Caller, collaborates};

/// What a notice is about: an annotation, else a message, else the conversation.
#[derive(Clone, Copy)]
pub struct Subject {
    pub conversation: Id,
    pub position: i64,
    pub annotation: Id,
}

impl Subject {
    pub fn message(conversation: Id, position: i64) -> Self {
        Self { conversation, position, annotation: Id(0) }
    }

    /// Tells those whom `text` mentions, and the `others`. Nobody is told twice, or of what they did themselves.
    pub async fn announce(
        self,
        edit: &mut Edit,
        actor: &Caller,
        text: &str,
        others: Vec<(Id, NoticeKind)>,
    ) -> Result<()> {
        const INSERT: &str = "INSERT INTO notices
            (id, user_id, conversation, position, annotation, kind, actor_name, actor_guest, created_at) {rows}
            ON CONFLICT DO NOTHING";
        let Self { conversation, position, annotation } = self;
        let mentioned = mentioned(edit, conversation, text).await?.into_iter().map(|user| (user, NoticeKind::Mention));
        let mut told: BTreeMap<Id, NoticeKind> = others.into_iter().chain(mentioned).collect();
        told.remove(&actor.id);
        let began = clock::now();
        let row = |(user, kind): (&Id, &NoticeKind)| {
            args![
                Id::random(),
                *user,
                conversation,
                position,
                annotation,
                *kind,
                &actor.name,
                actor.guest,
                clock::now()
            ]
        };
        for_rows(INSERT, told.iter().map(row)).run(&mut edit.tx).await?;
        if told.values().any(|kind| *kind == NoticeKind::Mention) {
            self.forward_mentions(edit, began).await?;
        }
        edit.refresh_sidebars(told.into_keys());
        Ok(())
    }

    /// Queues new mentions for those who have them sent to a service, unless the message itself goes there.
    async fn forward_mentions(self, edit: &mut Edit, since: i64) -> Result<()> {
        const QUEUE: &str = "INSERT INTO deliveries (gateway, channel, thread, direct, notice, due)
            SELECT p.gateway, p.channel, '', TRUE, n.id, n.created_at FROM notices n CROSS JOIN gateway_people p
            WHERE n.conversation = $1 AND n.position = $2 AND n.annotation = $3 AND n.kind = 'mention' AND n.created_at >= $4
            AND p.account = n.user_id AND p.mentions AND (n.annotation <> 0
                OR (SELECT 1 FROM gateway_chats WHERE conversation = $1 AND channel = p.channel AND through IS NULL) IS NULL)";
        sql!(QUEUE, self.conversation, self.position, self.annotation, since).run(&mut edit.tx).await?;
        Ok(())
    }
}

/// Tells an asker what has become of their turn, again if it has before.
pub async fn tell(
    edit: &mut Edit,
    conversation: Id,
    position: i64,
    asker: Id,
    kind: NoticeKind,
    agent: &str,
) -> Result<()> {
    const TEXT: &str = "INSERT INTO notices
            (id, user_id, conversation, position, annotation, kind, actor_name, actor_guest, created_at)
        VALUES ($1, $2, $3, $4, 0, $5, $6, FALSE, $7)
        ON CONFLICT (conversation, position, annotation, user_id) DO UPDATE SET seen = FALSE, created_at = $7";
    sql!(TEXT, Id::random(), asker, conversation, position, kind, agent, clock::now()).run(&mut edit.tx).await?;
    edit.refresh_sidebars([asker]);
    Ok(())
}

/// A request that was answered is no longer news.
pub async fn answered(edit: &mut Edit, conversation: Id, reply: i64, asker: Id) -> Result<()> {
    const TEXT: &str = "UPDATE notices SET seen = TRUE
        WHERE conversation = $1 AND position = $2 AND annotation = 0 AND user_id = $3";
    sql!(TEXT, conversation, reply, asker).run(&mut edit.tx).await?;
    edit.refresh_sidebars([asker]);
    Ok(())
}

/// Tells someone of their new role, in place of any earlier such notice.
pub async fn invite(edit: &mut Edit, conversation: Id, actor: &Caller, user: Id, kind: NoticeKind) -> Result<()> {
    const EARLIER: &str = "DELETE FROM notices WHERE conversation = $1 AND position = 0 AND user_id = $2";
    sql!(EARLIER, conversation, user).run(&mut edit.tx).await?;
    Subject::message(conversation, 0).announce(edit, actor, "", vec![(user, kind)]).await
}

/// Takes back the notices of deleted messages, or of one deleted annotation.
pub async fn withdraw(
    edit: &mut Edit,
    conversation: Id,
    positions: &RangeInclusive<i64>,
    annotation: Id,
) -> Result<()> {
    const DELETE: &str = "DELETE FROM notices
        WHERE conversation = $1 AND position BETWEEN $2 AND $3 AND annotation = $4 RETURNING user_id";
    let told = sql!(DELETE, conversation, *positions.start(), *positions.end(), annotation).all(&mut edit.tx).await?;
    edit.refresh_sidebars(told);
    Ok(())
}

/// The SQL condition that a notice `n` is for the user `$1`, who may see it at the time `$2`.
pub fn visible() -> String {
    format!(
        "n.user_id = $1 AND ({} OR n.position = 0
            AND (SELECT expires_at > $2 FROM members WHERE conversation = n.conversation AND user_id = $1)
            AND (SELECT trashed_at IS NULL FROM conversations WHERE id = n.conversation))",
        collaborates("n.conversation", "$1", "$2")
    )
}

/// Counts no further than 100.
pub async fn unseen(db: &Db, caller: &Caller) -> Result<i64> {
    let text = format!("SELECT COUNT(*) FROM (SELECT 1 FROM notices n WHERE NOT n.seen AND {} LIMIT 100) u", visible());
    Ok(sql!(text, caller.id, clock::now()).one(db).await?)
}

async fn mentioned(edit: &mut Edit, conversation: Id, text: &str) -> Result<Vec<Id>> {
    const PEOPLE: &str = "SELECT user_id, (SELECT name FROM users WHERE id = user_id) FROM members
            WHERE conversation = $1 AND role <> 'visitor'
        UNION SELECT id, name FROM users
            WHERE folded_name IS NOT NULL AND (SELECT open FROM conversations WHERE id = $1)";
    let tails = mention_tails(text);
    if tails.is_empty() {
        return Ok(Vec::new());
    }
    let people: Vec<(Id, String)> = sql!(PEOPLE, conversation).all(&mut edit.tx).await?;
    Ok(named(&tails, &people))
}
