//! Reads a search's parameters into the conversations that it covers and the filter on their texts.

use std::sync::Arc;

use cothread_app::wire::{HitKind, SearchMode};
use cothread_search::{Filter, Scope};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::Offset;
use serde::Deserialize;
use serde::de::IntoDeserializer;
use utoipa::IntoParams;

use super::Search;
use super::sources::indexed_kind;
use crate::clock::DAY;
use crate::conversations::tags;
use crate::id::Id;
use crate::input;
use crate::problem::{Problem, Result};
use crate::viewer::{Caller, Viewer};

const MAX_AUTHOR_CHARS: usize = 100;

/// A filter that is empty does nothing.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Searching {
    /// Words, a question, or a "quoted phrase".
    pub q: String,
    /// Search this conversation alone.
    conversation: Option<String>,
    /// Search the conversations that have this tag.
    tag: Option<String>,
    /// `true` for archived conversations alone, `false` for the others alone.
    archived: Option<String>,
    /// A name, or any words of it.
    author: Option<String>,
    /// Any of `human`, `agent`, `summary`, `title`, `annotation`, `notes`, `file` and `tool`, with commas between.
    kind: Option<String>,
    /// From this day in UTC (`2026-03-05`), or this RFC 3339 time.
    since: Option<String>,
    /// Through this day, or up to this time.
    until: Option<String>,
    /// 20 by default, up to 200.
    #[param(minimum = 1, maximum = 200)]
    pub limit: Option<i64>,
    #[serde(default)]
    #[param(inline)]
    pub mode: SearchMode,
}

fn given(parameter: &Option<String>) -> Option<&str> {
    parameter.as_deref().map(str::trim).filter(|value| !value.is_empty())
}

fn bad(detail: String) -> Problem {
    Problem::invalid("bad_request", detail)
}

impl Searching {
    pub fn filter(&self) -> Result<Filter> {
        let kind = |name: &str| {
            let kind = HitKind::deserialize(name.trim().into_deserializer());
            kind.map(indexed_kind).map_err(|error: serde::de::value::Error| bad(format!("`kind` has an {error}.")))
        };
        let since = given(&self.since).map(|text| instant("since", text, 0)).transpose()?;
        let until = given(&self.until).map(|text| instant("until", text, DAY.as_millis() as i64)).transpose()?;
        let times = since.or(until).map(|_| since.unwrap_or(i64::MIN)..until.unwrap_or(i64::MAX));
        if times.as_ref().is_some_and(|times| times.is_empty()) {
            return Err(bad("`since` must be before `until`.".into()));
        }
        Ok(Filter {
            author: given(&self.author).map(|name| input::label("author", name, MAX_AUTHOR_CHARS)).transpose()?,
            kinds: given(&self.kind).into_iter().flat_map(|names| names.split(',')).map(kind).collect::<Result<_>>()?,
            times,
            before: None,
        })
    }
}

/// A plain date stands for the time `into_day` after its start.
fn instant(parameter: &str, text: &str, into_day: i64) -> Result<i64> {
    let day = || {
        let date = Date::strptime("%Y-%m-%d", text)?;
        Offset::UTC.to_timestamp(date.to_datetime(Time::MIN)).map(|start| start.as_millisecond() + into_day)
    };
    let time = text.parse().map(Timestamp::as_millisecond).or_else(|_| day());
    time.map_err(|_| bad(format!("`{parameter}` must be a date such as 2026-03-05, or an RFC 3339 time.")))
}

impl Search {
    pub(super) async fn scope(&self, caller: &Caller, asked: &Searching) -> Result<Arc<Scope>> {
        let db = &self.hub.site.db;
        let tag = given(&asked.tag).map(tags::folded).filter(|tag| !tag.is_empty());
        let archived = given(&asked.archived).map(str::parse).transpose();
        let archived = archived.map_err(|_| bad("`archived` must be true or false.".into()))?;
        let only = match &asked.conversation {
            Some(id) => Some(Viewer::find(db, &caller.token_hash, id.parse()?).await?.collaborator()?.conversation()),
            None => None,
        };
        if tag.is_some() || archived.is_some() {
            let readable = caller.readable_conversations(db, tag.as_deref(), archived).await?.into_iter();
            return Ok(Arc::new(readable.filter(|id| only.is_none_or(|only| only == *id)).map(|id| id.0).collect()));
        }
        match only {
            Some(conversation) => Ok(self.scope_of(conversation)),
            None => self.whole_scope(caller).await,
        }
    }

    pub(super) async fn whole_scope(&self, caller: &Caller) -> Result<Arc<Scope>> {
        let load = async {
            let readable = caller.readable_conversations(&self.hub.site.db, None, None).await?;
            Ok(Arc::new(readable.into_iter().map(|id| id.0).collect()))
        };
        self.scopes.get_or_insert_async(&(caller.id, Some(caller.reach)), load).await
    }

    pub(super) fn scope_of(&self, conversation: Id) -> Arc<Scope> {
        self.scopes.get(&(conversation, None)).unwrap_or_else(|| {
            let scope = Arc::new(Scope::from_iter([conversation.0]));
            self.scopes.insert((conversation, None), scope.clone());
            scope
        })
    }
}
