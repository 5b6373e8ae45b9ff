//! Links an account to a person on a service, by a code that they get here and send there.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use cothread_app::wire::{GatewayLink, GatewayLinkFields, LinkCode, List};
use cothread_services::escape;
use rand::seq::IndexedRandom;

use super::intake::Heard;
use super::{Bridge, Gateway, Gateways, chats};
use crate::clock;
use crate::conversations::access;
use crate::db::{Db, sql};
use crate::feed::{Edit, Hub};
use crate::id::Id;
use crate::input::{Json, Path};
use crate::problem::{Problem, Result};
use crate::secrets::hash_token;
use crate::viewer::Caller;
use crate::viewer::outside::by_speaking;

const CODE_LIFE: Duration = Duration::from_secs(10 * 60);
/// With none that look alike. Twelve of them hold 59 bits.
const CODE_LETTERS: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CODE_LENGTH: usize = 12;

/// List the gateways, each with the caller's linked account there.
#[utoipa::path(get, path = "/me/gateways", tag = "gateways", responses((status = 200, body = List<GatewayLink>)))]
pub async fn list_links(State(gateways): State<Gateways>, caller: Caller) -> Result<Json<List<GatewayLink>>> {
    const TEXT: &str = "SELECT g.id, g.kind, g.bot, p.name, COALESCE(p.mentions, FALSE) FROM gateways g
        LEFT JOIN gateway_people p ON p.account = $1 AND p.gateway = g.id ORDER BY g.created_at, g.id";
    let link = |(id, kind, bot, linked_as, mentions): (Id, _, _, _, _)| GatewayLink {
        gateway_id: id.to_string(),
        kind,
        bot,
        linked_as,
        mentions,
    };
    Ok(Json(List { items: sql!(TEXT, caller.id).all(gateways.db()).await?.into_iter().map(link).collect() }))
}

/// Make a code that links the caller's account to whoever sends it to the bot. It works once, within ten minutes.
#[utoipa::path(post, path = "/gateways/{id}/link", tag = "gateways", responses((status = 201, body = LinkCode)))]
pub async fn make_code(
    State(gateways): State<Gateways>,
    caller: Caller,
    Path(id): Path<Id>,
) -> Result<(StatusCode, Json<LinkCode>)> {
    const STORE: &str = "INSERT INTO gateway_codes (gateway, account, code_hash, expires_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT (gateway, account) DO UPDATE SET code_hash = $3, expires_at = $4";
    let gateway = Gateway::find(gateways.db(), id).await?;
    let code: String =
        (0..CODE_LENGTH).filter_map(|_| CODE_LETTERS.choose(&mut rand::rng())).map(|letter| *letter as char).collect();
    let expires_at = clock::after(CODE_LIFE);
    sql!(STORE, gateway.id, caller.id, hash_token(&code), expires_at).run(gateways.db()).await?;
    Ok((StatusCode::CREATED, Json(LinkCode { code, expires_at: clock::rfc3339(expires_at) })))
}

/// Say whether the caller's mentions are sent to their linked account.
#[utoipa::path(patch, path = "/gateways/{id}/link", tag = "gateways", request_body = GatewayLinkFields, responses((status = 204)))]
pub async fn change_link(
    State(gateways): State<Gateways>,
    caller: Caller,
    Path(id): Path<Id>,
    Json(fields): Json<GatewayLinkFields>,
) -> Result<StatusCode> {
    const SET: &str = "UPDATE gateway_people SET mentions = $3 WHERE gateway = $1 AND account = $2";
    match sql!(SET, id, caller.id, fields.mentions).run(gateways.db()).await? {
        0 => Err(Problem::not_found()),
        _ => Ok(StatusCode::NO_CONTENT),
    }
}

/// Unlink the caller's account. They keep their direct chats on the web, and leave the groups' conversations.
#[utoipa::path(delete, path = "/gateways/{id}/link", tag = "gateways", responses((status = 204)))]
pub async fn remove_link(State(gateways): State<Gateways>, caller: Caller, Path(id): Path<Id>) -> Result<StatusCode> {
    unlink(&gateways.turns.hub, id, caller.id).await.map(|()| StatusCode::NO_CONTENT)
}

pub async fn unlink_everyone(hub: &Hub, gateway: Id) -> Result<()> {
    const LINKED: &str = "SELECT account FROM gateway_people WHERE gateway = $1 AND account IS NOT NULL";
    for account in sql!(LINKED, gateway).all::<Id>(&hub.site.db).await? {
        unlink(hub, gateway, account).await?;
    }
    Ok(())
}

/// A linked account's direct chats (`true`), and the groups' conversations that it has joined by speaking.
async fn chats_of(db: &Db, gateway: Id, account: Id) -> Result<Vec<(Id, bool)>> {
    let text = format!(
        "SELECT g.conversation, g.account IS NOT NULL FROM members m CROSS JOIN gateway_chats g
         WHERE m.user_id = $2 AND g.conversation = m.conversation AND g.gateway = $1 AND (g.account = $2 OR g.account IS NULL AND {})",
        by_speaking("m")
    );
    Ok(sql!(text, gateway, account).all(db).await?)
}

/// Ends the access that blocked people got by speaking in groups.
pub async fn shut_out_blocked(hub: &Hub, gateway: Id, blocked: &[String]) -> Result<()> {
    const LINKED: &str = "SELECT person, account FROM gateway_people WHERE gateway = $1 AND account IS NOT NULL";
    let linked: Vec<(String, Id)> = sql!(LINKED, gateway).all(&hub.site.db).await?;
    for (person, account) in linked {
        if !blocked.contains(&person) {
            continue;
        }
        let theirs = chats_of(&hub.site.db, gateway, account).await?;
        let groups: Vec<Id> = theirs.into_iter().filter(|(_, is_direct)| !is_direct).map(|(id, _)| id).collect();
        let mut edit = Edit::begin(hub, groups.clone()).await?;
        for conversation in groups {
            if edit.holds_even_trashed(conversation) {
                access::remove(&mut edit, conversation, account).await?;
            }
        }
        edit.commit().await?;
    }
    Ok(())
}

/// Of two who send one code at once, only one gets `true`.
pub async fn spend(db: &Db, code: &str) -> Result<bool> {
    let hash = hash_token(&code.to_uppercase());
    Ok(sql!("DELETE FROM gateway_codes WHERE code_hash = $1", hash).run(db).await? > 0)
}

pub async fn unlink(hub: &Hub, gateway: Id, account: Id) -> Result<()> {
    const UNLINK: &str = "UPDATE gateway_people SET account = NULL, channel = NULL, mentions = FALSE WHERE gateway = $1 AND account = $2";
    let theirs = chats_of(&hub.site.db, gateway, account).await?;
    let mut edit = Edit::begin(hub, theirs.iter().map(|(conversation, _)| *conversation)).await?;
    sql!(UNLINK, gateway, account).run(&mut edit.tx).await?;
    for (conversation, is_direct) in theirs {
        if is_direct {
            chats::close(&mut edit, conversation, 0).await?;
        } else if edit.holds_even_trashed(conversation) {
            access::remove(&mut edit, conversation, account).await?;
        }
    }
    edit.commit().await
}

impl Bridge {
    pub(super) async fn link(&self, heard: &Heard<'_>, code: &str) -> Result<()> {
        const FIND: &str = "SELECT u.id, u.name FROM gateway_codes k CROSS JOIN users u
            WHERE k.code_hash = $1 AND k.gateway = $2 AND k.expires_at > $3 AND u.id = k.account AND NOT u.disabled";
        const EARLIER: &str =
            "SELECT conversation FROM gateway_chats WHERE gateway = $1 AND person = $2 AND account IS NULL";
        const LINK: &str =
            "INSERT INTO gateway_people (gateway, person, name, account, channel) VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (gateway, person) DO UPDATE SET name = $3, account = $4, channel = $5";
        let (hub, db, gateway, words) = (&self.turns.hub, self.db(), self.gateway.id, self.gateway.words());
        let (hash, channel, person) =
            (hash_token(&code.to_uppercase()), &heard.arrival.channel, &heard.message.sender.id);
        let found: Option<(Id, String)> = sql!(FIND, &hash, gateway, clock::now()).optional(db).await?;
        // A code that a group has read is spent too.
        let is_spent_here = found.is_some() && spend(db, code).await?;
        // Any link to a Telegram bot can carry a word after `/start`.
        let is_start = heard.message.text.trim().to_lowercase().starts_with("/start");
        let (account, name) = match found {
            Some(found) if is_spent_here && heard.message.direct => found,
            Some(_) if is_spent_here => return self.answer(heard, words.code_in_group).await,
            _ if heard.message.direct && is_start && !heard.admitted => {
                self.note_stranger(heard, false).await?;
                return heard.arrival.finish(db.into()).await;
            }
            _ if heard.message.direct => return self.answer(heard, words.bad_code).await,
            _ => return heard.arrival.finish(db.into()).await,
        };
        if heard.person.account != Some(account) {
            for linked in heard.person.account.into_iter().chain([account]) {
                unlink(hub, gateway, linked).await?;
            }
        }
        let earlier: Vec<Id> = sql!(EARLIER, gateway, person).all(db).await?;
        let mut edit = Edit::begin(hub, earlier.clone()).await?;
        heard.arrival.finish((&mut edit.tx).into()).await?;
        sql!(LINK, gateway, person, heard.sender_name(), account, channel).run(&mut edit.tx).await?;
        for conversation in earlier {
            if edit.holds(conversation) {
                hand_over(&mut edit, conversation, heard.person.stand_in, account).await?;
            }
        }
        self.tell(&mut edit.tx, heard, &words.linked.replacen("{}", &escape(&name), 1)).await?;
        edit.commit().await
    }
}

/// Gives someone a direct chat that they had as a guest, with their messages and what was learnt there.
async fn hand_over(edit: &mut Edit, conversation: Id, stand_in: Option<Id>, account: Id) -> Result<()> {
    const MESSAGES: &str =
        "UPDATE messages SET author_id = $2, author_guest = FALSE WHERE conversation = $1 AND author_id = $3";
    const LEARNT: &str =
        "UPDATE learnings SET channel = NULL, user_id = $2 WHERE conversation = $1 AND channel IS NOT NULL";
    const UNPUBLISH: &str =
        "UPDATE documents SET published = FALSE, title = NULL, title_from = NULL WHERE conversation = $1 AND published";
    for statement in [
        sql!("UPDATE gateway_chats SET account = $2 WHERE conversation = $1", conversation, account),
        sql!("UPDATE conversations SET channel = NULL WHERE id = $1", conversation),
        sql!(MESSAGES, conversation, account, stand_in),
        sql!(LEARNT, conversation, account),
    ] {
        statement.run(&mut edit.tx).await?;
    }
    access::make_private(edit, conversation, account).await?;
    if sql!(UNPUBLISH, conversation).run(&mut edit.tx).await? > 0 {
        sql!("UPDATE workspace SET reach = reach + 1").run(&mut edit.tx).await?;
    }
    Ok(())
}
