//! This node's open streams, by conversation and by person.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use bytes::Bytes;
use cothread_app::wire::Event;
use parking_lot::Mutex;
use tokio::sync::{mpsc, watch};

use super::topic::{Frame, Topic};
use super::{LiveReply, events};
use crate::db::{args, for_rows};
use crate::id::Id;
use crate::problem::Result;
use crate::site::{Site, state_with_site};
use crate::viewer::{Audience, Caller};

#[derive(Clone)]
pub struct Hub(Arc<Streams>);
state_with_site!(Hub, |hub| hub.site);

pub struct Streams {
    pub site: Site,
    channels: Mutex<HashMap<Id, Channel>>,
    people: Mutex<HashMap<Id, Vec<Listener>>>,
    /// Conversations that changed since the last round of upkeep.
    active: Mutex<HashSet<Id>>,
    any_change: watch::Sender<()>,
    closing: AtomicBool,
}

#[derive(Default)]
struct Channel {
    live: Option<Arc<LiveReply>>,
    topics: Vec<Arc<Topic>>,
}

/// Weak, so that a stream still sees its mailbox close when its topic drops it.
struct Listener {
    mailbox: mpsc::WeakSender<Frame>,
    sidebar: bool,
    has_account: bool,
}

impl Listener {
    fn is_open(&self) -> bool {
        self.mailbox.upgrade().is_some_and(|mailbox| !mailbox.is_closed())
    }

    fn send(&self, frame: Frame) {
        // A full mailbox makes its stream rejoin, which has the same effect.
        let _ = self.mailbox.upgrade().map(|mailbox| mailbox.try_send(frame));
    }
}

impl Deref for Hub {
    type Target = Streams;

    fn deref(&self) -> &Streams {
        &self.0
    }
}

impl Hub {
    pub fn start(site: Site) -> Self {
        let (channels, people, active, any_change, closing) = Default::default();
        let hub = Self(Arc::new(Streams { site, channels, people, active, any_change, closing }));
        tokio::spawn(hub.clone().keep_up());
        hub
    }

    pub(super) fn changed(&self, conversations: impl IntoIterator<Item = Id>) {
        let channels = self.channels.lock();
        for conversation in conversations {
            channels
                .get(&conversation)
                .iter()
                .flat_map(|channel| &channel.topics)
                .for_each(|topic| topic.feed_changed());
            self.active.lock().insert(conversation);
            self.any_change.send_replace(());
        }
    }

    /// Wakes when this node changes any conversation.
    pub fn any_change(&self) -> watch::Receiver<()> {
        self.any_change.subscribe()
    }

    pub fn live(&self, conversation: Id) -> Option<Arc<LiveReply>> {
        self.channels.lock().get(&conversation)?.live.clone()
    }

    /// Visitors get finished messages only, because a secret can straddle two deltas.
    pub fn live_for(&self, audience: Audience) -> Option<Arc<LiveReply>> {
        self.live(audience.conversation()).filter(|_| audience.excerpt().is_none())
    }

    /// Sends collaborators' streams an event that is not in the feed. One that may have missed any gets `ready` again.
    pub fn pass(&self, conversation: Id, event: &Event) {
        let (bytes, channels) = (events::encode(None, event), self.channels.lock());
        let topics = channels.get(&conversation).into_iter().flat_map(|channel| &channel.topics);
        topics.filter(|topic| topic.audience.excerpt().is_none()).for_each(|topic| topic.pass(&bytes));
    }

    pub fn go_live(&self, conversation: Id, reply: Arc<LiveReply>) {
        self.channels.lock().entry(conversation).or_default().live = Some(reply);
    }

    pub fn end_live(&self, conversation: Id, reply: &Arc<LiveReply>) {
        self.change_channel(conversation, |channel| channel.live.take_if(|live| Arc::ptr_eq(live, reply)));
    }

    pub fn text_grew(&self, conversation: Id) {
        self.channels
            .lock()
            .get(&conversation)
            .iter()
            .flat_map(|channel| &channel.topics)
            .for_each(|topic| topic.text_grew());
    }

    /// Waits until the live reply's text is in every reader's mailbox, so that its ending follows it.
    pub async fn settle(&self, conversation: Id) {
        let topics = |channel: &Channel| channel.topics.iter().map(|topic| topic.settle()).collect::<Vec<_>>();
        let settled = self.channels.lock().get(&conversation).map(topics);
        futures::future::join_all(settled.unwrap_or_default()).await;
    }

    /// See [`Topic::join`]. A new topic starts at `cursor`.
    pub(super) fn join(&self, audience: Audience, cursor: i64, reader: mpsc::Sender<Frame>) -> (i64, Bytes) {
        self.change_channel(audience.conversation(), |channel| {
            let known = channel.topics.iter().position(|topic| topic.audience == audience);
            let index = known.unwrap_or_else(|| {
                channel.topics.push(Topic::start(self, audience, cursor));
                channel.topics.len() - 1
            });
            channel.topics[index].join(reader, channel.live.as_deref().filter(|_| audience.excerpt().is_none()))
        })
    }

    /// Removes the topic if nobody reads it.
    pub(super) fn retire(&self, topic: &Arc<Topic>) -> bool {
        self.change_channel(topic.audience.conversation(), |channel| {
            let unread = topic.end_if_unread();
            channel.topics.retain(|other| !(unread && Arc::ptr_eq(other, topic)));
            unread
        })
    }

    fn change_channel<T>(&self, conversation: Id, change: impl FnOnce(&mut Channel) -> T) -> T {
        let mut channels = self.channels.lock();
        let channel = channels.entry(conversation).or_default();
        let result = change(channel);
        if channel.live.is_none() && channel.topics.is_empty() {
            channels.remove(&conversation);
        }
        result
    }

    /// `holder` is the caller, else the link that the stream came by.
    pub(super) fn listen(&self, holder: Id, caller: Option<&Caller>, mailbox: &mpsc::Sender<Frame>, sidebar: bool) {
        let (sidebar, has_account) = (sidebar && caller.is_some(), caller.is_some_and(|caller| !caller.guest));
        self.people.lock().entry(holder).or_default().push(Listener {
            mailbox: mailbox.downgrade(),
            sidebar,
            has_account,
        });
    }

    pub(super) fn open_streams(&self, user: Id) -> usize {
        self.people.lock().get(&user).map_or(0, Vec::len)
    }

    /// Sends an event to a person's open pages.
    pub fn tell(&self, user: Id, event: &Event) {
        let frame = Frame::Passing(events::encode(None, event));
        let people = self.people.lock();
        people.get(&user).into_iter().flatten().filter(|page| page.sidebar).for_each(|page| page.send(frame.clone()));
    }

    /// Everyone but guests.
    pub fn tell_everyone(&self, event: &Event) {
        self.accounts_online().into_iter().for_each(|user| self.tell(user, event));
    }

    pub fn accounts_online(&self) -> Vec<Id> {
        let people = self.people.lock();
        people
            .iter()
            .filter(|(_, streams)| streams.iter().any(|stream| stream.has_account))
            .map(|(id, _)| *id)
            .collect()
    }

    pub fn refresh_sidebars(&self, users: impl IntoIterator<Item = Id>) {
        users.into_iter().for_each(|user| self.tell(user, &Event::Sidebar {}));
    }

    /// Makes a person's streams prove their sign-in again.
    pub fn recheck(&self, user: Id) {
        self.people.lock().get(&user).into_iter().flatten().for_each(|stream| stream.send(Frame::Rejoin));
    }

    /// Ends every stream, for a shutdown.
    pub fn close(&self) {
        self.closing.store(true, Ordering::SeqCst);
        self.people.lock().values().flatten().for_each(|stream| stream.send(Frame::Rejoin));
    }

    pub(super) fn is_closing(&self) -> bool {
        self.closing.load(Ordering::SeqCst)
    }

    async fn keep_up(self) {
        while !self.is_closing() {
            // A failure is logged where it happens, and the next round tries again.
            let _ = self.poll_feeds().await;
            let _ = self.reorder_sidebars().await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// A wake-up can be lost, or the change made by another process: the feed is the truth.
    async fn poll_feeds(&self) -> Result<()> {
        const CONVERSATIONS: &str = "SELECT id, last_seq FROM conversations WHERE id IN ({rows})";
        const EXCERPTS: &str = "SELECT share_id, last_seq FROM excerpts WHERE share_id IN ({rows})";
        let topics: Vec<_> = self.channels.lock().values().flat_map(|channel| channel.topics.clone()).collect();
        let feed = |topic: &Topic| topic.audience.excerpt().unwrap_or(topic.audience.conversation());
        for (text, of_excerpts) in [(CONVERSATIONS, false), (EXCERPTS, true)] {
            let topics = || topics.iter().filter(|topic| topic.audience.excerpt().is_some() == of_excerpts);
            let heads = for_rows(text, topics().map(|topic| args![feed(topic)]).collect::<Vec<_>>());
            let heads: HashMap<Id, i64> = heads.all(&self.site.db).await?.into_iter().collect();
            // A feed that has gone must be read too, since failing at that is what drops its readers.
            topics().for_each(|topic| topic.check(heads.get(&feed(topic)).copied().unwrap_or(i64::MAX)));
        }
        Ok(())
    }

    /// Activity moves a conversation up its members' lists. Telling them once a second keeps that off the post's path.
    async fn reorder_sidebars(&self) -> Result<()> {
        let active = std::mem::take(&mut *self.active.lock());
        let any_page_open = {
            let mut people = self.people.lock();
            people.retain(|_, streams| {
                streams.retain(Listener::is_open);
                !streams.is_empty()
            });
            people.values().flatten().any(|stream| stream.sidebar)
        };
        if any_page_open {
            const MEMBERS: &str =
                "SELECT DISTINCT user_id FROM members WHERE conversation IN ({rows}) AND role <> 'visitor'";
            const OPEN: &str = "SELECT id FROM conversations WHERE id IN ({rows}) AND open";
            let active: Vec<_> = active.into_iter().map(|id| args![id]).collect();
            let mut people: Vec<Id> = for_rows(MEMBERS, active.clone()).all(&self.site.db).await?;
            if !for_rows(OPEN, active).all::<Id>(&self.site.db).await?.is_empty() {
                people.extend(self.accounts_online());
            }
            self.refresh_sidebars(people.into_iter().collect::<HashSet<_>>());
        }
        Ok(())
    }
}
