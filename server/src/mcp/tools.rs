//! The tools. The comments on their arguments are what agents read.

use std::sync::Arc;

use axum::Router;
use axum::http::request::Parts;
use cothread_app::wire::{
    Annotation, Conversation, ConversationPage, Draft, Message, MessagePage, NewAnnotation, NewConversation, Outline,
    SearchResults,
};
use rmcp::handler::server::common::Extension;
use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::schemars::{self, JsonSchema};
use rmcp::{Json, tool, tool_router};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::api::{Api, Outcome, place};
use super::views;
use crate::id::Id;
use crate::site::Site;

/// The characters of text that one `read` gives, shared among its messages.
const READ_CHARS: usize = 40_000;
const MOST_READ: usize = 100;

type Answer = Outcome<Json<Map<String, Value>>>;

fn answer(value: Value) -> Answer {
    serde_json::from_value(value).map(Json).map_err(|error| error.to_string())
}

#[derive(Clone)]
pub struct Tools {
    api: Router,
    site: Site,
    pub router: Arc<ToolRouter<Self>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    /// Words, a question, or a "quoted phrase", in English or Chinese.
    #[serde(rename(serialize = "q"))]
    query: String,
    /// Search only this conversation: its id or a link to it.
    conversation: Option<String>,
    /// Search only conversations with this tag.
    tag: Option<String>,
    /// Only what this person wrote.
    author: Option<String>,
    /// From this day on, such as 2026-03-05.
    since: Option<String>,
    /// Through this day.
    until: Option<String>,
    /// 10 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Listing {
    /// Only those with this tag.
    tag: Option<String>,
    /// The `next` of the previous page.
    before: Option<String>,
    /// 20 by default.
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reading {
    /// Its id, or a link to it or to one of its messages.
    conversation: String,
    /// The message to read around. Without one, the newest are read.
    position: Option<i64>,
    /// How many messages: 10 by default, up to 100. The fewer, the more of each long one is given.
    limit: Option<usize>,
    /// With `limit` 1: the character of a long message to start from.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Outlining {
    /// Its id, or a link to it.
    conversation: String,
    /// The `next` of the previous page, for earlier stages.
    before: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Posting {
    /// Its id, or a link to it. Without one, a new private conversation is started.
    conversation: Option<String>,
    /// Markdown. `@Name` tells that person.
    content: String,
    /// Whether the conversation's model should answer. By default the message only speaks to people.
    ask: Option<bool>,
    /// The position of a message to answer in a side thread.
    reply_to: Option<i64>,
    /// Any unique string. With it, posting to a conversation again after a lost answer makes no second message.
    client_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Annotating {
    /// Its id, or a link to it or to the message.
    conversation: String,
    /// The message, unless the link names it.
    position: Option<i64>,
    /// Markdown. `@Name` tells that person.
    content: String,
    /// The exact passage of the message that this is about.
    quote: Option<String>,
    /// The id of an annotation whose thread this continues.
    reply_to: Option<String>,
}

#[tool_router]
impl Tools {
    pub fn new(site: Site, api: Router) -> Self {
        Self { api, site, router: Arc::new(Self::tool_router()) }
    }

    fn api(&self, request: &Parts) -> Api {
        Api::new(&self.api, &self.site, request)
    }

    /// Search the team's conversations, annotations and notes, by word and by meaning.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn search(&self, Extension(request): Extension<Parts>, Parameters(mut search): Parameters<Search>) -> Answer {
        search.limit.get_or_insert(10);
        search.conversation =
            search.conversation.map(|given| place(&given).map(|(id, _)| id.to_string())).transpose()?;
        let found: SearchResults = self.api(&request).get("/search", search).await?;
        let hits = found.items.into_iter().map(|hit| {
            json!({
                "conversation": hit.conversation_id, "title": hit.title, "position": hit.position, "kind": hit.kind,
                "author": hit.author, "created_at": hit.created_at, "snippet": hit.snippet, "url": hit.url,
            })
        });
        answer(json!({"hits": hits.collect::<Vec<_>>()}))
    }

    /// List conversations, the most recently active first.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn list_conversations(
        &self,
        Extension(request): Extension<Parts>,
        Parameters(mut listing): Parameters<Listing>,
    ) -> Answer {
        listing.limit.get_or_insert(20);
        let api = self.api(&request);
        let page: ConversationPage = api.get("/conversations", listing).await?;
        let conversations = page.items.into_iter().map(|it| {
            json!({
                "url": api.link(&it.id, None), "conversation": it.id, "title": it.title, "tags": it.tags,
                "role": it.role, "last_position": it.last_position, "updated_at": it.updated_at,
            })
        });
        answer(json!({"conversations": conversations.collect::<Vec<_>>(), "next": page.next}))
    }

    /// Read the messages around one, or the newest, with their marks and annotations.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn read(&self, Extension(request): Extension<Parts>, Parameters(reading): Parameters<Reading>) -> Answer {
        let (api, (id, linked)) = (self.api(&request), place(&reading.conversation)?);
        let (around, limit) = (reading.position.or(linked), reading.limit.unwrap_or(10).clamp(1, MOST_READ));
        let (path, query) =
            (format!("/conversations/{id}"), (("around", around), ("limit", limit), ("annotations", true)));
        let page: MessagePage = api.get(&format!("{path}/messages"), query).await?;
        if let Some(position) = around.filter(|at| !(page.first_position..=page.last_position).contains(at)) {
            return Err(format!("There is no message {position}: the last is {}.", page.last_position));
        }
        let Conversation { title, .. } = api.get(&path, ()).await?;
        let (offset, most) = (reading.offset.filter(|_| limit == 1).unwrap_or(0), READ_CHARS / page.items.len().max(1));
        let messages = page.items.into_iter().map(|message| views::said(message, &page.annotations, offset, most));
        let (messages, url) = (messages.collect::<Vec<_>>(), api.link(id, around));
        answer(json!({"title": title, "url": url, "last_position": page.last_position, "messages": messages}))
    }

    /// Get a conversation's outline: its stages of 50 messages, and the new topics, decisions and corrections in each.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn outline(
        &self,
        Extension(request): Extension<Parts>,
        Parameters(outlining): Parameters<Outlining>,
    ) -> Answer {
        let path = format!("/conversations/{}/outline", place(&outlining.conversation)?.0);
        let outline: Outline = self.api(&request).get(&path, (("before", outlining.before), ("limit", 40))).await?;
        answer(json!({"stages": outline.items, "next": outline.next}))
    }

    /// Post a message under your user's name. Everyone in the conversation sees it. With `ask`, `read` gives the reply.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    async fn post(&self, Extension(request): Extension<Parts>, Parameters(posting): Parameters<Posting>) -> Answer {
        let (api, Posting { conversation, content, ask, reply_to, client_id }) = (self.api(&request), posting);
        let id = match conversation {
            Some(given) => place(&given)?.0.to_string(),
            None if content.trim().is_empty() => return Err("`content` is empty.".into()),
            None if reply_to.is_some() => return Err("`reply_to` needs a `conversation`.".into()),
            None => api.post::<Conversation>("/conversations", NewConversation::default()).await?.id,
        };
        let client_id = client_id.unwrap_or_else(|| Id::random().to_string());
        let draft = Draft { client_id, content, ask: ask == Some(true), reply_to, ..Default::default() };
        let Message { position, .. } = api.post(&format!("/conversations/{id}/messages"), draft).await?;
        answer(json!({"url": api.link(&id, Some(position)), "conversation": id, "position": position}))
    }

    /// Comment on a message or a passage of it, as in a code review. People see it; the conversation's model doesn't.
    #[tool(annotations(read_only_hint = false, destructive_hint = false, open_world_hint = false))]
    async fn annotate(
        &self,
        Extension(request): Extension<Parts>,
        Parameters(annotating): Parameters<Annotating>,
    ) -> Answer {
        let Annotating { conversation, position, content, quote, reply_to } = annotating;
        let (api, (id, linked)) = (self.api(&request), place(&conversation)?);
        let position = position.or(linked).ok_or("Give the message's `position`.")?;
        let new = NewAnnotation { content, quote, reply_to, ..Default::default() };
        let made: Annotation = api.post(&format!("/conversations/{id}/messages/{position}/annotations"), new).await?;
        answer(json!({"id": made.id, "position": position, "url": api.link(id, Some(position))}))
    }
}
