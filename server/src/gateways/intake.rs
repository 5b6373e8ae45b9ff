//! What becomes of a message from a service: a question, talk, a command or nothing.

use cothread_app::wire::{Draft, GatewayKind};
use cothread_services::Message;

use super::commands::Command;
use super::inbox::Arrival;
use super::people::Person;
use super::policy::{self, Admission};
use super::{Bridge, linking};
use crate::db::sql;
use crate::feed::Edit;
use crate::id::Id;
use crate::messages::{Post, Stored, append_all};
use crate::problem::Result;
use crate::viewer::Collaborator;

/// A message on its way in.
pub struct Heard<'a> {
    pub arrival: &'a Arrival,
    pub message: Message,
    pub person: Person,
    /// They are allowed, or have linked their account.
    pub admitted: bool,
}

impl Heard<'_> {
    /// Slack's can be typed anywhere, even in a direct chat that the bot is not in.
    pub fn is_slash_command(&self) -> bool {
        self.message.id.is_empty()
    }

    /// Where an answer goes. A direct chat's threads are not conversations, but are answered in place.
    pub fn thread(&self) -> &str {
        if self.message.direct {
            self.message.place.thread.as_deref().unwrap_or_default()
        } else {
            &self.arrival.thread
        }
    }
}

impl Bridge {
    pub(super) async fn take(&self, arrival: &Arrival, message: Message) -> Result<()> {
        let (db, fields, direct) = (self.db(), &self.gateway.fields, message.direct);
        let person = Person::find(db, self.gateway.id, &message.sender.id).await?;
        let who = policy::of_person(fields, &message.sender.id, person.account.is_some());
        let place = policy::of_channel(fields, &arrival.channel, direct);
        let is_empty = message.text.trim().is_empty() && message.files.is_empty() && !message.mentions_bot;
        let addressed = (direct || message.mentions_bot) && !arrival.replayed;
        // A code can only be sent in a direct chat, so a gateway for groups alone must still take it there.
        let code = if let Some(Command::Link(code)) = Command::parse(&message.text) { Some(code) } else { None };
        let links = direct && code.is_some();
        let is_shut_out = who == Admission::Blocked || place == Admission::Blocked && !links || person.disabled;
        if is_shut_out || is_empty || place == Admission::Unknown && (!addressed || code.is_some()) {
            if let Some(code) = code.filter(|_| !direct) {
                linking::spend(db, code).await?;
            }
            return arrival.finish(db.into()).await;
        }
        let message = self.service.complete(message).await;
        let heard = Heard { arrival, message, person, admitted: who == Admission::Allowed };
        self.note_direct_chat(&heard).await?;
        let command = Command::parse(&heard.message.text);
        if let Some(Command::Link(code)) = command {
            return self.link(&heard, code).await;
        }
        if addressed && (place == Admission::Unknown || !heard.admitted) {
            self.note_stranger(&heard, place == Admission::Unknown).await?;
        }
        if place == Admission::Unknown || !heard.admitted && (direct || command.is_some()) {
            return arrival.finish(db.into()).await;
        }
        if let Some(command) = command {
            return self.obey(&heard, command).await;
        }
        let asks =
            heard.admitted && !arrival.replayed && policy::is_triggered(fields, direct, heard.message.mentions_bot);
        // A slash command has no message to hang a thread from, and its conversation must not take later mentions.
        let is_top_level = !direct && arrival.thread.is_empty() && !arrival.replayed && !heard.is_slash_command();
        let starts_thread = fields.kind == GatewayKind::Slack && is_top_level;
        let current = if starts_thread { None } else { self.conversation_of(&heard).await? };
        match current {
            Some(conversation) => self.post(&heard, conversation, asks).await,
            None if !asks => arrival.park(db, self.gateway.id).await,
            // The event stays in the inbox, and is posted after the talk that came before it.
            None => self.open(&heard, if starts_thread { &heard.message.id } else { &arrival.thread }).await,
        }
    }

    async fn post(&self, heard: &Heard<'_>, conversation: Id, ask: bool) -> Result<()> {
        const INBOUND: &str =
            "INSERT INTO deliveries (gateway, channel, thread, direct, conversation, position, inbound)
            VALUES ($1, $2, $3, $4, $5, $6, TRUE)";
        let (hub, Heard { arrival, message, .. }) = (&self.turns.hub, heard);
        let user = self.author(heard).await?;
        self.admit(conversation, user).await?;
        let author = Collaborator::bridged(self.db(), user, conversation).await?;
        let (attachments, content) = self.enclose(heard, &author).await?;
        let client_id = format!("{}:{}", self.gateway.fields.kind.name(), message.key);
        let post = Post::new(hub, &author, Draft { client_id, content, ask, attachments, ..Draft::default() }).await?;
        let mut edit = Edit::of(hub, conversation).await?;
        arrival.finish((&mut edit.tx).into()).await?;
        let (mut outcomes, asked) = append_all(&mut edit, vec![post]).await?;
        match outcomes.remove(0) {
            Ok(Stored::New(row)) => {
                sql!(
                    INBOUND,
                    self.gateway.id,
                    &arrival.channel,
                    heard.thread(),
                    message.direct,
                    conversation,
                    row.position
                )
                .run(&mut edit.tx)
                .await?;
            }
            Err(_) if ask && edit.is_locked(conversation) => {
                self.tell(&mut edit.tx, heard, self.gateway.words().locked).await?
            }
            Err(problem) if ask => return Err(problem),
            Ok(Stored::Again(_)) | Err(_) => {}
        }
        edit.commit().await?;
        self.turns.wake(asked);
        Ok(())
    }
}
