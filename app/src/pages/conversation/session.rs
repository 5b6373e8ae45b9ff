//! One open conversation: feeds events to the reducer, and tells only the views that each change concerns.

use std::collections::HashMap;

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Overlay;
use super::enclosures::Enclosures;
use super::memory::Remembering;
use super::outbox::{self, Outgoing};
use super::panel::Tab;
use super::requests;
use super::review::Review;
use super::together::Together;
use crate::boot::my_id;
use crate::browser::stream::{self, News};
use crate::pages::composer::Composer;
use crate::pages::mentions::Circle;
use crate::pages::status_bar::Equipped;
use crate::pages::workspace::Workspace;
use crate::transcript::{Applied, Slot, Thread, Transcript};
use crate::widgets::set_if_changed;
use crate::wire::{
    Annotation, Conversation, ConversationFields, Event, List, Member, Message, MessagePage, Progress, Role, Status,
};
use crate::{api, browser, paths};

#[derive(Clone, Copy)]
pub struct Session {
    pub workspace: Workspace,
    pub composer: Composer,
    pub enclosures: Enclosures,
    pub review: Review,
    pub together: Together,
    pub memory: Remembering,
    pub equipped: Equipped,
    pub conversation: RwSignal<Conversation>,
    /// The owner has made it read-only.
    pub locked: Memo<bool>,
    pub panel: RwSignal<Option<Tab>>,
    pub members: RwSignal<Vec<Member>>,
    /// Why the conversation can no longer be read.
    pub lost: RwSignal<Option<api::Error>>,
    /// The message that the address names.
    pub target: Memo<Option<i64>>,
    pub layout: Memo<Vec<Slot>>,
    pub queue: Memo<Vec<i64>>,
    pub streaming: Memo<Option<i64>>,
    /// A replaced reply that this reader is looking at.
    pub peek: RwSignal<Option<i64>>,
    /// The text of each open editor, which outlives its row being drawn anew.
    pub rewordings: StoredValue<HashMap<i64, String>>,
    /// Rises when the transcript starts again, which outdates pages that are on their way.
    pub reloads: StoredValue<u32>,
    pub overlay: RwSignal<Option<Overlay>>,
    pub outbox: RwSignal<Vec<Outgoing>>,
    pub model_download: RwSignal<Option<Progress>>,
    /// The newest message that arrived in a side thread, and whether this reader wrote it.
    pub in_thread: RwSignal<Option<(i64, bool)>>,
    /// The first message that was new to the reader when they opened it.
    pub first_unread: Option<i64>,
    /// How far they had read before the last run of messages that they missed.
    pub left_off: StoredValue<Option<i64>>,
    pub away_from_end: RwSignal<bool>,
    pub announcement: RwSignal<String>,
    transcript: StoredValue<Transcript>,
    /// Any message changed other than by streaming text.
    reshaped: Trigger,
    /// For each drawn message: any change but streaming text, and any change at all.
    watchers: StoredValue<HashMap<i64, (ArcTrigger, ArcTrigger)>>,
    reconnect: Trigger,
    /// Only the answer to the latest request for the details counts.
    refreshes: StoredValue<u32>,
}

pub fn page_path(conversation: &str, around: Option<i64>) -> String {
    let around = around.map(|position| format!("&around={position}")).unwrap_or_default();
    format!("{conversation}/messages?html=true&annotations=true{around}")
}

impl Session {
    pub fn new(
        conversation: Conversation,
        members: Vec<Member>,
        page: MessagePage,
        address: Memo<(String, Option<i64>)>,
    ) -> Self {
        let is_new = |message: &&Message| message.position > conversation.read_position && !message.is_by(&my_id());
        let first_unread = match page.items.iter().filter(|message| !message.replaced).find(is_new) {
            _ if conversation.unread == 0 || conversation.read_position == 0 => None,
            Some(first) if first.position > page.items[0].position => Some(first.position),
            _ => Some(conversation.read_position + 1),
        };
        let (transcript, reshaped, review) =
            (StoredValue::new(Transcript::new(page)), Trigger::new(), Review::default());
        let (id, composer) = (conversation.id.clone(), Composer::new(&conversation.id));
        let left_off = StoredValue::new((conversation.unread > 0).then_some(conversation.read_position));
        let conversation = RwSignal::new(conversation);
        let target = Memo::new(move |_| address.with(|(open, position)| position.filter(|_| *open == id)));
        let peek = RwSignal::new(target.get_untracked());
        fn derived<T: PartialEq + Send + Sync + 'static>(
            (transcript, reshaped): (StoredValue<Transcript>, Trigger),
            read: impl Fn(&Transcript) -> T + Send + Sync + 'static,
        ) -> Memo<T> {
            Memo::new(move |_| (reshaped.track(), transcript.with_value(&read)).1)
        }
        Self {
            workspace: Workspace::get(),
            composer,
            enclosures: Enclosures::default(),
            review,
            together: Together::new(),
            conversation,
            locked: Memo::new(move |_| conversation.read().locked),
            panel: RwSignal::default(),
            members: RwSignal::new(members),
            lost: RwSignal::default(),
            target,
            layout: derived((transcript, reshaped), move |transcript| match review.only.get() {
                Some(only) => (review.annotated.track(), transcript.only(only)).1,
                None => transcript.layout(peek.get()),
            }),
            queue: derived((transcript, reshaped), Transcript::queue),
            streaming: derived((transcript, reshaped), Transcript::streaming),
            peek,
            rewordings: StoredValue::default(),
            reloads: StoredValue::default(),
            overlay: RwSignal::default(),
            outbox: RwSignal::default(),
            model_download: RwSignal::default(),
            in_thread: RwSignal::default(),
            first_unread,
            left_off,
            memory: Remembering::default(),
            equipped: Equipped::default(),
            away_from_end: RwSignal::default(),
            announcement: RwSignal::default(),
            transcript,
            reshaped,
            watchers: StoredValue::default(),
            reconnect: Trigger::new(),
            refreshes: StoredValue::default(),
        }
    }

    /// Whether the reader has left this conversation, after which nothing here may be read.
    pub fn is_closed(self) -> bool {
        self.conversation.is_disposed()
    }

    pub fn id(self) -> String {
        self.conversation.read_untracked().id.clone()
    }

    pub fn is_owner(self) -> bool {
        self.conversation.read_untracked().role == Role::Owner
    }

    pub fn circle(self) -> Circle {
        Circle {
            members: self.members,
            workspace: Signal::derive(move || self.conversation.read().workspace),
            agents: None,
        }
    }

    pub fn path(self, rest: &str) -> String {
        format!("/conversations/{}/{rest}", self.id())
    }

    /// Asks the server for a change. Its result comes back as an event, like anyone else's.
    pub fn act(self, rest: &str) {
        self.workspace.actions.run(api::act(self.path(rest)));
    }

    /// The same, for the conversation's own settings.
    pub fn change(self, fields: ConversationFields) {
        let path = format!("/conversations/{}", self.id());
        self.workspace.actions.run(async move { api::patch::<Conversation>(&path, &fields).await.map(drop) });
    }

    /// Reads the transcript, and runs the calling view again when it is reshaped.
    pub fn with_transcript<T>(self, read: impl FnOnce(&Transcript) -> T) -> T {
        self.reshaped.track();
        self.transcript.with_value(read)
    }

    /// Reads a message, and runs the calling view again when anything but its streaming text changes.
    pub fn with_message<T>(self, position: i64, read: impl FnOnce(&Message) -> T) -> Option<T> {
        self.watcher(position)?.0.track();
        self.transcript.with_value(|transcript| transcript.get(position).map(read))
    }

    /// Like [`Self::with_message`], but also for streaming text.
    pub fn with_text<T>(self, position: i64, read: impl FnOnce(&Message) -> T) -> Option<T> {
        self.watcher(position)?.1.track();
        self.transcript.with_value(|transcript| transcript.get(position).map(read))
    }

    fn watcher(self, position: i64) -> Option<(ArcTrigger, ArcTrigger)> {
        self.watchers.try_update_value(|watchers| watchers.entry(position).or_default().clone())
    }

    /// Reads a message's threads, and runs the calling view again when they change.
    pub fn with_threads<T>(self, position: i64, read: impl FnOnce(Vec<Thread<'_>>) -> T) -> Option<T> {
        self.review.watch(position);
        self.transcript.try_with_value(|transcript| read(transcript.threads(position..=position)))
    }

    pub fn extend(self, mut page: MessagePage) {
        self.remember(std::mem::take(&mut page.annotations));
        self.transcript.update_value(|transcript| transcript.extend(page));
        self.reshaped.notify();
    }

    pub fn remember(self, annotations: Vec<Annotation>) {
        let positions: Vec<i64> = annotations.iter().map(|annotation| annotation.position).collect();
        if self.transcript.try_update_value(|transcript| transcript.remember(annotations)).is_some() {
            self.review.changed(&positions);
        }
    }

    /// Loads a message outside the window together with its annotations, when an event has brought only one of the two.
    fn complete(self, position: i64) {
        let page = api::get(&self.path(&format!("messages?html=true&annotations=true&limit=1&around={position}")));
        spawn_local(
            async move { page.await.into_iter().filter(|_| !self.is_closed()).for_each(|page| self.extend(page)) },
        );
    }

    /// Starts again from the newest page, or the one around a message.
    pub async fn reload(self, around: Option<i64>) -> api::Result<()> {
        let page = api::get(&page_path(&format!("/conversations/{}", self.id()), around)).await?;
        if self.transcript.try_set_value(Transcript::new(page)).is_none() {
            self.reloads.update_value(|reloads| *reloads += 1);
            self.watchers.read_value().values().for_each(|(state, text)| (state.notify(), text.notify()).1);
            self.reshaped.notify();
            self.review.reloaded();
            self.reconnect.notify();
            outbox::forget_arrived(self);
        }
        Ok(())
    }

    /// Follows the conversation's events for as long as the calling owner lives.
    pub fn follow(self) {
        Effect::new(move || untrack(|| outbox::resume(self)));
        self.together.start(self);
        Effect::new(move || {
            self.reconnect.track();
            let url = move |once| {
                let cursor = self.transcript.try_with_value(Transcript::cursor)?;
                Some(format!(
                    "{}{}?after={cursor}&within=1000&html=true&sidebar=true&once={once}",
                    api::BASE,
                    self.path("events")
                ))
            };
            stream::follow(url, move |news| untrack(|| self.hear(news)));
        });
    }

    fn hear(self, news: News) {
        if self.is_closed() {
            return;
        }
        self.workspace.hear(&news);
        let (id, event) = match news {
            News::Event(id, event) => (id, event),
            // A stream can't say why it broke, so ask.
            News::Broken(_) => return self.refresh_details(),
        };
        self.together.hear(self, &event);
        self.memory.hear(&event);
        match &event {
            Event::Message(message) => self.note_arrival(message),
            Event::Loading(progress) => self.model_download.set(Some(*progress)),
            Event::Done(_) => self.model_download.set(None),
            Event::Conversation(_) => {
                self.workspace.sidebar_stale.notify();
                self.equipped.stale.notify();
                self.refresh_details();
            }
            Event::Reset {} => self.workspace.actions.run(self.reload(None)),
            Event::Ready {} => outbox::hurry(self),
            Event::Text(_)
            | Event::ToolStart(_)
            | Event::ToolResult(_)
            | Event::Annotation(_)
            | Event::Memory {}
            | Event::Presence(_)
            | Event::Written(_)
            | Event::Reasoning(_)
            | Event::Sidebar {}
            | Event::Model {}
            | Event::Import(_)
            | Event::Ping {} => {}
        }
        match self.transcript.try_update_value(|transcript| transcript.apply(id, event)) {
            Some(Applied::Text(position)) => self.watcher(position).iter().for_each(|(_, text)| text.notify()),
            Some(Applied::Message(position)) => {
                self.watcher(position).iter().for_each(|(state, text)| (state.notify(), text.notify()).1);
                self.reshaped.notify();
                outbox::forget_arrived(self);
            }
            Some(Applied::Gap) => self.reconnect.notify(),
            Some(Applied::Annotation(position)) => {
                self.review.changed(&[position]);
                if self.review.only.get().is_some() && self.with_message(position, |_| ()).is_none() {
                    self.complete(position);
                }
            }
            Some(Applied::Nothing) | None => {}
        }
    }

    fn note_arrival(self, message: &Message) {
        let known = self.transcript.with_value(|transcript| transcript.get(message.position).map(|known| known.status));
        let (mine, is_new) =
            (message.is_by(&my_id()), message.position > self.with_transcript(Transcript::last_position));
        if known.is_none() && !is_new {
            self.complete(message.position);
        }
        if is_new && !message.is_reply() && message.reply_to.is_some() {
            self.in_thread.set(Some((message.position, mine)));
        }
        if let Some((_, request)) = requests::open(message).first() {
            self.announcement.set(requests::title(request));
        }
        if (is_new || known == Some(Status::Streaming)) && message.status != Status::Streaming && !mine {
            let start: String = message.content.chars().take(300).collect();
            self.announcement.set(format!("{}: {start}", message.author.name));
        }
    }

    fn refresh_details(self) {
        let conversation = api::get::<Conversation>(&format!("/conversations/{}", self.id()));
        let members = api::get::<List<Member>>(&self.path("members"));
        let round = self.refreshes.try_update_value(|refreshes| (*refreshes += 1, *refreshes).1);
        spawn_local(async move {
            let details = futures::future::try_join(conversation, members).await;
            match details {
                _ if self.refreshes.try_get_value() != round => {}
                Ok((conversation, members)) => {
                    set_if_changed(self.conversation, conversation);
                    set_if_changed(self.members, members.items);
                }
                // They are a visitor now, whose page is another one.
                Err(error) if error.status == 403 => browser::load(&paths::conversation(&self.id())),
                Err(error) if error.status == 404 => {
                    self.workspace.set_offline(false);
                    self.lost.set(Some(api::Error { code: "access_ended".into(), ..error }));
                }
                Err(_) => {}
            }
        });
    }
}
