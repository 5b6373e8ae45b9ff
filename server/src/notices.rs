//! Tells people that something concerns them. A notice holds no text, and is shown only while they can read its subject.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cothread_app::wire::NoticeKind;

use crate::clock;
use crate::db::{Db, args, for_rows, sql};
use crate::feed::Edit;
use crate::id::Id;
use crate::input::fold;
use crate::problem::Result;
use crate::viewer::{Caller, collaborates};

const MAX_MENTIONS: usize = 200;
/// Longer than any name, with the character after it.
const MENTION_CHARS: usize = 70;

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
        edit.refresh_sidebars(told.into_keys());
        Ok(())
    }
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

/// The folded text after each `@` that is not part of an e-mail address.
fn mention_tails(text: &str) -> Vec<String> {
    let signs = text.match_indices(['@', '＠']);
    let signs = signs.filter(|(at, _)| !text[..*at].ends_with(|before: char| before.is_ascii_alphanumeric()));
    let tails = signs.map(|(at, sign)| &text[at + sign.len()..]).filter(|tail| !tail.starts_with(char::is_whitespace));
    tails.take(MAX_MENTIONS).map(|tail| fold(&tail.chars().take(MENTION_CHARS).collect::<String>())).collect()
}

/// Names may hold spaces, and Chinese puts none after them, so each mention is the longest name that fits.
fn named(tails: &[String], people: &[(Id, String)]) -> Vec<Id> {
    let people: Vec<(Id, String)> = people.iter().map(|(id, name)| (*id, fold(name))).collect();
    let in_word = |letter: char| letter.is_alphanumeric() && letter.len_utf8() < 3;
    let mut named = Vec::new();
    for tail in tails {
        let fits = |name: &str| {
            tail.strip_prefix(name).is_some_and(|rest| !(name.ends_with(in_word) && rest.starts_with(in_word)))
        };
        let longest = people.iter().map(|(_, name)| name).filter(|name| fits(name)).max_by_key(|name| name.len());
        named.extend(people.iter().filter(|(_, name)| Some(name) == longest).map(|(id, _)| *id));
    }
    named
}

#[cfg(test)]
mod tests {
    use super::{Id, mention_tails, named};

    #[test]
    fn a_mention_is_the_longest_name_that_ends_at_a_word() {
        let people: Vec<_> =
            ["Bo", "Bo Li", "小王", "Zoë"].into_iter().zip(1..).map(|(name, id)| (Id(id), name.to_owned())).collect();
        let cases: [(&str, &[i64]); 7] = [
            ("@bo, look", &[1]),
            ("(@Bo  Li) and @ZOE\u{308}", &[2, 4]),
            ("请＠小王看一下，@Bo也看", &[3, 1]),
            ("@Bob", &[]),
            ("@Bo Lin", &[1]),
            ("me@bo.example", &[]),
            ("@ Bo", &[]),
        ];
        for (text, ids) in cases {
            assert_eq!(named(&mention_tails(text), &people).iter().map(|id| id.0).collect::<Vec<_>>(), ids, "{text}");
        }
    }
}
