//! What every double keeps: people, chats, messages, deliveries and allowances.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use super::{BOT_NAME, Chat, Kind, Person, Said, Shown};

/// How long Slack and Feishu wait for an acknowledgement.
pub const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct Delivery {
    pub said: String,
    pub event: Value,
    /// Telegram's `update_id`.
    pub update: u64,
    pub state: State,
    pub repeated: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Waiting,
    Sent(Instant),
    Acknowledged,
}

/// Why a call is refused. Each service words these in its own way.
pub enum No {
    Wait(u64),
    Down,
    Token,
    Permission,
    /// A caller can't always avoid it.
    Refused(u64, String),
    /// Counts as a fault.
    Malformed(u64, String),
}

pub fn refused(code: u64, why: &str) -> No {
    No::Refused(code, why.into())
}

pub fn require(holds: bool, code: u64, why: &str) -> Result<(), No> {
    if holds { Ok(()) } else { Err(No::Malformed(code, why.into())) }
}

/// So many calls at once, and then one in so many milliseconds.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct Rate(pub u32, pub u64);

#[derive(Default)]
pub struct Books {
    kind: Option<Kind>,
    pub url: String,
    time: u64,
    pub people: Vec<Person>,
    pub chats: Vec<Chat>,
    /// The chat of every message that there has been.
    pub messages: HashMap<String, String>,
    pub shown: Vec<Shown>,
    pub old: HashSet<String>,
    pub files: HashMap<String, (String, Vec<u8>)>,
    pub faults: Vec<String>,

    pub deliveries: Vec<Delivery>,
    pub held: Option<Vec<(String, Vec<Value>)>>,
    pub connections: usize,
    /// A connection lasts while this stays the same.
    pub era: usize,
    /// Addresses of sockets, each good once.
    pub tickets: HashSet<String>,

    pub silent_era: Option<usize>,
    pub withheld: Vec<&'static str>,
    pub revoked: bool,
    pub to_limit: (usize, u64),
    pub to_fail: usize,
    pub to_lose: usize,
    pub losing: bool,
    pub limited: usize,
    pub early: usize,
    waits: HashMap<String, Instant>,
    spent: HashMap<(String, Rate), Instant>,

    next_update: u64,
    pub poller: u64,
    pub moved: HashMap<String, String>,
    pub access_token: usize,
    pub cards: HashMap<String, super::feishu::Card>,
    pub uuids: HashMap<String, Value>,
    pub webhook: Option<String>,
}

impl Books {
    pub fn new(kind: Kind, url: &str) -> Self {
        let mut books = Self { kind: Some(kind), url: url.into(), next_update: 800_000, ..Self::default() };
        books.add_person(BOT_NAME, true);
        books
    }

    /// The time in milliseconds, never the same twice.
    pub fn tick(&mut self) -> u64 {
        self.time = (SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis() as u64).max(self.time + 1);
        self.time
    }

    fn id(&self, [slack, telegram, feishu]: [String; 3]) -> String {
        match self.kind {
            Some(Kind::Slack) => slack,
            Some(Kind::Telegram) => telegram,
            _ => feishu,
        }
    }

    pub fn add_person(&mut self, name: &str, is_bot: bool) -> Person {
        let n = self.people.len();
        let id = self.id([format!("U0{n:07}"), format!("70000{n:05}"), format!("ou_{n:08}")]);
        self.people.push(Person { id, name: name.into(), is_bot });
        self.people[n].clone()
    }

    pub fn person(&self, id: &str) -> Option<&Person> {
        self.people.iter().find(|person| person.id == id)
    }

    pub fn direct(&mut self, user: &str) -> Chat {
        let id = self.id([user.replace('U', "D"), user.into(), user.replace("ou_", "oc_with")]);
        let chat = Chat { id, name: None, thread: None };
        if !self.chats.contains(&chat) {
            self.chats.push(chat.clone());
        }
        chat
    }

    pub fn add_group(&mut self, name: &str) -> Chat {
        let n = self.chats.len();
        let id = self.id([format!("C0{n:07}"), format!("-40000{n:05}"), format!("oc_{n:08}")]);
        self.chats.push(Chat { id, name: Some(name.into()), thread: None });
        self.chats[n].clone()
    }

    pub fn chat(&self, id: &str) -> Option<Chat> {
        self.chats.iter().find(|chat| chat.id == id).cloned()
    }

    pub fn add_message(&mut self, chat: &str) -> String {
        let (time, n) = (self.tick(), self.messages.len() + 1);
        let id = self.id([format!("{}.{:03}100", time / 1000, time % 1000), n.to_string(), format!("om_{n:08}")]);
        self.messages.insert(id.clone(), chat.into());
        id
    }

    pub fn holds(&self, chat: &str, message: &str) -> bool {
        self.messages.get(message).is_some_and(|held_by| held_by == chat)
    }

    pub fn add_file(&mut self, name: &str, bytes: &[u8]) -> String {
        let id = format!("F0{:07}", self.files.len());
        self.files.insert(id.clone(), (name.into(), bytes.into()));
        id
    }

    pub fn show(&mut self, chat: &str, thread: Option<&str>, look: Shown) -> String {
        let id = self.add_message(chat);
        self.shown.push(Shown { id: id.clone(), chat: chat.into(), thread: thread.map(Into::into), ..look });
        id
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.shown.iter().position(|shown| shown.id == id)
    }

    /// Tells whether it looks different.
    pub fn replace(&mut self, at: usize, look: Shown) -> bool {
        let Shown { id, chat, thread, edits, .. } = self.shown[at].clone();
        let look = Shown { id, chat, thread, edits, ..look };
        let changed = look != self.shown[at];
        self.shown[at] = Shown { edits: edits + usize::from(changed), ..look };
        changed
    }

    pub fn shown_in(&self, chat: &Chat) -> Vec<Shown> {
        let inside = |shown: &&Shown| shown.chat == chat.id && (chat.thread.is_none() || shown.thread == chat.thread);
        self.shown.iter().filter(inside).cloned().collect()
    }

    pub fn queue(&mut self, said: String, events: Vec<Value>) -> Said {
        if let Some(held) = &mut self.held {
            held.push((said.clone(), events));
            return Said(said);
        }
        for event in events {
            self.next_update += 1;
            let (said, update) = (said.clone(), self.next_update);
            self.deliveries.push(Delivery { said, event, update, state: State::Waiting, repeated: false });
        }
        Said(said)
    }

    /// The next delivery that is new or overdue, with its place in the list.
    pub fn take_due(&mut self) -> Option<(usize, Value)> {
        let at = self.deliveries.iter().position(|delivery| match delivery.state {
            State::Waiting => true,
            State::Sent(at) => at.elapsed() > PATIENCE,
            State::Acknowledged => false,
        })?;
        self.deliveries[at].state = State::Sent(Instant::now());
        Some((at, self.deliveries[at].event.clone()))
    }

    pub fn is_acknowledged(&self, said: &Said) -> bool {
        self.deliveries.iter().all(|delivery| delivery.said != said.0 || delivery.state == State::Acknowledged)
    }

    /// Lets a write to a chat through, if the allowance of `scope` has room for it.
    pub fn admit(&mut self, chat: &str, scope: &str, rate: Rate) -> Result<(), No> {
        let now = Instant::now();
        let take = |count: &mut usize| count.checked_sub(1).map(|left| *count = left).is_some();
        let each = Duration::from_millis(rate.1);
        let spent = self.spent.get(&(scope.into(), rate)).map_or(now, |spent| now.max(*spent)) + each;
        let wait = if let Some(until) = self.waits.get(chat).filter(|until| **until > now) {
            self.early += 1;
            *until - now
        } else if take(&mut self.to_limit.0) {
            Duration::from_secs(self.to_limit.1)
        } else {
            (spent - now).saturating_sub(each * rate.0)
        };
        if !wait.is_zero() {
            self.limited += 1;
            self.waits.insert(chat.into(), now + wait);
            return Err(No::Wait(wait.as_secs_f64().ceil() as u64));
        }
        if take(&mut self.to_fail) {
            return Err(No::Down);
        }
        self.spent.insert((scope.into(), rate), spent);
        self.losing = take(&mut self.to_lose);
        Ok(())
    }
}
