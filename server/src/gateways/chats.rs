//! Ties a direct chat, a group or a thread to its conversation, and says who can read that on the web.

use std::time::Duration;

use cothread_app::wire::{Folding, FoldingUnit, Role};

use super::inbox::Arrival;
use super::intake::Heard;
use super::{Bridge, Gateway};
use crate::clock::{self, DAY};
use crate::context::folding::Settings;
use crate::conversations::access::{self, Grant};
use crate::conversations::{self, NewConversation, tags};
use crate::db::sql;
use crate::feed::{Change, Edit, Hub};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::collaborates;

const FOLDING: Folding = Folding { after: 80, keep: 50, unit: FoldingUnit::Messages };
/// No service is asked who has left a group, so the access that speaking there gives has to end by itself.
const MEMBERSHIP: Duration = DAY.saturating_mul(30);
const CURRENT: &str = "gateway = $1 AND channel = $2 AND thread = $3 AND through IS NULL";

impl Bridge {
    /// The conversation of a message's place. One that was deleted, or that its person has lost, doesn't count.
    pub(super) async fn conversation_of(&self, heard: &Heard<'_>) -> Result<Option<Id>> {
        let text = format!(
            "SELECT conversation FROM gateway_chats g WHERE {CURRENT}
             AND (SELECT trashed_at IS NULL FROM conversations WHERE id = g.conversation)
             AND (account IS NULL OR account = $4 AND {})",
            collaborates("g.conversation", "$4", "$5")
        );
        let Arrival { channel, thread, .. } = heard.arrival;
        Ok(sql!(text, self.gateway.id, channel, thread, heard.person.account, clock::now()).optional(self.db()).await?)
    }

    /// A linked person's direct chat is theirs alone. Any other is the gateway's owner's.
    pub(super) async fn open(&self, heard: &Heard<'_>, thread: &str) -> Result<()> {
        const EQUIP: &str =
            "UPDATE conversations SET agent = $2, guest_tools = $3, guest_budget = $4, channel = $5, open = $6,
            relayed_seq = 0 WHERE id = $1";
        const INSERT: &str = "INSERT INTO gateway_chats (conversation, gateway, channel, thread, name, person, account)
            VALUES ($1, $2, $3, $4, $5, $6, $7)";
        let (gateway, channel, direct) = (&self.gateway, &heard.arrival.channel, heard.message.direct);
        let (id, fields, account) = (Id::random(), &gateway.fields, heard.person.account.filter(|_| direct));
        let stale =
            sql!(format!("SELECT conversation FROM gateway_chats WHERE {CURRENT}"), gateway.id, channel, thread);
        let stale: Option<Id> = stale.optional(self.db()).await?;
        let mut edit = Edit::begin(&self.turns.hub, stale).await?;
        if let Some(stale) = stale {
            close(&mut edit, stale, 0).await?;
        }
        let title = (!direct && thread.is_empty()).then(|| heard.chat_name());
        let new = NewConversation { id, title, import_key: None, created_at: clock::now() };
        conversations::create(&mut edit, account.unwrap_or(gateway.owner), &[new]).await?;
        let (number, open) = (account.is_none().then(|| gateway.channel_number(channel)), fields.workspace && !direct);
        sql!(EQUIP, id, gateway.agent(), fields.guest_tools, i64::from(fields.guest_budget), number, open)
            .run(&mut edit.tx)
            .await?;
        let person = direct.then_some(heard.message.sender.id.as_str());
        sql!(INSERT, id, gateway.id, channel, thread, heard.chat_name(), person, account).run(&mut edit.tx).await?;
        Settings::of((&mut edit.tx).into(), id).await?.store(&mut edit.tx, id, Some(FOLDING)).await?;
        tags::set(&mut edit, id, &[fields.kind.name().to_owned()]).await?;
        access::changed(&mut edit, id, Vec::new(), open).await?;
        heard.arrival.bring_parked(&mut edit.tx, gateway.id, thread).await?;
        edit.commit().await
    }

    /// Makes whoever speaks in a chat a collaborator of its conversation. That is renewed once a day at most.
    pub(super) async fn admit(&self, conversation: Id, user: Id) -> Result<()> {
        const HELD: &str = "SELECT role FROM members WHERE conversation = $1 AND user_id = $2 AND role <> 'visitor' AND expires_at > $3";
        let held = || sql!(HELD, conversation, user, clock::after(MEMBERSHIP - DAY));
        if held().optional::<Role>(self.db()).await?.is_some() {
            return Ok(());
        }
        let mut edit = Edit::of(&self.turns.hub, conversation).await?;
        if held().optional::<Role>(&mut edit.tx).await?.is_none() {
            let grant = Grant { role: Role::Collaborator, share: None, expires_at: clock::after(MEMBERSHIP) };
            access::grant(&mut edit, conversation, &[(user, grant)]).await?;
        }
        edit.commit().await
    }

    /// A Telegram group that becomes a supergroup keeps its conversation, its memory and its place on the lists.
    pub(super) async fn move_channel(&self, arrival: &Arrival, from: &str, to: &str) -> Result<()> {
        const CHATS: &str = "SELECT conversation FROM gateway_chats WHERE gateway = $1 AND channel = $2";
        const OVERTAKEN: &str =
            "UPDATE gateway_chats SET through = 0 WHERE gateway = $1 AND channel = $2 AND through IS NULL
            AND thread IN (SELECT thread FROM gateway_chats WHERE gateway = $1 AND channel = $3 AND through IS NULL)";
        let (gateway, mut fields) = (&self.gateway, self.gateway.fields.clone());
        let chats: Vec<Id> = sql!(CHATS, gateway.id, from).all(self.db()).await?;
        let mut edit = Edit::begin(&self.turns.hub, chats).await?;
        arrival.finish((&mut edit.tx).into()).await?;
        sql!(OVERTAKEN, gateway.id, from, to).run(&mut edit.tx).await?;
        for table in ["gateway_chats", "gateway_events", "deliveries"] {
            let text = format!("UPDATE {table} SET channel = $3 WHERE gateway = $1 AND channel = $2");
            sql!(text, gateway.id, from, to).run(&mut edit.tx).await?;
        }
        for table in ["conversations", "learnings"] {
            let text = format!("UPDATE {table} SET channel = $2 WHERE channel = $1");
            sql!(text, gateway.channel_number(from), gateway.channel_number(to)).run(&mut edit.tx).await?;
        }
        for listed in fields.allowed_channels.iter_mut().chain(&mut fields.blocked_channels).filter(|id| *id == from) {
            to.clone_into(listed);
        }
        let relist = sql!("UPDATE gateways SET fields = $2 WHERE id = $1", gateway.id, serde_json::to_string(&fields)?);
        relist.run(&mut edit.tx).await?;
        edit.commit().await
    }
}

/// The chat moves on. Messages up to `through` and their answers still go out, as do edits and deletions.
pub async fn close(edit: &mut Edit, conversation: Id, through: i64) -> Result<()> {
    sql!("UPDATE gateway_chats SET through = $2 WHERE conversation = $1", conversation, through)
        .run(&mut edit.tx)
        .await?;
    if edit.holds(conversation) {
        edit.record(conversation, Change::Details, 0);
    }
    Ok(())
}

/// Carries what an admin has just changed to the gateway's current conversations.
pub async fn equip_again(hub: &Hub, before: &Gateway, now: &Gateway) -> Result<()> {
    const EQUIP: &str = "UPDATE conversations SET agent = COALESCE($2, agent), guest_tools = COALESCE($3, guest_tools),
        guest_budget = COALESCE($4, guest_budget) WHERE id = $1";
    let agent = Some(now.agent()).filter(|agent| *agent != before.agent());
    let tools = Some(now.fields.guest_tools).filter(|tools| *tools != before.fields.guest_tools);
    let budget = Some(now.fields.guest_budget).filter(|budget| *budget != before.fields.guest_budget).map(i64::from);
    if agent.is_none() && tools.is_none() && budget.is_none() {
        return Ok(());
    }
    let (mut edit, conversations) = hold_all(hub, now.id, "through IS NULL").await?;
    for conversation in conversations {
        sql!(EQUIP, conversation, agent, tools, budget).run(&mut edit.tx).await?;
    }
    edit.commit().await
}

/// Leaves a gateway's conversations as ordinary ones. What was learnt for its channels has no further use.
pub async fn detach_all(hub: &Hub, gateway: Id) -> Result<Edit> {
    let (mut edit, conversations) = hold_all(hub, gateway, "TRUE").await?;
    for conversation in conversations {
        for text in [
            "UPDATE conversations SET channel = NULL, relayed_seq = NULL WHERE id = $1",
            "DELETE FROM learnings WHERE conversation = $1 AND channel IS NOT NULL",
        ] {
            sql!(text, conversation).run(&mut edit.tx).await?;
        }
    }
    Ok(edit)
}

/// Holds those of a gateway's conversations that meet an SQL condition, and tells their readers of a change.
async fn hold_all(hub: &Hub, gateway: Id, which: &str) -> Result<(Edit, Vec<Id>)> {
    let text = format!("SELECT conversation FROM gateway_chats WHERE gateway = $1 AND {which}");
    let conversations: Vec<Id> = sql!(text, gateway).all(&hub.site.db).await?;
    let mut edit = Edit::begin(hub, conversations.clone()).await?;
    for conversation in &conversations {
        if edit.holds(*conversation) {
            edit.record(*conversation, Change::Details, 0);
        }
    }
    Ok((edit, conversations))
}
