//! What a service should show for a delivery. Only a message's text, files and the names of its tools go out.

use cothread_app::paths;
use cothread_app::wire::{Attachment, Message, Status, ToolState, ToolUse};
use cothread_services::{Link, Outgoing, escape};
use serde::{Deserialize, Serialize};

use super::Bridge;
use super::outbox::Delivery;
use super::policy::{self, Admission};
use crate::db::{record, sql};
use crate::id::Id;
use crate::problem::Result;
use crate::viewer::{Audience, collaborates};
use crate::{clock, input};

/// Some thirty messages on the narrowest service. The rest is on the web.
const MOST_BYTES: usize = 128 << 10;
const MOST_TOOL_NAMES: usize = 5;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Slot {
    Text(usize),
    /// By the number of the call that waits.
    Request(usize),
    File(String),
}

#[derive(Serialize)]
pub enum Content {
    Message(Outgoing),
    File(Attachment),
}

pub enum Wanted {
    Exactly(Vec<(Slot, Content)>),
    /// More will come, so nothing is taken away yet.
    Growing(Vec<(Slot, Content)>),
    AsItIs,
}

record! {
    struct Mention {
        conversation: Id,
        position: i64,
        annotation: Id,
        actor: String,
        guest: bool,
        title: String,
        person: String,
    }
}

record! {
    struct Whereabouts {
        person: Option<String>,
        linked: bool,
        changed: bool,
        owner: String,
        first_reply: Option<i64>,
    }
}

fn texts(messages: Vec<Outgoing>) -> Vec<(Slot, Content)> {
    messages.into_iter().enumerate().map(|(index, message)| (Slot::Text(index), Content::Message(message))).collect()
}

impl Bridge {
    pub(super) async fn wanted(&self, delivery: &Delivery) -> Result<Wanted> {
        match (delivery.conversation.zip(delivery.position), delivery.notice, &delivery.note) {
            (Some((conversation, position)), ..) => self.copy(delivery, conversation, position).await,
            (_, Some(notice), _) => self.mention(delivery, notice).await,
            (.., note) => Ok(Wanted::Exactly(texts(self.parts(note.as_deref().unwrap_or_default(), None)))),
        }
    }

    pub(super) async fn address(&self, path: &str) -> Result<String> {
        Ok(self.turns.hub.site.address().await? + path)
    }

    /// The last one links to `url`.
    pub(super) fn parts(&self, markdown: &str, url: Option<String>) -> Vec<Outgoing> {
        let mut parts: Vec<Outgoing> = self.service.split(markdown).into_iter().map(Outgoing::from).collect();
        if let Some(last) = parts.last_mut() {
            last.link = url.map(|url| Link { label: self.gateway.words().open_on_web.into(), url });
        }
        parts
    }

    /// Like the notice itself, it holds nothing of what was said.
    async fn mention(&self, delivery: &Delivery, notice: Id) -> Result<Wanted> {
        let text = format!(
            "SELECT n.conversation, n.position, n.annotation, n.actor_name, n.actor_guest,
                (SELECT title FROM conversations WHERE id = n.conversation), p.person FROM notices n CROSS JOIN gateway_people p
             WHERE n.id = $1 AND p.account = n.user_id AND p.gateway = $2 AND p.channel = $3 AND p.mentions
             AND NOT (SELECT disabled FROM users WHERE id = n.user_id) AND {}",
            collaborates("n.conversation", "n.user_id", "$4")
        );
        let found: Option<Mention> =
            sql!(text, notice, self.gateway.id, &delivery.channel, clock::now()).optional(self.db()).await?;
        let Some(Mention { conversation, position, annotation, actor, guest, title, .. }) =
            found.filter(|it| policy::of_person(&self.gateway.fields, &it.person, true) == Admission::Allowed)
        else {
            return Ok(Wanted::AsItIs);
        };
        let (words, mut path) = (self.gateway.words(), paths::message(&conversation.to_string(), position));
        if annotation != Id(0) {
            path += &format!("?annotation={annotation}");
        }
        let text = format!("**{}** {} **{}**", self.name(&actor, guest), words.mentioned_you, escape(&title));
        Ok(Wanted::Exactly(texts(self.parts(&text, Some(self.address(&path).await?)))))
    }

    fn name(&self, name: &str, guest: bool) -> String {
        escape(&format!("{name}{}", if guest { self.gateway.words().guest } else { "" }))
    }

    async fn copy(&self, delivery: &Delivery, conversation: Id, position: i64) -> Result<Wanted> {
        const CHAT: &str = "SELECT g.person, g.account IS NOT NULL, m.deleted OR m.edited_at IS NOT NULL,
                (SELECT name FROM users WHERE id = (SELECT user_id FROM members WHERE conversation = $1 AND role = 'owner')),
                (SELECT position FROM messages WHERE conversation = $1 AND author_type = 'agent' ORDER BY reply_to, position LIMIT 1)
            FROM gateway_chats g CROSS JOIN messages m WHERE g.conversation = $1 AND m.conversation = $1 AND m.position = $2
            AND (SELECT trashed_at IS NULL FROM conversations WHERE id = $1)";
        let (hub, fields, gone) = (&self.turns.hub, &self.gateway.fields, Wanted::Exactly(Vec::new()));
        let chat = sql!(CHAT, conversation, position).optional(self.db()).await?;
        let Some(Whereabouts { person, linked, changed, owner, first_reply }) = chat else {
            return Ok(gone);
        };
        let is_allowed = policy::of_channel(fields, &delivery.channel, delivery.direct) == Admission::Allowed
            && person.is_none_or(|person| policy::of_person(fields, &person, linked) == Admission::Allowed);
        // Those who may get nothing new must still lose a wording that was taken back.
        let Some(audience) = Audience::on_service(&hub.site, conversation).await?.filter(|_| is_allowed) else {
            return Ok(if changed { gone } else { Wanted::AsItIs });
        };
        let mut message = audience.one(&hub.site, position).await?;
        if message.deleted {
            return Ok(gone);
        }
        if let Some(live) = hub.live(conversation) {
            live.overlay(&mut message);
        }
        let is_watched = delivery.direct && !linked && first_reply == Some(position);
        let warning = is_watched.then(|| self.gateway.words().watched.replacen("{}", &owner, 1));
        let url = self.address(&paths::message(&conversation.to_string(), position)).await?;
        let mut contents = self.contents(&message, &url, warning);
        contents.extend(self.requests(conversation, &message, &url).await?);
        let is_growing = message.status == Status::Streaming && !message.is_waiting();
        Ok(if is_growing { Wanted::Growing(contents) } else { Wanted::Exactly(contents) })
    }

    fn contents(&self, message: &Message, url: &str, warning: Option<String>) -> Vec<(Slot, Content)> {
        let (words, streaming) = (self.gateway.words(), message.status == Status::Streaming);
        let fits = |file: &&Attachment| (1..=self.service.upload_limit()).contains(&(file.size as u64));
        let is_cut = message.content.len() > MOST_BYTES || !message.attachments.iter().all(|file| fits(&file));
        let mut text = message.content[..message.content.floor_char_boundary(MOST_BYTES)].to_owned();
        if !message.is_reply() {
            let quote = message.quote.iter().filter(|quote| !quote.text.is_empty());
            let quote: String =
                quote.map(|quote| format!("> {}\n\n", escape(&input::shortened(&quote.text, 200)))).collect();
            text = format!(
                "**{}** · {}\n\n{quote}{text}",
                self.name(&message.author.name, message.author.guest),
                words.on_web
            );
        } else if !streaming && let Some(error) = &message.last_error {
            // It leads, because the text may have broken off inside a block of code.
            text = format!("⚠ {}\n\n{text}", escape(error));
        }
        let notes = [self.activity(message), is_cut.then(|| words.rest_on_web.to_owned()), warning];
        if text.trim().is_empty() {
            if notes[0].is_none() && streaming {
                return Vec::new();
            }
            text = "…".to_owned();
        }
        let mut parts = self.parts(&text, (message.is_reply() || is_cut).then(|| url.to_owned()));
        if let Some(last) = parts.last_mut() {
            let note = notes.into_iter().rev().flatten().collect::<Vec<_>>().join(" · ");
            (last.note, last.streaming) = (input::filled(note), streaming);
        }
        let files = message.attachments.iter().filter(fits).filter(|_| !streaming);
        texts(parts)
            .into_iter()
            .chain(files.map(|file| (Slot::File(file.id.clone()), Content::File(file.clone()))))
            .collect()
    }

    /// What a reply is doing or has done, in a few words.
    fn activity(&self, reply: &Message) -> Option<String> {
        let words = self.gateway.words();
        let name = |call: &ToolUse| match &call.request {
            Some(request) => request.connection.clone(),
            None => call.name.clone(),
        };
        let mut used: Vec<String> = Vec::new();
        for name in reply.tools.iter().filter(|call| call.state == ToolState::Done).map(name) {
            used.extend((!used.contains(&name) && used.len() < MOST_TOOL_NAMES).then_some(name));
        }
        match (reply.status, reply.tools.iter().find(|call| call.state.is_open())) {
            (Status::Stopped, _) => Some(words.stopped.to_owned()),
            (_, Some(call)) if call.state == ToolState::Waiting => Some(words.waiting.to_owned()),
            (_, Some(call)) => Some(words.using.replacen("{}", &name(call), 1)),
            _ if !used.is_empty() => Some(words.used.replacen("{}", &used.join(", "), 1)),
            (Status::Streaming, _) if reply.content.is_empty() && !reply.reasoning.is_empty() => {
                Some(words.thinking.to_owned())
            }
            _ => None,
        }
    }
}
