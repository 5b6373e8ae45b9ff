//! What people can tell the bot itself.

use cothread_services::{Event, Message};

use super::intake::Heard;
use super::{Bridge, chats, linking, outbox};
use crate::agents::Agent;
use crate::db::Tx;
use crate::feed::Edit;
use crate::learning;
use crate::problem::Result;

#[derive(Clone, Copy)]
pub enum Command<'a> {
    /// With the new conversation's first message, which may be empty.
    New(&'a str),
    End,
    Link(&'a str),
    Unlink,
    Help,
}

impl<'a> Command<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim().strip_prefix('/')?;
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        Some(match (word.to_lowercase().as_str(), rest.trim()) {
            ("new", first) => Self::New(first),
            ("end", "") => Self::End,
            ("unlink", "") => Self::Unlink,
            ("help" | "start" | "link", "") => Self::Help,
            // Telegram's links to a bot send `/start`.
            ("link" | "start", code) if !code.contains(char::is_whitespace) => Self::Link(code),
            _ => return None,
        })
    }
}

impl Bridge {
    /// Queues a note of the bot's own, in Markdown, for where a message came from.
    pub(super) async fn tell(&self, tx: &mut Tx, heard: &Heard<'_>, note: &str) -> Result<()> {
        outbox::add_note(tx, self.gateway.id, (&heard.arrival.channel, heard.thread()), heard.message.direct, note)
            .await
    }

    /// Ends an event with a note, and nothing else.
    pub(super) async fn answer(&self, heard: &Heard<'_>, note: &str) -> Result<()> {
        let mut tx = self.db().write().await?;
        heard.arrival.finish((&mut tx).into()).await?;
        self.tell(&mut tx, heard, note).await?;
        Ok(tx.commit().await?)
    }

    pub(super) async fn obey(&self, heard: &Heard<'_>, command: Command<'_>) -> Result<()> {
        let words = self.gateway.words();
        match (command, heard.person.account) {
            (Command::New(first), _) => self.move_on(heard, false, first).await,
            (Command::End, _) => self.move_on(heard, true, "").await,
            (Command::Unlink, Some(account)) => {
                linking::unlink(&self.turns.hub, self.gateway.id, account).await?;
                self.answer(heard, words.unlinked).await
            }
            (Command::Unlink, None) => self.answer(heard, words.not_linked).await,
            (Command::Help | Command::Link(_), _) => {
                let page = self.address(cothread_app::paths::ACCOUNT).await?;
                self.answer(heard, &words.help.replacen("{}", &page, 1)).await
            }
        }
    }

    /// Closes the chat's conversation, and has its agent learn from it. `/end` also stops what is being answered.
    async fn move_on(&self, heard: &Heard<'_>, ends: bool, first: &str) -> Result<()> {
        let (words, current) = (self.gateway.words(), self.conversation_of(heard).await?);
        let agent = match current {
            Some(conversation) => Some(Agent::of(self.db(), conversation).await?.id),
            None => None,
        };
        let mut edit = Edit::begin(&self.turns.hub, current).await?;
        if let Some((conversation, agent)) = current.zip(agent).filter(|(id, _)| edit.holds(*id)) {
            if ends {
                self.turns.end_within(&mut edit, conversation, &(1..=i64::MAX)).await?;
                self.turns.sandboxes.release(conversation);
            }
            let through = edit.last_position(conversation);
            chats::close(&mut edit, conversation, through).await?;
            learning::hurry(&mut edit.tx, conversation, agent).await?;
        }
        heard.arrival.drop_parked(&mut edit.tx, self.gateway.id, 0).await?;
        if first.is_empty() && heard.message.files.is_empty() {
            heard.arrival.finish((&mut edit.tx).into()).await?;
            let note = match (ends, current) {
                (true, Some(_)) => words.ended,
                (true, None) => words.nothing_to_end,
                (false, _) => words.begun,
            };
            self.tell(&mut edit.tx, heard, note).await?;
        } else {
            let message = Message { text: first.to_owned(), mentions_bot: true, ..heard.message.clone() };
            let sealed = edit.site().vault.seal_json(&Event::Message(message))?;
            heard.arrival.replace(&mut edit.tx, sealed).await?;
        }
        edit.commit().await
    }
}
